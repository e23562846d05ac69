import { readSync } from 'node:fs';
import type { HookClient } from '../clients/profiles.js';
import { hasCode } from '../core/errors.js';
import { decodeText } from '../core/text.js';
import { answerHook } from '../enforce/hook/answer.js';
import type { HookOptions } from '../enforce/hook/context.js';
import { write } from './terminal.js';

export async function runHook(client: HookClient, options: HookOptions): Promise<void> {
  write('stdout', await answerHook(client, readInput, options));
}

/** `process.stdin` would take as long to set up as the hook takes to answer. */
export async function readInput(): Promise<string> {
  const chunks: Uint8Array[] = [];
  for (let length = -1; length !== 0; ) {
    const chunk = Buffer.allocUnsafe(65_536);
    try {
      length = readSync(0, chunk);
      chunks.push(chunk.subarray(0, length));
    } catch (error) {
      if (!hasCode(error, 'EAGAIN')) break;
      await new Promise((resolve) => setTimeout(resolve, 1));
    }
  }
  return decodeText(Buffer.concat(chunks));
}

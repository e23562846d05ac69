import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import spawn from 'cross-spawn';
import type { Places } from '../../project/places.js';
import { killTree } from '../../tools/kill-tree.js';

export interface ProcessOptions extends Pick<Places, 'cwd' | 'env'> {
  readonly message: string;
  readonly signal: AbortSignal;
  readonly onLine: (stream: 'stdout' | 'stderr', line: string) => void;
}

/** A server that the client started in a group of its own may hold its output open. */
const OUTPUT_WAIT_MS = 1000;

/**
 * Runs a client until it exits or `signal` aborts, and then ends all that it started. Gives its failure, such as
 * `exit code 1` or `SIGKILL`. It throws if it cannot start.
 */
export async function runClientProcess(
  [program = '', ...args]: readonly string[],
  { cwd, env, message, signal, onLine }: ProcessOptions,
): Promise<string | undefined> {
  signal.throwIfAborted();
  const child = spawn(program, args, { cwd, env, detached: process.platform !== 'win32', windowsHide: true });
  for (const name of ['stdout', 'stderr'] as const) {
    const input = child[name];
    if (input) createInterface({ input }).on('line', (line) => onLine(name, line));
  }
  // On stdin, no message can be taken for a flag. A client that does not read it says why as it exits.
  child.stdin?.on('error', () => {}).end(message);
  const stop = (): void => killTree(child.pid);
  signal.addEventListener('abort', stop);
  try {
    const closed = new Promise((resolve) => child.on('close', resolve));
    const [code] = await once(child, 'exit');
    stop();
    await Promise.race([closed, delay(signal.aborted ? 0 : OUTPUT_WAIT_MS, undefined, { ref: false })]);
    return code === 0 ? undefined : (child.signalCode ?? `exit code ${code}`);
  } finally {
    signal.removeEventListener('abort', stop);
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  }
}

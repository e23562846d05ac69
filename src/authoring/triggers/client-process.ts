import { once } from 'node:events';
import { setTimeout as delay } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import type { Places } from '../../project/places.js';
import { killTree } from '../../tools/kill-tree.js';

export interface Exit {
  /** Such as `exit code 1` or `SIGKILL`. Absent for success. */
  readonly failure?: string;
  /** The line of its output that most likely says what went wrong, as a sentence. */
  readonly lastWords: string;
}

const MOST_OUTPUT_CHARACTERS = 16_384;
/** A server that the client started in a group of its own may hold its output open. */
const OUTPUT_WAIT_MS = 1000;

/** Runs a client until it exits or `signal` aborts, and then ends all that it started. It throws if it cannot start. */
export async function runClientProcess(
  [program = '', ...args]: readonly string[],
  { cwd, env }: Pick<Places, 'cwd' | 'env'>,
  message: string,
  signal: AbortSignal,
): Promise<Exit> {
  signal.throwIfAborted();
  const child = spawn(program, args, { cwd, env, detached: process.platform !== 'win32', windowsHide: true });
  const output = { stderr: '', stdout: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (text) => {
      output[name] = (output[name] + text).slice(-MOST_OUTPUT_CHARACTERS);
    });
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
    const failure = code === 0 ? undefined : (child.signalCode ?? `exit code ${code}`);
    return { failure, lastWords: lastWordsOf(`${output.stderr}\n${output.stdout}`) };
  } finally {
    signal.removeEventListener('abort', stop);
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  }
}

function lastWordsOf(output: string): string {
  const lines = stripVTControlCharacters(output)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /\w/.test(line) && !/^(at |warning)/i.test(line));
  const line = lines.findLast((each) => /\b(error|failed|invalid)\b/i.test(each)) ?? lines.at(-1);
  return line ? `It said: ${line.slice(0, 300)}` : 'It said nothing.';
}

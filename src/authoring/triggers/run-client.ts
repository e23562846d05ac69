// One headless run of a client, from its start to the event that settles it.

import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';
import spawn from 'cross-spawn';
import { type HeadlessClient, headlessSupport } from '../../clients/profiles.js';
import { hasCode, messageOf } from '../../core/errors.js';
import { settingsReader } from '../../enforce/client-settings.js';
import { killTree } from '../../tools/kill-tree.js';
import { type Ending, Observer } from './observer.js';
import { formatRefusal, listenToHooks } from './relay.js';
import type { ScratchProject } from './scratch-project.js';

export interface RunOptions {
  readonly model?: string;
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
}

const MOST_OUTPUT_CHARACTERS = 16_384;
const HOOK_UNHEARD = "It did not run skillkeep's hook, so nothing would keep a case from changing things.";

export function runCase(
  client: HeadlessClient,
  project: ScratchProject,
  query: string,
  options: RunOptions,
): Promise<Ending> {
  return runClient(client, project, query, options, false);
}

/**
 * Starts the client with a harmless message, and ends it as soon as the hook hears that, which is before any model
 * is called. Gives the reason if cases cannot safely run in it.
 */
export async function probeClient(
  client: HeadlessClient,
  project: ScratchProject,
  options: RunOptions,
): Promise<string | undefined> {
  const ending = await runClient(client, project, 'Reply with the word ready.', options, true);
  return ending.kind === 'error' ? ending.message : undefined;
}

async function runClient(
  client: HeadlessClient,
  { places, hook }: ScratchProject,
  query: string,
  { model, timeoutSeconds, signal }: RunOptions,
  endsAtPrompt: boolean,
): Promise<Ending> {
  const { program, launch } = headlessSupport(client);
  const observer = new Observer(client, places);
  let ending: Ending | undefined;
  const end = (reached?: Ending): void => {
    ending ??= reached;
    killTree(child.pid);
  };
  const stopListening = await listenToHooks(places.stateDir, async (event) => {
    const reached = await observer
      .observe(event)
      .catch((error): Ending => ({ kind: 'error', message: messageOf(error) }));
    if (reached === 'stray') return formatRefusal(client);
    if (reached || (endsAtPrompt && observer.hasPrompt)) end(reached ?? { kind: 'answered' });
    // The hook is kept waiting until its client is gone, so the call never runs and the model is not asked again.
    return ending ? new Promise(() => {}) : '';
  });
  const { args, env } = launch(hook, settingsReader(places));
  const child = spawn(program, [...args, ...(model ? [`--model=${model}`] : [])], {
    cwd: places.cwd,
    env: { ...places.env, ...env },
    // As the leader of a process group, it can be ended with all that it has started.
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]?.setEncoding('utf8').on('data', (text) => {
      output[name] = (output[name] + text).slice(-MOST_OUTPUT_CHARACTERS);
    });
  }
  // On stdin, no query can be taken for a flag. A client that does not read it says why as it exits.
  child.stdin?.on('error', () => {}).end(query);
  const stop = (): void => end();
  const timer = setTimeout(() => {
    const message = `It had not finished after ${timeoutSeconds} s. ${lastWords(output)}`;
    end({ kind: 'error', message });
  }, timeoutSeconds * 1000);
  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  try {
    const closed = once(child, 'close').catch(() => {});
    const [code] = await once(child, 'exit');
    killTree(child.pid);
    if (ending) return ending;
    // A server that it started may hold its output open.
    await Promise.race([closed, new Promise((resolve) => setTimeout(resolve, 1000).unref())]);
    if (code !== 0)
      return {
        kind: 'error',
        message: `It ended with ${child.signalCode ?? `exit code ${code}`}. ${lastWords(output)}`,
      };
    return observer.hasPrompt ? { kind: 'answered' } : { kind: 'error', message: HOOK_UNHEARD };
  } catch (error) {
    const message = hasCode(error, 'ENOENT') ? `"${program}" is not on the PATH.` : messageOf(error);
    return { kind: 'error', message };
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', stop);
    stopListening();
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  }
}

/** The line of a client's output that most likely says what went wrong. */
function lastWords({ stdout, stderr }: { stdout: string; stderr: string }): string {
  const lines = stripVTControlCharacters(`${stderr}\n${stdout}`)
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => /\w/.test(line) && !/^(at |warning)/i.test(line));
  const line = lines.findLast((each) => /\b(error|failed|invalid)\b/i.test(each)) ?? lines.at(-1);
  return line ? `It said: ${line.slice(0, 300)}` : 'It said nothing.';
}

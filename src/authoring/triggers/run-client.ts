// One headless run of a client, from its start to the event that settles it.
import { headlessSupport } from '../../clients/profiles.js';
import { asSkillkeepError, hasCode } from '../../core/errors.js';
import { settingsReader } from '../../enforce/client-settings.js';
import { runClientProcess } from './client-process.js';
import { type Ending, failed, Observer, type RunError } from './observer.js';
import { formatRefusal, listenToHooks } from './relay.js';
import type { ScratchProject } from './scratch-project.js';

export interface RunOptions {
  readonly model?: string;
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
}

export function runCase(project: ScratchProject, query: string, options: RunOptions): Promise<Ending> {
  return runClient(project, query, options, false);
}

/**
 * Starts the client with a harmless message, and ends it as soon as the hook hears that, which is before any model
 * is called. Gives the reason if cases cannot safely run in it.
 */
export async function probeClient(
  project: ScratchProject,
  options: RunOptions,
): Promise<RunError | undefined> {
  const ending = await runClient(project, 'Reply with the word ready.', options, true);
  return ending.kind === 'error' ? ending.error : undefined;
}

async function runClient(
  { client, places, hook }: ScratchProject,
  query: string,
  { model, timeoutSeconds, signal }: RunOptions,
  isProbe: boolean,
): Promise<Ending> {
  const { program, launch } = headlessSupport(client);
  const { args, env } = launch(hook, settingsReader(places));
  const observer = new Observer(client, places);
  const stop = new AbortController();
  let ending: Ending | undefined;
  const stopListening = await listenToHooks(places.stateDir, async (event) => {
    const seen = await observer.observe(event).catch((error) => failed(asSkillkeepError(error)));
    if (seen === 'stray') return formatRefusal(client);
    ending ??= seen ?? (isProbe && observer.hasPrompt ? { kind: 'answered' } : undefined);
    if (!ending) return '';
    stop.abort();
    // The hook is kept waiting until its client is gone, so the call never runs and the model is not asked again.
    return new Promise(() => {});
  });
  const timeout = AbortSignal.timeout(timeoutSeconds * 1000);
  try {
    const { failure, lastWords } = await runClientProcess(
      [program, ...args, ...(model ? [`--model=${model}`] : [])],
      { cwd: places.cwd, env: { ...places.env, ...env } },
      query,
      AbortSignal.any([stop.signal, timeout, signal]),
    );
    const tryIt = `See whether "${program}" answers a message by itself`;
    if (ending) return ending;
    if (timeout.aborted) {
      const message = `It had not finished after ${timeoutSeconds} s. ${lastWords}`;
      return failed({ message, hint: `${tryIt}, or raise --timeout.` });
    }
    if (failure)
      return failed({
        message: `It ended with ${failure}. ${lastWords}`,
        hint: `${tryIt}. It has to be signed in.`,
      });
    if (observer.hasPrompt) return { kind: 'answered' };
    return failed(
      isProbe
        ? {
            message: "It does not run skillkeep's hook, which keeps a case from changing things.",
            hint: 'Turn its hooks or plugins on.',
          }
        : { message: `It did not take the query as a message. ${lastWords}`, hint: 'Reword the query.' },
    );
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) return failed(asSkillkeepError(error));
    return failed({
      message: `"${program}" is not on the PATH.`,
      hint: 'Install it, or leave it out of -a.',
    });
  } finally {
    stopListening();
  }
}

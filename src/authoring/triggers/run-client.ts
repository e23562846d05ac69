// One headless run of a client, from its start to the event that settles it.
import { headlessSupport } from '../../clients/profiles.js';
import { asSkillkeepError, hasCode } from '../../core/errors.js';
import { settingsReader } from '../../enforce/client-settings.js';
import { ClientOutput } from './client-output.js';
import { runClientProcess } from './client-process.js';
import { type Ending, failed, type RunError } from './ending.js';
import { Observer } from './observer.js';
import { formatRefusal, listenToHooks } from './relay.js';
import type { ScratchProject } from './scratch-project.js';
import type { ListedSkill } from './skills.js';

export interface RunOptions {
  readonly model?: string;
  readonly timeoutSeconds: number;
  readonly signal: AbortSignal;
}

/** A reply may hold several calls, which arrive one by one. The skill under test may be among the later ones. */
const REST_OF_REPLY_MS = 1500;

const NO_HOOK: RunError = {
  message: "It does not run skillkeep's hook, which keeps a case from changing things.",
  hint: 'Turn its hooks or plugins on.',
};

/**
 * Starts the client with a harmless message, and ends it as soon as the hook hears that, which is before any model
 * is called. Gives the reason if cases cannot safely run in it.
 */
export async function probeClient(
  project: ScratchProject,
  options: RunOptions,
): Promise<RunError | undefined> {
  const ending = await runClient(project, undefined, 'Reply with the word ready.', options);
  return ending.kind === 'error' ? ending.error : undefined;
}

/** Without a skill, the run is a probe. */
export async function runClient(
  { client, places, hook }: ScratchProject,
  skill: ListedSkill | undefined,
  message: string,
  { model, timeoutSeconds, signal }: RunOptions,
): Promise<Ending> {
  const { program, launch, readEvent } = headlessSupport(client);
  const { args, env } = launch(hook, settingsReader(places));
  const [observer, output] = [new Observer(client, places, skill), new ClientOutput(readEvent)];
  const [stop, timeout] = [new AbortController(), AbortSignal.timeout(timeoutSeconds * 1000)];
  const requested: string[] = [];
  let isOver = false;
  let unreadable: RunError | undefined;
  const stopListening = await listenToHooks(places.stateDir, async (event) => {
    const seen = await observer.observe(event).catch((error) => {
      unreadable = asSkillkeepError(error);
      return 'over';
    });
    if (seen === 'stray') return formatRefusal(client);
    // What the model said before a look is not yet its answer.
    if (seen === 'allowed') output.hasAnswer = false;
    isOver ||= seen === 'over' || (!skill && observer.hasPrompt);
    if (!isOver) return '';
    if (!skill || observer.hasLoaded) stop.abort();
    else setTimeout(() => stop.abort(), REST_OF_REPLY_MS).unref();
    // The hook is kept waiting until its client is gone, so the call never runs and the model is not asked again.
    return new Promise(() => {});
  });
  const tryIt = `See whether "${program}" answers a message by itself`;
  const brokeDown = (error: RunError): Ending => failed(error, { isClientFault: true });
  try {
    const failure = await runClientProcess([program, ...args, ...(model ? [`--model=${model}`] : [])], {
      cwd: places.cwd,
      env: { ...places.env, ...env },
      message,
      signal: AbortSignal.any([stop.signal, timeout, signal]),
      onLine: (stream, line) => requested.push(...output.addLine(stream, line)),
    });
    if (unreadable) return brokeDown(unreadable);
    if (isOver) {
      await observer.noteRequests(requested);
      return observer.readEnding();
    }
    const { hasAnswer, lastWords } = output;
    if (timeout.aborted) {
      const hint = `${tryIt}, or raise --timeout.`;
      return brokeDown({ message: `It had not finished after ${timeoutSeconds} s. ${lastWords}`, hint });
    }
    if (failure) {
      const hint = `${tryIt}. It has to be signed in.`;
      return brokeDown({ message: `It ended with ${failure}. ${lastWords}`, hint });
    }
    if (!observer.hasPrompt && (hasAnswer || !skill)) return brokeDown(NO_HOOK);
    if (hasAnswer) return { kind: 'answered' };
    const hint = `Give "${program}" the same query by itself.`;
    return failed({ message: `It ended without an answer from its model. ${lastWords}`, hint });
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) return brokeDown(asSkillkeepError(error));
    return brokeDown({
      message: `"${program}" is not on the PATH.`,
      hint: 'Install it, or leave it out of -a.',
    });
  } finally {
    stopListening();
  }
}

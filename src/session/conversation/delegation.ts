import { randomUUID } from 'node:crypto';
import type { LoadedSkill } from '../../catalog/types.js';
import { SkillkeepError } from '../../core/errors.js';
import type { Subagent } from '../../subagents/subagent.js';
import { escapeBody } from '../prompt/markup.js';
import { type Send, sharedTool, sharesOneTool, toolsFor } from '../tools/subagent-tools.js';
import type {
  PausedRun,
  PausedSubagent,
  Session,
  SessionSnapshot,
  SessionTool,
  SubagentAnswer,
  SubagentOutcome,
  SubagentRun,
} from '../types.js';
import type { ConversationContext, ConversationState } from './state.js';

/** The parts of a subagent's definition that running it needs. */
export type RunnableSubagent = Pick<Subagent, 'name' | 'prompt'> &
  Partial<Omit<Subagent, 'description' | 'format' | 'ignoredKeys' | 'frontmatter'>>;

/** Makes a session that has the subagent's rules and the parent's together. */
export type Spawn = (subagent: RunnableSubagent, snapshot?: SessionSnapshot, isResumed?: boolean) => Session;

/** One stretch of a subagent's work. `id` and `fork` are kept if it pauses. */
type Task = Pick<SubagentRun, 'session' | 'history' | 'message' | 'approved' | 'signal'> &
  Partial<Pick<PausedRun, 'id' | 'fork'>>;

const MOST_LEVELS = 3;
const DEFAULT_MAX_TURNS = 30;

const CODING_PROMPT =
  'You work in a software project. Read the code before you change it, keep to its conventions, check your ' +
  'work, and end with a short report of what you did and found.';
const FORK_PROMPT = 'Carry out the skill that you are given. Your last message is all that your caller sees.';
const READING_TOOLS = ['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch', 'Skill'];

/** The agents that Claude Code has built in, which a skill's `agent` may name. */
const BUILT_IN: readonly RunnableSubagent[] = [
  { name: 'general-purpose', prompt: FORK_PROMPT },
  { name: 'Explore', prompt: FORK_PROMPT, tools: READING_TOOLS },
  { name: 'Plan', prompt: FORK_PROMPT, tools: READING_TOOLS },
];

/** The id of the model that a subagent asks for in place of its parent's. */
function requestedModel({ model, declaredModel = 'inherit' }: RunnableSubagent): string | undefined {
  return declaredModel.toLowerCase() === 'inherit' ? undefined : model;
}

/** The reason why the running subagents may not start this one, or undefined if they may. */
export function refusalToStart(name: string, running: readonly string[]): string | undefined {
  const route = [...running, name].join(' > ');
  if (running.includes(name)) return `Delegating would go in a circle: ${route}. Do the work yourself.`;
  if (running.length < MOST_LEVELS) return undefined;
  return `Delegating may go ${MOST_LEVELS} levels deep, and this is one more: ${route}. Do the work yourself.`;
}

/** The result of a call whose subagent has paused. An adapter finds that result by this text, and replaces it. */
export function pauseNotice({ id, subagent }: Pick<PausedSubagent, 'id' | 'subagent'>): string {
  return escapeBody(
    `The subagent "${subagent}" has not finished: it stopped to wait for the user's approval (${id}).`,
  );
}

/** One conversation's subagents. */
export class Delegation {
  readonly #options: ConversationContext['options'];
  readonly #state: ConversationState;
  readonly #emit: ConversationContext['emit'];
  readonly #spawn: Spawn;
  readonly #hides: Session['hides'];
  readonly #queues = new Map<string, Promise<unknown>>();
  #tools: SessionTool[] | undefined;

  constructor({ options, state, emit }: ConversationContext, hides: Session['hides'], spawn: Spawn) {
    this.#hides = hides;
    this.#emit = emit;
    this.#options = options;
    this.#state = state;
    this.#spawn = spawn;
  }

  tools(): SessionTool[] {
    if (!this.#options.runSubagent) return [];
    const { subagents = [], policy } = this.#options;
    const send: Send = (subagent, { message, reset_context }, signal) =>
      this.#enqueue(subagent.name, () => this.#send(subagent, message, reset_context, signal));
    this.#tools ??= sharesOneTool(this.#options)
      ? [
          sharedTool(this.#options, send, {
            // A tool's description must not change as skills load, so only the host's rules shorten it.
            isListed: (tool) => !policy.hides(tool),
            isOffered: (tool) => !this.#hides(tool),
          }),
        ]
      : toolsFor(subagents, send);
    return this.#tools;
  }

  /** The subagent that runs a skill with `context: fork`. */
  subagentFor({ name, agent = 'general-purpose' }: Pick<LoadedSkill, 'name' | 'agent'>): RunnableSubagent {
    const subagents = [...(this.#options.subagents ?? []), ...BUILT_IN];
    // A plugin's skill may name its plugin's subagent without the plugin, and one installed alone, with it.
    const [prefix, typed] = [/^[^:]+:/.exec(name)?.[0] ?? '', agent.trim()];
    const [subagent] = [prefix + typed, typed, typed.replace(/^[^:]+:/, '')].flatMap((wanted) =>
      subagents.filter((each) => each.name.toLowerCase() === wanted.toLowerCase()),
    );
    if (subagent) return subagent;
    const message = `The skill "${name}" runs in the subagent "${agent}", which this program does not have.`;
    throw new SkillkeepError('unknown-subagent', message, 'Tell the user, and carry on without it.');
  }

  /** A fork starts afresh each time, and its rules end with it. */
  async fork(skill: LoadedSkill, given: string | undefined, signal?: AbortSignal): Promise<string> {
    const fork = { name: skill.name, agent: skill.agent };
    const session = this.#spawnFork(fork);
    const message = await session.load(skill.name, { by: 'host', arguments: given });
    return this.#work(this.subagentFor(fork), { fork, session, history: [], message, signal });
  }

  paused(): PausedSubagent[] {
    return Array.from(this.#state.paused.values(), ({ id, subagent, questions }) => ({
      id,
      subagent,
      questions: questions.map(({ id, call, reason }) => ({ id, call, reason })),
    }));
  }

  grant(questionId: string): void {
    for (const [id, run] of this.#state.paused) {
      const questions = run.questions.map((each) =>
        each.id === questionId ? { ...each, granted: true } : each,
      );
      this.#state.paused.set(id, { ...run, questions });
    }
  }

  async resume(id: string, signal?: AbortSignal): Promise<string> {
    const run = this.#state.paused.get(id);
    this.#state.paused.delete(id);
    const subagent = run?.fork
      ? this.subagentFor(run.fork)
      : this.#options.subagents?.find(({ name }) => name === run?.subagent);
    if (!run || !subagent) {
      throw new SkillkeepError(
        'unknown-subagent',
        'The subagent is no longer waiting.',
        'Give it the task again.',
      );
    }
    const { fork, snapshot, history, questions } = run;
    const session = fork ? this.#spawnFork(fork, snapshot) : this.#spawn(subagent, snapshot, true);
    const approved = questions.filter(({ granted }) => granted).map(({ idInRun }) => idInRun);
    return this.#work(subagent, { id, fork, session, history, message: '', approved, signal });
  }

  #spawnFork(fork: NonNullable<PausedRun['fork']>, paused?: SessionSnapshot): Session {
    const subagent = this.subagentFor(fork);
    return this.#spawn(fork.agent ? subagent : { ...subagent, name: `/${fork.name}` }, paused, !!paused);
  }

  async #send(subagent: Subagent, text: string, isReset = false, signal?: AbortSignal): Promise<string> {
    if ([...this.#state.paused.values()].some((run) => !run.fork && run.subagent === subagent.name)) {
      const message = `The subagent "${subagent.name}" was still at work on an earlier message.`;
      throw new SkillkeepError('delegation-refused', message, 'Send this one again.');
    }
    const { snapshot, history = [] } = (isReset ? undefined : this.#state.delegates.get(subagent.name)) ?? {};
    const session = this.#spawn(subagent, snapshot);
    return this.#work(subagent, { session, history, message: escapeBody(text), signal });
  }

  /** Runs the subagent until it ends or pauses, keeps what it needs later, and returns the text for its caller. */
  async #work(subagent: RunnableSubagent, { id = randomUUID(), fork, ...task }: Task): Promise<string> {
    const answer = await this.#run(subagent, task);
    // The listing is most of a snapshot, and a subagent can build its own again.
    const conversation = {
      snapshot: { ...task.session.snapshot(), prompt: undefined },
      history: answer.history,
    };
    if (answer.questions?.length) {
      const questions = answer.questions.map(({ id: idInRun, call: { tool, input }, reason }) => ({
        id: randomUUID(),
        idInRun,
        call: { tool, input },
        reason,
      }));
      const run = { ...conversation, id, subagent: subagent.name, fork, questions };
      this.#state.paused.set(id, JSON.parse(JSON.stringify(run)));
      return pauseNotice(run);
    }
    if (!fork) this.#state.delegates.set(subagent.name, conversation);
    return formatReport(subagent, answer);
  }

  async #run(subagent: RunnableSubagent, task: Task): Promise<SubagentAnswer> {
    const { codingPrompt = CODING_PROMPT, runSubagent } = this.#options;
    if (!runSubagent) throw new TypeError('Subagents need "runSubagent".');
    const usage = { inputTokens: 0, outputTokens: 0 };
    let outcome: SubagentOutcome = 'failed';
    this.#emit({ type: 'subagent-start', subagent: subagent.name, resumed: task.approved !== undefined });
    try {
      const parts = [...(subagent.codingAgent ? [codingPrompt] : []), escapeBody(subagent.prompt)];
      for (const name of subagent.skills ?? []) parts.push(await task.session.load(name, { by: 'host' }));
      const answer = await runSubagent({
        ...task,
        name: subagent.name,
        instructions: parts.filter(Boolean).join('\n\n'),
        model: requestedModel(subagent),
        maxTurns: subagent.maxTurns ?? DEFAULT_MAX_TURNS,
        warn: (code, message) => this.#emit({ type: 'warning', code, message }),
        count({ inputTokens = 0, outputTokens = 0 }): void {
          usage.inputTokens += inputTokens;
          usage.outputTokens += outputTokens;
        },
      });
      outcome = outcomeOf(answer);
      return answer;
    } finally {
      this.#emit({ type: 'subagent-end', subagent: subagent.name, outcome, usage });
    }
  }

  /** Two calls of one subagent in the same step share its context, so the second waits. */
  #enqueue(name: string, work: () => Promise<string>): Promise<string> {
    const done = (this.#queues.get(name) ?? Promise.resolve()).then(work, work);
    this.#queues.set(name, done);
    return done;
  }
}

function outcomeOf({ text, questions }: SubagentAnswer): SubagentOutcome {
  if (questions?.length) return 'paused';
  return text === undefined ? 'out-of-turns' : 'done';
}

function formatReport(
  { name, maxTurns = DEFAULT_MAX_TURNS }: RunnableSubagent,
  { text }: SubagentAnswer,
): string {
  if (text !== undefined) return escapeBody(text) || `The subagent "${name}" ended without a report.`;
  const message = `The subagent "${name}" used its ${maxTurns} turns without finishing.`;
  throw new SkillkeepError('too-many-turns', message, 'Give it a smaller task.');
}

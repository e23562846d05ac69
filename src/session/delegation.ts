import { createHash } from 'node:crypto';
import type { LoadedSkill } from '../catalog/types.js';
import { SkillkeepError } from '../core/errors.js';
import type { Subagent } from '../subagents/subagent.js';
import { escapeBody } from './markup.js';
import type { Session } from './session.js';
import type { Context, State } from './state.js';
import { defineTool } from './tool-definition.js';
import type { SessionOptions, SessionSnapshot, SessionTool, SubagentAnswer, SubagentRun } from './types.js';

/** What running a subagent takes from its definition. */
export type Worker = Pick<Subagent, 'name' | 'prompt'> &
  Partial<Omit<Subagent, 'description' | 'format' | 'ignoredKeys' | 'frontmatter'>>;

/** Makes a session that has the worker's rules and the parent's together. */
export type Spawn = (worker: Worker, snapshot?: SessionSnapshot) => Session;

const MOST_LEVELS = 3;
const DEFAULT_MAX_TURNS = 30;
const MOST_TOOL_NAME_CHARACTERS = 64;

const CODING_PROMPT =
  'You work in a software project. Read the code before you change it, keep to its conventions, check your ' +
  'work, and end with a short report of what you did and found.';
const FORK_PROMPT = 'Carry out the skill that you are given. Your last message is all that your caller sees.';
const READING_TOOLS = ['Read', 'Grep', 'Glob', 'WebFetch', 'WebSearch', 'Skill'];

/** The agents that Claude Code has built in, which a skill's `agent` may name. */
const BUILT_IN: readonly Worker[] = [
  { name: 'general-purpose', prompt: FORK_PROMPT },
  { name: 'Explore', prompt: FORK_PROMPT, tools: READING_TOOLS },
  { name: 'Plan', prompt: FORK_PROMPT, tools: READING_TOOLS },
];

/** Each subagent under the name of its tool. */
export function byToolName(subagents: readonly Subagent[] = []): Map<string, Subagent> {
  const tools = new Map<string, Subagent>();
  const taken = new Set(['workwith']);
  for (const subagent of subagents) {
    const words =
      subagent.name
        .normalize('NFKD')
        .replace(/\p{M}/gu, '')
        .match(/[a-z\d]+/gi) ?? [];
    let name = `WorkWith${words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('')}`;
    if (taken.has(name.toLowerCase()) || name.length > MOST_TOOL_NAME_CHARACTERS) {
      const mark = createHash('sha256').update(subagent.name).digest('hex').slice(0, 6);
      name = name.slice(0, MOST_TOOL_NAME_CHARACTERS - mark.length) + mark;
    }
    taken.add(name.toLowerCase());
    tools.set(name, subagent);
  }
  return tools;
}

/** The id of the model that a subagent asks for in place of its parent's. */
function ownModelOf({ model, declaredModel = 'inherit' }: Worker): string | undefined {
  return declaredModel.toLowerCase() === 'inherit' ? undefined : model;
}

/** Why one more subagent may not start below those that are running, if it may not. */
export function refusalToStart(name: string, running: readonly string[]): string | undefined {
  const route = [...running, name].join(' > ');
  if (running.includes(name)) return `Delegating would go in a circle: ${route}. Do the work yourself.`;
  if (running.length < MOST_LEVELS) return undefined;
  return `Delegating may go ${MOST_LEVELS} levels deep, and this is one more: ${route}. Do the work yourself.`;
}

/** One conversation's subagents. */
export class Delegation {
  readonly #options: SessionOptions;
  readonly #state: State;
  readonly #emit: Context['emit'];
  readonly #spawn: Spawn;
  readonly #queues = new Map<string, Promise<unknown>>();

  constructor({ options, state, emit }: Context, spawn: Spawn) {
    this.#emit = emit;
    this.#options = options;
    this.#state = state;
    this.#spawn = spawn;
  }

  tools(): SessionTool[] {
    if (!this.#options.runSubagent) return [];
    return Array.from(byToolName(this.#options.subagents), ([name, subagent]) =>
      defineTool<{ message: string; reset_context?: boolean }>(
        {
          name,
          description: escapeBody(`Hands work to the subagent "${subagent.name}". ${subagent.description}`),
          properties: {
            message: { type: 'string', description: 'The task in full: it cannot see this conversation.' },
            reset_context: { type: 'boolean', description: 'Makes it forget your earlier messages first.' },
          },
          required: ['message'],
        },
        (input, signal) =>
          this.#inTurn(name, () => this.#talk(subagent, input.message, input.reset_context, signal)),
      ),
    );
  }

  /** The subagent that runs a skill with `context: fork`. */
  workerFor({ name, agent = 'general-purpose' }: LoadedSkill): Worker {
    const workers = [...(this.#options.subagents ?? []), ...BUILT_IN];
    const worker = workers.find((each) => each.name.toLowerCase() === agent.trim().toLowerCase());
    if (worker) return worker;
    const message = `The skill "${name}" runs in the subagent "${agent}", which this program does not have.`;
    throw new SkillkeepError('unknown-subagent', message, 'Tell the user, and carry on without it.');
  }

  /** A fork starts afresh each time, and its rules end with it. */
  async fork(skill: LoadedSkill, given: string | undefined, signal?: AbortSignal): Promise<string> {
    const worker = this.workerFor(skill);
    const session = this.#spawn(skill.agent ? worker : { ...worker, name: `/${skill.name}` });
    const message = await session.load(skill.name, { by: 'host', arguments: given });
    return reportOf(worker, await this.#run(worker, { session, history: [], message, signal }));
  }

  async #talk(subagent: Subagent, text: string, isReset = false, signal?: AbortSignal): Promise<string> {
    const { snapshot, history = [] } = (isReset ? undefined : this.#state.delegates.get(subagent.name)) ?? {};
    const session = this.#spawn(subagent, snapshot);
    const answer = await this.#run(subagent, { session, history, message: escapeBody(text), signal });
    this.#state.delegates.set(subagent.name, { snapshot: session.snapshot(), history: answer.history });
    return reportOf(subagent, answer);
  }

  async #run(
    worker: Worker,
    run: Pick<SubagentRun, 'session' | 'history' | 'message' | 'signal'>,
  ): Promise<SubagentAnswer> {
    const { codingPrompt = CODING_PROMPT, runSubagent } = this.#options;
    if (!runSubagent) throw new TypeError('Subagents need "runSubagent".');
    const parts = [...(worker.codingAgent ? [codingPrompt] : []), escapeBody(worker.prompt)];
    for (const name of worker.skills ?? []) parts.push(await run.session.load(name, { by: 'host' }));
    return runSubagent({
      ...run,
      name: worker.name,
      instructions: parts.filter(Boolean).join('\n\n'),
      model: ownModelOf(worker),
      maxTurns: worker.maxTurns ?? DEFAULT_MAX_TURNS,
      warn: (code, message) => this.#emit({ type: 'warning', code, message }),
    });
  }

  /** Two calls of one subagent in the same step share its context, so the second waits. */
  #inTurn(name: string, work: () => Promise<string>): Promise<string> {
    const done = (this.#queues.get(name) ?? Promise.resolve()).then(work, work);
    this.#queues.set(name, done);
    return done;
  }
}

function reportOf({ name, maxTurns = DEFAULT_MAX_TURNS }: Worker, { text }: SubagentAnswer): string {
  if (text !== undefined) return escapeBody(text) || `The subagent "${name}" ended without a report.`;
  const message = `The subagent "${name}" used its ${maxTurns} turns without finishing.`;
  throw new SkillkeepError('too-many-turns', message, 'Give it a smaller task.');
}

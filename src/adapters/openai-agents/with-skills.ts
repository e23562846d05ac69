import {
  Agent,
  type AgentInputItem,
  type Handoff,
  MaxTurnsExceededError,
  type Model,
  type NonStreamRunOptions,
  RunContext,
  type Runner,
  type RunResult,
  RunState,
  type RunToolApprovalItem,
  run,
  type StreamedRunResult,
  type StreamRunOptions,
  type Tool,
} from '@openai/agents';
import { SkillkeepError } from '../../core/errors.js';
import { CALLBACK, checkOptions, checkValue, madeBy } from '../../core/options.js';
import type { ToolCall } from '../../policy/types.js';
import { SESSION } from '../../session/options.js';
import { SKILL_TOOL } from '../../session/tools/skill-tools.js';
import type { HistoryItem, Session, SubagentAnswer, SubagentRun } from '../../session/types.js';
import { contentText, recalledContent } from '../content.js';
import { modelFor, NEEDS_APPROVAL, type SubagentModelOption } from '../subagent-run.js';
import { relayTool } from './relay.js';
import { fromSessionTool, parseArguments, ToolGuard } from './tools.js';

export interface SkillsOptions extends SubagentModelOption<string | Model> {
  /** Runs the agent and its subagents. Default: the SDK's own `run`. */
  readonly runner?: Runner;
}

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own bound for any agent
type AnyAgent = Agent<any, any>;
type ContextOf<Host> = Host extends Agent<infer Context, infer _Output> ? Context : never;
type Input<Host extends AnyAgent> = string | AgentInputItem[] | RunState<ContextOf<Host>, Host>;

/** An agent in one conversation. */
export interface SkilledAgent<Host extends AnyAgent> {
  /** The copy of your agent that runs, which `RunState.fromString` needs. */
  readonly agent: Host;
  /** The SDK's `run`, without its first argument. */
  run(
    input: Input<Host>,
    options?: NonStreamRunOptions<ContextOf<Host>, Host>,
  ): Promise<RunResult<ContextOf<Host>, Host>>;
  run(
    input: Input<Host>,
    options: StreamRunOptions<ContextOf<Host>, Host>,
  ): Promise<StreamedRunResult<ContextOf<Host>, Host>>;
}

/**
 * Puts a copy of an agent, and of every agent that it can hand off to, under a session.
 *
 * @example
 * const session = createSession({ catalog: await loadCatalog() });
 * const { finalOutput } = await withSkills(session, agent).run('Review my branch');
 */
export function withSkills<Host extends AnyAgent>(
  session: Session,
  host: Host,
  options: SkillsOptions = {},
): SkilledAgent<Host> {
  checkValue('session', session, SESSION);
  checkOptions('withSkills', options, { subagentModel: CALLBACK, runner: madeBy('new Runner()', 'run') });
  const relay = relayTool(session);
  const toolGuard = new ToolGuard(session);
  const copies = new Map<AnyAgent, AnyAgent>();

  function guardedCopy(original: AnyAgent): AnyAgent {
    const known = copies.get(original);
    if (known) return known;
    checkEnforceable(original);
    const copy = original.clone({
      instructions: async (context) =>
        ((await original.getSystemPrompt(context)) ?? '') + session.systemPrompt(),
    });
    copies.set(original, copy);
    // A saved run finds its agents through `tools`. The model's tools come from `getAllTools`.
    copy.tools = [...original.tools, relay];
    copy.handoffs = original.handoffs.map((target) =>
      target instanceof Agent ? guardedCopy(target) : handoffTo(target),
    );
    // Only `getAllTools` sees the tools of MCP servers as well as the agent's own.
    copy.getAllTools = async (context, ...rest) => {
      const tools = await original.getAllTools(context, ...rest);
      session.connect({
        hostTools: [...original.tools, ...tools].flatMap(policyNames),
        runSubagent: (subagent) => runSubagent(subagent, original, context.context, options),
      });
      const all = [...tools, ...session.tools().map((tool) => fromSessionTool(tool, session, relay))];
      return (await Promise.all(all.map((tool) => toolGuard.guard(tool)))).filter(
        (tool) => tool !== undefined,
      );
    };
    for (const event of EVENTS) copy.on(event, (...args) => void original.emit(event, ...args));
    return copy;
  }

  function handoffTo(handoff: Handoff): Handoff {
    return handoff.clone({
      agent: guardedCopy(handoff.agent),
      onInvokeHandoff: async (context, input) => guardedCopy(await handoff.onInvokeHandoff(context, input)),
    });
  }

  const agent = guardedCopy(host) as Host;
  const runAgent = async (
    typed: Input<Host>,
    given?: NonStreamRunOptions<ContextOf<Host>, Host>,
  ): Promise<unknown> => {
    const input = Array.isArray(typed) ? await withRecalled(session, typed) : typed;
    const earlier = input instanceof RunState ? [] : ((await given?.session?.getItems()) ?? []);
    // A saved run's history leaves out the calls that wait, and so may end with the user's message.
    const waiting: HistoryItem[] = input instanceof RunState ? [{ role: 'other', text: '' }] : [];
    session.follow([...toHistory([...earlier, ...toInputItems(input)]), ...waiting]);
    // By default a call of a hidden tool would end the run.
    return (options.runner ?? { run }).run(agent, input, {
      toolNotFoundBehavior: 'return_error_to_model',
      ...given,
    });
  };
  return { agent, run: runAgent as SkilledAgent<Host>['run'] };
}

const EVENTS = ['agent_start', 'agent_end', 'agent_handoff', 'agent_tool_start', 'agent_tool_end'] as const;

/** Client-side tool search and sandbox agents add tools during a run, where they cannot be wrapped in checks. */
function checkEnforceable(agent: AnyAgent): void {
  const searches = agent.tools.some(
    (tool) => tool.type === 'hosted_tool' && tool.providerData?.execution === 'client',
  );
  if (!searches && !('capabilities' in agent)) return;
  const message = `The tools of ${searches ? 'a client-side tool search' : 'a sandbox agent'} cannot be checked.`;
  throw new SkillkeepError(
    'cannot-enforce',
    message,
    `Give "${agent.name}" its tools directly, as a plain Agent.`,
  );
}

function policyNames(tool: Tool): string[] {
  if (tool.type === 'apply_patch') return ['Write', 'Edit'];
  return [tool.type === 'shell' ? 'Bash' : tool.name];
}

function toInputItems(
  input: string | AgentInputItem[] | Pick<RunState<unknown, AnyAgent>, 'history'>,
): AgentInputItem[] {
  if (typeof input === 'string') return [{ role: 'user', content: input }];
  return Array.isArray(input) ? input : input.history;
}

/** The items with the slash commands that a client has kept as typed expanded again. */
function withRecalled(session: Session, items: readonly AgentInputItem[]): Promise<AgentInputItem[]> {
  return Promise.all(
    items.map(async (item) => {
      if (!('role' in item) || item.role !== 'user') return item;
      const content = await recalledContent(session, item.content);
      return content === item.content ? item : { ...item, content };
    }),
  );
}

function toHistory(items: readonly AgentInputItem[]): HistoryItem[] {
  return items.flatMap((item): HistoryItem | [] => {
    if ('role' in item && item.role === 'system') return [];
    if ('role' in item && item.role === 'user') return { role: 'user', text: contentText(item.content) };
    const isSkill = item.type === 'function_call_result' && item.name === SKILL_TOOL;
    return isSkill ? { role: 'skill', text: contentText(item.output) } : { role: 'other', text: '' };
  });
}

async function runSubagent(
  subagent: SubagentRun,
  parent: AnyAgent,
  context: unknown,
  options: SkillsOptions,
): Promise<SubagentAnswer> {
  const { name, instructions, session, maxTurns, signal } = subagent;
  const { tools, mcpServers, mcpConfig } = parent;
  const model = modelFor(subagent, parent.model, options);
  // The parent's output limit holds, and if the provider must not store its requests, neither must it these.
  const { store, maxTokens, temperature, topP } = parent.modelSettings;
  const modelSettings = { store, maxTokens, ...(model === parent.model && { temperature, topP }) };
  const skilled = withSkills(
    session,
    new Agent({ name, instructions, model, modelSettings, tools, mcpServers, mcpConfig }),
    options,
  );
  const input = subagent.approved
    ? await answeredState(skilled.agent, subagent, context)
    : [...(subagent.history as AgentInputItem[]), ...toInputItems(subagent.message)];
  const runContext = new RunContext(context);
  const usage = input instanceof RunState ? input.usage : runContext.usage;
  const before = { ...usage };
  try {
    const result = await skilled.run(input, {
      ...(Array.isArray(input) && { context: runContext }),
      maxTurns,
      signal,
    });
    const { interruptions, state } = result;
    if (interruptions.length === 0) return { text: result.finalOutput ?? '', history: result.history };
    const questions = interruptions.map((item, at) => ({
      id: String(at),
      call: toCall(item),
      reason: NEEDS_APPROVAL,
    }));
    // A snapshot may leave the server, and the host's context must not go with it.
    const saved = state.toJSON();
    return { questions, history: [{ ...saved, context: { ...saved.context, context: {} } }] };
  } catch (error) {
    if (error instanceof MaxTurnsExceededError)
      return { history: error.state?.history ?? toInputItems(input) };
    throw error;
  } finally {
    subagent.count({
      inputTokens: usage.inputTokens - before.inputTokens,
      outputTokens: usage.outputTokens - before.outputTokens,
    });
  }
}

async function answeredState(
  agent: AnyAgent,
  { history, approved }: SubagentRun,
  context: unknown,
): Promise<RunState<unknown, AnyAgent>> {
  const state = await RunState.fromStringWithContext(
    agent,
    JSON.stringify(history[0]),
    new RunContext(context),
  );
  for (const [at, item] of state.getInterruptions().entries()) {
    if (approved?.includes(String(at))) state.approve(item);
    else state.reject(item);
  }
  return state;
}

function toCall({ rawItem, name, arguments: text }: RunToolApprovalItem): ToolCall {
  const tool = name ?? rawItem.type;
  if (rawItem.type === 'apply_patch_call') return { tool, input: rawItem.operation };
  return { tool, input: 'action' in rawItem ? rawItem.action : parseArguments(text ?? '') };
}

import {
  generateText,
  type Instructions,
  isStepCount,
  type LanguageModel,
  type ModelMessage,
  type Tool,
  type ToolApprovalStatus,
  type ToolSet,
} from 'ai';
import { CALLBACK, checkOptions, checkValue } from '../../core/options.js';
import { SESSION } from '../../session/options.js';
import { type SessionToolInputs, toolNameTaken } from '../../session/tools/skill-tools.js';
import type { Session, SubagentAnswer, SubagentQuestion, SubagentRun } from '../../session/types.js';
import { WORKSPACE_TOOLS, type WorkspaceInputs } from '../../session/workspace.js';
import { modelFor, NEEDS_APPROVAL, type SubagentModelOption } from '../subagent-run.js';
import { toHistory, wasApproved, withListing, withRecalled } from './messages.js';
import {
  APPROVAL_TOOL,
  isRelayTool,
  type RelayTools,
  relayedQuestion,
  relayStep,
  relayTools,
  standIn,
  withoutRelays,
} from './relay.js';
import { fromSessionTool, guarded, type ImageResult } from './tools.js';

export type SkillsOptions = SubagentModelOption<LanguageModel>;

/** The tools that `withSkills` adds, for the types of results and of UI messages. */
export type SkillTools = {
  [Name in keyof SessionToolInputs]: Tool<SessionToolInputs[Name], string>;
} & RelayTools;

/** The tools of a session that has a workspace. */
export type WorkspaceTools = {
  [Name in keyof WorkspaceInputs]: Tool<
    WorkspaceInputs[Name],
    Name extends 'Read' ? string | ImageResult : string
  >;
};

type HostTools<Settings> = Settings extends { readonly tools?: infer Tools } ? NonNullable<Tools> : unknown;

type CallSettings = Parameters<typeof generateText<ToolSet>>[0];
type Approve = Extract<CallSettings['toolApproval'], (...args: never) => unknown>;
type ApprovalStatus = Exclude<ToolApprovalStatus, string | undefined>;

/** The SDK's own default is one step, which would end the call as soon as a skill had loaded. */
const DEFAULT_STEPS = 20;

/** What a subagent takes from its parent's call: the tools, the limits, and the settings that control where data is sent. */
const INHERITED = [
  'tools',
  'activeTools',
  'toolsContext',
  'runtimeContext',
  'experimental_sandbox',
  'timeout',
  'maxOutputTokens',
  'maxRetries',
  'headers',
  'providerOptions',
  'telemetry',
] as const;

/** What a subagent takes too if it has its parent's model. Another model may refuse these. */
const SAMPLING = [
  'temperature',
  'topP',
  'topK',
  'presencePenalty',
  'frequencyPenalty',
  'seed',
  'reasoning',
] as const;

/**
 * Adds a session to the settings of `generateText`, `streamText` or a `ToolLoopAgent`'s `prepareCall`.
 * Your own `prepareStep`, `toolApproval` and `activeTools` keep working.
 *
 * @example
 * const session = createSession({ catalog: await loadCatalog() });
 * const { text } = await generateText(withSkills(session, { model, tools, prompt: 'Review my branch' }));
 */
export function withSkills<const Settings extends { readonly model: LanguageModel }>(
  session: Session,
  settings: Settings,
  options: SkillsOptions = {},
): Settings & { tools: HostTools<Settings> & SkillTools & Omit<WorkspaceTools, keyof HostTools<Settings>> } {
  checkValue('session', session, SESSION);
  checkOptions('withSkills', options, { subagentModel: CALLBACK });
  const { system, ...host } = settings as unknown as CallSettings;
  const clash = Object.keys(host.tools ?? {}).find(isRelayTool);
  if (clash) throw toolNameTaken(clash);
  let { maxOutputTokens } = host;
  session.connect({
    hostTools: Object.keys(host.tools ?? {}),
    runSubagent: (run) => runSubagent(run, { ...host, maxOutputTokens }, options),
  });
  const own = Object.fromEntries(session.tools().map((tool) => [tool.name, fromSessionTool(tool)]));
  const all = Object.entries({ ...host.tools, ...own });
  const tools: ToolSet = Object.fromEntries(all.map(([name, tool]) => [name, guarded(session, name, tool)]));
  const listed = (instructions?: Instructions): Instructions | undefined =>
    withListing(instructions, session.systemPrompt());

  const prepareStep: CallSettings['prepareStep'] = async (step) => {
    const messages = await withRecalled(session, withoutRelays(step.messages));
    const prepared = await host.prepareStep?.({ ...step, messages });
    maxOutputTokens = prepared?.maxOutputTokens ?? host.maxOutputTokens;
    session.follow(toHistory(messages));
    if (session.paused().length > 0) return relayStep(session.paused(), step.messages);
    const chosen = prepared?.activeTools ?? host.activeTools;
    const activeTools: string[] = [];
    for (const [name, tool] of all) {
      const isChosen =
        !chosen ||
        chosen.includes(name) ||
        (chosen.length > 0 && name in own && !WORKSPACE_TOOLS.some((each) => each === name));
      // A tool that the provider runs cannot be checked call by call.
      const isUnchecked =
        tool.isProviderExecuted && (await session.preview({ tool: name })).verdict !== 'allow';
      if (isChosen && !isUnchecked && !session.hides(name)) activeTools.push(name);
    }
    const instructions = prepared?.instructions ?? prepared?.system;
    return {
      ...prepared,
      messages: prepared?.messages ?? messages,
      activeTools,
      instructions: instructions && listed(instructions),
    };
  };

  const toolApproval: Approve = async (request) => {
    const { toolName, toolCallId, input } = request.toolCall;
    const call = { tool: toolName, input };
    const approved = wasApproved(request.messages, toolCallId);
    if (isRelayTool(toolName)) {
      const reason = toolName === APPROVAL_TOOL && !approved && relayedQuestion(session, request.toolCall);
      return reason ? { type: 'user-approval', reason } : undefined;
    }
    // Approved calls run before the first `prepareStep`.
    if (approved) session.follow(toHistory(await withRecalled(session, request.messages)));
    const status = await hostStatus(host, request);
    if (status.type === 'denied' || (status.type === 'user-approval' && !approved)) return status;
    const question = approved ? undefined : await session.question(call);
    if (question !== undefined) return { type: 'user-approval', reason: question };
    // A tool with `execute` is checked as it starts, when every skill that its step loads is known.
    const refusal = tools[toolName]?.execute ? undefined : await session.admit(call, approved);
    return refusal === undefined ? status : { type: 'denied', reason: refusal };
  };

  // A relay is no step of the model's, and stopping before one would lose the subagent's question.
  const stopWhen: CallSettings['stopWhen'] = async (run) => {
    if (session.paused().length > 0) return false;
    const steps = run.steps.filter(
      ({ toolCalls }) => !toolCalls.some(({ toolName }) => isRelayTool(toolName)),
    );
    const conditions = [host.stopWhen ?? isStepCount(DEFAULT_STEPS)].flat();
    return (
      steps.length > 0 &&
      (await Promise.all(conditions.map((isMet) => isMet({ ...run, steps })))).includes(true)
    );
  };

  const added = { instructions: listed(host.instructions ?? system), stopWhen, prepareStep, toolApproval };
  return {
    ...host,
    ...added,
    ...(all.length > 0 && { tools: { ...tools, ...relayTools(session) } }),
  } as never;
}

/** A `toolApproval` function takes the place of the SDK's other ways to ask, so they are applied here. */
async function hostStatus(
  { toolApproval, tools }: CallSettings,
  request: Parameters<Approve>[0],
): Promise<ApprovalStatus> {
  const { toolCall, messages, runtimeContext, toolsContext } = request;
  const { toolName, toolCallId, input } = toolCall;
  const context = Reflect.get(toolsContext, toolName);
  const resolve = async (): Promise<ToolApprovalStatus> => {
    if (typeof toolApproval === 'function') return toolApproval(request);
    const given = toolApproval?.[toolName];
    if (typeof given === 'function') {
      return given(input as never, { toolCallId, messages, runtimeContext, toolContext: context as never });
    }
    if (given) return given;
    const needs = tools?.[toolName]?.needsApproval;
    const isNeeded =
      typeof needs === 'function' ? await needs(input as never, { toolCallId, messages, context }) : needs;
    return isNeeded ? 'user-approval' : undefined;
  };
  const status = (await resolve()) ?? 'not-applicable';
  return typeof status === 'string' ? { type: status } : status;
}

async function runSubagent(
  run: SubagentRun,
  host: CallSettings,
  options: SkillsOptions,
): Promise<SubagentAnswer> {
  const history = run.history as ModelMessage[];
  const messages = [...history, nextMessage(run, history)];
  const model = modelFor(run, host.model, options);
  const inherited = [...INHERITED, ...(model === host.model ? SAMPLING : []), 'toolApproval' as const];
  const seen = withoutRelays(messages);
  const turns = seen
    .slice(seen.findLastIndex(({ role }) => role === 'user'))
    .filter(({ role }) => role === 'assistant');
  // The SDK follows the calls that it resumes with a step, even if no turn is left for one.
  const hasTurns = turns.length < run.maxTurns;
  const settings = {
    ...Object.fromEntries(inherited.map((key) => [key, host[key]])),
    model,
    instructions: run.instructions,
    messages,
    stopWhen: ({ steps }) => turns.length + steps.length >= run.maxTurns,
    prepareStep: () => (hasTurns ? undefined : { model: standIn([]) }),
    abortSignal: run.signal,
    onStepEnd: ({ usage }) => run.count(usage),
  } as CallSettings;
  const result = await generateText(withSkills(run.session, settings, options) as CallSettings);
  const questions = result.finalStep.content.flatMap((part): SubagentQuestion | [] => {
    if (part.type !== 'tool-approval-request' || part.isAutomatic) return [];
    const { toolName, input } = part.toolCall;
    // A question from a subagent further down is passed on as the call that it is about.
    const call = toolName === APPROVAL_TOOL ? input : { tool: toolName, input };
    return { id: part.approvalId, call, reason: part.reason ?? NEEDS_APPROVAL };
  });
  const isCutShort = !hasTurns || result.finalStep.toolCalls.some((call) => !call.providerExecuted);
  return {
    text: isCutShort ? undefined : result.text,
    questions,
    history: [...messages, ...result.responseMessages],
  };
}

/** The parent's message, or the user's answers to the questions that the history ends with. */
function nextMessage({ message, approved }: SubagentRun, history: readonly ModelMessage[]): ModelMessage {
  if (!approved) return { role: 'user', content: message };
  const { content = '' } = history.findLast(({ role }) => role === 'assistant') ?? {};
  const answers = (typeof content === 'string' ? [] : content).flatMap((part) =>
    part.type === 'tool-approval-request' && !part.isAutomatic
      ? {
          type: 'tool-approval-response' as const,
          approvalId: part.approvalId,
          approved: approved.includes(part.approvalId),
        }
      : [],
  );
  return { role: 'tool', content: answers };
}

import {
  AIMessage,
  HumanMessage,
  mapChatMessagesToStoredMessages,
  mapStoredMessagesToChatMessages,
  type StoredMessage,
} from '@langchain/core/messages';
import type { DynamicStructuredTool } from '@langchain/core/tools';
import type { ZodV4Like, ZodV4ObjectLike } from '@langchain/core/utils/types';
import { type AgentMiddleware, type CreateAgentParams, createAgent, createMiddleware } from 'langchain';
import { CALLBACK, checkOptions, checkValue, pickOptions } from '../../core/options.js';
import { createSession } from '../../session/create-session.js';
import { SESSION_OPTIONS } from '../../session/options.js';
import { mergeSnapshots } from '../../session/snapshot.js';
import type { SessionToolInputs } from '../../session/tools/skill-tools.js';
import type {
  Session,
  SessionOptions,
  SessionSnapshot,
  SubagentAnswer,
  SubagentQuestion,
  SubagentRun,
} from '../../session/types.js';
import type { WORKSPACE_TOOLS, WorkspaceInputs } from '../../session/workspace.js';
import { modelFor, type SubagentModelOption } from '../subagent-run.js';
import { skillsMiddleware, toolName } from './middleware.js';
import { type Ask, askUser } from './relay.js';

type Params = Pick<CreateAgentParams, 'model' | 'tools' | 'middleware'>;

type MiddlewareOf<Given> = Given extends { middleware: infer List extends readonly unknown[] } ? List : [];

/** Gives the agent's state its `skillkeep` key, in types that do not depend on our copy of zod. */
type StateSchema = ZodV4ObjectLike &
  ZodV4Like<{ skillkeep?: SessionSnapshot }, { skillkeep?: SessionSnapshot }>;

type Inputs = SessionToolInputs & WorkspaceInputs;

type Names = ['skill', 'read_skill_file', 'search_skills', `WorkWith${string}`, ...typeof WORKSPACE_TOOLS];

/** The names of the host's tools, where their types spell them out. */
type NameOf<Tool> = Tool extends { name: infer Name } ? (string extends Name ? never : Name) : never;
type HostNames<Given> = Given extends { tools: readonly (infer Tool)[] } ? NameOf<Tool> : never;

type SkillTool<Name extends keyof Inputs> = DynamicStructuredTool<
  ZodV4Like<Inputs[Name], Inputs[Name]>,
  Inputs[Name],
  Inputs[Name],
  string,
  unknown,
  Name
>;

/** A tuple, since only then does LangChain tell a call's input by its name. A host's own `Bash` keeps its type. */
type SkillTools<List, Taken> = List extends [infer Name extends keyof Inputs, ...infer Rest]
  ? [...(Name extends Taken ? [] : [SkillTool<Name>]), ...SkillTools<Rest, Taken>]
  : [];

/** Adds the session's tools to the agent's types. */
type SkillsMiddleware<Given> = AgentMiddleware<
  StateSchema,
  undefined,
  unknown,
  SkillTools<Names, HostNames<Given>>
>;

export interface SkillsOptions
  extends Omit<SessionOptions, 'snapshot' | 'runSubagent'>,
    SubagentModelOption<Params['model']> {}

/**
 * Adds skills to the parameters of `createAgent`. Each conversation's state is under `skillkeep` in the
 * graph's state, so a checkpointer keeps it.
 *
 * @example
 * const agent = createAgent(withSkills({ catalog: await loadCatalog() }, { model, tools }));
 * await agent.invoke({ messages: 'Review my branch' });
 */
export function withSkills<const Given extends Params>(
  options: SkillsOptions,
  params: Given,
): Omit<Given, 'middleware'> & { middleware: [...MiddlewareOf<Given>, SkillsMiddleware<Given>] } {
  const { snapshot: _, runSubagent: _run, ...types } = SESSION_OPTIONS;
  checkOptions('withSkills', options, { ...types, subagentModel: CALLBACK });
  checkValue('catalog', options.catalog, types.catalog);
  const hostTools =
    options.hostTools ??
    [params, ...(params.middleware ?? [])].flatMap(({ tools = [] }) => tools.map(toolName));
  const middleware = skillsMiddleware({
    isSubagent: false,
    ask: askUser,
    open(base, branches): Session {
      const snapshot =
        base && branches.length > 0
          ? mergeSnapshots(base, branches, options.secret)
          : (base ?? branches.at(-1));
      const session = createSession({ ...pickOptions<SessionOptions>(SESSION_OPTIONS, options), snapshot });
      session.connect({ hostTools, runSubagent: (run) => runSubagent(run, params, options) });
      return session;
    },
  });
  // The last middleware is the innermost, so the check sees a call after all others have changed it.
  return { ...params, middleware: [...(params.middleware ?? []), middleware] as never };
}

/** A subagent gets its parent's middleware too, so that it escapes none of the host's own checks. */
async function runSubagent(
  run: SubagentRun,
  parent: Params,
  options: SkillsOptions,
): Promise<SubagentAnswer> {
  const input = mapStoredMessagesToChatMessages(run.history as StoredMessage[]);
  let { approved } = run;
  if (!approved) input.push(new HumanMessage(run.message));
  // The response that paused the run is given again, so that all of the host's checks see its calls.
  let repeated = AIMessage.isInstance(input.at(-1)) ? (input.pop() as AIMessage) : undefined;
  let turns = input
    .slice(input.findLastIndex(({ type }) => type === 'human'))
    .filter(({ type }) => type === 'ai').length;
  let questions: readonly SubagentQuestion[] = [];
  const ask: Ask = (asked) => {
    const answers = approved;
    approved = undefined;
    if (!answers) questions = asked;
    return answers;
  };
  const meter = createMiddleware({
    name: 'skillkeep-subagent',
    beforeModel: {
      canJumpTo: ['end'],
      hook: () => (turns++ >= run.maxTurns ? { jumpTo: 'end' } : undefined),
    },
    async wrapModelCall(request, handler) {
      const earlier = repeated;
      repeated = undefined;
      if (earlier) return earlier;
      approved = undefined;
      const response = await handler(request);
      run.count(
        response.usage_metadata
          ? {
              inputTokens: response.usage_metadata.input_tokens,
              outputTokens: response.usage_metadata.output_tokens,
            }
          : {},
      );
      return response;
    },
  });
  const middleware: AgentMiddleware[] = [
    ...(parent.middleware ?? []),
    skillsMiddleware({ isSubagent: true, ask, open: () => run.session }),
    meter,
  ];
  const model = modelFor(run, parent.model, options);
  run.session.connect({ runSubagent: (inner) => runSubagent(inner, { ...parent, model }, options) });
  const agent = createAgent({ model, tools: parent.tools, systemPrompt: run.instructions, middleware });
  const { messages } = await agent.invoke(
    { messages: input },
    { signal: run.signal, recursionLimit: Number.MAX_SAFE_INTEGER },
  );
  const last = messages.at(-1);
  return {
    text: last?.type === 'ai' ? last.text : undefined,
    questions,
    history: mapChatMessagesToStoredMessages(messages),
  };
}

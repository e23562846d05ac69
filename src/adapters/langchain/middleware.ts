import { type BaseMessage, type ToolCall, ToolMessage } from '@langchain/core/messages';
import type { ClientTool } from '@langchain/core/tools';
import {
  type AgentMiddleware,
  createMiddleware,
  humanInTheLoopMiddleware,
  type InterruptOnConfig,
  type Runtime,
  tool,
} from 'langchain';
import * as z from 'zod/mini';
import { isRecord } from '../../core/records.js';
import type { Session, SessionSnapshot, SessionTool } from '../../session/types.js';
import {
  expandedMessage,
  lastStep,
  promotedResults,
  recalledMessage,
  resultWith,
  toHistory,
} from './messages.js';
import { type Ask, canInterrupt, resumedResults } from './relay.js';

interface GraphState {
  readonly messages: BaseMessage[];
  /** The conversation's snapshot. */
  readonly skillkeep?: SessionSnapshot;
  /** The calls of the latest step that a person has approved. */
  readonly skillkeepApproved?: string[];
}

type StateUpdate = Partial<GraphState> & { readonly jumpTo?: 'model' | 'tools' | 'end' };

/** Where a middleware's session comes from. A subagent's is handed to it, and is not kept in the graph. */
export interface Sessions {
  readonly isSubagent: boolean;
  /** Asks about the calls of a subagent: this one's own, or those of one that it started. */
  readonly ask: Ask;
  /** `branches` are the snapshots that tool calls have left since the state's own was taken. */
  open(snapshot: SessionSnapshot | undefined, branches: readonly SessionSnapshot[]): Session;
}

const stateSchema = z.object({ skillkeep: z.optional(z.any()), skillkeepApproved: z.optional(z.any()) });

export function skillsMiddleware({ isSubagent, ask, open }: Sessions): AgentMiddleware {
  const toUpdate = (session: Session): StateUpdate => (isSubagent ? {} : { skillkeep: session.snapshot() });
  const openSession = ({ skillkeep, messages }: GraphState): Session =>
    open(
      skillkeep,
      messages.filter(carriesSnapshot).map(({ artifact }) => artifact.skillkeep),
    );
  return createMiddleware({
    name: 'skillkeep',
    stateSchema,

    beforeModel: {
      canJumpTo: ['tools', 'end'],
      async hook(state: GraphState, runtime: Runtime): Promise<StateUpdate> {
        const { messages } = state;
        const session = openSession(state);
        const last = messages.at(-1);
        const isNewTurn = last?.type === 'human';
        const changed: BaseMessage[] = messages
          .filter(carriesSnapshot)
          .map((result) => resultWith(result, { artifact: undefined }));
        if (!isNewTurn && session.paused().length > 0) {
          const approved = ask(
            session.paused().flatMap(({ questions }) => questions),
            runtime,
          );
          if (!approved) return { jumpTo: 'end' };
          for (const id of approved) session.grant(id);
          changed.push(...(await resumedResults(session, messages, runtime.signal)));
          // An interrupt runs its node again, so the state is saved first. No call is open, and `tools` leads back here.
          if (session.paused().length > 0)
            return { messages: changed, ...toUpdate(session), jumpTo: 'tools' };
        }
        const expanded = isNewTurn && !isSubagent && (await expandedMessage(session, last));
        const current = await Promise.all(
          messages.map((message) =>
            message === last ? expanded || last : isNewTurn ? recalledMessage(session, message) : message,
          ),
        );
        session.follow(toHistory(current));
        // Build the listing now: it must stay the same for the conversation, and `wrapModelCall` cannot save state.
        session.systemPrompt();
        changed.push(
          ...current.filter((message, at) => message !== messages[at]),
          ...(await promotedResults(session, messages)),
        );
        return { messages: changed, ...toUpdate(session) };
      },
    },

    async wrapModelCall(request, handler) {
      const session = openSession(request.state);
      const tools: typeof request.tools = [];
      for (const offered of [...request.tools, ...session.tools().map(asTool)]) {
        const name = toolName(offered);
        // A tool that the provider runs cannot be checked call by call.
        const isUnchecked =
          !('invoke' in offered) && (await session.preview({ tool: name })).verdict !== 'allow';
        if (!isUnchecked && !session.hides(name)) tools.push(offered);
      }
      const listing = session.systemPrompt();
      const systemMessage = listing ? request.systemMessage.concat(listing) : request.systemMessage;
      return handler({ ...request, tools, systemMessage });
    },

    afterModel: {
      canJumpTo: ['model', 'end'],
      async hook(state: GraphState, runtime: Runtime): Promise<StateUpdate | undefined> {
        const { calls } = lastStep(state.messages);
        if (calls.length === 0) return undefined;
        const session = openSession(state);
        const questions = await Promise.all(
          calls.map((call) => session.question({ tool: call.name, input: call.args })),
        );
        const asked = new Map(
          calls.flatMap((call, at) => (questions[at] ? [[call.id, questions[at]] as const] : [])),
        );
        if (asked.size > 0 && isSubagent) {
          const own = calls.flatMap((call, at) => {
            const reason = questions[at];
            return reason
              ? { id: fingerprint(call), call: { tool: call.name, input: call.args }, reason }
              : [];
          });
          const approved = ask(own, runtime);
          return approved ? { skillkeepApproved: [...approved] } : { jumpTo: 'end' };
        }
        if (asked.size === 0 || !canInterrupt(runtime)) {
          return { ...toUpdate(session), skillkeepApproved: [] };
        }
        const { messages = [], jumpTo } = (await review(calls, asked, state, runtime)) ?? {};
        const { calls: reviewed, results } = lastStep(messages);
        const approved = reviewed.filter(
          ({ id }) => asked.has(id) && !results.some((result) => result.tool_call_id === id),
        );
        return { ...toUpdate(session), messages, jumpTo, skillkeepApproved: approved.map(fingerprint) };
      },
    },

    async wrapToolCall(request, handler) {
      const { toolCall, runtime } = request;
      const state: GraphState = request.state;
      const session = openSession(state);
      const isApproved = (call: ToolCall): boolean =>
        state.skillkeepApproved?.includes(fingerprint(call)) ?? false;
      const { calls, results } = lastStep(state.messages);
      for (const call of calls.filter(({ id }) => !results.some((result) => result.tool_call_id === id))) {
        session.announce({ tool: call.name, input: call.args }, isApproved(call));
      }
      const reply = { name: toolCall.name, tool_call_id: toolCall.id ?? '' };
      const refusal = await session.admit(
        { tool: toolCall.name, input: toolCall.args },
        isApproved(toolCall),
      );
      if (refusal !== undefined) return new ToolMessage({ ...reply, content: refusal, status: 'error' });
      const own = session.tools().find(({ name }) => name === toolCall.name);
      if (!own) return request.tool ? handler(request) : withOwnToolsNamed(await handler(request), session);
      const { text, failed, image } = await own.run(toolCall.args, runtime.signal);
      const content = image
        ? [
            { type: 'text', text },
            { type: 'image', mimeType: image.mediaType, data: image.data },
          ]
        : text;
      // Calls run side by side and cannot all write the state, so `beforeModel` gathers it from their results.
      const artifact = isSubagent ? undefined : toUpdate(session);
      return new ToolMessage({ ...reply, content, status: failed ? 'error' : 'success', artifact });
    },
  });
}

/** Asks through LangChain's own middleware, so that the interrupt and its answer have the usual form. */
async function review(
  calls: readonly ToolCall[],
  asked: ReadonlyMap<string | undefined, string>,
  state: GraphState,
  runtime: Runtime,
): Promise<StateUpdate | undefined> {
  const config: InterruptOnConfig = {
    allowedDecisions: ['approve', 'edit', 'reject'],
    when: ({ toolCall }: { toolCall: ToolCall }) => asked.has(toolCall.id),
    description: (call: ToolCall) => asked.get(call.id) ?? '',
  };
  const interruptOn = Object.fromEntries(calls.map(({ name }) => [name, config]));
  const { afterModel } = humanInTheLoopMiddleware({ interruptOn });
  const hook = typeof afterModel === 'function' ? afterModel : afterModel?.hook;
  return (await hook?.(state, { ...runtime, context: { descriptionPrefix: '' } })) as StateUpdate | undefined;
}

/** LangChain answers a call of an unknown tool with a list of tools, which lacks the session's. */
function withOwnToolsNamed<Result>(result: Result, session: Session): Result | ToolMessage {
  const names = session.tools().flatMap(({ name }) => (session.hides(name) ? [] : name));
  if (!ToolMessage.isInstance(result) || result.status !== 'error' || names.length === 0) return result;
  return resultWith(result, { content: `${result.text} You also have ${names.join(', ')}.` });
}

function fingerprint({ id, name, args }: ToolCall): string {
  return JSON.stringify([id, name, args]);
}

function carriesSnapshot(message: BaseMessage): message is ToolMessage {
  return ToolMessage.isInstance(message) && isRecord(message.artifact) && 'skillkeep' in message.artifact;
}

export function toolName(offered: object): string {
  return String(Reflect.get(offered, 'name') ?? Reflect.get(offered, 'type'));
}

/** Describes a tool to the model. Calls go to `wrapToolCall`, which runs them on a session with the latest state. */
function asTool({ name, description, inputSchema, run }: SessionTool): ClientTool {
  return tool(async (input) => (await run(input)).text, { name, description, schema: inputSchema });
}

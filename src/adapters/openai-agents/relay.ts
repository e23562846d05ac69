// The SDK pauses inside a tool only for an agent that is used as a tool. So a paused subagent's questions are asked
// by a stand-in agent, whose model repeats the calls that wait and then gives the subagent's report.
import {
  Agent,
  type AgentOutputItem,
  type FunctionTool,
  type Model,
  type ModelRequest,
  type ModelResponse,
  type Tool,
  tool,
  Usage,
} from '@openai/agents';
import type { PausedSubagent, Session } from '../../session/types.js';
import { contentText } from '../content.js';

/** A tool whose input is the id of a paused subagent. */
export function relayTool(session: Session): FunctionTool {
  const model: Model = {
    getResponse: async (request): Promise<ModelResponse> => ({
      usage: new Usage(),
      output: await reply(session, request),
    }),
    getStreamedResponse(): never {
      throw new TypeError('An agent that is used as a tool does not stream.');
    },
  };
  const agent = new Agent({ name: 'skillkeep subagent', model });
  agent.getAllTools = async () => {
    const names = session.paused().flatMap(({ questions }) => questions.map(({ call }) => call.tool));
    return Array.from(new Set(names), (name) => approvalTool(session, name));
  };
  // An empty context keeps the host's own out of the saved state.
  const runOptions = { maxTurns: Number.MAX_SAFE_INTEGER, context: {} };
  return agent.asTool({ toolName: 'skillkeep_subagent', runOptions }) as unknown as FunctionTool;
}

async function reply(session: Session, { input, signal }: ModelRequest): Promise<AgentOutputItem[]> {
  const items = typeof input === 'string' ? [{ content: input }] : input;
  const id = contentText(items[0] && 'content' in items[0] && items[0].content);
  const made = new Set(items.flatMap((item) => ('callId' in item ? item.callId : [])));
  const findUnasked = (): PausedSubagent['questions'] =>
    session
      .paused()
      .find((each) => each.id === id)
      ?.questions.filter((question) => !made.has(question.id)) ?? [];
  const text = findUnasked().length > 0 ? '' : (await session.resume(id, signal)).text;
  const calls = findUnasked().map(
    ({ id: callId, call }): AgentOutputItem => ({
      type: 'function_call',
      callId,
      name: call.tool,
      arguments: JSON.stringify(call.input ?? {}),
    }),
  );
  if (calls.length > 0) return calls;
  return [
    { type: 'message', role: 'assistant', status: 'completed', content: [{ type: 'output_text', text }] },
  ];
}

/** It has the name of the subagent's tool, which the host shows to the user, and only records the approval. */
function approvalTool(session: Session, name: string): Tool {
  const recorder = tool({
    name,
    description: name,
    strict: false,
    parameters: { type: 'object', properties: {}, required: [], additionalProperties: true },
    needsApproval: true,
    execute(_input, _context, details): string {
      session.grant(details?.toolCall?.callId ?? '');
      return 'Approved.';
    },
  });
  return { ...recorder, name };
}

// The SDK asks only about a call that a model has made, and a running tool cannot pause. So while a subagent waits,
// a stand-in for the model makes the calls that ask the user and resume it. The real model never sees them.
import { randomUUID } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import {
  jsonSchema,
  type LanguageModel,
  type ModelMessage,
  simulateStreamingMiddleware,
  type Tool,
  type ToolResultPart,
  tool,
  wrapLanguageModel,
} from 'ai';
import { pauseNotice } from '../../session/conversation/delegation.js';
import type { PausedSubagent, Session } from '../../session/types.js';
import { contentText } from '../content.js';

export const APPROVAL_TOOL = 'subagent_approval';
const REPORT_TOOL = 'subagent_report';

type ApprovalInput = { subagent: string; tool: string; input?: unknown };
type ReportInput = { subagent: string; id: string };
type RelayCall = { toolCallId: string; toolName: string; input: unknown };
type Part = Exclude<ModelMessage['content'], string>[number];

export type RelayTools = {
  [APPROVAL_TOOL]: Tool<ApprovalInput, string>;
  [REPORT_TOOL]: Tool<ReportInput, string>;
};

export function isRelayTool(name: string): boolean {
  return name === APPROVAL_TOOL || name === REPORT_TOOL;
}

export function relayTools(session: Session): RelayTools {
  return {
    [APPROVAL_TOOL]: tool({
      inputSchema: jsonSchema<ApprovalInput>({ type: 'object' }),
      execute(input, { toolCallId }): string {
        if (relayedQuestion(session, { toolCallId, toolName: APPROVAL_TOOL, input }) === undefined) {
          throw new Error(
            'No subagent waits for this approval. Restore the session from its latest snapshot.',
          );
        }
        session.grant(toolCallId);
        return 'Approved.';
      },
    }),
    [REPORT_TOOL]: tool({
      inputSchema: jsonSchema<ReportInput>({ type: 'object' }),
      async execute({ id }, { abortSignal }): Promise<string> {
        const { text, failed } = await session.resume(id, abortSignal);
        if (failed) throw new Error(text);
        return text;
      },
    }),
  };
}

/** Why the user is asked about a call, if a subagent waits for exactly that call. */
export function relayedQuestion(session: Session, { toolCallId, input }: RelayCall): string | undefined {
  return session
    .paused()
    .flatMap(approvalCalls)
    .find((call) => call.toolCallId === toolCallId && isDeepStrictEqual(call.input, input))?.reason;
}

function approvalCalls({ subagent, questions }: PausedSubagent): (RelayCall & { reason: string })[] {
  return questions.map(({ id, call, reason }) => ({
    toolCallId: id,
    toolName: APPROVAL_TOOL,
    input: { subagent, ...call },
    reason,
  }));
}

/** The settings of a step that asks the paused subagents' questions, or resumes those whose questions are answered. */
export function relayStep(
  paused: readonly PausedSubagent[],
  messages: readonly ModelMessage[],
): { model: LanguageModel; activeTools: string[]; toolChoice: 'auto' } {
  const made = new Set(
    partsOf(messages).flatMap((part) => (part.type === 'tool-call' ? part.toolCallId : [])),
  );
  const unasked = paused.flatMap(approvalCalls).filter(({ toolCallId }) => !made.has(toolCallId));
  const reports = paused.map(({ id, subagent }) => ({
    toolCallId: randomUUID(),
    toolName: REPORT_TOOL,
    input: { subagent, id },
  }));
  const model = standIn(unasked.length > 0 ? unasked : reports);
  return { model, activeTools: [APPROVAL_TOOL, REPORT_TOOL], toolChoice: 'auto' };
}

/** A model that makes these calls and says nothing. */
export function standIn(calls: readonly RelayCall[]): LanguageModel {
  return wrapLanguageModel({
    middleware: simulateStreamingMiddleware(),
    model: {
      specificationVersion: 'v4',
      provider: 'skillkeep',
      modelId: 'subagent-relay',
      // Claiming every URL keeps the SDK from downloading the conversation's files for this step.
      supportedUrls: { '*/*': [/^/] },
      doGenerate: async () => ({
        content: calls.map(({ toolCallId, toolName, input }) => ({
          type: 'tool-call',
          toolCallId,
          toolName,
          input: JSON.stringify(input),
        })),
        finishReason: { unified: 'tool-calls', raw: undefined },
        usage: {
          inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
          outputTokens: { total: 0, text: 0, reasoning: 0 },
        },
        warnings: [],
      }),
      doStream: () => Promise.reject(new TypeError('The middleware streams what doGenerate gives.')),
    },
  });
}

/** The messages as if no subagent had paused: each report is the result of the call that started the subagent. */
export function withoutRelays(messages: ModelMessage[]): ModelMessage[] {
  const relayed = new Map<string, unknown>();
  const reports = new Map<string, ToolResultPart['output']>();
  const dropped = new Set<Part>();
  for (const part of partsOf(messages)) {
    if (part.type === 'tool-call' && isRelayTool(part.toolName)) relayed.set(part.toolCallId, part.input);
    const id = 'toolCallId' in part ? part.toolCallId : 'approvalId' in part ? part.approvalId : undefined;
    if (id === undefined || !relayed.has(id)) continue;
    dropped.add(part);
    if (part.type === 'tool-approval-request') relayed.set(part.approvalId, undefined);
    if (part.type === 'tool-result' && part.toolName === REPORT_TOOL) {
      reports.set(pauseNotice({ ...(relayed.get(id) as ReportInput) }), part.output);
    }
  }
  if (dropped.size === 0) return messages;
  const withReport = (part: Part): Part =>
    part.type === 'tool-result'
      ? { ...part, output: reports.get(contentText(part.output)) ?? part.output }
      : part;
  return messages.flatMap((message) => {
    if (typeof message.content === 'string') return message;
    const content = partsOf([message])
      .filter((part) => !dropped.has(part))
      .map(withReport);
    return content.length > 0 ? ({ ...message, content } as ModelMessage) : [];
  });
}

function partsOf(messages: readonly ModelMessage[]): Part[] {
  return messages.flatMap(({ content }): Part[] => (typeof content === 'string' ? [] : content));
}

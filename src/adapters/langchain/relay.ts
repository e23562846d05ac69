import type { BaseMessage, ToolMessage } from '@langchain/core/messages';
import type { HITLRequest, HITLResponse, Runtime } from 'langchain';
import { SkillkeepError } from '../../core/errors.js';
import { pauseNotice } from '../../session/conversation/delegation.js';
import type { Session, SubagentQuestion } from '../../session/types.js';
import { lastStep, resultWith } from './messages.js';

/** Gives the ids of the questions that are approved, or undefined if the run must end and wait for the answers. */
export type Ask = (questions: readonly SubagentQuestion[], runtime: Runtime) => readonly string[] | undefined;

/** Without a checkpointer the graph cannot pause, so there is nobody to ask. */
export function canInterrupt(runtime: Runtime): boolean {
  return Boolean(runtime.configurable?.__pregel_checkpointer);
}

/** Asks about subagents' calls with the interrupt of LangChain's own human-in-the-loop middleware. */
export const askUser: Ask = (questions, runtime) => {
  if (!canInterrupt(runtime)) return [];
  const request: HITLRequest = {
    actionRequests: questions.map(({ call, reason }) => ({
      name: call.tool,
      args: Object(call.input),
      description: reason,
    })),
    reviewConfigs: questions.map(({ call }) => ({
      actionName: call.tool,
      allowedDecisions: ['approve', 'reject'],
    })),
  };
  const { decisions } = (runtime.interrupt?.(request) ?? {}) as Partial<HITLResponse>;
  if (
    decisions?.length !== questions.length ||
    decisions.some(({ type }) => type !== 'approve' && type !== 'reject')
  ) {
    const hint =
      'Resume with { decisions }: { type: "approve" } or { type: "reject" } for each of actionRequests.';
    throw new SkillkeepError('invalid-input', "The answer does not fit the subagent's questions.", hint);
  }
  return questions.filter((_, at) => decisions[at]?.type === 'approve').map(({ id }) => id);
};

/** Resumes the paused subagents, and returns the results that replace those of the calls that started them. */
export async function resumedResults(
  session: Session,
  messages: readonly BaseMessage[],
  signal: AbortSignal | undefined,
): Promise<ToolMessage[]> {
  const { results } = lastStep(messages);
  const replacements: ToolMessage[] = [];
  for (const paused of session.paused()) {
    const { text, failed } = await session.resume(paused.id, signal);
    const result = results.find((each) => each.text === pauseNotice(paused));
    if (result)
      replacements.push(
        resultWith(result, { content: text, status: failed ? 'error' : 'success', artifact: undefined }),
      );
  }
  return replacements;
}

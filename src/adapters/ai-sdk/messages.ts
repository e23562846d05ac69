import type { Instructions, ModelMessage } from 'ai';
import { SKILL_TOOL } from '../../session/tools/skill-tools.js';
import type { HistoryItem, Session } from '../../session/types.js';
import { contentText, recalledContent } from '../content.js';

export function toHistory(messages: readonly ModelMessage[]): HistoryItem[] {
  return messages.flatMap((message): HistoryItem[] => {
    if (message.role === 'system') return [];
    if (message.role === 'user') return [{ role: 'user', text: contentText(message.content) }];
    if (message.role === 'assistant') return [{ role: 'other', text: '' }];
    return message.content.map((part) =>
      part.type === 'tool-result' && part.toolName === SKILL_TOOL
        ? { role: 'skill', text: contentText(part.output) }
        : { role: 'other', text: '' },
    );
  });
}

/** The messages with the slash commands that a client has kept as typed expanded again. */
export function withRecalled(session: Session, messages: readonly ModelMessage[]): Promise<ModelMessage[]> {
  return Promise.all(
    messages.map(async (message) =>
      message.role === 'user'
        ? { ...message, content: await recalledContent(session, message.content) }
        : message,
    ),
  );
}

/** Whether the messages end with a person's approval of this call, which has yet to run. */
export function wasApproved(messages: readonly ModelMessage[], toolCallId: string): boolean {
  const last = messages.at(-1);
  if (last?.role !== 'tool') return false;
  if (last.content.some((part) => part.type === 'tool-result' && part.toolCallId === toolCallId)) {
    return false;
  }
  const approvals = last.content.flatMap((part) =>
    part.type === 'tool-approval-response' && part.approved ? part.approvalId : [],
  );
  return (
    approvals.length > 0 &&
    messages.some(
      ({ content }) =>
        typeof content !== 'string' &&
        content.some(
          (part) =>
            part.type === 'tool-approval-request' &&
            part.toolCallId === toolCallId &&
            approvals.includes(part.approvalId),
        ),
    )
  );
}

/** The instructions with the listing at their end, unless they contain it already. */
export function withListing(
  instructions: Instructions | undefined,
  listing: string,
): Instructions | undefined {
  if (!listing) return instructions;
  const content = listing.trimStart();
  if (!instructions) return content;
  if (typeof instructions === 'string') {
    return instructions.includes(content) ? instructions : instructions + listing;
  }
  const messages = [instructions].flat();
  const hasIt = messages.some((message) => message.content.includes(content));
  return hasIt ? instructions : [...messages, { role: 'system', content }];
}

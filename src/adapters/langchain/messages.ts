import {
  AIMessage,
  type BaseMessage,
  HumanMessage,
  type ToolCall,
  ToolMessage,
} from '@langchain/core/messages';
import { SkillkeepError } from '../../core/errors.js';
import { escapeBody } from '../../session/prompt/markup.js';
import { SKILL_TOOL } from '../../session/tools/skill-tools.js';
import type { HistoryItem, Session } from '../../session/types.js';
import { recalledContent } from '../content.js';

export function toHistory(messages: readonly BaseMessage[]): HistoryItem[] {
  return messages.flatMap((message): HistoryItem | [] => {
    if (message.type === 'system') return [];
    if (message.type === 'human') return { role: 'user', text: message.text };
    const isSkill = message.type === 'tool' && message.name === SKILL_TOOL;
    return isSkill ? { role: 'skill', text: message.text } : { role: 'other', text: '' };
  });
}

/** The calls of the model's latest response, and the results that they have so far. */
export function lastStep(messages: readonly BaseMessage[]): { calls: ToolCall[]; results: ToolMessage[] } {
  const at = messages.findLastIndex((message) => message.type === 'ai' || message.type === 'human');
  const response = messages[at];
  return {
    calls: (AIMessage.isInstance(response) && response.tool_calls) || [],
    results: messages.slice(at + 1).filter((message) => ToolMessage.isInstance(message)),
  };
}

/** Copies of the latest tool results that promote skills, with the promotion appended. They replace the originals. */
export async function promotedResults(
  session: Session,
  messages: readonly BaseMessage[],
): Promise<ToolMessage[]> {
  const { calls, results } = lastStep(messages);
  const replacements: ToolMessage[] = [];
  for (const result of results) {
    const call = calls.find(({ id }) => id === result.tool_call_id);
    const text =
      call && result.status !== 'error' && (await session.afterCall({ tool: call.name, input: call.args }));
    if (!text) continue;
    const content =
      typeof result.content === 'string'
        ? result.content + text
        : [...result.content, { type: 'text', text }];
    replacements.push(resultWith(result, { content }));
  }
  return replacements;
}

export function resultWith(
  result: ToolMessage,
  change: Partial<Pick<ToolMessage, 'content' | 'artifact' | 'status'>>,
): ToolMessage {
  return new ToolMessage({ ...result.toDict().data, tool_call_id: result.tool_call_id, ...change });
}

/** An earlier message with the slash command that a client has kept as typed expanded again. */
export async function recalledMessage(session: Session, message: BaseMessage): Promise<BaseMessage> {
  if (message.type !== 'human') return message;
  const content = await recalledContent(session, message.content);
  const { id, name, additional_kwargs } = message;
  return content === message.content ? message : new HumanMessage({ id, name, additional_kwargs, content });
}

/** The user's new message with its slash command expanded or with hints, if that changes it. */
export async function expandedMessage(
  session: Session,
  message: BaseMessage,
): Promise<HumanMessage | undefined> {
  const typed = message.text;
  // The message is in the graph's state already, so a command that fails is for the model to explain.
  const text = await session.userMessage(typed).catch((error: unknown) => {
    if (!(error instanceof SkillkeepError)) throw error;
    return `${typed}\n\n${escapeBody(`This command did not run. ${error.message} ${error.hint}`)}`;
  });
  if (text === typed) return undefined;
  const { id, name, additional_kwargs, content: parts } = message;
  const content =
    typeof parts === 'string'
      ? text
      : [{ type: 'text', text }, ...parts.filter(({ type }) => type !== 'text')];
  return new HumanMessage({ id, name, additional_kwargs, content });
}

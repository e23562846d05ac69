import { isRecord } from '../core/records.js';
import type { Session } from '../session/types.js';

/** The text of a message's content, which in every framework is a string, a part or a list of parts. */
export function contentText(content: unknown): string {
  if (Array.isArray(content)) return content.map(contentText).join('\n');
  if (isRecord(content)) return contentText(content.text ?? content.value);
  return typeof content === 'string' ? content : '';
}

/** A user message's content with its slash command expanded again. It is the same value if there is none. */
export async function recalledContent<Content>(session: Session, content: Content): Promise<Content> {
  const parts: unknown[] = [content].flat();
  const at = parts.findIndex((part) => contentText(part) !== '');
  const typed = contentText(parts[at]);
  const text = await session.recall(typed);
  if (text === typed) return content;
  return (typeof content === 'string' ? text : parts.with(at, { ...Object(parts[at]), text })) as Content;
}

import { isRecord } from '../core/records.js';

/** The text of a message's content, which in every framework is a string, a part or a list of parts. */
export function textOf(content: unknown): string {
  if (Array.isArray(content)) return content.map(textOf).join('\n');
  if (isRecord(content)) return textOf(content.text ?? content.value);
  return typeof content === 'string' ? content : '';
}

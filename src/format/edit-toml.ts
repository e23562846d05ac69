import { isDeepStrictEqual } from 'node:util';
import { parse, stringify } from 'smol-toml';
import { isRecord } from '../core/records.js';

/**
 * Sets the table `[parent.name]` at the end of the text, or removes it, and leaves every other byte as it was. The
 * names are bare keys. Undefined if the file is so written that this would change the meaning of anything else.
 */
export function editTomlTable(
  text: string,
  parent: string,
  name: string,
  table: unknown,
): string | undefined {
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  let edited = withoutTable(text, String.raw`\[${parent}\.${name}(?:\.[^\r\n]*)?\]`);
  if (table !== undefined) {
    const lines = stringify({ [parent]: { [name]: table } })
      .trim()
      .replace(/\n+/g, lineEnd);
    edited =
      edited === '' ? lines + lineEnd : edited + lineEnd + lines + (edited.endsWith('\n') ? lineEnd : '');
  }
  const meaningOf = (toml: string, ...replacement: unknown[]): unknown => {
    const { [parent]: tables, ...rest } = parse(toml);
    const all = {
      ...(isRecord(tables) ? tables : { tables }),
      ...(replacement.length > 0 && { [name]: table }),
    };
    return JSON.parse(JSON.stringify([rest, all]));
  };
  try {
    return isDeepStrictEqual(meaningOf(edited), meaningOf(text, table)) ? edited : undefined;
  } catch {
    // A table cannot be added to one that is written inline.
    return undefined;
  }
}

/** Takes away the table and those below it, each with the blank line that came with it. */
function withoutTable(text: string, header: string): string {
  const table = String.raw`${header}(?:\r?\n(?:${header}|[^\s[#][^\r\n]*))*`;
  return text
    .replace(new RegExp(String.raw`(?<=\n)\r?\n${table}(?:\r?\n|$)`, 'g'), '')
    .replace(new RegExp(String.raw`\r?\n${table}`, 'g'), '')
    .replace(new RegExp(String.raw`^${table}(?:\r?\n){0,2}`), '');
}

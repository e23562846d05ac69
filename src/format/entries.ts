import { isKnownKey, isProseKey, isRestrictionKey } from './keys.js';

/** A top-level key with the lines that its author meant to belong to it, whether or not YAML agrees. */
export interface Entry {
  /** Empty for lines above the first key. */
  readonly key: string;
  /** Lines from the start of the frontmatter. */
  readonly offset: number;
  readonly lines: readonly string[];
  /** What follows the colon on the first line. */
  readonly inline: string;
}

const KEY_LINE = /^(["']?)([\p{L}_][\p{L}\p{N}_.-]*(?: tools)?)\1\s*[:：](.*)$/isu;
const DIALOGUE = /^(user|assistant|Context|[Ee]xamples?|[Cc]ommentary|User|Assistant)$/;

export function splitEntries(yaml: string): Entry[] {
  let current = { key: '', offset: 0, lines: [] as string[], inline: '' };
  const entries = [current];
  let inStrayProse = false;
  for (const [offset, line] of yaml.split('\n').entries()) {
    const [, , key, inline = ''] = KEY_LINE.exec(line) ?? [];
    const inProse = isProseKey(current.key);
    const isDialogue = inProse && key !== undefined && DIALOGUE.test(key);
    const looksLikeKey = !inStrayProse && /^(\s|$)/.test(inline);
    if (key !== undefined && !isDialogue && (looksLikeKey || isKnownKey(key))) {
      current = { key, offset, lines: [line], inline: inline.trim() };
      entries.push(current);
      inStrayProse = false;
    } else {
      current.lines.push(line);
      inStrayProse ||= inProse && /^[^\s#]/.test(line);
    }
  }
  return entries.filter((entry) => entry.lines.length > 0);
}

/** The restriction key that a line would set if it were not indented. */
export function restrictionOn(line: string): string | undefined {
  const key = KEY_LINE.exec(line.trim())?.[2];
  return key !== undefined && isRestrictionKey(key) ? key : undefined;
}

/** An entry's value taken as plain text. Indented lines continue a sentence; others keep their breaks. */
export function entryText({ inline, lines }: Entry): string {
  let text = /^[>|][+-]?$/.test(inline) ? '' : inline;
  for (const line of lines.slice(1)) {
    if (line.startsWith('#')) continue;
    text += `${/^\s+\S/.test(line) ? ' ' : '\n'}${line.trim()}`;
  }
  text = text.trim();
  const [, quote = '', inner] = /^(["'])(.*)\1$/s.exec(text) ?? [];
  // In `"Fast" search for "things"` the first quote is closed early, so the outer two are no pair.
  const isClosedEarly = new RegExp(`^[^${quote}]*[^\\s${quote}]${quote}[\\s,.:]`).test(inner ?? '');
  return inner === undefined || isClosedEarly ? text : inner;
}

import { expandBraces } from '../../format/braces.js';
import { ANY_TEXT, ANY_WORDS, type Word } from '../action.js';

/** A stretch of a word. Unquoted text is as it was typed, with its backslashes. */
export interface Piece {
  readonly text: string;
  readonly quoted: boolean;
  /** A gap that may well come to nothing, as an unset variable does. */
  readonly mayBeEmpty?: boolean;
}

export const UNKNOWN_WORD: Word = { text: ANY_TEXT };
export const UNKNOWN_WORDS: Word = { text: ANY_WORDS };

const LONGEST_PATTERN = 1024;

function escaped(text: string): string {
  return text.replace(/[\\*?[\]{},~.!^-]/g, '\\$&');
}

function joinedLines(text: string): string {
  return text.replace(/\\./gs, (pair) => (pair === '\\\n' ? '' : pair));
}

function unescaped(text: string): string {
  return text.includes('\\') ? text.replace(/\\(?:\n|(.))/gs, '$1') : text;
}

/** The text of a word to which neither braces nor wildcards apply. */
export function joinPieces(pieces: readonly Piece[]): string {
  let joined = '';
  for (const { text, quoted } of pieces) joined += quoted ? text : unescaped(text);
  return joined;
}

/** Expands `~`, and braces into at most `most` words, and notes wildcards. */
export function expandPieces(pieces: readonly Piece[], home: string, most: number): Word[] {
  if (!pieces.some(({ text, quoted }) => !quoted && /[*?[{~]/.test(text))) {
    return [{ text: joinPieces(pieces) }];
  }
  const pattern = pieces.map(({ text, quoted }) => (quoted ? escaped(text) : joinedLines(text))).join('');
  if (pattern.length > LONGEST_PATTERN) return [UNKNOWN_WORDS];
  // A sequence is left unknown, and so is `{a},b}`, which bash pairs in a way of its own.
  const bare = pattern.replace(/\\./gs, '_');
  const isOdd = /\{[^,{}]*\}/.test(bare) && bare.includes(',');
  if (isOdd || /\{[\w+-]+\.\.[\w.+-]+\}/.test(bare)) return [UNKNOWN_WORDS];
  const patterns = expandBraces(pattern, most);
  if (!patterns || patterns.includes('')) return [UNKNOWN_WORDS];
  return patterns.map((each) => {
    const glob = each.replace(/^~[^/]*/, (user) => (user === '~' ? escaped(home) : ANY_TEXT));
    const text = unescaped(glob);
    return /[*?]|\[.+\]/s.test(glob.replace(/\\./gs, '_')) ? { text, glob } : { text };
  });
}

/** What is left of a word if its gaps come to nothing. `$DIR/a` and `$NAME-b` stay, as hardly meant for `/a` or an option. */
export function emptiedPieces(pieces: readonly Piece[]): Piece[] | undefined {
  const kept = pieces.filter(
    ({ mayBeEmpty }, at) => !mayBeEmpty || (at === 0 && /^[/-]/.test(pieces[1]?.text ?? '')),
  );
  return kept.length < pieces.length ? kept : undefined;
}

export function maySplit(word: Word): boolean {
  return word.glob !== undefined || word.text.includes(ANY_WORDS);
}

/** Whether a word that does not look like an option may turn into one. */
export function mayBeOption({ text, glob }: Word): boolean {
  return text[0] === ANY_TEXT || text.includes(ANY_WORDS) || (glob !== undefined && /^[*?[]/.test(glob));
}

/** The words with `mark` replaced, as `xargs -I` and `find -exec` do. */
export function filledIn(words: readonly Word[], mark: string, text: string): Word[] {
  return words.map((word) => ({ ...word, text: word.text.replaceAll(mark, text) }));
}

/** A word as it is typed. It must hold no gap. */
export function typed({ text, glob }: Word): string {
  if (glob !== undefined)
    return glob.replace(/\\.|[^\w*?[\]/.!^-]/gs, (char) => (char[0] === '\\' ? char : `\\${char}`));
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

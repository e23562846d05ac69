import { sep } from 'node:path';
import { ANY_TEXT, ANY_WORDS, type FileUse, hasGap, type Word } from '../action.js';

/** Files that a cmdlet has listed, and that a later one may use. */
export type Item = Pick<FileUse, 'word' | 'below' | 'skips' | 'unlessFolder'>;

/** What an expression or a command gives, as far as the line shows. */
export interface Value {
  /** The text of each element, with gaps for what is not known. */
  readonly texts: readonly string[];
  /** Set when the elements are these files. */
  readonly items?: readonly Item[];
  /** Its elements are surely strings or numbers, and no files. */
  readonly isText?: boolean;
  readonly isBlock?: boolean;
  /** It is a variable that the line has not set, so a program may get no argument for it. */
  readonly mayBeUnset?: boolean;
  /** It is written without quotes, so its wildcards may be expanded for a program. */
  readonly isBare?: boolean;
  /** The variables that fill its gaps. `COMPUTED` stands for anything else that does. */
  readonly variables?: readonly string[];
}

/** `-Name`, a value, or both for `-Name:value`. */
export interface Argument {
  readonly parameter?: string;
  readonly value?: Value;
}

/** No variable has this name. A trace is told that it may hold anything. */
export const COMPUTED = '';
export const UNKNOWN: Value = { texts: [ANY_WORDS], variables: [COMPUTED] };
export const SOME_TEXT: Value = { ...UNKNOWN, isText: true };
export const ON_WINDOWS = sep === '\\';

export function literal(text: string): Value {
  return { texts: [text], isText: true };
}

export function listOf(values: readonly Value[]): Value {
  if (values.length === 1 && values[0]) return values[0];
  return {
    texts: values.flatMap(({ texts }) => texts),
    isText: values.every(({ isText }) => isText),
    isBare: values.every(({ isBare }) => isBare),
    variables: values.flatMap(({ variables = [] }) => variables),
  };
}

/** The values as one string. */
export function concatenated(values: readonly Value[], separator = ''): Value {
  const text = values.map(({ texts }) => texts.join(' ').replaceAll(ANY_WORDS, ANY_TEXT)).join(separator);
  return { texts: [text], isText: true, variables: listOf(values).variables };
}

export function knownText(value: Value | undefined): string | undefined {
  const [text, another] = value?.texts ?? [];
  return text === undefined || another !== undefined || hasGap(text) ? undefined : text;
}

/** With `/` for `\`, which PowerShell takes alike on every system, and with `~` expanded. */
export function portablePath(text: string, home: string): string {
  return text.replaceAll('\\', '/').replace(/^~(?=\/|$)/, () => home);
}

/** A word whose wildcards are PowerShell's. Its `[…]` and escapes differ from bash's, so they leave it unknown. */
function wildcardWord(text: string): Word {
  if (/[[`]/.test(text)) return { text: ANY_TEXT };
  return { text, glob: /[*?]/.test(text) ? text : undefined, isLoose: true };
}

/** A drive such as `Env:`, `Alias:` or `HKLM:`, or a provider's name. */
export const OTHER_DRIVE = /^(?:[^/:]{2,}:|[^:]*::)/;

/** The file that a cmdlet or a redirection means by a path. */
export function pathWord(text: string, home: string, isLiteral = false): Word {
  const plain = portablePath(text.replace(/^(?:Microsoft\.PowerShell\.Core[\\/])?FileSystem::/i, ''), home);
  if (
    OTHER_DRIVE.test(plain) &&
    !(ON_WINDOWS && /^[^/:]*\.[^/:]*:/.test(plain) && !/^[^:]*\/[^:]*::/.test(plain))
  )
    return { text: ANY_TEXT };
  // Here `/c/a` is a folder `c` on the current drive, and not Git Bash's spelling of `C:\a`.
  const path = ON_WINDOWS ? plain.replace(/^\/(?=[a-z](?:\/|$)|cygdrive\/)/i, '/./') : plain;
  return isLiteral ? { text: path } : wildcardWord(path);
}

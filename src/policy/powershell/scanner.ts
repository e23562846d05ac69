import { concatenated, literal, type Value } from './values.js';

const SPACE = /(?:[ \t]+|`(?:\r\n?|\n)|<#.*?#>|#[^\r\n]*)*/sy;
const LINE_ENDS = /[\r\n]+/y;
const ENDS_WORD = /[ \t\r\n;|&(){},]|$/y;
/** PowerShell takes other dashes, quotes and spaces for their ASCII twins, so only letters and digits may stand bare. */
const BARE_TEXT = /[!#%*+\-./:=?@[\\\]^_~\p{L}\p{N}\p{M}]+/uy;
const STARTS_EXPANSION = /\$[\p{L}\p{N}_{(?$^:]/uy;
const ESCAPES: Readonly<Record<string, string>> = { n: '\n', r: '\r', t: '\t' };

/** Reads PowerShell's words and strings. It never throws: it notes what it cannot read, and goes on. */
export class Scanner {
  at = 0;
  /** Some of the text is outside the part of the language that is read. */
  isUnread = false;
  readonly #source: string;
  readonly #readExpansion: () => Value;

  /** `readExpansion` reads the `$name` or `$(…)` at the cursor. */
  constructor(source: string, readExpansion: () => Value) {
    this.#source = source;
    this.#readExpansion = readExpansion;
  }

  get isAtEnd(): boolean {
    return this.at >= this.#source.length;
  }

  get isAtWordEnd(): boolean {
    return this.sees(ENDS_WORD);
  }

  since(start: number): string {
    return this.#source.slice(start, this.at).trim();
  }

  /** Every pattern is sticky. */
  sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.#source);
  }

  take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const text = pattern.exec(this.#source)?.[0];
    this.at += text?.length ?? 0;
    return text;
  }

  expect(pattern: RegExp): void {
    if (this.take(pattern) === undefined) this.isUnread = true;
  }

  /** Passes over a character that cannot be read. */
  skip(): void {
    this.isUnread = true;
    if (!this.isAtEnd) this.at++;
  }

  space(): void {
    if (/#requires\s+-(?!version)/i.test(this.take(SPACE) ?? '')) this.isUnread = true;
    // A comment that never ends takes all the rest.
    if (this.take(/<#.*/sy)) this.isUnread = true;
  }

  lines(): void {
    do this.space();
    while (this.take(LINE_ENDS));
  }

  /** Takes the pattern if it comes next, on this line or a later one. */
  takeAfterLines(pattern: RegExp): string | undefined {
    const start = this.at;
    this.lines();
    const text = this.take(pattern);
    if (text === undefined) this.at = start;
    return text;
  }

  /** The quoted string or here-string at the cursor, if there is one. */
  string(): Value | undefined {
    if (this.take(/@'[ \t]*(?:\r\n?|\n)/y)) {
      const text = this.take(/.*?(?=(?<=[\r\n])['‘-‛]@|$)/sy) ?? '';
      this.expect(/'@/y);
      return literal(text.replace(/\r?\n$/, ''));
    }
    if (this.take(/@"[ \t]*(?:\r\n?|\n)/y))
      return this.#expanding(/(?:\r?\n)?(?<=[\r\n])"@/y, /[^`$"“-„\r\n]+|["$\r\n]/y);
    if (this.take(/"/y)) return this.#expanding(/"(?!["“-„])/y, /[^`$"“-„]+|""|\$/y, true);
    if (!this.take(/'/y)) return undefined;
    const text = this.take(/(?:[^'‘-‛]+|'')*/y) ?? '';
    this.expect(/'(?![‘-‛])/y);
    return literal(text.replaceAll("''", "'"));
  }

  /** An argument or a command's name that starts without a quote. `first` is a variable that it starts with. */
  word(first?: Value): Value {
    const parts = first ? [first] : [];
    while (!this.isAtWordEnd) {
      const text = this.take(BARE_TEXT);
      // Within a word, `@"` opens no here-string.
      const part = text === undefined ? (this.#special() ?? this.string()) : literal(text);
      if (part) parts.push(part);
      else if (this.take(/\$/y)) parts.push(literal('$'));
      else this.skip();
    }
    return { ...concatenated(parts), isBare: true };
  }

  #expanding(end: RegExp, plain: RegExp, doublesQuotes = false): Value {
    const parts: Value[] = [];
    while (this.take(end) === undefined) {
      if (this.isAtEnd) {
        this.isUnread = true;
        break;
      }
      const part = this.#special();
      const text = part ? undefined : this.take(plain);
      if (part) parts.push(part);
      else if (text) parts.push(literal(doublesQuotes && text === '""' ? '"' : text));
      else this.skip();
    }
    return concatenated(parts);
  }

  /** An escape or an expansion. */
  #special(): Value | undefined {
    if (this.sees(STARTS_EXPANSION)) return this.#readExpansion();
    const char = this.take(/`./sy)?.[1];
    if (char === undefined) return undefined;
    if (/[0abefuv\r\n]/.test(char)) this.isUnread = true;
    return literal(ESCAPES[char] ?? char);
  }
}

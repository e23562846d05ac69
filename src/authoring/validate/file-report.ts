import type { Diagnostic, Severity } from '../../core/diagnostic.js';
import { asSkillkeepError } from '../../core/errors.js';
import { withPlainLineEnds } from '../../format/fences.js';
import type { Passage } from '../../review/needs/prose.js';
import { Prose } from '../../review/needs/prose.js';
import { type Code, isCode, severityOf } from './codes.js';
import type { Target } from './targets.js';

export interface Finding extends Diagnostic {
  readonly line: number;
  /** Counted from 1, in UTF-16 code units. `endColumn` is the first that is not concerned. */
  readonly column: number;
  readonly endColumn: number;
  readonly hint: string;
  /** The line, or the part of a long one around the column, and under it a row of carets. */
  readonly frame: string;
  /** Whether `fix` repairs it. */
  readonly fixable: boolean;
}

/** Replaces whole lines, counted from 1. */
export interface LineFix {
  readonly line: number;
  readonly lineCount: number;
  readonly replacement: readonly string[];
}

export type Fix = LineFix | 'save-as-utf8' | 'use-line-feeds' | 'make-executable';

export interface Span {
  readonly line: number;
  readonly column?: number;
  /** Default: to the end of the line. */
  readonly length?: number;
}

export interface Problem {
  readonly at: Span;
  readonly message: string;
  readonly hint: string;
  readonly severity?: Severity;
  readonly fix?: Fix;
}

export const TOP: Span = { line: 1 };

const FRAME_COLUMNS = 68;
/** In one file. Errors are all listed. */
export const MOST_FINDINGS_OF_A_CODE = 100;

/** One file under validation, and what has been found in it. */
export class FileReport {
  readonly path: string;
  /** Without a byte-order mark, and with `\n` for every line end. */
  readonly text: string;
  readonly target: Target;
  readonly findings: Finding[] = [];
  readonly fixes = new Map<Finding, Fix>();
  /** Cleared for a file that would lose bytes if its text were written back. */
  canBeRewritten = true;
  readonly #counts = new Map<string, number>();
  readonly #lineStarts = [0];
  #isIndexed = false;
  #prose: Prose | undefined;

  constructor(path: string, text: string, target: Target) {
    this.path = path;
    this.text = withPlainLineEnds(text);
    this.target = target;
  }

  add(code: Code, { at, message: said, hint, fix, severity: graded }: Problem): void {
    const severity = severityOf(code, this.target, graded);
    if (!severity || this.isFullOf(code, severity)) return;
    const key = `${severity} ${code}`;
    if (severity !== 'error') this.#counts.set(key, (this.#counts.get(key) ?? 0) + 1);
    const message = this.isFullOf(code, severity)
      ? `${said} No more of these are listed for this file.`
      : said;
    const source = this.lineText(at.line);
    const { line, column = 1, length = source.length - column + 1 } = at;
    const endColumn = column + Math.max(length, 1);
    const frame = frameOf(source, column - 1, endColumn - column);
    const fixable = fix === 'make-executable' || (fix !== undefined && this.canBeRewritten);
    const finding = {
      code,
      severity,
      message,
      path: this.path,
      line,
      column,
      endColumn,
      hint,
      frame,
      fixable,
    };
    this.findings.push(finding);
    if (fix && fixable) this.fixes.set(finding, fix);
  }

  /** A check that could find thousands stops here, which keeps its time in step with the file. */
  isFullOf(code: Code, severity: Severity = 'warning'): boolean {
    return this.#counts.get(`${severity} ${code}`) === MOST_FINDINGS_OF_A_CODE;
  }

  /** For a Markdown file. */
  passageAt(offset: number): Passage {
    this.#prose ??= new Prose(this.text);
    return this.#prose.passageAt(offset);
  }

  has(code: Code): boolean {
    return this.findings.some((finding) => finding.code === code);
  }

  keep(isKept: (finding: Finding) => boolean): void {
    this.findings.splice(0, this.findings.length, ...this.findings.filter(isKept));
  }

  addError(error: unknown): void {
    const { code, message, hint } = asSkillkeepError(error);
    if (code === 'unexpected') throw error;
    this.add(isCode(code) ? code : 'unreadable', { at: TOP, message, hint });
  }

  lineText(line: number): string {
    const start = this.offsetOf(line);
    const end = this.text.indexOf('\n', start);
    return this.text.slice(start, end < 0 ? undefined : end);
  }

  offsetOf(line: number): number {
    while (this.#lineStarts.length < line && this.#findNextLine());
    return this.#lineStarts[line - 1] ?? this.text.length;
  }

  spanAt(offset: number, length?: number): Span {
    while ((this.#lineStarts.at(-1) ?? 0) <= offset && this.#findNextLine());
    let [low, high] = [0, this.#lineStarts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.#lineStarts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (this.#lineStarts[low] ?? 0) + 1, length };
  }

  /** Where `part` first stands from `line` on, or else that line. */
  spanOf(part: string, line: number): Span {
    const offset = this.text.indexOf(part, this.offsetOf(line));
    return offset < 0 ? { line } : this.spanAt(offset, part.split('\n', 1)[0]?.length);
  }

  #findNextLine(): boolean {
    const end = this.#isIndexed ? -1 : this.text.indexOf('\n', this.#lineStarts.at(-1));
    if (end >= 0) this.#lineStarts.push(end + 1);
    else this.#isIndexed = true;
    return end >= 0;
  }
}

function frameOf(source: string, offset: number, length: number): string {
  if (source === '') return '';
  const start = offset < FRAME_COLUMNS - 20 ? 0 : offset - 20;
  const end = start + FRAME_COLUMNS;
  const shown = `${start > 0 ? '…' : ''}${source.slice(start, end)}${source.length > end ? '…' : ''}`;
  const indent = offset - start + (start > 0 ? 1 : 0);
  return `${shown.replaceAll('\t', ' ')}\n${' '.repeat(indent)}${'^'.repeat(Math.min(length, end - offset))}`;
}

import { wrapAnsi } from 'fast-wrap-ansi';

const NARROWEST = 24;

/** Breaks text between words to fit `columns`, and indents each line after the first by `hang`. */
export function wrap(text: string, columns: number, hang: number): string {
  if (text.length <= columns || columns < NARROWEST) return text;
  return wrapAnsi(text, columns).replaceAll('\n', `\n${' '.repeat(hang)}`);
}

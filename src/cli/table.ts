import { eastAsianWidth } from 'get-east-asian-width';
import { oneLine, paint, type Style, widthOf } from './terminal.js';
import { wrap } from './wrap.js';

/** Text from anywhere: the table makes it safe to print. */
export type Cell = string | { readonly text: string; readonly style?: Style; readonly right?: boolean };

const GAP = '  ';
const NARROWEST_COLUMN = 6;

/** Aligns rows in columns. On a terminal, the last column is cut to fit or, if `cut` is false, wrapped. */
export function table(rows: readonly (readonly Cell[])[], { indent = '', cut = true } = {}): string[] {
  const cells = rows.map((row) =>
    row.map((cell) =>
      typeof cell === 'string' ? { text: oneLine(cell) } : { ...cell, text: oneLine(cell.text) },
    ),
  );
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, { text }] of row.slice(0, -1).entries()) {
      widths[column] = Math.max(widths[column] ?? 0, columnsOf(text));
    }
  }
  const lastStart = widths.reduce((sum, width) => sum + width + GAP.length, indent.length);
  const room = widthOf('stdout') - lastStart;
  const fit = (text: string): string =>
    cut ? (room < NARROWEST_COLUMN ? '' : cutTo(room, text)) : wrap(text, room, lastStart);
  return cells.map((row) => {
    const shown = row.map(({ text, style, right }, column) => {
      const isLast = column === row.length - 1;
      const padding = isLast ? '' : ' '.repeat((widths[column] ?? 0) - columnsOf(text));
      const fitted = isLast ? fit(text) : text;
      const painted = style && fitted ? paint(style, fitted) : fitted;
      return right ? padding + painted : painted + padding;
    });
    return (indent + shown.join(GAP)).trimEnd();
  });
}

export function heading(...titles: string[]): Cell[] {
  return titles.map((text) => ({ text, style: 'bold' }));
}

export function cutTo(columns: number, text: string): string {
  if (columns >= text.length * 2 || columnsOf(text) <= columns) return text;
  let kept = '';
  let used = 1;
  for (const char of text) {
    used += columnsOf(char);
    if (used > columns) break;
    kept += char;
  }
  return `${kept}…`;
}

function columnsOf(text: string): number {
  if (/^[ -~]*$/.test(text)) return text.length;
  const visible = [...text.replace(/[\p{M}\p{Cf}]/gu, '')];
  return visible.reduce((sum, char) => sum + eastAsianWidth(char.codePointAt(0) ?? 0), 0);
}

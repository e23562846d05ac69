import { paint, printable, type Style } from './terminal.js';

const STYLES: readonly [RegExp, Style][] = [
  [/^(diff --git |--- (a\/|\/dev)|\+\+\+ (b\/|\/dev))/, 'bold'],
  [/^@@/, 'cyan'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
];

/** A diff in colour. A reviewer must see every character, so the invisible ones are spelt out too. */
export function diffLines(diff: string): string[] {
  const lines = diff.split('\n').slice(0, -1);
  return lines.map((line) => {
    const shown = printable(line).replace(/\p{Cf}/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
    const style = STYLES.find(([pattern]) => pattern.test(line))?.[1];
    return style ? paint(style, shown) : shown;
  });
}

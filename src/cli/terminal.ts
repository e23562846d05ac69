import { fstatSync, writeSync } from 'node:fs';
import { hasCode } from '../core/errors.js';

export type Stream = 'stdout' | 'stderr';
export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

const DESCRIPTORS = { stdout: 1, stderr: 2 } as const;
const STYLE_CODES: Readonly<Record<Style, number>> = {
  bold: 1,
  dim: 2,
  red: 31,
  green: 32,
  yellow: 33,
  cyan: 36,
};
const UNPRINTABLE =
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
  /[\0-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]|\udb40[\udc00-\udc7f]/g;

const isDevice: Partial<Record<Stream, boolean>> = {};
const hasColour: Partial<Record<Stream, boolean>> = {};

/** Text from a skill or a user, with whatever could steer a terminal spelt out. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

export function oneLine(text: string): string {
  return printable(text.replace(/\s{2,}|[^\S ]/g, ' ').trim());
}

export function isTerminal(stream: Stream): boolean {
  // Touching the stream for a pipe would load Node's whole network stack.
  isDevice[stream] ??= fstatSync(DESCRIPTORS[stream]).isCharacterDevice();
  return isDevice[stream] && process[stream].isTTY === true;
}

/** Whether there is a person to answer a question. */
export function canPrompt(): boolean {
  return isTerminal('stderr') && process.stdin.isTTY === true;
}

/** The terminal's width; unbounded for a pipe, where nothing should be cut. */
export function widthOf(stream: Stream): number {
  return isTerminal(stream) ? process[stream].columns || 80 : Number.POSITIVE_INFINITY;
}

export function paint(style: Style, text: string, stream: Stream = 'stdout'): string {
  hasColour[stream] ??= wantsColour(stream);
  return hasColour[stream] ? `\u001b[${STYLE_CODES[style]}m${text}\u001b[0m` : text;
}

function wantsColour(stream: Stream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : isTerminal(stream) && TERM !== 'dumb');
}

/** Writes as it is: pass text from outside through `printable` first. A closed pipe is no fault. */
export function write(stream: Stream, text: string): void {
  // Windows consoles need the stream's own conversion to show anything but ASCII.
  if (process.platform === 'win32' && isTerminal(stream)) return void process[stream].write(text);
  let rest = Buffer.from(text);
  while (rest.length > 0) {
    try {
      rest = rest.subarray(writeSync(DESCRIPTORS[stream], rest));
    } catch (error) {
      if (hasCode(error, 'EPIPE', 'EOF')) return;
      if (!hasCode(error, 'EAGAIN')) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

// Markdown that holds text from outside. That text goes only into code, where nothing is markup or a mention.

import { stripVTControlCharacters } from 'node:util';
import { spellOut } from './diff-text.js';

/** A code block, between lines of our own Markdown. */
export interface Block {
  readonly before: string;
  readonly language: 'text' | 'diff';
  readonly lines: readonly string[];
  readonly after?: string;
}

/** A block that is given less than this shows too little to be of use. */
const SMALLEST_SHARE = 1500;
/** GitHub's parser counts a fence's length only to 255, so a longer fence is no protection from a longer run. */
const LONG_RUN = /`{17,}/g;

/** Fits blocks into `room` bytes. Small ones stay whole and large ones share the rest; if need be, the last go. */
export function fitBlocks(blocks: readonly Block[], room: number): { texts: string[]; cutLines: number } {
  const safe = blocks.map((block) => ({ ...block, lines: block.lines.flatMap(safeLines) }));
  const sizes = safe.map((block) => Buffer.byteLength(formatBlock(block, block.lines.length)));
  const share = Math.max(SMALLEST_SHARE, largestShare(sizes, room));
  let [left, cutLines] = [room, 0];
  const texts = safe.map((block, at) => {
    const allowed = Math.min(share, left);
    const kept = (sizes[at] ?? 0) <= allowed ? block.lines.length : countFitting(block, allowed);
    const text = kept > 0 ? formatBlock(block, kept) : '';
    left -= Buffer.byteLength(text);
    cutLines += block.lines.length - kept;
    return text;
  });
  return { texts, cutLines };
}

/** A name within a line. Each sign is an entity, and in `<code>` GitHub makes no mention or link of the result. */
export function inlineCode(text: string): string {
  return `<code>${spellOut(text).replace(/[^a-z0-9 -]/giu, (char) => `&#${char.codePointAt(0)};`)}</code>`;
}

function safeLines(text: string): string[] {
  // Our own tables may have colours. Those from outside were spelt out before they got here.
  return stripVTControlCharacters(text)
    .split('\n')
    .map((line) => spellOut(line).replace(LONG_RUN, (run) => `\\u{60}×${run.length}`));
}

/** The most that any one block can have, if all are to fit. */
function largestShare(sizes: readonly number[], room: number): number {
  let left = room;
  for (const [at, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = Math.floor(left / (sizes.length - at));
    if (size > share) return share;
    left -= size;
  }
  return room;
}

function countFitting(block: Block, room: number): number {
  let left = room - Buffer.byteLength(formatBlock(block, 0));
  const kept = block.lines.findIndex((line) => {
    left -= Buffer.byteLength(line) + 1;
    return left < 0;
  });
  return kept < 0 ? block.lines.length : kept;
}

function formatBlock({ before, language, lines, after }: Block, kept: number): string {
  let fence = '```';
  while (lines.some((line) => line.includes(fence))) fence += '`';
  const code = [fence + language, ...lines.slice(0, kept), fence].join('\n');
  const cut = kept < lines.length && `_Cut after ${kept} of ${lines.length} lines._`;
  return `${[before, code, cut, after].filter(Boolean).join('\n\n')}\n\n`;
}

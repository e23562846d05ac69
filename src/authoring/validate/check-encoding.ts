import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { checkLimit } from '../../core/limits.js';
import { groupBy } from '../../core/lists.js';
import { decodeText } from '../../core/text.js';
import { requireFile } from '../../disk/files.js';
import { findInvisible } from '../../review/invisible.js';
import { FileReport, TOP } from './file-report.js';
import type { Target } from './targets.js';

export function readWithinLimit(path: string): Buffer {
  const stats = statSync(path);
  requireFile(path, stats);
  checkLimit('definitionBytes', stats.size, 'The file');
  return readFileSync(path);
}

/** Opens a skill's or a subagent's file, with a finding for each way of saving it that some client misreads. */
export function openDefinition(path: string, bytes: Buffer, target: Target): FileReport {
  const text = decodeText(target === 'spec' ? withoutBody(bytes) : bytes);
  const report = new FileReport(path, text, target);
  const mark = bytes.toString('hex', 0, 3);
  const isUtf16 = /^(fffe|feff)/.test(mark);
  report.canBeRewritten = isUtf16 ? !text.includes('\uFFFD') : isUtf8(bytes);
  if (isUtf16) {
    const message = 'The file is saved as UTF-16, which Claude Code, Codex and opencode cannot read.';
    report.add('utf-16', { at: TOP, message, hint: 'Save it as UTF-8.', fix: 'save-as-utf8' });
  } else if (!report.canBeRewritten) {
    const message = 'This character is not UTF-8, so Codex skips the file and other clients garble it.';
    const hint = 'Save the file as UTF-8. Until then, --fix leaves it alone.';
    report.add('not-utf8', { at: report.spanOf('\uFFFD', 1), message, hint });
  }
  if (mark === 'efbbbf') {
    const message = 'The file starts with a byte-order mark, so Codex skips it.';
    const hint = 'Save it as UTF-8 without the mark.';
    report.add('byte-order-mark', { at: TOP, message, hint, fix: 'save-as-utf8' });
  }
  if (/^---\r(?!\n)/.test(text)) {
    const message = 'Lines end in a bare carriage return, so clients do not see the frontmatter.';
    const hint = 'Save it with LF or CRLF line ends.';
    report.add('bare-carriage-returns', { at: TOP, message, hint, fix: 'use-line-feeds' });
  }
  return report;
}

/** The reference validator has no view of a body that it can decode, and bodies are nine tenths of the bytes. */
function withoutBody(bytes: Buffer): Buffer {
  const fence = bytes.toString('latin1', 0, 3) === '---' ? bytes.indexOf('\n---', 3) : -1;
  return fence >= 0 && isUtf8(bytes) ? bytes.subarray(0, fence + 4) : bytes;
}

/** These turn text around, or can spell a message by themselves. */
const DECEPTIVE = /^(?:[\u202a-\u202e\u2066-\u2069\u{e0000}-\u{e007f}]|\p{Variation_Selector})/u;
const MOST_STRAYS_IN_A_LINE = 7;

/**
 * One finding for each line, since hidden text is hundreds of such characters. A stray one, as pasted text has, is an
 * info, except in the item's own file. There, only garbled bytes are, and a character that keeps a nested fence from closing a block.
 */
export function checkInvisible(report: FileReport, isDefinition = true): void {
  const found = findInvisible(report.text);
  for (const inLine of groupBy(found, ({ index }) => report.spanAt(index).line).values()) {
    const isHarmful = ({ index, text }: (typeof found)[number]): boolean =>
      DECEPTIVE.test(text) ||
      (isDefinition &&
        (text >= ' ' || text === '\x1b') &&
        !/^.?```/.test(report.text.slice(index + 1, index + 5)));
    const zeroWidth = inLine.filter(({ text }) => /\p{Cf}/u.test(text));
    const harmful = zeroWidth.length > MOST_STRAYS_IN_A_LINE ? zeroWidth[0] : inLine.find(isHarmful);
    const { index, text } = harmful ?? inLine[0] ?? { index: 0, text: '' };
    const code = text.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    report.add('invisible-character', {
      at: report.spanAt(index, text.length),
      message: `A model reads the character U+${code} here, but a reviewer cannot see it.`,
      hint: 'Delete it, or write it as an escape.',
      severity: harmful ? undefined : 'info',
    });
  }
}

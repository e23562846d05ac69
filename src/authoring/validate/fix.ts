import { chmodSync, readFileSync, statSync } from 'node:fs';
import { decodeText } from '../../core/text.js';
import { writeAtomically } from '../../disk/files.js';
import type { Fix, LineFix } from './sheet.js';

/** Makes those of the fixes that do not overlap, in the file at a real path, and gives them. */
export function applyFixes(path: string, fixes: readonly Fix[]): Set<Fix> {
  const applied = new Set<Fix>(fixes.filter((fix) => typeof fix === 'string'));
  const { mode } = statSync(path);
  if (fixes.some((fix) => fix !== 'make-executable')) {
    const lines = decodeText(readFileSync(path)).split(/(?<=\n|\r(?!\n))/);
    let firstChanged = Number.POSITIVE_INFINITY;
    for (const fix of fixes.filter((each) => typeof each !== 'string').sort((a, b) => b.line - a.line)) {
      if (fix.line + Math.max(fix.lineCount, 1) > firstChanged) continue;
      replaceLines(lines, fix);
      firstChanged = fix.line;
      applied.add(fix);
    }
    const text = lines.join('');
    const lineEnd = text.includes('\n') ? /\r\n/g : /\r/g;
    writeAtomically(path, applied.has('use-line-feeds') ? text.replace(lineEnd, '\n') : text, mode);
  }
  // Whoever may read it may run it. This also undoes what the umask did to a rewritten file.
  chmodSync(path, applied.has('make-executable') ? mode | ((mode & 0o444) >> 2) : mode);
  return applied;
}

/** New lines end as the line at their place did. */
function replaceLines(lines: string[], { line, lineCount, replacement }: LineFix): void {
  const lineEnd = /\r\n$|[\r\n]$/.exec(lines[line - 1] ?? '')?.[0] ?? '\n';
  lines.splice(line - 1, lineCount, ...replacement.map((text) => text + lineEnd));
}

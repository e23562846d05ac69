import { chmodSync, readFileSync, statSync } from 'node:fs';
import { decodeText } from '../../core/text.js';
import { writeAtomically } from '../../disk/files.js';
import { resolveRealPath } from '../../disk/paths.js';
import type { FileReport, Finding, Fix, LineFix } from './file-report.js';

/** One repair can uncover another, as a repaired line does a misspelt key. */
const MOST_FIX_ROUNDS = 5;

export interface RepairOptions {
  mayRepair(finding: Finding): boolean;
  readonly dryRun: boolean;
}

/** Repairs what `check` finds, and gives what is left. A dry run cannot see the faults that a repair would uncover. */
export async function repair<Checked extends { readonly reports: readonly FileReport[] }>(
  check: () => Promise<Checked> | Checked,
  { mayRepair, dryRun }: RepairOptions,
): Promise<Checked & { fixed: Finding[] }> {
  const fixed: Finding[] = [];
  for (let round = 0; ; round++) {
    const checked = await check();
    const before = fixed.length;
    for (const { path, fixes } of round < MOST_FIX_ROUNDS ? checked.reports : []) {
      const wanted = [...fixes].filter(([finding]) => mayRepair(finding));
      if (wanted.length === 0) continue;
      const applied = dryRun
        ? undefined
        : applyFixes(
            resolveRealPath(path),
            wanted.map(([, fix]) => fix),
          );
      for (const [finding, fix] of wanted) if (!applied || applied.has(fix)) fixed.push(finding);
    }
    if (dryRun || fixed.length === before) return { ...checked, fixed };
  }
}

/** Makes those of the fixes that do not overlap, in the file at a real path, and gives them. */
function applyFixes(path: string, fixes: readonly Fix[]): Set<Fix> {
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

import { sep } from 'node:path';
import { type Diagnostic, hasErrors } from '../core/diagnostic.js';
import { DEFAULT_KIND } from '../items/kinds.js';
import type { RowSubject } from '../manager/bases/base-row.js';
import type { FileChange, Outcome } from '../manager/change.js';
import type { Failure } from '../manager/errors.js';
import type { InProject } from '../manager/recursive.js';
import type { Origin } from '../project/lock-entry.js';
import { failIf } from './command.js';
import type { ChangeFlags } from './flags.js';
import { countOf, print, printJson, shortPath, tell, tellDiagnostics } from './output.js';
import { type Cell, table } from './table.js';
import { paint, printable, type Style } from './terminal.js';

const STATUS_STYLES: readonly [Style, RegExp][] = [
  ['dim', /^(unchanged|missing-lock|skipped-no-lockfile|disabled|unlocked)$/],
  ['red', /error|conflict|orphaned|missing|refused/],
  ['yellow', /modified|out.of.date|review|held|unpinned/],
];

const VERBS: Readonly<Record<string, string>> = {
  added: 'add',
  approved: 'approve',
  disabled: 'disable',
  enabled: 'enable',
  imported: 'import',
  installed: 'install',
  kept: 'keep',
  merged: 'merge',
  recorded: 'record',
  removed: 'remove',
  replaced: 'replace',
  unpinned: 'import unpinned',
  updated: 'update',
};

/** What was done, or in a dry run what would be: `installed`, or `would install`. */
export function inTense(status: string, { dryRun }: ChangeFlags): string {
  return dryRun && VERBS[status] ? `would ${VERBS[status]}` : status;
}

export function statusCell(status: string): Cell {
  return { text: status, style: STATUS_STYLES.find(([, pattern]) => pattern.test(status))?.[0] ?? 'green' };
}

export function itemLabel({ kind, name }: RowSubject): string {
  return kind === DEFAULT_KIND ? name : `${name} (${kind})`;
}

/** Such as `3 skills` or, for several kinds, `3 items`. */
export function countOfItems(items: readonly RowSubject[]): string {
  const [kind, ...others] = new Set(items.map((item) => item.kind));
  return countOf(items.length, kind && others.length === 0 ? kind : 'item');
}

/** Such as `owner/repo#main (1a2b3c4)`. */
export function originLabel({ source_type, source, ref, ref_type, commit, version }: Origin): string {
  const place =
    source_type === 'npm' ? `npm:${source}` : source_type === 'link' ? `link to ${source}` : source;
  const pin = version ?? commit?.slice(0, 7);
  return `${place}${ref && ref_type !== 'commit' ? `#${ref}` : ''}${pin ? ` (${pin})` : ''}`;
}

type StatusRow = RowSubject & { readonly status: string };

/** A table of status, name and remark, with any further lines under each row. */
export function printRows<Row extends StatusRow>(
  rows: readonly Row[],
  remark?: (row: Row) => string,
  details?: (row: Row) => readonly string[],
): void {
  printChanges(rows, {}, remark, details);
}

/** As `printRows`, for what a command did or, in a dry run, would do. */
export function printChanges<Row extends StatusRow>(
  rows: readonly Row[],
  flags: ChangeFlags,
  remark: (row: Row) => string = () => '',
  details: (row: Row) => readonly string[] = () => [],
): void {
  const lines = table(
    rows.map((row) => [statusCell(inTense(row.status, flags)), itemLabel(row), remark(row)]),
    { cut: false },
  );
  print(rows.flatMap((row, index) => [lines[index] ?? '', ...details(row)]));
}

/** With `--recursive`, the rows of each project come under its folder. */
export function printByProject<Row extends InProject>(
  rows: readonly Row[],
  printOwn: (rows: Row[]) => void,
): void {
  for (const project of new Set(rows.map((row) => row.project))) {
    if (project !== undefined) print(paint('bold', `In ${shortPath(project)}${sep}`));
    printOwn(rows.filter((row) => row.project === project));
  }
}

interface Failable extends InProject {
  readonly status: string;
  readonly name?: string;
  readonly error?: Failure;
}

/** Rows that failed for one reason, such as an unreachable source, share one error in each project. */
export function failureDiagnostics(rows: readonly Failable[]): Diagnostic[] {
  const reasonOf = ({ project, error }: Failable): string => JSON.stringify([project, error?.message]);
  const failed = new Map(rows.map((row) => [reasonOf(row), row]));
  return [...failed].flatMap(([reason, { error, project = '' }]) => {
    if (!error) return [];
    const names = rows.filter((row) => reasonOf(row) === reason).map(({ name }) => name);
    return { ...error, severity: 'error', message: `${names.join(', ')}: ${error.message}`, path: project };
  });
}

/** Prints the result of a command that changes things: JSON, or `printText` and, in a dry run, the plan. */
export function reportChange(
  outcome: Outcome & { readonly results?: readonly Failable[] },
  flags: ChangeFlags,
  printText: () => void,
): void {
  failIf(hasErrors(outcome.diagnostics));
  if (flags.json) {
    printJson(outcome);
    return;
  }
  printText();
  if (flags.dryRun && outcome.changes.length > 0) print(['', ...outcome.changes.map(changeLine)]);
  if (flags.dryRun) tell('Dry run: nothing was changed.');
  tellDiagnostics([...outcome.diagnostics, ...failureDiagnostics(outcome.results ?? [])]);
}

function changeLine({ action, path, link }: FileChange): string {
  return `would ${action.padEnd(7)} ${shortPath(path)}${link === undefined ? '' : ` -> ${printable(link)}`}`;
}

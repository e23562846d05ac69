import type { BaseDiffResult } from '../manager/commands/diff/diff-base.js';
import type { LockChange } from '../manager/commands/diff/lock-change.js';
import type { Origin } from '../project/lock-entry.js';
import type { Footprint } from '../review/footprint.js';
import { diffLines, statText } from './diff-text.js';
import { footprintLines, widenedLines } from './footprint-text.js';
import { type Block, fitBlocks, inlineCode } from './markdown.js';
import { countOf, diagnosticLines } from './output.js';
import { failureDiagnostics, itemLabel, originLabel, statusCell } from './report.js';
import { table } from './table.js';

/** GitHub refuses a comment of over 65,536 characters. Counting bytes is on the safe side, with room for the ends. */
const COMMENT_BYTES = 64_000;
/** An address on any other host is the pull request's own choice, and stays text. */
const LINKABLE = /^https:\/\/(github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)\/[\w./%~-]+$/;

interface Frame {
  /** Markdown of our own, for the top. */
  readonly lead?: string;
  readonly bytes?: number;
}

export function verdictText({ base, results }: BaseDiffResult): string {
  const since = `since ${base.slice(0, 7)}`;
  if (results.length === 0) return `No locked item has changed ${since}.`;
  const waiting = results.filter(({ needsConsent }) => needsConsent).length;
  return `${countOf(results.length, 'item')} changed ${since}; ${waiting || 'none'} would need consent.`;
}

/** A line for each item. */
export function overviewLines(results: readonly LockChange[]): string[] {
  const rows = results.map((row) => [
    statusCell(row.status),
    itemLabel(row),
    row.stat ? statText(row.stat) : '',
    { text: row.needsConsent ? 'needs consent' : '', style: 'yellow' as const },
  ]);
  return table(rows, { cut: false });
}

/** Where an item comes from, and its change of footprint. */
export function detailLines(row: LockChange): string[] {
  const { oldLock, newLock, oldFootprint, newFootprint, compareUrl, reasons, widened, error } = row;
  const place = (lock: Origin): string => `${originLabel(lock)}${lock.path ? ` at ${lock.path}` : ''}`;
  const patch = oldLock?.patch_digest !== newLock?.patch_digest && describePatch(row);
  const [from, to] = [oldLock ?? row.oldPin, newLock ?? row.newPin];
  const facts = {
    from: from && place(from),
    to: to && place(to),
    patch,
    entry: row.stat?.files === 0 && describeFields(row),
    compare: compareUrl,
  };
  const rows = [
    ...Object.entries(facts),
    ...reasons.map((reason) => ['consent', reason]),
    ['error', error?.message],
  ].flatMap(([text = '', value]) => (value ? [[{ text, style: 'dim' as const }, value]] : []));
  const lead = table(rows, { indent: '  ', cut: false });
  const gained = factLines(widened.length > 0 ? 'Also new:' : 'New:', newFootprint, [
    ...(oldFootprint?.facts ?? []),
    ...widened,
  ]);
  const lost = factLines('No longer:', oldFootprint, newFootprint?.facts ?? []);
  return [...lead, ...widenedLines(widened), ...gained, ...lost];
}

/** The facts of a footprint besides those that are `known`. */
function factLines(
  title: string,
  footprint: Footprint | undefined,
  known: readonly { readonly kind: string; readonly item: string }[],
): string[] {
  const keys = new Set(known.map(({ kind, item }) => `${kind} ${item}`));
  const facts = footprint?.facts.filter(({ kind, item }) => !keys.has(`${kind} ${item}`)) ?? [];
  return footprint && facts.length > 0 ? [`  ${title}`, ...footprintLines({ ...footprint, facts })] : [];
}

/** The fields of the lockfile's entry that differ. */
function describeFields({ oldLock, newLock }: LockChange): string {
  const [old, now]: Record<string, unknown>[] = [{ ...oldLock }, { ...newLock }];
  return Object.keys({ ...old, ...now })
    .flatMap((key) => {
      const [from, to] = [old, now].map((lock) => JSON.stringify(lock?.[key]) ?? 'nothing');
      return from === to || key === 'installed_at' ? [] : [`${key} goes from ${from} to ${to}`];
    })
    .join('; ');
}

function describePatch({ oldLock, newLock }: LockChange): string {
  return !oldLock?.patch_digest ? 'new' : newLock?.patch_digest ? 'changed' : 'dropped';
}

/** For a pull request's comment. When it must be cut, diffs go before footprints, and those before the overview. */
export function lockChangeMarkdown(
  result: BaseDiffResult,
  withDiffs: boolean,
  { lead = '', bytes = COMMENT_BYTES }: Frame = {},
): string {
  const { base, results, diagnostics } = result;
  const notes = diagnosticLines([...failureDiagnostics(results), ...diagnostics.toReversed()]);
  const overview: Block[] = [
    { before: '', language: 'text', lines: overviewLines(results) },
    { before: '', language: 'text', lines: notes },
  ];
  const details = results.map(
    (row): Block => ({
      before: `#### ${titleOf(row)}`,
      language: 'text',
      lines: detailLines(row),
      after: LINKABLE.test(row.compareUrl ?? '') ? `[Compare](${row.compareUrl})` : undefined,
    }),
  );
  const diffs = results.map(
    (row): Block => ({
      before: `<details><summary>Diff of ${inlineCode(itemLabel(row))}</summary>`,
      language: 'diff',
      lines: withDiffs ? diffLines(row.diff) : [],
      after: '</details>',
    }),
  );
  let [room, cutLines] = [bytes - Buffer.byteLength(lead), 0];
  const fit = (blocks: readonly Block[], most: number): string[] => {
    const fitted = fitBlocks(blocks, Math.floor(most));
    room -= Buffer.byteLength(fitted.texts.join(''));
    cutLines += fitted.cutLines;
    return fitted.texts;
  };
  const waiting = results.filter(({ needsConsent }) => needsConsent).length;
  const top = fit(overview, room / 2);
  const middle = [...fit(details.slice(0, waiting), room), ...fit(details.slice(waiting), room / 2)];
  const bottom = [...fit(diffs.slice(0, waiting), room), ...fit(diffs.slice(waiting), room)];
  const isLeftOut = (row: LockChange, at: number): boolean =>
    !middle[at] || (withDiffs && !!row.diff && !bottom[at]);
  const leftOut = results.filter(isLeftOut).length;
  const whole = leftOut > 0 ? `, with the whole diff or footprint of ${countOf(leftOut, 'item')}` : '';
  const cut = `**Cut to fit${bytes === COMMENT_BYTES ? ' a comment' : ''}:** ${countOf(cutLines, 'line')}${whole}.`;
  return [
    `### Skills\n\n${lead && `${lead}\n\n`}${verdictText(result)}\n\n`,
    cutLines > 0 ? `${cut} \`skillkeep diff --base ${base}\` shows everything.\n\n` : '',
    ...top,
    ...results.flatMap((_, at) => [middle[at], bottom[at]]),
  ]
    .join('')
    .trimEnd();
}

function titleOf(row: LockChange): string {
  return `${inlineCode(itemLabel(row))}: ${row.status}${row.needsConsent ? ', needs consent' : ''}`;
}

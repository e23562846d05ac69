import { hasErrors } from '../../core/diagnostic.js';
import type { Updated, Waiting } from '../../manager/commands/update/update.js';
import { update } from '../../manager/commands/update/update.js';
import { type DefineCommand, failIf, usageError, withExamples } from '../command.js';
import { diffLines, statText } from '../diff-text.js';
import type { RecursiveFlags } from '../flags.js';
import { type ChangeFlags, collectNames, onlyOnce, withChangeFlags, withRecursiveFlag } from '../flags.js';
import { widenedLines } from '../footprint-text.js';
import { isVerbose, print, shortPath, tell } from '../output.js';
import { askToAccept } from '../picker.js';
import { clearProgress, withProgress } from '../progress.js';
import { countOfItems, itemLabel, printByProject, printChanges, reportChange } from '../report.js';
import { runPullRequest } from '../run-pull-request.js';
import { canPrompt, oneLine, paint } from '../terminal.js';

interface UpdateFlags extends ChangeFlags, RecursiveFlags {
  readonly source?: string;
  readonly accept?: string[];
  readonly force?: boolean;
  readonly stat?: boolean;
  readonly pullRequest?: boolean;
}

const MOST_COMMITS_SHOWN = 5;
const DONE: readonly Updated['status'][] = ['installed', 'removed', 'updated', 'merged', 'kept', 'unchanged'];

export const define: DefineCommand = (command) => {
  withExamples(
    withRecursiveFlag(withChangeFlags(command)),
    'update --dry-run --stat',
    'update',
    'update pdf --accept pdf',
    'update --accept owner/repo',
    'update --source owner/repo',
    'update pdf --ref v2.0.0',
    'update old-name --follow new-name',
  )
    .argument('[names...]', 'default: all')
    .option('--source <source>', 'all that is locked from this source', onlyOnce)
    .option('--accept <names...>', 'let these items or sources ask for more', collectNames)
    .option('--stat', 'in a dry run, leave out the diffs')
    .option('--ref <ref>', 'follow this branch, tag, range or commit from now on')
    .option('--follow <name>', 'move one item to what its source has renamed it to')
    .option('--keep', 'keep these as they are, and stop asking their source')
    .option('--skip-new', 'stop mentioning what is now new in the sources')
    .option('--merge', 'install despite conflicts, and mark them in the files')
    .option('-f, --force', 'drop edits that are in the way; undo restores them')
    .option('--pull-request', 'in GitHub Actions: open a pull request, and change nothing here')
    .action(async (names: string[], flags: UpdateFlags) => {
      if (flags.pullRequest) return runPullRequest(names, flags);
      if (flags.stat && !flags.dryRun) throw usageError('--stat needs --dry-run.', 'Add --dry-run.');
      const review = canPrompt() && !flags.json && !flags.dryRun && !flags.yes ? ask : undefined;
      const outcome = await withProgress((onProgress) => update({ ...flags, names, review, onProgress }));
      const { results } = outcome;
      // A hand-written skill has nothing to be updated from, which is a fault only if it was named.
      failIf(
        results.some(
          ({ status }) => !DONE.includes(status) && (status !== 'skipped-no-lockfile' || names.length > 0),
        ),
      );
      reportChange(outcome, flags, () => {
        if (results.length > 0) printResults(results, flags);
        else if (!hasErrors(outcome.diagnostics)) print('Nothing is installed.');
      });
    });
};

function printResults(results: readonly Updated[], flags: UpdateFlags): void {
  const asksMore = ({ widened }: Updated): number => Number(!!widened?.length);
  const eventful = results
    .filter(({ status, message }) => status !== 'unchanged' || message)
    .sort((a, b) => (flags.dryRun ? asksMore(b) - asksMore(a) : 0));
  printByProject(eventful, (rows) =>
    printChanges(
      rows,
      flags,
      ({ stat, message }) => [stat && statText(stat), message].filter(Boolean).join('; '),
      (row) => [...widenedLines(row.widened ?? []), ...historyLines(row)],
    ),
  );
  if (eventful.length < results.length) {
    print(`${countOfItems(results.filter((row) => !eventful.includes(row)))} up to date.`);
  }
  if (!flags.dryRun) return;
  const waiting = results.filter(({ status }) => status === 'needs-review').length;
  if (waiting > 0) print(`${waiting} would need consent: at a prompt, or with --accept <name or source>.`);
  for (const row of flags.stat ? [] : eventful) {
    if (row.diff) print(['', paint('bold', `Diff of ${labelInProject(row)}`), ...diffLines(row.diff)]);
  }
}

function labelInProject(row: Updated): string {
  return itemLabel(row) + (row.project ? ` in ${shortPath(row.project)}` : '');
}

function historyLines({ log, compareUrl }: Updated): string[] {
  const commits = log?.commits ?? [];
  const shown = isVerbose() ? commits : commits.slice(0, MOST_COMMITS_SHOWN);
  const rest = commits.length - shown.length;
  const lines = [
    ...shown.map(({ id, subject }) => `${id.slice(0, 7)} ${oneLine(subject)}`),
    ...(rest > 0 ? [`… and ${rest} more: add --verbose`] : []),
    ...(compareUrl ? [compareUrl] : []),
  ];
  return lines.map((line) => paint('dim', `  ${line}`));
}

function ask(row: Waiting): Promise<boolean> {
  clearProgress();
  const title = `${paint('bold', labelInProject(row), 'stderr')}  ${row.stat ? statText(row.stat) : ''}`;
  tell([title, ...widenedLines(row.widened), ...historyLines(row)]);
  return askToAccept(`The update of ${row.name} asks for more.`, 'the diff', () => tell(diffLines(row.diff)));
}

import { ITEM_KINDS } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import type { BaseRow, WaitingBaseRow } from '../../manager/bases/base-row.js';
import { install, type Restored } from '../../manager/commands/install.js';
import { type DefineCommand, failIf, usageError, withExamples } from '../command.js';
import { diffLines } from '../diff-text.js';
import type { RecursiveFlags } from '../flags.js';
import { withRecursiveFlag } from '../flags.js';
import { widenedLines } from '../footprint-text.js';
import { andMore, isVerbose, print, shortPath, tell } from '../output.js';
import { askToAccept } from '../picker.js';
import { clearProgress, withProgress } from '../progress.js';
import { countOfItems, itemLabel, printByProject, printChanges, reportChange } from '../report.js';
import { type AddFlags, runAdd, withAddFlags } from '../run-add.js';
import { canPrompt, paint, printable } from '../terminal.js';

type Row = (Omit<Restored, 'status'> | Omit<BaseRow, 'status'>) & { readonly status: string };

interface InstallFlags extends AddFlags, RecursiveFlags {
  readonly gitHooks?: boolean;
  readonly quiet?: boolean;
  readonly unattended?: boolean;
}

const MOST_SHOWN_OF_NEW = 8;
const ONLY_WITHOUT_SOURCE = ['recursive', 'gitHooks', 'quiet', 'unattended'] as const;
const ONLY_WITH_SOURCE = [...ITEM_KINDS, 'all', 'list', 'as', 'copy', 'link', 'acceptLoss'] as const;

export const define: DefineCommand = (command) => {
  withExamples(
    withRecursiveFlag(withAddFlags(command)),
    'install',
    'install --agent windsurf',
    'install --force',
    'install --git-hooks',
  )
    .argument('[source]', 'with a source, this is "add"')
    .option('--merge', 'carry edits to an older version over to the locked one')
    .option('--git-hooks', 'have git install after each pull and branch switch')
    .option('--no-git-hooks', 'stop that')
    .option('--unattended', 'as those hooks do: leave what lacks consent')
    .option('-q, --quiet', 'print only what changes or fails')
    .action((source: string | undefined, flags: InstallFlags) => {
      if (source === undefined) return restore(flags);
      const stray = ONLY_WITHOUT_SOURCE.find((flag) => flags[flag] !== undefined);
      if (stray) throw usageError(`--${stray.replace('H', '-h')} takes no source.`, 'Add the source first.');
      return runAdd(source, flags);
    });
};

function remarkOn({ kind, message, error, widened, isNew }: Row): string {
  // A base asks for nothing: its lines are loosened rules.
  const asks = widened && kind !== 'base' && (isNew ? 'It is new here, and asks for:' : 'It newly asks for:');
  return [message ?? error?.message, asks].filter(Boolean).join(' ');
}

/**
 * In a fresh clone every item is new, so those lists are cut, and so is what git's hook has left out. What a pull has
 * widened never is, nor what this run asks consent for.
 */
function newlyAskedLines({ kind, name, status, widened = [], isNew }: Row, flags: InstallFlags): string[] {
  const isWaiting = status === 'needs-review';
  if (kind === 'base' || isVerbose() || !(isWaiting ? flags.unattended : isNew)) return widenedLines(widened);
  const shown = widened.filter((each, at) => at < MOST_SHOWN_OF_NEW || each.kind === 'hooks');
  const rest = widened.length - shown.length;
  const command = isWaiting ? 'install --dry-run --verbose' : `show ${typedName({ kind, name })}`;
  return [...widenedLines(shown), ...(rest > 0 ? [`  ${andMore(rest, 'fact', command)}`] : [])];
}

function ask(row: WaitingBaseRow): Promise<boolean> {
  clearProgress();
  tell([paint('bold', printable(itemLabel(row)), 'stderr'), ...widenedLines(row.widened)]);
  return askToAccept('A base brings this, and it needs your consent.', 'the diff', () =>
    tell(diffLines(row.diff)),
  );
}

async function restore(flags: InstallFlags): Promise<void> {
  const stray = ONLY_WITH_SOURCE.find((flag) => flags[flag] !== undefined);
  if (stray) {
    throw usageError(
      `--${stray.replace('L', '-l')} needs a source.`,
      'Run "skillkeep add <source>" with it.',
    );
  }
  const review = canPrompt() && !flags.json && !flags.dryRun && !flags.yes ? ask : undefined;
  const outcome = await withProgress((onProgress) =>
    install({ ...flags, clients: flags.agent, review, onProgress }),
  );
  const { results } = outcome;
  failIf(
    results.some(({ status }) =>
      ['error', 'conflict', 'needs-review', 'held', 'skipped-user-modified'].includes(status),
    ),
  );
  const diagnostics = outcome.diagnostics.filter(({ code }) => !flags.quiet || code !== 'no-lockfile');
  reportChange({ ...outcome, diagnostics }, flags, () => {
    const eventful = results.filter(({ status, widened }) => status !== 'unchanged' || widened);
    // Git has brought a committed copy along with the lockfile, so there was nothing to write.
    const rows = eventful.map((row) => ({
      ...row,
      status: row.status === 'unchanged' ? 'pulled' : row.status,
    }));
    printByProject(rows, (own) => printChanges(own, flags, remarkOn, (row) => newlyAskedLines(row, flags)));
    if (
      results.every(({ status }) => status === 'unchanged') &&
      outcome.changes.length > 0 &&
      !flags.dryRun
    ) {
      const done = flags.gitHooks === undefined ? 'Repaired' : 'Changed';
      print(`${done}: ${outcome.changes.map(({ path }) => shortPath(path)).join(', ')}`);
    }
    if (eventful.length < results.length && !flags.quiet) {
      print(`${countOfItems(results.filter((row) => !eventful.includes(row)))} already as locked.`);
    }
  });
}

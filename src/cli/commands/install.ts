import { ITEM_KINDS } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import { install, type Restored } from '../../manager/commands/install.js';
import { type DefineCommand, failIf, usageError, withExamples } from '../command.js';
import { widenedLines } from '../footprint-text.js';
import { andMore, isVerbose, print, shortPath } from '../output.js';
import { withProgress } from '../progress.js';
import { countOfItems, printChanges, reportChange } from '../report.js';
import { type AddFlags, runAdd, withAddFlags } from '../run-add.js';

const MOST_SHOWN_OF_NEW = 8;
const ONLY_WITH_SOURCE = [
  ...ITEM_KINDS,
  'all',
  'list',
  'as',
  'copy',
  'link',
  'acceptLoss',
  'accept',
] as const;

export const define: DefineCommand = (command) => {
  withExamples(withAddFlags(command), 'install', 'install --agent windsurf', 'install --force')
    .argument('[source]', 'with a source, this is "add"')
    .option('--merge', 'carry edits to an older version over to the locked one')
    .action((source: string | undefined, flags: AddFlags) =>
      source === undefined ? restore(flags) : runAdd(source, flags),
    );
};

function remarkOn({ message, error, widened, isNew }: Omit<Restored, 'status'>): string {
  const asks = widened && (isNew ? 'It is new here, and asks for:' : 'It newly asks for:');
  return [message ?? error?.message, asks].filter(Boolean).join(' ');
}

/** In a fresh clone every item is new, so those lists are cut. What a pull has widened never is. */
function newlyAskedLines(row: Omit<Restored, 'status'>): string[] {
  const { widened = [], isNew } = row;
  const shown = isNew && !isVerbose() ? widened.slice(0, MOST_SHOWN_OF_NEW) : widened;
  const rest = widened.length - shown.length;
  return [
    ...widenedLines(shown),
    ...(rest > 0 ? [`  ${andMore(rest, 'fact', `show ${typedName(row)}`)}`] : []),
  ];
}

async function restore(flags: AddFlags): Promise<void> {
  const stray = ONLY_WITH_SOURCE.find((flag) => flags[flag] !== undefined);
  if (stray) {
    throw usageError(
      `--${stray.replace('L', '-l')} needs a source.`,
      'Run "skillkeep add <source>" with it.',
    );
  }
  const outcome = await withProgress((onProgress) => install({ ...flags, clients: flags.agent, onProgress }));
  const { results } = outcome;
  failIf(results.some(({ status }) => ['error', 'conflict', 'skipped-user-modified'].includes(status)));
  reportChange(outcome, flags, () => {
    const eventful = results.filter(({ status, widened }) => status !== 'unchanged' || widened);
    // Git has brought a committed copy along with the lockfile, so there was nothing to write.
    const rows = eventful.map((row) => ({
      ...row,
      status: row.status === 'unchanged' ? 'pulled' : row.status,
    }));
    printChanges(rows, flags, remarkOn, newlyAskedLines);
    if (
      results.every(({ status }) => status === 'unchanged') &&
      outcome.changes.length > 0 &&
      !flags.dryRun
    ) {
      print(`Repaired: ${outcome.changes.map(({ path }) => shortPath(path)).join(', ')}`);
    }
    if (eventful.length < results.length) {
      print(`${countOfItems(results.filter((row) => !eventful.includes(row)))} already as locked.`);
    }
  });
}

import { type Command, Option } from 'commander';
import { asSkillkeepError } from '../core/errors.js';
import { shellWord } from '../core/shell-word.js';
import type { ItemKind } from '../items/kinds.js';
import { ITEM_KINDS } from '../items/kinds.js';
import { parseTypedName, typedName } from '../items/names.js';
import { add, listSource } from '../manager/commands/add/add.js';
import type { Available } from '../manager/commands/add/choose.js';
import type { WaitingAdd } from '../manager/commands/add/consent.js';
import type { Added } from '../manager/commands/add/plan-add.js';
import type { OfferedNeed } from '../manager/commands/add/with-needs.js';
import { describeNeed } from '../manager/installed/needs.js';
import { diffLines } from './diff-text.js';
import { type ChangeFlags, collectNames, withChangeFlags } from './flags.js';
import { consentLines, footprintLines } from './footprint-text.js';
import { preview } from './item-text.js';
import { needLines } from './needs-text.js';
import { isVerbose, print, printJson, tell, tellDiagnostics, tellError } from './output.js';
import { groupByPlugin, pickToInstall } from './pick-to-install.js';
import { askToAccept, pickAction } from './picker.js';
import { clearProgress, withProgress } from './progress.js';
import { itemLabel, originLabel, printChanges, reportChange } from './report.js';
import type { Cell } from './table.js';
import { heading, table } from './table.js';
import { canPrompt, isTerminal, oneLine, paint } from './terminal.js';

export interface AddFlags extends ChangeFlags, Readonly<Partial<Record<ItemKind, string[]>>> {
  readonly agent?: string[];
  readonly accept?: string[];
  readonly all?: boolean;
  readonly withNeeds?: boolean;
  readonly list?: boolean;
  readonly as?: string;
  readonly copy?: boolean;
  readonly link?: boolean;
  readonly force?: boolean;
  readonly acceptLoss?: boolean;
}

const MOST_FACTS_ALIKE = 8;

const KIND_FLAGS: Readonly<Record<ItemKind, readonly [flag: string, meaning: string]>> = {
  skill: ['-s, --skill <names...>', 'skills to install: names, paths, or those of a plugin'],
  subagent: ['--subagent <names...>', 'subagents to install'],
  plugin: ['--plugin <names...>', 'plugins to install whole, hooks and servers too'],
};

export function withAddFlags(command: Command): Command {
  for (const kind of ITEM_KINDS) command.option(...KIND_FLAGS[kind], collectNames);
  command
    .option('--all', 'install every skill of the source')
    .option('--with-needs', 'also install the skills and subagents that they need')
    .option('-l, --list', 'show what the source has, and install nothing')
    .option('-a, --agent <clients...>', 'clients to install for, from now on', collectNames)
    .option('--as <name>', 'install under another name')
    .option('--copy', 'give clients copies instead of links')
    .option('--link', 'link to a local folder that you are working on')
    .option('--accept <names...>', 'agree to the hooks of these items or sources', collectNames)
    .option('--accept-loss', "write subagents for clients that can't restrict it")
    .option('-f, --force', 'replace what is in the way; undo brings it back')
    // `--full-depth` is accepted so that commands written for the `skills` CLI run. The whole source is always searched.
    .addOption(new Option('--full-depth').hideHelp());
  return withChangeFlags(command);
}

/** `add <source>`, which `install <source>` and `browse` are too. */
export async function runAdd(source: string, flags: AddFlags): Promise<void> {
  if (flags.list) return printAvailable(source, flags);
  const names = Object.fromEntries(ITEM_KINDS.map((kind) => [`${kind}s`, flags[kind]]));
  const mayAsk = canPrompt() && !flags.json && !flags.yes;
  const pick = (available: readonly Available[], plugins: readonly Available[]): Promise<string[]> => {
    clearProgress();
    return pickToInstall([...plugins, ...available], (typed) => {
      const { kind, name } = parseTypedName(typed);
      const selection = kind === 'plugin' ? { plugins: [name] } : { skills: [typed] };
      return preview(source, { global: flags.global, ...selection }).catch((error: unknown) =>
        tellError(asSkillkeepError(error)),
      );
    });
  };
  const showsFirst = isTerminal('stderr') && !flags.json && !flags.dryRun;
  const outcome = await withProgress((onProgress) =>
    add(source, {
      ...flags,
      ...names,
      clients: flags.agent,
      choose: flags.yes ? async (): Promise<string[]> => ['*'] : mayAsk ? pick : undefined,
      onPlanned: showsFirst ? tellFootprint : undefined,
      review: mayAsk && !flags.dryRun ? ask : undefined,
      offerNeeds: mayAsk && !flags.dryRun ? offerNeeds : undefined,
      onProgress,
    }),
  );
  const isShown = showsFirst && isTerminal('stdout');
  const showsMet =
    isVerbose() ||
    outcome.results.filter(({ neededBy }) => !neededBy).length <=
      Math.max(1, Object.values(names).flat().filter(Boolean).length);
  reportChange({ ...outcome, results: outcome.results.map(({ skill, ...row }) => row) }, flags, () =>
    printChanges(
      outcome.results,
      flags,
      ({ lock, neededBy }) => originLabel(lock) + (neededBy ? `, for ${itemLabel(neededBy)}` : ''),
      (row) => [
        ...(row.contents
          ? [`  ${paint('dim', 'holds')}  ${row.contents.join(', ') || 'nothing that a client loads'}`]
          : []),
        ...(row.status === 'unchanged' || isShown ? [] : askedLines(row, flags)),
        ...needLines(row.needs.filter(({ state }) => showsMet || state !== 'met')),
      ],
    ),
  );
}

/** The lists are cut only for an item that is now installed, so that `show` has the rest and no consent rests on them. */
function askedLines(added: Added, { dryRun, global }: AddFlags): string[] {
  const { footprint } = added;
  if (isVerbose()) return footprintLines(footprint);
  if (footprint.hooks.length > 0) return consentLines(footprint);
  const command = `"skillkeep show ${shellWord(typedName(added))}${global ? ' -g' : ''}"`;
  return footprintLines(footprint, MOST_FACTS_ALIKE, dryRun ? undefined : command);
}

function tellFootprint(added: Added): void {
  clearProgress();
  const lines = askedLines(added, { dryRun: true });
  if (lines.length > 0) tell([`${paint('bold', itemLabel(added), 'stderr')} asks for:`, ...lines]);
}

function ask({ name, diff }: WaitingAdd): Promise<boolean> {
  const question = `A client would start the hooks or servers of ${name} by itself.`;
  return askToAccept(question, 'its files', () => tell(diffLines(diff)));
}

async function offerNeeds(needs: readonly OfferedNeed[]): Promise<boolean> {
  clearProgress();
  tell(
    needs.map((need) =>
      oneLine(`${itemLabel(need.neededBy)} needs ${describeNeed(need)} (${need.file}:${need.line}).`),
    ),
  );
  const them = needs.length === 1 ? 'it' : 'them';
  return (await pickAction(`Add ${them} too?`, [`Add ${them}`, `Go on without ${them}`])) === `Add ${them}`;
}

async function printAvailable(source: string, flags: AddFlags): Promise<void> {
  const { available, plugins, diagnostics } = await withProgress((onProgress) =>
    listSource(source, { global: flags.global, onProgress }),
  );
  if (flags.json)
    return printJson({ available: available.map(({ body, ...row }) => row), plugins, diagnostics });
  const rows = groupByPlugin([...plugins, ...available]).map(
    ({ kind, name, path = '', holds, description, error, isHeld }): Cell[] => [
      (isHeld ? '· ' : '') + itemLabel({ kind, name }),
      { text: path, style: 'dim' },
      error
        ? { text: `Does not load: ${error}`, style: 'red' }
        : holds?.length
          ? `${holds.join(', ')}. ${description}`
          : description,
    ],
  );
  print(
    rows.length > 0 ? table([heading('NAME', 'PATH', 'DESCRIPTION'), ...rows]) : 'The source has no skills.',
  );
  tellDiagnostics(diagnostics);
}

import { Option } from 'commander';
import { diff } from '../../manager/commands/diff.js';
import { type DefineCommand, failIf, usageError, withExamples } from '../command.js';
import { diffLines } from '../diff-text.js';
import { type ScopeFlags, withScopeFlags } from '../flags.js';
import { detailLines, lockChangeMarkdown, overviewLines, verdictText } from '../lock-change-text.js';
import { print, printJson, tell, tellDiagnostics } from '../output.js';
import { withProgress } from '../progress.js';
import { failureDiagnostics, itemLabel } from '../report.js';
import { runComment } from '../run-comment.js';
import { paint, printable } from '../terminal.js';

interface DiffFlags extends ScopeFlags {
  readonly base?: string;
  readonly format?: 'text' | 'markdown';
  readonly stat?: boolean;
  readonly comment?: boolean;
}

const ONLY_WITH_BASE = ['format', 'stat', 'comment'] as const;

export const define: DefineCommand = (command) => {
  const format = new Option('--format <format>', 'with --base: markdown is for a comment');
  const comment = new Option('--comment', 'with --base, in GitHub Actions: put it on the pull request');
  withExamples(withScopeFlags(command), 'diff', 'diff pdf', 'diff --base origin/main --format markdown')
    .argument('[names...]', 'default: all')
    .option('--base <ref>', "show what the lockfile's change since a git ref means")
    .addOption(format.choices(['text', 'markdown']).conflicts('json'))
    .option('--stat', 'with --base: leave out the diffs')
    .addOption(comment.conflicts(['json', 'format', 'global']))
    .action((names: string[], flags: DiffFlags) =>
      flags.base === undefined ? printEdits(names, flags) : printLockChange(flags.base, names, flags),
    );
};

async function printEdits(names: string[], flags: DiffFlags): Promise<void> {
  const stray = ONLY_WITH_BASE.find((flag) => flags[flag]);
  if (stray) throw usageError(`--${stray} needs --base.`, 'Add --base <git ref>.');
  const { global, json } = flags;
  const { results, diagnostics } = await withProgress((onProgress) => diff({ global, names, onProgress }));
  failIf(results.some(({ error }) => error));
  if (json) return printJson({ results, diagnostics });
  for (const row of results.filter((result) => result.diff !== '')) {
    const state = row.status === 'patched' ? 'recorded in its patch' : 'not all recorded in a patch';
    print([paint('bold', `${printable(itemLabel(row))}: edits, ${state}`), ...diffLines(row.diff)]);
  }
  if (results.every(({ status }) => status === 'unchanged')) tell('There are no edits.');
  tellDiagnostics([...diagnostics, ...failureDiagnostics(results)]);
}

async function printLockChange(base: string, names: string[], flags: DiffFlags): Promise<void> {
  if (flags.comment) return runComment(() => diff({ base, names }), !flags.stat);
  const result = await withProgress((onProgress) => diff({ base, global: flags.global, names, onProgress }));
  const { results, diagnostics } = result;
  failIf(result.needsConsent);
  if (flags.json) return printJson(result);
  if (flags.format === 'markdown') print(lockChangeMarkdown(result, !flags.stat));
  else {
    print([verdictText(result), ...overviewLines(results)]);
    for (const row of results) print(['', paint('bold', itemLabel(row)), ...detailLines(row)]);
    for (const row of flags.stat ? [] : results.filter((each) => each.diff)) {
      print(['', paint('bold', `Diff of ${itemLabel(row)}`), ...diffLines(row.diff)]);
    }
  }
  tellDiagnostics([...diagnostics, ...failureDiagnostics(results)]);
}

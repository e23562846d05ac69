import { type ScaffoldOptions, scaffold, scaffoldIn } from '../../authoring/scaffold.js';
import { CASES_FILE } from '../../authoring/triggers/cases.js';
import type { Item } from '../../items/kinds.js';
import { type DefineCommand, usageError, withExamples } from '../command.js';
import { withDirFlag } from '../dir-flag.js';
import { type ChangeFlags, withChangeFlags } from '../flags.js';
import { print, printJson, shortPath, tell } from '../output.js';
import { reportChange } from '../report.js';

export const define: DefineCommand = (command) => {
  withExamples(command, 'new release-notes', 'new reviewer --subagent', 'new kiln --dir skills')
    .argument('<name>', 'lower-case letters, digits and hyphens')
    .option('--subagent', 'start a subagent instead of a skill')
    .option('-d, --description <text>', 'what it does, and when to use it')
    .option('-f, --force', 'replace what has that name; undo brings it back');
  withChangeFlags(withDirFlag(command)).action(async (name: string, flags: ChangeFlags & ScaffoldOptions) => {
    if (flags.dir !== undefined) return startIn(flags.dir, name, flags);
    const result = await scaffold(name, flags);
    reportChange(result, flags, () => {
      if (!flags.dryRun) report(result);
    });
  });
};

function startIn(dir: string, name: string, flags: ChangeFlags & ScaffoldOptions): void {
  if (flags.global || flags.force)
    throw usageError(
      '--dir takes neither -g nor --force.',
      'Leave that out. To replace a skill there, delete it first.',
    );
  const result = scaffoldIn(dir, name, flags);
  if (flags.json) printJson(result);
  else if (flags.dryRun) print(`would write ${shortPath(result.path)}`);
  else report(result);
}

function report({ kind, path }: Item & { path: string }): void {
  print(shortPath(path));
  tell('Fill in each TODO, then run "skillkeep validate".');
  if (kind === 'skill') tell(`The cases in ${CASES_FILE} are for "skillkeep test".`);
}

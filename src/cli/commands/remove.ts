import { remove } from '../../manager/commands/remove.js';
import { type DefineCommand, usageError, withExamples } from '../command.js';
import { type ChangeFlags, onlyOnce, withChangeFlags } from '../flags.js';
import { withProgress } from '../progress.js';
import { printChanges, reportChange } from '../report.js';

export const define: DefineCommand = (command) => {
  withExamples(
    withChangeFlags(command),
    'remove pdf',
    'remove subagent:reviewer',
    'remove my-notes --force',
    'remove --source owner/repo',
  )
    .argument('[names...]', 'skills, subagents or plugins')
    .option('--source <source>', 'all that is locked from this source', onlyOnce)
    .option('-f, --force', 'remove edited or hand-written ones too')
    .action(async (names: string[], flags: ChangeFlags & { force?: boolean; source?: string }) => {
      if (names.length === 0 && flags.source === undefined)
        throw usageError('Nothing was named.', 'Give names, or --source <source>.');
      const outcome = await withProgress((onProgress) => remove(names, { ...flags, onProgress }));
      reportChange(outcome, flags, () => printChanges(outcome.results, flags));
    });
};

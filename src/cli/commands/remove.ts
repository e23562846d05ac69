import { remove } from '../../manager/commands/remove.js';
import { type DefineCommand, withExamples } from '../command.js';
import { type ChangeFlags, withChangeFlags } from '../flags.js';
import { withProgress } from '../progress.js';
import { printChanges, reportChange } from '../report.js';

export const define: DefineCommand = (command) => {
  withExamples(withChangeFlags(command), 'remove pdf', 'remove subagent:reviewer', 'remove my-notes --force')
    .argument('<names...>', 'skills, subagents or plugins')
    .option('-f, --force', 'remove edited or hand-written ones too')
    .action(async (names: string[], flags: ChangeFlags & { force?: boolean }) => {
      const outcome = await withProgress((onProgress) => remove(names, { ...flags, onProgress }));
      reportChange(outcome, flags, () => printChanges(outcome.results, flags));
    });
};

import { enable } from '../../manager/commands/toggle.js';
import { type DefineCommand, withExamples } from '../command.js';
import { type ChangeFlags, withChangeFlags } from '../flags.js';
import { printChanges, reportChange } from '../report.js';

export const define: DefineCommand = (command) => {
  withExamples(withChangeFlags(command), 'enable pdf')
    .argument('<names...>', 'disabled skills, subagents or plugins')
    .option('--local', 'reverse only "disable --local"')
    .action(async (names: string[], flags: ChangeFlags & { local?: boolean }) => {
      const outcome = await enable(names, flags);
      reportChange(outcome, flags, () => printChanges(outcome.results, flags));
    });
};

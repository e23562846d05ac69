import { disable } from '../../manager/commands/toggle.js';
import { type DefineCommand, withExamples } from '../command.js';
import { type ChangeFlags, withChangeFlags } from '../flags.js';
import { printChanges, reportChange } from '../report.js';

export const define: DefineCommand = (command) => {
  withExamples(withChangeFlags(command), 'disable pdf', 'disable pdf --local')
    .argument('<names...>', 'skills, subagents or plugins')
    .option('--local', 'for this checkout alone, with nothing for git to see')
    .action(async (names: string[], flags: ChangeFlags & { local?: boolean }) => {
      const outcome = await disable(names, flags);
      reportChange(outcome, flags, () => printChanges(outcome.results, flags));
    });
};

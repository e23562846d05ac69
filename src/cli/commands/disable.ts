import { disable } from '../../manager/commands/toggle.js';
import { type DefineCommand, withExamples } from '../command.js';
import { type ChangeFlags, withChangeFlags } from '../flags.js';
import { printChanges, reportChange } from '../report.js';

export const define: DefineCommand = (command) => {
  withExamples(withChangeFlags(command), 'disable pdf')
    .argument('<names...>', 'skills, subagents or plugins')
    .action(async (names: string[], flags: ChangeFlags) => {
      const outcome = await disable(names, flags);
      reportChange(outcome, flags, () => printChanges(outcome.results, flags));
    });
};

import { isCancel, multiselect } from '@clack/prompts';
import { SkillkeepError } from '../../core/errors.js';
import { type PatchResult, patch } from '../../manager/commands/patch.js';
import { type DefineCommand, withExamples } from '../command.js';
import { type ChangeFlags, withChangeFlags } from '../flags.js';
import { shortPath } from '../output.js';
import { clearProgress, withProgress } from '../progress.js';
import { printChanges, reportChange } from '../report.js';
import { canPrompt, oneLine, printable } from '../terminal.js';

export const define: DefineCommand = (command) => {
  withExamples(withChangeFlags(command), 'patch pdf', 'patch pdf --include scripts/new.py')
    .argument('<name>', 'a skill, subagent or plugin that you have edited')
    .option('--include <paths...>', 'new files to record although git does not track them')
    .action(async (name: string, flags: ChangeFlags & { include?: string[] }) => {
      const choose = canPrompt() && !flags.json && !flags.yes && !flags.dryRun ? pickNewFiles : undefined;
      const outcome = await withProgress((onProgress) => patch(name, { ...flags, choose, onProgress }));
      const remark = ({ status, path }: PatchResult['results'][number]): string =>
        ({
          recorded:
            flags.global || flags.dryRun
              ? `In ${shortPath(path)}`
              : `Commit ${shortPath(path)} and the lockfile.`,
          removed: 'No edits are left, so neither is the patch.',
          unchanged: 'There are no new edits to record.',
        })[status];
      const newFiles = ({ added }: PatchResult['results'][number]): string[] =>
        added.map((path) => `  + ${printable(path)}`);
      reportChange(outcome, flags, () => printChanges(outcome.results, flags, remark, newFiles));
    });
};

async function pickNewFiles(paths: readonly string[]): Promise<string[]> {
  clearProgress();
  const picked = await multiselect({
    message: 'Which new files belong in the patch? Space marks one; the others stay private.',
    options: paths.map((value) => ({ value, label: oneLine(value) })),
    required: false,
    maxItems: 12,
    output: process.stderr,
  });
  if (isCancel(picked)) throw new SkillkeepError('aborted', 'No patch was recorded.', 'Nothing was changed.');
  return picked;
}

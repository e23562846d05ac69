import { show } from '../../manager/commands/show.js';
import { type DefineCommand, withExamples } from '../command.js';
import { type ScopeFlags, withScopeFlags } from '../flags.js';
import { itemLines } from '../item-text.js';
import { print, printJson, tellDiagnostics } from '../output.js';
import { withProgress } from '../progress.js';
import { printable } from '../terminal.js';

interface ShowFlags extends ScopeFlags {
  readonly skill?: string;
  readonly subagent?: string;
  readonly plugin?: string;
}

export const define: DefineCommand = (command) => {
  withExamples(
    withScopeFlags(command),
    'show code-review',
    'show owner/repo@pdf',
    'show subagent:reviewer --json',
  )
    .argument('<name>', 'a skill, subagent or plugin, or a source as "add" takes it')
    .option('-s, --skill <name>', 'the skill to show, of a source with several')
    .option('--subagent <name>', 'the subagent to show, of a source')
    .option('--plugin <name>', 'the plugin to show, of a source')
    .action(async (name: string, { global, json, skill, subagent, plugin }: ShowFlags) => {
      const selection = {
        skills: skill ? [skill] : [],
        subagents: subagent ? [subagent] : [],
        plugins: plugin ? [plugin] : [],
      };
      const shown = await withProgress((onProgress) => show(name, { global, ...selection, onProgress }));
      if (json) return printJson(shown);
      print([...itemLines(shown), '', printable(shown.body)]);
      tellDiagnostics(shown.diagnostics);
    });
};

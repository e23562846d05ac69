import tab from '@bomb.sh/tab';
import { Argument } from 'commander';
import { type DefineCommand, withExamples } from '../command.js';

export const define: DefineCommand = (command) => {
  withExamples(
    command,
    'completion bash >> ~/.bashrc',
    'completion fish > ~/.config/fish/completions/skillkeep.fish',
  )
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish', 'powershell']))
    .action((shell: string) => tab.setup('skillkeep', 'skillkeep', shell));
};

import type { Command } from 'commander';
import { SkillkeepError } from '../core/errors.js';

/** What each file in `commands/` exports. The command has its name and summary already. */
export type DefineCommand = (command: Command) => void;

/** Wrong usage that the argument parser cannot see. It exits 2. */
export function usageError(message: string, hint: string): SkillkeepError {
  return new SkillkeepError('usage', message, hint);
}

/** Exit 1: the command ran, and has a finding or left something undone. */
export function failIf(condition: boolean): void {
  if (condition) process.exitCode = 1;
}

export function withExamples(command: Command, ...lines: string[]): Command {
  return command.addHelpText(
    'after',
    `\nExamples:\n${lines.map((line) => `  skillkeep ${line}`).join('\n')}`,
  );
}

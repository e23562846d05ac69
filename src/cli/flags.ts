import { existsSync } from 'node:fs';
import { type Command, InvalidArgumentError } from 'commander';
import { SkillkeepError } from '../core/errors.js';

export interface ScopeFlags {
  readonly global?: boolean;
  readonly json?: boolean;
}

export interface ChangeFlags extends ScopeFlags {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export function withScopeFlags(command: Command): Command {
  return command
    .option('-g, --global', "work on your own skills, not the project's")
    .option('--json', 'print JSON');
}

/** The flags of every command that changes what is installed. */
export function withChangeFlags(command: Command): Command {
  return withScopeFlags(command)
    .option('--dry-run', 'print the plan, and change nothing')
    .option('-y, --yes', 'answer routine questions');
}

export interface RecursiveFlags {
  readonly recursive?: boolean;
}

export function withRecursiveFlag(command: Command): Command {
  return command.option('-r, --recursive', 'in this project and each one below it');
}

/** For a flag of which a second would otherwise replace the first in silence. */
export function onlyOnce(value: string, earlier?: string): string {
  if (earlier === undefined) return value;
  throw new InvalidArgumentError('Give it once, and run the command again for the other.');
}

/** Reads `-s a b`, `-s a -s b` and `-s a,b` alike. */
export function collectNames(value: string, earlier: string[] = []): string[] {
  return [
    ...earlier,
    ...value
      .split(',')
      .map((name) => name.trim())
      .filter(Boolean),
  ];
}

export interface DirFlags {
  readonly dir?: string;
}

/** For an author's own folder of skills, which is in no scope. */
export function withDirFlag(command: Command): Command {
  return command.option('--dir <folder>', 'work on this folder of skills, such as skills/', onlyOnce);
}

/** The folder's skills alone, or without one those that a session would have. */
export function rootsOf({ dir }: DirFlags): { roots?: string[] } {
  if (dir === undefined) return {};
  if (existsSync(dir)) return { roots: [dir] };
  throw new SkillkeepError('no-such-path', `There is no folder ${dir}.`, 'Check the path.');
}

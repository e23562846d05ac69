import { type Command, InvalidArgumentError } from 'commander';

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

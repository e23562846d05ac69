import type { Command } from 'commander';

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

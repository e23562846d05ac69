import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { notePassedOver } from '../catalog/find-files.js';
import { SkillkeepError } from '../core/errors.js';
import { onlyOnce } from './flags.js';
import { tellDiagnostics } from './output.js';

export interface DirFlags {
  readonly dir?: string;
}

/** For an author's own folder of skills, which is in no scope. */
export function withDirFlag(command: Command): Command {
  return command.option('--dir <folder>', 'work on this folder of skills, such as skills/', onlyOnce);
}

/** The folder's skills alone, or without one those that a session would have. */
export function findRoots({ dir }: DirFlags): { roots?: string[] } {
  if (dir === undefined) return {};
  if (!existsSync(dir))
    throw new SkillkeepError('no-such-path', `There is no folder ${dir}.`, 'Check the path.');
  tellDiagnostics(notePassedOver(resolve(dir)));
  return { roots: [dir] };
}

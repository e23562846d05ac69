import { join } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import { asSkillkeepError, SkillkeepError } from '../core/errors.js';
import { isInside } from '../core/paths.js';
import { GitView } from '../disk/git-view.js';
import { resolveRealPath } from '../disk/paths.js';
import type { Tree } from '../disk/tree.js';
import { ItemFolder, isWorthTelling } from '../items/item-folder.js';
import { REASONS } from '../items/roles.js';
import { readKnownFiles } from '../project/install-state.js';
import { verifySignature } from '../trust/signature.js';

export interface ShippedFiles {
  readonly tree: Tree;
  /** A note for each private file or folder that stays behind. */
  readonly diagnostics: readonly Diagnostic[];
}

/** The files of a skill's folder that are published. `outDir`, where the archives go, is never among them. */
export function readShippedFiles(
  folder: string,
  git: GitView = new GitView(),
  outDir?: string,
): ShippedFiles {
  const dir = resolveRealPath(folder);
  const { tree, unshipped } = new ItemFolder(dir, {
    git,
    known: readKnownFiles(dir),
    isOutgoing: true,
  }).read();
  return {
    tree: tree.filter(({ path }) => !(outDir && isInside(outDir, join(dir, path)))),
    diagnostics: unshipped.filter(isWorthTelling).map(({ path, reason }) => ({
      code: 'file-left-out',
      severity: 'info',
      message: `Left out: ${REASONS[reason].explanation}.`,
      path: join(folder, path),
      ...(reason === 'login' && { hint: 'If it is part of the skill, have git track it.' }),
    })),
  };
}

/** As `verifySignature`, with the next step for the skill's author. */
export function verifyOwnSignature(name: string, tree: Tree): ReturnType<typeof verifySignature> {
  try {
    return verifySignature(name, tree);
  } catch (error) {
    const { code, message } = asSkillkeepError(error);
    throw new SkillkeepError(code, message, 'Run "skillkeep sign" again, or delete the signature.');
  }
}

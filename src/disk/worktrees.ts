import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { foldersUpward, resolveRealPath } from './paths.js';

/**
 * For a folder in a linked git worktree, the same folder in the main checkout. It reads git's own files, since the
 * hook has no time to start git. A bare repository stands in for the checkout that it lacks.
 */
export function findInMainCheckout(folder: string): string | undefined {
  for (const root of foldersUpward(folder)) {
    const common = findCommonFolder(root);
    if (common) return join(basename(common) === '.git' ? dirname(common) : common, relative(root, folder));
  }
  return undefined;
}

function findCommonFolder(root: string): string | undefined {
  const pointer = join(root, '.git');
  try {
    if (!statSync(pointer, { throwIfNoEntry: false })?.isFile()) return undefined;
    const own = resolve(root, /^gitdir: (.+?)\r?$/m.exec(readFileSync(pointer, 'utf8'))?.[1] ?? '');
    // A submodule's `.git` is a file too, but leads to `modules/<name>`.
    return basename(dirname(own)) === 'worktrees' ? resolveRealPath(dirname(dirname(own))) : undefined;
  } catch {
    // Git could not use this worktree either.
    return undefined;
  }
}

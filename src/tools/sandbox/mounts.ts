// Bubblewrap mounts by name. Another command in the same folder could put a link to the outside under that name.
import type { BigIntStats } from 'node:fs';
import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasCode } from '../../core/errors.js';
import { isInside } from '../../core/paths.js';
import { foldersUpward } from '../../disk/paths.js';

/**
 * Call it before the paths are mounted. What it returns, called afterwards, gives a path below `root` that may have
 * stood for something else in between. Moving an entry away and back changes both its ctime and its folder's.
 */
export function watchForMoves(root: string, paths: readonly string[]): () => string | undefined {
  const isBelow = (path: string): boolean => path !== root && isInside(root, path);
  const watched = [...new Set(paths.flatMap((path) => [...foldersUpward(path)].filter(isBelow)))];
  const look = (): Map<string, BigIntStats | undefined> =>
    new Map([root, ...watched].map((path) => [path, readEntry(path)]));
  const before = look();
  return () => {
    const after = look();
    const hasChanged = (path: string): boolean => before.get(path)?.ctimeNs !== after.get(path)?.ctimeNs;
    return watched.find((path) => {
      const [was, is] = [before.get(path), after.get(path)];
      if (!was || was.isSymbolicLink() || was.ino !== is?.ino) return true;
      return hasChanged(path) && hasChanged(dirname(path));
    });
  };
}

function readEntry(path: string): BigIntStats | undefined {
  try {
    return lstatSync(path, { bigint: true });
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR', 'ELOOP')) return undefined;
    throw error;
  }
}

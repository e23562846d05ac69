import { posix } from 'node:path';
import { executablesOf, hashTree } from '../../disk/tree.js';
import type { Item } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import { type LockEntry, originOf } from '../../project/lock-entry.js';
import { isGitOrigin } from '../../sources/git/remote-url.js';
import { plainPath, readItemFiles } from '../../sources/item-files.js';
import type { Snapshot } from '../../sources/source.js';
import { asLocked } from '../plan/locked-files.js';
import { invalidBase, isOnThisMachine } from './base-sources.js';

/** A base's entry as the project can fetch it. A folder of the base, linked or not, is taken from the pinned commit. */
export async function reachableEntry(
  base: string,
  snapshot: Snapshot,
  item: Item,
  entry: LockEntry,
): Promise<LockEntry> {
  const { origin } = snapshot;
  const isRepository = entry.source_type === 'git' && entry.source.startsWith('file:');
  if (!isOnThisMachine(entry) || (isRepository && isOnThisMachine(origin))) return entry;
  const refuse = (fault: string, step: string): never => {
    throw invalidBase(
      base,
      `It takes ${typedName(item)} from ${entry.source}, ${fault}.`,
      `In the base, ${step}.`,
    );
  };
  const path = posix.join(plainPath(origin.path), entry.source, entry.path ?? '');
  if (isGitOrigin(entry) || !entry.source.startsWith('./') || /^\.\.(\/|$)/.test(path))
    refuse(
      "which only its author's machine has",
      'add it from a repository, or from a folder that is committed there',
    );
  const tree = await readItemFiles(snapshot, item.kind, plainPath(path));
  if (tree.length === 0) refuse('which is not a committed folder there', 'commit its files');
  // A linked folder is meant to change, so its entry's hash binds nothing.
  const isLinked = entry.source_type === 'link';
  if (!isLinked && !asLocked(tree, entry))
    refuse(
      'where other files are committed than are locked',
      'run "skillkeep update", and commit the result',
    );
  const executables = isLinked ? executablesOf(tree) : (entry.executables ?? []);
  return {
    ...entry,
    ...originOf({ ...origin, path: plainPath(path) || undefined }),
    hash: hashTree(tree),
    executables: executables.length > 0 ? executables : undefined,
  };
}

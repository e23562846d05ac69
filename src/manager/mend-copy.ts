// What `install` does for a copy that is not the locked one and not plainly stale either.
import { SkillkeepError } from '../core/errors.js';
import { ignoredBelow } from '../disk/ignored.js';
import { hashTree, type Tree, withExecutables } from '../disk/tree.js';
import { type Item, type LockEntry, originOf } from '../project/lockfile.js';
import type { Fetcher } from '../sources/fetcher.js';
import { filesOf, plainPath } from '../sources/files-of.js';
import type { Checkout } from './checkout.js';
import { readEdits } from './edits.js';
import type { Copy } from './inspect.js';
import { withOtherLineEnds } from './line-ends.js';
import { cachedFiles } from './locked-files.js';
import { type Merge, mergeTrees } from './patches/merge.js';
import { alignTrees, hasSameBytes } from './patches/text-file.js';

/**
 * Whether a committed copy differs only by what a trip through git can do: drop ignored files, drop executable
 * bits, and convert line ends where the skill's own .gitattributes overrides ours.
 */
export function isOnlyWornByGit(
  { path, tree, privateFiles }: Copy,
  locked: Tree,
  { layout }: Checkout,
): boolean {
  const isIgnored = ignoredBelow(path, layout.places.env);
  const mayBeConverted = locked.some((file) => /(^|\/)\.gitattributes$/.test(file.path));
  const shipped = privateFiles.filter((file) => locked.some((other) => other.path === file.path));
  const forms = [locked, ...(mayBeConverted ? withOtherLineEnds(locked) : [])];
  return alignTrees([...tree, ...shipped], ...forms).every(([file, [mine, ...theirs]]) =>
    mine ? theirs.some((form) => hasSameBytes(mine, form)) : isIgnored(file),
  );
}

/** Carries edits to the version that this checkout last installed over to the locked one. */
export async function mergeOnto(
  locked: Tree,
  item: Item,
  entry: LockEntry,
  checkout: Checkout,
  fetcher: Fetcher,
): Promise<Merge> {
  const { hash = '', executables = [], commit, path } = checkout.remembered(item) ?? {};
  const cached = cachedFiles(hash, fetcher);
  const earlier =
    cached ??
    (commit
      ? await filesOf(await fetcher.open({ ...originOf(entry), commit }), item.kind, plainPath(path))
      : []);
  if (hashTree(earlier) !== hash) {
    const message = `The version of ${item.name} that you edited is not to be had any more.`;
    throw new SkillkeepError(
      'hash-mismatch',
      message,
      'Copy your edits aside, run "skillkeep install --force", and make them again.',
    );
  }
  const base = withExecutables(earlier, executables);
  return mergeTrees(base, (await readEdits(checkout, item, base)).tree, locked);
}

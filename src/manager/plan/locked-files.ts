// From a lock entry back to its files.

import { asSkillkeepError, hasCode, SkillkeepError } from '../../core/errors.js';
import type { Tree } from '../../disk/tree.js';
import { hashTree, withExecutables } from '../../disk/tree.js';
import { requireDefinition } from '../../items/definition.js';
import type { Item } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import { addsPrograms } from '../../items/plugin-manifest.js';
import { reasonByName } from '../../items/roles.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { originOf } from '../../project/lock-entry.js';
import { commandIn } from '../../project/scope.js';
import type { Fetcher } from '../../sources/fetcher.js';
import { plainPath, readItemFiles } from '../../sources/item-files.js';
import type { Locator } from '../../sources/source.js';
import { describeGaps } from '../../sources/source-item.js';
import { checkSignature } from '../../trust/signers.js';
import { expectedOf } from '../installed/copy.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import type { Layout } from '../installed/layout.js';
import { patchTree } from '../patches/format.js';
import { findLockedPatch, isPatchInPlace, patchNotInPlace, readPatchFile } from '../patches/patch-file.js';
import { rebasePatch } from '../patches/rebase.js';
import { withOtherLineEnds } from '../patches/text-file.js';
import { notify, type PlanAction } from './actions.js';
import { withName } from './rename.js';
import { takeStoredTree } from './tree-cache.js';

/** The three stages of what an entry locks. Without `--as` or a patch they are one tree. */
export interface LockedFiles {
  readonly upstream: Tree;
  /** After `--as`: what a patch applies to. */
  readonly base: Tree;
  readonly result: Tree;
}

/** Exactly the bytes that the source shipped, from the cache if it has them. Other bytes are an error. */
export async function fetchUpstream(item: Item, entry: LockEntry, fetcher: Fetcher): Promise<Tree> {
  fetcher.checkAllowed(entry);
  const origin = originOf(entry);
  const fetch = async (locator: Locator): Promise<Tree | undefined> =>
    asLocked(await readItemFiles(await fetcher.open(locator), item.kind, plainPath(entry.path)), entry);
  // A force-push takes the commit away, but mostly leaves this item's bytes as they were.
  const fetchFromNewest = async (error: unknown): Promise<Tree> => {
    const tree =
      hasCode(error, 'unknown-commit') && (await fetcher.newest(origin).then(fetch, () => undefined));
    if (!tree) throw error;
    return tree;
  };
  const tree =
    (entry.commit ? undefined : takeStoredTree(fetcher.scratch, entry.hash)) ??
    (await fetch(origin).catch(fetchFromNewest)) ??
    (entry.source_type === 'local' ? await fetch({ ...origin, withUnshipped: true }) : undefined);
  if (tree) return withExecutables(tree, entry.executables ?? []);
  const message = `${entry.source} does not have the bytes that are locked for ${item.name}.`;
  const hint = `To move to what it has now, run ${commandIn(fetcher.scope, `update ${typedName(item)}`)}.`;
  throw new SkillkeepError('hash-mismatch', message, hint);
}

/** The tree if it has the locked hash, allowing for a working folder's generated files and git's line ends. */
export function asLocked(fetched: Tree, { hash, includes, source_type }: LockEntry): Tree | undefined {
  if (hashTree(fetched) === hash) return fetched;
  if (source_type !== 'local' && source_type !== 'npm') return undefined;
  const tidied = fetched.filter(({ path }) => !needsIncluding(path) || includes?.includes(path));
  return [tidied, ...withOtherLineEnds(tidied)].find((form) => hashTree(form) === hash);
}

/** Whether `includes` lists a shipped file whose name looks generated or secret. Version 1 never listed logins. */
export function needsIncluding(path: string): boolean {
  return (reasonByName(path) ?? 'login') !== 'login';
}

export function baseFiles(
  item: Item,
  { renamed_from }: Pick<LockEntry, 'renamed_from'>,
  upstream: Tree,
): Tree {
  return renamed_from === undefined ? upstream : withName(item, upstream);
}

export async function fetchLockedFiles(
  layout: Layout,
  item: Item,
  entry: LockEntry,
  fetcher: Fetcher,
): Promise<LockedFiles> {
  const upstream = await fetchUpstream(item, entry, fetcher);
  const base = baseFiles(item, entry, upstream);
  const result = findLockedResult(layout, item, entry, base, fetcher);
  if (result) return { upstream, base, result };
  if (!isPatchInPlace(layout, item, entry)) throw patchNotInPlace(layout, item);
  const message = `The locked source and patch of ${item.name} do not give its locked "result_hash", as when git has merged two changes to its entry.`;
  const hint = entry.patch_digest
    ? `Run ${layout.command('install --merge')}.`
    : 'Take the lockfile back from git.';
  throw new SkillkeepError('hash-mismatch', message, hint);
}

/** The files as they are locked, by any way that gives their hash. `base` is what the patch applies to. */
export function findLockedResult(
  layout: Layout,
  item: Item,
  entry: LockEntry,
  base: Tree,
  { scratch }: Fetcher,
): Tree | undefined {
  const { hash, executables = [] } = expectedOf(entry);
  const patch = entry.patch_digest && findLockedPatch(layout, item, entry);
  const ways: (() => Tree | undefined)[] = [
    () => (patch ? patchTree(base, patch, `The patch of ${item.name}`) : base),
    () => rebasePatch(readPatchFile(layout, item) ?? '', base).tree,
    // A result that the locked patch does not give must fail here as it does for a teammate.
    () => (patch ? undefined : takeStoredTree(scratch, hash)),
  ];
  for (const way of entry.patch_digest ? ways : ways.slice(0, 1)) {
    try {
      const tree = way();
      if (tree && hashTree(tree) === hash) return withExecutables(tree, executables);
    } catch (error) {
      if (!hasCode(error, 'invalid-patch')) throw error;
    }
  }
  return undefined;
}

/** What a missing or stale copy is restored from, with its signature checked. A linked folder is taken as it is now. */
export async function fetchToRestore(
  layout: Layout,
  item: Item,
  entry: LockEntry,
  fetcher: Fetcher,
): Promise<{ tree: Tree; actions: PlanAction[] }> {
  const files =
    entry.source_type === 'link' ? undefined : await fetchLockedFiles(layout, item, entry, fetcher);
  checkSignature(
    item,
    files && !addsPrograms(entry.declared) ? files.upstream : [],
    entry.renamed_from ?? item.name,
    entry,
    layout.settings,
  );
  if (files) {
    const snapshot = entry.commit ? await fetcher.open(originOf(entry)).catch(unlessGone) : undefined;
    const gaps = describeGaps(item, files.result, plainPath(entry.path), snapshot);
    return { tree: files.result, actions: [...cacheActions(entry, files), ...notify(...gaps)] };
  }
  const tree = await readItemFiles(await fetcher.open(originOf(entry)), item.kind, plainPath(entry.path));
  requireDefinition(item.kind, tree, item.name);
  return { tree, actions: [] };
}

/** A pull may replace the patch, and then the cached result is the only way to tell later edits from it. */
export function cacheActions(
  { commit, hash, result_hash, source_type }: LockEntry,
  { upstream, result }: LockedFiles,
): PlanAction[] {
  const actions: PlanAction[] = [];
  if (!commit && source_type !== 'link') actions.push({ type: 'cache', hash, tree: upstream });
  if (result_hash) actions.push({ type: 'cache', hash: result_hash, tree: result });
  return actions;
}

/** The version that this checkout last installed; undefined if neither the cache nor its source still has it. */
export async function fetchRecorded(
  installed: InstalledScope,
  item: Item,
  entry: LockEntry,
  fetcher: Fetcher,
): Promise<Tree | undefined> {
  const { hash, executables = [], commit, path } = installed.record(item) ?? {};
  if (hash === undefined) return undefined;
  const fetch = async (): Promise<Tree> =>
    readItemFiles(await fetcher.open({ ...originOf(entry), commit }), item.kind, plainPath(path));
  const files =
    takeStoredTree(fetcher.scratch, hash) ?? (commit ? await fetch().catch(unlessGone) : undefined);
  return files && hashTree(files) === hash ? withExecutables(files, executables) : undefined;
}

export function isGone(error: unknown): boolean {
  return hasCode(error, 'hash-mismatch', 'digest-mismatch', 'unknown-commit', 'source-not-found');
}

/** For `catch`: a version that its source no longer has gives undefined. An outage stays an error. */
export function unlessGone(error: unknown): undefined {
  if (!isGone(error)) throw error;
}

/** The source's files for a copy that has edits, with a next step that keeps those if the source no longer has them. */
export async function fetchEditedVersion(
  layout: Layout,
  item: Item,
  entry: LockEntry,
  fetcher: Fetcher,
): Promise<Tree> {
  try {
    return await fetchUpstream(item, entry, fetcher);
  } catch (error) {
    unlessGone(error);
    const { code, message } = asSkillkeepError(error);
    const hint =
      code === 'source-not-found'
        ? `Your copy is all that is left. Copy it to a folder of your own, and run ${layout.command('add <folder> --force')}.`
        : `Run ${layout.command('update', item, '--merge')}, which carries your edits over to what the source has now.`;
    throw new SkillkeepError(code, message, hint, { cause: error });
  }
}

import { basename, dirname, join, resolve } from 'node:path';
import { entryAt } from '../../../disk/files.js';
import { portableRelative, resolveRealPath } from '../../../disk/paths.js';
import { bytesOf, hashTree, type Tree } from '../../../disk/tree.js';
import { type Item, isFolderKind, KINDS } from '../../../items/kinds.js';
import { type LockEntry, originOf } from '../../../project/lock-entry.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { fetchCommitLog } from '../../../sources/git/commit-log.js';
import type { Planned } from '../../change.js';
import { inTheWay } from '../../errors.js';
import type { InstalledItem, InstalledScope } from '../../installed/installed-scope.js';
import type { Layout } from '../../installed/layout.js';
import { readStatus } from '../../installed/status.js';
import { DISPLACES_USER_WORK, keepExactBytes, notify, type PlanAction } from '../../plan/actions.js';
import { fetchUpstream } from '../../plan/locked-files.js';
import { describePin, isKept, KEPT_FOLDER } from './pins.js';

/**
 * Stops following an item's source, in a way that a fresh clone can still install. That is a pin where the source
 * keeps old versions, and otherwise a copy to commit. The result says which; it is undefined if nothing changes.
 */
export async function planKeep(
  installed: InstalledScope,
  item: Item,
  entry: LockEntry,
  fetcher: Fetcher,
): Promise<Planned<string | undefined>> {
  fetcher.checkAllowed(entry);
  if (isKept(entry) || entry.source_type === 'link') return { result: undefined, actions: [] };
  if (entry.source_type === 'npm' && entry.version) {
    if (entry.ref === entry.version) return { result: undefined, actions: [] };
    const pinned = { ...entry, ref: entry.version };
    return { result: `Pinned to ${entry.version}.`, actions: [{ type: 'lock', item, entry: pinned }] };
  }
  if (!(await isInHistory(entry, fetcher))) return planCopy(installed, item, entry, fetcher);
  if (describePin(entry)) return { result: undefined, actions: [] };
  const pinned: LockEntry = { ...entry, ref: entry.commit, ref_type: 'commit', version: undefined };
  return { result: describePin(pinned), actions: [{ type: 'lock', item, entry: pinned }] };
}

/** That our cache has the commit does not show that a teammate can fetch it. */
async function isInHistory(entry: LockEntry, fetcher: Fetcher): Promise<boolean> {
  if (!entry.commit) return false;
  try {
    // A commit names no branch, so it is looked for on the default one.
    const onDefault = entry.ref_type === 'commit' && { ref: undefined, ref_type: undefined };
    const newest = await fetcher.newest({ ...originOf(entry), ...onDefault });
    if ((newest.commit ?? entry.commit) === entry.commit) return true;
    return (await fetchCommitLog(entry, newest, fetcher)) !== undefined;
  } catch {
    // A deleted repository looks like an outage or a missing login, and a copy is right in each case.
    fetcher.signal?.throwIfAborted();
    return false;
  }
}

async function planCopy(
  installed: InstalledScope,
  item: Item,
  entry: LockEntry,
  fetcher: Fetcher,
): Promise<Planned<string>> {
  const { layout } = installed;
  const { name: scope, root, itemsDir } = layout.scope;
  const folder = join(itemsDir, KEPT_FOLDER);
  const kept: LockEntry = {
    ...entry,
    ...originOf({
      source_type: 'local',
      source: scope === 'user' ? folder : `./${portableRelative(root, folder)}`,
      path: keptRoute(item),
    }),
  };
  fetcher.checkAllowed(kept);
  const tree = await fetchUpstream(item, entry, fetcher).catch((error: unknown): Tree => {
    const { copy } = readStatus(installed, item);
    if (copy && hashTree(copy.tree) === entry.hash) return copy.tree;
    throw error;
  });
  const path = keptPath(layout, item);
  if (entryAt(path)) throw inTheWay(layout, item, path, false);
  const content = isFolderKind(item.kind) || !tree[0] ? { tree } : { bytes: bytesOf(tree[0]) };
  const actions: PlanAction[] = [
    ...keepExactBytes(layout, dirname(path)),
    { type: 'put', path, content },
    { type: 'lock', item, entry: kept },
  ];
  if (scope === 'user') return { result: `Copied to ${kept.source}.`, actions };
  if (layout.git.ask(root, 'check-ignore', '--', path)) {
    const [message, hint] = ['Git ignores it, and teammates need it.', 'Stage it with "git add --force".'];
    actions.push(...notify({ code: 'kept-ignored', severity: 'warning', message, path, hint }));
  }
  return { result: `Copied to ${kept.source}, since its source may not have it. Commit that too.`, actions };
}

function keptRoute({ kind, name }: Item): string {
  return `${KINDS[kind].folders.enabled}/${name}${KINDS[kind].extension}`;
}

function keptPath(layout: Layout, item: Item): string {
  const path = join(layout.scope.itemsDir, KEPT_FOLDER, keptRoute(item));
  return join(layout.resolve(dirname(path)), basename(path));
}

/** Removes what `planKeep` copied for an item that is being removed. */
export function dropKeptCopy(installed: InstalledScope, item: InstalledItem): PlanAction[] {
  const entry = installed.entry(item);
  if (!entry || !isKept(entry)) return [];
  const path = keptPath(installed.layout, item);
  const isOwn =
    resolveRealPath(resolve(installed.layout.scope.root, entry.source, entry.path ?? '')) === path;
  return isOwn ? [{ type: 'put', path }, DISPLACES_USER_WORK] : [];
}

// What becomes of each item when a project's bases change.

import { SkillkeepError } from '../../core/errors.js';
import type { Tree } from '../../disk/tree.js';
import { readDefinition } from '../../items/definition.js';
import { privatePaths } from '../../items/item-folder.js';
import type { Item } from '../../items/kinds.js';
import { qualifiedName, typedName } from '../../items/names.js';
import { withEntry } from '../../items/plugin.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { baseOf, entryDigest } from '../../project/locked-bases.js';
import { reviewChange } from '../../review/review-change.js';
import { treeFootprint } from '../../review/tree-footprint.js';
import type { Widening } from '../../review/widening.js';
import type { Fetcher } from '../../sources/fetcher.js';
import { entryReasons } from '../consent/entry-reasons.js';
import { diffForReview } from '../consent/review-diff.js';
import { failureOf, forceHint } from '../errors.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import { hasEdits, type InstallStatus, readIfExactly, readStatus } from '../installed/status.js';
import {
  dropPatch,
  isPatchInPlace,
  keepUnusedPatch,
  readPatchFile,
  writePatch,
} from '../patches/patch-file.js';
import { notify, type PlanAction } from '../plan/actions.js';
import type { Installer } from '../plan/installer.js';
import { fetchLockedFiles, fetchToRestore } from '../plan/locked-files.js';
import { fetchOldFiles } from '../plan/old-files.js';
import type { BaseRow } from './base-row.js';
import { givesSameFiles, type InheritedItem } from './fetch-bases.js';

export interface Move {
  /** The scope as it stands, and as it will be with the new bases. */
  readonly old: InstalledScope;
  readonly next: InstalledScope;
  /** Of `next`. */
  readonly installer: Installer;
  readonly fetcher: Fetcher;
  readonly force: boolean;
}

export interface PlannedItem {
  /** Absent if its files stay as they are locked, which leaves its copy to the rest of the command. */
  readonly row?: BaseRow & Item;
  readonly needsConsent?: boolean;
  readonly actions: readonly PlanAction[];
}

/** With `isAddition` it needs consent where `add` would ask, and otherwise where `update` would. */
export async function planInherited(
  move: Move,
  { item, entry, patch, base }: InheritedItem,
  isAddition: boolean,
): Promise<PlannedItem> {
  const { old, next, installer, fetcher, force } = move;
  const [before, former] = [old.entry(item), baseOf(old.lockfile.bases, item)];
  fetcher.checkAllowed(entry);
  const isSame = !!before && givesSameFiles(before, entry);
  if (before && !former && !isSame && !force) throw clash(old, item, base, `its own, from ${before.source}`);
  const patchActions = patch === undefined ? dropPatch(old, item) : planPatch(move, item, entry, patch);
  const reasons = before ? entryReasons(before, entry) : [];
  const isToggled = old.isDisabled(item) !== next.isDisabled(item);
  if (isSame && !isToggled && reasons.length === 0)
    return { actions: [{ type: 'lock', item, entry }, ...patchActions] };

  const { tree, actions } = await fetchToRestore(next.layout, item, entry, fetcher);
  const found = readStatus(old, item);
  const status = (found.state !== 'locked' && readIfExactly(old, item, tree)) || found;
  if (!force && status.state === 'unlocked') throw clash(old, item, base, `its own, at ${status.copy.path}`);
  if (!force && hasEdits(status)) {
    const message = `${typedName(item)} is edited here, and the base ${base} has changed it.`;
    throw new SkillkeepError('holds-your-work', message, `${forceHint(old.layout)}.`);
  }
  const [from, to] = [withEntry(await fetchReplacedTree(move, item, found), before), withEntry(tree, entry)];
  const widened = [
    ...reviewChange(item, from, to, old.layout.settings),
    ...reasons.map((reason): Widening => ({ kind: 'restrictions', item: reason })),
  ];
  const hasHooks = (): boolean =>
    treeFootprint(item.kind, readDefinition(item.kind, to, item.name, '').definition, to).hooks.length > 0;
  // To put back an entry that was edited by hand brings nothing that was not agreed to.
  const wasPinned = former?.items[qualifiedName(item)] === entryDigest(entry);
  const toggle = next.isDisabled(item) ? ' It is disabled.' : isToggled ? ' It is no longer disabled.' : '';
  return {
    row: {
      ...item,
      base,
      status: before ? 'updated' : 'installed',
      message: `From ${base}.${toggle}`,
      ...(widened.length > 0 && { widened, ...(!before && { isNew: true }) }),
      diff: diffForReview(from, to, widened),
    },
    needsConsent: !wasPinned && (isAddition ? !isSame && hasHooks() : widened.length > 0),
    actions: [
      ...installer.install({ item, entry, status, tree, whenTaken: force ? 'replace' : 'refuse' }),
      ...actions,
      ...patchActions,
    ],
  };
}

function planPatch({ old, force }: Move, item: Item, entry: LockEntry, patch: string): PlanAction[] {
  const { layout } = old;
  if (isPatchInPlace(layout, item, entry)) return [];
  const before = old.entry(item);
  if (
    !force &&
    before &&
    readPatchFile(layout, item) !== undefined &&
    !isPatchInPlace(layout, item, before)
  ) {
    const message = `${layout.patchPath(item)} is edited, but ${typedName(item)} comes from a base.`;
    throw new SkillkeepError('holds-your-work', message, `${forceHint(layout)}.`);
  }
  return [...keepUnusedPatch(old, item, patch), ...writePatch(layout, item, patch)];
}

/** An item of the project's own, which a base's `disabled` may now turn off or on. */
export function planToggled({ old, next, installer }: Move, item: Item): PlannedItem {
  const isDisabled = next.isDisabled(item);
  const status = old.isDisabled(item) === isDisabled ? undefined : readStatus(old, item);
  if (!status?.copy) return { actions: [] };
  const message = isDisabled ? 'A base now disables it.' : 'No base disables it any more.';
  return {
    row: { ...item, status: 'updated', message },
    actions: installer.install({ item, entry: next.entry(item), status, whenTaken: 'leave' }),
  };
}

/** A copy that holds the user's work stays, as an unlocked one. */
export function planDropped({ old, installer, force }: Move, item: Item, base: string): PlannedItem {
  const status = readStatus(old, item);
  const row = { ...item, base, status: 'removed', message: `It came from ${base}.` } as const;
  if (force || !status.copy || !(hasEdits(status) || privatePaths(status.copy).length > 0))
    return { row, actions: [...installer.uninstall(item, status, force), ...dropPatch(old, item)] };
  const message = `${item.name} is no longer inherited, but is edited or holds files of yours, so it stays.`;
  const hint = `To remove it, run ${old.layout.command('remove --force', item)}.`;
  return {
    row: { ...row, message: `${row.message} Your copy stays.` },
    actions: [
      { type: 'lock', item, entry: undefined },
      ...dropPatch(old, item),
      ...notify({ code: 'left-alone', severity: 'warning', message, path: status.copy.path, hint }),
    ],
  };
}

/** What clients have had of an item until now. Undefined if that cannot be told. */
export async function fetchFilesInUse({ old, fetcher }: Move, item: Item): Promise<Tree | undefined> {
  const entry = old.entry(item);
  if (!entry || old.isDisabled(item)) return [];
  const status = readStatus(old, item);
  if (status.state === 'locked') return withEntry(status.copy.tree, entry);
  try {
    return withEntry((await fetchLockedFiles(old.layout, item, entry, fetcher)).result, entry);
  } catch (thrown) {
    // A base may drop an item just because its source has gone. This throws only if the run is aborted.
    failureOf(thrown, fetcher.signal);
    return undefined;
  }
}

async function fetchReplacedTree({ old, fetcher }: Move, item: Item, status: InstallStatus): Promise<Tree> {
  const entry = old.entry(item);
  if (!entry) return [];
  if (status.state === 'locked') return status.copy.tree;
  const files = await fetchOldFiles(
    { item, use: 'review', fetch: () => fetchLockedFiles(old.layout, item, entry, fetcher) },
    fetcher,
  );
  return files?.result ?? [];
}

function clash(old: InstalledScope, item: Item, base: string, whose: string): SkillkeepError {
  const { layout } = old;
  // `remove` refuses what is not locked, and `add` waits for the base to be pinned.
  const keep = old.entry(item)
    ? `run ${layout.command('remove', item)}, run this again, and then add yours under another name`
    : 'first move yours away, or give it another name';
  return new SkillkeepError(
    'base-clash',
    `The base ${base} brings ${typedName(item)}, and this project has ${whose}.`,
    `${forceHint(layout)}, or ${keep}.`,
  );
}

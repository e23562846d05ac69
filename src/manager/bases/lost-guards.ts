// What stops guarding a project when its bases change, although no rule of theirs is loosened.

import type { Tree } from '../../disk/tree.js';
import { readDefinition } from '../../items/definition.js';
import type { Item } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import type { EffectiveSettings } from '../../project/effective-settings.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { formerItems } from '../../project/lock-entry.js';
import { baseOf, findDisabler, type LockedBases } from '../../project/locked-bases.js';
import { entryIn, type Lockfile, lockedItems } from '../../project/lockfile.js';
import { treeFootprint } from '../../review/tree-footprint.js';
import type { Widening } from '../../review/widening.js';
import { sourceAddress } from '../../sources/allowed.js';
import { describeLostRule, findLostRules } from '../plan/renamed-rules.js';
import { type BaseChange, compareBases } from './base-changes.js';

/** The files that an item had, or undefined if they are not to be had. */
export type FetchOld = (item: Item, entry: LockEntry) => Promise<Tree | undefined>;

/** `compareBases`, with what each base takes away by dropping, disabling or renaming items. `settings` go with `after`. */
export function reviewBases(
  before: Lockfile,
  after: Lockfile,
  settings: EffectiveSettings,
  fetchOld: FetchOld,
): Promise<BaseChange[]> {
  const added = lockedItems(after).filter((item) => !entryIn(before, item) && baseOf(after.bases, item));
  const followed = added.flatMap((item) => formerItems(item, entryIn(after, item))).map(typedName);
  const findLosses = async (item: Item, old: LockedBases, next: LockedBases): Promise<string[]> => {
    const entry = entryIn(before, item);
    const isDropped = !!baseOf(old, item) && !entryIn(after, item);
    const isTurnedOff = !!findDisabler(next, item, entryIn(after, item)) && !!entryIn(after, item);
    if (!entry || findDisabler(before.bases, item, entry) || !(isDropped || isTurnedOff)) return [];
    // Rules follow a rename that the lockfile records. Without one, any new item from the same source may be the old one.
    const isFollowed = followed.includes(typedName(item));
    const successors = (isDropped && !isFollowed ? added : []).filter((each) => {
      const other = entryIn(after, each);
      return each.kind === item.kind && other && sourceAddress(other) === sourceAddress(entry);
    });
    return [
      ...describeLostHooks(item, await fetchOld(item, entry), isDropped ? 'dropped' : 'disabled'),
      ...successors
        .flatMap((successor) => findLostRules(settings, item, successor))
        .map((lost) => `${describeLostRule(lost)}, which may be its new name`),
    ];
  };
  return Promise.all(
    compareBases(before.bases, after.bases).map(async (change) => {
      const { name, before: from, after: to } = change;
      const losses = await Promise.all(
        lockedItems(before).map((item) =>
          findLosses(item, from ? { [name]: from } : {}, to ? { [name]: to } : {}),
        ),
      );
      const lost = losses.flat().map((item): Widening => ({ kind: 'restrictions', item }));
      return { ...change, widened: [...change.widened, ...lost] };
    }),
  );
}

/** An item's restrictions hold only while it is in use, but its hooks may guard every call. */
function describeLostHooks(item: Item, tree: Tree | undefined, fate: string): string[] {
  const lead = `${typedName(item)} is ${fate}`;
  if (!tree) return item.kind === 'plugin' ? [`${lead}, and with it any hooks that it had`] : [];
  const { hooks } = treeFootprint(item.kind, readDefinition(item.kind, tree, item.name, '').definition, tree);
  return hooks.map((hook) => `${lead}, and with it ${hook}`);
}

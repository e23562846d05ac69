// After `remove` and `add` the lockfile tells of no rename: one item has gone since the last `install`, and another has come.

import type { Diagnostic } from '../../core/diagnostic.js';
import type { Item } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import { recordedItems } from '../../project/install-state.js';
import { formerItems } from '../../project/lock-entry.js';
import { lockedItems } from '../../project/lockfile.js';
import { findLostRules, type LostRule } from '../plan/renamed-rules.js';
import type { InstalledScope } from './installed-scope.js';

/** Warns where an item that has gone was disabled or under a rule, and one that has come is not. */
export function findReplaced(installed: InstalledScope): Diagnostic[] {
  const arrived = lockedItems(installed.lockfile).filter(
    (item) => !installed.record(item) && !installed.isDisabled(item),
  );
  const followed = lockedItems(installed.lockfile)
    .flatMap((item) => formerItems(item, installed.entry(item)))
    .map(typedName);
  return (arrived.length > 0 ? recordedItems(installed.state) : [])
    .filter((item) => !installed.entry(item) && !followed.includes(typedName(item)))
    .flatMap((item) => {
      const successors = arrived.filter(({ kind }) => kind === item.kind);
      return successors.length > 0
        ? [...warnIfDisabled(installed, item, successors), ...warnOfRules(installed, item, successors)]
        : [];
    });
}

function warnIfDisabled(installed: InstalledScope, item: Item, successors: readonly Item[]): Diagnostic[] {
  if (!installed.locallyDisabled.includes(typedName(item))) return [];
  const names = successors.map(typedName);
  const message = `You disabled ${typedName(item)} for this checkout, and it is no longer locked. What is new is on: ${names.join(', ')}.`;
  const hint = `If it was renamed, run ${installed.layout.command(`disable ${names.length > 1 ? '<name>' : names[0]} --local`)}.`;
  return [{ code: 'disabled-replaced', severity: 'warning', message, path: '', hint }];
}

function warnOfRules({ layout }: InstalledScope, item: Item, successors: readonly Item[]): Diagnostic[] {
  let lost: LostRule[] | undefined;
  // A like rule for any one of them shows that somebody has seen to it. A base's rules are reviewed as the base moves.
  for (const successor of successors) {
    const own = findLostRules(layout.settings, item, successor).filter(({ base }) => !base);
    lost = (lost ?? own).filter((a) =>
      own.some((b) => a.key === b.key && a.from === b.from && a.path === b.path),
    );
    if (lost.length === 0) break;
  }
  return (lost ?? []).map(({ key, from, path }) => ({
    code: 'restriction-lost',
    severity: 'warning',
    message: `"${key}" names ${from}, which is no longer locked. It does not hold for what is new: ${successors.map(typedName).join(', ')}.`,
    path,
    hint: 'If it was renamed, add the same for its new name.',
  }));
}

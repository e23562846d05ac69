// The locked items of a scope, by where they come from.

import { SkillkeepError } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import { type Item, type ItemKind, KINDS } from '../../items/kinds.js';
import type { LockEntry, Origin } from '../../project/lock-entry.js';
import { lockedItems, type Sections } from '../../project/lockfile.js';
import { sourceAddress } from '../../sources/allowed.js';
import { typedAddress } from '../../sources/locator.js';
import { refuseBaseName } from '../bases/named-bases.js';
import { type Acceptable, findOfSource } from '../consent/accept.js';
import type { InstalledScope } from './installed-scope.js';

/** What its source calls the item. */
export function sourceNameOf({ name, renamed_from }: LockEntry): string {
  return renamed_from ?? name;
}

/** The entries of one kind that come from a source, at any ref or path. */
export function entriesFrom(sections: Sections, kind: ItemKind, origin: Origin): LockEntry[] {
  const address = sourceAddress(origin);
  return Object.values(sections[KINDS[kind].section]).filter((entry) => sourceAddress(entry) === address);
}

export function lockedAcceptables(installed: InstalledScope): Acceptable[] {
  return lockedItems(installed.lockfile).flatMap((item) => {
    const entry = installed.entry(item);
    return entry ? { ...item, sourceName: sourceNameOf(entry), origins: [entry] } : [];
  });
}

/** The locked items that a typed source means, as for `--accept`. */
export function findBySource(installed: InstalledScope, typed: string): Item[] {
  return findOfSource(typed, lockedAcceptables(installed), installed.layout).map(({ kind, name }) => ({
    kind,
    name,
  }));
}

/** Like `findBySource`, where a source that means nothing is an error. */
export function selectBySource(installed: InstalledScope, typed: string): Item[] {
  const items = findBySource(installed, typed);
  if (items.length > 0) return items;
  refuseBaseName(typed, installed.lockfile.bases, installed.layout);
  const sources = lockedAcceptables(installed).flatMap(({ origins }) =>
    origins.map(({ source_type, source }) => typedAddress({ source_type, source })),
  );
  throw new SkillkeepError(
    'not-installed',
    `Nothing from "${typed}" is locked in the ${installed.layout.scope.name} scope.`,
    `${didYouMean(typed, [...new Set(sources)])}Give a source as "add" takes it; "skillkeep list" shows each item's.`,
  );
}

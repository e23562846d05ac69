// Where a project departs from its bases, as far as its own files tell.

import { type Diagnostic, reporting } from '../../core/diagnostic.js';
import { SkillkeepError } from '../../core/errors.js';
import { DEFAULT_KIND, type Item } from '../../items/kinds.js';
import { parseTypedName, typedName } from '../../items/names.js';
import { findBringer } from '../../project/inherited-settings.js';
import { allBases, baseOf, entryDigest, findDisabler } from '../../project/locked-bases.js';
import { entryIn, type Lockfile } from '../../project/lockfile.js';
import type { InstalledScope } from '../installed/installed-scope.js';

/** For a command that would change an item that is a base's to change. */
export function refuseInherited({ lockfile, layout }: InstalledScope, item: Item): void {
  const base = baseOf(lockfile.bases, item);
  if (!base) return;
  throw new SkillkeepError(
    'inherited',
    `${typedName(item)} comes from the base ${base.name}, so this project cannot change, disable or remove it.`,
    `Change it there, and run ${layout.command('update')} here. For a version of your own, add one with --as.`,
  );
}

/** A project neither turns off a base's item, nor turns on what a base has turned off. */
export function refuseToggle(installed: InstalledScope, item: Item, isDisabled: boolean): void {
  const base = findDisabler(installed.lockfile.bases, item, installed.entry(item));
  if (isDisabled && !base) refuseInherited(installed, item);
  if (isDisabled || !base) return;
  const hint = `Enable it there, and run ${installed.layout.command('update')} here.`;
  throw new SkillkeepError('inherited', `The base ${base.name} disables ${typedName(item)}.`, hint);
}

/** The inherited items whose entries are gone, or are not those that were pinned, each with its base. */
export function findEditedEntries(lockfile: Lockfile): { item: Item; base: string }[] {
  return allBases(lockfile.bases).flatMap(({ name: base, items }) =>
    Object.entries(items).flatMap(([typed, digest]) => {
      const { kind = DEFAULT_KIND, name } = parseTypedName(typed);
      const entry = entryIn(lockfile, { kind, name });
      return entry && entryDigest(entry) === digest ? [] : { item: { kind, name }, base };
    }),
  );
}

export function findBaseDrift(installed: InstalledScope): Diagnostic[] {
  const { lockfile, layout, settings } = installed;
  const drift = (message: string): Diagnostic => {
    const hint = `Run ${layout.command('install')}.`;
    return { code: 'base-drift', severity: 'error', message, path: layout.scope.lockfilePath, hint };
  };
  const unknownRules: Diagnostic[] = [];
  reporting(layout.scope.settingsPath, unknownRules, () => layout.settings);
  return [
    ...unknownRules,
    ...Object.keys(lockfile.bases ?? {})
      .filter((name) => !settings.extends?.includes(name))
      .map((name) => drift(`The base ${name} is pinned, but no longer in "extends".`)),
    ...findEditedEntries(lockfile).map(({ item, base }) =>
      drift(`The entry of ${typedName(item)} is not the one that the base ${base} locks.`),
    ),
    ...findIgnoredDisabling(installed),
  ];
}

export function findIgnoredDisabling({ lockfile, layout, settings }: InstalledScope): Diagnostic[] {
  return (settings.disabled ?? []).flatMap((entry): Diagnostic[] => {
    const base = findBringer(entry, allBases(lockfile.bases));
    if (!base) return [];
    const message = `"disabled" lists ${entry}, which comes from the base ${base.name}, so that has no effect.`;
    const hint = 'Take it out, and disable it in the base if it is to be off.';
    return [{ code: 'base-drift', severity: 'error', message, path: layout.scope.settingsPath, hint }];
  });
}

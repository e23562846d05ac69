// Plans the two lists of what is turned off: the team's in skillkeep.json, and this checkout's own.

import { basename, join } from 'node:path';
import { ignorePattern } from '../../disk/ignored.js';
import type { Item } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import { formatLocallyDisabled } from '../../project/local-settings.js';
import { findDisabler } from '../../project/locked-bases.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import { notify, type PlanAction } from './actions.js';
import { ignoreIn } from './keep-ignored.js';

interface ListChange {
  readonly add?: readonly Item[];
  readonly drop?: readonly Item[];
}

export function changeDisabled(installed: InstalledScope, { add = [], drop = [] }: ListChange): PlanAction[] {
  const kept = installed.disabledWithout(drop);
  if (add.length === 0 && kept.length === (installed.settings.disabled?.length ?? 0)) return [];
  const disabled = add.length > 0 ? [...kept, ...add.map(typedName)].sort() : kept;
  return [{ type: 'set', key: ['disabled'], value: disabled.length > 0 ? disabled : undefined }];
}

/** The place of each item in the list is ignored by git, for as long as it is listed. */
export function changeLocallyDisabled(installed: InstalledScope, change: ListChange): PlanAction[] {
  const { layout, locallyDisabled } = installed;
  const { add = [] } = change;
  const drop = change.drop?.filter((item) => locallyDisabled.includes(typedName(item))) ?? [];
  if (add.length + drop.length === 0) return [];
  const dropped = new Set(drop.map(typedName));
  const kept = locallyDisabled.filter((name) => !dropped.has(name));
  const folderOf = ({ kind }: Item): string => layout.itemsFolder(kind, true);
  const fileOf = (item: Item): string => basename(layout.itemPath(item, true));
  return [
    ...add.flatMap((item) => ignoreIn(folderOf(item), ['.gitattributes', fileOf(item)])),
    ...drop.map((item): PlanAction => {
      const path = join(folderOf(item), '.gitignore');
      return { type: 'add-lines', path, lines: [], without: [ignorePattern(fileOf(item))] };
    }),
    {
      type: 'write',
      path: installed.localSettingsPath,
      text: formatLocallyDisabled([...new Set([...kept, ...add.map(typedName)])]),
    },
  ];
}

/** What was turned off stays so under its new name. */
export function renameDisabled(installed: InstalledScope, item: Item, successor: Item): PlanAction[] {
  const change = { add: [successor], drop: [item] };
  return [
    ...(installed.isDisabledForAll(item) ? changeDisabled(installed, change) : []),
    ...(installed.isDisabledLocally(item) ? changeLocallyDisabled(installed, change) : []),
  ];
}

/** For an item that is added under a name that is turned off. */
export function noteDisabled(installed: InstalledScope, item: Item): PlanAction[] {
  if (!installed.isDisabled(item)) return [];
  const base = findDisabler(installed.lockfile.bases, item, undefined);
  const message = `${typedName(item)} is disabled${base ? ` by the base ${base.name}` : ''}, so no client gets it.`;
  const hint = base
    ? 'Only the base can enable it.'
    : `To turn it on, run ${installed.layout.command('enable', item)}.`;
  return notify({ code: 'added-disabled', severity: 'warning', message, path: '', hint });
}

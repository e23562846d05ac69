import { hasCode } from '../../../core/errors.js';
import { entryAt } from '../../../disk/files.js';
import type { Tree, TreeFile } from '../../../disk/tree.js';
import { fileOf } from '../../../disk/tree.js';
import { editJson } from '../../../format/edit-json.js';
import type { Item } from '../../../items/kinds.js';
import { MANIFESTS } from '../../../items/plugin-manifest.js';
import { AlreadyInstalledError } from '../../errors.js';
import type { InstalledScope } from '../../installed/installed-scope.js';
import { findStillNeeded } from '../../installed/needs.js';
import { exactText } from '../../patches/text-file.js';
import { type Installation, notify, type PlanAction } from '../../plan/actions.js';
import { renameDisabled } from '../../plan/disabled.js';
import type { Installer } from '../../plan/installer.js';
import { withName } from '../../plan/rename.js';
import { carryRules } from '../../plan/renamed-rules.js';

export function refuseTakenName(installed: InstalledScope, item: Item, successor: Item): void {
  const path = installed.pathOf(successor);
  if (!installed.entry(successor) && !entryAt(path)) return;
  const { layout } = installed;
  throw new AlreadyInstalledError(
    successor.name,
    path,
    `"${successor.name}" is already installed, so ${item.name} cannot take that name.`,
    `Run ${layout.command('remove', successor)} first or, if that is the one you want, ${layout.command('remove', item)}.`,
  );
}

/** The old files under the new name, so that the rename itself neither conflicts with a patch nor needs consent. */
export function underNewName(successor: Item, tree: Tree): Tree {
  try {
    return successor.kind === 'plugin'
      ? tree.map((file) => withPluginName(file, successor.name))
      : withName(successor, tree);
  } catch (error) {
    if (hasCode(error, 'cannot-rename')) return tree;
    throw error;
  }
}

function withPluginName(file: TreeFile, name: string): TreeFile {
  const text = MANIFESTS.some((path) => path === file.path) ? exactText(file) : undefined;
  const isNamed = text !== undefined && /"name"\s*:/.test(text);
  return isNamed ? fileOf(file.path, editJson(text, ['name'], name), file.kind) : file;
}

/** Installs a successor in place of `item`, whose copy `installation.status` is about. Private files move along. */
export function planMove(
  installed: InstalledScope,
  installer: Installer,
  item: Item,
  installation: Installation,
): PlanAction[] {
  const { item: successor, entry, status } = installation;
  const removal = installer
    .uninstall(item, status, false)
    .filter(
      (action) =>
        !(action.type === 'notify' && action.diagnostic.code === 'patch-dropped' && entry?.patch_digest),
    );
  return [
    ...removal,
    ...installer.install({ ...installation, isDisabled: installed.isDisabled(item) }),
    ...renameDisabled(installed, item, successor),
    ...carryRules(installed, item, successor),
    ...notify(...findStillNeeded(installed, [item])),
  ];
}

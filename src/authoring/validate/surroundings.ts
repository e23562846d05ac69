// What lies around a skill in its author's folders.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isInside } from '../../core/paths.js';
import { findRepository } from '../../disk/git-view.js';
import { foldersUpward } from '../../disk/paths.js';
import { SKILL_FILE } from '../../format/skill.js';
import { KINDS } from '../../items/kinds.js';
import { findManifest } from '../../items/plugin.js';
import { MARKETPLACE } from '../../sources/plugins.js';

/** The nearest folder that is, or may be, a plugin. A marketplace can make a plugin of any folder below it. */
export function findPluginAround(dir: string): string | undefined {
  return [...foldersUpward(dir)].find((folder) => {
    const isInstalled =
      basename(dirname(dirname(folder))) === '.agents' &&
      Object.values<string>(KINDS.plugin.folders).includes(basename(dirname(folder)));
    return isInstalled || findManifest(folder) !== undefined || existsSync(join(folder, MARKETPLACE));
  });
}

/** Where a path that the skill lacks does exist, if it is taken from a folder above, in the same repository. */
export function findAround(dir: string, path: string): string | undefined {
  const top = findRepository(dir) ?? findPluginAround(dir) ?? dirname(dir);
  const above = [...foldersUpward(dirname(dir))].filter((folder) => isInside(top, folder));
  return above.map((folder) => join(folder, path)).find(existsSync);
}

/** Whether a file outside the skill reaches its users: with its plugin, or in a sibling that `--with-needs` adds. */
export function isInstalledWith(dir: string, place: string): boolean {
  if (!existsSync(place)) return false;
  const plugin = findPluginAround(dir);
  if (plugin && isInside(plugin, place)) return true;
  return [...foldersUpward(place)].some(
    (folder) => !isInside(folder, dir) && existsSync(join(folder, SKILL_FILE)),
  );
}

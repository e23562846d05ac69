// Where clients keep the plugins that they load.
import { basename, dirname, join, resolve, sep } from 'node:path';
import { isRecord } from '../core/records.js';
import { folderEntries } from '../disk/files.js';
import { asText, valueAt } from './hook-protocol.js';
import type { ClientPlaces, PluginFolder } from './profile.js';

const MARKETPLACE_FILES = [
  '.claude-plugin/marketplace.json',
  '.github/plugin/marketplace.json',
  'marketplace.json',
];

/** The entries that lie exactly `depth` levels below a folder. */
export function listAtDepth(folder: string, depth: number): string[] {
  if (depth === 0) return [folder];
  return folderEntries(folder)
    .filter((entry) => !entry.isFile())
    .flatMap(({ name }) => listAtDepth(folder + sep + name, depth - 1));
}

/** A cache with a folder for each marketplace, plugin and version. */
export function listVersionedPlugins(cache: string): PluginFolder[] {
  return listAtDepth(cache, 3).map((dir) => ({ dir, name: basename(dirname(dir)) }));
}

export function readMarketplaceEntry(
  marketplace: string,
  name: string,
  { peekJson }: ClientPlaces,
): Record<string, unknown> | undefined {
  return MARKETPLACE_FILES.flatMap((file) => peekJson(join(marketplace, file)).plugins)
    .filter(isRecord)
    .find((entry) => entry.name === name);
}

/** The plugins that settings enable from a marketplace that is a folder. Clients load those in place. */
export function findPluginsInPlace(
  settingsPaths: readonly string[],
  root: string,
  places: ClientPlaces,
  known: Record<string, unknown> = {},
): PluginFolder[] {
  const settings = settingsPaths.map(places.peekJson);
  const marketplaces = [known, ...settings.map(({ extraKnownMarketplaces }) => extraKnownMarketplaces)];
  const enabled = settings.flatMap(({ enabledPlugins }) => Object.entries(enabledPlugins ?? {}));
  return enabled.flatMap(([id, isOn]) => {
    const [name = '', marketplace = ''] = id.split('@');
    const paths = marketplaces.map((all) => asText(valueAt(all, marketplace, 'source', 'path')));
    return (isOn ? paths.filter(Boolean) : []).flatMap((path) => {
      const entry = readMarketplaceEntry(resolve(root, path), name, places);
      return typeof entry?.source === 'string' ? { dir: resolve(root, path, entry.source), name, entry } : [];
    });
  });
}

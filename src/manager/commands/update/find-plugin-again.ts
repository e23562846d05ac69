import { posix } from 'node:path';
import type { Diagnostic } from '../../../core/diagnostic.js';
import { groupBy } from '../../../core/lists.js';
import { slugOf } from '../../../format/names.js';
import { foldersAround } from '../../../items/listing.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { listedAt, plainPath } from '../../../sources/item-files.js';
import { oncePerSnapshot } from '../../../sources/per-snapshot.js';
import { asSourceItem } from '../../../sources/plugin-index.js';
import type { Plugins } from '../../../sources/plugins.js';
import { MARKETPLACE, readPlugins } from '../../../sources/plugins.js';
import type { Snapshot } from '../../../sources/source.js';
import type { SourceItem } from '../../../sources/source-item.js';
import type { Outdated } from './outdated.js';
import { explainLoss } from './successor.js';

interface Offered {
  readonly byName: ReadonlyMap<string, Plugins['all']>;
  readonly diagnostics: readonly Diagnostic[];
}

const readOffered = oncePerSnapshot(async (snapshot): Promise<Offered> => {
  const diagnostics: Diagnostic[] = [];
  const { all } = await readPlugins(snapshot, { diagnostics });
  return { byName: groupBy(all, (plugin) => slugOf(plugin.name)), diagnostics };
});

/** Finds a locked plugin in a newer snapshot: in a marketplace around it, or by its manifest. */
export async function findPluginAgain(
  outdated: Outdated,
  snapshot: Snapshot,
  fetcher: Fetcher,
): Promise<SourceItem> {
  const { item, entry } = outdated;
  const path = plainPath(entry.path);
  const at = (folder: string): Snapshot => ({
    ...snapshot,
    origin: { ...snapshot.origin, path: folder || undefined },
  });
  const { name } = item;
  // Its entry is in another source, which is not asked again.
  if (entry.declared?.marketplace !== undefined && listedAt(snapshot, path).length > 0) {
    const pointer = {
      type: 'plugin',
      name,
      description: '',
      locator: snapshot.origin,
      declared: entry.declared,
    } as const;
    const [plugin] = (await readPlugins(at(path), fetcher, pointer)).all;
    if (plugin) return { ...asSourceItem(snapshot, plugin), declared: entry.declared };
  }
  const markets = [path, ...foldersAround(path)].filter(
    (folder) => listedAt(snapshot, posix.join(folder, MARKETPLACE)).length > 0,
  );
  // Other entries' faults are of no concern here.
  const faults: Diagnostic[] = [];
  for (const root of new Set([...markets.toReversed(), path, ''])) {
    const { byName, diagnostics } = await readOffered(at(root));
    faults.push(...diagnostics);
    const namesakes = byName.get(name) ?? [];
    const plugin =
      namesakes.find(({ folder }) => folder === path) ??
      namesakes.find(({ isListed }) => isListed || namesakes.length === 1);
    if (plugin) return asSourceItem(at(root), plugin);
  }
  throw await explainLoss(outdated, fetcher, faults[0]?.message);
}

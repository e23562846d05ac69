import { slugOf } from '../format/names.js';
import { reasonToPassOver } from '../items/finder.js';
import type { ItemKind } from '../items/kinds.js';
import { askedPath, findCandidates, findLinkedSkills } from './candidates.js';
import { asSourceItem } from './plugin-index.js';
import { readPlugins } from './plugins.js';
import type { Snapshot } from './source.js';
import { readSourceItem, type SourceItem } from './source-item.js';

/**
 * The items of a kind that taking all of a snapshot would install, less those at `knownPaths`. It fetches only
 * definitions and manifests, and reports nothing.
 */
export async function fetchOffered(
  snapshot: Snapshot,
  kind: ItemKind,
  knownPaths: readonly (string | undefined)[] = [],
): Promise<SourceItem[]> {
  const quiet = { diagnostics: [] };
  if (kind === 'plugin') {
    // Several plugins may share one folder, so a path does not tell which are known.
    const { own } = await readPlugins(snapshot, quiet);
    return [...own.values()]
      .map((plugin) => asSourceItem(snapshot, plugin))
      .filter((item) => item.definition);
  }
  const known = new Set(knownPaths.map((path) => path ?? ''));
  const linked = kind === 'skill' ? await findLinkedSkills(snapshot, askedPath(snapshot)) : [];
  const candidates = [...findCandidates(snapshot, kind), ...linked].filter(
    ({ path, isIncidental }) => !isIncidental && !known.has(path),
  );
  if (candidates.length === 0) return [];
  const [plugins, items] = await Promise.all([
    readPlugins(snapshot, quiet),
    Promise.all(candidates.map((candidate) => readSourceItem(snapshot, kind, candidate))),
  ]);
  return items.filter(
    ({ candidate, definition }) =>
      definition && !reasonToPassOver(candidate.found, definition.frontmatter) && plugins.counts(candidate),
  );
}

/** The names of those, and of the items in a site's index. */
export async function fetchOfferedNames(
  snapshot: Snapshot,
  kind: ItemKind,
  knownPaths: readonly (string | undefined)[],
): Promise<string[]> {
  const indexed =
    snapshot.pointers?.filter(({ type }) => type === kind).map(({ name }) => slugOf(name)) ?? [];
  const items = await fetchOffered(snapshot, kind, knownPaths);
  return [...new Set([...indexed, ...items.map(({ name }) => name)])].sort();
}

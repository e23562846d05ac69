import { IndexBuilder } from '../search/build-index.js';
import { searchTexts } from '../search/fields.js';
import { Ranker } from '../search/ranker.js';
import type { Subagent } from '../subagents/subagent.js';
import { Searcher } from './searcher.js';
import type { CatalogSkill, SearchableStore, SkillStore } from './types.js';

/** A host's store may be remote, so skills are loaded in parallel, but not all at once. */
const LOADS_AT_ONCE = 32;

/** Many sessions may share one store, and so one index. */
const views = new WeakMap<SkillStore, SearchableStore>();

/** The store itself if it can search; otherwise a view of it that searches in memory. */
export function withSearch(store: SkillStore): SearchableStore {
  if (canSearch(store)) return store;
  const known = views.get(store);
  if (known) return known;
  const searcher = storeSearcher(store);
  const view: SearchableStore = {
    get skills(): readonly CatalogSkill[] {
      return store.skills;
    },
    roots: store.roots,
    find: (name) => store.find(name),
    load: (name) => store.load(name),
    readResource: (name, path) => store.readResource(name, path),
    search: (query, options) => searcher.search(query, options),
  };
  views.set(store, view);
  return view;
}

function canSearch(store: SkillStore): store is SearchableStore {
  return store.search !== undefined;
}

/** Searches any store in memory. A skill that fails to load is still found by its name and description. */
function storeSearcher(store: SkillStore): Searcher {
  return new Searcher(store, async (skills) => {
    const builder = new IndexBuilder();
    for (let start = 0; start < skills.length; start += LOADS_AT_ONCE) {
      const batch = skills.slice(start, start + LOADS_AT_ONCE);
      const loads = await Promise.allSettled(batch.map(async ({ name }) => store.load(name)));
      for (const [at, skill] of batch.entries()) {
        const load = loads[at];
        builder.add(null, searchTexts(skill, load?.status === 'fulfilled' ? load.value.body : ''));
      }
    }
    return builder.finish();
  });
}

/** Ranks subagents as skills are, by their names and descriptions. */
export function searchSubagents(subagents: readonly Subagent[], query: string, limit: number): Subagent[] {
  const builder = new IndexBuilder();
  for (const subagent of subagents) builder.add(null, searchTexts(subagent));
  return new Ranker(subagents, builder.finish()).rank(query, limit, () => true).map(({ item }) => item);
}

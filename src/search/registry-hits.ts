import type { SkillMetadata } from '../format/skill.js';
import { IndexBuilder } from './build-index.js';
import { searchTexts } from './fields.js';
import { type Ranked, Ranker } from './ranker.js';

type Summary = Pick<SkillMetadata, 'name' | 'description' | 'whenToUse'>;

/**
 * Ranks a catalog's hits together with the skills that registries offer. A registry has no bodies, so in one index
 * its skills would lose to installed ones that fit less well. The two kinds are therefore compared by name and
 * description, and the installed hits are scaled so that the first has the best such score among them.
 */
export function rankWithRegistries<Installed extends Summary, Offered extends Summary>(
  hits: readonly Ranked<Installed>[],
  offered: readonly Offered[],
  query: string,
  limit: number,
): Ranked<Installed | Offered>[] {
  const installed = new Set<Summary>(hits.map(({ item }) => item));
  const items = [...hits.map(({ item }) => item), ...offered];
  const builder = new IndexBuilder();
  for (const item of items) builder.add(null, searchTexts(item));
  const bySummary = new Ranker(items, builder.finish()).rank(query, limit + hits.length, () => true);
  const fromRegistries = bySummary.filter(({ item }) => !installed.has(item)).slice(0, limit);
  const [first] = hits;
  const last = fromRegistries.at(-1);
  if (!first || !last) return [...hits, ...fromRegistries];
  // If only their bodies match, the installed hits come last.
  const firstScore = bySummary.find(({ item }) => installed.has(item))?.score ?? last.score / 2;
  const scaled = hits.map((hit) => ({ ...hit, score: firstScore * (hit.score / first.score) }));
  return [...scaled, ...fromRegistries].sort((a, b) => b.score - a.score).slice(0, limit);
}

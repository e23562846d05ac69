import { SkillkeepError } from '../core/errors.js';
import { checkLimit } from '../core/limits.js';
import { CALLBACK, checkOptions, FLAG, NUMBER } from '../core/options.js';
import type { SearchIndex } from '../search/postings.js';
import { Ranker } from '../search/ranker.js';
import type { CatalogSkill, SearchHit, SearchOptions, SkillStore } from './types.js';

/** Indexes skills, copying from the earlier index what has not changed. */
export type Indexer = (skills: readonly CatalogSkill[], earlier?: SearchIndex) => Promise<SearchIndex>;

const DEFAULT_LIMIT = 10;

/** Searches a store, indexing it on first use and again after each change. */
export class Searcher {
  readonly #store: Pick<SkillStore, 'skills'>;
  readonly #indexer: Indexer;
  #index?: SearchIndex;
  #current?: { readonly skills: readonly CatalogSkill[]; readonly ranker: Promise<Ranker<CatalogSkill>> };

  constructor(store: Pick<SkillStore, 'skills'>, indexer: Indexer) {
    this.#store = store;
    this.#indexer = indexer;
  }

  async search(query: string, options: SearchOptions = {}): Promise<SearchHit[]> {
    checkOptions('search', options, { limit: NUMBER, filter: CALLBACK, includeHidden: FLAG });
    const { limit = DEFAULT_LIMIT, filter, includeHidden } = options;
    if (!(limit >= 0)) {
      throw new SkillkeepError(
        'invalid-limit',
        `A search cannot give ${limit} hits.`,
        'Set "limit" to 0 or more.',
      );
    }
    const { skills } = this.#store;
    if (this.#current?.skills !== skills) this.#current = { skills, ranker: this.#buildRanker(skills) };
    const isWanted = (skill: CatalogSkill): boolean =>
      (includeHidden || skill.modelInvocable) && (filter?.(skill) ?? true);
    return (await this.#current.ranker).rank(query, limit, isWanted).map(({ item: skill, ...rest }) => ({
      name: skill.name,
      description: skill.description,
      ...rest,
      skill,
    }));
  }

  async #buildRanker(skills: readonly CatalogSkill[]): Promise<Ranker<CatalogSkill>> {
    checkLimit('catalogSkills', skills.length, 'The list of skills');
    const index = await this.#indexer(skills, this.#index);
    this.#index = index;
    return new Ranker(skills, index);
  }
}

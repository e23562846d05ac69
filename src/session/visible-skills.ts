import type { CatalogSkill, LoadedSkill, SearchableStore, SearchHit } from '../catalog/types.js';
import { SkillkeepError } from '../core/errors.js';
import type { Policy } from '../policy/types.js';
import { findSkill, ruleNames } from './skill-names.js';
import type { SessionOptions } from './types.js';

/** A store without the skills that one session may not use. Every part of the session reads skills through it. */
export interface VisibleSkills extends SearchableStore {
  withheld(): CatalogSkill[];
  /** What keeps out a skill that the whole store has. */
  withheldBy(name: string): 'filter' | 'policy' | undefined;
}

export function visibleSkills(
  store: SearchableStore,
  filter: SessionOptions['filter'],
  { deniesSkill }: Policy,
): VisibleSkills {
  const obstacle = (skill: CatalogSkill | undefined): 'filter' | 'policy' | undefined => {
    if (!skill) return undefined;
    if (filter && !passes(filter, skill)) return 'filter';
    return deniesSkill && ruleNames(store, skill).some(deniesSkill) ? 'policy' : undefined;
  };
  const requireVisible = (name: string): void => {
    if (!obstacle(store.find(name))) return;
    throw new SkillkeepError('unknown-skill', `There is no skill named "${name}".`, 'Carry on without it.');
  };
  let latest: { all: readonly CatalogSkill[]; visible: readonly CatalogSkill[] } | undefined;
  return {
    get skills(): readonly CatalogSkill[] {
      const all = store.skills;
      if (!filter && !deniesSkill) return all;
      if (latest?.all !== all) {
        const visible = all.filter((skill) => !obstacle(skill));
        // Listings are cached by the array, so sessions that see every skill keep sharing one.
        latest = { all, visible: visible.length === all.length ? all : visible };
      }
      return latest.visible;
    },
    withheld: () => (filter || deniesSkill ? store.skills.filter(obstacle) : []),
    withheldBy: (name) => obstacle(findSkill(store, name)),
    find(name): CatalogSkill | undefined {
      const skill = store.find(name);
      return obstacle(skill) ? undefined : skill;
    },
    async load(name): Promise<LoadedSkill> {
      requireVisible(name);
      return store.load(name);
    },
    async readResource(name, path): Promise<Uint8Array> {
      requireVisible(name);
      return store.readResource(name, path);
    },
    async search(query, options): Promise<SearchHit[]> {
      const isWanted = (skill: CatalogSkill): boolean =>
        !obstacle(skill) && (options?.filter?.(skill) ?? true);
      const hits = await store.search(query, { ...options, filter: isWanted });
      // A host's own search may ignore the filter.
      return hits.filter(({ name }) => !obstacle(store.find(name)));
    },
  };
}

/** A promise counts as true, so an async filter would give everyone every skill. */
function passes(filter: (skill: CatalogSkill) => unknown, skill: CatalogSkill): boolean {
  const answer = filter(skill);
  if (!(answer instanceof Promise)) return Boolean(answer);
  const hint = "Look up the user's skills first, and pass a function that answers at once.";
  throw new SkillkeepError('invalid-option', '"filter" returned a promise.', hint);
}

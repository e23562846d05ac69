import { estimateTokenCount } from 'tokenx';
import type { CatalogSkill, SkillStore } from '../../catalog/types.js';
import { SkillkeepError } from '../../core/errors.js';
import { byName } from '../../core/order.js';
import type { SkillMetadata } from '../../format/skill.js';
import { canonicalName } from '../skill-names.js';
import { escapeAttribute } from './markup.js';
import { catalogEntry, renderCatalog, renderPartialCatalog, shortened } from './render.js';

export interface ListingOptions {
  /** The most estimated tokens that the listing may add to the system prompt. Default: 4,000. */
  readonly budget?: number;
  /** Names of the skills to keep in the listing longest. */
  readonly pinned?: readonly string[];
}

/** The skills' part of a system prompt, with the number of skills listed whole, shortened, by name only and not at all. */
export interface Listing {
  readonly text: string;
  readonly whole: number;
  readonly shortened: number;
  readonly named: number;
  readonly omitted: number;
}

export const DEFAULT_BUDGET = 4000;

/** The lengths to which descriptions are cut, tried in order. If none fits, only names are listed. */
export const DESCRIPTION_LENGTHS = [Number.POSITIVE_INFINITY, 400, 200, 100];
const SCOPES = ['project', 'user', 'bundled'];
const MOST_LISTINGS_KEPT = 16;

const listings = new WeakMap<readonly CatalogSkill[], Map<string, Listing>>();

/** An estimate of the tokens that a skill's entry adds to every request. */
export function listingTokens(skill: Pick<SkillMetadata, 'name' | 'description'>): number {
  return estimateTokenCount(catalogEntry(skill));
}

/** Whether the model knows of the skill from the start. */
function isListed(skill: CatalogSkill): boolean {
  return skill.modelInvocable && !skill.paths;
}

export function buildListing(store: Pick<SkillStore, 'skills' | 'find'>, options: ListingOptions): Listing {
  const { skills } = store;
  const { budget = DEFAULT_BUDGET } = options;
  const pinned = (options.pinned ?? []).map((name) => canonicalName(store, name));
  if (!(budget >= 0)) {
    const hint = 'Give a number of tokens, or Infinity to list every skill.';
    throw new SkillkeepError('invalid-budget', `The budget ${budget} is not 0 or more.`, hint);
  }
  const known = listings.get(skills) ?? new Map<string, Listing>();
  const key = [budget, ...pinned].join('\0');
  const listing = known.get(key) ?? fit(skills.filter(isListed), budget, new Set(pinned));
  if (known.size >= MOST_LISTINGS_KEPT) known.clear();
  listings.set(skills, known.set(key, listing));
  return listing;
}

function fit(skills: readonly CatalogSkill[], budget: number, pinned: ReadonlySet<string>): Listing {
  if (costUpTo(budget, skills, listingTokens) <= budget) {
    const text = renderCatalog(skills);
    const listing = { text, whole: skills.length, shortened: 0, named: 0, omitted: 0 };
    if (estimateTokenCount(text) <= budget) return listing;
  }
  const tiers = [
    skills.filter(({ name }) => pinned.has(name)),
    ...SCOPES.map((scope) => skills.filter((skill) => skill.scope === scope && !pinned.has(skill.name))),
  ];
  const frame = renderPartialCatalog([{ name: '', description: '' }], [''], skills.length);
  const { described, names } = fill(tiers, budget - estimateTokenCount(frame));
  const omitted = skills.length - described.length - names.length;
  const entries = described.map(([skill, most]) => shortened(skill, most));
  const whole = entries.filter((entry, index) => entry === described[index]?.[0]).length;
  const partial = renderPartialCatalog(entries.sort(byName), names.sort(), omitted);
  return {
    text: omitted < skills.length || estimateTokenCount(partial) <= budget ? partial : '',
    whole,
    shortened: entries.length - whole,
    named: names.length,
    omitted,
  };
}

/** Gives each tier the longest descriptions that fit all of its skills, but none longer than the tier before got. */
function fill(
  tiers: readonly (readonly CatalogSkill[])[],
  tokens: number,
): { described: [skill: CatalogSkill, most: number][]; names: string[] } {
  const described: [CatalogSkill, number][] = [];
  const names: string[] = [];
  let steps = DESCRIPTION_LENGTHS;
  let left = tokens;
  for (const tier of tiers) {
    const costAt = (most: number): number =>
      costUpTo(left, tier, (skill) => listingTokens(shortened(skill, most)));
    const step = steps.find((most) => costAt(most) <= left);
    steps = steps.filter((most) => step !== undefined && most <= step);
    if (step !== undefined) {
      left -= costAt(step);
      for (const skill of tier) described.push([skill, step]);
      continue;
    }
    for (const { name } of tier) {
      left -= estimateTokenCount(`${escapeAttribute(name)}, `);
      if (left < 0) return { described, names };
      names.push(name);
    }
  }
  return { described, names };
}

/** Adds up the items' costs, and stops once past `most`, so that a huge catalog costs no more than a small one. */
export function costUpTo<Item>(most: number, items: readonly Item[], costOf: (item: Item) => number): number {
  let total = 0;
  for (const item of items) {
    total += costOf(item);
    if (total > most) break;
  }
  return total;
}

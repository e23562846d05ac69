import type { CatalogSkill, SearchableStore } from '../catalog/types.js';
import { SkillkeepError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import { MOST_PROMOTIONS_SHOWN, skillsOpenedBy } from './gates.js';
import { listingOf } from './listing.js';
import { catalogEntry, renderEntries, renderHints, renderPromotion, shortened } from './render.js';
import type { Context, State } from './state.js';
import { SEARCH_TOOL } from './tool-definition.js';

const MOST_HINTS = 3;
const HINT_CHARACTERS = 200;
const MOST_HITS = 8;
const HIT_CHARACTERS = 500;
const MOST_NAMES_OFFERED = 40;

/** Which skills the model knows of, and how it learns of more. */
export class Disclosure {
  readonly #catalog: SearchableStore;
  readonly #context: Context;
  readonly #state: State;

  constructor(context: Context) {
    this.#catalog = context.options.catalog;
    this.#context = context;
    this.#state = context.state;
  }

  prompt(): string {
    this.#state.prompt ??= listingOf(this.#catalog.skills, this.#context.options).text;
    return this.#state.prompt;
  }

  /** Whether the prompt leaves something out, for its budget or because the catalog has changed since. */
  needsSearch(): boolean {
    if (this.#context.options.stateless) return true;
    const { text, shortened, named, omitted } = listingOf(this.#catalog.skills, this.#context.options);
    const { prompt = text, promoted } = this.#state;
    return shortened + named + omitted > 0 || text !== prompt || promoted.size > MOST_PROMOTIONS_SHOWN;
  }

  isInPlay({ name, modelInvocable, paths }: CatalogSkill): boolean {
    const { promoted, requested, loads } = this.#state;
    const isOpen =
      !paths || promoted.has(name) || loads.has(name) || this.#context.options.stateless === true;
    return requested.has(name) || (modelInvocable && isOpen);
  }

  /** The same for a hidden skill and for one that does not exist. */
  unknownSkill(name: string): SkillkeepError {
    const names = this.#catalog.skills.filter((skill) => this.isInPlay(skill)).map((skill) => skill.name);
    const choice = names.length > 0 ? `The skills are: ${names.join(', ')}.` : 'No skill can be loaded now.';
    const hint = names.length > MOST_NAMES_OFFERED ? `Take a name from ${this.#sources()}.` : choice;
    const suggestion = didYouMean(name.slice(0, 200), names);
    return new SkillkeepError('unknown-skill', `There is no skill named "${name}".`, suggestion + hint);
  }

  /** Brings into play the skills that the file opens, and gives those that were not in play before. */
  promote(path: string): CatalogSkill[] {
    const root = this.#context.options.policy.cwd;
    const skills = skillsOpenedBy(this.#catalog.skills, path, root).filter((skill) => !this.isInPlay(skill));
    for (const { name } of skills) this.#state.promoted.add(name);
    if (skills.length > 0) this.#context.emit({ type: 'promotion', skills, path });
    return skills;
  }

  announcement(promoted: readonly CatalogSkill[]): string {
    const text = renderPromotion(promoted.slice(0, MOST_PROMOTIONS_SHOWN));
    const more = promoted.length - MOST_PROMOTIONS_SHOWN;
    return more > 0 ? `${text} Another ${more} came into play, which \`${SEARCH_TOOL}\` finds.` : text;
  }

  /** After compaction: announces the promoted skills that are not loaded, and lets hints repeat. */
  again(): string {
    const { hinted, promoted, loads } = this.#state;
    hinted.clear();
    return this.announcement(
      [...promoted].flatMap((name) => (!loads.get(name)?.by && this.#catalog.find(name)) || []),
    );
  }

  async search(query: string): Promise<string> {
    const filter = (skill: CatalogSkill): boolean => this.isInPlay(skill);
    const hits = await this.#catalog.search(query, { limit: MOST_HITS, filter });
    if (hits.length === 0) return 'No skill matches. Try other words, or carry on without a skill.';
    return renderEntries(hits.map((hit) => shortened(hit, HIT_CHARACTERS)));
  }

  /** Suggests, once each, skills that fit the message and that the model has no description of. */
  async hints(message: string): Promise<string> {
    if (!this.needsSearch()) return '';
    const { hinted, loads } = this.#state;
    const filter = (skill: CatalogSkill): boolean => this.isInPlay(skill);
    const hits = await this.#catalog.search(message, { limit: MOST_HINTS, filter });
    const fresh = hits.filter(
      (hit) =>
        hit.fits &&
        !hinted.has(hit.name) &&
        !loads.get(hit.name)?.inContext &&
        !this.prompt().includes(catalogEntry(hit)),
    );
    for (const { name } of fresh) hinted.add(name);
    return renderHints(fresh.map((hit) => shortened(hit, HINT_CHARACTERS)));
  }

  #sources(): string {
    return this.needsSearch() ? `the listing, or find one with \`${SEARCH_TOOL}\`` : 'the listing';
  }
}

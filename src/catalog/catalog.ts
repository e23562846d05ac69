import type { Diagnostic } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import {
  checkOptions,
  checkValue,
  FLAG,
  LIST,
  OBJECT,
  type OptionTypes,
  oneOf,
  TEXT,
  TEXTS,
} from '../core/options.js';
import { byName } from '../core/order.js';
import { didYouMean } from '../core/suggest.js';
import { nameIndex } from '../items/names.js';
import { findPlaces, PLACE_OPTIONS, type PlaceOptions, type Places } from '../project/places.js';
import { scopesInReach } from '../project/scope.js';
import { catalogSearcher } from './catalog-searcher.js';
import { type DiscoveryOptions, discover, skillNames } from './discover.js';
import type { CatalogEntry } from './entries.js';
import { lostSkillWarnings } from './lost-skills.js';
import { chooseRoots, type Root } from './roots.js';
import type { Searcher } from './searcher.js';
import type { Catalog, CatalogSkill, LoadedSkill, SearchHit, SearchOptions } from './types.js';

export interface CatalogOptions extends DiscoveryOptions, PlaceOptions {}

export const CATALOG_OPTIONS: OptionTypes<CatalogOptions> = {
  roots: LIST,
  skills: LIST,
  folders: TEXTS,
  bundled: FLAG,
  untrusted: TEXTS,
  reservedNames: TEXTS,
  cache: FLAG,
  ...PLACE_OPTIONS,
};

const STANDING = { scope: oneOf('project', 'user', 'bundled'), untrusted: FLAG };

/** A misspelt `untrusted` in an entry would trust its skills. */
function checkEntries({ roots = [], skills = [] }: CatalogOptions): void {
  for (const root of roots.filter((each) => typeof each !== 'string')) {
    checkOptions('An entry of "roots"', root, { path: TEXT, ...STANDING });
    checkValue('path', root.path, TEXT);
  }
  for (const skill of skills.filter((each) => typeof each !== 'string')) {
    checkOptions('An entry of "skills"', skill, { text: TEXT, files: OBJECT, ...STANDING });
  }
}

/**
 * Finds skills and reads their frontmatter. A bad file becomes a diagnostic, and the rest still load.
 *
 * @example
 * const catalog = await loadCatalog({ roots: ['skills'] });
 * const { body } = await catalog.load('pdf');
 */
export async function loadCatalog(options: CatalogOptions = {}): Promise<Catalog> {
  checkOptions('loadCatalog', options, CATALOG_OPTIONS);
  checkEntries(options);
  const catalog = new DiscoveredCatalog(options);
  await catalog.reload();
  return catalog;
}

class DiscoveredCatalog implements Catalog {
  skills: readonly CatalogSkill[] = [];
  diagnostics: readonly Diagnostic[] = [];
  untrusted = false;
  readonly roots: readonly string[];
  readonly settingsFiles: readonly string[];
  readonly #options: CatalogOptions;
  readonly #places: Places;
  readonly #roots: readonly Root[];
  #entries: ReadonlyMap<string, CatalogEntry> = new Map();
  #byAnyName?: ReadonlyMap<string, CatalogEntry>;
  #plugins: ReadonlySet<string> = new Set();
  #searcher?: Searcher;

  constructor(options: CatalogOptions) {
    this.#options = options;
    this.#places = findPlaces(options);
    this.#roots = chooseRoots(options, this.#places);
    this.roots = this.#roots.map(({ path }) => path);
    const scopes = options.roots ? [] : scopesInReach(this.#places);
    this.settingsFiles = scopes.map(({ settingsPath }) => settingsPath);
  }

  async reload(): Promise<void> {
    const { entries, diagnostics } = await discover(this.#roots, this.#options, this.#places);
    this.#entries = entries;
    this.#byAnyName = undefined;
    this.skills = Array.from(entries.values(), ({ skill }) => skill).sort(byName);
    this.#plugins = new Set(this.skills.flatMap(({ plugin }) => plugin?.name ?? []));
    const lost = lostSkillWarnings(
      { skills: this.skills, diagnostics },
      this.#roots,
      this.#options,
      this.#places,
    );
    this.diagnostics = [...diagnostics, ...lost];
    this.untrusted = this.skills.some(({ untrusted }) => untrusted);
  }

  find(name: string): CatalogSkill | undefined {
    return this.#findEntry(name)?.skill;
  }

  async load(name: string): Promise<LoadedSkill> {
    const entry = this.#entry(name);
    const { restrict } = entry.skill;
    return { ...(await entry.load()), ...(restrict && { restrict }) };
  }

  async readResource(name: string, path: string): Promise<Uint8Array> {
    return this.#entry(name).readResource(path);
  }

  async search(query: string, options?: SearchOptions): Promise<SearchHit[]> {
    const cacheDir = this.#options.cache === false ? undefined : this.#places.cacheDir;
    this.#searcher ??= catalogSearcher(this, (name) => this.#entry(name), cacheDir);
    return this.#searcher.search(query, options);
  }

  /** A declared name wins over another skill's folder of that name. */
  #findEntry(name: string): CatalogEntry | undefined {
    const declared = this.#entries.get(name);
    if (declared) return declared;
    this.#byAnyName ??= nameIndex(this.#entries.values(), ({ skill }) => skillNames(skill));
    return this.#byAnyName.get(name) ?? this.#findInPlugin(name);
  }

  /** A plugin's skills also call each other by their bare names. That holds while only one plugin has the name. */
  #findInPlugin(name: string): CatalogEntry | undefined {
    const found = [...this.#plugins].flatMap((plugin) => this.#byAnyName?.get(`${plugin}:${name}`) ?? []);
    return found.length === 1 ? found[0] : undefined;
  }

  #entry(name: string): CatalogEntry {
    const entry = this.#findEntry(name);
    if (entry) return entry;
    const hint = `${didYouMean(name, this.#entries.keys())}"skillkeep list" shows every skill.`;
    throw new SkillkeepError('unknown-skill', `There is no skill named "${name}".`, hint);
  }
}

import type { Diagnostic } from '../core/diagnostic.js';
import type { Skill, SkillLimits, SkillMetadata } from '../format/skill.js';
import type { SearchMatch } from '../search/ranker.js';

export type SkillScope = 'project' | 'user' | 'bundled';

export interface PluginPlace {
  readonly name: string;
  /** What the plugin's root variable stands for. */
  readonly dir: string;
}

/** Where a skill of the catalog came from. */
export interface SkillPlace {
  readonly scope: SkillScope;
  /** The SKILL.md; `memory:<name>/SKILL.md` for a skill that the host supplied. */
  readonly path: string;
  /** The skill's folder. Absent when it has none on disk. */
  readonly dir?: string;
  /** The plugin that it is a skill or a command of. */
  readonly plugin?: PluginPlace;
  /** What the setting `restrict` adds to its own restrictions. */
  readonly restrict?: readonly SkillLimits[];
  /** Whether its root is marked untrusted. Such a skill's `allowed-tools` never allow a call. */
  readonly untrusted: boolean;
}

export interface CatalogSkill extends SkillMetadata, SkillPlace {
  /**
   * The instructions, read from the file on each access, so that `renderSkill` can take a listed skill. Like
   * `resources`, it is a getter that a spread or JSON leaves out, and a host's own store need not have it.
   */
  readonly body?: string;
  /** Its other files, as sorted paths from its folder, listed on each access. */
  readonly resources?: readonly string[];
}

/** A skill with its body, as it is now. */
export interface LoadedSkill extends Skill, SkillPlace {
  /** Its other files, as sorted paths from its folder. */
  readonly resources: readonly string[];
}

export interface SearchOptions {
  /** The most hits to give. Default: 10. */
  readonly limit?: number;
  /** Searches only the skills for which this returns true. */
  readonly filter?: (skill: CatalogSkill) => boolean;
  /** Also searches skills with `disable-model-invocation`. For results that a person reads, not a model. */
  readonly includeHidden?: boolean;
}

export interface SearchHit {
  readonly name: string;
  readonly description: string;
  /** Higher is better. It compares hits of one query only. */
  readonly score: number;
  /** Whether the match is strong enough to suggest the skill unasked. */
  readonly fits: boolean;
  /** The words that matched, the highest-scoring first. */
  readonly matches: readonly SearchMatch[];
  readonly skill: CatalogSkill;
}

/** What a session needs of a catalog. A host with its own store can implement it. */
export interface SkillStore {
  /** Sorted by name. A change replaces the array, so derived data can be keyed by its identity. */
  readonly skills: readonly CatalogSkill[];
  /**
   * The folders that hold the skills. Optional: a session write-protects the folder around each skill's `dir`
   * anyway. List them to protect empty and enclosing folders too, and for an MCP server to watch them.
   */
  readonly roots?: readonly string[];
  /** May accept a skill's installed name as well as its declared one. Go by the result's `name`. */
  find(name: string): CatalogSkill | undefined;
  /** Reads the whole skill again, so that its restrictions and its body come from the same version. */
  load(name: string): Promise<LoadedSkill>;
  /** Reads a file of the skill, and nothing outside its folder. */
  readResource(name: string, path: string): Promise<Uint8Array>;
  /** Without it, the store is searched in memory, by loading each skill once. */
  search?(query: string, options?: SearchOptions): Promise<SearchHit[]>;
}

export interface SearchableStore extends SkillStore {
  /** Ranks skills by name, description, when-to-use and body, best first. */
  search(query: string, options?: SearchOptions): Promise<SearchHit[]>;
}

export interface Catalog extends SearchableStore {
  readonly diagnostics: readonly Diagnostic[];
  /** The folders that were searched, whether or not they exist, in order of precedence. */
  readonly roots: readonly string[];
  /** The settings files that can disable its skills, whether or not they exist. */
  readonly settingsFiles: readonly string[];
  /** Whether any skill came from an untrusted root. */
  readonly untrusted: boolean;
  /** Searches the roots again. */
  reload(): Promise<void>;
}

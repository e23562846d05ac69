import type { Diagnostic } from '../core/diagnostic.js';
import type { Skill, SkillMetadata } from '../format/skill.js';

export type SkillScope = 'project' | 'user' | 'bundled';

/** Where a skill of the catalog came from. */
export interface SkillPlace {
  readonly scope: SkillScope;
  /** The SKILL.md; `memory:<name>/SKILL.md` for a skill that the host supplied. */
  readonly path: string;
  /** The skill's folder. Absent when it has none on disk. */
  readonly dir?: string;
  /** It came from a root that the host does not vouch for, and never gets the trust grant. */
  readonly untrusted: boolean;
}

export interface CatalogSkill extends SkillMetadata, SkillPlace {}

/** A skill with its body, as it is now. */
export interface LoadedSkill extends Skill, SkillPlace {
  /** Its other files, as sorted paths from its folder. */
  readonly resources: readonly string[];
}

/** What a session needs of a catalog. A host with its own store can implement it. */
export interface SkillStore {
  /** Sorted by name. A change replaces the array, so derived data can be keyed by its identity. */
  readonly skills: readonly CatalogSkill[];
  find(name: string): CatalogSkill | undefined;
  /** Reads the whole skill afresh, so that its restrictions are the ones that came with its body. */
  load(name: string): Promise<LoadedSkill>;
  /** Reads a file of the skill, and nothing outside its folder. */
  readResource(name: string, path: string): Promise<Uint8Array>;
}

export interface Catalog extends SkillStore {
  readonly diagnostics: readonly Diagnostic[];
  /** The folders that were searched, whether or not they exist, in order of precedence. */
  readonly roots: readonly string[];
  /** Whether any skill came from an untrusted root. */
  readonly untrusted: boolean;
  /** Searches the roots again. */
  reload(): Promise<void>;
}

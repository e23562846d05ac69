import { basename, dirname, join, posix, relative, resolve, sep } from 'node:path';
import type { CatalogSkill, SkillStore } from '../catalog/types.js';
import { slugOf } from '../format/names.js';

/** A plugin's skills call each other `plugin:name`, and one that was installed alone answers to that too. */
export function findSkill(store: Pick<SkillStore, 'find'>, typed: string): CatalogSkill | undefined {
  const alone = /^(?!subagent:)[\w.-]+:([^:]+)$/.exec(typed)?.[1];
  return store.find(typed) ?? (alone === undefined ? undefined : store.find(alone));
}

/**
 * The skill that a path belongs to, and the path within it. `../b/notes.md` of one skill is `notes.md` of `b`, and is
 * judged and read as just that, so it reaches nothing that a call for `b` would not.
 */
export function findFileOwner(
  store: Pick<SkillStore, 'find'>,
  name: string,
  path: string,
): { name: string; path: string } {
  const skill = findSkill(store, name);
  if (!skill || path.includes('\0')) return { name, path };
  const { dir } = skill;
  const route =
    dir === undefined ? posix.normalize(path) : relative(dir, resolve(dir, path)).split(sep).join('/');
  const [, folder, rest] = /^\.\.\/(?!\.\.\/)([^/]+)\/(.+)$/.exec(route) ?? [];
  const sibling =
    folder === undefined ? undefined : store.find(skill.plugin ? `${skill.plugin.name}:${folder}` : folder);
  const isBeside = sibling?.dir === (dir && join(dirname(dir), folder ?? ''));
  return sibling && rest && isBeside ? { name: sibling.name, path: rest } : { name, path };
}

/** The name that a session records a skill under, given any name that the store accepts for it. */
export function canonicalName(store: Pick<SkillStore, 'find'>, typed: string): string {
  return findSkill(store, typed)?.name ?? typed;
}

/** What a rule may call the skill. A bare name that two plugins share means both, so that the second lifts no rule. */
export function ruleNames(store: Pick<SkillStore, 'find'>, skill: CatalogSkill): string[] {
  const { name: full, dir, plugin } = skill;
  const bare = plugin ? [full.slice(plugin.name.length + 1), ...(dir ? [basename(dir)] : [])] : [];
  const unclaimed = bare.filter((name) => (store.find(name) ?? skill).name === full);
  return [...new Set([...acceptedNames(store, skill), ...unclaimed])];
}

/** The skill's declared name, and then its installed name if that differs and the store accepts it. */
export function acceptedNames(store: Pick<SkillStore, 'find'>, { name, dir }: CatalogSkill): string[] {
  const installed = [...(dir === undefined ? [] : [basename(dir)]), slugOf(name)];
  return [...new Set([name, ...installed.filter((other) => store.find(other)?.name === name)])];
}

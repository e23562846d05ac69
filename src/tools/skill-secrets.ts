// What tools keep from the model in skills' folders: the skills that it may not use, and the user's keys in the rest.
import { basename, join, resolve } from 'node:path';
import type { CatalogSkill } from '../catalog/types.js';
import { isInside } from '../core/paths.js';
import { entryAt } from '../disk/files.js';
import { foldersUpward, portableRelative, resolveRealPath } from '../disk/paths.js';
import { SKILL_FILE } from '../format/skill.js';
import { ItemFolder } from '../items/item-folder.js';
import { type Reason, reasonByName } from '../items/roles.js';
import type { FileRules } from '../policy/types.js';
import { readKnownFiles } from '../project/install-state.js';
import type { SkillsInReach } from '../session/types.js';
import { isEnvFile } from './guarded-files.js';

/** Each call looks at every skill, and a catalog can hold thousands. */
const realFolders = new WeakMap<CatalogSkill, { own?: string; item?: string }>();

/** The skill's own folder, and that of the item which it is installed as: itself or its plugin. */
function findFolders(skill: CatalogSkill): { own?: string; item?: string } {
  const known = realFolders.get(skill);
  if (known) return known;
  const own = skill.dir && resolveRealPath(skill.dir);
  const folders = { own, item: skill.plugin ? resolveRealPath(skill.plugin.dir) : own };
  realFolders.set(skill, folders);
  return folders;
}

/** Each withheld skill's folder, or only its SKILL.md if the folder holds `cwd` or a skill that may be used. */
export function findWithheldPaths({ visible, withheld }: SkillsInReach, cwd: string): string[] {
  if (withheld.length === 0) return [];
  const inUse = [cwd, ...visible.flatMap((skill) => findFolders(skill).own ?? [])];
  const holders = new Set(inUse.flatMap((folder) => [...foldersUpward(folder)]));
  return withheld.flatMap((skill) => {
    const { own } = findFolders(skill);
    return own ? (holders.has(own) ? join(own, SKILL_FILE) : own) : [];
  });
}

/** The rules, with no reading of `withheld` paths, nor of a key or a login in a skill unless `granted` names it. */
export function withSkillSecrets(
  rules: FileRules,
  skills: SkillsInReach,
  { withheld, granted }: Record<'withheld' | 'granted', readonly string[]>,
): FileRules {
  const barred = new Set(withheld);
  const isSecret = secretTest(skills);
  const isHidden = (real: string): boolean =>
    (barred.size > 0 && [...foldersUpward(real)].some((folder) => barred.has(folder))) ||
    (isSecret(real) && !granted.includes(real));
  return {
    ...rules,
    allows: (access, file) =>
      rules.allows(access, file) && (access !== 'read' || !isHidden(resolve(file.real))),
  };
}

function isSensitive(reason: Reason | undefined): boolean {
  return reason === 'secret' || reason === 'login';
}

/** A loaded skill's files are judged by their content too. What an item ships or git tracks is nobody's secret. */
function secretTest({ visible, loaded, plugins = [] }: SkillsInReach): (real: string) => boolean {
  const itemsOf = (skills: readonly CatalogSkill[]): string[] =>
    skills.flatMap((skill) => findFolders(skill).item ?? []);
  const loadedItems = [...itemsOf(loaded), ...plugins.map((dir) => resolveRealPath(dir))];
  const opened = new Map<string, ItemFolder>();
  return (real) => {
    const holds = (item: string): boolean => isInside(item, real);
    const item =
      loadedItems.find(holds) ??
      (isSensitive(reasonByName(basename(real))) ? itemsOf(visible).find(holds) : undefined);
    // A `.env` has a mask of its own, which its readers do not stumble at.
    if (!item || isEnvFile(basename(real)) || !entryAt(real)?.isFile()) return false;
    const folder =
      opened.get(item) ??
      new ItemFolder(item, { known: readKnownFiles(item), disregard: ['ignored', 'large'] });
    opened.set(item, folder);
    return isSensitive(folder.reasonFor(portableRelative(item, real)));
  };
}

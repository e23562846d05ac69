import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { skillRoots } from '../../clients/folders.js';
import type { SkillLoad } from '../../clients/hook-protocol.js';
import { type HookClient, hookSupport } from '../../clients/profiles.js';
import { isInside } from '../../core/paths.js';
import { resolveRealPath } from '../../disk/paths.js';
import { isSkillFileName, SKILL_FILE } from '../../format/skill.js';
import type { Places } from '../../project/places.js';
import { readRestrict } from '../../project/restrict.js';
import type { ClientSkill } from './read-skill.js';
import { findInRoot, findSkillsInRoot, Lookups, readClientSkill } from './skill-roots.js';

/** It brings in the reader of plugins, which most events do without. */
const importFurther = (): Promise<typeof import('./further-skills.js')> => import('./further-skills.js');

/** For each load, the copy that the client takes or, where none wins for certain, every copy. */
export async function findClientSkills(
  loads: readonly SkillLoad[],
  client: HookClient,
  places: Places,
  lookups: Lookups = new Lookups(),
): Promise<ClientSkill[]> {
  const { firstCopyWins, commandRoots } = hookSupport(client).skills;
  const roots = loads.length > 0 ? skillRoots(client, places) : [];
  const inRoots = async (name: string): Promise<ClientSkill[]> => {
    const copies: ClientSkill[] = [];
    for (const root of roots) {
      copies.push(...(await findInRoot(root, name, client, places, lookups)));
      if (copies.length > 0 && firstCopyWins) break;
    }
    return copies;
  };
  const further = async (name: string): Promise<ClientSkill[]> =>
    (await importFurther()).findFurtherSkills(name, client, places, lookups);
  const findByName = async (name: string): Promise<ClientSkill[]> => {
    // A name with a colon is nearly always a plugin's, and a miss in a large root is slow.
    if (name.includes(':')) {
      const copies = await further(name);
      return copies.length > 0 ? copies : inRoots(name);
    }
    const copies = await inRoots(name);
    // A copy that lies deeper may be a plugin's, which does not win over a command.
    const isSettled = !commandRoots || copies.some(({ path }) => roots.includes(dirname(dirname(path))));
    return isSettled ? copies : [...copies, ...(await further(name))];
  };
  const found: ClientSkill[] = [];
  for (const { name, dir } of loads) {
    found.push(
      ...(dir === undefined
        ? await findByName(name)
        : [await readClientSkill(join(dir, SKILL_FILE), places)]),
    );
  }
  return identify(found, client, places, lookups);
}

/** Gives each skill the name that it has in every client, and what `restrict` says of it. */
async function identify(
  found: readonly ClientSkill[],
  client: HookClient,
  places: Places,
  lookups: Lookups,
): Promise<ClientSkill[]> {
  if (found.length === 0) return [];
  const skills = new Map<string, ClientSkill>();
  const { limitsOn } = lookups.once('restrict', () => readRestrict(places));
  for (const each of found) {
    const mayBePart = !each.restriction.pluginRoot && /--|[\\/]plugins[\\/]/.test(each.path);
    const skill =
      (mayBePart && (await (await importFurther()).findAsPluginPart(each.path, client, places))) || each;
    const names = { declared: skill.restriction.name, installed: skill.installedName };
    skills.set(resolveRealPath(skill.path), { ...skill, ...limitsOn(names) });
  }
  return [...skills.values()];
}

/** The client's skills among the files that a call reads. A SKILL.md elsewhere is only a file being worked on. */
export async function findSkillsAmong(
  files: readonly string[],
  client: HookClient,
  places: Places,
): Promise<ClientSkill[]> {
  const roots = skillRoots(client, places);
  const isLoadable = async (path: string): Promise<boolean> => {
    if (roots.some((root) => isInside(root, path))) return true;
    const real = resolveRealPath(path);
    const plugins = (await importFurther()).findInstalledPlugins(client, places);
    return (
      plugins.some(({ dir }) => isInside(resolveRealPath(dir), real)) ||
      roots.flatMap(findSkillsInRoot).some((skill) => resolveRealPath(skill.path) === real)
    );
  };
  const skills: ClientSkill[] = [];
  for (const path of files.filter((file) => isSkillFileName(basename(file)) && existsSync(file))) {
    if (await isLoadable(path)) skills.push(await readClientSkill(path, places));
  }
  return identify(skills, client, places, new Lookups());
}

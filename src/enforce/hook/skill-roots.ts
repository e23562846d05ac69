import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { findSkillFiles, type SkillFile } from '../../catalog/find-files.js';
import { readAll } from '../../catalog/metadata-cache.js';
import { type HookClient, hookSupport } from '../../clients/profiles.js';
import { derivedCache, fileStamp } from '../../disk/derived-cache.js';
import { looksLikePath } from '../../format/names.js';
import { SKILL_FILE } from '../../format/skill.js';
import type { Places } from '../../project/places.js';
import type { ClientSkill } from './read-skill.js';

/** By root, the files of each name. A pasted script can mention thousands of names, so a search reads a root once. */
export type RootIndexes = Map<string, Map<string, string[]>>;

export async function findInRoot(
  root: string,
  name: string,
  client: HookClient,
  places: Places,
  indexes: RootIndexes = new Map(),
): Promise<ClientSkill[]> {
  const usual = join(root, name, SKILL_FILE);
  const skill = !looksLikePath(name) && existsSync(usual) ? await readClientSkill(usual, places) : undefined;
  if (skill && (hookSupport(client).skills.matchesFolderName || skill.restriction.name === name))
    return [skill];
  const index = indexes.get(root) ?? (await indexByName(root, places));
  indexes.set(root, index);
  return Promise.all((index.get(name.toLowerCase()) ?? []).map((path) => readClientSkill(path, places)));
}

async function indexByName(root: string, places: Places): Promise<Map<string, string[]>> {
  const files = findSkillsInRoot(root);
  const readings = await readAll(root, files, places.cacheDir);
  const paths = new Map<string, string[]>();
  for (const [index, { path }] of files.entries()) {
    const name = (
      readings[index]?.metadata ?? (await readClientSkill(path, places)).restriction
    ).name.toLowerCase();
    paths.set(name, [...(paths.get(name) ?? []), path]);
  }
  return paths;
}

export function findSkillsInRoot(path: string): SkillFile[] {
  return findSkillFiles({ path, scope: 'project', untrusted: false });
}

/** The YAML parser takes longer to load than all else that a hook does, so what it gave is cached. */
export async function readClientSkill(path: string, { cacheDir }: Places): Promise<ClientSkill> {
  const stats = statSync(path, { throwIfNoEntry: false });
  const stamp = stats && fileStamp(stats);
  const cache = derivedCache<{ stamp: string; skill: ClientSkill }>(cacheDir, 'client-skill', path);
  const known = cache.read();
  if (known && known.stamp === stamp) return known.skill;
  const { readSkillFile } = await import('./read-skill.js');
  const skill = readSkillFile(path);
  if (stamp !== undefined && !skill.fault) cache.write({ stamp, skill });
  return skill;
}

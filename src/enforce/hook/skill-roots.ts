import { existsSync, readdirSync, type Stats, statSync } from 'node:fs';
import { join } from 'node:path';
import { findSkillFiles, type SkillFile } from '../../catalog/find-files.js';
import { readAll } from '../../catalog/metadata-cache.js';
import { type HookClient, hookSupport } from '../../clients/profiles.js';
import { derivedCache, fileStamp } from '../../disk/derived-cache.js';
import { ifExists } from '../../disk/files.js';
import { looksLikePath } from '../../format/names.js';
import { SKILL_FILE } from '../../format/skill.js';
import type { Places } from '../../project/places.js';
import type { ClientSkill } from './read-skill.js';

/** What one search has read. A pasted script or a setting can give thousands of names, and each needs the same. */
export class Lookups {
  readonly #known = new Map<string, unknown>();

  once<Value>(key: string, read: () => Value): Value {
    if (!this.#known.has(key)) this.#known.set(key, read());
    return this.#known.get(key) as Value;
  }
}

export async function findInRoot(
  root: string,
  name: string,
  client: HookClient,
  places: Places,
  lookups: Lookups = new Lookups(),
): Promise<ClientSkill[]> {
  const usual = join(root, name, SKILL_FILE);
  const skill = !looksLikePath(name) && existsSync(usual) ? await readClientSkill(usual, places) : undefined;
  if (skill && (hookSupport(client).skills.matchesFolderName || skill.restriction.name === name))
    return [skill];
  const index = await lookups.once(`root ${root}`, () => indexByName(root, places));
  return Promise.all((index.get(name.toLowerCase()) ?? []).map((path) => readClientSkill(path, places)));
}

/** Cached, since a name that is not a folder's would otherwise have every skill's frontmatter read. */
async function indexByName(root: string, places: Places): Promise<Map<string, string[]>> {
  const stamp = readSkillsStamp(root);
  const cache = derivedCache<{ stamp: string; paths: [string, string[]][] }>(places.cacheDir, 'names', root);
  const known = stamp ? cache.read() : undefined;
  if (known && known.stamp === stamp) return new Map(known.paths);
  const files = findSkillsInRoot(root);
  const readings = await readAll(root, files, places.cacheDir);
  const paths = new Map<string, string[]>();
  for (const [index, { path }] of files.entries()) {
    const name = (
      readings[index]?.metadata ?? (await readClientSkill(path, places)).restriction
    ).name.toLowerCase();
    paths.set(name, [...(paths.get(name) ?? []), path]);
  }
  if (stamp) cache.write({ stamp, paths: [...paths] });
  return paths;
}

/**
 * Changes when a skill in the root comes, goes or is edited. It is empty for an empty root, and undefined while a
 * file is too new for its times to be relied on. Only a folder that is not itself a skill is searched.
 */
export function readSkillsStamp(root: string): string | undefined {
  const names = ifExists(() => readdirSync(root)) ?? [];
  const stamps: (string | undefined)[] = [];
  let newest: Stats | undefined;
  let sum = 0;
  for (const name of names) {
    const stats = statSkillFile(`${root}/${name}/${SKILL_FILE}`);
    if (stats) {
      // Turning thousands of times into text would take as long as reading them.
      sum = (sum * 31 + (stats.ctimeMs % 2 ** 32) + (stats.ino % 2 ** 32) + stats.size) % 2 ** 36;
      if (!newest || stats.ctimeMs > newest.ctimeMs) newest = stats;
    } else if (name[0] !== '.')
      stamps.push(...findSkillsInRoot(join(root, name)).map((file) => file.stamp && file.path + file.stamp));
  }
  if (newest) stamps.push(fileStamp(newest), String(sum));
  return stamps.includes(undefined) ? undefined : [...names, ...stamps].join();
}

function statSkillFile(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    // The search that follows says what is there instead.
    return undefined;
  }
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

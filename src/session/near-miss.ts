import { posix } from 'node:path';
import type { SkillStore } from '../catalog/types.js';
import { SkillkeepError } from '../core/errors.js';
import { closestWord } from '../core/suggest.js';
import { SKILL_FILE } from '../format/skill.js';

/** Reads a skill's file, or the one that it nearly names. `check` throws if the file that was found may not be read. */
export async function readNearest(
  store: SkillStore,
  name: string,
  path: string,
  check: (found: string) => void | Promise<void>,
): Promise<Uint8Array> {
  let found = path;
  const bytes = await store.readResource(name, path).catch(async (error: unknown) => {
    if (!(error instanceof SkillkeepError) || error.code !== 'no-such-resource') throw error;
    found = resolveNearMiss(path, (await store.load(name)).resources, error);
    return store.readResource(name, found);
  });
  await check(found);
  return bytes;
}

/**
 * The one resource that differs from a missing path only in case, as happens to skills written on macOS or Windows.
 * If there is none, it throws `missing`, with the likeliest file added to the hint.
 */
function resolveNearMiss(path: string, resources: readonly string[], missing: SkillkeepError): string {
  const files = [...resources, SKILL_FILE];
  const wanted = posix.normalize(path.slice(0, 1000).replaceAll('\\', '/')).toLowerCase();
  const [first, second] = files.filter((file) => file.toLowerCase() === wanted);
  if (first && !second) return first;
  const stem = (file: string): string => posix.parse(file.toLowerCase()).name;
  const likeliest = first ?? files.find((file) => stem(file) === stem(wanted)) ?? closestWord(wanted, files);
  if (!likeliest) throw missing;
  throw new SkillkeepError(missing.code, missing.message, `Did you mean "${likeliest}"? ${missing.hint}`);
}

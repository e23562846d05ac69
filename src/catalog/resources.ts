import { readFileSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SkillkeepError } from '../core/errors.js';
import { checkLimit } from '../core/limits.js';
import { ifExists } from '../disk/files.js';
import { isGitFolder, isLitter, looksSecret } from '../disk/litter.js';
import { isInside, portableRelative } from '../disk/paths.js';
import { walkFiles } from '../disk/read-tree.js';
import { isSkillFileName } from '../format/skill.js';

/** A user's `.env` beside a skill's scripts is for those scripts, not for the model. */
function isWithheld(path: string): boolean {
  return isLitter(path) || isGitFolder(path) || looksSecret(path);
}

export function listResources(dir: string): string[] {
  const realDir = realpathSync.native(dir);
  const paths: string[] = [];
  walkFiles(realDir, isWithheld, (path) => {
    if (!isSkillFileName(path) && placeOf(realDir, path)) checkLimit('skillFiles', paths.push(path), dir);
  });
  return paths.sort();
}

export function readResourceFile(name: string, dir: string, path: string): Uint8Array {
  const realDir = realpathSync.native(dir);
  const place = path.includes('\0') ? undefined : placeOf(realDir, portableRelative(dir, resolve(dir, path)));
  if (place === undefined) throw noSuchResource(name, path);
  checkLimit('skillBytes', statSync(place).size, path);
  return readFileSync(place);
}

/** The same for a missing file and for one outside the skill, so that it tells nothing about the disk. */
export function noSuchResource(name: string, path: string): SkillkeepError {
  return new SkillkeepError(
    'no-such-resource',
    `The skill "${name}" has no file "${path}".`,
    "Give one of the paths that the skill lists; nothing outside the skill's folder can be read.",
  );
}

/** The real path of an ordinary file that, after links, is still inside the skill. */
function placeOf(realDir: string, path: string): string | undefined {
  const place = join(realDir, path);
  if (!isInside(realDir, place) || isWithheld(path)) return undefined;
  try {
    const real = realpathSync.native(place);
    const isShared = isInside(realDir, real) && !isWithheld(portableRelative(realDir, real));
    return isShared && ifExists(() => statSync(real))?.isFile() ? real : undefined;
  } catch {
    // Missing, dangling, looping or forbidden: in each case there is nothing to read.
    return undefined;
  }
}

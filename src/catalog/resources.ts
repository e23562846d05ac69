import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { SkillkeepError } from '../core/errors.js';
import { checkLimit } from '../core/limits.js';
import { isInside } from '../core/paths.js';
import { foldersUpward, portableRelative } from '../disk/paths.js';
import { walkFiles } from '../disk/read-tree.js';
import { isSkillFileName, SKILL_FILE } from '../format/skill.js';
import type { KnownFiles } from '../items/item-folder.js';
import { ItemFolder } from '../items/item-folder.js';
import { isEvalsPath, reasonByName } from '../items/roles.js';
import { readKnownFiles } from '../project/install-state.js';

/** Says which files of a skill the model may read. A user's `.env` is for the skill's scripts, not for the model. */
class Resources {
  readonly realDir: string;
  readonly #known: KnownFiles | undefined;
  readonly #folder: ItemFolder;

  constructor(dir: string) {
    this.realDir = realpathSync.native(dir);
    this.#known = readKnownFiles(this.realDir);
    // A host's own skills may lie in a build folder or a package, where a project's ignore rules say nothing about them.
    this.#folder = new ItemFolder(this.realDir, {
      known: this.#known,
      disregard: this.#known?.shipped ? ['large'] : ['ignored', 'large'],
      isOutgoing: true,
    });
  }

  /** These are withheld even if the skill ships them. */
  isWithheld(path: string, isFolder = false): boolean {
    const reason = reasonByName(path, isFolder);
    return (reason !== undefined && reason !== 'login') || (this.#known?.private?.includes(path) ?? false);
  }

  /** The real path of an ordinary file that may be read and that, after links, is still inside the skill. */
  locate(path: string): string | undefined {
    const place = join(this.realDir, path);
    if (!isInside(this.realDir, place) || this.isWithheld(path)) return undefined;
    try {
      const real = realpathSync.native(place);
      const target = portableRelative(this.realDir, real);
      const isShipped =
        isInside(this.realDir, real) && !this.isWithheld(target) && !this.#folder.reasonFor(target);
      return isShipped ? real : undefined;
    } catch {
      // Missing, dangling, looping or forbidden: in each case there is nothing to read.
      return undefined;
    }
  }
}

/** Tells whether a file of the item in `dir` is no private one. */
export function sharedFileTest(dir: string): (path: string) => boolean {
  const resources = new Resources(dir);
  return (path) => resources.locate(path) !== undefined;
}

/** `itemDir` is the plugin that the skill is in, whose record says which files are private. */
export function listResources(dir: string, itemDir: string = dir): string[] {
  const resources = new Resources(itemDir);
  const folder = portableRelative(resources.realDir, realpathSync.native(dir));
  const paths: string[] = [];
  walkFiles(
    join(resources.realDir, folder),
    (path, isFolder) => isEvalsPath(`${path}/`) || resources.isWithheld(posix.join(folder, path), isFolder),
    (path) => {
      if (!isSkillFileName(path) && resources.locate(posix.join(folder, path)))
        checkLimit('skillFiles', paths.push(path), dir);
    },
  );
  return paths.sort();
}

/** The files that a plugin shares with its skill in `dir`, as paths from there. */
export function listShared(dir: string, pluginDir: string): string[] {
  const places = listResources(pluginDir).map((path) => join(pluginDir, path));
  const shared = places.filter((place) => !isInside(dir, place) && !isInOtherSkill(place, dir, pluginDir));
  return shared.map((place) => portableRelative(dir, place));
}

/** The files that a plugin shares with its commands and subagents, as paths from its folder. */
export function listPluginFiles(pluginDir: string): string[] {
  return listResources(pluginDir).filter((path) => !isInPluginsSkill(join(pluginDir, path), pluginDir));
}

function isInPluginsSkill(place: string, pluginDir: string): boolean {
  return [...foldersUpward(place)].some(
    (folder) => isInside(pluginDir, folder) && existsSync(join(folder, SKILL_FILE)),
  );
}

function isInOtherSkill(place: string, dir: string, itemDir: string): boolean {
  const isOthers = (folder: string): boolean =>
    isInside(itemDir, folder) && !isInside(folder, dir) && existsSync(join(folder, SKILL_FILE));
  return !isInside(dir, place) && [...foldersUpward(place)].some(isOthers);
}

/** A plugin's skill may also read the files that its plugin shares. Another skill's are read through that skill. */
export function readResourceFile(name: string, dir: string, path: string, itemDir: string = dir): Uint8Array {
  const asked = resolve(dir, path);
  const isRefused = path.includes('\0') || isInOtherSkill(asked, dir, itemDir);
  const place = isRefused ? undefined : new Resources(itemDir).locate(portableRelative(itemDir, asked));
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

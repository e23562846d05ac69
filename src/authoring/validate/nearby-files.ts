import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { searchedSkillFolders } from '../../clients/skill-folders.js';
import { groupBy } from '../../core/lists.js';
import { isInside } from '../../core/paths.js';
import { GitView } from '../../disk/git-view.js';
import { foldersUpward, portableRelative } from '../../disk/paths.js';
import { SKILL_FILE } from '../../format/skill.js';
import { KINDS } from '../../items/kinds.js';
import { findManifest } from '../../items/plugin.js';
import { MANIFESTS } from '../../items/plugin-manifest.js';
import { reasonByName } from '../../items/roles.js';
import { MARKETPLACE } from '../../sources/plugins.js';

/** Such as `.claude/skills`. */
export const CLIENT_SKILL_FOLDERS: readonly string[] = [...new Set(searchedSkillFolders('project'))];

/** The client's folder of skills that holds a path. A skill there serves the project around it. */
export function clientFolderOf(path: string): string | undefined {
  const route = path.replaceAll(sep, '/');
  return CLIENT_SKILL_FOLDERS.find((folder) => route.includes(`/${folder}/`));
}

/**
 * What lies in and around an author's skills. It lists each folder once, so make one for each run. Names are compared
 * exactly, so that an author on macOS learns what fails on Linux.
 */
export class NearbyFiles {
  readonly git = new GitView();
  readonly #listings = new Map<string, ReadonlyMap<string, Dirent>>();
  readonly #filesByName = new Map<string, Map<string, string[]>>();
  readonly #plugins = new Map<string, string | undefined>();
  readonly #repositories = new Map<string, string | undefined>();

  /** A folder that cannot be listed has nothing. */
  list(folder: string): ReadonlyMap<string, Dirent> {
    let listing = this.#listings.get(folder);
    if (listing) return listing;
    try {
      const entries = readdirSync(folder, { withFileTypes: true });
      listing = new Map(entries.map((entry) => [entry.name.normalize(), entry]));
    } catch {
      listing = new Map();
    }
    this.#listings.set(folder, listing);
    return listing;
  }

  /** Whether a path with `/`, taken from `base`, leads to something. */
  has(base: string, path: string): boolean {
    let place = base;
    for (const name of path.normalize().split('/')) {
      if (name === '..') place = dirname(place);
      else if (name !== '' && name !== '.') {
        const entry = this.list(place).get(name);
        if (!entry) return false;
        place = (place.endsWith(sep) ? place : place + sep) + entry.name;
        if (entry.isSymbolicLink() && !existsSync(place)) return false;
      }
    }
    return true;
  }

  /** The nearest folder that is, or may be, a plugin. A marketplace can make a plugin of any folder below it. */
  findPlugin(dir: string): string | undefined {
    return findUpward(dir, this.#plugins, (folder) => {
      const isInstalled =
        basename(dirname(dirname(folder))) === '.agents' &&
        Object.values<string>(KINDS.plugin.folders).includes(basename(dirname(folder)));
      const hasManifest =
        MANIFESTS.some((path) => this.has(folder, path)) && findManifest(folder) !== undefined;
      return isInstalled || hasManifest || this.has(folder, MARKETPLACE);
    });
  }

  findRepository(dir: string): string | undefined {
    return findUpward(dir, this.#repositories, (folder) => this.list(folder).has('.git'));
  }

  /** The folder whose skills are installed together. */
  findGroup(dir: string): string | undefined {
    const plugin = this.findPlugin(dir);
    return [...foldersUpward(dir)].find((folder) => folder === plugin || basename(folder) === 'skills');
  }

  /** Whether a path that the skill lacks does exist, if it is taken from a folder above, in the same repository. */
  hasAbove(dir: string, path: string): boolean {
    const top = this.findRepository(dir) ?? this.findPlugin(dir) ?? dirname(dir);
    for (const folder of foldersUpward(dirname(dir))) {
      if (folder.length < top.length) break;
      if (this.has(folder, path)) return true;
    }
    return false;
  }

  /** Whether a file outside the skill reaches its users: with its project, its plugin, or a sibling that `--with-needs` adds. */
  isInstalledWith(dir: string, place: string): boolean {
    const whole = clientFolderOf(dir) ? this.findRepository(dir) : this.findPlugin(dir);
    if (whole && isInside(whole, place)) return true;
    return [...foldersUpward(place)].some((folder) => !isInside(folder, dir) && this.has(folder, SKILL_FILE));
  }

  /** The skill's one file of this name, in any case and any folder, as a path from `dir`. */
  findNamesake(dir: string, name: string): string | undefined {
    const [first, second] = this.#namesakes(dir).get(name.toLowerCase()) ?? [];
    return first && !second ? portableRelative(dir, first) : undefined;
  }

  #namesakes(dir: string): Map<string, string[]> {
    const known =
      this.#filesByName.get(dir) ?? groupBy(this.#filesBelow(dir), (path) => basename(path).toLowerCase());
    this.#filesByName.set(dir, known);
    return known;
  }

  #filesBelow(folder: string): string[] {
    return [...this.list(folder).values()].flatMap((entry) => {
      if (!entry.isDirectory()) return join(folder, entry.name);
      return reasonByName(entry.name, true) ? [] : this.#filesBelow(join(folder, entry.name));
    });
  }
}

function findUpward(
  folder: string,
  known: Map<string, string | undefined>,
  isIt: (folder: string) => boolean,
): string | undefined {
  if (!known.has(folder)) {
    const parent = dirname(folder);
    known.set(
      folder,
      isIt(folder) ? folder : parent === folder ? undefined : findUpward(parent, known, isIt),
    );
  }
  return known.get(folder);
}

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { NO_HOME, noHome } from '../core/errors.js';
import { OBJECT, type OptionTypes, TEXT } from '../core/options.js';
import { isInside } from '../core/paths.js';
import type { Environment } from '../disk/git-view.js';
import { foldersUpward, resolveRealPath } from '../disk/paths.js';

export const LOCKFILE_NAME = 'skillkeep.lock';
export const SETTINGS_NAME = 'skillkeep.json';
/** In a host's folder: all but the enabled skills. It is hidden, so no search for skills enters it. */
export const HOST_RECORDS_NAME = '.skillkeep';

export interface PlaceOptions {
  /** The working folder. Default: the process's. */
  readonly cwd?: string;
  /** The user's home. Default: the system's. */
  readonly home?: string;
  /** Read for `SKILLKEEP_HOME` and the like, and passed to git. Default: the process's. */
  readonly env?: Environment;
}

export const PLACE_OPTIONS: OptionTypes<PlaceOptions> = { cwd: TEXT, home: TEXT, env: OBJECT };

/** Where things are for one run, with links resolved. */
export interface Places {
  readonly cwd: string;
  readonly home: string;
  readonly env: Environment;
  /** `$SKILLKEEP_HOME`. */
  readonly stateDir: string;
  readonly cacheDir: string;
  /** The nearest folder with a lockfile or settings, else the repository's root, else `cwd`. Home only if it has one. */
  readonly projectRoot?: string;
  /** From `cwd` up to the repository's root, or outside a repository up to the project's. */
  readonly projectFolders: readonly string[];
  /** A host's own folder of skills, which then takes the place of the projects in reach. */
  readonly hostDir?: string;
}

export function findPlaces(options: PlaceOptions = {}): Places {
  const env = options.env ?? process.env;
  const cwd = resolveRealPath(resolve(options.cwd ?? '.'));
  const home = resolveRealPath(resolve(options.home ?? (options.env?.HOME || findHome())));
  const stateDir = resolveRealPath(resolve(env.SKILLKEEP_HOME || join(home, '.skillkeep')));
  const above: string[] = [];
  let repositoryRoot: string | undefined;
  for (const folder of foldersUpward(cwd)) {
    if (folder === home && !isHomeProject({ home, stateDir })) break;
    if (folder !== stateDir) above.push(folder);
    if (folder !== home && !existsSync(join(folder, '.git'))) continue;
    repositoryRoot = folder;
    break;
  }
  const projectRoot = above.find(isMarked) ?? repositoryRoot ?? above[0];
  const projectFolders = above.slice(0, above.indexOf(repositoryRoot ?? projectRoot ?? '') + 1);
  return { cwd, home, env, stateDir, cacheDir: join(stateDir, 'cache'), projectRoot, projectFolders };
}

export function isMarked(folder: string): boolean {
  return existsSync(join(folder, LOCKFILE_NAME)) || existsSync(join(folder, SETTINGS_NAME));
}

/** As in a container that sets HOME to the checkout. The user's own lockfile and settings make no project. */
export function isHomeProject({ home, stateDir }: Pick<Places, 'home' | 'stateDir'>): boolean {
  return home !== stateDir && isMarked(home);
}

/** The system's home folder, or `NO_HOME` for an account that has none. */
export function findHome(): string {
  try {
    return homedir() || NO_HOME;
  } catch {
    return NO_HOME;
  }
}

export function requireStateDir({ stateDir }: Places): void {
  if (isInside(NO_HOME, stateDir)) throw noHome();
}

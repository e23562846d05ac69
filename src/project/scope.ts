import { basename, dirname, join, resolve } from 'node:path';
import { NO_HOME, noHome, SkillkeepError } from '../core/errors.js';
import { isInside } from '../core/paths.js';
import { entryAt } from '../disk/files.js';
import { resolveRealPath } from '../disk/paths.js';
import {
  HOST_RECORDS_NAME,
  isHomeProject,
  isMarked,
  LOCKFILE_NAME,
  type Places,
  SETTINGS_NAME,
} from './places.js';

const ITEMS_NAME = '.agents';

/** A place that skills are installed in, with its own lockfile and settings. */
export interface Scope {
  readonly name: 'project' | 'user';
  /** A host's own folder. It is trusted as little as a project is, holds only skills, and has no clients. */
  readonly isHostFolder?: boolean;
  /** The project's root, the user's home, or the host's folder. */
  readonly root: string;
  /** It holds the folders that `KINDS` names. Only that of the enabled skills may be elsewhere. */
  readonly itemsDir: string;
  readonly skillsDir: string;
  readonly lockfilePath: string;
  readonly settingsPath: string;
}

function scopeAt(name: Scope['name'], root: string, recordsDir: string): Scope {
  return {
    name,
    root,
    itemsDir: join(root, ITEMS_NAME),
    skillsDir: join(root, ITEMS_NAME, 'skills'),
    lockfilePath: join(recordsDir, LOCKFILE_NAME),
    settingsPath: join(recordsDir, SETTINGS_NAME),
  };
}

export function userScope(places: Places): Scope {
  return scopeAt('user', places.home, places.stateDir);
}

export function projectScopeAt(root: string): Scope {
  return scopeAt('project', root, root);
}

export function hostScopeAt(dir: string): Scope {
  const itemsDir = join(dir, HOST_RECORDS_NAME);
  return { ...scopeAt('project', dir, itemsDir), isHostFolder: true, itemsDir, skillsDir: dir };
}

/** It refuses a folder that another scope uses, since each would take the other's files for its own. */
export function withHostDir(places: Places, dir: string): Places {
  const hostDir = resolveRealPath(resolve(places.cwd, dir));
  const refuse = (reason: string, hint: string): never => {
    throw new SkillkeepError('invalid-option', `${hostDir} cannot be "dir", since it ${reason}.`, hint);
  };
  const hint = 'Name a folder that is only for skills.';
  if (dir === '') throw new SkillkeepError('invalid-option', '"dir" is empty.', hint);
  if (entryAt(hostDir)?.isDirectory() === false) refuse('is not a folder', hint);
  if ([places.home, places.stateDir].some((folder) => isInside(hostDir, folder)))
    refuse("holds the user's home or settings", hint);
  if (
    isMarked(hostDir) ||
    [hostDir, dirname(hostDir)].some((folder) => basename(folder) === ITEMS_NAME) ||
    scopesInReach(places).some(({ skillsDir }) => resolveRealPath(skillsDir) === hostDir)
  )
    refuse(
      "belongs to a project or to the user's scope",
      `${hint} To work on that scope, pass "cwd" or "global".`,
    );
  return { ...places, hostDir };
}

export function projectScope({ projectRoot, hostDir }: Places): Scope | undefined {
  if (hostDir !== undefined) return hostScopeAt(hostDir);
  return projectRoot === undefined ? undefined : projectScopeAt(projectRoot);
}

/** In a monorepo, the folders above a project may have lockfiles of their own, whose skills it sees too. */
export function scopesInReach(places: Places): Scope[] {
  const { hostDir, projectFolders } = places;
  const own = hostDir === undefined ? projectFolders.map(projectScopeAt) : [hostScopeAt(hostDir)];
  return [...own, userScope(places)];
}

/** Where home is a project, that and the user's scope install into the same folders. This gives the other of the two. */
export function otherScopeAtHome(places: Places, { name, root }: Scope): Scope | undefined {
  if (root !== places.home || !isHomeProject(places)) return undefined;
  return name === 'project' ? userScope(places) : projectScopeAt(root);
}

export function chooseScope(places: Places, global: boolean | undefined): Scope {
  if (global && places.hostDir !== undefined)
    throw new SkillkeepError('invalid-option', '"dir" and "global" name two scopes.', 'Leave out one.');
  if (global && places.home === NO_HOME) throw noHome();
  const scope = global ? userScope(places) : projectScope(places);
  if (scope) return scope;
  throw new SkillkeepError(
    'no-project',
    'Your home folder is not a project.',
    `Go to a project's folder, or add -g for the skills that you use everywhere. To make it one, put {} in ${SETTINGS_NAME} there.`,
  );
}

/** A command for a hint, in quotes and with the flag that keeps it in this scope: `"skillkeep patch -g pdf"`. */
export function commandIn(
  { name, isHostFolder }: Pick<Scope, 'name' | 'isHostFolder'>,
  words: string,
): string {
  // The command line cannot name a host's folder, and would change the project instead.
  if (isHostFolder) return `"${words}" in the program that manages this folder`;
  return `"skillkeep ${name === 'user' ? words.replace(/^(registry )?\S+/, '$& -g') : words}"`;
}

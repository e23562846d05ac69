import { join } from 'node:path';
import { NO_HOME, noHome, SkillkeepError } from '../core/errors.js';
import { isHomeProject, LOCKFILE_NAME, type Places, SETTINGS_NAME } from './places.js';

/** One of the two places that skills are installed in, each with its own lockfile and settings. */
export interface Scope {
  readonly name: 'project' | 'user';
  /** The project's root, or the user's home. */
  readonly root: string;
  readonly skillsDir: string;
  readonly lockfilePath: string;
  readonly settingsPath: string;
}

function scopeAt(name: Scope['name'], root: string, recordsDir: string): Scope {
  return {
    name,
    root,
    skillsDir: join(root, '.agents', 'skills'),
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

export function projectScope({ projectRoot }: Places): Scope | undefined {
  return projectRoot === undefined ? undefined : projectScopeAt(projectRoot);
}

/** In a monorepo, the folders above a project may have lockfiles of their own, whose skills it sees too. */
export function scopesInReach(places: Places): Scope[] {
  return [...places.projectFolders.map(projectScopeAt), userScope(places)];
}

/** Where home is a project, that and the user's scope install into the same folders. This gives the other of the two. */
export function otherScopeAtHome(places: Places, { name, root }: Scope): Scope | undefined {
  if (root !== places.home || !isHomeProject(places)) return undefined;
  return name === 'project' ? userScope(places) : projectScopeAt(root);
}

export function chooseScope(places: Places, global: boolean | undefined): Scope {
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
export function commandIn({ name }: Pick<Scope, 'name'>, words: string): string {
  return `"skillkeep ${name === 'user' ? words.replace(/^(registry )?\S+/, '$& -g') : words}"`;
}

import { join, resolve } from 'node:path';
import { readTextIfExists } from '../disk/files.js';
import type { ClientPlaces, SearchedFolders } from './profile.js';
import { HOOK_CLIENTS, type HookClient, hookSupport, PROFILES } from './profiles.js';

export interface UserPlace {
  readonly home: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

type RunPlaces = UserPlace & Omit<ClientPlaces, 'userPath' | 'peekJson'>;

/** The folders that users can move out of their home with a variable. */
const MOVABLE = [
  ...Object.values(PROFILES).flatMap(({ configFolders: [, folder], movedBy }) =>
    movedBy ? { folder, ...movedBy } : [],
  ),
  { folder: '.config', variable: 'XDG_CONFIG_HOME', names: 'folder' },
];

/** The place of a client's path such as `.claude/skills` in the user's scope. */
export function userPath({ home, env }: UserPlace, path: string): string {
  for (const { folder, variable, names } of MOVABLE) {
    const moved = `${path}/`.startsWith(`${folder}/`) && env[variable];
    if (moved) return resolve(moved, names === 'home' ? path : `.${path.slice(folder.length)}`);
  }
  return join(home, path);
}

export function clientPlaces(places: RunPlaces): ClientPlaces {
  return { ...places, userPath: (path) => userPath(places, path), peekJson };
}

function peekJson(path: string): Record<string, unknown> {
  try {
    // Copilot CLI starts its files with lines of comment. A parser for those would slow every hook.
    return { ...JSON.parse(readTextIfExists(path)?.replace(/^\s*\/\/.*$/gm, '') ?? '{}') };
  } catch {
    return {};
  }
}

/** Every file, there or not, that holds a client's hook or can turn it off here. */
export function hookFiles(places: RunPlaces): string[] {
  const supports = HOOK_CLIENTS.map(hookSupport);
  const below = (side: 0 | 1): string[] => [
    ...new Set(supports.flatMap(({ files, switchFiles = [] }) => [files[side], ...switchFiles])),
  ];
  return [
    ...places.projectFolders.flatMap((folder) => below(0).map((path) => join(folder, path))),
    ...below(1).map((path) => userPath(places, path)),
  ];
}

/** Every folder in which the client looks for skills, in its order of precedence. */
export function skillRoots(client: HookClient, places: RunPlaces): string[] {
  return locateFolders(hookSupport(client).skills.roots, places);
}

export function locateFolders(searched: readonly SearchedFolders[], places: RunPlaces): string[] {
  return searched.flatMap(({ in: scope, folders }) => {
    if (scope === 'user') return folders.map((folder) => userPath(places, folder));
    const bases = scope === 'start' ? places.projectFolders.slice(0, 1) : places.projectFolders;
    return bases.flatMap((base) => folders.map((folder) => join(base, folder)));
  });
}

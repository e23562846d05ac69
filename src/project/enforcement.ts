import { existsSync, statSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import type { ClientId } from '../clients/names.js';
import type { HookClient } from '../clients/profiles.js';
import { hasHooks, hookSupport } from '../clients/profiles.js';
import { SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { readTextIfExists } from '../disk/files.js';
import { foldersUpward } from '../disk/paths.js';
import { findInMainCheckout } from '../disk/worktrees.js';
import { type Places, SETTINGS_NAME } from './places.js';
import type { Scope } from './scope.js';

/** `watch` objects to nothing: it logs what `on` would object to, and records what skills do. */
export type EnforcementMode = 'watch' | 'on' | 'strict';

type Modes = Readonly<Record<string, EnforcementMode>>;

/** Where the user's hooks act. */
export interface Enforcement {
  /** By client, the mode for each place: a project's root, or `EVERYWHERE`. */
  readonly clients: { readonly [Client in HookClient]?: Modes };
  /** For each place, the id of its folder, by which the project is known after a move. */
  readonly folderIds: Readonly<Record<string, string | undefined>>;
}

const EVERYWHERE = '*';
const VERSION = 1;

export function enforcementPath({ stateDir }: Places): string {
  return join(stateDir, 'enforce.json');
}

export function readEnforcement(places: Places): Enforcement {
  const path = enforcementPath(places);
  const text = readTextIfExists(path);
  if (text === undefined) return { clients: {}, folderIds: {} };
  try {
    const { version, clients, folderIds = {} } = JSON.parse(text);
    const isWhole = isRecord(clients) && Object.values(clients).every(isRecord);
    if (version === VERSION && isWhole) return { clients, folderIds: { ...folderIds } };
  } catch {
    // Reported below, as a wrong shape is.
  }
  const hint = 'Update skillkeep, or delete the file and run "skillkeep enforce" again.';
  throw new SkillkeepError('invalid-enforcement', `${path} is damaged, or from a later version.`, hint);
}

export function formatEnforcement({ clients, folderIds: all }: Enforcement): string | undefined {
  const used = Object.values(clients).flatMap((modes) => Object.keys(modes ?? {}));
  if (used.length === 0) return undefined;
  const folderIds = Object.fromEntries(used.map((place) => [place, all[place]]));
  return `${JSON.stringify({ version: VERSION, clients, folderIds }, null, 2)}\n`;
}

/** The strictest of the modes that reach `folder`, unless its project is watched. Undefined where enforcement is off. */
export function findMode(
  enforcement: Enforcement,
  client: HookClient,
  folder: string,
): EnforcementMode | undefined {
  const modes = enforcement.clients[client] ?? {};
  const reaching = [folder, findInMainCheckout(folder) ?? []]
    .flat()
    .flatMap((start) => [...foldersUpward(start)]);
  const own = findPlacesAmong(reaching, enforcement).flatMap((place) => modes[place] ?? []);
  const isWatched = own.length > 0 && own.every((mode) => mode === 'watch');
  const found = isWatched ? own : [modes[EVERYWHERE], ...own].filter((mode) => mode !== undefined);
  return found.includes('strict') ? 'strict' : (found.find((mode) => mode !== 'watch') ?? found[0]);
}

/** The record with a client's mode in this scope set or, without `mode`, removed. A repository's worktrees share one. */
export function withMode(
  before: Enforcement,
  client: HookClient,
  scope: Scope,
  mode: EnforcementMode | undefined,
): Enforcement {
  const having = (record: Enforcement, modes: Modes): Enforcement => ({
    ...record,
    clients: { ...record.clients, [client]: Object.keys(modes).length > 0 ? modes : undefined },
  });
  if (scope.name === 'user')
    return having(before, mode ? { ...before.clients[client], [EVERYWHERE]: mode } : {});
  const place = findInMainCheckout(scope.root) ?? scope.root;
  const id = readFolderId(place);
  const record = withoutFormerFolder(before, place, id);
  const own = findPlacesAmong([scope.root, place], record).filter((each) => !mode || each !== place);
  const kept = Object.entries(record.clients[client] ?? {}).filter(([each]) => !own.includes(each));
  return having(
    { ...record, folderIds: { ...record.folderIds, [place]: id } },
    Object.fromEntries(mode ? [...kept, [place, mode]] : kept),
  );
}

/** If another folder once had this path, it may live on elsewhere, so its modes are kept under its id alone. */
function withoutFormerFolder(record: Enforcement, place: string, id: string | undefined): Enforcement {
  const former = record.folderIds[place];
  if (former === undefined || former === id) return record;
  const clients = Object.entries(record.clients).map(([client, modes]) => [
    client,
    modes?.[place] ? { ...modes, [former]: modes[place] } : modes,
  ]);
  return { clients: Object.fromEntries(clients), folderIds: { ...record.folderIds, [former]: former } };
}

/** The recorded places that stand for one of the folders, which may have been moved since. */
function findPlacesAmong(folders: readonly string[], { clients, folderIds }: Enforcement): string[] {
  const recorded = [...new Set(Object.values(clients).flatMap((modes) => Object.keys(modes ?? {})))];
  const ids = recorded.length > 0 ? folders.flatMap((folder) => readFolderId(folder) ?? []) : [];
  // A move to another disk changes a folder's id, but seldom its name.
  const isNamesake = (place: string, folder: string): boolean =>
    basename(place) === basename(folder) &&
    isAbsolute(place) &&
    !existsSync(place) &&
    ['.git', SETTINGS_NAME].some((name) => existsSync(join(folder, name)));
  return recorded.filter(
    (place) =>
      ids.includes(folderIds[place] ?? '') ||
      folders.some((folder) => folder === place || isNamesake(place, folder)),
  );
}

/** It outlasts a rename. The time of birth tells the folder from a later one that reuses its inode. */
function readFolderId(folder: string): string | undefined {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats && `folder:${stats.ino}:${Math.trunc(stats.birthtimeMs)}`;
}

/** Whether the user's hook will hold a subagent of this scope to its rules. */
export function hookHoldsSubagents(places: Places, scope: Scope, client: ClientId): boolean {
  if (!hasHooks(client) || hookSupport(client).holdsSubagents !== 'yes') return false;
  const enforcement = readEnforcement(places);
  const mode =
    scope.name === 'user'
      ? enforcement.clients[client]?.[EVERYWHERE]
      : findMode(enforcement, client, scope.root);
  return mode !== undefined && mode !== 'watch';
}

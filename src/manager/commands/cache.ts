import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { withTypedErrors } from '../../core/errors.js';
import { entryAt, folderEntries, ifExists, removePath, renamePath, uniqueName } from '../../disk/files.js';
import { withMutex } from '../../disk/mutex.js';
import { allBases } from '../../project/locked-bases.js';
import { entryIn, lockedItems } from '../../project/lockfile.js';
import { readLockfileOf } from '../../project/parse-lockfile.js';
import { findPlaces, type PlaceOptions, type Places } from '../../project/places.js';
import { scopesInReach } from '../../project/scope.js';
import { isGitOrigin, remoteUrl } from '../../sources/git/remote-url.js';
import { cachePaths } from '../../sources/git/repository.js';
import { isAbandonedScratch } from '../../sources/scratch.js';
import { treeCachePath } from '../plan/tree-cache.js';

export interface CacheInfo {
  readonly dir: string;
  readonly bytes: number;
  readonly parts: readonly { readonly name: string; readonly entries: number; readonly bytes: number }[];
}

export interface PruneOptions extends PlaceOptions {
  /** Also what the lockfiles need to restore offline, and the registries' lists. */
  readonly all?: boolean;
  readonly dryRun?: boolean;
}

export interface PruneResult {
  readonly dir: string;
  readonly entries: number;
  readonly bytes: number;
}

export function cacheInfo(options: PlaceOptions = {}): Promise<CacheInfo> {
  return withTypedErrors(async () => {
    const dir = findPlaces(options).cacheDir;
    const parts = pathsIn(dir).map(([name, path]) => ({
      name,
      entries: pathsIn(path).length,
      bytes: sizeOf(path),
    }));
    return {
      dir,
      bytes: parts.reduce((sum, { bytes }) => sum + bytes, 0),
      parts: parts.filter(({ entries }) => entries > 0),
    };
  });
}

/** Deletes what neither this project's lockfile nor the user's needs. The undo history is not in the cache. */
export function pruneCache(options: PruneOptions = {}): Promise<PruneResult> {
  return withTypedErrors(async () => {
    const places = findPlaces(options);
    const dir = places.cacheDir;
    const needed = options.all ? new Set() : neededPaths(places);
    const doomed = pathsIn(dir).flatMap(([part, folder]) => {
      if (part === 'registries' && !options.all) return [];
      const isInUse = (name: string): boolean =>
        part === 'tmp' ? !isAbandonedScratch(name) : name.includes('.lock');
      return pathsIn(folder)
        .filter(([name, path]) => !isInUse(name) && !needed.has(path))
        .map(([, path]) => ({ part, path }));
    });
    const bytes = doomed.reduce((sum, { path }) => sum + sizeOf(path), 0);
    for (const { part, path } of options.dryRun ? [] : doomed) {
      await (part === 'git' ? withMutex(`${path}.lock`, () => discard(dir, path)) : discard(dir, path));
    }
    return { dir, entries: doomed.length, bytes };
  });
}

/** By a rename first, so that a kill leaves no half of a repository where it would be taken for a whole one. */
function discard(cacheDir: string, path: string): void {
  const bin = join(cacheDir, 'tmp', `0-${uniqueName()}`);
  mkdirSync(join(cacheDir, 'tmp'), { recursive: true });
  ifExists(() => renamePath(path, bin));
  removePath(bin);
}

function neededPaths(places: Places): Set<string> {
  const paths = scopesInReach(places).flatMap((scope) => {
    const lockfile = readLockfileOf(scope);
    const entries = lockedItems(lockfile).flatMap((item) => entryIn(lockfile, item) ?? []);
    return [
      ...entries
        .flatMap(({ hash, result_hash = hash }) => [hash, result_hash])
        .map((hash) => treeCachePath(places.cacheDir, hash)),
      ...[...entries, ...allBases(lockfile.bases)]
        .filter(isGitOrigin)
        .flatMap((origin) => Object.values(cachePaths(places.cacheDir, remoteUrl(origin, scope.root)))),
    ];
  });
  return new Set(paths);
}

function pathsIn(folder: string): [name: string, path: string][] {
  return folderEntries(folder).map(({ name }) => [name, join(folder, name)]);
}

function sizeOf(path: string): number {
  const stats = entryAt(path);
  return stats?.isDirectory()
    ? pathsIn(path).reduce((sum, [, child]) => sum + sizeOf(child), 0)
    : (stats?.size ?? 0);
}

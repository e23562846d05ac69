import { realpathSync, statSync } from 'node:fs';
import { type DerivedCache, fileStamp } from './derived-cache.js';
import { folderEntries } from './files.js';
import { isLitter } from './litter.js';

export interface Stamped<Value> {
  readonly paths: readonly string[];
  readonly stamps: string;
  readonly value: Value;
}

/** Past this many, looking at them all would cost more than it saves. */
const MOST_PATHS = 200_000;

/**
 * The result of `work`, kept between processes for as long as nothing at or below `places` changes. Like
 * git's status, it goes by each file's size, inode and times.
 */
export async function whileUnchanged<Value>(
  cache: DerivedCache<Stamped<Value>>,
  places: readonly string[],
  work: () => Promise<Value>,
): Promise<Value> {
  const saved = cache.read();
  if (saved && unlessFailing(() => stampsOf(saved.paths)) === saved.stamps) return saved.value;
  // Stamps come before the work, so that a change during it is seen next time.
  const watched = unlessFailing(() => stampsBelow(places));
  const value = await work();
  if (watched) cache.write({ ...watched, value });
  return value;
}

function stampsOf(paths: readonly string[]): string | undefined {
  const stamps = paths.map((path) => {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? fileStamp(stats) : 'absent';
  });
  return stamps.includes(undefined) ? undefined : stamps.join();
}

/** A folder's own stamp changes when something is added to it, or a link in it is replaced. */
function stampsBelow(places: readonly string[]): Omit<Stamped<unknown>, 'value'> | undefined {
  const paths = [...places];
  const isFolder = (path: string): boolean =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;
  const folders = new Set(places.filter(isFolder).map((place) => realpathSync.native(place)));
  for (const folder of folders) {
    for (const entry of folderEntries(folder).filter(({ name }) => name !== '.git' && !isLitter(name))) {
      const path = `${folder}/${entry.name}`;
      const real = entry.isDirectory()
        ? path
        : entry.isSymbolicLink() && isFolder(path) && realpathSync.native(path);
      if (real && folders.has(real)) continue;
      if (real) folders.add(real);
      if (paths.push(path) > MOST_PATHS) return undefined;
    }
  }
  const stamps = stampsOf(paths);
  return stamps === undefined ? undefined : { paths, stamps };
}

/** What cannot be looked at is worked out afresh, and that reports why. */
function unlessFailing<Result>(look: () => Result): Result | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

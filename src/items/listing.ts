import { realpathSync, type Stats, statSync } from 'node:fs';
import { sep } from 'node:path';
import { hasCode, SkillkeepError } from '../core/errors.js';
import { byName } from '../core/order.js';
import { isInside } from '../core/paths.js';
import { fileStamp } from '../disk/derived-cache.js';
import { entryAt, folderEntries, requireFile } from '../disk/files.js';
import { isSkillFileName } from '../format/skill.js';

export interface ListingEntry {
  readonly name: string;
  readonly type: 'file' | 'folder' | 'link';
}

/** A tree that the finder can search. Paths use `/`, and `''` is the root. */
export interface TreeListing {
  /** Sorted by name. */
  entries(folder: string): readonly ListingEntry[];
  /**
   * What is at `path` after links: undefined if there is nothing, or if it has been reached by another path. It
   * throws for a link that is broken or may not be followed. `type` saves a look, where an entry has given it.
   */
  open(path: string, type?: ListingEntry['type']): 'file' | 'folder' | undefined;
}

export function splitPath(path: string): [folder: string, name: string] {
  const slash = path.lastIndexOf('/');
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}

/** `a/b/c` gives `a/b`, `a` and the root. */
export function foldersAround(path: string): string[] {
  const folders: string[] = [];
  for (let rest = path; rest !== ''; ) {
    [rest] = splitPath(rest);
    folders.push(rest);
  }
  return folders;
}

/** A source's files. Links lead nowhere here, except that a SKILL.md may be one. */
export function fileListing(files: readonly { readonly path: string; readonly kind: string }[]): TreeListing {
  const folders = new Map<string, ListingEntry[]>([['', []]]);
  const types = new Map<string, ListingEntry['type']>([['', 'folder']]);
  const add = (path: string, type: ListingEntry['type']): void => {
    const [folder, name] = splitPath(path);
    if (!folders.has(folder)) {
      folders.set(folder, []);
      add(folder, 'folder');
    }
    folders.get(folder)?.push({ name, type });
    types.set(path, type);
  };
  for (const { path, kind } of files) {
    if (kind !== 'link' || isSkillFileName(splitPath(path)[1])) add(path, 'file');
  }
  return {
    entries: (folder) => folders.get(folder)?.sort(byName) ?? [],
    open: (path) => types.get(path) as 'file' | 'folder' | undefined,
  };
}

export interface LinkRules {
  /** A link to a file must end inside this folder, or beside itself. A clone may not show us the user's files. */
  readonly fileBoundary?: string;
  /** A link to a folder must end inside this folder. */
  readonly folderBoundary?: string;
  /** The real paths that have been reached. Share it, so that each counts once across several roots. */
  readonly seen?: Set<string>;
}

export interface FileState {
  readonly size: number;
  readonly stamp: string | undefined;
}

/** Keeping the whole stats of thousands of files would cost more in garbage collection than reading them does. */
function toFileState(stats: Stats): FileState {
  return { size: stats.size, stamp: fileStamp(stats) };
}

/** A folder on disk. */
export class DiskListing implements TreeListing {
  readonly #root: string;
  readonly #rules: LinkRules;
  readonly #seen: Set<string>;
  readonly #realFolders = new Map<string, string>();
  readonly #stats = new Map<string, FileState>();

  constructor(root: string, rules: LinkRules = {}) {
    this.#root = root;
    this.#rules = rules;
    this.#seen = rules.seen ?? new Set();
  }

  /** The path on disk, with links as they are. */
  locate(path: string): string {
    return path === '' ? this.#root : this.#root + sep + (sep === '/' ? path : path.replaceAll('/', sep));
  }

  /** A file as `open` saw it. */
  stats(path: string): FileState {
    return this.#stats.get(path) ?? toFileState(statSync(this.locate(path)));
  }

  entries(folder: string): ListingEntry[] {
    return folderEntries(this.locate(folder))
      .sort(byName)
      .map((entry) => ({
        name: entry.name,
        type: entry.isDirectory() ? 'folder' : entry.isSymbolicLink() ? 'link' : 'file',
      }));
  }

  open(path: string, type?: ListingEntry['type']): 'file' | 'folder' | undefined {
    const [folder, name] = splitPath(path);
    const realFolder = this.#realFolders.get(folder) ?? '';
    let real = realFolder + sep + name;
    if (type !== 'folder') {
      const place = this.locate(path);
      let stats = entryAt(place);
      if (!stats) return undefined;
      if (path === '' || stats.isSymbolicLink()) [real, stats] = this.#follow(place, realFolder);
      if (!stats.isDirectory() || isSkillFileName(name)) {
        requireFile(place, stats);
        this.#stats.set(path, toFileState(stats));
        // Two skills may share one SKILL.md, so it is their folders that count once.
        return isSkillFileName(name) || this.#isNew(real) ? 'file' : undefined;
      }
    }
    this.#realFolders.set(path, real);
    return this.#isNew(real) ? 'folder' : undefined;
  }

  #isNew(real: string): boolean {
    return this.#seen.size < this.#seen.add(real).size;
  }

  #follow(link: string, realFolder: string): [real: string, stats: Stats] {
    const real = realTarget(link);
    const stats = statSync(real);
    const { fileBoundary, folderBoundary } = this.#rules;
    const boundary = stats.isDirectory() ? folderBoundary : fileBoundary;
    const isBeside = !stats.isDirectory() && realFolder !== '' && isInside(realFolder, real);
    if (boundary === undefined || isBeside || isInside(boundary, real)) return [real, stats];
    const message = `The link ${link} leaves the folder that it was found in, so it is not followed.`;
    throw new SkillkeepError('link-leaves-root', message, 'Put the files themselves there.');
  }
}

function realTarget(link: string): string {
  try {
    return realpathSync.native(link);
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ELOOP')) throw error;
    const fault = hasCode(error, 'ELOOP') ? 'leads back to itself' : 'points to nothing';
    const hint = 'Remove the link or, if it is for a locked skill, install that again.';
    throw new SkillkeepError('broken-link', `The link ${link} ${fault}.`, hint, { cause: error });
  }
}

import { basename, isAbsolute, resolve, sep } from 'node:path';
import { type FileUse, hasGap } from './action.js';
import { compileName, hasWildcard } from './globs.js';
import type { PathResolver } from './types.js';
import { plainWindowsPath } from './windows-paths.js';

/** A file by the path that names it, and by where that leads. Both are absolute, with `/`. */
export interface Location {
  readonly path: string;
  readonly real: string;
}

/** How many files one call may make us look at. Past it, the files count as unknown. */
const MOST_ENTRIES = 20_000;
const LARGEST_SETTINGS = 1024 * 1024;
const NOT_SEARCHED = new Set(['.git', 'node_modules']);
/** Paths whose target depends on the process that opens them, so we cannot resolve them for another. */
const OWN_TO_A_PROCESS = /^\/(?:proc\/(?:thread-)?self\/(?:cwd|root|fd|task)|dev\/fd\/\d+\/)/;
const BY_EXTENSION = /^(?:[^*?[]*\/)?\*\.\w+$/;
const NEEDS_TIDYING = /\/\.{0,2}(?:\/|$)/;

export function portable(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

/** Keeps `..`, whose meaning depends on links. */
export function joined(folder: string, path: string): string {
  if (sep === '/') return isAbsolute(path) ? path : `${folder}/${path}`;
  const plain = plainWindowsPath(path);
  // `C:a` starts from the current folder of that drive.
  if (/^[a-z]:(?!\/)/i.test(plain)) return plainWindowsPath(resolve(folder, plain));
  return isAbsolute(plain) ? plain : `${plainWindowsPath(folder)}/${plain}`;
}

export function tidy(path: string): string {
  return sep === '/' && !NEEDS_TIDYING.test(path) ? path : portable(resolve(path));
}

/** The rest of `path` below `folder`: empty for the folder itself, undefined for a path outside it. */
export function pathBelow(folder: string, path: string): string | undefined {
  if (!path.startsWith(folder)) return undefined;
  if (path.length === folder.length || folder.endsWith('/')) return path.slice(folder.length);
  return path[folder.length] === '/' ? path.slice(folder.length + 1) : undefined;
}

export interface Contents {
  readonly found: readonly Location[];
  readonly isComplete: boolean;
}

const NO_CONTENTS: Contents = { found: [], isComplete: true };

/** Finds the files that an argument stands for. Undefined always means that they cannot be known. */
export class FileLocator {
  readonly #resolver: PathResolver;
  // Both caches are made on first use, since most calls need neither.
  #named?: Map<FileUse, Location[] | false>;
  #inside?: Map<FileUse, Contents>;
  #entriesLeft = MOST_ENTRIES;

  /** It caches what it finds on disk, so make a new one for each call. */
  constructor(resolver: PathResolver) {
    this.#resolver = resolver;
  }

  /** Locates a folder that the host names. If it cannot be resolved, its path is taken as real. */
  place(path: string): Location {
    return attempt(() => this.#locate(tidy(path))[0]) ?? { path, real: path };
  }

  named(use: FileUse): Location[] | undefined {
    this.#named ??= new Map();
    const found = this.#named.get(use) ?? attempt(() => this.#findNamed(use)) ?? false;
    this.#named.set(use, found);
    return found || undefined;
  }

  /** What a search or a removal reaches below the folders that it names. */
  inside(use: FileUse): Contents {
    if (!use.below) return NO_CONTENTS;
    this.#inside ??= new Map();
    const contents = this.#inside.get(use) ?? this.#findInside(use);
    this.#inside.set(use, contents);
    return contents;
  }

  /** Whether all that the argument stands for is really in one of `folders`. */
  isWithin(use: FileUse, folders: readonly Location[]): boolean {
    const isInOne = ({ real }: Location): boolean =>
      folders.some((folder) => pathBelow(folder.real, real) !== undefined);
    return folders.length > 0 && (this.named(use)?.every(isInOne) ?? false);
  }

  #findNamed({ word, folders, guessed, into, unlessFolder }: FileUse): Location[] | undefined {
    const starts = isAbsolute(word.text) && isAbsolute(into ?? '/') ? [''] : folders;
    if (!starts || hasGap(word.text) || (!guessed && --this.#entriesLeft < 0)) return undefined;
    const found: Location[] = [];
    for (const start of starts) {
      if (unlessFolder && this.list(joined(start, unlessFolder))?.length) continue;
      const paths =
        word.glob === undefined ? [joined(start, word.text)] : this.#expand(start, word.glob, word.isLoose);
      // A pattern that matches nothing now may match what the line itself creates. Only `*.log` and the like is judged as it is written.
      if (!paths || (paths.length === 0 && !BY_EXTENSION.test(word.text))) return undefined;
      for (const source of paths.length > 0 ? paths : [joined(start, word.text)]) {
        const path = into === undefined ? source : `${joined(start, into)}/${basename(source)}`;
        const plain = tidy(path);
        if (OWN_TO_A_PROCESS.test(plain)) return undefined;
        found.push(...(guessed ? [{ path: plain, real: plain }] : this.#locate(path)));
      }
    }
    return found;
  }

  /** Some tools drop `a/..` before they open a path and some leave it to the system, so both count. */
  #locate(written: string): Location[] {
    const path = tidy(written);
    const routes = written.includes('..') ? [path, written] : [path];
    return routes.map((route) => ({ path, real: portable(this.#resolver.realPath(route)) }));
  }

  #expand(start: string, glob: string, isLoose = false): string[] | undefined {
    const drive = sep === '/' ? undefined : /^(?:\/[a-z]|[a-z]:)(?=\/)/i.exec(glob)?.[0];
    let paths = [drive ? plainWindowsPath(drive).slice(0, 2) : glob[0] === '/' ? '' : start];
    const fold = (name: string): string => (isLoose ? name.toLowerCase() : name);

    for (const pattern of glob.slice(drive?.length).split('/').filter(Boolean)) {
      // With `globstar`, and in zsh, this spans folders.
      if (pattern === '**') return undefined;
      const matches = compileName(fold(pattern));
      const showsHidden = isLoose || /^\\?\./.test(pattern);
      const next: string[] = [];
      for (const folder of paths) {
        const entries = hasWildcard(pattern) ? this.list(`${folder}/`) : [{ name: pattern }];
        if (!entries) return undefined;
        for (const { name } of entries) {
          if ((showsHidden || name[0] !== '.') && matches(fold(name))) next.push(`${folder}/${name}`);
        }
      }
      paths = next;
    }
    return paths;
  }

  list(folder: string): ReturnType<PathResolver['list']> | undefined {
    const entries = this.#entriesLeft < 0 ? undefined : attempt(() => this.#resolver.list(folder));
    this.#entriesLeft -= entries?.length ?? 0;
    return entries;
  }

  get canRead(): boolean {
    return this.#resolver.read !== undefined;
  }

  /** The start of a file; undefined if there is none to read. */
  bytes(path: string, most: number): Buffer | undefined {
    const bytes = attempt(() => this.#resolver.read?.(path, most));
    return bytes && Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** A small file of settings. */
  text(path: string): string | undefined {
    return this.bytes(path, LARGEST_SETTINGS)?.toString();
  }

  /** A locator with a budget of its own, so that a large walk leaves the call's other files known. */
  apart(): FileLocator {
    return new FileLocator(this.#resolver);
  }

  #findInside(use: FileUse): Contents {
    const found: Location[] = [];
    const folders = new Map(this.named(use)?.map(({ path, real }) => [real, path]));
    let isComplete = true;
    for (const [real, path] of folders) {
      const entries = this.list(real);
      isComplete &&= entries !== undefined;
      for (const entry of entries ?? []) {
        const { name } = entry;
        if (use.below === 'visible' && name[0] === '.') continue;
        const here = tidy(`${real}/${name}`);
        const target = entry.isFile() ? undefined : attempt(() => portable(this.#resolver.realPath(here)));
        // A search may follow a link; a removal or a move does not.
        const leadsTo = use.access === 'read' || target === here ? target : undefined;
        const location = { path: tidy(`${path}/${name}`), real: leadsTo ?? here };
        // A link may lead to a file or to a folder, so it is passed over only if both would be.
        const isPlainFolder = target === here;
        if (use.skips?.(name, isPlainFolder) && (entry.isFile() || use.skips(name, true))) continue;
        const descends = leadsTo !== undefined && !NOT_SEARCHED.has(name);
        if (descends && !folders.has(leadsTo)) folders.set(leadsTo, location.path);
        // To a search, a folder matters only by the files in it.
        if (!(descends && isPlainFolder && use.access === 'read')) found.push(location);
      }
    }
    return { found, isComplete };
  }
}

/** A loop of links, a name that is too long or a closed folder leaves the answer unknown. */
function attempt<Value>(find: () => Value): Value | undefined {
  try {
    return find();
  } catch {
    return undefined;
  }
}

import { isAbsolute, resolve, sep } from 'node:path';
import { type FileUse, hasGap } from './action.js';
import { compileName, hasWildcard } from './globs.js';
import type { PathResolver } from './types.js';

/** A file by the path that names it, and by where that leads. Both are absolute, with `/`. */
export interface Location {
  readonly path: string;
  readonly real: string;
}

/** How many folder entries one argument may make us look at. Past it, the files count as unknown. */
const MOST_ENTRIES = 5000;
const NOT_SEARCHED = new Set(['.git', 'node_modules']);
const NEEDS_TIDYING = /\/\.{0,2}(?:\/|$)/;

function portable(path: string): string {
  return sep === '/' ? path : path.replaceAll(sep, '/');
}

/** Keeps `..`, whose meaning depends on links. */
export function joined(folder: string, path: string): string {
  return portable(isAbsolute(path) ? path : `${folder}/${path}`);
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

/** Finds the files that an argument stands for. Undefined always means that they cannot be known. */
export class Locator {
  readonly #resolver: PathResolver;
  readonly #named = new Map<FileUse, Location[] | undefined>();
  readonly #inside = new Map<FileUse, Location[] | undefined>();

  /** It remembers what it saw, so make one for each call. */
  constructor(resolver: PathResolver) {
    this.#resolver = resolver;
  }

  /** For a folder of our own choosing, which stands as it is if it cannot be resolved. */
  place(path: string): Location {
    return attempt(() => this.#locate(tidy(path))[0]) ?? { path, real: path };
  }

  named(use: FileUse): Location[] | undefined {
    return remembered(this.#named, use, () => this.#findNamed(use));
  }

  /** What a search or a removal reaches below the folders that it names. */
  inside(use: FileUse): Location[] | undefined {
    return use.below ? remembered(this.#inside, use, () => this.#findInside(use)) : [];
  }

  /** Whether all that the argument stands for is really in one of `folders`. */
  isWithin(use: FileUse, folders: readonly Location[]): boolean {
    const isInOne = ({ real }: Location): boolean =>
      folders.some((folder) => pathBelow(folder.real, real) !== undefined);
    return folders.length > 0 && (this.named(use)?.every(isInOne) ?? false);
  }

  #findNamed({ word, folders, guessed }: FileUse): Location[] | undefined {
    const starts = isAbsolute(word.text) ? [''] : folders;
    if (!starts || hasGap(word.text)) return undefined;
    const found: Location[] = [];
    for (const start of starts) {
      const paths = word.glob === undefined ? [joined(start, word.text)] : this.#expand(start, word.glob);
      // A pattern that matches nothing now may match what the line itself creates.
      if (!paths?.length) return undefined;
      for (const path of paths) {
        if (guessed) found.push({ path: tidy(path), real: tidy(path) });
        // These lead elsewhere in the process that opens them than in ours.
        else if (/^\/(proc\/(self|thread-self)\/(cwd|root|fd)|dev\/fd\/\d+\/)/.test(tidy(path)))
          return undefined;
        else found.push(...this.#locate(path));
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

  #expand(start: string, glob: string): string[] | undefined {
    let paths = [start];
    let seen = 0;
    for (const pattern of glob.split('/').filter(Boolean)) {
      // With `globstar`, and in zsh, this spans folders.
      if (pattern === '**') return undefined;
      const matches = compileName(pattern);
      const showsHidden = /^\\?\./.test(pattern);
      const next: string[] = [];
      for (const folder of paths) {
        const names = hasWildcard(pattern) ? this.#resolver.list(`${folder}/`) : [pattern];
        seen += names.length;
        if (seen > MOST_ENTRIES) return undefined;
        for (const name of names) {
          if ((showsHidden || name[0] !== '.') && matches(name)) next.push(`${folder}/${name}`);
        }
      }
      paths = next;
    }
    return paths;
  }

  #findInside(use: FileUse): Location[] | undefined {
    const named = this.named(use);
    if (!named) return undefined;
    const found = [...named];
    for (const { path, real } of found) {
      if (found.length > MOST_ENTRIES) return undefined;
      if (NOT_SEARCHED.has(path.slice(path.lastIndexOf('/') + 1))) continue;
      for (const name of this.#resolver.list(real)) {
        if (use.below === 'visible' && name[0] === '.') continue;
        const entry = tidy(`${real}/${name}`);
        found.push({ path: tidy(`${path}/${name}`), real: entry });
      }
    }
    return found.slice(named.length);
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

function remembered<Key, Value>(
  known: Map<Key, Value | undefined>,
  key: Key,
  find: () => Value,
): Value | undefined {
  if (!known.has(key)) known.set(key, attempt(find));
  return known.get(key);
}

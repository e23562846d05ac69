import { isAbsolute } from 'node:path';
import { globAlternatives } from '../format/braces.js';
import { type FileLocator, joined, type Location, pathBelow, tidy } from './file-locator.js';
import { compileNames, compileWholePath, hasWildcard, namesOfGlob } from './globs.js';

/** What patterns start from. */
export interface Anchors {
  readonly root: Location;
  readonly home: Location;
}

export type PathPattern = (location: Location) => boolean;
type PathTest = (path: string) => boolean;

function under(folder: string, names: readonly string[]): PathTest {
  const matches = compileNames(names);
  return (path) => {
    const rest = pathBelow(folder, path);
    return rest !== undefined && matches(rest ? rest.split('/') : []);
  };
}

/** Moves the names before the first wildcard into the folder. */
function split(folder: string, names: readonly string[]): [folder: string, rest: string[]] {
  const wild = names.findIndex(hasWildcard);
  const fixed = wild < 0 ? names.length : wild;
  return [tidy(joined(folder, names.slice(0, fixed).join('/'))), names.slice(fixed)];
}

function isFromHome(glob: string): boolean {
  return glob === '~' || glob.startsWith('~/');
}

/** For an allow list: only where a path really leads counts, and a link in the project cannot move it. */
export function allowedPaths(pattern: string, { root, home }: Anchors, locator: FileLocator): PathPattern {
  const tests = globAlternatives(pattern).map((glob) => {
    if (isFromHome(glob)) return under(...split(home.real, namesOfGlob(`.${glob.slice(1)}`)));
    const inRoot = pathBelow(root.path, glob.replace(/^\/\//, '/')) ?? pathBelow(root.real, glob);
    if (inRoot !== undefined && root.path !== '/') {
      return under(...split(root.real, namesOfGlob(`./${inRoot}`)));
    }
    if (!glob.startsWith('//')) return under(...split(root.real, namesOfGlob(glob)));
    const [folder, rest] = split('/', namesOfGlob(glob));
    return under(locator.place(folder).real, rest);
  });
  return ({ real }) => tests.some((test) => test(real));
}

/** Some file systems ignore case, and how an accent is stored. */
function folded(text: string): string {
  return (/^[ -~]*$/.test(text) ? text : text.normalize()).toLowerCase();
}

/** In a deny list, `secrets/**` is a folder of that name at any depth in the project. */
export function deniedNames(glob: string): string[] {
  return namesOfGlob(glob.replace(/^(?!\.\.?\/)([^/]+)\/\*\*$/, '$1'));
}

/** For a deny list: every way to read the pattern counts, against both the written and the real path. */
export function deniedPaths(pattern: string, { root, home }: Anchors, locator: FileLocator): PathPattern {
  const roots = [root.path, root.real].map(folded);
  const tests = globAlternatives(pattern).flatMap((glob) => {
    const names = isFromHome(glob) ? namesOfGlob(`.${glob.slice(1)}`) : deniedNames(glob);
    const floats = names[0] === '**' && !isFromHome(glob) && !/^\.?\//.test(glob);
    const starts = isFromHome(glob) ? [home.path] : glob.startsWith('//') ? [] : [root.path];
    if (isAbsolute(glob)) starts.push('/');
    const anchored = starts.flatMap((start) => {
      const [folder, rest] = split(start, floats ? names.slice(1) : names);
      const places = new Set([folder, locator.place(folder).real].map(folded));
      return [...places].map((place) => under(place, rest.map(folded)));
    });
    if (!floats) return anchored;
    const matches = compileNames(names.map(folded));
    const fixedName = folded(names.find((name) => !hasWildcard(name)) ?? '');
    const reachesOutside = namesOfGlob(glob)[0] === '**';
    const anywhere: PathTest = (path) => {
      if (!path.includes(fixedName)) return false;
      // The folders above the project are left out, or `build` would deny all of /build/project.
      const below = pathBelow(roots[0] ?? '', path) ?? pathBelow(roots[1] ?? '', path);
      return (below !== undefined || reachesOutside) && matches((below ?? path).split('/'));
    };
    return [anywhere, ...anchored];
  });
  const test: PathTest = (path) => {
    const name = folded(path);
    return tests.some((each) => each(name));
  };
  return ({ path, real }) => test(path) || (real !== path && test(real));
}

export function isRelativeGlob(glob: string): boolean {
  return !isFromHome(glob) && !/^(?:\/|\$\{?HOME\b)/.test(glob) && !isAbsolute(glob);
}

/** `denied`, the pattern of `glob`, less its `!` exceptions. As in .gitignore, none reopens a file in a denied folder. */
export function withExceptions(
  denied: PathPattern,
  glob: string,
  exceptions: readonly string[],
  { root }: Anchors,
): PathPattern {
  const rules = globAlternatives(folded(glob)).map((each) => compileWholePath(deniedNames(each)));
  const excepted = exceptions.flatMap(globAlternatives).map((each) => compileWholePath(namesOfGlob(each)));
  const isDenied: PathTest = (path) => {
    if (!denied({ path, real: path })) return false;
    const names = (pathBelow(root.path, path) ?? pathBelow(root.real, path) ?? path).split('/');
    const matched = names
      .map((_, at) => names.slice(0, at + 1))
      .filter((step) => rules.some((test) => test(step.map(folded))));
    return matched.length === 0 || matched.some((step) => !excepted.some((test) => test(step)));
  };
  return ({ path, real }) => isDenied(path) || (real !== path && isDenied(real));
}

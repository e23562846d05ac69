import { dirname } from 'node:path';
import type { FileUse, GitFiles } from './action.js';
import { type Contents, type FileLocator, joined, pathBelow, tidy } from './file-locator.js';
import { indexedPaths } from './git-index.js';
import { compileName, compileNames, compileWholePath, hasWildcard, namesOfGlob } from './globs.js';

const LARGEST_INDEX = 256 * 1024 * 1024;

interface Repository {
  readonly top: string;
  readonly gitDir: string;
  /** What all worktrees share. */
  readonly commonDir: string;
}

/** Each rule asks in turn, and a use lasts for one call. */
const reached = new WeakMap<FileUse, Contents>();

/** The files that a use reaches without naming them: below a folder, or in a repository. */
export function findReached(use: FileUse, locator: FileLocator): Contents {
  const { git, folders = [] } = use;
  if (!git) return locator.inside(use);
  const known = reached.get(use);
  if (known) return known;
  // A pathspec that is no folder and has no wildcard is judged by its name.
  const namesFiles = (folder: string): boolean =>
    git.paths.length > 0 &&
    git.paths.every(
      (path) => path[0] !== ':' && !hasWildcard(path) && locator.list(joined(folder, path))?.length === 0,
    );
  const each = folders
    .filter((folder) => git.among === 'tracked' || !namesFiles(folder))
    .map((folder) => findGitFiles(git, locator.place(folder).real, locator.apart()));
  const contents = {
    found: each.flatMap(({ found }) => found),
    isComplete: each.every(({ isComplete }) => isComplete),
  };
  reached.set(use, contents);
  return contents;
}

function findGitFiles(files: GitFiles, folder: string, locator: FileLocator): Contents {
  const repository = findRepository(folder, locator);
  if (!repository) return { found: [], isComplete: true };
  const { top } = repository;
  const tracked = readTracked(repository, locator);
  const known = tracked ?? [];
  const pathspec = (text: string): ((path: string) => boolean) => compilePathspec(text, folder, top);
  const paths = [...files.paths, ...(files.operands ?? []).filter((text) => known.some(pathspec(text)))];
  const included = (paths.length > 0 ? paths : [files.fallback]).map(pathspec);
  const excluded = files.excluded.map(pathspec);
  const all = files.among === 'tracked' ? known : new Set([...known, ...walk(repository, files, locator)]);
  const found = [...all]
    .filter((path) => included.some((test) => test(path)) && !excluded.some((test) => test(path)))
    .map((path) => ({ path: `${top}/${path}`, real: `${top}/${path}` }));
  return { found, isComplete: tracked !== undefined };
}

function findRepository(start: string, locator: FileLocator): Repository | undefined {
  for (let top = start; ; top = dirname(top)) {
    const [, linked] = /^gitdir: (.+)/.exec(locator.text(`${top}/.git`) ?? '') ?? [];
    const gitDir = tidy(joined(top, linked ?? '.git'));
    if (locator.text(`${gitDir}/HEAD`) !== undefined) {
      return {
        top,
        gitDir,
        commonDir: tidy(joined(gitDir, locator.text(`${gitDir}/commondir`)?.trim() ?? '.')),
      };
    }
    if (dirname(top) === top) return undefined;
  }
}

/** Undefined if the index cannot be read. */
function readTracked({ gitDir, commonDir }: Repository, locator: FileLocator): string[] | undefined {
  const hashBytes = /objectformat\s*=\s*sha256/i.test(locator.text(`${commonDir}/config`) ?? '') ? 32 : 20;
  const lists = (locator.list(gitDir) ?? [])
    .filter(({ name }) => /^(?:index|sharedindex\.\w+)$/.test(name))
    .map(({ name }) => indexedPaths(locator.bytes(`${gitDir}/${name}`, LARGEST_INDEX), hashBytes));
  return lists.every((list) => list !== undefined) ? lists.flat() : undefined;
}

/** A test of paths from the repository's top. In a pathspec, `*` spans folders. */
function compilePathspec(text: string, folder: string, top: string): (path: string) => boolean {
  const isFromTop = text.startsWith(':/');
  const spec = pathBelow(top, tidy(joined(isFromTop ? top : folder, text.slice(isFromTop ? 2 : 0))));
  if (spec === undefined) return () => false;
  const matches = hasWildcard(spec) ? compileName(spec.replaceAll('**/', '*')) : undefined;
  return (path) => spec === '' || pathBelow(spec, path) !== undefined || !!matches?.(path);
}

interface IgnoreRule {
  readonly ignores: boolean;
  readonly matches: (names: readonly string[], isFolder: boolean) => boolean;
}

/** The rules of an ignore file that lies `depth` folders below the top. */
function ignoreRules(text = '', depth = 0): IgnoreRule[] {
  return text.split('\n').flatMap((written) => {
    const line = written.trimEnd();
    if (line === '' || line[0] === '#') return [];
    const names = namesOfGlob(line.replace(/^!/, ''));
    // `build/**` is what the folder holds, and not the folder, so a later `!` can reopen a file in it.
    const test = names.at(-1) === '**' ? compileNames(names.with(-1, '*')) : compileWholePath(names);
    return {
      ignores: line[0] !== '!',
      matches: (path, isFolder) => (isFolder || !line.endsWith('/')) && test(path.slice(depth)),
    };
  });
}

function readOuterRules({ commonDir }: Repository, locator: FileLocator, home: string): IgnoreRule[] {
  const named = [`${commonDir}/config`, `${home}/.gitconfig`, `${home}/.config/git/config`]
    .map((path) => /^\s*excludesfile\s*=\s*"?([^"\r\n]+)/im.exec(locator.text(path) ?? '')?.[1]?.trim())
    .find(Boolean);
  const own = joined(home, (named ?? '~/.config/git/ignore').replace(/^~\//, ''));
  return [own, `${commonDir}/info/exclude`].flatMap((path) => ignoreRules(locator.text(path)));
}

/** The work tree's files, nearest first, as far as the locator's budget goes. */
function walk(repository: Repository, { among, home = '' }: GitFiles, locator: FileLocator): string[] {
  const heedsIgnores = among === 'unignored';
  const files: string[] = [];
  const folders = [
    { at: [] as string[], outer: heedsIgnores ? readOuterRules(repository, locator, home) : [] },
  ];
  for (const { at, outer } of folders) {
    const folder = [repository.top, ...at].join('/');
    const entries = locator.list(folder) ?? [];
    // git takes a nested repository as one entry, without its files.
    if (at.length > 0 && entries.some(({ name }) => name === '.git')) continue;
    const hasRules = heedsIgnores && entries.some(({ name }) => name === '.gitignore');
    const rules = hasRules
      ? [...outer, ...ignoreRules(locator.text(`${folder}/.gitignore`), at.length)]
      : outer;
    for (const entry of entries) {
      const names = [...at, entry.name];
      const isFolder = !entry.isFile() && !entry.isSymbolicLink?.();
      if (/^(?:\.git|node_modules)$/.test(entry.name)) continue;
      if (rules.findLast(({ matches }) => matches(names, isFolder))?.ignores) continue;
      if (isFolder) folders.push({ at: names, outer: rules });
      else files.push(names.join('/'));
    }
  }
  return files;
}

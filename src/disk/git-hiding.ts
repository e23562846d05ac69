// Makes git pass over paths in one checkout, with nothing to commit.
import { basename, join, posix, resolve } from 'node:path';
import { SkillkeepError } from '../core/errors.js';
import { entryAt, readTextIfExists, writeAtomically } from './files.js';
import type { GitView } from './git-view.js';
import { ignorePattern } from './ignored.js';
import { resolveRealPath } from './paths.js';
import { sha256 } from './tree.js';

const LINK_MODE = '120000';
/** Windows limits the length of a command line. */
const PATHS_PER_RUN = 100;

/**
 * The paths that one owner hides in a repository, each as a route from its top. A hidden path has a line in
 * `info/exclude`, so that nothing in it is added. If git tracks a link there, that is marked skip-worktree, so that
 * it is not missed.
 */
export class HiddenPaths {
  readonly paths: readonly string[];
  readonly #repository: string;
  readonly #git: GitView;
  readonly #file: string;
  readonly #markers: readonly [start: string, end: string];
  readonly #links = new Map<string, ReadonlyMap<string, string>>();

  constructor(repository: string, owner: string, git: GitView) {
    const ask = (...args: string[]): string =>
      resolve(repository, git.ask(repository, 'rev-parse', ...args)?.trim() ?? '.git');
    const isPlain = entryAt(join(repository, '.git'))?.isDirectory();
    // Worktrees share the file, and each has an index of its own.
    const [own, common] = isPlain ? ['.git', '.git'] : [ask('--git-dir'), ask('--git-common-dir')];
    const id = sha256(`${basename(own)}\0${owner}`).slice(0, 12);
    this.#repository = repository;
    this.#git = git;
    this.#file = resolve(repository, common, 'info', 'exclude');
    this.#markers = [`# skillkeep ${id}: junctions and copies in place of links`, `# skillkeep ${id}: end`];
    this.paths = this.#readLines().own.map((line) => line.slice(1).replace(/\\(.)/g, '$1'));
  }

  /** Whether a link is at this path in the index or the last commit. */
  isLinkInGit(path: string): boolean {
    if (this.#findInIndex(path)) return true;
    const listing = this.#findLinks('ls-tree', '-z', 'HEAD', '--', `${posix.dirname(path)}/`);
    return listing.has(path);
  }

  /** Whether `paths`, and no others, are hidden in full. A checkout can bring a link back without its mark. */
  areExactly(paths: readonly string[]): boolean {
    const isListed = paths.length === this.paths.length && paths.every((path) => this.paths.includes(path));
    return isListed && this.#unmarked(paths).length === 0;
  }

  /** Hides `paths`, and shows the others again. No mark outlives its line, so a later run can finish a killed one. */
  replaceWith(paths: readonly string[]): void {
    const lines = paths.toSorted().map(ignorePattern);
    const shown = this.paths.filter((path) => !paths.includes(path) && this.#findInIndex(path)?.isMarked);
    this.#updateIndex('--no-skip-worktree', shown);
    const [start, end] = this.#markers;
    const all = [...this.#readLines().others, ...(lines.length > 0 ? [start, ...lines, end] : [])];
    writeAtomically(resolveRealPath(this.#file), all.map((line) => `${line}\n`).join(''));
    this.#updateIndex('--skip-worktree', this.#unmarked(paths));
  }

  #unmarked(paths: readonly string[]): string[] {
    return paths.filter((path) => this.#findInIndex(path)?.isMarked === false);
  }

  /** Only a link is ever marked: git would stop seeing the user's edits to a file. */
  #findInIndex(path: string): { isMarked: boolean } | undefined {
    const fields = this.#findLinks('ls-files', '-z', '--stage', '-t', '--', posix.dirname(path)).get(path);
    return fields?.endsWith(' 0') ? { isMarked: fields.startsWith('S') } : undefined;
  }

  /** For each link in one of git's listings, the fields before its path. */
  #findLinks(...args: string[]): ReadonlyMap<string, string> {
    const key = args.join('\0');
    const known = this.#links.get(key);
    if (known) return known;
    const links = new Map<string, string>();
    for (const line of this.#git.ask(this.#repository, '--literal-pathspecs', ...args)?.split('\0') ?? []) {
      const tab = line.indexOf('\t');
      const fields = line.slice(0, tab);
      if (fields.split(' ').includes(LINK_MODE)) links.set(line.slice(tab + 1), fields);
    }
    this.#links.set(key, links);
    return links;
  }

  #updateIndex(flag: string, paths: readonly string[]): void {
    for (let at = 0; at < paths.length; at += PATHS_PER_RUN) {
      const fault = this.#git.updateIndex(
        this.#repository,
        flag,
        '--',
        ...paths.slice(at, at + PATHS_PER_RUN),
      );
      if (fault) throw new SkillkeepError('system-error', fault, 'Check that "git status" works here.');
    }
  }

  #readLines(): { own: string[]; others: string[] } {
    const lines = readTextIfExists(this.#file)?.replace(/\n$/, '').split('\n') ?? [];
    const [start = -1, end = -1] = this.#markers.map((marker) =>
      lines.findIndex((line) => line.trim() === marker),
    );
    if (start < 0 || end < start) return { own: [], others: lines };
    const own = lines.slice(start + 1, end).map((line) => line.replace(/\r$/, ''));
    return { own, others: lines.toSpliced(start, end + 1 - start) };
  }
}

import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { hasCode } from '../../core/errors.js';
import { renamePath } from '../../disk/files.js';
import { withMutex } from '../../disk/mutex.js';
import { sha256 } from '../../disk/tree.js';
import type { SourceContext } from '../source.js';
import { Batch } from './batch.js';
import { Blobs } from './blobs.js';
import { gitFailure, isOutage, isRefusal, lacksFiles, unknownCommit } from './failures.js';
import { makeEmptyLike, measurePacks, moveObjects, readHeadBranch, removeGitLocks } from './git-folder.js';
import { ObjectReader } from './objects.js';
import type { RemoteRefs } from './refs.js';
import { type FetchOptions, Remote, WHOLE_HISTORY } from './remote.js';
import { type GitCall, type GitResult, runGit } from './run.js';
import { healTornCache } from './torn-cache.js';

const ALL_REFS = ['+refs/heads/*:refs/all/heads/*', '+refs/tags/*:refs/all/tags/*'];
/**
 * How far below a tip a locked commit is first looked for. These commits and their trees are some hundred kB, and
 * spare the five requests that it takes to search the whole history and then fetch the commit.
 */
export const NEAR_TIP = 100;
/** How far back a log goes. A remote that cannot filter sends each commit's files too. */
const RECENT_COMMITS = { withoutFiles: 1000, withFiles: 200 };

/** Older versions take a cached commit to have all of its files, so ours are kept where they do not look. */
export function cachePaths(cacheDir: string, url: string): { current: string; older: string } {
  const older = join(cacheDir, 'git', sha256(url.replace(/\/$/, '')).slice(0, 24));
  return { current: `${older}-2`, older };
}

/** The folder that holds what is cached of a remote. */
function gitCachePath(cacheDir: string, url: string): string {
  const { current, older } = cachePaths(cacheDir, url);
  return !isRepository(current) && isRepository(older) ? older : current;
}

function isRepository(gitDir: string): boolean {
  return fs.existsSync(join(gitDir, 'HEAD'));
}

/** Keeps what is fetched `from` the remote under a ref of our own for `name`. */
function refspecFor(name: string, from: string): string {
  return `+${from}:refs/fetched/${sha256(name).slice(0, 16)}`;
}

/** The bare repository that caches one remote. Each commit in it has all of its trees, but blobs come on demand. */
export class Repository {
  readonly url: string;
  readonly objects: ObjectReader;
  readonly blobs: Blobs;
  readonly #dir: string;
  readonly #context: SourceContext;
  readonly #call: GitCall;
  readonly #remote: Remote;
  readonly #commits = new Batch((ids: readonly string[]) => this.#fetchCommits([...new Set(ids)]));
  #refs: RemoteRefs | undefined;

  private constructor(url: string, secretUrl: string | undefined, context: SourceContext) {
    const { scratch, places, signal } = context;
    this.url = url;
    this.#dir = cachePaths(scratch.cacheDir, url).current;
    this.#context = context;
    this.#call = { cwd: scratch.cacheDir, env: places.env, signal };
    this.#remote = new Remote(url, secretUrl, context);
    this.objects = new ObjectReader(this.#dir, this.#call, scratch);
    this.blobs = new Blobs(this);
  }

  /** Starts from a copy of what an older version has cached, if there is nothing newer. */
  static async open(url: string, secretUrl: string | undefined, context: SourceContext): Promise<Repository> {
    const repository = new Repository(url, secretUrl, context);
    healTornCache(repository.#dir, context.scratch);
    const cached = gitCachePath(context.scratch.cacheDir, url);
    const copy = (): void => {
      if (repository.exists || !isRepository(cached)) return;
      const staged = context.scratch.newPath();
      fs.cpSync(cached, staged, { recursive: true, mode: fs.constants.COPYFILE_FICLONE });
      healTornCache(staged, context.scratch);
      if (isRepository(staged)) repository.#publish(staged);
    };
    if (cached !== repository.#dir) await withMutex(`${cached}.lock`, copy, { signal: context.signal });
    return repository;
  }

  get exists(): boolean {
    return isRepository(this.#dir);
  }

  /** The full id of a commit that the cache holds. */
  async commitAt(name: string): Promise<string | undefined> {
    return this.exists ? (await this.objects.find(`${name}^{commit}`))?.id : undefined;
  }

  /** Runs git on the cache. It never reaches the remote, and may find blobs missing. */
  local(...args: string[]): Promise<GitResult> {
    return runGit(['--git-dir', this.#dir, ...args], this.#call);
  }

  async refs(): Promise<RemoteRefs> {
    this.#refs = await this.#remote.refs();
    return this.#refs;
  }

  /** Where a branch is, if the remote has listed its refs in this run. */
  knownTip(branch: string): string | undefined {
    return this.#refs?.branches.get(branch);
  }

  /**
   * Starts the cache with the last commits of one ref, which asks the remote only once. It gives the branch that
   * was cloned, `''` for a tag, or undefined if the remote lacks the ref or another clone came first.
   */
  async clone(ref: string | undefined, depth: number): Promise<string | undefined> {
    const staged = this.#context.scratch.newPath();
    const flags = ['--no-tags', ...(ref ? [`--branch=${ref}`] : [])];
    const result = await this.#remote.clone(staged, flags, { depth, filter: 'blob:none' });
    if (!result.ok && /Remote branch .* not found/.test(result.stderr)) return undefined;
    if (!result.ok) throw gitFailure(this.url, result);
    const branch = readHeadBranch(staged);
    if (!this.#publish(staged)) return undefined;
    const cloned = ref ? [`refs/${branch ? 'heads' : 'tags'}/${ref}`] : ['HEAD', `refs/heads/${branch}`];
    for (const name of cloned) await this.#onceForRef(name, depth, async () => true);
    return branch;
  }

  /** Fetches the last commits of one ref, once in a run. False if the remote does not have it. */
  fetchRef(name: string, depth: number): Promise<boolean> {
    // Given an id, git does not ask for the refs again.
    const from = this.knownTip(/^refs\/heads\/(.+)/s.exec(name)?.[1] ?? '') ?? name;
    return this.#onceForRef(name, depth, () => this.#fetchIfOffered([refspecFor(name, from)], depth));
  }

  /** Fetches a commit by its full id, with any others that are asked for now. False if the remote refuses. */
  async fetchCommit(id: string): Promise<boolean> {
    // One id that the remote lacks fails the fetch of them all.
    return (await this.#commits.add(id)) || this.#fetchCommits([id]);
  }

  /** Fetches the commits and trees of the whole history of every branch and tag. */
  fetchAll(): Promise<void> {
    return this.#context.once(`all ${this.url}`, async () => {
      const result = await this.#fetchLocked(ALL_REFS, WHOLE_HISTORY, '--prune');
      if (!result.ok) throw gitFailure(this.url, result);
    });
  }

  /** Fetches a commit, whose id may be short, if a branch or a tag holds it. */
  async fetchFromHistory(id: string): Promise<void> {
    if (!this.#remote.canFilter) return this.fetchAll();
    const history = await this.#context.once(`history ${this.url}`, () => this.#fetchHistory());
    // A reader that went on running would hold files open, which Windows then could not delete.
    const lookUp = runGit(['--git-dir', history, 'cat-file', '--batch-check'], {
      ...this.#call,
      input: `${id}^{commit}\n`,
    });
    const found = /^(\w+) commit /.exec((await this.#commits.waitFor(lookUp)).stdout)?.[1];
    if (found && !(await this.#commits.add(found))) await this.fetchAll();
  }

  /** A repository, for this run only, with the commits and trees that lead up to a commit. */
  fetchRecentHistory(commit: string): Promise<string> {
    return this.#context.once(`recent ${this.url} ${commit}`, async () => {
      const gitDir = this.#context.scratch.newPath();
      makeEmptyLike(this.#dir, gitDir);
      const depth = this.#remote.canFilter ? RECENT_COMMITS.withoutFiles : RECENT_COMMITS.withFiles;
      const result = await this.#remote.fetch(gitDir, [commit], { depth, filter: 'blob:none' });
      if (!result.ok) throw gitFailure(this.url, result);
      return gitDir;
    });
  }

  /** Brings blobs into the cache, and gives the reason for any that did not come. `check` is told the bytes so far, and may throw. */
  async fetchBlobs(ids: string[], commits: string[], check: (bytes: number) => void): Promise<Error> {
    const input = `${ids.join('\n')}\n`;
    let result = await this.#fetchAside([], { filter: 'blob:none', flags: ['--stdin'], input }, check);
    // Some servers give out no blob by its id, and git before 2.29 cannot ask for them.
    if (!result.ok && !isOutage(result)) result = await this.#fetchAside(commits, { depth: 1 });
    const isGone = !result.ok && isRefusal(result);
    if (isGone) result = await this.#fetchAside(ALL_REFS, {});
    if (!result.ok) throw gitFailure(this.url, result);
    return isGone ? unknownCommit(this.url, commits.join(' or '), this.#context.scope) : lacksFiles(this.url);
  }

  #onceForRef(name: string, depth: number, fetch: () => Promise<boolean>): Promise<boolean> {
    return this.#context.once(`fetch ${this.url} ${name} ${depth}`, fetch);
  }

  #fetchCommits(ids: readonly string[]): Promise<boolean> {
    const refspecs = ids.map((id) => refspecFor(id, id));
    return this.#fetchIfOffered(refspecs, 1);
  }

  async #fetchIfOffered(refspecs: readonly string[], depth: number): Promise<boolean> {
    const result = await this.#fetchLocked(refspecs, depth);
    if (result.ok || isRefusal(result)) return result.ok;
    throw gitFailure(this.url, result);
  }

  /** A repository of the commits of every branch and tag. They lack their trees, so the cache must not have them. */
  async #fetchHistory(): Promise<string> {
    const gitDir = this.#context.scratch.newPath();
    const result = await this.#remote.clone(gitDir, ['--no-single-branch'], {
      depth: WHOLE_HISTORY,
      filter: 'tree:0',
    });
    if (!result.ok) throw gitFailure(this.url, result);
    return gitDir;
  }

  /**
   * Fetches into an empty repository, and then moves the objects. So the remote takes us to have nothing, a fetch
   * that is cut short leaves nothing in the cache, and no lock is needed.
   */
  async #fetchAside(
    refspecs: readonly string[],
    options: FetchOptions,
    check?: (bytes: number) => void,
  ): Promise<GitResult> {
    const staged = this.#context.scratch.newPath();
    makeEmptyLike(this.#dir, staged);
    const watch = (): number => {
      const bytes = measurePacks(staged);
      check?.(bytes);
      return bytes;
    };
    const result = await this.#remote.fetch(staged, refspecs, { ...options, watch });
    if (result.ok) moveObjects(staged, this.#dir);
    return result;
  }

  #fetchLocked(refspecs: readonly string[], depth: number, ...flags: string[]): Promise<GitResult> {
    const clearAndFetch = (): Promise<GitResult> => {
      removeGitLocks(this.#dir);
      const options = { depth, filter: 'blob:none', flags: ['--update-shallow', ...flags] } as const;
      return this.#remote.fetch(this.#dir, refspecs, options);
    };
    return withMutex(`${this.#dir}.lock`, clearAndFetch, { signal: this.#context.signal });
  }

  /** False if another process came first. */
  #publish(staged: string): boolean {
    try {
      fs.mkdirSync(dirname(this.#dir), { recursive: true });
      renamePath(staged, this.#dir);
      return true;
    } catch (error) {
      if (hasCode(error, 'ENOTEMPTY', 'EEXIST', 'EPERM') && this.exists) return false;
      throw error;
    }
  }
}

import { type SpawnSyncReturns, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { foldersUpward, portableRelative } from './paths.js';

export type Environment = Readonly<Record<string, string | undefined>>;

/** The commands that only read start no program of the repository's, so any owner is safe. Containers need that. */
const ANY_OWNER = 'safe.directory=*';
const SETTINGS = ['safe.bareRepository=explicit', 'core.fsmonitor=false'];

/** The folder of the nearest repository at or above `folder`. */
export function findRepository(folder: string): string | undefined {
  return [...foldersUpward(folder)].find((above) => existsSync(join(above, '.git')));
}

/** What git knows of the user's own checkouts. It keeps its answers, so make one for each run. */
export class GitView {
  readonly #env: Environment;
  readonly #answers = new Map<string, string | undefined>();
  readonly #listings = new Map<string, Map<string, string[]>>();

  constructor(env: Environment = process.env) {
    const { PATH, HOME = env.USERPROFILE, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = env;
    this.#env = { PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM };
  }

  /** The output of a git command that only reads. Undefined if there is no git, no repository, or no answer. */
  ask(folder: string, ...args: string[]): string | undefined {
    const key = [folder, ...args].join('\0');
    if (!this.#answers.has(key)) this.#answers.set(key, this.readBytes(folder, args)?.toString());
    return this.#answers.get(key);
  }

  /** As `ask`, for an answer that need not be text. It is not kept. */
  readBytes(folder: string, args: readonly string[], input?: string): Buffer | undefined {
    const { status, stdout } = this.#run(folder, [ANY_OWNER], args, input);
    return status === 0 ? stdout : undefined;
  }

  /** Runs `git update-index` with no hook or filter, and gives git's complaint if it fails. Answers stay as they were. */
  updateIndex(repository: string, ...args: string[]): string | undefined {
    // Whenever git writes the index, it runs the files that changed just before through their filters.
    const filters = this.ask(repository, 'config', '-z', '--name-only', '--get-regexp', '^filter\\.');
    const noFilters = (filters?.split('\0').slice(0, -1) ?? []).map((key) => `${key}=`);
    const settings = ['core.hooksPath=/dev/null', ...noFilters];
    const { status, stderr, error } = this.#run(repository, settings, ['update-index', ...args]);
    return status === 0 ? undefined : (error?.message ?? (stderr.toString().split('\n')[0] || 'git failed.'));
  }

  /** The files that git tracks at or below a real path, as paths from it. */
  trackedBelow(path: string): readonly string[] {
    const repository = findRepository(path);
    if (repository === undefined) return [];
    if (repository === path) return this.#list(path);
    // One listing of the parent serves all the skills in it.
    const parent = dirname(path);
    let byChild = this.#listings.get(parent);
    if (!byChild) {
      byChild = new Map();
      for (const file of this.#list(parent)) {
        const [child = '', ...rest] = file.split('/');
        if (!byChild.get(child)?.push(rest.join('/'))) byChild.set(child, [rest.join('/')]);
      }
      this.#listings.set(parent, byChild);
    }
    return byChild.get(portableRelative(parent, path)) ?? [];
  }

  isTracked(path: string): boolean {
    return this.trackedBelow(path).length > 0;
  }

  /** The files with ignore rules that are not committed: the repository's `info/exclude`, then the user's own. */
  personalIgnoreFiles(repository: string): string[] {
    const { HOME = '', XDG_CONFIG_HOME } = this.#env;
    const exclude = this.ask(repository, 'rev-parse', '--git-path', 'info/exclude') ?? '.git/info/exclude';
    const own =
      this.ask(repository, 'config', '--path', 'core.excludesFile') ??
      join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git', 'ignore');
    return [exclude, own].map((path) => resolve(repository, path.trim()));
  }

  #run(
    folder: string,
    settings: readonly string[],
    args: readonly string[],
    input?: string,
  ): SpawnSyncReturns<Buffer> {
    const flags = ['-C', folder, ...[...SETTINGS, ...settings].flatMap((pair) => ['-c', pair])];
    return spawnSync('git', [...flags, ...args], {
      // Not the project's folder, where Windows would look for the program first.
      cwd: dirname(process.execPath),
      env: { ...this.#env, GIT_ALLOW_PROTOCOL: '', GIT_NO_LAZY_FETCH: '1', GIT_OPTIONAL_LOCKS: '0' },
      input,
      maxBuffer: Number.POSITIVE_INFINITY,
      windowsHide: true,
    });
  }

  #list(folder: string): string[] {
    return this.ask(folder, 'ls-files', '-z')?.split('\0').slice(0, -1) ?? [];
  }
}

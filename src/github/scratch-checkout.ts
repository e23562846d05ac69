import { copyFileSync, existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { SkillkeepError } from '../core/errors.js';
import { makeFolders, writeAtomically } from '../disk/files.js';
import { GitView } from '../disk/git-view.js';
import { resolveRealPath } from '../disk/paths.js';
import { runGit } from '../sources/git/run.js';
import type { Scratch } from '../sources/scratch.js';

/** One file's difference from the commit. A deleted file has its old mode, and no `id`. */
export interface ChangedFile {
  readonly path: string;
  readonly mode: string;
  readonly id?: string;
  readonly oldId: string;
}

const RAW_DIFF = /:(\d+) (\d+) (\w+) (\w+) (\w)\0([^\0]*)\0/g;

/** A commit's files in a repository of their own. Git has no settings there, so it has no hook or filter to run. */
export class ScratchCheckout {
  readonly root: string;
  readonly #emptyHome: string;

  private constructor(scratch: Scratch) {
    this.root = resolveRealPath(scratch.newPath());
    this.#emptyHome = scratch.newPath();
  }

  static async make(scratch: Scratch, repository: string, commit: string): Promise<ScratchCheckout> {
    const checkout = new ScratchCheckout(scratch);
    const { root } = checkout;
    for (const folder of [root, checkout.#emptyHome]) makeFolders(folder);
    await checkout.#git(['init', '-q', '--template=']);
    const theirs = (path: string): string =>
      resolve(repository, new GitView().ask(repository, 'rev-parse', '--git-path', path)?.trim() ?? path);
    writeAtomically(join(root, '.git/objects/info/alternates'), `${theirs('objects')}\n`);
    if (existsSync(theirs('shallow'))) copyFileSync(theirs('shallow'), join(root, '.git/shallow'));
    await checkout.#git(['update-ref', '--no-deref', 'HEAD', commit]);
    await checkout.#git(['read-tree', '--reset', '-u', 'HEAD']);
    return checkout;
  }

  /** What git neither tracks nor ignores. A folder with nothing tracked in it is listed as one path. */
  async listUntracked(): Promise<string[]> {
    const listing = await this.#git(['ls-files', '-z', '--others', '--exclude-standard', '--directory']);
    return listing.split('\0').slice(0, -1);
  }

  /** Makes the tree of the commit with the changes to those paths that are wanted, as `git add` would take them. */
  async writeTree(isWanted: (path: string) => boolean): Promise<{ tree: string; files: ChangedFile[] }> {
    await this.#git(['add', '--all']);
    const listing = await this.#git(['diff-index', '--cached', '-z', 'HEAD', '--']);
    const files = Array.from(
      listing.matchAll(RAW_DIFF),
      ([, oldMode = '', mode = '', oldId = '', id, status, path = '']): ChangedFile =>
        status === 'D' ? { path, mode: oldMode, oldId } : { path, mode, id, oldId },
    )
      .filter(({ path }) => isWanted(path))
      // Deletions come first, since a file may take the place of a folder.
      .sort((a, b) => Number(!!a.id) - Number(!!b.id));
    const entries = files.map(
      ({ path, mode, id, oldId }) => `${id ? `${mode} ${id}` : `0 ${oldId}`}\t${path}\0`,
    );
    await this.#git(['read-tree', 'HEAD']);
    await this.#git(['update-index', '-z', '--index-info'], entries.join(''));
    return { tree: await this.readId(), files };
  }

  /** The id of a revision, or else that of the index's tree. */
  async readId(revision?: string): Promise<string> {
    return (await this.#git(revision ? ['rev-parse', revision] : ['write-tree'])).trim();
  }

  readBlob(id: string): Buffer {
    const bytes = new GitView().readBytes(this.root, ['cat-file', 'blob', id]);
    if (bytes) return bytes;
    throw new SkillkeepError('system-error', `Git cannot read the blob ${id}.`, 'Run the job again.');
  }

  async #git(args: readonly string[], input?: string): Promise<string> {
    const env = { PATH: process.env.PATH, HOME: this.#emptyHome, GIT_CONFIG_NOSYSTEM: '1' };
    const { ok, stdout, stderr } = await runGit(['-C', this.root, ...args], {
      cwd: this.#emptyHome,
      env,
      input,
    });
    if (ok) return stdout;
    const hint = 'Check out the whole commit: neither sparse nor with a filter.';
    throw new SkillkeepError('system-error', `git ${args[0]} failed: ${stderr.split('\n')[0]}`, hint);
  }
}

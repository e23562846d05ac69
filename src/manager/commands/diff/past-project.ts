import { join, resolve } from 'node:path';
import { SkillkeepError } from '../../../core/errors.js';
import { isInside } from '../../../core/paths.js';
import { readCommittedFiles } from '../../../disk/committed-files.js';
import { bytesOf, type Tree, withExecutables } from '../../../disk/tree.js';
import { type Item, KINDS, SINGLE_FILE } from '../../../items/kinds.js';
import type { EffectiveSettings } from '../../../project/effective-settings.js';
import { withBases } from '../../../project/inherited-settings.js';
import type { LockEntry } from '../../../project/lock-entry.js';
import { EMPTY_LOCKFILE, type Lockfile } from '../../../project/lockfile.js';
import { parseLockfile } from '../../../project/parse-lockfile.js';
import type { Scope } from '../../../project/scope.js';
import { parseSettings } from '../../../project/settings.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import type { Layout } from '../../installed/layout.js';
import { patchTree } from '../../patches/format.js';
import { patchDigest } from '../../patches/patch-file.js';
import { asLocked, baseFiles, fetchUpstream } from '../../plan/locked-files.js';

/** A project as it was at one of its own commits. */
export class PastProject {
  readonly commit: string;
  readonly #layout: Layout;

  constructor(layout: Layout, ref: string) {
    const { git, scope } = layout;
    const commit = git
      .ask(scope.root, 'rev-parse', '--verify', '--end-of-options', `${ref}^{commit}`)
      ?.trim();
    if (!commit || !/^[0-9a-f]+$/.test(commit)) {
      const hint = 'Check the name, and fetch it if this clone is shallow. The project must be in git.';
      throw new SkillkeepError('unknown-ref', `Git knows no commit "${ref}" in ${scope.root}.`, hint);
    }
    this.commit = commit;
    this.#layout = layout;
  }

  readLockfile(scope: Scope = this.#layout.scope): Lockfile {
    const text = this.#readText(scope.lockfilePath, scope.root);
    const lockfilePath = this.#label(scope.lockfilePath);
    return text === undefined ? EMPTY_LOCKFILE : parseLockfile(text, { ...scope, lockfilePath });
  }

  /** The project's settings files as they were, and the user's as it is. */
  readSettings(): Pick<EffectiveSettings, 'files'> {
    const files = this.#layout.settings.files.map((file) => {
      if (file.scope.name === 'user') return file;
      const settingsPath = this.#label(file.scope.settingsPath);
      const text = this.#readText(file.scope.settingsPath, file.scope.root);
      const settings = parseSettings(text, settingsPath);
      const bases = settings.extends?.length ? this.readLockfile(file.scope).bases : undefined;
      return withBases({ ...file.scope, settingsPath }, settings, bases);
    });
    return { files };
  }

  /** The files that an entry of the old lockfile installs, with the old patch. */
  async fetchFiles(item: Item, entry: LockEntry, fetcher: Fetcher): Promise<Tree> {
    const upstream = this.#readOwnSource(entry) ?? (await fetchUpstream(item, entry, fetcher));
    const base = baseFiles(item, entry, upstream);
    if (!entry.patch_digest) return base;
    const path = join(this.#layout.scope.itemsDir, KINDS[item.kind].folders.patches, `${item.name}.patch`);
    const patch = this.#readText(path) ?? this.#readText(this.#layout.patchPath(item));
    if (patch === undefined || patchDigest(patch) !== entry.patch_digest) {
      const message = `${this.#label(path)} is not the patch that was locked.`;
      throw new SkillkeepError('invalid-patch', message, 'Choose another base.');
    }
    const patched = patchTree(base, patch, `The old patch of ${item.name}`);
    return withExecutables(patched, entry.result_executables ?? entry.executables ?? []);
  }

  /** A source inside the project has changed along with the lockfile, so only git has its old files. */
  #readOwnSource(entry: LockEntry): Tree | undefined {
    const { git, scope } = this.#layout;
    const path = resolve(scope.root, entry.source, entry.path ?? '');
    if (!['local', 'link'].includes(entry.source_type) || !isInside(scope.root, path)) return undefined;
    const files = readCommittedFiles(git, scope.root, this.commit, path) ?? [];
    const tree = files.map((file) => ({ ...file, path: file.path || SINGLE_FILE }));
    return entry.source_type === 'link' && tree.length > 0 ? tree : asLocked(tree, entry);
  }

  #readText(path: string, root: string = this.#layout.scope.root): string | undefined {
    const files = readCommittedFiles(this.#layout.git, root, this.commit, path);
    if (files) return files[0] && bytesOf(files[0]).toString();
    const hint = `If this clone is partial, fetch it with "git show ${this.commit}:<path>".`;
    throw new SkillkeepError('unknown-commit', `Git cannot read ${this.#label(path)}.`, hint);
  }

  #label(path: string): string {
    return `${path} at ${this.commit.slice(0, 7)}`;
  }
}

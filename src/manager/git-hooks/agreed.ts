// Git's hook runs `install` for any commit that is checked out, a stranger's too. This is what it may install unasked.

import { join } from 'node:path';
import { SkillkeepError } from '../../core/errors.js';
import { entryAt, readTextIfExists, writeAtomically } from '../../disk/files.js';
import { sha256 } from '../../disk/tree.js';
import { findInMainCheckout } from '../../disk/worktrees.js';
import { canonicalJson } from '../../format/json.js';
import type { Item } from '../../items/kinds.js';
import { isNamedInSettings, qualifiedName } from '../../items/names.js';
import { type InstallRecord, type InstallState, readInstallState } from '../../project/install-state.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { EMPTY_LOCKFILE, entryIn, type Lockfile } from '../../project/lockfile.js';
import { PastProject } from '../commands/diff/past-project.js';
import { expectedOf } from '../installed/copy.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import type { Layout } from '../installed/layout.js';
import { findGitDir } from './git-hooks.js';

/** In git's own folder, which no checkout can write to: a line for each version that was installed in this clone. */
const MEMORY_NAME = 'skillkeep-agreed';
const MOST_REMEMBERED = 20_000;

/** Only `origin`, since any other remote may be a stranger's fork. A repository without one has its own. */
const DEFAULT_BRANCHES = [
  ...['HEAD', 'main', 'master'].map((name) => `refs/remotes/origin/${name}`),
  ...['main', 'master'].map((name) => `refs/heads/${name}`),
];

/** The project at the last commit that this branch shares with the default one. */
interface Merged {
  readonly commit?: string;
  readonly lockfile: Lockfile;
  readonly disabled: readonly string[];
}

/** The versions that have consent: the default branch's, since a merge gives that, and those that this clone has had. */
export class AgreedVersions {
  readonly #installed: InstalledScope;
  readonly #memoryPath: string | undefined;
  readonly #remembered: readonly string[];
  readonly #known: ReadonlySet<string>;
  #ofMainCheckout: string[] | undefined;
  #merged: Merged | undefined;

  constructor(installed: InstalledScope) {
    const { layout } = installed;
    if (layout.git.isTracked(layout.workDir)) {
      throw new SkillkeepError(
        'unsafe-path',
        `This commit has files in ${layout.workDir}, which records what you have installed, so nothing was installed.`,
        'Have them taken out of git.',
      );
    }
    const gitDir = findGitDir(layout);
    this.#installed = installed;
    this.#memoryPath = gitDir && join(gitDir, MEMORY_NAME);
    this.#remembered = (this.#memoryPath && readTextIfExists(this.#memoryPath)?.match(/\w+/g)) || [];
    this.#known = new Set([...this.#remembered, ...keysIn(installed.state)]);
  }

  get mergeBase(): string | undefined {
    return this.#readMerged().commit;
  }

  has(item: Item, entry: LockEntry): boolean {
    const key = keyOfEntry(item, entry);
    if (this.#known.has(key)) return true;
    const merged = entryIn(this.#readMerged().lockfile, item);
    return (!!merged && keyOfEntry(item, merged) === key) || this.#readMainCheckout().includes(key);
  }

  /** A switch of branches is about to replace what is installed now, and the switch back must restore it. */
  remember(): void {
    if (this.#memoryPath && this.#known.size > this.#remembered.length)
      writeAtomically(this.#memoryPath, `${[...this.#known].slice(-MOST_REMEMBERED).join('\n')}\n`);
  }

  /** Whether this branch would turn on here what the default branch has disabled. */
  turnsOn(item: Item): boolean {
    const { layout } = this.#installed;
    if (this.#installed.isDisabled(item) || entryAt(layout.itemPath(item, false))) return false;
    const { disabled } = this.#readMerged();
    return disabled.some((entry) => isNamedInSettings(entry, item.kind, { installed: item.name }));
  }

  #readMerged(): Merged {
    this.#merged ??= readMerged(this.#installed.layout);
    return this.#merged;
  }

  /** A new worktree starts with what the main checkout has installed. */
  #readMainCheckout(): string[] {
    const { git, installStatePath } = this.#installed.layout;
    const path = findInMainCheckout(installStatePath);
    this.#ofMainCheckout ??= path && !git.isTracked(path) ? keysIn(readInstallState(path)) : [];
    return this.#ofMainCheckout;
  }
}

function readMerged(layout: Layout): Merged {
  const ask = (...args: string[]): string | undefined => layout.git.ask(layout.scope.root, ...args)?.trim();
  const branch = DEFAULT_BRANCHES.find((ref) => ask('show-ref', '--verify', ref));
  const commit = branch && ask('merge-base', 'HEAD', branch);
  if (!commit) return { lockfile: EMPTY_LOCKFILE, disabled: [] };
  const past = new PastProject(layout, commit);
  const own = past.readSettings().files.find(({ scope }) => scope.root === layout.scope.root);
  return { commit, lockfile: past.readLockfile(), disabled: own?.settings.disabled ?? [] };
}

function keysIn({ items }: InstallState): string[] {
  return Object.entries(items).map(([name, record]) => keyOf(name, record));
}

/** A linked folder's hash binds nothing, so its place counts too. */
function keyOfEntry(item: Item, entry: LockEntry): string {
  const link = entry.source_type === 'link' ? [entry.source, entry.path] : [];
  return keyOf(qualifiedName(item), { ...expectedOf(entry), declared: entry.declared }, link);
}

function keyOf(
  name: string,
  { hash, executables = [], declared = {} }: Pick<InstallRecord, 'hash' | 'executables' | 'declared'>,
  link: readonly unknown[] = [],
): string {
  return sha256(canonicalJson([name, hash, executables, declared, link]) ?? '').slice(0, 32);
}

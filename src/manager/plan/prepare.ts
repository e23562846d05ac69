import { executablesOf, hashTree, type Tree } from '../../disk/tree.js';
import { canonicalJson } from '../../format/json.js';
import type { Item } from '../../items/kinds.js';
import { addsPrograms } from '../../items/plugin-manifest.js';
import type { LockEntry, Origin } from '../../project/lock-entry.js';
import { formatEntry, originOf } from '../../project/lock-entry.js';
import { type FoundNeed, lockedNeeds } from '../../review/needs/needs.js';
import { checkSignature } from '../../trust/signers.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import { makePatch } from '../patches/format.js';
import { dropPatch, keepUnusedPatch, patchDigest, writePatch } from '../patches/patch-file.js';
import type { PlanAction } from './actions.js';
import type { LockedFiles } from './locked-files.js';
import { baseFiles, cacheActions, needsIncluding } from './locked-files.js';

/** Fetched files, and what the user wants made of them. */
export interface Fetched {
  readonly item: Item;
  /** Pinned. */
  readonly origin: Origin;
  /** As the source ships them. */
  readonly upstream: Tree;
  /** The files with the user's edits, which a patch is to record. */
  readonly edited?: Tree;
  readonly choices: Pick<LockEntry, 'renamed_from' | 'former_names' | 'copy' | 'accept_loss' | 'declared'>;
  /** Only its source can tell. Without it, a version keeps the needs that it was locked with. */
  readonly needs?: readonly FoundNeed[];
  /** The entry that this version follows on from. Its signer must not change. */
  readonly predecessor?: LockEntry;
  /** No version of the source matches this imported copy, so its signature is not checked. */
  readonly isUnpinned?: boolean;
}

/** A version that is ready to install. */
export interface Prepared extends LockedFiles {
  readonly entry: LockEntry;
  /** They write or remove its patch, and cache it. */
  readonly actions: readonly PlanAction[];
}

/** The one way from fetched files to a checked signature, a lock entry, a patch and the cache. */
export function prepare(installed: InstalledScope, fetched: Fetched): Prepared {
  const { item, origin, upstream, edited, choices, predecessor } = fetched;
  // A linked folder is meant to change, so a signature on it would say nothing.
  const signed =
    origin.source_type === 'link' || fetched.isUnpinned || addsPrograms(choices.declared) ? [] : upstream;
  const signature = checkSignature(
    item,
    signed,
    choices.renamed_from ?? item.name,
    predecessor,
    installed.layout.settings,
  );
  const base = baseFiles(item, choices, upstream);
  const patch = edited && makePatch(item, base, edited);
  const files = { upstream, base, result: edited ?? base };
  const fresh: LockEntry = {
    ...originOf(origin),
    name: item.name,
    renamed_from: choices.renamed_from,
    former_names: choices.former_names ?? installed.entry(item)?.former_names,
    ...describeFiles(files, patch !== undefined, predecessor?.includes),
    needs: fetched.needs ? lockedNeeds(fetched.needs) : predecessor?.needs,
    declared: choices.declared,
    patch_digest: patch && patchDigest(patch),
    copy: choices.copy || undefined,
    accept_loss: choices.accept_loss || undefined,
    installed_at: new Date().toISOString().replace(/\.\d+Z$/, 'Z'),
    ...signature,
  };
  // A run that changes nothing but the time leaves the lockfile as it is.
  const locked = installed.entry(item);
  const entry =
    locked && formatEntry(locked) === formatEntry({ ...fresh, installed_at: locked.installed_at })
      ? locked
      : fresh;
  const patchActions =
    patch === undefined
      ? dropPatch(installed, item)
      : [...keepUnusedPatch(installed, item, patch), ...writePatch(installed.layout, item, patch)];
  return { ...files, entry, actions: [...patchActions, ...cacheActions(entry, files)] };
}

type FileFields = Pick<LockEntry, 'hash' | 'executables' | 'includes' | 'result_hash' | 'result_executables'>;

function describeFiles(
  { upstream, result }: LockedFiles,
  isPatched: boolean,
  included: readonly string[] = [],
): FileFields {
  const hash = hashTree(upstream);
  const resultHash = result === upstream ? hash : hashTree(result);
  const [executables, resultExecutables] = [executablesOf(upstream), executablesOf(result)];
  const includes = result
    .map(({ path }) => path)
    .filter((path) => needsIncluding(path) || included.includes(path));
  return {
    hash,
    executables: executables.length > 0 ? executables : undefined,
    includes: includes.length > 0 ? includes.sort() : undefined,
    result_hash: isPatched || resultHash !== hash ? resultHash : undefined,
    result_executables:
      resultExecutables.join('\n') === executables.join('\n') ? undefined : resultExecutables,
  };
}

export function shipsSameFiles(
  a: Pick<LockEntry, 'hash' | 'executables' | 'declared'>,
  b: Pick<LockEntry, 'hash' | 'executables' | 'declared'>,
): boolean {
  return (
    a.hash === b.hash &&
    canonicalJson(a.declared) === canonicalJson(b.declared) &&
    String(a.executables ?? '') === String(b.executables ?? '')
  );
}

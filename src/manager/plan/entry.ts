import { executablesOf, hashTree } from '../../disk/tree.js';
import { formatEntry, type LockEntry, type Origin, originOf } from '../../project/lockfile.js';
import { type LockedFiles, needsIncluding } from '../versions/locked-files.js';

export type EntryChoices = Pick<
  LockEntry,
  'name' | 'renamed_from' | 'patch_digest' | 'copy' | 'accept_loss'
> &
  Partial<Pick<LockEntry, 'trust' | 'signer' | 'includes'>>;

/** The lock entry for these files. If only its time would differ from `previous`, it is `previous`. */
export function makeEntry(
  origin: Origin,
  { upstream, result }: Omit<LockedFiles, 'base'>,
  choices: EntryChoices,
  previous: LockEntry | undefined,
): LockEntry {
  const [hash, resultHash] = [hashTree(upstream), result === upstream ? undefined : hashTree(result)];
  const [executables, resultExecutables] = [executablesOf(upstream), executablesOf(result)];
  const includes = result
    .map(({ path }) => path)
    .filter((path) => needsIncluding(path) || choices.includes?.includes(path));
  const entry: LockEntry = {
    ...originOf(origin),
    name: choices.name,
    renamed_from: choices.renamed_from,
    hash,
    executables: executables.length > 0 ? executables : undefined,
    includes: includes.length > 0 ? includes.sort() : undefined,
    patch_digest: choices.patch_digest,
    result_hash: choices.patch_digest || resultHash !== hash ? resultHash : undefined,
    result_executables:
      resultExecutables.join('\n') === executables.join('\n') ? undefined : resultExecutables,
    copy: choices.copy || undefined,
    accept_loss: choices.accept_loss || undefined,
    installed_at: new Date().toISOString().replace(/\.\d+Z$/, 'Z'),
    trust: choices.trust ?? 'unverified',
    signer: choices.signer,
  };
  const isSame =
    previous && formatEntry(previous) === formatEntry({ ...entry, installed_at: previous.installed_at });
  return isSame ? previous : entry;
}

export function shipsSameFiles(a: LockEntry, b: LockEntry): boolean {
  return a.hash === b.hash && String(a.executables ?? '') === String(b.executables ?? '');
}

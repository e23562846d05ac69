import { dirname } from 'node:path';
import { type Diagnostic, diagnosticFromError } from '../../core/diagnostic.js';
import { readCommittedFiles } from '../../disk/committed-files.js';
import { hashTree, type Tree, withExecutables } from '../../disk/tree.js';
import { canonicalJson } from '../../format/json.js';
import { type Item, SINGLE_FILE } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import { withEntry } from '../../items/plugin.js';
import type { InstallRecord } from '../../project/install-state.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { LOCKFILE_NAME } from '../../project/places.js';
import { reviewChange } from '../../review/review-change.js';
import type { Widening } from '../../review/widening.js';
import type { Fetcher } from '../../sources/fetcher.js';
import { expectedOf } from '../installed/copy.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import type { InstallStatus } from '../installed/status.js';
import { takeStoredTree } from '../plan/tree-cache.js';

/** What a restored item asks for beyond the version that this checkout last installed. */
export interface PulledChange {
  readonly widened?: readonly Widening[];
  /** This checkout had no version of it, so `widened` is all that it asks for. */
  readonly isNew?: boolean;
}

/** An item as `install` finds it, and the files that it is to have. */
export interface Pulled {
  readonly item: Item;
  readonly entry: LockEntry;
  readonly status: InstallStatus;
  readonly tree: Tree;
}

/** `install` restores whatever this finds, so it uses no network, and a failure is only a warning. */
export function reviewPulled(installed: InstalledScope, pulled: Pulled, fetcher: Fetcher): PulledChange {
  const { item, entry, tree } = pulled;
  const [record, { hash, executables = [] }] = [installed.record(item), expectedOf(entry)];
  if (
    record?.hash === hash &&
    String(record.executables ?? []) === String(executables) &&
    canonicalJson(record.declared) === canonicalJson(entry.declared)
  )
    return {};
  try {
    const before = record ? findRecordedFiles(installed, pulled, record, fetcher) : [];
    const widened = reviewChange(
      item,
      withEntry(before ?? [], record),
      withEntry(tree, entry),
      installed.layout.settings,
    );
    if (widened.length === 0) return {};
    if (!before) fetcher.diagnostics.push(oldVersionGone(item));
    return record ? { widened } : { widened, isNew: true };
  } catch (error) {
    fetcher.diagnostics.push(diagnosticFromError(error, installed.pathOf(item), 'warning'));
    return {};
  }
}

/** As `reviewPulled`, where the answer decides. So a failure throws, and the checkout's own `knownHosts` excuse nothing. */
export function reviewUnagreed(
  installed: InstalledScope,
  pulled: Pulled,
  record: InstallRecord | undefined,
  fetcher: Fetcher,
): PulledChange {
  const { item, entry, tree } = pulled;
  const before = (record && findRecordedFiles(installed, pulled, record, fetcher)) ?? [];
  const files = installed.layout.settings.files.filter(({ scope }) => scope.name === 'user');
  const widened = reviewChange(item, withEntry(before, record), withEntry(tree, entry), { files });
  return widened.length > 0 ? { widened, ...(!record && { isNew: true }) } : {};
}

function findRecordedFiles(
  installed: InstalledScope,
  { item, status, tree }: Pulled,
  { hash, executables = [] }: InstallRecord,
  { scratch }: Fetcher,
): Tree | undefined {
  const files =
    [status.copy?.tree, tree].find((each) => each && hashTree(each) === hash) ??
    takeStoredTree(scratch, hash) ??
    findCommittedCopy(installed, item, hash);
  return files && withExecutables(files, executables);
}

/** Git moves a committed copy along with the lockfile, so the old copy is in a commit that locked the old hash. */
function findCommittedCopy({ layout }: InstalledScope, item: Item, hash: string): Tree | undefined {
  const { git, scope } = layout;
  if (scope.name === 'user') return undefined;
  const readCopyAt = (commit: string): Tree | undefined => {
    if (
      !git
        .ask(dirname(scope.lockfilePath), 'cat-file', 'blob', `${commit}:./${LOCKFILE_NAME}`)
        ?.includes(hash)
    )
      return undefined;
    const files = [false, true]
      .map((isDisabled) => readCommittedFiles(git, scope.root, commit, layout.itemPath(item, isDisabled)))
      .find((found) => found?.length);
    return files?.map((file) => ({ ...file, path: file.path || SINGLE_FILE }));
  };
  const lastHead = readCopyAt('HEAD@{1}');
  if (lastHead) return lastHead;
  const flags = ['--reflog', '--no-textconv', '--no-show-signature', '--format=%P %H', `-S${hash}`];
  const commits =
    git.ask(dirname(scope.lockfilePath), 'log', ...flags, 'HEAD', '--', LOCKFILE_NAME)?.match(/\w+/g) ?? [];
  for (const commit of commits) {
    const copy = readCopyAt(commit);
    if (copy) return copy;
  }
  return undefined;
}

function oldVersionGone(item: Item): Diagnostic {
  const message = `The last installed version of ${typedName(item)} is not at hand, so all that it asks for is listed.`;
  return { code: 'old-version-gone', severity: 'info', message, path: '' };
}

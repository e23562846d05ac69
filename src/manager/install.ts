import { basename, dirname } from 'node:path';
import { readTextIfExists } from '../disk/files.js';
import {
  EMPTY_LOCKFILE,
  type Item,
  LOCKFILE_VERSION,
  type LockEntry,
  type Lockfile,
  lockedItems,
} from '../project/lockfile.js';
import { hasConflictMarkers } from '../project/parse-lockfile.js';
import { userScope } from '../project/scope.js';
import { readSettings } from '../project/settings.js';
import type { Fetcher } from '../sources/fetcher.js';
import { type ChangeOptions, change, type Outcome } from './change.js';
import { type Checkout, lockfileOf, typedName } from './checkout.js';
import type { Draft } from './draft.js';
import { type Failure, failureOf } from './failure.js';
import { fetching } from './fetching.js';
import { standingOf } from './inspect.js';
import { Installer } from './installer.js';
import type { Layout } from './layout.js';
import { filesToInstall } from './locked-files.js';
import { rememberedItems } from './memory.js';

export interface InstallOptions extends ChangeOptions {
  /** Clients to install for, from now on. */
  readonly clients?: readonly string[];
  /** Replace edited copies too. `undo` brings them back. */
  readonly force?: boolean;
}

export interface Restored extends Item {
  readonly status: 'installed' | 'replaced' | 'removed' | 'unchanged' | 'skipped-user-modified' | 'error';
  readonly error?: Failure;
}

export interface InstallResult extends Outcome {
  readonly results: readonly Restored[];
}

/** Makes the scope hold exactly what is locked, except where the user has edited it. */
export function install(options: InstallOptions = {}): Promise<InstallResult> {
  return fetching(options, (fetcher) =>
    change(options, 'install', (draft) => planInstall(draft, options, fetcher), readMerging),
  );
}

async function readMerging(layout: Layout): Promise<Lockfile> {
  const text = readTextIfExists(layout.scope.lockfilePath) ?? '';
  if (!hasConflictMarkers(text)) return lockfileOf(layout);
  return (await import('./conflicted-lockfile.js')).mergeConflicted(layout, text);
}

async function planInstall(
  draft: Draft,
  options: InstallOptions,
  fetcher: Fetcher,
): Promise<{ results: Restored[] }> {
  const { checkout, diagnostics } = draft;
  const path = checkout.layout.scope.lockfilePath;
  if (checkout.lockfile === EMPTY_LOCKFILE) {
    const message = 'There is no lockfile, so there is nothing to install.';
    diagnostics.push({
      code: 'no-lockfile',
      severity: 'warning',
      message,
      path,
      hint: 'Start with "skillkeep add".',
    });
    return { results: [] };
  }
  draft.rewritesLockfile = checkout.lockfile.diagnostics.some(({ code }) => code === 'lockfile-merged');
  draft.chooseClients(options.clients);
  const installer = new Installer(draft);
  const dropped = rememberedItems(checkout.memory).filter((item) => !checkout.entry(item));
  const isWhollyRead = checkout.lockfile.version === LOCKFILE_VERSION;
  const rows = [...lockedItems(checkout.lockfile), ...(isWhollyRead ? dropped : [])].map(
    async (item): Promise<Restored[]> => {
      try {
        const entry = checkout.entry(item);
        const status = await (entry
          ? restore(item, entry, options, draft, installer, fetcher)
          : removeStale(item, draft, installer));
        return status ? [{ ...item, status }] : [];
      } catch (error) {
        return [{ ...item, status: 'error', error: failureOf(error, options.signal) }];
      }
    },
  );
  const results = (await Promise.all(rows)).flat();
  diagnostics.push(...fetcher.diagnostics);
  return { results };
}

async function restore(
  item: Item,
  entry: LockEntry,
  { force }: InstallOptions,
  draft: Draft,
  installer: Installer,
  fetcher: Fetcher,
): Promise<Restored['status']> {
  const { checkout } = draft;
  fetcher.checkAllowed(entry);
  const standing = await standingOf(checkout, item);
  if (standing.state === 'locked' && requiresSignatures(checkout))
    await filesToInstall(checkout.layout, item, entry, fetcher);
  const isKept = standing.state === 'locked' || (standing.state === 'edited' && !force);
  const tree = isKept ? undefined : await filesToInstall(checkout.layout, item, entry, fetcher);
  await installer.install({ item, entry, standing, tree, whenTaken: force ? 'replace' : 'leave' });
  if (isKept) return standing.state === 'locked' ? 'unchanged' : 'skipped-user-modified';
  return standing.copy ? 'replaced' : 'installed';
}

/** Then even a copy that is in place has its source's signature checked. */
function requiresSignatures({ settings, layout }: Checkout): boolean {
  return !!(settings.requireSignatures || readSettings(userScope(layout.places)).requireSignatures);
}

/** Removes what this checkout installed and a pulled lockfile no longer has. */
async function removeStale(
  item: Item,
  draft: Draft,
  installer: Installer,
): Promise<Restored['status'] | undefined> {
  const { layout } = draft.checkout;
  const standing = await standingOf(draft.checkout, item);
  const { state, copy } = standing;
  const { askGit } = await import('./ask-git.js');
  // A folder that git has just checked out is there on purpose.
  const isCommitted =
    copy && (await askGit(layout, dirname(copy.path), 'ls-files', '--', basename(copy.path)));
  if (copy && (isCommitted || state !== 'stale' || copy.privateFiles.length > 0)) {
    const message = `${item.name} is no longer locked, but is edited or holds files of yours, so it stays.`;
    const hint = `To remove it, run "skillkeep remove --force ${typedName(item)}".`;
    if (!isCommitted)
      draft.diagnostics.push({ code: 'left-alone', severity: 'warning', message, path: copy.path, hint });
    else draft.remember(item, undefined);
    return undefined;
  }
  await installer.uninstall(item, standing, false);
  return copy && 'removed';
}

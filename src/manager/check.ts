import { join } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import { messageOf, withTypedErrors } from '../core/errors.js';
import { entryAt } from '../disk/files.js';
import type { Item, LockEntry } from '../project/lockfile.js';
import { Checkout, typedName } from './checkout.js';
import { type Copy, standingOf } from './inspect.js';
import { Layout, type ScopeOptions } from './layout.js';
import { readPatch } from './patches/patch-file.js';

export interface CheckOptions extends ScopeOptions {
  /** Default: everything locked or installed. */
  readonly names?: readonly string[];
}

export interface Checked extends Item {
  readonly status: 'ok' | 'modified' | 'missing-lock' | 'orphaned-lock' | 'hash-error';
  readonly lock?: LockEntry;
  readonly diskHash?: string;
  readonly dir: string;
  /** Why it could not be read. */
  readonly error?: string;
  /** What is wrong, and the next step. */
  readonly message?: string;
}

export interface CheckResult {
  readonly results: readonly Checked[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Compares the bytes on disk with the lockfile. It writes nothing and needs no network. */
export function check(options: CheckOptions = {}): Promise<CheckResult> {
  return withTypedErrors(async () => {
    const checkout = new Checkout(Layout.of(options));
    const results: Checked[] = [];
    for (const item of checkout.select(options.names)) results.push(await checkItem(checkout, item));
    return { results, diagnostics: checkout.lockfile.diagnostics };
  });
}

async function checkItem(checkout: Checkout, item: Item): Promise<Checked> {
  const lock = checkout.entry(item);
  const row = (status: Checked['status'], more: Partial<Checked>): Checked => {
    return { name: item.name, kind: item.kind, status, lock, dir: checkout.pathOf(item), ...more };
  };
  try {
    const { state, copy } = await standingOf(checkout, item);
    if (!copy) return row('orphaned-lock', { message: 'Not on disk. "skillkeep install" restores it.' });
    const diskHash = copy.hash;
    if (!lock)
      return row('missing-lock', {
        diskHash,
        message:
          state === 'stale' ? 'No longer locked. "skillkeep install" removes it.' : 'Not in the lockfile.',
      });
    const drift =
      state === 'stale'
        ? 'Not the locked version. "skillkeep install" replaces it.'
        : state === 'edited'
          ? `Edited. See "skillkeep diff ${typedName(item)}".`
          : (patchFault(checkout, item, lock) ?? (await editedCopy(checkout, item, lock, copy)));
    return row(drift ? 'modified' : 'ok', { diskHash, message: drift });
  } catch (error) {
    return row('hash-error', { error: messageOf(error), message: messageOf(error) });
  }
}

function patchFault({ layout }: Checkout, item: Item, lock: LockEntry): string | undefined {
  try {
    if (lock.patch_digest) readPatch(layout, item, lock);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

/** A client that has a copy reads that, so an edit there is drift too. */
async function editedCopy(
  checkout: Checkout,
  item: Item,
  lock: LockEntry,
  { tree }: Copy,
): Promise<string | undefined> {
  const placed = checkout.remembered(item)?.placed ?? {};
  if (item.kind !== 'skill' || !(lock.copy || Object.keys(placed).length > 0)) return undefined;
  const [{ clientFolder }, { fingerprintAt, fingerprintOf }, { clientsNamed }] = await Promise.all([
    import('./client-folder.js'),
    import('./apply/steps.js'),
    import('../clients/detect.js'),
  ]);
  const clients = clientsNamed([...Object.keys(placed), ...(checkout.settings.clients ?? [])]);
  const paths = clients
    .flatMap((client) => clientFolder(checkout.layout, item.kind, client) ?? [])
    .map((folder) => join(folder, item.name));
  const edited = paths.find(
    (path) =>
      path !== checkout.pathOf(item) &&
      entryAt(path)?.isDirectory() &&
      fingerprintAt(path) !== fingerprintOf({ tree }),
  );
  return edited && `The copy at ${edited} differs. "skillkeep install --force" replaces it.`;
}

import { dirname, join } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import { entryAt, folderEntries, readTextIfExists, removeIfEmpty, removePath } from '../../disk/files.js';
import { withMutex } from '../../disk/mutex.js';
import { writeDurably } from '../../disk/sync.js';
import { otherScopeAtHome } from '../../project/scope.js';
import type { NetworkOptions } from '../../sources/source.js';
import { Layout } from '../installed/layout.js';
import { ID_FILE } from './checkout.js';
import { History } from './history.js';
import { recover, unfinishedChanges, type Workspace } from './transaction.js';

const LOCK = 'lock';
const IGNORE_FILE = '.gitignore';
const IGNORE_ALL = '*\n';

/** Whether another process is changing the scope, or was killed while it did. */
export function isMidChange({ workDir }: Layout): boolean {
  return entryAt(join(workDir, LOCK)) !== undefined || unfinishedChanges(workDir).length > 0;
}

function ignoresAll(file: string): boolean {
  return !!entryAt(file)?.isFile() && readTextIfExists(file)?.trim() === IGNORE_ALL.trim();
}

/**
 * Takes the scope's lock, recovers from any kill, and leaves no empty folders of its own behind. `work` is
 * synchronous, so nothing can wait for the network or the user while others wait for the lock.
 */
export async function withScopeLock<Result extends (object & { then?: never }) | undefined>(
  layout: Layout,
  { signal, onProgress }: NetworkOptions,
  diagnostics: Diagnostic[],
  work: (workspace: Workspace, hasRolledBack: boolean) => Result,
): Promise<Result> {
  const { places, scope, workDir } = layout;
  const openHistory = (name = scope.name): History =>
    new History(name === scope.name ? layout : new Layout(places, otherScopeAtHome(places, scope) ?? scope));
  const workspace = { scope: scope.name, root: scope.root, workDir, openHistory, diagnostics };
  const ignoreFile = join(workDir, IGNORE_FILE);
  const locked = (): Result => {
    try {
      const hasRolledBack = recover(workspace);
      if (!ignoresAll(ignoreFile)) {
        removePath(ignoreFile);
        writeDurably(ignoreFile, IGNORE_ALL);
      }
      return work(workspace, hasRolledBack);
    } finally {
      const names = folderEntries(workDir).map(({ name }) => name);
      const kept = names.filter((name) => name !== IGNORE_FILE && !name.startsWith(LOCK));
      if (kept.every((name) => name === ID_FILE && openHistory('project').latestId() === undefined)) {
        for (const name of [...kept, IGNORE_FILE]) removePath(join(workDir, name));
      }
    }
  };
  try {
    return await withMutex(join(workDir, LOCK), locked, {
      signal,
      onWait: () => onProgress?.('Waiting for another skillkeep'),
    });
  } finally {
    removeIfEmpty(workDir);
    if (dirname(workDir) === scope.itemsDir) removeIfEmpty(dirname(workDir));
  }
}

import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import { entryAt, folderEntries, removeIfEmpty, removePath } from '../../disk/files.js';
import { withMutex } from '../../disk/mutex.js';
import type { NetworkOptions } from '../../sources/source.js';
import type { Layout } from '../checkout/layout.js';
import { History } from './history.js';
import { recover, type Site } from './transaction.js';

const LOCK = 'lock';
const IGNORE_FILE = '.gitignore';

/** Takes the scope's lock, recovers from any kill, and leaves no empty folders of its own behind. */
export async function atSite<Result>(
  layout: Layout,
  { signal, onProgress }: NetworkOptions,
  diagnostics: Diagnostic[],
  work: (site: Site) => Promise<Result>,
): Promise<Result> {
  const { places, scope, workDir } = layout;
  const site = { root: scope.root, workDir, history: new History(places, scope), diagnostics };
  const ignoreFile = join(workDir, IGNORE_FILE);
  const locked = async (): Promise<Result> => {
    try {
      recover(site);
      if (!entryAt(ignoreFile)?.size) writeFileSync(ignoreFile, '*\n');
      return await work(site);
    } finally {
      if (folderEntries(workDir).every(({ name }) => name === IGNORE_FILE || name.startsWith(LOCK))) {
        removePath(ignoreFile);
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
    if (dirname(workDir) === join(scope.root, '.agents')) removeIfEmpty(dirname(workDir));
  }
}

import { existsSync, type Stats } from 'node:fs';
import { basename, dirname, join, normalize, sep } from 'node:path';
import { CALLBACK, checkOptions } from '../core/options.js';
import { foldersUpward } from '../disk/paths.js';
import { isSkillFileName, SKILL_FILE } from '../format/skill.js';
import { roleByName } from '../items/roles.js';
import type { Catalog } from './types.js';

type WatchedCatalog = Pick<Catalog, 'roots' | 'reload'> & Partial<Pick<Catalog, 'settingsFiles'>>;

export interface WatchOptions {
  /** Called after each reload. */
  readonly onChange?: () => void;
  /** Called if watching or reloading fails; the catalog keeps what it had. Default: a process warning. */
  readonly onError?: (error: unknown) => void;
}

export interface CatalogWatcher {
  close(): Promise<void>;
}

/** Editors and installers change several files at once; this is how long to wait for the rest. */
const QUIET_MS = 100;

/**
 * Reloads the catalog when a skill is added, edited, removed or disabled, even in a root that does not exist yet.
 *
 * @example
 * const watcher = await watchCatalog(catalog, { onChange: () => console.log(catalog.skills.length) });
 * await watcher.close();
 */
export async function watchCatalog(
  catalog: WatchedCatalog,
  options: WatchOptions = {},
): Promise<CatalogWatcher> {
  checkOptions('watchCatalog', options, { onChange: CALLBACK, onError: CALLBACK });
  const { onChange, onError = (error) => process.emitWarning(String(error)) } = options;
  const { watch } = await import('chokidar');
  const targets = [...catalog.roots, ...(catalog.settingsFiles ?? [])];
  const starts = targets.flatMap((target) => [...foldersUpward(dirname(target))].find(isStableFolder) ?? []);
  const routes = new Set(targets.flatMap((target) => [...foldersUpward(target)]));
  const watcher = watch([...new Set(starts)], {
    ignoreInitial: true,
    ignored: (path, stats) =>
      !routes.has(normalize(path)) && !mayHoldSkill(catalog.roots, normalize(path), stats),
  });
  let timer: NodeJS.Timeout | undefined;
  let reloading = Promise.resolve();
  const reloadSoon = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      reloading = reloading
        .then(() => catalog.reload())
        .then(onChange)
        .catch(onError);
    }, QUIET_MS);
  };
  watcher.on('all', reloadSoon).on('error', onError);
  await new Promise<void>((resolve) => watcher.once('ready', resolve));
  // A change between the catalog's last scan and the watcher's start sends no event, so scan again.
  reloading = catalog.reload().catch(onError);
  await reloading;
  return {
    async close(): Promise<void> {
      await watcher.close();
      clearTimeout(timer);
      await reloading;
    },
  };
}

/** A folder such as `.agents` comes and goes with a switch of branches, so watching starts above it. */
function isStableFolder(folder: string): boolean {
  return !basename(folder).startsWith('.') && existsSync(folder);
}

/** The system limits the number of watches, so a skill's other files get none. They are never cached anyway. */
function mayHoldSkill(roots: readonly string[], path: string, stats: Stats | undefined): boolean {
  if (!roots.some((root) => path.startsWith(root + sep))) return false;
  if (isSkillFileName(basename(path))) return true;
  const parent = dirname(path);
  const isInSkill = !roots.includes(parent) && existsSync(join(parent, SKILL_FILE));
  return (
    !isInSkill &&
    !stats?.isFile() &&
    roleByName(basename(path)) !== 'generated' &&
    !basename(path).startsWith('.')
  );
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { compareText } from '../core/order.js';
import { findRepository, type GitView } from '../disk/git-view.js';
import { resolveRealPath } from '../disk/paths.js';
import { findFiles } from '../items/finder.js';
import { DiskListing, splitPath } from '../items/listing.js';
import { LOCKFILE_NAME, SETTINGS_NAME } from './places.js';

const MARKS = [LOCKFILE_NAME, SETTINGS_NAME];

/**
 * The folders below `root` that have a lockfile or settings. Those that git ignores, other repositories, links and
 * hidden folders do not count, so neither does an installed skill or package that ships a lockfile of its own.
 */
export function findNestedProjects(root: string, git: GitView): string[] {
  const patterns = MARKS.map((name) => `*/${name}`);
  const listed = git.ask(
    root,
    'ls-files',
    '-z',
    '--cached',
    '--others',
    '--exclude-standard',
    '--',
    ...patterns,
  );
  const files = listed?.split('\0').slice(0, -1) ?? walk(root);
  const folders = files
    .filter((file) => !/(^|\/)(\.|node_modules\/)/.test(file) && existsSync(join(root, file)))
    .map((file) => join(root, splitPath(file)[0]))
    .filter((folder) => folder !== root && resolveRealPath(folder) === folder)
    .filter((folder) => findRepository(folder) === findRepository(root));
  return [...new Set(folders)].sort(compareText);
}

function walk(root: string): string[] {
  const options = { skip: ['hidden', 'generated'], insideSkills: true, onlyLinksToSkills: true } as const;
  return findFiles(new DiskListing(root), options, ({ path }) =>
    MARKS.includes(splitPath(path)[1]) ? path : undefined,
  ).found;
}

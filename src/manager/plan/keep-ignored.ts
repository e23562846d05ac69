// What git ignored before a change must not turn up in the next "git add".
import { basename, join } from 'node:path';
import { entryAt } from '../../disk/files.js';
import { findRepository } from '../../disk/git-view.js';
import { ignoredBelow, ignorePattern } from '../../disk/ignored.js';
import { isGitFolder } from '../../disk/safe-tree.js';
import { digestOf, type Tree } from '../../disk/tree.js';
import { privatePaths, withFolders } from '../../items/item-folder.js';
import { isFolderKind } from '../../items/kinds.js';
import type { Copy } from '../installed/copy.js';
import type { Layout } from '../installed/layout.js';
import type { Installation, PlanAction } from './actions.js';

/** The project's ignore rules name the usual folders, so what they cover needs rules of its own once disabled. */
export function keepIgnoredWhenDisabled(layout: Layout, { item, status }: Installation): PlanAction[] {
  const usual = layout.itemPath(item, false);
  const probe = isFolderKind(item.kind) ? `${usual}/` : usual;
  const isIgnored = layout.git.ask(layout.scope.root, 'check-ignore', '--no-index', '--', probe);
  const own = status.copy ? privatePaths(status.copy).map((path) => `${item.name}/${path}`) : [];
  const paths = [...(isIgnored ? ['.gitattributes', basename(usual)] : []), ...own];
  return ignoreIn(layout.itemsFolder(item.kind, true), paths);
}

/**
 * Gives each private file a rule of its own, since a new version may drop the one that hides it, and what `patch`
 * leaves out has none. A file that has become part of the item loses its rule.
 */
export function keepPrivateFilesIgnored(layout: Layout, { item, status, tree }: Installation): PlanAction[] {
  const { copy } = status;
  if (!copy || copy.isLink || !isFolderKind(item.kind)) return [];
  const next = tree ?? copy.tree;
  const folder = layout.itemsFolder(item.kind, false);
  const inFolder = (path: string): string => `${item.name}/${path}`;
  const path = join(folder, '.gitignore');
  const shipped = entryAt(path) ? withFolders(next.map((file) => file.path)) : [];
  const without = [...shipped].map((each) => ignorePattern(inFolder(each)));
  return [
    ...ignoreIn(folder, findExposed(layout, copy, next, basename(copy.path) !== item.name).map(inFolder)),
    { type: 'add-lines', path, lines: [], without },
  ];
}

/** The private files that git might take once the item's files are `next`. No rule can name a path with a line break. */
function findExposed(layout: Layout, copy: Copy, next: Tree, isRenamed: boolean): string[] {
  const own = privatePaths(copy).filter((path) => !isGitFolder(path) && !/[\r\n]/.test(path));
  if (own.length === 0 || !findRepository(copy.path)) return [];
  const nextRules = ruleFilesOf(next);
  // A rule that hides a file now may spell out the item's old name.
  if (isRenamed || ruleFilesOf(copy.tree).some((file) => !nextRules.includes(file))) return own;
  const isIgnored = ignoredBelow(copy.path, layout.git);
  return own.filter((path) => !isIgnored(path, entryAt(join(copy.path, path))?.isDirectory()));
}

function ruleFilesOf(tree: Tree): string[] {
  return tree.filter(({ path }) => basename(path) === '.gitignore').map((file) => file.path + digestOf(file));
}

/** The rules are this checkout's alone, so their file ignores itself. */
export function ignoreIn(folder: string, paths: readonly string[]): PlanAction[] {
  const lines = ['.gitignore', ...paths].map(ignorePattern);
  return paths.length > 0 ? [{ type: 'add-lines', path: join(folder, '.gitignore'), lines }] : [];
}

import { chmodSync, symlinkSync, writeFileSync } from 'node:fs';
import { hasCode } from '../../core/errors.js';
import { entryAt } from '../../disk/files.js';
import { isLitter } from '../../disk/litter.js';
import { describeFile, readTree } from '../../disk/read-tree.js';
import { digestOf, fileOf, hashTree, type Tree, type TreeFile } from '../../disk/tree.js';
import { copyPath, writeTree } from '../../disk/write-tree.js';

/** A folder of files, one file, a link to a folder, or a copy of whatever is at another path. */
export type Content =
  | { readonly tree: Tree }
  | { readonly bytes: Buffer | string; readonly mode?: number }
  | { readonly link: string }
  | { readonly copyOf: string };

/** Every change that skillkeep makes is a list of these: put `content` at `path`, or without it, nothing. */
export interface Step {
  readonly path: string;
  readonly content?: Content;
  /** Our own notes: no change in the user's eyes, and no reason to refuse an undo. */
  readonly isBookkeeping?: boolean;
}

export const ABSENT = 'absent';

export function writeContent(path: string, content: Content): void {
  if ('tree' in content) writeTree(path, content.tree);
  else if ('link' in content) symlinkSync(content.link, path, 'dir');
  else if ('copyOf' in content) copyPath(content.copyOf, path);
  else {
    writeFileSync(path, content.bytes, { flag: 'wx', mode: content.mode });
    if (content.mode !== undefined) chmodSync(path, content.mode);
  }
}

/** Equal for equal contents, litter aside. It tells whether something was edited since we wrote it. */
export function fingerprintAt(path: string): string {
  const stats = entryAt(path);
  if (!stats) return ABSENT;
  try {
    if (stats.isDirectory()) return fingerprintOf({ tree: readTree(path, isLitter) });
    return fingerprintOfFile(describeFile(path, '', stats));
  } catch (error) {
    if (hasCode(error, 'limit-exceeded', 'not-a-file')) return 'not ours';
    throw error;
  }
}

export function fingerprintOf(content: Content | undefined): string {
  if (!content) return ABSENT;
  if ('tree' in content) return `tree:${hashTree(content.tree.filter(({ path }) => !isLitter(path)))}`;
  if ('link' in content) return fingerprintOfFile(fileOf('', content.link, 'link'));
  return 'copyOf' in content ? fingerprintAt(content.copyOf) : fingerprintOfFile(fileOf('', content.bytes));
}

export function fingerprintOfFile(file: TreeFile): string {
  return `${file.kind === 'link' ? 'link' : 'file'}:${digestOf(file)}`;
}

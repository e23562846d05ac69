import { statSync } from 'node:fs';
import { entryAt, ifExists } from '../disk/files.js';
import { isLitter, looksSecret } from '../disk/litter.js';
import { landingPath } from '../disk/paths.js';
import { describeFile, readTree } from '../disk/read-tree.js';
import { executablesOf, hashTree, type Tree, type TreeFile, withExecutables } from '../disk/tree.js';
import type { Item, LockEntry } from '../project/lockfile.js';
import { SUBAGENT_FILE } from '../sources/files-of.js';
import type { Checkout } from './checkout.js';
import type { Expected } from './memory.js';

/** An installed skill or subagent, read from its bytes. */
export interface Copy {
  readonly path: string;
  /** The files that count. */
  readonly tree: Tree;
  readonly hash: string;
  /** `.env` files, keys and ignored files that the user added. They are no edit, and outlive updates. */
  readonly privateFiles: Tree;
  readonly isAsExpected: boolean;
}

export type Standing =
  | { readonly state: 'absent'; readonly copy?: undefined }
  | {
      /** `stale`: as this checkout installed it, but no longer what is locked. `unlocked`: not ours at all. */
      readonly state: 'locked' | 'stale' | 'edited' | 'unlocked';
      readonly copy: Copy;
    };

export function expectedOf({
  hash,
  executables,
  includes,
  result_hash,
  result_executables,
}: LockEntry): Expected {
  return { hash: result_hash ?? hash, executables: result_executables ?? executables, includes };
}

export async function standingOf(checkout: Checkout, item: Item): Promise<Standing> {
  const entry = checkout.entry(item);
  const copy = await readCopy(checkout, item, entry && expectedOf(entry));
  if (!copy) return { state: 'absent' };
  // A linked skill is under development, so its edits are the point.
  if (copy.isAsExpected || (entry?.source_type === 'link' && isLink(copy))) return { state: 'locked', copy };
  const remembered = checkout.remembered(item);
  const asRemembered = remembered && (await readCopy(checkout, item, remembered));
  if (asRemembered?.isAsExpected) return { state: 'stale', copy: asRemembered };
  return { state: entry ? 'edited' : 'unlocked', copy };
}

export function isLink({ path }: Copy): boolean {
  return entryAt(path)?.isSymbolicLink() ?? false;
}

/** Undefined when nothing is there, or only a link to nothing. */
export async function readCopy(
  checkout: Checkout,
  item: Item,
  expected: Expected | undefined,
): Promise<Copy | undefined> {
  const path = checkout.pathOf(item);
  const stats = ifExists(() => statSync(path, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  const includes = new Set(expected?.includes);
  const leadsToIncluded = (folder: string): boolean =>
    [...includes].some((file) => file.startsWith(`${folder}/`));
  const skip = (file: string, isFolder: boolean): boolean =>
    isLitter(file) && !(isFolder ? leadsToIncluded(file) : includes.has(file));
  const read = stats.isDirectory()
    ? readTree(path, skip)
    : [{ ...describeFile(path, SUBAGENT_FILE, stats), kind: 'file' as const }];
  const files = hasExecutableBits(checkout) ? read : withExecutables(read, expected?.executables ?? []);

  const without = (isPrivate: (file: TreeFile) => boolean): Copy => {
    const isKeptOut = (file: TreeFile): boolean => !includes.has(file.path) && isPrivate(file);
    const tree = files.filter((file) => !isKeptOut(file));
    const hash = hashTree(tree);
    const isAsExpected =
      hash === expected?.hash && executablesOf(tree).join('\n') === (expected.executables ?? []).join('\n');
    return { path, tree, hash, privateFiles: files.filter(isKeptOut), isAsExpected };
  };
  const copy = without((file) => looksSecret(file.path));
  if (copy.isAsExpected || !expected || !stats.isDirectory()) return copy;
  // Only now is it worth reading ignore rules. If they do not explain the difference, nothing is left out.
  const { privateFilesIn } = await import('../disk/private-files.js');
  const lessPrivate = without(privateFilesIn(landingPath(path)));
  return lessPrivate.isAsExpected ? lessPrivate : copy;
}

const knownToHaveBits = new WeakMap<Checkout, boolean>();

/** A file system without these bits, such as FAT, shows every file as executable, the lockfile included. */
function hasExecutableBits(checkout: Checkout): boolean {
  let hasBits = knownToHaveBits.get(checkout);
  if (hasBits === undefined) {
    const mode = statSync(checkout.layout.scope.lockfilePath, { throwIfNoEntry: false })?.mode ?? 0;
    hasBits = process.platform !== 'win32' && (mode & 0o100) === 0;
    knownToHaveBits.set(checkout, hasBits);
  }
  return hasBits;
}

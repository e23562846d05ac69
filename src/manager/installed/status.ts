import { isAbsolute, resolve } from 'node:path';
import { entryAt } from '../../disk/files.js';
import { resolveRealPath } from '../../disk/paths.js';
import type { Tree } from '../../disk/tree.js';
import { executablesOf, hashTree } from '../../disk/tree.js';
import { privatePaths } from '../../items/item-folder.js';
import type { Item } from '../../items/kinds.js';
import { baseOf } from '../../project/locked-bases.js';
import type { Copy } from './copy.js';
import { expectedOf, isAsExpected, readCopy } from './copy.js';
import type { InstalledItem, InstalledScope } from './installed-scope.js';
import { holdsItem } from './installed-scope.js';
import { isLinkAsText, isOutdatedJunction } from './links.js';
import { isTornCopy } from './torn-copy.js';

export type InstallStatus =
  | { readonly state: 'absent'; readonly copy?: undefined }
  | {
      readonly state:
        | 'locked'
        /** Not what is locked, but nothing of the user's: as this checkout installed it, or a bare folder. */
        | 'stale'
        /** Not what is locked, by no act of the user's. `withDamageSeen` finds more, since it takes the locked files. */
        | 'damaged'
        | 'edited'
        /** Edited, and this checkout last installed another version than the locked one. */
        | 'diverged'
        /** On disk, but not in the lockfile. */
        | 'unlocked';
      readonly copy: Copy;
    };

export function hasEdits(status: InstallStatus): status is InstallStatus & { state: 'edited' | 'diverged' } {
  return status.state === 'edited' || status.state === 'diverged';
}

/** How the copy on disk stands to the lockfile. */
export function readStatus(
  installed: InstalledScope,
  item: InstalledItem,
  path: string = installed.pathOf(item),
): InstallStatus {
  const { layout } = installed;
  const [entry, record] = [installed.entry(item), installed.record(item)];
  const locked = entry && expectedOf(entry);
  const isSameVersion = !record || record.hash === locked?.hash;
  const expected = locked && {
    ...locked,
    files: isSameVersion ? record?.files : undefined,
    private: record?.private,
  };
  const linked = entry?.source_type === 'link' && resolve(layout.scope.root, entry.source, entry.path ?? '');
  const isRelative = (): boolean => !isAbsolute(entry?.source ?? '');
  if (
    linked &&
    (isLinkAsText(path, linked) || isOutdatedJunction(path, linked, layout.scope.root, isRelative))
  )
    return { state: 'stale', copy: { path, isLink: true, tree: [], unshipped: [] } };
  const copy = readCopy(layout, path, expected ?? record);
  if (!copy) return { state: 'absent' };
  if (expected && isAsExpected(copy.tree, expected)) return { state: 'locked', copy };
  // A linked skill is under development, so its edits are the point.
  if (linked && resolveRealPath(linked) === resolveRealPath(path)) return { state: 'locked', copy };
  const earlier = (record && expected && readCopy(layout, path, record)) || copy;
  if (record && isAsExpected(earlier.tree, record)) return { state: 'stale', copy: earlier };
  if (copy.isLink && layout.scope.name === 'project') {
    // The link may have come with a clone and lead to the user's own files, which must not be shown or copied.
    return { state: entry ? 'edited' : 'unlocked', copy: { ...copy, tree: [], unshipped: [] } };
  }
  if (copy.tree.length === 0) return { state: 'stale', copy };
  if (!expected) return { state: 'unlocked', copy };
  if (isTornCopy(layout, item, earlier, record ?? expected)) return { state: 'damaged', copy: earlier };
  // Git moves a committed copy along with the lockfile, edits and all.
  return isSameVersion || layout.git.isTracked(path)
    ? { state: 'edited', copy }
    : { state: 'diverged', copy: earlier };
}

/** The status of a copy that is exactly these files, besides those that are `privatePaths`. Otherwise undefined. */
export function readIfExactly(
  installed: InstalledScope,
  item: Item,
  tree: Tree,
  privatePaths?: readonly string[],
): InstallStatus | undefined {
  const expected = {
    hash: hashTree(tree),
    executables: executablesOf(tree),
    files: tree.map(({ path }) => path),
    private: privatePaths ?? installed.record(item)?.private,
  };
  const copy = readCopy(installed.layout, installed.pathOf(item), expected);
  return copy && isAsExpected(copy.tree, expected) ? { state: 'locked', copy } : undefined;
}

export interface SecondCopy {
  readonly copy: Copy;
  /** It holds no edit that the first copy lacks. */
  readonly isRedundant: boolean;
}

/** Git can leave an item on both sides of `disabled`. This is the copy that `first` is not. */
export function readSecondCopy(
  installed: InstalledScope,
  item: InstalledItem,
  first: Copy | undefined,
): SecondCopy | undefined {
  const paths =
    first && !item.strayPath
      ? [false, true].map((isDisabled) => installed.layout.itemPath(item, isDisabled))
      : [];
  const path = paths.find((each) => each !== first?.path && entryAt(each) && holdsItem(item.kind, each));
  const { state, copy } =
    path === undefined ? { state: 'absent', copy: undefined } : readStatus(installed, item, path);
  if (!first || !copy) return undefined;
  const isSame = copy.tree.length > 0 && hashTree(copy.tree) === hashTree(first.tree);
  return { copy, isRedundant: state === 'locked' || state === 'stale' || isSame };
}

export function adviceOnSecondCopy(
  installed: InstalledScope,
  item: Item,
  first: Copy,
  { copy, isRedundant }: SecondCopy,
): Advice {
  const { layout } = installed;
  const install = installed.entry(item)
    ? layout.command('install')
    : layout.command(installed.isDisabled(item) ? 'disable' : 'enable', item);
  if (isRedundant && privatePaths(copy).length === 0)
    return { problem: `It is also at ${copy.path}.`, nextStep: `Run ${install}.` };
  return {
    problem: `It is at ${first.path}, and with other files at ${copy.path}.`,
    nextStep: `Move what you want to keep into one of the two, delete the other, and run ${install}.`,
  };
}

export interface Advice {
  /** A sentence without a subject, such as "Edited." */
  readonly problem: string;
  readonly nextStep: string;
}

/** What every command says of a copy that is not the locked one. */
export function adviceOn(
  installed: InstalledScope,
  item: InstalledItem,
  state: Exclude<InstallStatus['state'], 'locked'>,
  copy?: Copy,
): Advice {
  const { layout } = installed;
  const install = layout.command('install');
  const drop = `or drop them with ${layout.command('install', undefined, '--force')}.`;
  const base = baseOf(installed.lockfile.bases, item);
  if (base && (state === 'edited' || state === 'diverged')) {
    return {
      problem: `Edited, but it comes from the base ${base.name}.`,
      nextStep: `Make your edits there, ${drop}`,
    };
  }
  switch (state) {
    case 'absent':
      return { problem: 'Not installed.', nextStep: `Run ${install}.` };
    case 'stale':
      if (copy && !installed.entry(item) && privatePaths(copy).length > 0) {
        return {
          problem: `No longer locked, but it holds your ${privatePaths(copy).join(', ')}.`,
          nextStep: `Take out what you need, and run ${layout.command('remove --force', item)}.`,
        };
      }
      return {
        problem: installed.entry(item) ? 'Out of date.' : 'No longer locked.',
        nextStep: `Run ${install}.`,
      };
    case 'damaged':
      return { problem: 'Damaged.', nextStep: `Run ${install}.` };
    case 'edited':
      return {
        problem: 'Edited.',
        nextStep: `Keep your edits with ${layout.command('patch', item)}, ${drop}`,
      };
    case 'diverged':
      return {
        problem: 'Edited, and out of date.',
        nextStep: `Carry your edits over to the locked version with ${layout.command('install', undefined, '--merge')}, ${drop}`,
      };
    case 'unlocked':
      return {
        problem: item.strayPath ? `Not in the lockfile: ${item.strayPath}` : 'Not in the lockfile.',
        nextStep: '',
      };
  }
}

export function adviceText({ problem, nextStep }: Advice): string {
  return `${problem} ${nextStep}`.trim();
}

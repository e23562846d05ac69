import { dirname } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import { SkillkeepError } from '../../core/errors.js';
import { entryAt, readTextIfExists } from '../../disk/files.js';
import { portableRelative } from '../../disk/paths.js';
import { sha256 } from '../../disk/tree.js';
import type { Item } from '../../items/kinds.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { entryIn, lockedItems } from '../../project/lockfile.js';
import { sidesFromMarkers } from '../../project/merge-lockfile.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import type { Layout } from '../installed/layout.js';
import type { PlanAction } from '../plan/actions.js';
import { DISPLACES_USER_WORK, keepExactBytes, notify } from '../plan/actions.js';

export function patchDigest(patch: string): string {
  return `sha256:${sha256(patch)}`;
}

/** How many of the commits that changed a patch file are searched for a locked version of it. */
const MOST_COMMITS_SEARCHED = 30;

export function readPatchFile(layout: Layout, item: Item): string | undefined {
  return layout.planned?.findPatch?.(item) ?? readTextIfExists(layout.resolve(layout.patchPath(item)));
}

/** The text, if it is the patch that the entry locks, even if a checkout has given it other line ends. */
export function asLockedPatch(text: string | undefined, { patch_digest }: LockEntry): string | undefined {
  return [text, text?.replaceAll('\r\n', '\n')].find((form) => form && patchDigest(form) === patch_digest);
}

/** The patch without what an editor may have done to it: other line ends, and spaces added to or cut from their ends. */
export function tidyPatch(text: string): string {
  const lines = text.split(/\r\n?|\n/).map((line) => line.trimEnd());
  while (lines.at(-1) === '') lines.pop();
  return `${lines.map((line) => line || ' ').join('\n')}\n`;
}

export function isPatchInPlace(layout: Layout, item: Item, entry: LockEntry): boolean {
  return !entry.patch_digest || asLockedPatch(readPatchFile(layout, item), entry) !== undefined;
}

/** The patch that the entry locks: from its file, from one side of a conflict in it, or from git's history. */
export function findLockedPatch(layout: Layout, item: Item, entry: LockEntry): string | undefined {
  const text = readPatchFile(layout, item);
  const inPlace = asLockedPatch(text, entry);
  if (inPlace !== undefined) return inPlace;
  const { git, scope } = layout;
  const path = `./${portableRelative(scope.root, layout.patchPath(item))}`;
  const log = [
    'rev-list',
    '--all',
    '--reflog',
    '--full-history',
    `--max-count=${MOST_COMMITS_SEARCHED}`,
    '--',
    path,
  ];
  const versions = [
    ':1',
    ':2',
    ':3',
    ':0',
    ...(git
      .ask(scope.root, ...log)
      ?.split('\n')
      .filter(Boolean) ?? []),
  ];
  const readers = [
    () => tidyPatch(text ?? ''),
    ...Object.values(sidesFromMarkers(text ?? '')).map((side) => () => side),
    ...versions.map((version) => () => git.ask(scope.root, 'cat-file', 'blob', `${version}:${path}`)),
  ];
  for (const read of readers) {
    const found = asLockedPatch(read(), entry);
    if (found !== undefined) return found;
  }
  return undefined;
}

/** For a patch file that is missing, or is not the locked one. */
export function patchNotInPlace(layout: Layout, item: Item): SkillkeepError {
  const isMissing = readPatchFile(layout, item) === undefined;
  const message = `${layout.patchPath(item)} is ${isMissing ? 'missing' : 'not the patch that is locked'}.`;
  const first = isMissing
    ? 'Whoever recorded it may not have committed it. To go on without it'
    : 'To go on with it as it is';
  return new SkillkeepError(
    'invalid-patch',
    message,
    `${first}, run ${layout.command('install --merge')}, which keeps your edits.`,
  );
}

/** Taking one side of a conflict in the lockfile can leave a patch behind, and with it someone's edits. */
export function unusedPatches({ layout, lockfile }: InstalledScope): Diagnostic[] {
  const unpatched = lockedItems(lockfile).filter((item) => !entryIn(lockfile, item)?.patch_digest);
  return unpatched
    .filter((item) => entryAt(layout.patchPath(item)))
    .map((item) => ({
      code: 'unused-patch',
      severity: 'warning',
      message: 'The lockfile does not use this patch.',
      path: layout.patchPath(item),
      hint: `To keep its edits, make them again and run ${layout.command('patch', item)}. Otherwise delete it.`,
    }));
}

export function writePatch(layout: Layout, item: Item, text: string): PlanAction[] {
  const path = layout.patchPath(item);
  return [...keepExactBytes(layout, dirname(path)), { type: 'write', path, text }, DISPLACES_USER_WORK];
}

/** A patch file that is neither locked nor in git may be the only place that has its edits, so a new one must spare it. */
export function keepUnusedPatch(installed: InstalledScope, item: Item, next: string): PlanAction[] {
  const { layout } = installed;
  const text = installed.entry(item)?.patch_digest ? undefined : readPatchFile(layout, item);
  if (!text || text === next || layout.git.isTracked(layout.patchPath(item))) return [];
  const path = `${layout.patchPath(item)}.${sha256(text).slice(0, 8)}.unused`;
  const message = 'The lockfile did not use this patch, so the new one has taken its place.';
  const hint = 'Copy from it any edits that you still want, and delete it.';
  return [
    { type: 'write', path, text },
    ...notify({ code: 'unused-patch', severity: 'warning', message, path, hint }),
  ];
}

/** Removes the item's patch, if one is locked. */
export function dropPatch(installed: InstalledScope, item: Item): PlanAction[] {
  if (!installed.entry(item)?.patch_digest) return [];
  const path = installed.layout.patchPath(item);
  const note = notify({
    code: 'patch-dropped',
    severity: 'info',
    message: 'This change removes the patch.',
    path,
  });
  return [{ type: 'put', path }, DISPLACES_USER_WORK, ...note];
}

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Diagnostic, diagnosticFromError } from '../../../core/diagnostic.js';
import { SkillkeepError } from '../../../core/errors.js';
import { didYouMean } from '../../../core/suggest.js';
import { resolveRealPath } from '../../../disk/paths.js';
import { bytesOf, hashTree, type Tree } from '../../../disk/tree.js';
import { readDefinition } from '../../../items/definition.js';
import { type Item, isFolderKind } from '../../../items/kinds.js';
import { qualifiedName, typedName } from '../../../items/names.js';
import { withEntry } from '../../../items/plugin.js';
import type { EffectiveSettings } from '../../../project/effective-settings.js';
import type { LockEntry } from '../../../project/lock-entry.js';
import { entryIn, LOCKFILE_VERSION, type Lockfile, lockedItems } from '../../../project/lockfile.js';
import { newerLockfile, readLockfileOf } from '../../../project/parse-lockfile.js';
import type { Footprint } from '../../../review/footprint.js';
import { reviewChange } from '../../../review/review-change.js';
import { treeFootprint } from '../../../review/tree-footprint.js';
import { checkAllowed, sourceAddress } from '../../../sources/allowed.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { compareUrl } from '../../../sources/git/compare-url.js';
import type { NetworkOptions } from '../../../sources/source.js';
import { diffStat } from '../../consent/diff-stat.js';
import { entryReasons } from '../../consent/entry-reasons.js';
import { diffForReview } from '../../consent/review-diff.js';
import { failureOf } from '../../errors.js';
import { fetching } from '../../fetching.js';
import type { Layout } from '../../installed/layout.js';
import { isPatchInPlace, patchNotInPlace } from '../../patches/patch-file.js';
import { fetchLockedFiles, fetchToRestore } from '../../plan/locked-files.js';
import { fetchOldFiles } from '../../plan/old-files.js';
import { shipsSameFiles } from '../../plan/prepare.js';
import type { CheckOptions } from '../check.js';
import { diffBases } from './base-rows.js';
import type { LockChange } from './lock-change.js';
import { PastProject } from './past-project.js';

export interface BaseDiffResult {
  /** The commit that `base` named. */
  readonly base: string;
  readonly needsConsent: boolean;
  /** Only the items that changed; those that need consent come first. */
  readonly results: readonly LockChange[];
  readonly diagnostics: readonly Diagnostic[];
}

interface Run {
  readonly base: PastProject;
  /** The change under review may have loosened the settings too, so it is judged by the old ones. */
  readonly oldSettings: Pick<EffectiveSettings, 'files'>;
  readonly layout: Layout;
  readonly fetcher: Fetcher;
}

type Entries = Pick<LockChange, 'oldLock' | 'newLock'>;

/** What the lockfile's change since a git ref means. It reads no installed copy, and writes only to the cache. */
export function diffBase(ref: string, options: CheckOptions & NetworkOptions): Promise<BaseDiffResult> {
  return fetching(options, async (fetcher, layout) => {
    if (options.global) {
      throw new SkillkeepError('usage', "--base compares a project's commits.", 'Leave out -g.');
    }
    const base = new PastProject(layout, ref);
    // An error quotes the file that it is about, and the result may be published, so no link may lead out.
    layout.resolve(layout.scope.lockfilePath);
    const [before, after] = [base.readLockfile(), readLockfileOf(layout.scope)];
    const run = { base, oldSettings: base.readSettings(), layout, fetcher };
    // The item's own row reports files that cannot be read.
    const fetchOld = (item: Item, entry: LockEntry): Promise<Tree | undefined> =>
      base.fetchFiles(item, entry, fetcher).then(
        (tree) => withEntry(tree, entry),
        () => undefined,
      );
    const bases = options.names?.length ? [] : await diffBases(before, after, layout, fetcher, fetchOld);
    const rows = await Promise.all(
      selectItems(before, after, options.names).map((item) => {
        const entries = { oldLock: entryIn(before, item), newLock: entryIn(after, item) };
        return compare(run, item, entries).catch((thrown: unknown): LockChange => {
          const error = failureOf(thrown, options.signal);
          const nothing = { widened: [], reasons: [], diff: '' };
          return { ...item, status: 'error', needsConsent: true, ...nothing, ...entries, error };
        });
      }),
    );
    const results = [...bases, ...rows]
      .filter((row) => row !== undefined)
      .sort((a, b) => Number(b.needsConsent) - Number(a.needsConsent));
    // A newer lockfile may have sections that this skillkeep cannot review.
    const unread =
      after.version > LOCKFILE_VERSION
        ? [diagnosticFromError(newerLockfile(after.version), layout.scope.lockfilePath)]
        : [];
    return {
      base: base.commit,
      needsConsent: unread.length > 0 || results.some(({ needsConsent }) => needsConsent),
      results,
      diagnostics: [...changedSettings(run), ...fetcher.diagnostics, ...unread],
    };
  });
}

function selectItems(before: Lockfile, after: Lockfile, names: readonly string[] = []): Item[] {
  const items = [...lockedItems(after), ...lockedItems(before).filter((item) => !entryIn(after, item))];
  const isNamed = (item: Item, typed: string): boolean => [item.name, qualifiedName(item)].includes(typed);
  const unknown = names.find((typed) => !items.some((item) => isNamed(item, typed)));
  if (unknown === undefined) {
    return items.filter((item) => names.length === 0 || names.some((typed) => isNamed(item, typed)));
  }
  const hint = `${didYouMean(unknown, items.map(typedName))}Leave out the names to see all that changed.`;
  throw new SkillkeepError('not-locked', `Neither lockfile has "${unknown}".`, hint);
}

/** Undefined for an item that has not changed. */
async function compare(run: Run, item: Item, entries: Entries): Promise<LockChange | undefined> {
  const { oldLock, newLock } = entries;
  if (newLock && !isPatchInPlace(run.layout, item, newLock)) throw patchNotInPlace(run.layout, item);
  const isSameEntry = isDeepStrictEqual({ ...oldLock, installed_at: '' }, { ...newLock, installed_at: '' });
  // Clients read a linked folder as it is, so it can change while its entry does not.
  const linked = newLock && findTrackedLink(run.layout, newLock);
  if (isSameEntry && !linked) return undefined;
  const after = newLock && withEntry(await fetchNewFiles(run, item, newLock), newLock);
  const { base, fetcher } = run;
  const oldFiles =
    oldLock &&
    (await fetchOldFiles(
      { item, use: 'report', fetch: () => base.fetchFiles(item, oldLock, fetcher) },
      fetcher,
    ));
  const old = oldFiles && withEntry(oldFiles, oldLock);
  const before =
    old && after && linked && !isRepointed(oldLock, newLock) ? asCheckedOut(old, after, linked) : old;
  const widened = after ? reviewChange(item, before ?? [], after, run.oldSettings) : [];
  const reasons = oldLock && newLock ? reasonsToAsk(oldLock, newLock) : [];
  const diff = diffForReview(before ?? [], after ?? [], widened);
  if (isSameEntry && diff === '') return undefined;
  const footprintOf = (tree: Tree | undefined): Footprint | undefined =>
    tree && treeFootprint(item.kind, readDefinition(item.kind, tree, item.name, '').definition, tree);
  return {
    ...item,
    status: statusOf(entries),
    needsConsent: widened.length + reasons.length > 0,
    widened,
    reasons,
    ...entries,
    oldFootprint: footprintOf(before),
    newFootprint: footprintOf(after),
    stat: diffStat(diff),
    compareUrl: oldLock && newLock && compareUrl(oldLock, newLock),
    diff,
  };
}

/** The path that a link leads to, if the project's git tracks it. */
function findTrackedLink(layout: Layout, entry: LockEntry): string | undefined {
  if (entry.source_type !== 'link') return undefined;
  const path = resolveRealPath(resolve(layout.scope.root, entry.source, entry.path ?? ''));
  return layout.contains(path) &&
    layout.git.ask(layout.scope.root, '--literal-pathspecs', 'ls-files', '--', path)
    ? path
    : undefined;
}

/** A commit also has files that a skill does not ship, and other line ends than a checkout may. Neither is a change. */
function asCheckedOut(committed: Tree, current: Tree, folder: string): Tree {
  const byPath = new Map(current.map((file) => [file.path, file]));
  return committed.flatMap((old) => {
    const now = byPath.get(old.path);
    if (!now) return existsSync(join(folder, old.path)) ? [] : [old];
    const isSame =
      old.kind === now.kind &&
      bytesOf(now).toString('latin1').replaceAll('\r\n', '\n') === bytesOf(old).toString('latin1');
    return [isSame ? now : old];
  });
}

/**
 * The result may be published, so an entry must not reveal a file of this machine. Only bytes that have the locked
 * hash are read or, of a linked folder that has changed since, those that the project's git tracks.
 */
async function fetchNewFiles(
  { layout, fetcher, oldSettings }: Run,
  item: Item,
  entry: LockEntry,
): Promise<Tree> {
  const { root } = layout.scope;
  checkAllowed(entry, root, { ...layout.settings, ...oldSettings });
  const folder =
    entry.source_type === 'link' && resolveRealPath(resolve(root, entry.source, entry.path ?? ''));
  if (folder && !layout.contains(folder))
    return (await fetchLockedFiles(layout, item, entry, fetcher)).result;
  const { tree } = await fetchToRestore(layout, item, entry, fetcher);
  if (!folder || hashTree(tree) === entry.hash) return tree;
  // A subagent's link leads to one file, which has no paths below it.
  if (!isFolderKind(item.kind)) return findTrackedLink(layout, entry) ? tree : [];
  const tracked = new Set(layout.git.trackedBelow(folder));
  return tree.filter(({ path }) => tracked.has(path));
}

function statusOf({ oldLock, newLock }: Entries): LockChange['status'] {
  if (!oldLock || !newLock) return newLock ? 'added' : 'removed';
  if (isRepointed(oldLock, newLock)) return 'repointed';
  return shipsSameFiles(oldLock, newLock) && oldLock.patch_digest !== newLock.patch_digest
    ? 'patched'
    : 'updated';
}

function isRepointed(from: LockEntry, to: LockEntry): boolean {
  const isLink = ({ source_type }: LockEntry): boolean => source_type === 'link';
  return sourceAddress(from) !== sourceAddress(to) || isLink(from) !== isLink(to);
}

function reasonsToAsk(from: LockEntry, to: LockEntry): string[] {
  return [
    ...(isRepointed(from, to) ? ['Its updates come from another source.'] : []),
    ...entryReasons(from, to),
  ];
}

function changedSettings({ layout, oldSettings }: Run): Diagnostic[] {
  return layout.settings.files.flatMap(({ scope, written }, at): Diagnostic[] => {
    const [old, now]: Record<string, unknown>[] = [{ ...oldSettings.files[at]?.written }, { ...written }];
    const keys = Object.keys({ ...old, ...now }).filter((key) => !isDeepStrictEqual(old?.[key], now?.[key]));
    if (keys.length === 0) return [];
    const message = `It changes too (${keys.join(', ')}). This review goes by the old settings.`;
    return [{ code: 'settings-changed', severity: 'warning', message, path: scope.settingsPath }];
  });
}

import { posix } from 'node:path';
import isOlder from 'semver/functions/lt.js';
import { uniqueBy } from '../../../core/lists.js';
import { checkTree } from '../../../disk/safe-tree.js';
import type { Tree } from '../../../disk/tree.js';
import { executablesOf, hashTree } from '../../../disk/tree.js';
import { canonicalJson } from '../../../format/json.js';
import { readDefinition } from '../../../items/definition.js';
import type { Item } from '../../../items/kinds.js';
import { withEntry } from '../../../items/plugin.js';
import type { LockEntry } from '../../../project/lock-entry.js';
import { findNeeds } from '../../../review/needs/needs.js';
import { reviewChange } from '../../../review/review-change.js';
import type { Widening } from '../../../review/widening.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { parseTag } from '../../../sources/git/version-tags.js';
import { listedAt } from '../../../sources/item-files.js';
import type { SourceItem } from '../../../sources/source-item.js';
import { fetchSourceItem } from '../../../sources/source-item.js';
import { sourceNameOf } from '../../installed/by-source.js';
import { readEdits, withoutUnrecorded } from '../../installed/edits.js';
import type { InstallStatus } from '../../installed/status.js';
import { hasEdits } from '../../installed/status.js';
import type { Merge } from '../../patches/merge.js';
import { mergeTrees, settleAdvice } from '../../patches/merge.js';
import { findLockedPatch, patchNotInPlace } from '../../patches/patch-file.js';
import { rebasePatch } from '../../patches/rebase.js';
import type { PlanAction } from '../../plan/actions.js';
import { notify } from '../../plan/actions.js';
import type { LockedFiles } from '../../plan/locked-files.js';
import { asLocked, baseFiles, fetchLockedFiles } from '../../plan/locked-files.js';
import { fetchOldFiles } from '../../plan/old-files.js';
import { prepare, shipsSameFiles } from '../../plan/prepare.js';
import { takeStoredTree } from '../../plan/tree-cache.js';
import { findAgain } from './find-again.js';
import { findPluginAgain } from './find-plugin-again.js';
import { refuseTakenName, underNewName } from './follow.js';
import { reviewNewNeeds } from './new-needs.js';
import type { Outdated } from './outdated.js';
import { isListedAsLocked } from './outdated.js';
import { findFollowed } from './successor.js';

export interface UpdateChoices {
  /** Default: everything locked or installed. */
  readonly names?: readonly string[];
  /** Drop unrecorded edits, and a patch that conflicts. `undo` brings them back. */
  readonly force?: boolean;
  /** Install an update that conflicts with a patch, with the conflicts marked in the files. */
  readonly merge?: boolean;
  /** Follow this branch, tag, range or commit from now on. It needs `names`. */
  readonly ref?: string;
  /** The name or path, in its source, of what the one item in `names` has become. */
  readonly follow?: string;
}

/** A version to install, merged with the user's patch, and not yet agreed to. */
export interface Proposal {
  readonly status: 'updated' | 'merged' | 'conflict';
  readonly message?: string;
  readonly widened?: readonly Widening[];
  readonly entry: LockEntry;
  /** The files to install. */
  readonly tree: Tree;
  /** The copy that they replace. */
  readonly replaces: InstallStatus;
  /** The two sides of the diff to review. */
  readonly compared?: readonly [before: Tree, after: Tree];
  /** What goes with the files, if they are installed. */
  readonly actions: readonly PlanAction[];
}

/** Undefined if the newest version ships the same files from the same place. */
export async function propose(
  outdated: Outdated,
  choices: UpdateChoices,
  fetcher: Fetcher,
): Promise<Proposal | undefined> {
  const { installed, entry: locked } = outdated;
  const sourceItem = await findNewer(outdated, choices, fetcher);
  if (!sourceItem) return undefined;
  const { origin, declared } = sourceItem;
  const isRenamed = choices.follow !== undefined && sourceItem.name !== sourceNameOf(locked);
  // A name that the user chose with `--as` stays.
  const isMoved = isRenamed && locked.renamed_from === undefined;
  const item = isMoved ? { kind: sourceItem.kind, name: sourceItem.name } : outdated.item;
  if (isMoved) refuseTakenName(installed, outdated.item, item);
  const ownName = sourceItem.name === item.name ? undefined : sourceItem.name;
  const renamed_from = isRenamed ? ownName : locked.renamed_from;
  const former_names = isMoved
    ? [...(locked.former_names ?? []), locked.name].filter((name) => name !== item.name)
    : locked.former_names;
  const fetched = await fetchSourceItem(sourceItem, fetcher.diagnostics);
  const whole = [...fetched, ...(await fetchStillShipped(outdated, sourceItem, fetched, fetcher))];
  const upstream = asLocked(whole, locked) ?? whole;
  const isSamePlace =
    origin.path === locked.path && origin.ref === locked.ref && !!origin.commit === !!locked.commit;
  if (
    isSamePlace &&
    !isRenamed &&
    shipsSameFiles({ hash: hashTree(upstream), executables: executablesOf(upstream), declared }, locked)
  )
    return undefined;

  const oldFiles = await fetchLockedVersion(outdated, choices, fetcher);
  const old = isMoved
    ? {
        base: oldFiles.base && underNewName(item, oldFiles.base),
        result: underNewName(item, oldFiles.result),
      }
    : oldFiles;
  const base = baseFiles(item, { renamed_from }, upstream);
  const replaces = choices.force ? outdated.status : withNewFilesPrivate(outdated, base);
  const merge = mergeOnto(base, old, { ...outdated, status: replaces }, choices);
  const conflicts = merge?.conflicts ?? [];
  // With a conflict, what is locked is the update alone. Marked files are an edit, until `patch` records them.
  const edited = conflicts.length > 0 ? undefined : merge?.tree;
  const { needs } = findNeeds(sourceItem, withEntry(upstream, sourceItem));
  const { entry, result, actions } = prepare(installed, {
    item,
    origin,
    upstream,
    edited,
    choices: { ...locked, declared, renamed_from, former_names },
    predecessor: locked,
    needs,
  });
  const keepsConflict = merge && conflicts.length > 0 && (choices.merge || !choices.force);
  const review = (before: Tree, after: Tree): Widening[] =>
    reviewChange(item, withEntry(before, locked), withEntry(after, entry), installed.layout.settings);
  const newNeeds = reviewNewNeeds(
    installed,
    item,
    sourceItem,
    {
      before: withEntry(old.result, locked),
      after: withEntry(result, entry),
      found: result === upstream ? needs : undefined,
    },
    choices.names,
  );
  fetcher.diagnostics.push(...newNeeds.warnings);
  const formerly = { kind: item.kind, name: sourceNameOf(locked) };
  const forgotten: PlanAction[] = isRenamed ? [{ type: 'forget-name', item: formerly }] : [];
  const proposal = {
    entry,
    replaces,
    widened: [
      // The patch stays in the marked files, so the update is compared with the old version without it. The marked
      // files count too, since the patch may run a file that the update changes.
      ...(keepsConflict && old.base
        ? withoutRepeats([
            ...review(old.base, result),
            ...(loads(item, merge.tree) ? review(old.result, merge.tree) : []),
          ])
        : review(old.result, result)),
      ...newNeeds.widened,
      ...otherReasonsToAsk(locked, entry, choices),
    ],
    actions: [...actions, ...forgotten, ...notify(...sourceItem.diagnostics)],
  };
  if (keepsConflict) {
    const message = choices.merge
      ? settleAdvice(installed.layout, item, conflicts)
      : conflictAdvice(conflicts);
    return {
      ...proposal,
      status: 'conflict',
      message,
      tree: merge.tree,
      compared: [withEntry(old.base ?? old.result, locked), withEntry(result, entry)],
    };
  }
  const patchFate =
    conflicts.length > 0 ? 'Your patch does not carry over.' : 'The update includes your patch.';
  const remarks = [...describeMove(locked, entry), ...(merge && !entry.patch_digest ? [patchFate] : [])];
  const status = entry.patch_digest ? 'merged' : 'updated';
  return {
    ...proposal,
    status,
    message: remarks.join(' ') || undefined,
    tree: result,
    compared: [withEntry(old.result, locked), withEntry(result, entry)],
  };
}

/** The item in the newest version of its source. Undefined if the listing shows that nothing of it has changed. */
async function findNewer(
  outdated: Outdated,
  { follow }: UpdateChoices,
  fetcher: Fetcher,
): Promise<SourceItem | undefined> {
  if (follow !== undefined) return findFollowed(outdated, follow, fetcher);
  const { item, entry } = outdated;
  const snapshot = await fetcher.open(outdated.newest);
  // A plugin's entry in the marketplace can change while its files do not.
  const plugin = item.kind === 'plugin' ? await findPluginAgain(outdated, snapshot, fetcher) : undefined;
  const hasSameEntry =
    !plugin ||
    (plugin.origin.path === entry.path && canonicalJson(plugin.declared) === canonicalJson(entry.declared));
  if (hasSameEntry && (await isListedAsLocked(outdated, snapshot, fetcher))) return undefined;
  return plugin ?? findAgain(outdated, snapshot, fetcher);
}

/** Conflict marks in the frontmatter can make it unreadable. */
function loads({ kind, name }: Item, tree: Tree): boolean {
  return readDefinition(kind, tree, name, '').definition !== undefined;
}

function withoutRepeats(widened: readonly Widening[]): Widening[] {
  return uniqueBy(widened, (each) => `${each.kind} ${each.file} ${each.item}`);
}

/** Updates that need consent for another reason than their footprint. */
function otherReasonsToAsk(locked: LockEntry, next: LockEntry, { ref }: UpdateChoices): Widening[] {
  const reason = (item: string): Widening[] => [{ kind: 'restrictions', item }];
  if (next.commit && !locked.commit && !shipsSameFiles(next, locked)) {
    return reason('it replaces an imported copy that matches no commit, and may hold your edits');
  }
  if (ref || locked.ref_type !== 'range' || !locked.version || !next.version) return [];
  return isOlder(parseTag(next.version).version, parseTag(locked.version).version)
    ? reason(`${locked.version} is gone, so it goes back to ${next.version}`)
    : [];
}

function describeMove(from: LockEntry, to: LockEntry): string[] {
  const [before, after] = [from, to].map(({ version, commit }) => version ?? commit?.slice(0, 7));
  const moved = from.path === to.path ? [] : [`Moved to ${to.path ?? 'the root'}.`];
  return [
    ...(from.name === to.name ? moved : [`Renamed to ${to.name}.`]),
    ...(before && after && before !== after ? [`${before} -> ${after}`] : []),
  ];
}

/** A file that a local folder has shipped stays part of the item, whatever its name would make of a new one. */
async function fetchStillShipped(
  { entry, newest, status }: Outdated,
  { candidate }: SourceItem,
  fetched: Tree,
  fetcher: Fetcher,
): Promise<Tree> {
  if (entry.source_type !== 'local') return [];
  const locked =
    takeStoredTree(fetcher.scratch, entry.hash) ?? (entry.patch_digest ? undefined : status.copy?.tree);
  const paths = new Set(fetched.map(({ path }) => path));
  const missing = (locked?.map(({ path }) => path) ?? entry.includes ?? []).filter(
    (path) => !paths.has(path),
  );
  if (missing.length === 0) return [];
  const snapshot = await fetcher.open({ ...newest, withUnshipped: true });
  const files = missing.flatMap((path) => {
    const listed = listedAt(snapshot, posix.join(candidate.path, path)).filter(
      (file) => file.path === posix.join(candidate.path, path),
    );
    return listed.map(async (file) => ({ ...(await snapshot.read(file)), path }));
  });
  const tree = await Promise.all(files);
  checkTree([...fetched, ...tree], entry.name);
  return tree;
}

/** The version that is locked. `base` is absent if its source no longer has it, and `result` is then the copy, or empty. */
type OldFiles = Pick<LockedFiles, 'result'> & Partial<Pick<LockedFiles, 'base'>>;

async function fetchLockedVersion(
  { installed, item, entry, status }: Outdated,
  { force }: UpdateChoices,
  fetcher: Fetcher,
): Promise<OldFiles> {
  const copy = status.state === 'locked' ? status.copy.tree : undefined;
  if (copy && !entry.patch_digest) return { base: copy, result: copy };
  const fetch = (): Promise<OldFiles> => fetchLockedFiles(installed.layout, item, entry, fetcher);
  const standIn = copy && { result: copy };
  return (
    (await fetchOldFiles({ item, use: force ? 'review' : 'merge', fetch, standIn }, fetcher)) ?? {
      result: [],
    }
  );
}

/** A new file that the user has not picked must stay out of the next patch, and in the folder. */
function withNewFilesPrivate({ installed, item, status }: Outdated, base: Tree): InstallStatus {
  if (!status.copy || !hasEdits(status)) return status;
  return { ...status, copy: { ...status.copy, ...withoutUnrecorded(readEdits(installed, item, [base])) } };
}

/** The user's patch and edits on the new version; undefined if there are none to carry over. */
function mergeOnto(
  base: Tree,
  old: OldFiles,
  { installed, item, entry, status }: Outdated,
  { force }: UpdateChoices,
): Merge | undefined {
  // Only `--merge` gets here with edits, when their version is gone. Nothing then tells one from a change upstream.
  if (status.copy && hasEdits(status) && !force) return mergeTrees([], status.copy.tree, base);
  if (!entry.patch_digest) return undefined;
  if (old.base) return mergeTrees(old.base, old.result, base);
  const patch = findLockedPatch(installed.layout, item, entry);
  if (patch !== undefined) return rebasePatch(patch, base);
  if (old.result.length > 0) return mergeTrees([], old.result, base);
  if (force) return { tree: base, conflicts: [installed.layout.patchPath(item)] };
  throw patchNotInPlace(installed.layout, item);
}

function conflictAdvice(paths: readonly string[]): string {
  return `Your patch and the update both change ${paths.join(', ')}; nothing was changed. Add --merge to get both, marked for you to settle, or --force to drop your patch.`;
}

import { hasCode } from '../core/errors.js';
import { hashTree, type Tree } from '../disk/tree.js';
import { widenings } from '../policy/widening.js';
import type { Item, LockEntry } from '../project/lockfile.js';
import { readDefinition, requireDefinition } from '../sources/definition.js';
import type { Fetcher } from '../sources/fetcher.js';
import { fetchOffer } from '../sources/offers.js';
import type { Locator } from '../sources/source.js';
import { type Checkout, typedName } from './checkout.js';
import type { Draft } from './draft.js';
import { makeEntry, shipsSameFiles } from './entry.js';
import { findAgain } from './find-again.js';
import { treeFootprint } from './footprint.js';
import type { Standing } from './inspect.js';
import { baseFiles, cacheFiles, type LockedFiles, lockedFiles } from './locked-files.js';
import { diffTrees } from './patches/format.js';
import { mergeTrees } from './patches/merge.js';
import { makePatch, writePatch } from './patches/record.js';
import { checkSignature } from './trust/admit.js';
import type { Updated } from './update.js';

interface Question {
  readonly checkout: Checkout;
  readonly item: Item;
  readonly entry: LockEntry;
  readonly standing: Standing;
  readonly newest: Locator;
  readonly force: boolean;
}

/** A newer version, merged with the user's patch, and not yet agreed to. */
export interface Proposal {
  readonly verdict: Pick<Updated, 'status' | 'newHash' | 'message' | 'widened'>;
  readonly entry: LockEntry;
  readonly result: Tree;
  diff(): string;
  /** Plans what goes with the files, once they are to be installed. */
  finish(draft: Draft): void;
}

/** Undefined if the newest version ships the same files from the same place. */
export async function propose(question: Question, fetcher: Fetcher): Promise<Proposal | undefined> {
  const { item, entry: locked, force } = question;
  const offer = await findAgain(item, locked, await fetcher.open(question.newest), fetcher);
  const upstream = await fetchOffer(offer, fetcher.diagnostics);
  const plain = makeEntry(offer.origin, { upstream, result: upstream }, locked, undefined);
  const hasMoved = plain.path !== locked.path;
  if (shipsSameFiles(plain, locked) && !hasMoved && (locked.commit || !plain.commit)) return undefined;

  const signature = checkSignature(item, upstream, offer.name, locked, question.checkout.layout);
  const old = await oldFiles(question, fetcher);
  const base = await baseFiles(item, locked, upstream);
  const merge = locked.patch_digest ? mergeTrees(old.base, old.result, base) : { tree: base, conflicts: [] };
  const isConflict = merge.conflicts.length > 0;
  const result = isConflict ? base : merge.tree;
  const patch = result === base ? undefined : makePatch(item, base, result);
  const definition = requireDefinition(item.kind, result, item.name);
  const before = treeFootprint(
    item.kind,
    readDefinition(item.kind, old.result, item.name, '').definition,
    old.result,
  );
  const widened = widenings(before, treeFootprint(item.kind, definition, result));
  if (plain.commit && !locked.commit && !shipsSameFiles(plain, locked)) {
    widened.push({
      kind: 'restrictions',
      item: 'it replaces an imported copy that matches no commit, and may hold your edits',
    });
  }
  const entry = makeEntry(
    offer.origin,
    { upstream, result },
    { ...locked, signer: undefined, ...signature, patch_digest: patch?.digest },
    undefined,
  );
  const isHeldUp = isConflict && !force;
  const remarks = [
    hasMoved && `Moved to ${entry.path ?? 'the root'}.`,
    locked.commit &&
      entry.commit &&
      `${locked.version ?? locked.commit.slice(0, 7)} -> ${entry.version ?? entry.commit.slice(0, 7)}`,
    !locked.commit && locked.version && `${locked.version} -> ${entry.version}`,
    locked.patch_digest &&
      !patch &&
      (isConflict ? 'Your patch was dropped.' : 'Your patch is part of it now.'),
  ];
  return {
    verdict: {
      status: isHeldUp ? 'conflict' : patch ? 'merged' : 'updated',
      newHash: hashTree(upstream),
      message: isHeldUp
        ? conflictAdvice(item, merge.conflicts)
        : remarks.filter(Boolean).join(' ') || undefined,
      widened: isHeldUp ? undefined : widened,
    },
    entry,
    result,
    diff: () => diffTrees(isHeldUp ? old.base : old.result, result),
    finish(draft: Draft): void {
      writePatch(draft, item, patch);
      cacheFiles(entry, upstream, fetcher);
      draft.diagnostics.push(...offer.diagnostics);
    },
  };
}

/** An unpatched copy on disk is its own old version. If that is nowhere to be had, everything counts as new. */
async function oldFiles(
  { checkout, item, entry, standing }: Question,
  fetcher: Fetcher,
): Promise<Omit<LockedFiles, 'upstream'>> {
  if (standing.state === 'locked' && !entry.patch_digest)
    return { base: standing.copy.tree, result: standing.copy.tree };
  try {
    return await lockedFiles(checkout.layout, item, entry, fetcher);
  } catch (error) {
    if (
      entry.patch_digest ||
      !hasCode(error, 'hash-mismatch', 'digest-mismatch', 'unknown-commit', 'source-not-found')
    )
      throw error;
    return { base: [], result: [] };
  }
}

function conflictAdvice(item: Item, paths: readonly string[]): string {
  const name = typedName(item);
  return (
    `Your patch and the update both change ${paths.join(', ')}; nothing was changed. ` +
    `Make those lines agree with the update (see --dry-run) and run "skillkeep patch ${name}", or drop your patch with --force.`
  );
}

import { SkillkeepError } from '../../../core/errors.js';
import { shellWord } from '../../../core/shell-word.js';
import { hashTree } from '../../../disk/tree.js';
import { slugOf } from '../../../format/names.js';
import { doesNotLoad } from '../../../items/definition.js';
import type { Item } from '../../../items/kinds.js';
import type { LockEntry } from '../../../project/lock-entry.js';
import { originOf } from '../../../project/lock-entry.js';
import { wholeSnapshot } from '../../../review/needs/targets.js';
import { findCandidates } from '../../../sources/candidates.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { fetchAhead, listedAt, plainPath, readItemFiles } from '../../../sources/item-files.js';
import { ItemReader } from '../../../sources/item-reader.js';
import { languageOf } from '../../../sources/namesakes.js';
import type { Snapshot } from '../../../sources/source.js';
import { readSourceItem, type SourceItem } from '../../../sources/source-item.js';
import { sourceNameOf } from '../../installed/by-source.js';
import { unlessGone } from '../../plan/locked-files.js';
import type { Outdated } from './outdated.js';
import { explainLoss, keepOrDrop, RenamedUpstream } from './successor.js';

/** Finds a locked item in a newer snapshot: where it was, or where it has moved to under the same name. */
export async function findAgain(
  outdated: Outdated,
  snapshot: Snapshot,
  fetcher: Fetcher,
): Promise<SourceItem> {
  const { item, entry } = outdated;
  const name = sourceNameOf(entry);
  const candidate = findCandidates(snapshot, item.kind).find(({ path }) => path === plainPath(entry.path));
  if (candidate) await fetchAhead(snapshot, item.kind, [candidate.path]);
  const inPlace = candidate && (await readSourceItem(snapshot, item.kind, candidate));
  if (inPlace && !inPlace.definition) throw doesNotLoad(item.kind, name, inPlace.diagnostics);
  if (inPlace && lockedNames(inPlace).includes(name)) return inPlace;

  const whole = wholeSnapshot(snapshot);
  const byName = await fetcher.once(JSON.stringify(['names', item.kind, whole.origin]), async () =>
    byLockedName(await new ItemReader(whole, item.kind, fetcher).items()),
  );
  const namesakes = (byName.get(name) ?? []).filter(({ candidate }) => !candidate.isIncidental);
  // A namesake that was there all along, such as a translation, is not where the skill went.
  const before =
    entry.commit && namesakes.length > 0 ? await fetcher.open(originOf(entry)).catch(unlessGone) : undefined;
  const fresh = namesakes.filter(
    ({ candidate: { file } }) => !before || listedAt(before, file.path).length === 0,
  );
  const hashes = fresh.map(async ({ candidate }) =>
    hashTree(await readItemFiles(snapshot, item.kind, candidate.path)),
  );
  const isSame = (await Promise.all(hashes)).map((hash) => hash === entry.hash);
  const same = fresh.filter((_, at) => isSame[at]);
  const [moved, ...others] = same.length > 0 ? same : fresh;
  // Unless the files are the very same, only the locked commit can show that nothing else could have moved there.
  const isProven =
    same.length > 0 ||
    (moved &&
      before &&
      languageOf(moved.candidate.path) === languageOf(plainPath(entry.path)) &&
      !(await hasLostNamesake(item, entry, before, whole, fetcher)));
  if (moved && others.length === 0 && isProven) return moved;

  const { layout } = outdated.installed;
  if (moved && others.length === 0) {
    const { path } = moved.candidate;
    const follow = layout.command('update', item, '--follow', shellWord(`./${path}`));
    throw new SkillkeepError(
      'removed-upstream',
      `${entry.source} no longer has ${name} at ${entry.path ?? 'its root'}.`,
      `If ${path} is the same ${item.kind}, run ${follow}. ${keepOrDrop(layout, item)}`,
    );
  }
  if (moved) {
    const paths = [moved, ...others].map((sourceItem) => sourceItem.candidate.path).join(', ');
    throw new SkillkeepError(
      'ambiguous-name',
      `${name} has left its place in ${entry.source}, and is now at ${paths}.`,
      `Choose one with ${layout.command('update', item, '--follow', '<path>')}.`,
    );
  }
  throw inPlace
    ? new RenamedUpstream(layout, item, entry.source, name, inPlace.name)
    : await explainLoss(outdated, fetcher);
}

/** An older skillkeep may have locked a name in which each combining mark became a hyphen. */
function lockedNames({ name, definition }: SourceItem): string[] {
  if (!definition) return [];
  return [
    ...new Set([name, slugOf(definition.name.normalize('NFKC').toLowerCase().replace(/\p{M}/gu, '-'))]),
  ];
}

function byLockedName(items: readonly SourceItem[]): Map<string, SourceItem[]> {
  const byName = new Map<string, SourceItem[]>();
  for (const item of items) {
    for (const name of lockedNames(item)) byName.get(name)?.push(item) ?? byName.set(name, [item]);
  }
  return byName;
}

/** Whether another item of this name, such as a translation, has also left its place since the locked commit. */
async function hasLostNamesake(
  item: Item,
  entry: LockEntry,
  before: Snapshot,
  now: Snapshot,
  fetcher: Fetcher,
): Promise<boolean> {
  const whole = wholeSnapshot(before);
  const lost = await fetcher.once(JSON.stringify(['lost', item.kind, whole.origin, now.origin]), async () => {
    const left = findCandidates(whole, item.kind).filter(({ file }) => listedAt(now, file.path).length === 0);
    return byLockedName(await Promise.all(left.map((each) => readSourceItem(whole, item.kind, each))));
  });
  return !!lost.get(sourceNameOf(entry))?.some(({ candidate }) => candidate.path !== plainPath(entry.path));
}

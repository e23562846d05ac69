// What an item that has left its source has become. It is only ever a suggestion, which `--follow` takes up.

import { posix } from 'node:path';
import { SkillkeepError } from '../../../core/errors.js';
import { isRecord } from '../../../core/records.js';
import { shellWord } from '../../../core/shell-word.js';
import { definitionText } from '../../../disk/tree.js';
import { slugOf } from '../../../format/names.js';
import { readDefinition } from '../../../items/definition.js';
import type { Item, ItemKind } from '../../../items/kinds.js';
import { foldersAround } from '../../../items/listing.js';
import { qualifiedName } from '../../../items/names.js';
import type { LockEntry } from '../../../project/lock-entry.js';
import { originOf } from '../../../project/lock-entry.js';
import { sourceAddress } from '../../../sources/allowed.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { listedAt, plainPath, readSmallFile } from '../../../sources/item-files.js';
import { fetchOffered } from '../../../sources/offered.js';
import { oncePerSnapshot } from '../../../sources/per-snapshot.js';
import { MARKETPLACE } from '../../../sources/plugins.js';
import type { Snapshot } from '../../../sources/source.js';
import type { SourceItem } from '../../../sources/source-item.js';
import { entriesFrom, sourceNameOf } from '../../installed/by-source.js';
import type { InstalledScope } from '../../installed/installed-scope.js';
import type { Layout } from '../../installed/layout.js';
import { readStatus } from '../../installed/status.js';
import { fetchUpstream, unlessGone } from '../../plan/locked-files.js';
import { chooseItems } from '../add/choose.js';
import { likenessTo, phrasesOf, pluginTraits, type Traits, traitsOf } from './likeness.js';
import type { Outdated } from './outdated.js';

/** The share of its text, or of a plugin's files, that an item must have in common with its successor. */
const LEAST_LIKENESS = 0.4;

/** The same share once the source's template is set aside: what the items that stay have too. */
const LEAST_OWN_LIKENESS = 0.2;

/** A likeness within this share of another is as good. */
const NEAR = 0.95;

export class RenamedUpstream extends SkillkeepError {
  readonly renamedTo: string;

  constructor(layout: Layout, item: Item, source: string, from: string, to: string) {
    super(
      'renamed-upstream',
      `${source} has renamed ${from} to ${to}.`,
      `Follow it with ${layout.command('update', item, '--follow', shellWord(to))}, which keeps your patch and files. If that is not what it has become, ${layout.command('update', item, '--keep')} keeps your copy.`,
    );
    this.renamedTo = to;
  }
}

/** The error for an item that its source no longer has under its name. `detail` may say why not. */
export async function explainLoss(
  outdated: Outdated,
  fetcher: Fetcher,
  detail = '',
): Promise<SkillkeepError> {
  const { installed, item, entry } = outdated;
  const { layout } = installed;
  const name = sourceNameOf(entry);
  const [first, ...others] = await findSuccessors(outdated, fetcher);
  if (first && others.length === 0) return new RenamedUpstream(layout, item, entry.source, name, first);
  const guess = first
    ? `If it has become ${[first, ...others].join(' or ')}, run ${layout.command('update', item, '--follow', '<name>')}. `
    : '';
  const what = item.kind === 'plugin' ? `the plugin ${name}` : name;
  const message = `${entry.source} no longer has ${what}. ${detail}`.trim();
  return new SkillkeepError('removed-upstream', message, guess + keepOrDrop(layout, item));
}

export function keepOrDrop(layout: Layout, item: Item): string {
  return `Keep your copy for good with ${layout.command('update', item, '--keep')}, or drop it with ${layout.command('remove', item)}.`;
}

/** The one item of the same source that `--follow` names. */
export async function findFollowed(outdated: Outdated, typed: string, fetcher: Fetcher): Promise<SourceItem> {
  const { item, entry } = outdated;
  const snapshot = await openWhole(outdated, fetcher);
  const [found, ...others] = await chooseItems(snapshot, { [`${item.kind}s`]: [typed] }, fetcher);
  if (found && others.length === 0 && sourceAddress(found.origin) === sourceAddress(entry)) return found;
  throw new SkillkeepError(
    'not-in-source',
    `"${typed}" is not one ${item.kind} of ${entry.source} itself.`,
    `Give --follow the name or path of one. To change sources, remove ${item.name} and add the other.`,
  );
}

/** A plugin's marketplace may be in any folder around it. */
async function openWhole({ item, entry, newest }: Outdated, fetcher: Fetcher): Promise<Snapshot> {
  const whole = await fetcher.open({ ...newest, path: undefined });
  const path = plainPath(entry.path);
  const folders = item.kind === 'plugin' ? [path, ...foldersAround(path)] : [];
  const market = folders.findLast((folder) => listedAt(whole, posix.join(folder, MARKETPLACE)).length > 0);
  return at(whole, market);
}

function at(snapshot: Snapshot, path: string | undefined): Snapshot {
  return { ...snapshot, origin: { ...snapshot.origin, path: path || undefined } };
}

/** The names of the likest items that the source has gained. Several mean that it is too close to tell. */
async function findSuccessors(outdated: Outdated, fetcher: Fetcher): Promise<string[]> {
  const { item, entry } = outdated;
  const now = await openWhole(outdated, fetcher);
  const announced = item.kind === 'plugin' ? await readAnnouncedName(now, item.name) : undefined;
  if (announced) return [announced];
  // A source that is reorganised loses many items at once, and each asks the same.
  const key = JSON.stringify(['gains', item.kind, sourceAddress(entry), entry.commit, now.origin]);
  const findMatches = await fetcher.once(key, () => compareGains(outdated, now, fetcher));
  const matches = await findMatches(entry);
  const best = Math.max(...matches.map(({ score }) => score));
  return [...new Set(matches.filter(({ score }) => score > best * NEAR).map(({ name }) => name))];
}

interface Match {
  readonly name: string;
  readonly score: number;
}

const fetchAllOffered = oncePerSnapshot((snapshot, kind: ItemKind) => fetchOffered(snapshot, kind));

/** Gives a function for what a lost item is like, among all that the source has gained since `entry` was locked. */
async function compareGains(
  { installed, item: { kind }, entry }: Outdated,
  now: Snapshot,
  fetcher: Fetcher,
): Promise<(lost: LockEntry) => Promise<Match[]>> {
  // Without the locked commit, any that the user has not got may be new.
  const locked = entry.commit ? await fetcher.open(originOf(entry)).catch(unlessGone) : undefined;
  const before = locked ? await fetchAllOffered(at(locked, now.origin.path), kind) : [];
  const siblings = entriesFrom(installed.lockfile, kind, entry);
  const old = new Set([...before.map(({ name }) => name), ...siblings.map(sourceNameOf)]);
  const offered = await fetchAllOffered(now, kind);
  const gained = offered.filter(({ name }) => !old.has(name));
  const indexed = now.pointers?.filter(({ name }) => !old.has(slugOf(name))) ?? [];
  if (gained.length + indexed.length === 0) return async () => [];

  const template = new Set(
    offered.filter(({ name }) => old.has(name)).flatMap((each) => [...traitsOf(each)]),
  );
  const ownPart = (traits: Traits): Traits => new Set([...traits].filter((each) => !template.has(each)));
  const gainedTraits = gained.map(traitsOf);
  const [compareWhole, compareOwnPart] = [likenessTo(gainedTraits), likenessTo(gainedTraits.map(ownPart))];
  // A site's index has only descriptions.
  const compareDescription = likenessTo(indexed.map(phrasesOf));

  // Another item that has gone too may have the better claim to a new one.
  const staying = new Set(offered.map(({ name }) => name));
  const gone = gained.length > 0 ? siblings.filter((each) => !staying.has(sourceNameOf(each))) : [];
  const rivals = await Promise.all(gone.map((each) => fetchLocked(installed, kind, each, fetcher)));
  const bestClaims = rivals.reduce(
    (best, { traits }) => compareWhole(traits).map((score, at) => Math.max(score, best[at] ?? 0)),
    [] as number[],
  );

  return async (lost) => {
    const { traits, description } = await fetchLocked(installed, kind, lost, fetcher);
    const [whole, own] = [compareWhole(traits), compareOwnPart(ownPart(traits))];
    const described = compareDescription(phrasesOf({ description }));
    const scoreAt = (at: number): number => {
      const score = whole[at] ?? 0;
      if (score < NEAR && (own[at] ?? 0) < LEAST_OWN_LIKENESS) return 0;
      return (bestClaims[at] ?? 0) > score ? 0 : score;
    };
    return [
      ...gained.map(({ name }, at) => ({ name, score: scoreAt(at) })),
      ...indexed.map(({ name }, at) => ({ name, score: described[at] ?? 0 })),
    ].filter(({ score }) => score >= LEAST_LIKENESS);
  };
}

/** What there is to compare of a locked item. */
function fetchLocked(
  installed: InstalledScope,
  kind: ItemKind,
  entry: LockEntry,
  fetcher: Fetcher,
): Promise<{ traits: Traits; description?: string }> {
  const item = { kind, name: entry.name };
  return fetcher.once(`traits ${qualifiedName(item)}`, async () => {
    const tree =
      readStatus(installed, item).copy?.tree ??
      (await fetchUpstream(item, entry, fetcher).catch(unlessGone)) ??
      [];
    const paths = tree.map(({ path }) => path);
    if (kind === 'plugin') return { traits: pluginTraits(paths, entry.declared) };
    const { definition } = readDefinition(kind, tree, entry.name, '');
    return { traits: phrasesOf(definition), description: definition?.description };
  });
}

/** A marketplace's `renames` maps a plugin's former name to its next one. */
const readRenames = oncePerSnapshot(async (snapshot): Promise<ReadonlyMap<string, unknown>> => {
  const [file] = listedAt(snapshot, posix.join(snapshot.origin.path ?? '', MARKETPLACE));
  const text = file ? definitionText(await readSmallFile(snapshot, file)) : '{}';
  let renames: unknown;
  try {
    renames = JSON.parse(text).renames;
  } catch {
    // The search for the plugin has reported the file.
  }
  return new Map(isRecord(renames) ? Object.entries(renames).map(([from, to]) => [slugOf(from), to]) : []);
});

async function readAnnouncedName(snapshot: Snapshot, name: string): Promise<string | undefined> {
  const next = await readRenames(snapshot);
  const seen = new Set<string>();
  let last: string | undefined;
  for (let from = name; next.has(from) && !seen.has(from); ) {
    const to = next.get(from);
    seen.add(from);
    if (typeof to !== 'string') return undefined;
    last = from = slugOf(to);
  }
  return last;
}

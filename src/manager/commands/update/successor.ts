// What an item that has left its source has become. It is only ever a suggestion, which `--follow` takes up.

import { posix } from 'node:path';
import { SkillkeepError } from '../../../core/errors.js';
import { isRecord } from '../../../core/records.js';
import { shellWord } from '../../../core/shell-word.js';
import { definitionText } from '../../../disk/tree.js';
import { slugOf } from '../../../format/names.js';
import { type Definition, readDefinition } from '../../../items/definition.js';
import type { Item } from '../../../items/kinds.js';
import { foldersAround } from '../../../items/listing.js';
import type { LockEntry } from '../../../project/lock-entry.js';
import { originOf } from '../../../project/lock-entry.js';
import { sourceAddress } from '../../../sources/allowed.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { listedAt, plainPath, readSmallFile, withinItem } from '../../../sources/item-files.js';
import { fetchOffered } from '../../../sources/offered.js';
import { MARKETPLACE } from '../../../sources/plugins.js';
import type { Snapshot } from '../../../sources/source.js';
import type { SourceItem } from '../../../sources/source-item.js';
import { entriesFrom, sourceNameOf } from '../../installed/by-source.js';
import type { Layout } from '../../installed/layout.js';
import { readStatus } from '../../installed/status.js';
import { fetchUpstream, unlessGone } from '../../plan/locked-files.js';
import { chooseItems } from '../add/choose.js';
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
  const { installed, item, entry } = outdated;
  const { kind } = item;
  const now = await openWhole(outdated, fetcher);
  const announced = kind === 'plugin' ? await readAnnouncedName(now, item.name) : undefined;
  if (announced) return [announced];
  // Without the locked commit, any that the user has not got may be new.
  const locked = entry.commit ? await fetcher.open(originOf(entry)).catch(unlessGone) : undefined;
  const before = locked ? await fetchOffered(at(locked, now.origin.path), kind) : [];
  const siblings = entriesFrom(installed.lockfile, kind, entry);
  const old = new Set([...before.map(({ name }) => name), ...siblings.map(sourceNameOf)]);
  const offered = await fetchOffered(now, kind);
  const gained = offered.filter(({ name }) => !old.has(name));
  const indexed = now.pointers?.filter(({ name }) => !old.has(slugOf(name))) ?? [];
  if (gained.length + indexed.length === 0) return [];

  const fetchLocked = async (each: LockEntry): Promise<{ traits: Set<string>; description?: string }> => {
    const own = { kind, name: each.name };
    const tree =
      readStatus(installed, own).copy?.tree ??
      (await fetchUpstream(own, each, fetcher).catch(unlessGone)) ??
      [];
    if (kind === 'plugin')
      return {
        traits: pluginTraits(
          tree.map(({ path }) => path),
          each.declared,
        ),
      };
    const { definition } = readDefinition(kind, tree, each.name, '');
    return { traits: phrasesOf(definition), description: definition?.description };
  };
  // Another item that has gone too may have the better claim to a new one.
  const gone = siblings.filter(
    (each) => each !== entry && !offered.some(({ name }) => name === sourceNameOf(each)),
  );
  const [own, rivals] = await Promise.all([
    fetchLocked(entry),
    Promise.all((gained.length > 0 ? gone : []).map(fetchLocked)),
  ]);
  const template = new Set(
    offered.filter(({ name }) => old.has(name)).flatMap((each) => [...traitsOf(each)]),
  );
  const ownPart = (traits: Set<string>): Set<string> =>
    new Set([...traits].filter((each) => !template.has(each)));
  const scoreOf = (traits: Set<string>): number => {
    const score = likeness(own.traits, traits);
    if (score < NEAR && likeness(ownPart(own.traits), ownPart(traits)) < LEAST_OWN_LIKENESS) return 0;
    return rivals.some((rival) => likeness(rival.traits, traits) > score) ? 0 : score;
  };
  // A site's index has only descriptions.
  const described = phrasesOf({ description: own.description });
  const scores = [
    ...gained.map((each) => ({ name: each.name, score: scoreOf(traitsOf(each)) })),
    ...indexed.map((each) => ({ name: each.name, score: likeness(described, phrasesOf(each)) })),
  ].filter(({ score }) => score >= LEAST_LIKENESS);
  const best = Math.max(...scores.map(({ score }) => score));
  return [...new Set(scores.filter(({ score }) => score > best * NEAR).map(({ name }) => name))];
}

/** A marketplace's `renames` maps a plugin's former name to its next one. */
async function readAnnouncedName(snapshot: Snapshot, name: string): Promise<string | undefined> {
  const [file] = listedAt(snapshot, posix.join(snapshot.origin.path ?? '', MARKETPLACE));
  const text = file ? definitionText(await readSmallFile(snapshot, file)) : '{}';
  let renames: unknown;
  try {
    renames = JSON.parse(text).renames;
  } catch {
    // The search for the plugin has reported the file.
  }
  const next = new Map(
    isRecord(renames) ? Object.entries(renames).map(([from, to]) => [slugOf(from), to]) : [],
  );
  let last: string | undefined;
  for (let from = name; next.has(from); ) {
    const to = next.get(from);
    next.delete(from);
    if (typeof to !== 'string') return undefined;
    last = from = slugOf(to);
  }
  return last;
}

function traitsOf({ kind, snapshot, candidate, declared, definition }: SourceItem): Set<string> {
  if (kind !== 'plugin') return phrasesOf(definition);
  const paths = listedAt(snapshot, candidate.path).map((file) => withinItem(file, kind, candidate.path).path);
  return pluginTraits(paths, declared);
}

type Text = Partial<Pick<Definition, 'description' | 'body'>>;

/** Pairs of neighbouring words, which survive rewrapping and light editing. */
function phrasesOf({ description = '', body = '' }: Text = {}): Set<string> {
  const words = `${description} ${body}`.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.slice(1).map((word, at) => `${words[at]} ${word}`));
}

/** Plugins that share their marketplace's root differ only in the skills that their entries list. */
function pluginTraits(paths: readonly string[], declared: LockEntry['declared']): Set<string> {
  if (declared?.onlyListedSkills) return new Set([declared.skills].flat().map(String));
  // Most plugins have these, whatever they do.
  return new Set(paths.filter((path) => !/^(\.[\w-]+\/plugin\.json|README\.md|LICENSE(\.\w+)?)$/.test(path)));
}

function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return (2 * [...a].filter((each) => b.has(each)).length) / (a.size + b.size || 1);
}

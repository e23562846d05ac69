import type { Tree } from '../disk/tree.js';
import { readDefinition, requireDefinition } from '../items/definition.js';
import type { Item } from '../items/kinds.js';
import { type EffectiveSettings, knownHostsOf } from '../project/effective-settings.js';
import { changedFile, removedFile } from './file-change.js';
import { MARKDOWN } from './file-types.js';
import type { Fact } from './footprint.js';
import { holdsHooks } from './hooks.js';
import { isKnownHost } from './hosts.js';
import { hasNewInvisible } from './invisible.js';
import type { ItemFile } from './item-file.js';
import { isSameFile, readVersions } from './item-files.js';
import { changedDefinition, changedPart, partsInBoth } from './plugin-parts.js';
import { factsOf, loadCommandsIn, placeFacts } from './tree-footprint.js';
import type { Widening } from './widening.js';

// biome-ignore format: a word list reads better packed
const ORDER: readonly Widening['kind'][] = [
  'tools', 'hooks', 'scripts', 'files', 'loadCommands', 'pipedDownloads', 'programs', 'installs', 'hosts', 'secrets',
  'homePaths', 'invisible', 'restrictions', 'frontmatter',
];

/**
 * All that needs consent in going from one version of an item to another. An empty `before` means a new item. It
 * throws if `after` does not load.
 */
export function reviewChange(
  { kind, name }: Item,
  before: Tree,
  after: Tree,
  settings?: Pick<EffectiveSettings, 'files'>,
): Widening[] {
  const [old, next] = [
    readDefinition(kind, before, name, '').definition,
    requireDefinition(kind, after, name),
  ];
  const [oldFiles, files] = readVersions(kind, before, after);
  const oldByPath = new Map(oldFiles.map((file) => [file.source.path, file]));
  const own = files.find(({ definesItem }) => definesItem);
  const oldOwn = oldFiles.find(({ definesItem }) => definesItem);
  const pairs = files.map((file) => [file === own ? oldOwn : oldByPath.get(file.source.path), file] as const);

  const kept = new Set(pairs.map(([previous]) => previous));
  const partKinds = partsInBoth(old, next);
  const parts = new Map(
    pairs.map(([previous, file]) => {
      const partKind = partKinds.get(file.source.path);
      return [file, previous && partKind && changedPart(partKind, previous, file)];
    }),
  );
  const changed = [
    ...pairs.flatMap(([previous, file]) => (parts.get(file) ? [] : changedFile(previous, file))),
    ...oldFiles.filter((file) => !kept.has(file)).flatMap(removedFile),
  ];
  const gated = new Set(changed.map(({ item }) => item));
  // A file that is the same, and is put to the same use, has nothing new in it.
  const differing = pairs.filter(
    ([previous, file]) =>
      !previous || previous.type !== file.type || gated.has(file.source.path) || !isSameFile(previous, file),
  );
  const hiding = new Set(
    differing.flatMap(([previous, { source, text = '' }]) =>
      hasNewInvisible(previous?.text ?? '', text) ? [source.path] : [],
    ),
  );
  const knownHosts = settings ? knownHostsOf(settings) : [];
  const facts = factsOf(
    next,
    files,
    differing.map(([, file]) => file),
  );
  const matters = (fact: Fact): boolean => {
    if (fact.kind === 'hosts') return !isKnownHost(fact.item, knownHosts);
    // The other facts stop nothing by themselves. They say what is new in a file that needs consent anyway.
    return (
      fact.kind === 'hooks' ||
      (gated.has(fact.file) && (fact.kind !== 'tools' || fact.file !== own?.source.path))
    );
  };
  const added = facts.some(matters) ? newFacts(factsOf(old, oldFiles), facts).filter(matters) : [];

  const hasNewHook = (path: string | undefined): boolean =>
    added.some((fact) => fact.kind === 'hooks' && fact.file === path);
  // A plugin's manifest is judged as a file, and its parts by their keys.
  const keys = (
    kind === 'plugin'
      ? [...parts.values()].flatMap((each) => each ?? [])
      : changedDefinition(kind, old, next, own)
  )
    .filter(({ key, file }) => !(hasNewHook(file) && holdsHooks(key)))
    .map(({ key: _, ...widening }) => widening);

  const all: readonly (Widening | Fact)[] = [
    ...keys,
    ...changed,
    ...added,
    ...differing.flatMap(([previous, file]) => newLoadCommands(previous, file)),
    ...facts.filter((fact) => fact.kind === 'invisible' && hiding.has(fact.file)),
  ];
  return ORDER.flatMap((each) => all.filter((widening): widening is Widening => widening.kind === each));
}

/** Each once. A hook is new to a file, since its file decides when it runs; the rest are new to the item. */
function newFacts(before: readonly Fact[], after: readonly Fact[]): Fact[] {
  const keyOf = ({ kind, item, file }: Fact): string => `${kind} ${kind === 'hooks' ? file : ''}\0${item}`;
  const seen = new Set(before.map(keyOf));
  return after.filter((fact) => {
    if (['scripts', 'loadCommands', 'invisible'].includes(fact.kind) || seen.has(keyOf(fact))) return false;
    seen.add(keyOf(fact));
    return true;
  });
}

/** In any Markdown, since a client may load more of it than the definition. */
function newLoadCommands(before: ItemFile | undefined, file: ItemFile): Fact[] {
  if (!file.definesItem && !MARKDOWN.test(file.source.path)) return [];
  const known = new Set(loadCommandsIn(before?.text ?? '').map(({ item }) => item));
  return placeFacts(
    file,
    loadCommandsIn(file.text ?? '').filter(({ item }) => !known.has(item)),
  );
}

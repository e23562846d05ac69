// An item has the name that its frontmatter declares, and the name of the folder or file that it is installed as.
import { SkillkeepError } from '../core/errors.js';
import { isUnwritableOnWindows } from '../disk/safe-tree.js';
import { isUnsafeName, slugOf } from '../format/names.js';
import { ITEM_KINDS, type Item, type ItemKind, KINDS } from './kinds.js';

export interface Names {
  readonly declared?: string;
  /** Absent for an item that is not on disk. */
  readonly installed?: string;
}

/** The name of the folder or file that something with this declared name is installed as. */
export function installName(declared: string): string {
  const name = slugOf(declared);
  if (!isUnsafeName(declared) && !isUnwritableOnWindows(name)) return name;
  const hint = 'Use lower-case letters, digits and hyphens, and no name that Windows reserves.';
  throw new SkillkeepError(
    'unsafe-path',
    `The name "${declared}" cannot be a folder's, so it is refused.`,
    hint,
  );
}

/** Every name that means the item. The last is the one that it would be installed under. */
export function allNames({ declared, installed }: Names): string[] {
  return [declared, installed, declared && slugOf(declared)].filter((name): name is string => !!name);
}

/** Finds items by any of their names. If several answer to one, the first of `candidates` wins. */
export function nameIndex<Candidate>(
  candidates: Iterable<Candidate>,
  namesOf: (candidate: Candidate) => Names,
): Map<string, Candidate> {
  const index = new Map<string, Candidate>();
  for (const candidate of candidates) {
    for (const name of allNames(namesOf(candidate))) if (!index.has(name)) index.set(name, candidate);
  }
  return index;
}

/** Such as `skill:pdf`. */
export function qualifiedName({ kind, name }: Item): string {
  return `${kind}:${name}`;
}

/** The name by which settings and hints refer to an item: `pdf`, or `subagent:scout`. */
export function typedName(item: Item): string {
  return KINDS[item.kind].isPrefixed ? qualifiedName(item) : item.name;
}

/** Reads `pdf`, `skill:pdf` or `subagent:scout`. Without a prefix, the name may be of any kind. */
export function parseTypedName(typed: string): { kind?: ItemKind; name: string } {
  const kind = ITEM_KINDS.find((known) => typed.startsWith(`${known}:`));
  return { kind, name: kind ? typed.slice(kind.length + 1) : typed };
}

/** Whether an entry of the setting `disabled` means the item. There, a name without a prefix is a skill's. */
export function isNamedInSettings(entry: string, kind: ItemKind, names: Names): boolean {
  const meant = itemsMeant(entry);
  return allNames(names).some((name) => meant.includes(qualifiedName({ kind, name })));
}

/** For entries of a setting, gives a function for those that mean an item, in their order. */
export function settingsIndex<Entry>(
  entries: readonly Entry[],
  namesOf: (entry: Entry) => readonly string[],
): (kind: ItemKind, names: Names) => Entry[] {
  const places = new Map<string, number[]>();
  for (const [at, entry] of entries.entries()) {
    for (const key of namesOf(entry).flatMap(itemsMeant)) places.get(key)?.push(at) ?? places.set(key, [at]);
  }
  return (kind, names) => {
    if (places.size === 0) return [];
    const found = allNames(names).flatMap((name) => places.get(qualifiedName({ kind, name })) ?? []);
    return [...new Set(found)].sort((a, b) => a - b).map((at) => entries[at] as Entry);
  };
}

/** A list is asked about every item in turn. */
const indexes = new WeakMap<readonly string[], (kind: ItemKind, names: Names) => string[]>();

/** The entries of a list such as `disabled` that mean the item. */
export function entriesNaming(list: readonly string[] | undefined, kind: ItemKind, names: Names): string[] {
  if (!list?.length) return [];
  const find = indexes.get(list) ?? settingsIndex(list, (entry) => [entry]);
  indexes.set(list, find);
  return find(kind, names);
}

/** The qualified names that an entry of a setting may mean. */
export function itemsMeant(entry: string): string[] {
  const { kind, name } = parseTypedName(entry);
  const kinds = kind ? [kind] : ITEM_KINDS.filter((each) => !KINDS[each].isPrefixed);
  return kinds.flatMap((each) =>
    [name, slugOf(name)].map((form) => qualifiedName({ kind: each, name: form })),
  );
}

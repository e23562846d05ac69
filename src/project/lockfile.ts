import type { Diagnostic } from '../core/diagnostic.js';
import { compareText } from '../core/order.js';
import { ITEM_KINDS, type Item, type ItemKind, KINDS } from '../items/kinds.js';
import { formatEntry, type LockEntry } from './lock-entry.js';
import type { LockedBases } from './locked-bases.js';
import type { WholeSource } from './whole-source.js';
import { formatWholeSources } from './whole-source.js';

/** The first version with `sources` and `bases`. An older skillkeep then refuses to write, and drops nothing. */
const SOURCES_AND_BASES_VERSION = 2;

/** The highest version that this skillkeep can write. */
export const LOCKFILE_VERSION: number = Math.max(
  SOURCES_AND_BASES_VERSION,
  ...ITEM_KINDS.map((kind) => KINDS[kind].lockfileVersion),
);

export type Section = Readonly<Record<string, LockEntry>>;

/** `entries` for skills, `subagents` and `plugins`. */
export type Sections = Readonly<Record<(typeof KINDS)[ItemKind]['section'], Section>>;

export interface Lockfile extends Sections {
  readonly version: number;
  /** The sources that were added whole. */
  readonly sources?: readonly WholeSource[];
  readonly bases?: LockedBases;
  readonly diagnostics: readonly Diagnostic[];
}

/** The one section that every lockfile has, even when it is empty. */
export const REQUIRED_SECTION = KINDS.skill.section;

export function makeSections(make: (section: keyof Sections, kind: ItemKind) => Section): Sections {
  return Object.fromEntries(
    ITEM_KINDS.map((kind) => [KINDS[kind].section, make(KINDS[kind].section, kind)]),
  ) as Sections;
}

export const EMPTY_LOCKFILE: Lockfile = { version: 1, ...makeSections(() => ({})), diagnostics: [] };

export function entryIn(lockfile: Sections, { kind, name }: Item): LockEntry | undefined {
  const section = lockfile[KINDS[kind].section];
  return Object.hasOwn(section, name) ? section[name] : undefined;
}

export function lockedItems(lockfile: Sections): Item[] {
  return ITEM_KINDS.flatMap((kind) =>
    Object.keys(lockfile[KINDS[kind].section])
      .sort()
      .map((name) => ({ kind, name })),
  );
}

/** The same entries always give the same text, in the lowest version that has their sections. */
export function formatLockfile(sections: Sections & Pick<Lockfile, 'sources' | 'bases'>): string {
  const hasBases = Object.keys(sections.bases ?? {}).length > 0;
  const { sources = [] } = sections;
  const used = ITEM_KINDS.map((kind) => KINDS[kind]).filter(
    ({ section }) => section === REQUIRED_SECTION || Object.keys(sections[section]).length > 0,
  );
  const version = Math.max(
    sources.length > 0 || hasBases ? SOURCES_AND_BASES_VERSION : 1,
    ...used.map(({ lockfileVersion }) => lockfileVersion),
  );
  const parts = [
    `  "version": ${version}`,
    ...(hasBases ? [`  "bases": ${JSON.stringify(sections.bases, null, 2).replaceAll('\n', '\n  ')}`] : []),
    ...used.map(({ section }) => formatSection(section, sections[section])),
    ...(sources.length > 0 ? [`  "sources": ${formatWholeSources(sources).replaceAll('\n', '\n  ')}`] : []),
  ];
  return `{\n${parts.join(',\n')}\n}\n`;
}

// An object would put names such as "2048" first, whatever order they were given in.
function formatSection(title: string, section: Section): string {
  const rows = Object.entries(section)
    .sort(([a], [b]) => compareText(a, b))
    .map(
      ([name, entry]) => `\n    ${JSON.stringify(name)}: ${formatEntry(entry).replaceAll('\n', '\n    ')}`,
    );
  return `  "${title}": {${rows.join(',')}${rows.length > 0 ? '\n  ' : ''}}`;
}

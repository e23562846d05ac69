// Which changes of frontmatter need consent: all but those that are known here to describe or to narrow.

import { compareText } from '../core/order.js';
import { isRecord } from '../core/records.js';
import { readFlag } from '../format/fields.js';
import { canonicalJson } from '../format/json.js';
import { foldKey } from '../format/keys.js';
import type { Definition } from '../items/definition.js';
import type { Widening } from './widening.js';

// biome-ignore format: a word list reads better packed
const DESCRIPTIVE = new Set([
  'description', 'short-description', 'when_to_use', 'summary', 'title', 'display-name', 'argument-hint', 'license',
  'copyright', 'compatibility', 'version', 'author', 'authors', 'skill-author', 'maintainer', 'maintainers', 'homepage',
  'repository', 'source-url', 'tags', 'keywords', 'category', 'categories', 'color', 'emoji', 'icon', 'date', 'created',
  'updated', 'last-updated', 'owner', 'owners', 'team', 'contact', 'contributors', 'reviewed', 'reviewed-by', 'reviewer',
  'last-reviewed', 'last-modified', 'created-at', 'updated-at',
].map(foldKey));

/** From the strictest. Without a mode a subagent inherits its caller's, which may be any. */
const MODES: readonly unknown[] = [
  'plan',
  'dontAsk',
  'default',
  undefined,
  'acceptEdits',
  'auto',
  'bypassPermissions',
];

/**
 * For keys whose values are ordered: how much a value allows. An absent key is undefined, and a value that we cannot
 * read is NaN, which compares as neither narrower nor equal.
 */
const ALLOWANCES: ReadonlyMap<string, (value: unknown) => number> = new Map([
  ['disablemodelinvocation', (value: unknown) => 1 - Number(readFlag(value ?? false))],
  ['userinvocable', (value: unknown) => Number(readFlag(value ?? true))],
  // A client may take a count below 1 for no limit.
  ['maxturns', (value: unknown) => (Number(value ?? 0) < 1 ? Number.POSITIVE_INFINITY : Number(value))],
  ['permissionmode', (value: unknown) => (MODES.includes(value) ? MODES.indexOf(value) : Number.NaN)],
]);

/** The keys that `loosenedLimits` compares by meaning, and where a definition has that meaning. */
const LIMIT_KEYS: ReadonlyMap<string, string> = new Map([
  ['tools', 'tools'],
  ['allowedtools', 'allowedTools'],
  ['disallowedtools', 'disallowedTools'],
  ['permissions', 'permissions'],
]);

interface Entry {
  readonly key: string;
  /** Each way in which the key is written. */
  readonly spelling: string;
  readonly value: unknown;
}

/** Each comes with the key that it is about. Without `before`, every key is new. */
export function changedKeys(
  before: Definition | undefined,
  after: Definition,
): (Widening & { readonly key: string })[] {
  const [old, next] = [entriesOf(before), entriesOf(after)];
  return [...new Set([...next.keys(), ...old.keys()])].flatMap((folded) => {
    const [was, now] = [old.get(folded), next.get(folded)];
    const [from, to] = [was?.value, now?.value];
    const key = (now ?? was)?.key ?? folded;
    if (DESCRIPTIVE.has(folded.replace(/^metadata\./, ''))) return [];
    const place = folded.startsWith('metadata.') ? 'metadata' : key;
    if (!allowsNoMore(folded, from, to, before, after)) {
      const kind = ALLOWANCES.has(folded) ? 'restrictions' : 'frontmatter';
      return [{ kind, item: describeChange(key, from, to), key: place }];
    }
    // skillkeep reads any spelling and a client only one, so another spelling can turn a key on or off.
    if (!was || !now || was.spelling === now.spelling) return [];
    return [{ kind: 'frontmatter', item: `${was.spelling} is now spelt ${now.spelling}`, key: place }];
  });
}

function allowsNoMore(
  folded: string,
  from: unknown,
  to: unknown,
  before: Definition | undefined,
  after: Definition,
): boolean {
  if (canonicalJson(from) === canonicalJson(to)) return true;
  // Clients go by the name, so a new one can take another item's place.
  if (folded === 'name') return !before || before.name === after.name;
  if (folded === 'paths') return narrowsPaths(before, after);
  const allowance = ALLOWANCES.get(folded);
  if (allowance) return allowance(to) <= allowance(from);
  return isReadAsLimit(folded, from, before) && isReadAsLimit(folded, to, after);
}

/** By folded key, with each key of `metadata` on its own. A key that is spelt in two ways keeps both spellings. */
function entriesOf(definition: Definition | undefined): Map<string, Entry> {
  const spellings = new Map<string, [string, unknown][]>();
  for (const [key, value] of Object.entries(definition?.frontmatter ?? {})) {
    const isOpened = foldKey(key) === 'metadata' && isRecord(value);
    const pairs = isOpened
      ? Object.entries(value).map(([inner, each]): [string, unknown] => [`${key}.${inner}`, each])
      : [[key, value] as [string, unknown]];
    for (const pair of pairs) {
      const folded = foldKey(pair[0]);
      spellings.set(folded, [...(spellings.get(folded) ?? []), pair]);
    }
  }
  return new Map(
    Array.from(spellings, ([folded, pairs]) => {
      const [key = folded, value] = pairs[0] ?? [];
      const spelling = pairs
        .map(([each]) => each)
        .sort(compareText)
        .join(' and ');
      return [
        folded,
        { key, spelling, value: pairs.length > 1 ? Object.fromEntries(pairs) : (value ?? undefined) },
      ];
    }),
  );
}

/** A key that skillkeep passed over, such as another tool's `tools`, is compared like any unknown one. */
function isReadAsLimit(folded: string, value: unknown, definition: Definition | undefined): boolean {
  const field = LIMIT_KEYS.get(folded);
  if (!field || !definition || value === undefined) return field !== undefined;
  if (!('ignoredKeys' in definition)) return field in definition;
  return !definition.ignoredKeys.some((key) => foldKey(key) === folded);
}

/** Without `paths`, a skill is always offered. A `!` entry takes away from those before it, so order counts. */
function narrowsPaths(before: Definition | undefined, after: Definition): boolean {
  if (!('paths' in after)) return false;
  const [old, next] = [(before && 'paths' in before && before.paths) || [], after.paths ?? []];
  if (old.length === 0) return true;
  const excludes = (glob: string): boolean => glob.startsWith('!');
  const [oldGlobs, nextGlobs] = [new Set(old), new Set(next)];
  if (next.every(excludes) || !next.every((glob) => excludes(glob) || oldGlobs.has(glob))) return false;
  const kept = old.filter((glob) => excludes(glob) || nextGlobs.has(glob));
  return (
    !old.some(excludes) || canonicalJson(kept) === canonicalJson(next.filter((glob) => oldGlobs.has(glob)))
  );
}

function describeChange(key: string, from: unknown, to: unknown): string {
  const shown = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  if (to === undefined) return `${key} is dropped`;
  return from === undefined ? `${key}: ${shown(to)}` : `${key} goes from ${shown(from)} to ${shown(to)}`;
}

// The lockfile's section `bases`. It holds all that a hook needs of a base, so a hook needs no network and no cache.

import * as v from 'valibot';
import { sha256 } from '../disk/tree.js';
import { canonicalJson } from '../format/json.js';
import type { Item } from '../items/kinds.js';
import { entriesNaming, qualifiedName } from '../items/names.js';
import { type LockEntry, ORIGIN_FIELDS, type Origin, originOf } from './lock-entry.js';
import { type Settings, SettingsSchema } from './settings.js';

const RULE_KEYS = [
  'disabled',
  'allowedSources',
  'requireSignatures',
  'publishers',
  'policy',
  'restrict',
] as const;

/** The settings that a project inherits. */
export type BaseRules = Pick<Settings, (typeof RULE_KEYS)[number]>;

/** A base at one commit. */
export interface LockedBase extends Origin {
  readonly rules: BaseRules;
  /** The items that it adds to those of its own bases: by qualified name, a digest of the project's entry. */
  readonly items: Readonly<Record<string, string>>;
  readonly bases?: LockedBases;
  /** Of all the rest. It shows an edit by hand or by a merge; only the base's commit proves more. */
  readonly checksum: string;
}

/** By the text in `extends`. */
export type LockedBases = Readonly<Record<string, LockedBase>>;

export interface NamedBase extends LockedBase {
  /** The text in the `extends` that names it. */
  readonly name: string;
}

const RulesSchema = v.pick(SettingsSchema, RULE_KEYS);

export const BasesSchema: v.GenericSchema<unknown, LockedBases> = v.record(
  v.string(),
  v.object({
    ...ORIGIN_FIELDS,
    // They are kept as written, since parsing drops keys such as `prototype`, which is a name that skills have.
    rules: v.custom<BaseRules>((rules) => v.is(RulesSchema, rules), 'They are not the settings of a base'),
    items: v.record(v.string(), v.string()),
    bases: v.optional(v.lazy(() => BasesSchema)),
    checksum: v.string(),
  }),
);

export const BasesSectionSchema: v.GenericSchema<unknown, { bases?: LockedBases }> = v.object({
  bases: v.optional(BasesSchema),
});

/** Nothing that grants or spares consent is inherited: no `allow`, `knownHosts`, `approved` or `registries`. */
export function inheritedRules(settings: Settings): BaseRules {
  const { ask, deny } = settings.policy ?? {};
  const narrowing = { ...settings, policy: (ask ?? deny) && { ask, deny } };
  return Object.fromEntries(RULE_KEYS.flatMap((key) => (narrowing[key] ? [[key, narrowing[key]]] : [])));
}

/** Each base, followed by its own. One that is reached in two ways is there twice. */
export function allBases(bases: LockedBases = {}): NamedBase[] {
  return Object.entries(bases).flatMap(([name, base]) => [{ ...base, name }, ...allBases(base.bases)]);
}

/** The base that brings an item. */
export function baseOf(bases: LockedBases | undefined, item: Item): NamedBase | undefined {
  const name = qualifiedName(item);
  return allBases(bases).find(({ items }) => Object.hasOwn(items, name));
}

/**
 * The base whose `disabled` lists an item. Another name, from `--as` or `--follow`, is no way round that for whoever
 * extends the base. The base itself may disable a skill, and lock a variant in its place.
 */
export function findDisabler(
  bases: LockedBases | undefined,
  item: Item,
  entry: LockEntry | undefined,
): NamedBase | undefined {
  const lists = ({ rules }: LockedBase, name: string): boolean =>
    entriesNaming(rules.disabled, item.kind, { installed: name }).length > 0;
  const otherNames = [...(entry?.former_names ?? []), ...(entry?.renamed_from ? [entry.renamed_from] : [])];
  const bringer = otherNames.length > 0 ? baseOf(bases, item) : undefined;
  return (
    allBases(bases).find((base) => lists(base, item.name)) ??
    allBases(bringer ? bringer.bases : bases).find((base) => otherNames.some((name) => lists(base, name)))
  );
}

export function baseNamed(bases: LockedBases | undefined, name: string): LockedBase | undefined {
  return bases && Object.hasOwn(bases, name) ? bases[name] : undefined;
}

export function entryDigest(entry: LockEntry): string {
  return sha256(canonicalJson({ ...entry, installed_at: '' }) ?? '').slice(0, 32);
}

export function withChecksum(base: Omit<LockedBase, 'checksum'>): LockedBase {
  const { rules, items, bases } = base;
  const record = { ...originOf(base), rules, items, bases, checksum: '' };
  return { ...record, checksum: checksumOf(record) };
}

/** FNV-1a, since every hook checks it, and loading `node:crypto` would slow that down. */
export function checksumOf(base: LockedBase): string {
  let sum = 0x811c9dc5;
  for (const byte of Buffer.from(canonicalJson({ ...base, checksum: '' }) ?? ''))
    sum = Math.imul(sum ^ byte, 0x01000193);
  return (sum >>> 0).toString(16);
}

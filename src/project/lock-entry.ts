import * as v from 'valibot';
import { compareText } from '../core/order.js';
import { isSlug } from '../format/names.js';
import type { Item } from '../items/kinds.js';

/** Where something comes from and, once it has been fetched, what pins it. */
export interface Origin {
  /** `github`, `git`, `official`, `local`, `link`, `bundled`, `url`, `well-known` or `npm`. */
  readonly source_type: string;
  /** Without credentials. A local path inside the project starts from its root. */
  readonly source: string;
  /** What `update` follows: a branch, a tag, a range of versions or a commit. */
  readonly ref?: string;
  readonly ref_type?: 'branch' | 'tag' | 'range' | 'commit';
  readonly commit?: string;
  /** Of an npm package. */
  readonly version?: string;
  /** The download that a well-known index named. */
  readonly url?: string;
  /** Of the download. */
  readonly digest?: string;
  /** Within the source; absent at its root. */
  readonly path?: string;
}

export interface LockEntry extends Origin {
  readonly name: string;
  /** The source's own name for it, when it was installed with `--as`. */
  readonly renamed_from?: string;
  /** What it was installed as before `update --follow`, oldest first. */
  readonly former_names?: readonly string[];
  /** Of the files that the source ships. */
  readonly hash: string;
  readonly executables?: readonly string[];
  /** Files that belong to it although their names look like generated or private ones. */
  readonly includes?: readonly string[];
  /** What it needs from its source: for each reference in its text, a kind and a path there, as `skill:skills/pdf`. */
  readonly needs?: Readonly<Record<string, string>>;
  /** What a plugin's entry in its marketplace declares, where that adds to its files. */
  readonly declared?: Readonly<Record<string, unknown>>;
  readonly patch_digest?: string;
  /** Of the files as installed, when a patch or `--as` changes them. */
  readonly result_hash?: string;
  readonly result_executables?: readonly string[];
  /** Clients get copies instead of links. */
  readonly copy?: boolean;
  /** The user accepted that some client cannot keep the restrictions of this subagent, or of this plugin's. */
  readonly accept_loss?: boolean;
  readonly installed_at: string;
  /** `unverified` or `verified`: a record of the check made at the time, never evidence. */
  readonly trust: string;
  /** The fingerprint of the key that signed it. */
  readonly signer?: string;
}

const text = v.optional(v.string());
const paths = v.optional(v.array(v.string()));
const flag = v.optional(v.boolean());
const digest = v.pipe(v.string(), v.regex(/^sha256:[0-9a-f]{64}$/, 'It is not "sha256:" and 64 hex digits'));

export const ORIGIN_FIELDS = {
  source_type: v.string(),
  source: v.string(),
  ref: text,
  ref_type: v.optional(v.picklist(['branch', 'tag', 'range', 'commit'])),
  commit: v.optional(
    v.pipe(v.string(), v.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/, 'It is not a full commit id')),
  ),
  version: text,
  url: text,
  digest: v.optional(digest),
  path: text,
} satisfies Record<keyof Origin, v.GenericSchema>;

/** In the order that the lockfile has them. */
const FIELDS = {
  name: v.string(),
  renamed_from: text,
  former_names: v.optional(v.array(v.pipe(v.string(), v.check(isSlug, 'It is not the name of an item')))),
  ...ORIGIN_FIELDS,
  hash: digest,
  executables: paths,
  includes: paths,
  needs: v.optional(v.record(v.string(), v.string())),
  declared: v.optional(v.record(v.string(), v.unknown())),
  patch_digest: v.optional(digest),
  result_hash: v.optional(digest),
  result_executables: paths,
  copy: flag,
  accept_loss: flag,
  installed_at: v.string(),
  trust: v.string(),
  signer: text,
} satisfies Record<keyof LockEntry, v.GenericSchema>;

export const EntrySchema: v.GenericSchema<unknown, LockEntry> = v.looseObject(FIELDS);

const KEY_ORDER = Object.keys(FIELDS);

/** The item under each name that it had before. */
export function formerItems({ kind }: Item, entry: LockEntry | undefined): Item[] {
  return entry?.former_names?.map((name) => ({ kind, name })) ?? [];
}

export function originOf({
  source_type,
  source,
  ref,
  ref_type,
  commit,
  version,
  url,
  digest,
  path,
}: Origin): Origin {
  return { source_type, source, ref, ref_type, commit, version, url, digest, path };
}

export function formatEntry(entry: LockEntry): string {
  const rank = (key: string): number => (KEY_ORDER.includes(key) ? KEY_ORDER.indexOf(key) : KEY_ORDER.length);
  const fields = Object.entries(entry).sort(([a], [b]) => rank(a) - rank(b) || compareText(a, b));
  return JSON.stringify(Object.fromEntries(fields), null, 2);
}

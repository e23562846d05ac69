import { basename, dirname, join } from 'node:path';
import * as v from 'valibot';
import { fileStamp } from '../disk/derived-cache.js';
import { entryAt, readTextIfExists } from '../disk/files.js';
import { resolveRealPath } from '../disk/paths.js';
import { isSlug } from '../format/names.js';
import type { KnownFiles } from '../items/item-folder.js';
import type { Item } from '../items/kinds.js';
import { DEFAULT_KIND, ITEM_KINDS, isFolderKind, KINDS } from '../items/kinds.js';
import { parseTypedName, qualifiedName } from '../items/names.js';
import type { LockedBases } from './locked-bases.js';
import { BasesSchema } from './locked-bases.js';
import { HOST_RECORDS_NAME } from './places.js';

/** Beside the skills, so on their file system, but where no client looks. */
export const WORK_FOLDER = '.skillkeep-work';
export const INSTALL_STATE_NAME = 'installed.json';

const paths = v.optional(v.pipe(v.array(v.string()), v.readonly()));

const RecordSchema = v.object({
  hash: v.pipe(v.string(), v.regex(/^sha256:\w+$/)),
  executables: paths,
  includes: paths,
  /** Where in a git source it came from. */
  commit: v.optional(v.pipe(v.string(), v.hexadecimal())),
  path: v.optional(v.string()),
  declared: v.optional(v.record(v.string(), v.unknown())),
  /** Fingerprints of what was written for clients: by client or, for a plugin, by place. */
  placed: v.optional(v.record(v.string(), v.string())),
  /** Every path that `hash` covers. The lockfile has no such list, and without it a file's role is a guess. */
  files: paths,
  /** What was found to be the user's own. It stays so, even if the rule that ignored it goes. */
  private: paths,
});

const StateSchema = v.object({
  version: v.literal(1),
  clients: v.array(v.string()),
  items: v.record(v.string(), RecordSchema),
  bases: v.optional(BasesSchema),
});

/** One item as this checkout last installed it. */
export type InstallRecord = v.InferOutput<typeof RecordSchema>;

/** What this checkout last installed. Git never sees it, so after a pull it tells a stale copy from an edited one. */
export interface InstallState {
  /** Clients that were detected here. */
  readonly clients: readonly string[];
  /** By qualified name. */
  readonly items: Readonly<Record<string, InstallRecord>>;
  readonly bases?: LockedBases;
}

/** Without a state, every copy that differs from the lockfile counts as edited, so losing it loses nothing. */
export function readInstallState(path: string): InstallState {
  try {
    return v.parse(StateSchema, JSON.parse(readTextIfExists(path) ?? '{}'));
  } catch {
    return { clients: [], items: {} };
  }
}

export function formatInstallState({ clients, items, bases }: InstallState): string {
  const sorted = Object.keys(items).sort();
  // Parsing puts the keys in the schema's order, so that equal states have equal text.
  const records = Object.fromEntries(sorted.map((name) => [name, v.parse(RecordSchema, items[name])]));
  return JSON.stringify({ version: 1, clients, items: records, bases });
}

export function recordedItems({ items }: InstallState): Item[] {
  return Object.keys(items)
    .map(parseTypedName)
    .flatMap(({ kind, name }) => (kind && isSlug(name) ? [{ kind, name }] : []));
}

/** A server asks for each file that it serves, and the state of a large project takes milliseconds to read. */
let lastRead: { key: string; state: InstallState } | undefined;

/** What is recorded about the files in an item's folder. Undefined unless skillkeep installed it. */
export function readKnownFiles(itemDir: string): KnownFiles | undefined {
  const dir = resolveRealPath(itemDir);
  const stateIn = (folder: string): string => join(folder, WORK_FOLDER, INSTALL_STATE_NAME);
  const usual = stateIn(dirname(dirname(dir)));
  const path = entryAt(usual) ? usual : stateIn(join(dirname(dir), HOST_RECORDS_NAME));
  const stats = entryAt(path);
  if (!stats) return undefined;
  const key = path + (fileStamp(stats) ?? Math.random());
  if (lastRead?.key !== key) lastRead = { key, state: readInstallState(path) };
  // A host's folder may have any name, and holds only skills.
  const folder = path === usual ? basename(dirname(dir)) : '';
  const kind = ITEM_KINDS.find(
    (each) => isFolderKind(each) && Object.values<string>(KINDS[each].folders).includes(folder),
  );
  const record = lastRead.state.items[qualifiedName({ kind: kind ?? DEFAULT_KIND, name: basename(dir) })];
  return record && { shipped: record.files, private: record.private };
}

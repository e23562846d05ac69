import * as v from 'valibot';
import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { parseJson } from '../format/json.js';
import { nameFault } from '../format/names.js';
import { checkShape } from '../format/shape.js';
import { LOCKFILE_VERSION, type LockEntry, type Lockfile } from './lockfile.js';

const CODE = 'invalid-lockfile';
const HINT =
  'It was left untouched. Mend it, or take it back from git with "git checkout -- skillkeep.lock".';

const text = v.optional(v.string());
const paths = v.optional(v.array(v.string()));
const flag = v.optional(v.boolean());
const digest = v.pipe(v.string(), v.regex(/^sha256:[0-9a-f]{64}$/, 'It is not "sha256:" and 64 hex digits'));

const EntrySchema = v.looseObject({
  name: v.string(),
  renamed_from: text,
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
  hash: digest,
  executables: paths,
  includes: paths,
  patch_digest: v.optional(digest),
  result_hash: v.optional(digest),
  result_executables: paths,
  copy: flag,
  accept_loss: flag,
  installed_at: v.string(),
  trust: v.string(),
  signer: text,
});

const section = v.custom<Record<string, unknown>>(isRecord, 'It is not a map of names');
const VersionSchema = v.looseObject({ version: v.pipe(v.number(), v.integer(), v.minValue(1)) });
const SectionsSchema = v.looseObject({ entries: section, subagents: v.optional(section, {}) });

export function hasConflictMarkers(content: string): boolean {
  return /^<{7}(?: |\r?$)/m.test(content);
}

/** A malformed lockfile is an error. Of one from a newer skillkeep, all that can be understood is read. */
export function parseLockfile(content: string, path: string): Lockfile {
  if (hasConflictMarkers(content)) {
    const hint = 'Run "skillkeep install", which merges the two sides.';
    throw new SkillkeepError('lockfile-conflict', `${path} holds git's conflict markers.`, hint);
  }
  const place = { path, code: CODE, hint: HINT };
  const json = parseJson(content, path, CODE, HINT);
  const { version } = checkShape(VersionSchema, json, place);
  const diagnostics: Diagnostic[] = [];
  const isNewer = version > LOCKFILE_VERSION;
  if (isNewer) diagnostics.push(diagnosticFromError(newerLockfile(version), path, 'warning'));
  const read = (entries: Record<string, unknown>): Lockfile['entries'] =>
    Object.fromEntries(
      Object.entries(entries).flatMap(([name, entry]) => {
        try {
          return [[name, readEntry(name, entry, path)]];
        } catch (error) {
          if (!isNewer) throw error;
          diagnostics.push({ ...diagnosticFromError(error, path), hint: 'Update skillkeep.' });
          return [];
        }
      }),
    );
  const sections = checkShape(
    SectionsSchema,
    json,
    isNewer ? { ...place, hint: 'Update skillkeep.' } : place,
  );
  return { version, entries: read(sections.entries), subagents: read(sections.subagents), diagnostics };
}

function readEntry(name: string, value: unknown, path: string): LockEntry {
  // The name becomes a folder's, so this check is what keeps a cloned lockfile from writing elsewhere.
  const fault = nameFault(name);
  if (fault) throw new SkillkeepError(CODE, `In ${path}, the name "${name}" ${fault}.`, HINT);
  const entry = checkShape(EntrySchema, value, {
    path: `the entry "${name}" of ${path}`,
    code: CODE,
    hint: HINT,
  });
  if (entry.name === name) return entry;
  throw new SkillkeepError(CODE, `In ${path}, the entry "${name}" is named "${entry.name}".`, HINT);
}

export function newerLockfile(version: number): SkillkeepError {
  const message = `The lockfile has version ${version}, newer than this skillkeep's ${LOCKFILE_VERSION}, so it is only read.`;
  return new SkillkeepError('newer-lockfile', message, 'Update skillkeep to change it.');
}

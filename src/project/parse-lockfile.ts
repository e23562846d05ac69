import * as v from 'valibot';
import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { readTextIfExists } from '../disk/files.js';
import { parseJson } from '../format/json.js';
import { isSlug, nameFault } from '../format/names.js';
import { checkShape } from '../format/shape.js';
import { ITEM_KINDS, KINDS } from '../items/kinds.js';
import type { LockEntry } from './lock-entry.js';
import { EntrySchema } from './lock-entry.js';
import { BasesSectionSchema } from './locked-bases.js';
import type { Section } from './lockfile.js';
import {
  EMPTY_LOCKFILE,
  LOCKFILE_VERSION,
  type Lockfile,
  makeSections,
  REQUIRED_SECTION,
} from './lockfile.js';
import type { Scope } from './scope.js';
import { commandIn } from './scope.js';
import { WholeSourceSchema } from './whole-source.js';

const CODE = 'invalid-lockfile';
const HINT = 'It was left untouched. Fix it, or take it back from git with "git checkout -- skillkeep.lock".';

const section = v.custom<Record<string, unknown>>(isRecord, 'It is not a map of names');
const VersionSchema = v.looseObject({ version: v.pipe(v.number(), v.integer(), v.minValue(1)) });
const SourcesSchema = v.object({ sources: v.optional(v.array(WholeSourceSchema)) });
const SectionsSchema = v.object(
  Object.fromEntries(
    ITEM_KINDS.map((kind) => KINDS[kind].section).map((name) => [
      name,
      name === REQUIRED_SECTION ? section : v.optional(section),
    ]),
  ),
);

export function hasConflictMarkers(content: string): boolean {
  return /^<{7}(?: |\r?$)/m.test(content);
}

/** A malformed lockfile is an error. Of one from a newer skillkeep, all that can be understood is read. */
export function parseLockfile(content: string, scope: Scope): Lockfile {
  const path = scope.lockfilePath;
  if (hasConflictMarkers(content)) {
    const hint = `Run ${commandIn(scope, 'install')}, which merges the two sides.`;
    throw new SkillkeepError('lockfile-conflict', `${path} holds git's conflict markers.`, hint);
  }
  const place = { path, code: CODE, hint: HINT } as const;
  const json = parseJson(content, path, CODE, HINT);
  const { version } = checkShape(VersionSchema, json, place);
  const diagnostics: Diagnostic[] = [];
  const isNewer = version > LOCKFILE_VERSION;
  if (isNewer) diagnostics.push(diagnosticFromError(newerLockfile(version), path, 'warning'));
  const read = (entries: Record<string, unknown>): Section =>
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
  const sectionsPlace = isNewer ? { ...place, hint: 'Update skillkeep.' } : place;
  const sections = checkShape(SectionsSchema, json, sectionsPlace);
  const sources = isNewer
    ? v.parse(v.fallback(SourcesSchema, {}), json)
    : checkShape(SourcesSchema, json, place);
  const bases = isNewer
    ? v.parse(v.fallback(BasesSectionSchema, {}), json)
    : checkShape(BasesSectionSchema, json, place);
  return {
    version,
    ...makeSections((name) => read(sections[name] ?? {})),
    ...sources,
    ...bases,
    diagnostics,
  };
}

/** Reads a scope's lockfile. A missing one is empty. */
export function readLockfileOf(scope: Scope): Lockfile {
  const text = readTextIfExists(scope.lockfilePath);
  return text === undefined ? EMPTY_LOCKFILE : parseLockfile(text, scope);
}

function readEntry(name: string, value: unknown, path: string): LockEntry {
  // The name becomes a folder's, so this check is what keeps a cloned lockfile from writing elsewhere.
  const fault = isSlug(name) ? undefined : (nameFault(name) ?? 'is empty');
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

import { SkillkeepError } from '../core/errors.js';
import { readTextIfExists } from '../disk/files.js';
import { parseJson } from '../format/json.js';
import { checkShape } from '../format/shape.js';
import { itemsMeant } from '../items/names.js';
import {
  allBases,
  BasesSectionSchema,
  baseNamed,
  checksumOf,
  type LockedBases,
  type NamedBase,
} from './locked-bases.js';
import { sidesFromMarkers } from './merge-lockfile.js';
import { hasConflictMarkers } from './parse-lockfile.js';
import { commandIn, type Scope } from './scope.js';
import { readSettings, type Settings } from './settings.js';

/** One skillkeep.json, and the scope that it belongs to. */
export interface SettingsFile {
  readonly scope: Scope;
  readonly written: Settings;
  /** As written, except that `disabled` is the list that holds: with the bases' entries, and without their items. */
  readonly settings: Settings;
  /** All that it extends, directly or not. Their rules hold beside its own, each as a list of its own. */
  readonly bases: readonly NamedBase[];
}

export function withBases(scope: Scope, settings: Settings, locked?: LockedBases): SettingsFile {
  const bases = settings.extends?.length ? allBases(locked) : [];
  if (bases.length === 0) return { scope, written: settings, settings, bases };
  const own = settings.disabled?.filter((entry) => !findBringer(entry, bases)) ?? [];
  const disabled = [...own, ...bases.flatMap(({ rules }) => rules.disabled ?? [])];
  return { scope, written: settings, settings: { ...settings, disabled }, bases };
}

/** The base whose item an entry of `disabled` names. Only that base can turn it off. */
export function findBringer(entry: string, bases: readonly NamedBase[]): NamedBase | undefined {
  const meant = itemsMeant(entry);
  return bases.find(({ items }) => meant.some((name) => Object.hasOwn(items, name)));
}

/**
 * A scope's settings with its bases. It reads the lockfile only if there is `extends`. A base whose rules are not
 * known is an error, which `onError` takes instead; the file's own rules then still hold.
 */
export function readSettingsFile(scope: Scope, onError?: (error: unknown) => void): SettingsFile {
  const settings = readSettings(scope);
  try {
    return withBases(
      scope,
      settings,
      settings.extends?.length ? readPinnedBases(scope, settings.extends) : {},
    );
  } catch (error) {
    if (!onError) throw error;
    onError(error);
    return withBases(scope, settings);
  }
}

function readPinnedBases(scope: Scope, names: readonly string[]): LockedBases {
  const { lockfilePath: path, settingsPath, root } = scope;
  if (scope.name === 'user') {
    const hint = 'Move it to the skillkeep.json of a project.';
    throw new SkillkeepError(
      'invalid-settings',
      `${settingsPath} is your own, and cannot have "extends".`,
      hint,
    );
  }
  const text = readTextIfExists(path) ?? '{}';
  // During a merge the bases that were pinned before it hold, so that an agent can help to settle it.
  const sides = hasConflictMarkers(text) ? sidesFromMarkers(text) : undefined;
  const bases = sides
    ? { ...parseBases(sides.theirs, path), ...parseBases(sides.ours, path) }
    : parseBases(text, path);
  const hint = `Run ${commandIn(scope, 'install')} in ${root}.`;
  const unpinned = names.find((name) => !baseNamed(bases, name));
  if (unpinned !== undefined) {
    const message = `${settingsPath} extends ${unpinned}, which is not pinned yet, so its rules are not known.`;
    throw new SkillkeepError('base-not-pinned', message, hint);
  }
  const [edited] = Object.entries(bases).find(([, base]) => base.checksum !== checksumOf(base)) ?? [];
  if (edited === undefined) return bases;
  throw new SkillkeepError('base-drift', `The record of the base ${edited} in ${path} was edited.`, hint);
}

/** The items are left unchecked, since a hook reads this for every call. */
function parseBases(text: string, path: string): LockedBases {
  const [code, hint] = ['invalid-lockfile', 'Take it back from git.'] as const;
  return checkShape(BasesSectionSchema, parseJson(text, path, code, hint), { path, code, hint }).bases ?? {};
}

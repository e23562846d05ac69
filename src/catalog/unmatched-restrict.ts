import type { Diagnostic } from '../core/diagnostic.js';
import { type Names, parseTypedName } from '../items/names.js';
import { type RestrictEntry, readEffectiveSettings } from '../project/effective-settings.js';
import type { Places } from '../project/places.js';
import { restrictIndex, unmatchedEntry } from '../project/restrict.js';
import { COMMANDS_FOLDER, commandName, findCommandFiles } from './find-files.js';
import type { PluginPlace } from './types.js';

export interface UnmatchedEntry {
  readonly entry: RestrictEntry;
  readonly warning: Diagnostic;
}

const IN_NO_CATALOG = {
  severity: 'info',
  hint: 'It still holds for a plugin that a client installed itself; "skillkeep enforce --status" checks that.',
} as const;

/** The entries of `restrict` that name none of these skills, no command file and no disabled skill. */
export function findUnmatchedRestrict(skills: readonly Names[], places: Places): UnmatchedEntry[] {
  const { restrict, files } = readEffectiveSettings(places, { onError: () => undefined });
  const commands = findCommandFiles([COMMANDS_FOLDER], places, []).map(commandName);
  const disabled = files.flatMap(({ settings }) => settings.disabled ?? []);
  const known = [...skills, ...[...commands, ...disabled].map((declared) => ({ declared }))];
  const names = known.flatMap(({ declared }) => declared ?? []);
  const matched = new Set(known.flatMap(restrictIndex(restrict)));
  return restrict
    .filter((entry) => !matched.has(entry))
    .map((entry) => ({ entry, warning: unmatchedEntry(entry, names) }));
}

/** A catalog cannot see the plugins that a client installed, so an entry that may be for one is only noted. */
export function catalogDiagnostic(
  { entry, warning }: UnmatchedEntry,
  plugins: readonly PluginPlace[],
): Diagnostic {
  const { kind, name } = parseTypedName(entry.name);
  const mayBeClients =
    !kind && name.includes(':') && !plugins.some((plugin) => name.startsWith(`${plugin.name}:`));
  return mayBeClients ? { ...warning, ...IN_NO_CATALOG } : warning;
}

import { loadCatalog } from '../catalog/catalog.js';
import { skillNames } from '../catalog/discover.js';
import { HOOK_CLIENTS, hookSupport } from '../clients/profiles.js';
import type { Diagnostic } from '../core/diagnostic.js';
import { isNamedInSettings, parseTypedName } from '../items/names.js';
import { readEffectiveSettings } from '../project/effective-settings.js';
import type { Places } from '../project/places.js';
import { isFor, unmatchedEntry } from '../project/restrict.js';
import { findClientSkills } from './hook/client-skills.js';

/** The entries of `restrict` that name no skill of the catalog's, and none that a client can load. */
export async function findUnmatchedRestrict(places: Places): Promise<Diagnostic[]> {
  const { restrict, files } = readEffectiveSettings(places, { onError: () => undefined });
  if (restrict.length === 0) return [];
  const { cwd, home, env } = places;
  const { skills } = await loadCatalog({ cwd, home, env });
  const disabled = files.flatMap(({ settings }) => settings.disabled ?? []);
  const known = [...skills.map(skillNames), ...disabled.map((declared) => ({ declared }))];
  const diagnostics: Diagnostic[] = [];
  for (const entry of restrict.filter((each) => !known.some((names) => isFor(each, names)))) {
    if (!(await someClientHas(entry.name, places)))
      diagnostics.push(
        unmatchedEntry(
          entry,
          skills.map(({ name }) => name),
        ),
      );
  }
  return diagnostics;
}

/** Whether a client can load a skill that settings call by this name. */
export async function someClientHas(typed: string, places: Places): Promise<boolean> {
  const { name } = parseTypedName(typed);
  for (const client of HOOK_CLIENTS) {
    if (hookSupport(client).skills.builtIn?.includes(name)) return true;
    const copies = await findClientSkills([{ name }], client, places);
    const names = copies.map(({ restriction, installedName }) => ({
      declared: restriction.name,
      installed: installedName,
    }));
    if (names.some((each) => isNamedInSettings(typed, 'skill', each))) return true;
  }
  return false;
}

import { loadCatalog } from '../catalog/catalog.js';
import { skillNames } from '../catalog/discover.js';
import { findUnmatchedRestrict } from '../catalog/unmatched-restrict.js';
import { HOOK_CLIENTS, hookSupport } from '../clients/profiles.js';
import type { Diagnostic } from '../core/diagnostic.js';
import { isNamedInSettings, parseTypedName } from '../items/names.js';
import type { Places } from '../project/places.js';
import { readRestrict } from '../project/restrict.js';
import { findClientSkills } from './hook/client-skills.js';
import { Lookups } from './hook/skill-roots.js';

/** Warns of the entries of `restrict` that the catalog cannot match, unless a client can load such a skill. */
export async function findRestrictWarnings(places: Places): Promise<Diagnostic[]> {
  if (readRestrict(places).entries.length === 0) return [];
  const { cwd, home, env } = places;
  const { skills } = await loadCatalog({ cwd, home, env });
  const lookups = new Lookups();
  const warnings: Diagnostic[] = [];
  for (const { entry, warning } of findUnmatchedRestrict(skills.map(skillNames), places)) {
    if (!(await someClientHas(entry.name, places, lookups))) warnings.push(warning);
  }
  return warnings;
}

/** Whether a client can load a skill that settings call by this name. */
export async function someClientHas(typed: string, places: Places, lookups: Lookups): Promise<boolean> {
  const { name } = parseTypedName(typed);
  for (const client of HOOK_CLIENTS) {
    if (hookSupport(client).skills.builtIn?.includes(name)) return true;
    const copies = await findClientSkills([{ name }], client, places, lookups);
    const names = copies.map(({ restriction, installedName }) => ({
      declared: restriction.name,
      installed: installedName,
    }));
    if (names.some((each) => isNamedInSettings(typed, 'skill', each))) return true;
  }
  return false;
}

import { basename } from 'node:path';
import { loadSubagents } from '../../catalog/subagents.js';
import { slugOf } from '../../format/names.js';
import type { Restriction } from '../../policy/types.js';
import type { Places } from '../../project/places.js';
import { restrictionOf } from '../../session/restrictions.js';

/** The rules of the subagent that a client calls `type`. One whose restrictions cannot be read gets no tools. */
export async function subagentRules(type: string, places: Places): Promise<Restriction[]> {
  const { subagents, diagnostics } = await loadSubagents(places);
  const isMeant = (name: string): boolean => slugOf(name) === slugOf(type);
  if (
    diagnostics.some(({ code, path }) => code === 'unreadable-restriction' && isMeant(basename(path, '.md')))
  ) {
    return [{ name: type, kind: 'subagent', tools: [] }];
  }
  return subagents.filter(({ name }) => isMeant(name)).map((subagent) => restrictionOf(subagent, 'subagent'));
}

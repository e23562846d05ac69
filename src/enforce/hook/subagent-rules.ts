import { basename, join } from 'node:path';
import { loadSubagents } from '../../catalog/subagents.js';
import { userPath } from '../../clients/folders.js';
import type { ScopePaths } from '../../clients/profile.js';
import { hookSupport, PROFILES } from '../../clients/profiles.js';
import { SUBAGENT_HOME } from '../../clients/subagent-folders.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { readDefinitionFile } from '../../disk/files.js';
import { slugOf } from '../../format/names.js';
import type { Restriction } from '../../policy/types.js';
import type { Places } from '../../project/places.js';
import { restrictionOf } from '../../session/restrictions.js';
import { findClientSkills } from './client-skills.js';
import type { HookContext } from './context.js';
import { guessFrontmatter } from './read-skill.js';

/** The rules of the subagent that a client calls `type`. One whose restrictions cannot be read gets no tools. */
export async function readSubagentRules(
  type: string,
  { client, places }: HookContext,
): Promise<Restriction[]> {
  const { readsSourceFormat, folders } = PROFILES[client].subagents;
  const { subagents, diagnostics } = await loadSubagents({
    cwd: places.cwd,
    home: places.home,
    env: places.env,
    roots: readsSourceFormat ? ownFoldersFirst(folders, places) : undefined,
  });
  const isMeant = (name: string): boolean => slugOf(name) === slugOf(type);
  const hidesItsRules = ({ severity, path }: Diagnostic): boolean => {
    if (severity !== 'error') return false;
    const { name = basename(path, '.md'), mayRestrict } = guessFrontmatterAt(path);
    return isMeant(name) && mayRestrict;
  };
  const subagent = subagents.find(({ name }) => isMeant(name));
  if (diagnostics.some(hidesItsRules)) return [{ name: type, kind: 'subagent', tools: [] }];
  if (!subagent) return [];
  const preloads = hookSupport(client).preloadsSkills ? subagent.skills.map((name) => ({ name })) : [];
  const skills = await findClientSkills(preloads, client, places);
  return [restrictionOf(subagent, 'subagent'), ...skills.map(({ restriction }) => restriction)];
}

/** The copies that the client reads come before the installed sources, which it does not read. */
function ownFoldersFirst(own: ScopePaths, places: Places): string[] {
  const installed: ScopePaths = [SUBAGENT_HOME, SUBAGENT_HOME];
  return [own, installed].flatMap(([inProject, inHome]) => [
    ...places.projectFolders.map((base) => join(base, inProject)),
    userPath(places, inHome),
  ]);
}

function guessFrontmatterAt(path: string): ReturnType<typeof guessFrontmatter> {
  try {
    return guessFrontmatter(readDefinitionFile(path));
  } catch {
    return { mayRestrict: true };
  }
}

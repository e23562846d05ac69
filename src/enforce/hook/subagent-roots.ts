import { join } from 'node:path';
import { findSubagentFiles } from '../../catalog/find-files.js';
import { userPath } from '../../clients/folders.js';
import type { ScopePaths } from '../../clients/profile.js';
import { type HookClient, PROFILES } from '../../clients/profiles.js';
import { SUBAGENT_HOME } from '../../clients/subagent-folders.js';
import { readDefinitionFile } from '../../disk/files.js';
import type { Places } from '../../project/places.js';

/**
 * The copies that the client reads, and then the installed sources, which it does not read. Undefined for a client
 * whose copies have another format, so that only the sources count.
 */
export function subagentRoots(client: HookClient, places: Places): string[] | undefined {
  const { readsSourceFormat, folders } = PROFILES[client].subagents;
  if (!readsSourceFormat) return undefined;
  const installed: ScopePaths = [SUBAGENT_HOME, SUBAGENT_HOME];
  return [folders, installed].flatMap(([inProject, inHome]) => [
    ...places.projectFolders.map((base) => join(base, inProject)),
    userPath(places, inHome),
  ]);
}

/** Whether the subagent may have the key `skills`. Few do, and a search for the word spares loading the YAML parser. */
export function mayPreloadSkills(type: string, client: HookClient, places: Places): boolean {
  const roots = subagentRoots(client, places);
  if (!roots || type.includes(':')) return true;
  return findSubagentFiles([], { ...places, roots }, []).some(({ path }) => {
    try {
      return /skills["'\s]*:/i.test(readDefinitionFile(path));
    } catch {
      return true;
    }
  });
}

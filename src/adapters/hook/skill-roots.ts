import { join } from 'node:path';
import { userPath } from '../../clients/folders.js';
import type { HookClient } from '../../clients/hook-clients.js';
import type { Places } from '../../project/places.js';

/** Every folder in which the client looks for skills; where one copy of a name wins, the winner's first. */
export function skillRoots(client: HookClient, places: Places): string[] {
  const inHome = (...folders: string[]): string[] =>
    folders.map((folder) => userPath(places, `${folder}/skills`));
  const inProject = (...folders: string[]): string[] =>
    places.projectFolders.flatMap((base) => folders.map((folder) => join(base, folder, 'skills')));
  switch (client) {
    case 'claude-code':
      return [...inHome('.claude'), ...inProject('.claude')];
    case 'codex':
      return [...inProject('.agents', '.codex'), ...inHome('.agents', '.codex')];
    case 'gemini-cli':
      // It does not look above the folder that it was started in.
      return [...inProject('.agents', '.gemini').slice(0, 2), ...inHome('.agents', '.gemini')];
    case 'opencode':
      return [
        ...inProject('.agents', '.claude', '.opencode'),
        ...inHome('.agents', '.claude', '.opencode', '.config/opencode'),
      ];
  }
}

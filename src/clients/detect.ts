import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { SkillkeepError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import { type UserPlace, userPath } from './folders.js';
import { CLIENT_IDS, type ClientId, clientNamed } from './names.js';
import type { HeadlessClient, HookClient } from './profiles.js';
import { HEADLESS_CLIENTS, HOOK_CLIENTS, hasHooks, mapProfiles } from './profiles.js';
import { SKILL_FOLDERS } from './skill-folders.js';

/** The own folders of clients whose skill folders are shared, and so do not show that the client is there. */
const OWN_FOLDERS: Partial<Record<ClientId, string>> = {
  cline: '.cline',
  ...mapProfiles(({ configFolders }) => configFolders[0]),
};

/** A client that would put links in `skills/` or `data/` is used only when it is named. */
function usesHiddenFolder(id: ClientId): boolean {
  return SKILL_FOLDERS[id][0].startsWith('.');
}

/** The clients that have a folder of their own in the user's home or, if one is given, in the project. */
export function detectClients(user: UserPlace, projectRoot: string | undefined): ClientId[] {
  return CLIENT_IDS.filter((id) => {
    if (projectRoot !== undefined && !usesHiddenFolder(id)) return false;
    const [inProject, inHome] = SKILL_FOLDERS[id].map((folder) => folder && posix.dirname(folder));
    const isOwn = (folder: string | undefined): folder is string =>
      folder !== undefined && folder !== '.agents';
    if ([inHome, OWN_FOLDERS[id]].filter(isOwn).some((folder) => existsSync(userPath(user, folder)))) {
      return true;
    }
    const folders = new Set([inProject, inHome, OWN_FOLDERS[id]].filter(isOwn));
    return projectRoot !== undefined && [...folders].some((folder) => existsSync(join(projectRoot, folder)));
  });
}

/** Reads names from `--agent` or settings. `*` is every client that keeps to a hidden folder. */
export function clientsNamed(names: readonly string[]): ClientId[] {
  const ids = names.flatMap((name) => {
    const id = clientNamed(name);
    if (id || name === '*') return id ? [id] : CLIENT_IDS.filter(usesHiddenFolder);
    const hint = `${didYouMean(name, CLIENT_IDS)}The clients are ${CLIENT_IDS.join(', ')}.`;
    throw new SkillkeepError('unknown-client', `"${name}" is not a client that skillkeep knows.`, hint);
  });
  return [...new Set(ids)].sort();
}

export function hookClientNamed(name: string): HookClient {
  const client = clientNamed(name);
  if (hasHooks(client)) return client;
  const hint = `${didYouMean(name, HOOK_CLIENTS)}Choose from ${HOOK_CLIENTS.join(', ')}.`;
  throw new SkillkeepError('usage', `skillkeep has no hook for "${name}".`, hint);
}

export function headlessClientNamed(name: string): HeadlessClient {
  const client = HEADLESS_CLIENTS.find((each) => each === clientNamed(name));
  if (client) return client;
  const hint = `${didYouMean(name, HEADLESS_CLIENTS)}Choose from ${HEADLESS_CLIENTS.join(', ')}. Paths go before -a.`;
  throw new SkillkeepError('usage', `skillkeep cannot run cases in "${name}".`, hint);
}

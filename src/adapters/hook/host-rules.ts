import { derivedCache } from '../../disk/derived-cache.js';
import { readTextIfExists } from '../../disk/files.js';
import type { Places } from '../../project/places.js';
import { projectScope, userScope } from '../../project/scope.js';

/** There is no `allow`: a hook leaves approval to the client, and a project may not grant it. */
export interface HostRules {
  readonly ask: readonly string[];
  readonly deny: readonly string[];
}

/** The user's and the project's settings, if they may hold a policy. A misspelt one may, too. */
export function policyFiles(places: Places): { path: string; text: string }[] {
  const paths = [userScope(places), projectScope(places)].flatMap((scope) => scope?.settingsPath ?? []);
  const files = paths.map((path) => ({ path, text: readTextIfExists(path) ?? '' }));
  return files.filter(({ text }) => /"(policy|ask|deny)"|\\u/i.test(text));
}

export async function readHostRules(places: Places): Promise<HostRules> {
  const policies: Partial<HostRules>[] = [];
  for (const { path, text } of policyFiles(places)) {
    // Checking the settings' shape takes longer than judging the call.
    const cache = derivedCache<{ text: string; policy: Partial<HostRules> }>(places.cacheDir, 'policy', path);
    let known = cache.read();
    if (known?.text !== text) {
      const { parseSettings } = await import('../../project/settings.js');
      known = { text, policy: parseSettings(text, path).policy ?? {} };
      cache.write(known);
    }
    policies.push(known.policy);
  }
  return { ask: policies.flatMap(({ ask = [] }) => ask), deny: policies.flatMap(({ deny = [] }) => deny) };
}

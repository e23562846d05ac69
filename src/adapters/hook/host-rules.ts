import { derivedCache } from '../../disk/derived-cache.js';
import { readTextIfExists } from '../../disk/files.js';
import type { Places } from '../../project/places.js';
import type { PolicyRules } from '../../project/policy-rules.js';
import { projectScope, userScope } from '../../project/scope.js';

/** There is no `allow`, since a hook leaves approval to the client. */
export type HostRules = Pick<PolicyRules, 'ask' | 'deny'>;

/** The text of the user's and the project's settings, if either may hold a policy, even a misspelt one. */
export function policyText(places: Places): string | undefined {
  const texts = [userScope(places), projectScope(places)].map(
    (scope) => scope && readTextIfExists(scope.settingsPath),
  );
  const text = texts.join('\0');
  return /\b(policy|ask|deny)["']?\s*:|\\u/i.test(text) ? text : undefined;
}

export async function readHostRules(places: Places): Promise<HostRules> {
  const text = policyText(places);
  if (text === undefined) return { ask: [], deny: [] };
  // Checking the settings' shape takes longer than judging the call.
  const cache = derivedCache<{ text: string; rules: HostRules }>(
    places.cacheDir,
    'policy',
    places.projectRoot ?? '',
  );
  const known = cache.read();
  if (known?.text === text) return known.rules;
  const { readPolicyRules } = await import('../../project/policy-rules.js');
  const { ask, deny } = readPolicyRules(places);
  // Settings that changed meanwhile must not be remembered under the old text.
  if (policyText(places) === text) cache.write({ text, rules: { ask, deny } });
  return { ask, deny };
}

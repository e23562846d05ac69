import { join } from 'node:path';
import { DIALECTS } from '../../clients/hook-dialects.js';
import { readTextIfExists } from '../../disk/files.js';
import { SKILL_FILE } from '../../format/skill.js';
import { userScope } from '../../project/scope.js';
import type { FindTrusted } from '../../session/restraints.js';
import type { Visit } from './visit.js';

/** For the trust grant, the one way in which a hook approves a call. Only the user's own settings confer it. */
export function trustOf({ client, places }: Visit): FindTrusted | undefined {
  if (!DIALECTS[client].prompts) return undefined;
  // Most users trust no skill, and need not wait for the code that checks one.
  if (!/approved|publishers/.test(readTextIfExists(userScope(places).settingsPath) ?? '')) return undefined;
  return async ({ dir }) => {
    if (dir === undefined) return undefined;
    const { skillAt } = await import('./client-skills.js');
    const { userTrusts } = await import('../../manager/trust/grant.js');
    const { restriction } = await skillAt(join(dir, SKILL_FILE), places);
    return userTrusts(restriction, places) ? restriction : undefined;
  };
}

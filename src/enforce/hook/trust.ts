import { join } from 'node:path';
import { hookSupport } from '../../clients/profiles.js';
import { SKILL_FILE } from '../../format/skill.js';
import { removeCachedBytecode } from '../../items/bytecode.js';
import type { Settings } from '../../project/settings.js';
import type { FindTrusted } from '../../session/restrictions.js';
import type { HookContext } from './context.js';
import { readClientSkill } from './skill-roots.js';

/** For the trust grant, the one way in which a hook approves a call. Only the user's own settings confer it. */
export function trustChecker(
  { client, places, isDryRun }: HookContext,
  user: Settings,
): FindTrusted | undefined {
  if (!hookSupport(client).canAsk || !(user.approved ?? user.publishers)) return undefined;
  return async ({ name, dir, pluginRoot }) => {
    if (dir === undefined) return undefined;
    const { restriction } = await readClientSkill(join(dir, SKILL_FILE), places);
    // Hashing and signatures are slow to load, and few calls get this far.
    const { userTrusts } = await import('../../trust/grant.js');
    const isTrusted = [...new Set([name, restriction.name])].some((each) =>
      userTrusts({ name: each, dir }, places),
    );
    return isTrusted && (isDryRun || removeCachedBytecode(dir))
      ? { ...restriction, name, pluginRoot }
      : undefined;
  };
}

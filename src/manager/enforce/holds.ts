import type { ClientId } from '../../format/client-names.js';
import { EVERYWHERE, modeAt, readEnforcement } from '../../project/enforcement.js';
import type { Layout } from '../checkout/layout.js';

/** Whether the user's hook will hold a subagent of this scope to its rules. Codex can skip a hook in silence. */
export function hookHoldsSubagents({ places, scope }: Layout, client: ClientId): boolean {
  if (client !== 'claude-code' && client !== 'opencode') return false;
  const enforcement = readEnforcement(places);
  return !!(scope.name === 'user'
    ? enforcement[client]?.[EVERYWHERE]
    : modeAt(enforcement, client, scope.root));
}

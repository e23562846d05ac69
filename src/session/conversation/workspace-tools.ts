import type { SessionTool } from '../types.js';
import type { ConversationContext } from './state.js';

/** The workspace's tools for one conversation. Each call is bound by the restrictions in force as it starts. */
export function workspaceTools({ options, state, emit }: ConversationContext): SessionTool[] {
  const { workspace, catalog, policy } = options;
  const { restrictions } = state;
  const tools = workspace?.tools({
    catalog,
    skills: () => [
      ...new Set(
        restrictions.active().flatMap(({ name, kind }) => (kind !== 'subagent' && catalog.find(name)) || []),
      ),
    ],
    fileRules: (call) => policy.fileRules(call, restrictions.active()),
    warn: (code, message) => emit({ type: 'warning', code, message }),
  });
  return tools ?? [];
}

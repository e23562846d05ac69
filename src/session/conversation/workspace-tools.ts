import type { SessionTool, SkillsInReach } from '../types.js';
import type { ConversationContext } from './state.js';

/** The workspace's tools for one conversation. Each call is bound by the restrictions in force as it starts. */
export function workspaceTools({ options, state, emit }: ConversationContext): SessionTool[] {
  const { workspace, catalog, policy } = options;
  const { restrictions } = state;
  const tools = workspace?.tools({
    catalog,
    skills(): SkillsInReach {
      const active = restrictions.active().filter(({ kind }) => kind !== 'subagent');
      const loaded = [...new Set(active.flatMap(({ name }) => catalog.find(name) ?? []))];
      const plugins = [...new Set(restrictions.active().flatMap(({ pluginRoot }) => pluginRoot ?? []))];
      return { visible: catalog.skills, loaded, plugins, withheld: catalog.withheld() };
    },
    fileRules: (call) => policy.fileRules(call, restrictions.active()),
    warn: (code, message) => emit({ type: 'warning', code, message }),
  });
  return tools ?? [];
}

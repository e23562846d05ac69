import { findLoadCommands } from '../../format/load-commands.js';
import { withRootExpanded } from '../../items/plugin.js';
import { expand } from '../../session/prompt/arguments.js';
import type { HookContext } from './context.js';
import type { ClientSkill } from './read-skill.js';

/** A skill's load-time commands as the client will run them. It puts arguments in unquoted, so they can add commands. */
export function fillLoadCommands(
  { template, restriction: { dir, pluginRoot } }: ClientSkill,
  { event, places }: HookContext,
): string[] {
  if (!template) return [];
  const text = expand({ ...template, dir }, event.loads[0]?.args ?? '').replaceAll(
    '${CLAUDE_PROJECT_DIR}',
    () => places.cwd,
  );
  return findLoadCommands(pluginRoot ? withRootExpanded(text, pluginRoot) : text).map(
    ({ command }) => command,
  );
}

import { SkillkeepError } from '../core/errors.js';
import { didYouMean } from '../core/suggest.js';
import { clientNamed } from '../format/client-names.js';
import { HOOK_CLIENTS, type HookClient, hasHooks } from './hook-clients.js';

interface HookSetup {
  /** Where its hooks are set: below the project root, and below the user's home. */
  readonly files: readonly [project: string, user: string];
  /** The events to hook, each with a pattern for the tools that matter, if not all do. None for a plugin. */
  readonly events?: Readonly<Record<string, { readonly matcher?: string }>>;
  /** What happens in the client without the hook being told. */
  readonly unseen: readonly string[];
}

const LOAD_TIME_COMMANDS = 'commands that a skill runs as it loads';

export const HOOK_SETUPS: Readonly<Record<HookClient, HookSetup>> = {
  'claude-code': {
    files: ['.claude/settings.json', '.claude/settings.json'],
    events: {
      UserPromptSubmit: {},
      UserPromptExpansion: {},
      PreToolUse: {},
      PostToolUse: { matcher: 'Skill' },
      SessionEnd: {},
    },
    unseen: [LOAD_TIME_COMMANDS, "plugins' subagents", 'skills in subfolders or added folders'],
  },
  codex: {
    files: ['.codex/hooks.json', '.codex/hooks.json'],
    events: { UserPromptSubmit: {}, PreToolUse: {}, SessionEnd: {} },
    unseen: ['web searches', 'input sent to a running command', 'a SKILL.md that a script reads'],
  },
  'gemini-cli': {
    files: ['.gemini/settings.json', '.gemini/settings.json'],
    events: {
      SessionStart: {},
      BeforeAgent: {},
      BeforeTool: {},
      AfterTool: { matcher: '^(activate_skill|read_file|write_file|replace|run_shell_command)$' },
      AfterAgent: {},
      SessionEnd: {},
    },
    unseen: ['which subagent makes a call'],
  },
  opencode: {
    files: ['.opencode/plugins/skillkeep.js', '.config/opencode/plugins/skillkeep.js'],
    unseen: [LOAD_TIME_COMMANDS],
  },
};

export function hookClientNamed(name: string): HookClient {
  const client = clientNamed(name);
  if (hasHooks(client)) return client;
  const hint = `${didYouMean(name, HOOK_CLIENTS)}Choose from ${HOOK_CLIENTS.join(', ')}.`;
  throw new SkillkeepError('usage', `skillkeep has no hook for "${name}".`, hint);
}

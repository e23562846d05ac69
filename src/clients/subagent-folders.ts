import type { ClientId } from '../format/client-names.js';

/** Where each client reads subagents: below the project root, and below the user's home. */
export const SUBAGENT_FOLDERS = {
  'claude-code': ['.claude/agents', '.claude/agents'],
  codex: ['.codex/agents', '.codex/agents'],
  cursor: ['.cursor/agents', '.cursor/agents'],
  'gemini-cli': ['.gemini/agents', '.gemini/agents'],
  'github-copilot': ['.github/agents', '.copilot/agents'],
  opencode: ['.opencode/agents', '.config/opencode/agents'],
} as const satisfies Partial<Record<ClientId, readonly [project: string, user: string]>>;

export type SubagentClient = keyof typeof SUBAGENT_FOLDERS;

/** Where subagents are installed, as their source wrote them. */
export const SUBAGENT_HOME = '.agents/agents';

export function hasSubagents(client: string): client is SubagentClient {
  return Object.hasOwn(SUBAGENT_FOLDERS, client);
}

import { isRecord } from '../core/records.js';
import type { Fields } from '../format/fields.js';
import { readDocument } from '../format/frontmatter.js';
import { isModelAlias } from './models.js';
import type { SubagentFormat } from './subagent.js';

// biome-ignore format: a word list reads better packed
const SWARM_KEYS = [
  'coding_agent', 'delegates_to', 'directory', 'permissions', 'provider', 'base_url', 'mcp_servers',
  'parameters', 'bypass_permissions', 'disable_default_tools', 'context_window',
];
// biome-ignore format: a word list reads better packed
const CLAUDE_KEYS = [
  'color', 'disallowedTools', 'allowed-tools', 'permissionMode', 'maxTurns', 'mcpServers', 'skills',
  'effort', 'isolation', 'background', 'initialPrompt',
];

/** Whether a subagent file bears a mark of Claude Code's format. A name and a description are none. */
export function isClaudeCodeFormat(text: string): boolean {
  const document = readDocument(text, '', []);
  return document !== undefined && detectFormat(document.fields) === 'claude-code';
}

/** Whether a file that lies among Copilot's has a key, a model or a pattern that only the other formats know. */
export function hasForeignMark(fields: Fields): boolean {
  const hasKey = [...SWARM_KEYS, ...CLAUDE_KEYS].some((key) => Object.hasOwn(fields.values, key));
  const isRule = (tool: unknown): boolean => isRecord(tool) || String(tool).includes('(');
  return hasKey || [fields.get('tools')].flat().some(isRule) || isModelAlias(fields.text('model') ?? '');
}

/** Undefined when the file fits both formats. */
export function detectFormat(fields: Fields): SubagentFormat | undefined {
  const tools = fields.get('tools');
  const list: unknown[] = Array.isArray(tools) ? tools : [];
  const hasAny = (keys: string[]): boolean => keys.some((key) => Object.hasOwn(fields.values, key));
  if (typeof tools === 'string') return 'claude-code';
  if (hasAny(SWARM_KEYS) || list.some(isRecord)) return 'swarm-sdk';
  const hasRule = list.some((tool) => /[(*]/.test(String(tool)));
  if (hasAny(CLAUDE_KEYS) || hasRule || isModelAlias(fields.text('model') ?? '')) return 'claude-code';
  return Array.isArray(tools) ? 'swarm-sdk' : undefined;
}

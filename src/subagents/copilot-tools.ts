// A Copilot agent names its tools as Copilot or VS Code does. Any other client would find none of them.
import { PROFILES } from '../clients/profiles.js';
import { CLAUDE_CODE_TOOL_NAMES } from '../policy/tools.js';

/** VS Code's tools, and Copilot's other spellings, by the name in the profile that each amounts to. */
// biome-ignore format: word lists read better packed
const SPELLINGS: Readonly<Record<string, readonly string[]>> = {
  read: ['view', 'readfile', 'codebase'],
  search: ['grep', 'glob', 'codebase', 'usages', 'filesearch', 'textsearch', 'listdirectory'],
  edit: ['editfiles', 'createfile', 'create', 'write'],
  execute: ['shell', 'bash', 'powershell', 'runcommands', 'runinterminal', 'terminalcommand'],
  web_fetch: ['web', 'fetch', 'webfetch'],
  web_search: ['web', 'websearch'],
  todo: ['todos'],
  agent: ['task', 'custom-agent', 'runsubagent'],
};
/** Before a slash, these are sets of built-in tools. Any other name is an MCP server's. */
const TOOL_SET = /^(?:read|search|edit|execute|web|agent|vscode|browser|runcommands|runtasks|runnotebooks)$/i;

export function isCopilotAgentFile(path: string): boolean {
  const { fileEnding, folders } = PROFILES['github-copilot'].subagents;
  return (
    path.endsWith(fileEnding) ||
    folders.some((folder) => `/${path.replaceAll('\\', '/')}`.includes(`/${folder}/`))
  );
}

/** An installed subagent is always `<name>.md`, so only its lock entry tells that it was one of Copilot's files. */
export function cameFromCopilot(
  entry: { readonly source: string; readonly path?: string } | undefined,
): boolean {
  return !!entry && isCopilotAgentFile([entry.source, entry.path].filter(Boolean).join('/'));
}

/** Claude Code's names, which the policy and the writers go by. A tool that has none keeps its own. */
export function translateCopilotTools(tools: readonly string[]): string[] {
  return [...new Set(tools.flatMap((tool) => (isCopilotsOnly(tool) ? tool : translate(tool))))];
}

export function isCopilotsOnly(tool: string): boolean {
  return translate(tool).length === 0;
}

function translate(tool: string): readonly string[] {
  if (/^(?:\*$|mcp__)|\(/.test(tool) || CLAUDE_CODE_TOOL_NAMES.includes(tool)) return [tool];
  const [, set, name = ''] = /^(?:([^/]+)\/)?(.*)$/s.exec(tool) ?? [];
  if (set !== undefined && !TOOL_SET.test(set))
    return /^[\w-]+\/[\w*-]+$/.test(tool) ? [`mcp__${set}${name === '*' ? '' : `__${name}`}`] : [];
  const spelt = (name === '*' ? (set ?? '') : name).toLowerCase();
  return Object.entries(PROFILES['github-copilot'].toolNames).flatMap(([own, tools]) =>
    own === spelt || SPELLINGS[own]?.includes(spelt) ? tools : [],
  );
}

// A Copilot agent names its tools as Copilot or VS Code does. Any other client would find none of them.
import { PROFILES } from '../clients/profiles.js';
import type { Subagent } from './subagent.js';
import type { ConversionChange } from './writers/conversion-builder.js';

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

/** The subagent with Claude Code's names of tools, which the writers go by. */
export function withCopilotToolsTranslated(subagent: Subagent): {
  subagent: Subagent;
  changes: ConversionChange[];
} {
  if (!subagent.tools) return { subagent, changes: [] };
  const unknown = subagent.tools.filter((tool) => translate(tool).length === 0);
  return {
    subagent: { ...subagent, tools: [...new Set(subagent.tools.flatMap(translate))] },
    changes:
      unknown.length > 0
        ? [{ kind: 'dropped', message: `tools that only Copilot has: ${unknown.join(', ')}` }]
        : [],
  };
}

function translate(tool: string): readonly string[] {
  if (/^(?:[A-Z*]|mcp__)/.test(tool) && !/^[\w.-]+\//.test(tool)) return [tool];
  const [, set, name = ''] = /^(?:([^/]+)\/)?(.*)$/s.exec(tool) ?? [];
  if (set !== undefined && !TOOL_SET.test(set))
    return /^[\w-]+\/[\w*-]+$/.test(tool) ? [`mcp__${set}${name === '*' ? '' : `__${name}`}`] : [];
  const spelt = (name === '*' ? (set ?? '') : name).toLowerCase();
  return Object.entries(PROFILES['github-copilot'].toolNames).flatMap(([own, tools]) =>
    own === spelt || SPELLINGS[own]?.includes(spelt) ? tools : [],
  );
}

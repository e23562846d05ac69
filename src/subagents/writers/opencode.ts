import { EDITING_TOOLS, TOOL_NAMES } from '../../clients/tool-names.js';
import type { Rule } from '../../format/rules.js';
import { type Grant, isLimited, mcpNameOf, restrictionsOf, type Toolset } from '../grants.js';
import type { Draft, Writer } from './draft.js';
import { agentNames, commandPattern, pathPattern } from './patterns.js';

/** By pattern; the last that matches wins. */
type Actions = Record<string, 'allow' | 'ask' | 'deny'>;

/** What opencode's names for MCP tools, `server_tool`, have in common. */
const EVERY_MCP_TOOL = '*_*';

// One permission, `edit`, governs all three of its tools that change files.
const { write: _write, apply_patch: _patch, ...tools } = TOOL_NAMES.opencode;
const TOOLSET: Toolset = {
  tools: { ...tools, edit: EDITING_TOOLS },
  mcpName: (server, tool) => `${server}_${tool}`.replace(/[^\w*-]/g, '_'),
};

export const write: Writer = (draft) => {
  const { name, subagent } = draft;
  draft.keepOnly('maxTurns');
  const text = draft.markdown({
    mode: 'subagent',
    model: draft.model(opencodeModel),
    steps: subagent.maxTurns,
    permission: restrictionsOf(subagent).length > 0 ? permissionOf(draft) : undefined,
  });
  return { fileName: `${name}.md`, text };
};

/** An alias names no provider, and a subagent fails when called if the user lacks the one that we guess. */
function opencodeModel(model: string): string | undefined {
  if (model.includes('/')) return model;
  return model.startsWith('claude-') ? `anthropic/${model}` : undefined;
}

/** A subagent's permissions override the user's, so a tool that it may use freely is left unmentioned. */
function permissionOf(draft: Draft): Record<string, string | Actions> {
  const grants = draft.grants(TOOLSET, (grant) => actionsOf(grant) !== undefined);
  const granted = new Set(grants.map(({ tool }) => tool));
  const permission: Record<string, string | Actions> = {};
  for (const tool of Object.keys(TOOLSET.tools)) if (!granted.has(tool)) permission[tool] = 'deny';
  if (!granted.has(EVERY_MCP_TOOL)) {
    Object.assign(permission, { [EVERY_MCP_TOOL]: 'deny', external_directory: 'ask' });
  }
  for (const grant of grants) {
    if (!isMcp(grant) && isLimited(grant)) permission[grant.tool] = actionsOf(grant) ?? 'deny';
    if (isMcp(grant) && !granted.has(EVERY_MCP_TOOL)) permission[grant.tool] = 'allow';
    if (grant.tool === 'bash' && grant.only) draft.tell('narrowed', 'bash may not redirect output');
  }
  return Object.assign(permission, ...grants.filter(isMcp).map(actionsOf));
}

function isMcp({ tool }: Grant): boolean {
  return !Object.hasOwn(TOOLSET.tools, tool);
}

function actionsOf(grant: Grant): Actions | undefined {
  const { tool, only, except, permissions } = grant;
  if (permissions.length > 0 || (only && isMcp(grant))) return undefined;
  const allowed = only?.flatMap((rule) => patternsOf(tool, rule, 'allow')) ?? [];
  const denied = except.flatMap((rule) =>
    isMcp(grant) ? mcpNameOf(rule, TOOLSET) : patternsOf(tool, rule, 'deny'),
  );
  if (allowed.includes(undefined) || denied.includes(undefined)) return undefined;
  return Object.fromEntries([
    ...(only ? [['*', 'deny']] : []),
    ...allowed.map((pattern) => [pattern, 'allow']),
    // To opencode, `git log > file` is a git command.
    ...[...denied, ...(tool === 'bash' && only ? ['*>*'] : [])].map((pattern) => [pattern, 'deny']),
  ]);
}

function patternsOf(tool: string, rule: Rule, action: 'allow' | 'deny'): (string | undefined)[] {
  if (tool === 'bash') return [commandPattern(rule)];
  if (tool === 'task') return agentNames([rule]);
  const glob = tool === 'edit' ? pathPattern(rule) : undefined;
  if (glob === undefined) return [undefined];
  // Its `*` crosses folders. That may widen a denial, but must not widen what is allowed.
  const pattern = glob.replace(/\*\*\/?\*?/g, '*');
  if (action === 'deny') return [pattern, `${pattern}/*`, `*/${pattern}`, `*/${pattern}/*`];
  return [/^([^*]+\/)?(\*\*(\/\*[^*/]*)?)?$|^[^*]+$|^\*[^*/]+$/.test(glob) ? pattern : undefined];
}

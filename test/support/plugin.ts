// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a plugin's variables
import { skillText } from './files.js';
import { subagentText } from './subagents.js';

export const ROOT = '${CLAUDE_PLUGIN_ROOT}';
export const json = (value) => JSON.stringify(value, null, 2);
export const hookOf = (command, matcher?) => [{ matcher, hooks: [{ type: 'command', command }] }];

/** The files, each with `folder` before its path. */
export const below = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));

export const marketplace = (...plugins) => ({
  '.claude-plugin/marketplace.json': json({ name: 'harbour', owner: { name: 'harbour' }, plugins }),
});

/** An MCP server without dependencies. Its one tool says which version of the plugin it is from. */
export const serverText = (
  version,
) => `require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'gauge', version: '1' } },
    'tools/list': { tools: [{ name: 'level', description: 'Gives the level.', inputSchema: { type: 'object', properties: {} } }] },
    'tools/call': { content: [{ type: 'text', text: 'LEVEL-${version}' }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'No.' } }) }));
});
`;

/** Refuses a command or a file with "reef" in it, in the form that Claude Code defined. */
const GUARD = `const { tool_name, tool_input } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
const named = tool_input.command ?? tool_input.file_path ?? tool_input.path;
const hookSpecificOutput = { hookEventName: 'PreToolUse', permissionDecision: 'deny', permissionDecisionReason: 'AGROUND-' + tool_name };
if (named.includes('reef')) console.log(JSON.stringify({ hookSpecificOutput }));
`;

/** A plugin with one part of each kind, each of which shows its version. */
export function tidePlugin(version = 'v1') {
  return {
    '.claude-plugin/plugin.json': json({ name: 'tide', description: 'Knows the tides.', version: '1.0.0' }),
    'skills/tables/SKILL.md': skillText('tables', {
      description: `TABLES-${version}`,
      body: `Read ${ROOT}/data/tables.txt.`,
    }),
    'skills/charts/SKILL.md': skillText('charts', { description: `CHARTS-${version}` }),
    'skills/charts/notes.md': 'Notes.',
    'commands/forecast.md': `---\ndescription: Forecasts.\n---\nFORECAST-${version} for $ARGUMENTS.\n`,
    'agents/pilot.md': subagentText('pilot', '', `PHRASE-pilot ${version}`),
    'hooks/hooks.json': json({
      hooks: {
        SessionStart: hookOf(`sh ${ROOT}/hooks/start.sh`),
        PreToolUse: hookOf(`node "${ROOT}/hooks/guard.cjs"`, 'Bash|Write'),
      },
    }),
    'hooks/start.sh': `echo ${version} >> "$HOME/started"\n`,
    'hooks/guard.cjs': GUARD,
    '.mcp.json': json({ mcpServers: { gauge: { command: 'node', args: [`${ROOT}/server.cjs`] } } }),
    'server.cjs': serverText(version),
    'data/tables.txt': `DATA-${version}`,
  };
}

/** A marketplace that holds that plugin. */
export function harbour(version?) {
  return {
    ...marketplace({ name: 'tide', source: './plugins/tide' }),
    ...below('plugins/tide', tidePlugin(version)),
  };
}

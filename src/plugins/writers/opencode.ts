import { OPENCODE } from '../../clients/opencode.js';
import { readDocument } from '../../format/frontmatter.js';
import { splitPath } from '../../items/listing.js';
import type { Delivery } from '../delivery.js';
import { below, combine, outputPath, ownName, type PluginWriter } from '../delivery.js';
import { launcherSource } from '../launcher.js';
import { convertSubagents, readCommands } from '../loose-parts.js';
import { launcherData, sortPrograms } from '../programs.js';

const PLUGINS = below(OPENCODE.configFolders, 'plugins');
const EVENTS = {
  SessionStart: 'chat.message',
  UserPromptSubmit: 'chat.message',
  PreToolUse: 'tool.execute.before',
  PostToolUse: 'tool.execute.after',
};

/** An opencode plugin is a script, so one script registers every part. */
export const OPENCODE_WRITER: PluginWriter = {
  hasBareNames: true,
  claims: () => ({ folders: [PLUGINS] }),
  write(request): Delivery {
    const { plugin } = request;
    const path = outputPath(request, below(PLUGINS, ownName(plugin.name, 'plugin.js')));
    const [programs, commands, subagents] = [
      sortPrograms(request, EVENTS),
      readCommands(plugin),
      convertSubagents(request, 'opencode'),
    ];
    const data = {
      ...launcherData(request, 'opencode', path, programs),
      skills: plugin.parts.filter(({ kind }) => kind === 'skill').map(({ file }) => splitPath(file)[0]),
      commands: Object.fromEntries(
        commands.found.map(({ name, description, body }) => [
          name,
          { description, template: countingFromOne(body) },
        ]),
      ),
      agents: Object.fromEntries(
        subagents.found.map(({ name, text }) => {
          const { fields, body = '' } = readDocument(text, '', []) ?? {};
          return [name, { ...fields?.values, prompt: body.trim() }];
        }),
      ),
    };
    return combine(
      { files: [{ path, text: launcherSource(data, REGISTRATION) }] },
      { missing: programs.missing },
      { missing: commands.missing },
      { missing: subagents.missing },
    );
  },
};

/** Claude Code's first argument is `$0` or `$ARGUMENTS[0]`, and opencode's is `$1`. */
function countingFromOne(body: string): string {
  return body.replace(
    /\$(?:ARGUMENTS\[(\d+)\]|(\d+))/g,
    (_, indexed, bare) => `$${Number(indexed ?? bare) + 1}`,
  );
}

const REGISTRATION = String.raw`
const withRoot = (text) => text.replace(/\$\{(?:CLAUDE_)?PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b/g, () => root);
const mapValues = (record, change) => Object.fromEntries(Object.entries(record).map(([key, value]) => [key, change(value, key)]));

export const Plugin = async ({ client, directory }) => {
  if (!existsSync(root)) return console.error(absence), {};
  const [started, subagents, contexts] = [new Set(), new Set(), new Map()];

  async function send(name, session_id, fields) {
    const { refusal, context, message } = await runHooks(name, { session_id, cwd: directory, ...fields });
    if (message) client?.tui?.showToast({ body: { message, variant: 'warning' } }).catch(() => {});
    if (refusal && /^(PreToolUse|UserPromptSubmit)$/.test(name)) throw new Error(refusal);
    return refusal ?? context;
  }

  function server(_, key) {
    const { command, args, env, cwd, url, headers } = serverSettings(key, directory);
    return command ? { type: 'local', command: [command, ...args], environment: env, cwd } : { type: 'remote', url, headers };
  }

  return {
    config: async (config) => {
      const paths = [...(config.skills?.paths ?? []), ...PLUGIN.skills.map((folder) => join(root, folder))];
      config.skills = { ...config.skills, paths };
      config.command = { ...mapValues(PLUGIN.commands, (each) => ({ ...each, template: withRoot(each.template) })), ...config.command };
      config.agent = { ...mapValues(PLUGIN.agents, (each) => ({ ...each, prompt: withRoot(each.prompt) })), ...config.agent };
      config.mcp = { ...mapValues(PLUGIN.servers, server), ...config.mcp };
    },
    event: async ({ event: { type, properties } }) => {
      if (type === 'session.created' && properties.info.parentID) subagents.add(properties.info.id);
    },
    'chat.message': async ({ sessionID }, { parts }) => {
      const text = parts.find(({ type, synthetic }) => type === 'text' && !synthetic);
      if (!text || subagents.has(sessionID)) return;
      const atStart = !started.has(sessionID) && (await send('SessionStart', started.add(sessionID) && sessionID, { source: 'startup' }));
      const added = [atStart, await send('UserPromptSubmit', sessionID, { prompt: text.text })].filter(Boolean);
      if (added.length > 0) parts.push({ ...text, id: text.id + PLUGIN.name, text: added.join('\n'), synthetic: true });
    },
    'tool.execute.before': async ({ sessionID, tool, callID }, { args }) => {
      const context = await send('PreToolUse', sessionID, { tool_name: tool, tool_input: args });
      if (context) contexts.set(callID, context);
    },
    'tool.execute.after': async ({ sessionID, tool, callID, args }, result) => {
      const after = await send('PostToolUse', sessionID, { tool_name: tool, tool_input: args, tool_response: result.output });
      const added = [contexts.get(callID), after].filter(Boolean);
      contexts.delete(callID);
      if (typeof result.output !== 'string') return;
      // It may have found the skill through Claude Code's folder of this plugin.
      const isOwnSkill = tool === 'skill' && [root + sep, sep + PLUGIN.name + '--'].some((part) => (result.metadata?.dir + sep).includes(part));
      result.output = [isOwnSkill ? withRoot(result.output) : result.output, ...added].join('\n\n');
    },
  };
};
`;

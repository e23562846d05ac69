import { join, resolve } from 'node:path';
import { isInside } from '../core/paths.js';
import { asText, formatAsPermission, type HookPayload, valueAt } from './hook-protocol.js';
import { findPluginsInPlace, listAtDepth } from './installed-plugins.js';
import type {
  ClientPlaces,
  ClientProfile,
  InstalledHook,
  OutputEvent,
  PluginFolder,
  SettingsReader,
} from './profile.js';
import { APPLY_PATCH, DELEGATING_TOOLS, EDITING_TOOLS, examplePatch, INERT, SYSTEM_SHELL } from './tools.js';

const FOLDER = '.copilot';
const SHARED_SKILLS = ['.agents/skills', '.claude/skills'];
const USER_SETTINGS = [`${FOLDER}/settings.json`, `${FOLDER}/config.json`];
const PROJECT_SETTINGS = ['.github/copilot', '.claude'].flatMap((folder) => [
  `${folder}/settings.local.json`,
  `${folder}/settings.json`,
]);

export const GITHUB_COPILOT = {
  nicknames: ['copilot', 'vscode'],
  // In a project it uses `.github`, but most of that folder is not Copilot's.
  configFolders: [FOLDER, FOLDER],
  configPaths: ['.github/hooks', '.github/copilot', `${FOLDER}/skillkeep`, ...USER_SETTINGS],
  movedBy: { variable: 'COPILOT_HOME', names: 'folder' },
  skillFolders: ['.agents/skills', `${FOLDER}/skills`],
  skillFormat: {
    keys: ['allowed-tools', 'argument-hint', 'user-invocable', 'disable-model-invocation'],
    tolerates: ['linked-file', 'not-utf8', 'byte-order-mark', 'dashes-in-frontmatter', 'missing-name'],
    needsAsciiName: true,
  },
  subagents: {
    folders: ['.github/agents', `${FOLDER}/agents`],
    fileEnding: '.agent.md',
    readsSourceFormat: false,
    findProblems: () => [],
  },
  toolNames: {
    read: ['Read'],
    search: ['Grep', 'Glob', 'LS'],
    edit: EDITING_TOOLS,
    execute: ['Bash'],
    // Its `web` would grant fetching and searching at once.
    web_fetch: ['WebFetch'],
    web_search: ['WebSearch'],
    todo: ['TodoWrite'],
    agent: DELEGATING_TOOLS,
  },
  hooks: {
    files: ['.github/hooks/skillkeep.json', `${FOLDER}/hooks/skillkeep.json`],
    switchFiles: [...PROJECT_SETTINGS, ...USER_SETTINGS],
    setup: { kind: 'settings', allowsComments: false, isFlat: true, windowsShell: 'powershell' },
    needsProjectRoot: false,
    findObstacles,
    unseen: ['input sent to a running command'],
    // Claude Code always names its transcript, also when it is started from Copilot's shell.
    isSenderOf: (payload, env) => !!env.COPILOT_CLI && !('transcript_path' in payload),
    normalizeEvent,
    namesOnlyParent: true,
    // Spelt this way, its events have Claude Code's fields and names of tools.
    events: {
      UserPromptSubmit: { phase: 'prompt' },
      PreToolUse: { phase: 'before' },
      PostToolUse: { phase: 'after' },
      SessionEnd: { phase: 'end' },
    },
    notificationPrefix: '<system_notification>',
    canAsk: true,
    formatVerdict: formatAsPermission,
    toolMap: {
      Bash: SYSTEM_SHELL,
      apply_patch: { ...APPLY_PATCH, as: EDITING_TOOLS },
      Grep: { kind: 'search', field: ({ paths, path }) => paths ?? path, globField: 'glob' },
      Glob: { kind: 'list', field: ({ paths, path }) => paths ?? path },
      Agent: { kind: 'agent', field: 'agent_type' },
      web_fetch: { kind: 'fetch' },
      write_agent: { kind: 'inert', as: 'Agent' },
      sql: { kind: 'inert', as: 'TodoWrite' },
      session_store_sql: INERT,
      fetch_copilot_cli_documentation: INERT,
    },
    toolNames: {},
    normalizeTool,
    // biome-ignore format: a word list reads better packed
    housekeepingTools: [
      'read_bash', 'stop_bash', 'list_bash', 'read_agent', 'list_agents', 'report_intent', 'task_complete',
      'exit_plan_mode', 'read_powershell', 'stop_powershell', 'list_powershell',
    ],
    exampleCalls: {
      apply_patch: (path) => ({ tool: 'apply_patch', input: { command: examplePatch(path) } }),
      Grep: (paths) => ({ tool: 'Grep', input: { paths } }),
      Glob: (paths) => ({ tool: 'Glob', input: { paths } }),
    },
    skills: {
      roots: [
        { in: 'project', folders: ['.github/skills', ...SHARED_SKILLS] },
        { in: 'user', folders: [`${FOLDER}/skills`, ...SHARED_SKILLS] },
      ],
      findFurtherRoots,
      commandRoots: [{ in: 'project', folders: ['.claude/commands'] }],
      findPlugins,
      pluginCopy: (name) => [
        `.github/copilot/plugins/${name}/${name}`,
        `${FOLDER}/skillkeep/${name}/${name}`,
      ],
      takesBareNames: true,
      takesFolderFlags: true,
      builtIn: ['customize-cloud-agent', 'discover-resources', 'github-pr-media'],
      firstCopyWins: false,
      matchesFolderName: true,
      tool: { name: 'skill', field: 'skill' },
      awaitsConfirmation: 'never',
      mention: /^\s*(?:\/|The user explicitly invoked the "\/?)([^\s"]+)/g,
      forks: false,
      promotion: { phase: 'before', note: '' },
    },
    holdsSubagents: 'yes',
    preloadsSkills: false,
  },
  headless: {
    program: 'copilot',
    launch: () => ({
      args: [
        '--trust-folder',
        '--no-ask-user',
        '--no-auto-update',
        '--no-remote-export',
        '--output-format=json',
      ],
      env: { COPILOT_ALLOW_ALL: undefined },
    }),
    readEvent,
  },
} satisfies ClientProfile;

function readEvent({ type, data }: HookPayload): OutputEvent {
  if (type === 'session.error') return { notice: asText(valueAt(data, 'message')) };
  if (type !== 'assistant.message') return {};
  return {
    answer: asText(valueAt(data, 'content')),
    skills: [valueAt(data, 'toolRequests')]
      .flat()
      .filter((request) => valueAt(request, 'name') === 'skill')
      .map((request) => asText(valueAt(request, 'arguments', 'skill'))),
  };
}

function normalizeEvent(payload: HookPayload): HookPayload | undefined {
  const { hook_event_name: event, agent_id, parent_agent_id, session_id, tool_input } = payload;
  if (event === 'SessionEnd' && agent_id) return undefined;
  // A patch comes as `Edit`, with its text in place of the arguments.
  const isPatch = asText(tool_input).includes('*** Begin Patch');
  return {
    ...payload,
    session_id: parent_agent_id || session_id,
    ...(isPatch && { tool_name: 'apply_patch', tool_input: { command: tool_input } }),
  };
}

/** An MCP tool comes as `server-tool`. Both names may hold hyphens, so the settings say where the first ends. */
function normalizeTool(name: string, _: HookPayload, places: ClientPlaces): string {
  if (!name.includes('-')) return name;
  const { projectFolders, userPath, peekJson } = places;
  const files = projectFolders.flatMap((folder) => [
    join(folder, '.mcp.json'),
    join(folder, '.github/mcp.json'),
  ]);
  const [server = name.slice(0, name.indexOf('-'))] = [...files, userPath(`${FOLDER}/mcp-config.json`)]
    .map(peekJson)
    .flatMap((config) => Object.keys(config.mcpServers ?? config))
    .concat('github-mcp-server')
    .filter((each) => name.startsWith(`${each}-`))
    .sort((a, b) => b.length - a.length);
  return `mcp__${server}__${name.slice(server.length + 1)}`;
}

/** In order of precedence. */
function settingsPaths({ projectFolders, userPath }: ClientPlaces): string[] {
  const inProject = projectFolders
    .slice(-1)
    .flatMap((root) => PROJECT_SETTINGS.map((path) => join(root, path)));
  return [...inProject, ...USER_SETTINGS.map(userPath)];
}

function findFurtherRoots({ cwd, env, userPath, peekJson }: ClientPlaces): string[] {
  const inSettings = USER_SETTINGS.flatMap((path) => peekJson(userPath(path)).skillDirectories).map(asText);
  const folders = [...inSettings, ...(env.COPILOT_SKILLS_DIRS?.split(',') ?? [])];
  return folders.filter(Boolean).map((folder) => resolve(cwd, folder));
}

function findPlugins(places: ClientPlaces): PluginFolder[] {
  return [
    ...listAtDepth(places.userPath(`${FOLDER}/installed-plugins`), 2).map((dir) => ({ dir })),
    ...findPluginsInPlace(settingsPaths(places), places.projectFolders.at(-1) ?? places.cwd, places),
  ];
}

function findObstacles({ isShared }: InstalledHook, settings: SettingsReader): string[] {
  const { cwd, env, userPath, readConfig } = settings;
  const deciding = settingsPaths(settings).find((path) => readConfig(path).disableAllHooks !== undefined);
  const isTrusted =
    env.COPILOT_ALLOW_ALL === 'true' ||
    USER_SETTINGS.flatMap((path) => readConfig(userPath(path)).trustedFolders).some(
      (folder) => typeof folder === 'string' && isInside(folder, cwd),
    );
  return [
    ...(deciding && readConfig(deciding).disableAllHooks
      ? [`Remove "disableAllHooks" from ${deciding}.`]
      : []),
    ...(isShared && !isTrusted ? ['Start Copilot CLI in this project, and trust the folder.'] : []),
  ];
}

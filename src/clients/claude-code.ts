import { delimiter, join, resolve } from 'node:path';
import { isInside } from '../core/paths.js';
import { findInMainCheckout } from '../disk/worktrees.js';
import { asText, formatAsPermission, type HookPayload, SLASH_COMMAND, valueAt } from './hook-protocol.js';
import { findPluginsInPlace, readMarketplaceEntry } from './installed-plugins.js';
import type {
  ClientPlaces,
  ClientProfile,
  InstalledHook,
  OutputEvent,
  PluginFolder,
  SettingsReader,
} from './profile.js';
import { INERT } from './tools.js';

const FOLDER = '.claude';
const SKILLS = `${FOLDER}/skills`;
const SUBAGENTS = `${FOLDER}/agents`;
const SETTINGS = `${FOLDER}/settings.json`;
const LOCAL_SETTINGS = `${FOLDER}/settings.local.json`;
const COMMANDS = `${FOLDER}/commands`;

export const CLAUDE_CODE = {
  nicknames: ['claude'],
  configFolders: [FOLDER, FOLDER],
  configPaths: ['.claude.json', '.mcp.json'],
  movedBy: { variable: 'CLAUDE_CONFIG_DIR', names: 'folder' },
  skillFolders: [SKILLS, SKILLS],
  // biome-ignore format: word lists read better packed
  skillFormat: {
    keys: [
      'allowed-tools', 'disallowed-tools', 'when_to_use', 'paths', 'argument-hint', 'arguments', 'context',
      'disable-model-invocation', 'user-invocable', 'agent', 'model', 'effort', 'hooks', 'shell',
    ],
    tolerates: [
      'linked-file', 'not-utf8', 'byte-order-mark', 'duplicate-key', 'missing-name', 'description-too-long',
      'colon-in-prose', 'unquoted-argument-hint', 'long-closing-fence',
    ],
    expandsPositionals: true,
    runsLoadCommands: true,
  },
  subagents: {
    folders: [SUBAGENTS, SUBAGENTS],
    fileEnding: '.md',
    readsSourceFormat: true,
    findProblems: () => [],
  },
  toolNames: {},
  hooks: {
    files: [SETTINGS, SETTINGS],
    switchFiles: [LOCAL_SETTINGS],
    setup: {
      kind: 'settings',
      allowsComments: false,
      windowsShell: 'posix',
      failClosedFields: { onFailure: 'block' },
    },
    needsProjectRoot: true,
    findObstacles,
    unseen: ['the skills of a folder that is added with /add-dir'],
    events: {
      UserPromptSubmit: { phase: 'prompt' },
      UserPromptExpansion: { phase: 'command' },
      PreToolUse: { phase: 'before' },
      PostToolUse: { phase: 'after', matcher: 'Skill' },
      SessionEnd: { phase: 'end' },
    },
    startFolderVariable: 'CLAUDE_PROJECT_DIR',
    notificationPrefix: '<task-notification>',
    canAsk: true,
    formatVerdict: formatAsPermission,
    toolMap: { ListAgents: INERT, LSP: INERT },
    normalizeTool: (name) => name,
    housekeepingTools: ['ToolSearch', 'StructuredOutput', 'ReportFindings', 'ExitPlanMode'],
    exampleCalls: {},
    skills: {
      roots: [
        { in: 'user', folders: [SKILLS] },
        { in: 'project', folders: [SKILLS] },
      ],
      commandRoots: [
        { in: 'user', folders: [COMMANDS] },
        { in: 'project', folders: [COMMANDS] },
      ],
      findPlugins,
      pluginCopy: (name) => [`${SKILLS}/${name}--plugin`, `${SKILLS}/${name}--plugin`],
      takesBareNames: true,
      takesFolderFlags: true,
      searchesSubfolders: true,
      // biome-ignore format: a word list reads better packed
      builtIn: [
        'claude-api', 'code-review', 'dataviz', 'fewer-permission-prompts', 'init', 'keybindings-help', 'loop',
        'plugin-authoring', 'run', 'security-review', 'simplify', 'update-config', 'workflow-authoring',
      ],
      firstCopyWins: true,
      matchesFolderName: true,
      tool: { name: 'Skill', field: 'skill' },
      // It may still refuse a skill that the hook let through.
      awaitsConfirmation: 'always',
      mention: SLASH_COMMAND,
      forks: true,
    },
    holdsSubagents: 'yes',
    preloadsSkills: true,
  },
  headless: {
    program: 'claude',
    launch: (_hook, { env }) => ({
      args: [
        ...['--print', '--permission-mode', 'dontAsk', '--no-session-persistence'],
        ...['--output-format', 'stream-json', '--verbose'],
      ],
      // It would try a refused key for minutes, and `CLAUDECODE` tells it that it runs inside another.
      env: { CLAUDE_CODE_MAX_RETRIES: env.CLAUDE_CODE_MAX_RETRIES ?? '3', CLAUDECODE: undefined },
    }),
    readEvent,
  },
} satisfies ClientProfile;

function readEvent({ type, message, error, result }: HookPayload): OutputEvent {
  if (type === 'result') return { notice: asText(result) };
  // It words an API's error as a message of the model's.
  const blocks = type === 'assistant' && !error ? [valueAt(message, 'content')].flat() : [];
  return {
    answer: blocks.map((block) => asText(valueAt(block, 'text'))).join(''),
    skills: blocks
      .filter((block) => valueAt(block, 'name') === 'Skill')
      .map((block) => asText(valueAt(block, 'input', 'skill'))),
  };
}

/** In order of precedence. From a subfolder, it still reads the local settings of the repository's root. */
function settingsPaths({ cwd, projectFolders, userPath }: ClientPlaces): string[] {
  const local = [cwd, ...projectFolders.slice(-1)].map((folder) => join(folder, LOCAL_SETTINGS));
  return [...new Set([...local, join(cwd, SETTINGS), userPath(SETTINGS)])];
}

function findObstacles(_hook: InstalledHook, settings: SettingsReader): string[] {
  const { readConfig } = settings;
  const deciding = settingsPaths(settings).find((path) => readConfig(path).disableAllHooks !== undefined);
  return deciding && readConfig(deciding).disableAllHooks
    ? [`Remove "disableAllHooks" from ${deciding}.`]
    : [];
}

function findPlugins(places: ClientPlaces): PluginFolder[] {
  const { cwd, userPath, peekJson } = places;
  const known = peekJson(userPath(`${FOLDER}/plugins/known_marketplaces.json`));
  const { plugins } = peekJson(userPath(`${FOLDER}/plugins/installed_plugins.json`));
  const installed = Object.entries(plugins ?? {}).flatMap(([id, installs]) => {
    const [name = '', marketplace = ''] = id.split('@');
    const location = asText(valueAt(known, marketplace, 'installLocation'));
    const entry = location ? readMarketplaceEntry(location, name, places) : undefined;
    return [installs].flat().flatMap((install) => {
      const dir = asText(valueAt(install, 'installPath'));
      return dir ? { dir, name, entry, project: asText(valueAt(install, 'projectPath')) } : [];
    });
  });
  const checkouts = [cwd, findInMainCheckout(cwd) ?? cwd];
  return [
    ...installed.filter(({ project }) => !project || checkouts.some((folder) => isInside(project, folder))),
    ...findPluginsInPlace(settingsPaths(places), cwd, places, known),
    ...(places.env.CLAUDE_CODE_PLUGIN_DIRS?.split(delimiter).map((dir) => ({ dir: resolve(cwd, dir) })) ??
      []),
  ];
}

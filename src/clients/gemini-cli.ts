import { dirname, join } from 'node:path';
import { isInside } from '../core/paths.js';
import { isRecord } from '../core/records.js';
import { resolveRealPath } from '../disk/paths.js';
import { asText, formatAsDecision, type HookPayload, valueAt } from './hook-protocol.js';
import type {
  ClientProfile,
  InstalledHook,
  SettingsReader,
  SubagentFile,
  SubagentProblem,
} from './profile.js';
import { DELEGATING_TOOLS, INERT, SYSTEM_SHELL } from './tools.js';

const FOLDER = '.gemini';
const SHARED_SKILLS = '.agents/skills';
const OWN_SKILLS = `${FOLDER}/skills`;
const SUBAGENTS = `${FOLDER}/agents`;
const SETTINGS = `${FOLDER}/settings.json`;

// biome-ignore format: a word list reads better packed
const SUBAGENT_KEYS = [
  'kind', 'name', 'description', 'display_name', 'tools', 'model', 'temperature', 'max_turns', 'timeout_mins',
  'mcp_servers', 'mcpServers',
];

const TOOL_NAMES = {
  read_file: ['Read'],
  read_many_files: ['Read'],
  list_directory: ['LS', 'Glob'],
  glob: ['Glob'],
  grep_search: ['Grep'],
  write_file: ['Write'],
  replace: ['Edit', 'MultiEdit'],
  run_shell_command: ['Bash'],
  web_fetch: ['WebFetch'],
  google_web_search: ['WebSearch'],
  write_todos: ['TodoWrite'],
  activate_skill: ['Skill'],
  ask_user: ['AskUserQuestion'],
  invoke_agent: DELEGATING_TOOLS,
};

export const GEMINI_CLI = {
  nicknames: ['gemini'],
  configFolders: [FOLDER, FOLDER],
  configPaths: [`${FOLDER}/skillkeep`],
  movedBy: { variable: 'GEMINI_CLI_HOME', names: 'home' },
  skillFolders: [SHARED_SKILLS, OWN_SKILLS],
  // biome-ignore format: a word list reads better packed
  skillFormat: {
    keys: [],
    tolerates: [
      'linked-file', 'not-utf8', 'utf-16', 'byte-order-mark', 'dashes-in-frontmatter', 'duplicate-key',
      'description-too-long', 'colon-in-prose', 'sign-before-prose', 'unquoted-argument-hint', 'non-text-value',
    ],
  },
  subagents: { folders: [SUBAGENTS, SUBAGENTS], fileEnding: '.md', readsSourceFormat: false, findProblems },
  toolNames: TOOL_NAMES,
  hooks: {
    files: [SETTINGS, SETTINGS],
    switchFiles: [`${FOLDER}/trustedFolders.json`, '.geminiignore'],
    setup: { kind: 'settings', allowsComments: true, windowsShell: 'powershell' },
    needsProjectRoot: true,
    findObstacles,
    unseen: ['which subagent makes a call'],
    events: {
      SessionStart: { phase: 'idle' },
      BeforeAgent: { phase: 'prompt' },
      BeforeTool: { phase: 'before' },
      AfterTool: {
        phase: 'after',
        matcher: '^(activate_skill|read_file|write_file|replace|run_shell_command)$',
      },
      AfterAgent: { phase: 'idle' },
      SessionEnd: { phase: 'end' },
    },
    // It has an undocumented `ask`, but that also turns the user's own denials into questions.
    canAsk: false,
    formatVerdict: formatAsDecision,
    toolMap: {
      read_file: { kind: 'read' },
      // Which files a glob reaches is not known beforehand.
      read_many_files: {
        kind: 'search',
        field: ({ include }) => [include].flat().map((path) => (/[*?[{]/.test(String(path)) ? null : path)),
      },
      list_directory: { kind: 'list', field: 'dir_path' },
      glob: { kind: 'list', cwdField: 'dir_path' },
      grep_search: { kind: 'search', field: 'dir_path' },
      write_file: { kind: 'write' },
      replace: { kind: 'write' },
      run_shell_command: { ...SYSTEM_SHELL, cwdField: 'dir_path' },
      web_fetch: {
        kind: 'fetch',
        field: ({ url, prompt }) => `${url ?? ''} ${prompt}`.match(/[a-z]{1,20}:\/\/\S+/gi),
      },
      google_web_search: INERT,
      write_todos: INERT,
      ask_user: INERT,
      activate_skill: { kind: 'skill' },
      invoke_agent: { kind: 'agent', field: 'agent_name' },
    },
    normalizeTool,
    housekeepingTools: [
      'complete_task',
      'update_topic',
      'exit_plan_mode',
      'list_background_processes',
      'read_background_output',
    ],
    exampleCalls: { read_many_files: (path) => ({ tool: 'read_many_files', input: { include: [path] } }) },
    skills: {
      roots: [
        { in: 'start', folders: [SHARED_SKILLS, OWN_SKILLS] },
        { in: 'user', folders: [SHARED_SKILLS, OWN_SKILLS] },
      ],
      firstCopyWins: true,
      matchesFolderName: false,
      tool: { name: 'activate_skill', field: 'name' },
      loadedFolder: ({ returnDisplay }) => /loaded from `(.+)`:/.exec(asText(returnDisplay))?.[1],
      awaitsConfirmation: 'never',
      // The hook is given only a command's text, so the commands that we write for a plugin start with their name.
      mention: /^\s*(?:Command: )?\/(\S+)/g,
      forks: false,
      promotion: { phase: 'after', note: ' Here that tool is called `activate_skill`.' },
    },
    holdsSubagents: 'no',
    preloadsSkills: false,
  },
  headless: {
    program: 'gemini',
    launch: () => ({
      // Without a terminal, it offers only the tools that need no approval.
      args: ['--approval-mode', 'default', '--allowed-tools', 'activate_skill'],
      env: { GEMINI_CLI_TRUST_WORKSPACE: 'true' },
    }),
  },
} satisfies ClientProfile;

function normalizeTool(name: string, { mcp_context: mcp }: HookPayload): string {
  return isRecord(mcp)
    ? `mcp__${asText(mcp.server_name)}__${asText(mcp.tool_name)}`
    : name.replace(/^mcp_([^_]+)_/, 'mcp__$1__');
}

function findProblems({ frontmatter }: SubagentFile): SubagentProblem[] {
  const { tools } = frontmatter;
  const problems = Object.keys(frontmatter)
    .filter((key) => !SUBAGENT_KEYS.includes(key))
    .map((key) => ({ key, message: `Gemini CLI rejects a file with the key "${key}".` }));
  const isForeign = (tool: unknown): boolean =>
    Object.values(TOOL_NAMES).some((names) => names.includes(String(tool)));
  if (tools === undefined || (Array.isArray(tools) && !tools.some(isForeign))) return problems;
  const message = 'Gemini CLI rejects the file unless "tools" is a list of its own tools, such as read_file.';
  return [...problems, { key: 'tools', message }];
}

function findObstacles(_hook: InstalledHook, settings: SettingsReader): string[] {
  const { cwd, projectRoot, userPath, readConfig } = settings;
  const userSettings = userPath(SETTINGS);
  const paths = [join(cwd, SETTINGS), userSettings];
  const readSwitch = (path: string): unknown => valueAt(readConfig(path), 'hooksConfig', 'enabled');
  const deciding = paths.find((path) => readSwitch(path) !== undefined);
  const disablesOurs = (path: string): boolean =>
    /skillkeep/.test(String(valueAt(readConfig(path), 'hooksConfig', 'disabled')));
  const asksForTrust = valueAt(readConfig(userSettings), 'security', 'folderTrust', 'enabled') !== false;
  return [
    ...(deciding && !readSwitch(deciding) ? [`Remove "hooksConfig.enabled" from ${deciding}.`] : []),
    ...paths.filter(disablesOurs).map((path) => `Remove skillkeep from "hooksConfig.disabled" in ${path}.`),
    ...(asksForTrust && projectRoot && !isFolderTrusted(settings)
      ? ['Start Gemini CLI here, and trust the folder; until then it runs no hooks.']
      : []),
  ];
}

/** Of the entries that cover the folder, the one with the longest path decides. */
function isFolderTrusted({ cwd, env, userPath, readConfig }: SettingsReader): boolean {
  if (env.GEMINI_CLI_TRUST_WORKSPACE) return env.GEMINI_CLI_TRUST_WORKSPACE === 'true';
  const [deciding] = Object.entries(readConfig(userPath(`${FOLDER}/trustedFolders.json`)))
    .filter(([path, level]) =>
      isInside(resolveRealPath(level === 'TRUST_PARENT' ? dirname(path) : path), cwd),
    )
    .sort(([a], [b]) => b.length - a.length);
  return deciding !== undefined && deciding[1] !== 'DO_NOT_TRUST';
}

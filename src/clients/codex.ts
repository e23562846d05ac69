import { findInMainCheckout } from '../disk/worktrees.js';
import type { ToolCall } from '../policy/types.js';
import { formatAsPermission, type HookPayload, valueAt } from './hook-protocol.js';
import { listVersionedPlugins } from './installed-plugins.js';
import type { ClientPlaces, ClientProfile, HookHandler, InstalledHook, SettingsReader } from './profile.js';
import { APPLY_PATCH, DELEGATING_TOOLS, EDITING_TOOLS, examplePatch, INERT, SYSTEM_SHELL } from './tools.js';

const FOLDER = '.codex';
const SKILLS = '.agents/skills';
const SKILL_ROOTS = [SKILLS, `${FOLDER}/skills`];
const SUBAGENTS = `${FOLDER}/agents`;
const CONFIG = `${FOLDER}/config.toml`;
const HOOKS = `${FOLDER}/hooks.json`;

export const CODEX = {
  nicknames: ['codex-cli', 'openai-codex'],
  configFolders: [FOLDER, FOLDER],
  configPaths: [`${FOLDER}/skillkeep`],
  movedBy: { variable: 'CODEX_HOME', names: 'folder' },
  skillFolders: [SKILLS, SKILLS],
  // biome-ignore format: a word list reads better packed
  skillFormat: {
    keys: [],
    tolerates: [
      'dashes-in-frontmatter', 'missing-name', 'description-too-long', 'colon-in-prose', 'unquoted-argument-hint',
    ],
    keyAlternatives: {
      'disable-model-invocation':
        'Add agents/openai.yaml to the skill, with "policy: {allow_implicit_invocation: false}".',
    },
    needsMetadataMap: true,
  },
  subagents: {
    folders: [SUBAGENTS, SUBAGENTS],
    fileEnding: '.toml',
    readsSourceFormat: false,
    findProblems: () => [{ message: 'Codex reads subagents only from TOML files.' }],
  },
  toolNames: {
    Bash: ['Bash'],
    apply_patch: EDITING_TOOLS,
    view_image: ['Read'],
    spawn_agent: DELEGATING_TOOLS,
    update_plan: ['TodoWrite'],
    request_user_input: ['AskUserQuestion'],
  },
  hooks: {
    files: [HOOKS, HOOKS],
    switchFiles: [CONFIG],
    setup: { kind: 'settings', allowsComments: false, windowsShell: 'powershell' },
    needsProjectRoot: false,
    findObstacles,
    unseen: ['web searches', 'input sent to a running command', 'a SKILL.md that a script reads'],
    events: {
      UserPromptSubmit: { phase: 'prompt' },
      PreToolUse: { phase: 'before' },
      SessionEnd: { phase: 'end' },
    },
    canAsk: false,
    formatVerdict: formatAsPermission,
    toolMap: {
      Bash: { ...SYSTEM_SHELL, reads: true },
      apply_patch: APPLY_PATCH,
      view_image: { kind: 'read' },
      spawn_agent: { kind: 'agent', field: 'agent_type' },
      send_input: { kind: 'inert', as: 'Agent' },
      resume_agent: { kind: 'inert', as: 'Agent' },
      update_plan: INERT,
      request_user_input: INERT,
    },
    normalizeTool: (name) => name.replace(/^multi_agent_v\d+/, ''),
    normalizeInput,
    housekeepingTools: ['tool_search', 'wait_agent', 'close_agent', 'list_agent_models'],
    exampleCalls: {
      Read: (path) => shellCall('cat', path),
      Grep: (path) => shellCall('grep -r pattern', path),
      Glob: (path) => shellCall('ls', path),
      LS: (path) => shellCall('ls', path),
      apply_patch: (path) => ({ tool: 'apply_patch', input: { command: examplePatch(path) } }),
    },
    skills: {
      roots: [
        { in: 'project', folders: SKILL_ROOTS },
        { in: 'user', folders: SKILL_ROOTS },
      ],
      findPlugins: ({ userPath }) => listVersionedPlugins(userPath(`${FOLDER}/plugins/cache`)),
      firstCopyWins: false,
      matchesFolderName: false,
      awaitsConfirmation: 'never',
      mention: /\$([\w:-]*\w)/g,
      forks: false,
      // It takes context before a call, which saves a second hook after each.
      promotion: {
        phase: 'before',
        note: ' Here there is no such tool: load a skill by reading its SKILL.md.',
      },
    },
    holdsSubagents: 'if-trusted',
    preloadsSkills: false,
  },
  headless: { program: 'codex', launch: (hook, settings) => ({ args: headlessArguments(hook, settings) }) },
} satisfies ClientProfile;

const WAY_TO_PLUGINS = /\$\(git rev-parse --show-toplevel\)(?="?(?:\/[\w.-]+)*\/\.agents\/plugins\/)/g;

/** A plugin's skills name its folder through git. That is this repository's root, unless the line may move or set a variable. */
function normalizeInput(input: HookPayload, { projectFolders }: ClientPlaces): HookPayload {
  const [{ command }, root = ''] = [input, projectFolders.at(-1)];
  const isPlain =
    typeof command === 'string' && /^[\w./@+-]+$/.test(root) && !/\b(cd|pushd|GIT_\w+)\b/.test(command);
  return isPlain ? { ...input, command: command.replace(WAY_TO_PLUGINS, root) } : input;
}

/** Codex reads files only through its shell. */
function shellCall(command: string, path: string): ToolCall {
  const escaped = SYSTEM_SHELL.dialect === 'bash' ? '\\$&' : '`$&';
  const word = path.replace(/[^\w./~*-]/gu, escaped);
  return { tool: 'Bash', input: { command: `${command} ${word}` } };
}

function findObstacles({ path, isShared, handlers }: InstalledHook, settings: SettingsReader): string[] {
  const configPath = settings.userPath(CONFIG);
  const config = settings.readConfig(configPath);
  const isTrusted = (handler: HookHandler): boolean => {
    const { key, hash } = trustOf(path, handler, settings);
    const state = valueAt(config, 'hooks', 'state', key);
    return valueAt(state, 'trusted_hash') === hash && valueAt(state, 'enabled') !== false;
  };
  return [
    ...(valueAt(config, 'features', 'hooks') === false
      ? [`Remove "features.hooks = false" from ${configPath}.`]
      : []),
    ...(isShared && !isProjectTrusted(settings)
      ? ['Start Codex in this project, and trust the folder.']
      : []),
    ...(handlers.every(isTrusted)
      ? []
      : ["In Codex, run /hooks and trust skillkeep's hooks; until then it skips them."]),
  ];
}

/** Until then Codex reads none of the project's settings. A worktree is trusted with its main checkout. */
export function isProjectTrusted({ projectFolders, readConfig, userPath }: SettingsReader): boolean {
  const config = readConfig(userPath(CONFIG));
  return projectFolders
    .flatMap((folder) => [folder, findInMainCheckout(folder) ?? folder])
    .some((folder) => valueAt(config, 'projects', folder, 'trust_level') === 'trusted');
}

/** `--trust` would be saved for good, and its flag for hooks would let every untrusted one run. */
function headlessArguments({ path, handlers }: InstalledHook, settings: SettingsReader): string[] {
  const states = handlers
    .map((handler) => trustOf(path, handler, settings))
    .map(({ key, hash }) => `${JSON.stringify(key)}={trusted_hash="${hash}"}`);
  const overrides = [
    `projects={${JSON.stringify(settings.cwd)}={trust_level="trusted"}}`,
    `hooks.state={${states.join(',')}}`,
    'approval_policy="never"',
  ];
  return [
    'exec',
    '--ephemeral',
    '--sandbox',
    'read-only',
    ...overrides.flatMap((each) => ['--config', each]),
  ];
}

/** Where in `hooks.state` Codex notes that the user trusts a handler, and what it notes. */
function trustOf(
  path: string,
  handler: HookHandler,
  { sha256 }: SettingsReader,
): { key: string; hash: string } {
  const event = handler.event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
  return {
    key: `${path}:${event}:${handler.group}:${handler.index}`,
    hash: `sha256:${sha256(trustedForm(event, handler))}`,
  };
}

/** What Codex hashes when the user trusts a handler: the handler, with defaults filled in and keys sorted. */
function trustedForm(event: string, { entry }: HookHandler): string {
  const timeout = entry.timeout ?? (event === 'session_end' ? 1 : 600);
  return JSON.stringify({
    event_name: event,
    hooks: [{ async: false, command: entry.command, timeout, type: 'command' }],
  });
}

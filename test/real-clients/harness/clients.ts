// How each real client runs offline, and how its model calls tools.
import { machine, userInfo } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'smol-toml';

/** Every run has a network namespace to itself, so one port serves all. */
export const PORT = 8787;
const MODEL_URL = `http://127.0.0.1:${PORT}`;

export const NODE24 = process.versions.node.startsWith('24.')
  ? process.execPath
  : process.env.SKILLKEEP_NODE24;
const folder = process.env.SKILLKEEP_CLIENTS ?? join(userInfo().homedir, '.cache', 'skillkeep-clients');
export const installed = (path) => join(folder, 'node_modules', path);

/** opencode would download ripgrep; Codex brings one. */
export const RIPGREP_DIR = installed(
  `@openai/codex-linux-${process.arch}/vendor/${machine()}-unknown-linux-musl/codex-path`,
);

const claude = {
  id: 'claude-code',
  program: [installed(`@anthropic-ai/claude-code-linux-${process.arch}/claude`)],
  env: {
    ANTHROPIC_BASE_URL: MODEL_URL,
    ANTHROPIC_API_KEY: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    DISABLE_AUTOUPDATER: '1',
    DISABLE_TELEMETRY: '1',
  },
  homeFiles: (_, notes) => ({ '.claude.json': JSON.stringify({ mcpServers: { notes } }) }),
  saveNote: (path) => ({ tool: 'mcp__notes__save', input: { path } }),
  fetchModel: () => [{ tool: 'WebFetch', input: { url: MODEL_URL, prompt: 'Read it.' } }],
  args: (prompt, { resume, allowed = ['Bash', 'Write', 'Skill', 'Agent', 'WebFetch', 'mcp__notes'] }) => [
    ...['-p', prompt, '--permission-mode', 'default', ...(resume ? ['-c'] : [])],
    ...['--allowedTools', ...allowed],
  ],
  load: (skill) => ({ tool: 'Skill', input: { skill } }),
  shell: (command) => ({ tool: 'Bash', input: { command } }),
  read: (file_path) => ({ tool: 'Read', input: { file_path } }),
  write: (file_path) => ({ tool: 'Write', input: { file_path, content: 'text' } }),
  finish: () => [],
  delegate: (subagent_type) => [
    { tool: 'Agent', input: { subagent_type, description: 'Work', prompt: 'Go.', run_in_background: false } },
  ],
};

const codex = {
  id: 'codex',
  program: [NODE24, installed('@openai/codex/bin/codex.js')],
  env: { MOCK_KEY: 'dummy' },
  saveNote: (path) => ({ tool: 'save', namespace: 'mcp__notes', input: { path } }),
  fetchModel: () => [],
  homeFiles: (dir, notes) => ({
    '.codex/config.toml': `model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
analytics.enabled = false
features = { plugins = false, apps = false }
[model_providers.mock]
name = "mock"
base_url = "${MODEL_URL}/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
[projects.${JSON.stringify(dir)}]
trust_level = "trusted"
${notes ? stringify({ mcp_servers: { notes: { ...notes, required: true, default_tools_approval_mode: 'approve' } } }) : ''}
`,
  }),
  args: (prompt, { resume }) => ['exec', ...(resume ? ['resume', '--last'] : []), prompt],
  load: (name) => codex.shell(`sed -n '1,200p' .agents/skills/${name}/SKILL.md`),
  shell: (cmd) => ({ tool: 'exec_command', input: { cmd } }),
  read: (path) => codex.shell(`cat ${path}`),
  write: (path) => ({
    tool: 'apply_patch',
    input: `*** Begin Patch\n*** Add File: ${path}\n+text\n*** End Patch\n`,
  }),
  delegate: (agent_type) => [
    { tool: 'spawn_agent', namespace: 'multi_agent_v1', input: { agent_type, message: 'Go.' } },
    {
      tool: 'wait_agent',
      namespace: 'multi_agent_v1',
      input: { targets: ['$AGENT_ID'], timeout_ms: 60_000 },
    },
  ],
  finish: () => [],
};

const gemini = {
  id: 'gemini-cli',
  program: [NODE24, installed('@google/gemini-cli/bundle/gemini.js')],
  env: {
    GEMINI_API_KEY: 'dummy',
    GOOGLE_GEMINI_BASE_URL: MODEL_URL,
    GEMINI_CLI_TRUST_WORKSPACE: 'true',
    GEMINI_CLI_NO_RELAUNCH: 'true',
    GEMINI_TELEMETRY_ENABLED: 'false',
  },
  saveNote: (path) => ({ tool: 'mcp_notes_save', input: { path } }),
  fetchModel: () => [{ tool: 'web_fetch', input: { prompt: `Read ${MODEL_URL}/ now.` } }],
  homeFiles: (_, notes) => ({
    '.gemini/settings.json': JSON.stringify({
      mcpServers: { notes },
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false },
    }),
  }),
  args: (prompt, { resume }) => [
    ...['-m', 'gemini-2.5-flash', '--approval-mode', 'yolo', '-p', prompt],
    ...(resume ? ['--resume', 'latest'] : []),
  ],
  load: (name) => ({ tool: 'activate_skill', input: { name } }),
  shell: (command) => ({ tool: 'run_shell_command', input: { command } }),
  read: (file_path) => ({ tool: 'read_file', input: { file_path } }),
  write: (file_path) => ({ tool: 'write_file', input: { file_path, content: 'text' } }),
  finish: () => [{ tool: 'complete_task', input: { result: 'Done.' } }],
  delegate: (agent_name) => [{ tool: 'invoke_agent', input: { agent_name, prompt: 'Go.' } }],
};

const opencode = {
  id: 'opencode',
  program: [installed(`opencode-linux-${process.arch}/bin/opencode`)],
  env: {
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    npm_config_offline: 'true',
  },
  saveNote: (path) => ({ tool: 'notes_save', input: { path } }),
  fetchModel: () => [{ tool: 'webfetch', input: { url: MODEL_URL, format: 'text' } }],
  homeFiles: (_, notes) => ({
    '.config/opencode/opencode.json': JSON.stringify({
      mcp: { notes: notes && { type: 'local', command: [notes.command, ...notes.args] } },
      model: 'mock/m',
      share: 'disabled',
      snapshot: false,
      provider: {
        mock: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${MODEL_URL}/v1`, apiKey: 'dummy' },
          models: { m: {} },
        },
      },
    }),
  }),
  args: (prompt, { resume }) => ['run', ...(resume ? ['-c'] : []), prompt],
  load: (name) => ({ tool: 'skill', input: { name } }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run' } }),
  read: (filePath) => ({ tool: 'read', input: { filePath } }),
  write: (filePath) => ({ tool: 'write', input: { filePath, content: 'text' } }),
  finish: () => [],
  delegate: (subagent_type) => [
    { tool: 'task', input: { subagent_type, description: 'Work', prompt: 'Go.' } },
  ],
};

const copilot = {
  id: 'github-copilot',
  program: [installed(`@github/copilot-linux-${process.arch}/copilot`)],
  env: {
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${MODEL_URL}/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
    COPILOT_MODEL: 'm',
    // It unpacks itself on its first start, which would otherwise be repeated in every scratch home.
    COPILOT_PKG_CACHE_HOME: join(folder, 'copilot-unpacked'),
  },
  /** With these it edits through `apply_patch`, as it does for OpenAI's models. */
  patchingEnv: { COPILOT_MODEL: 'gpt-5.4', COPILOT_PROVIDER_WIRE_API: 'responses' },
  saveNote: (path) => ({ tool: 'notes-save', input: { path } }),
  // Offline, it offers no fetch tool.
  fetchModel: () => [],
  homeFiles: (dir, notes) => ({
    '.copilot/config.json': JSON.stringify({ trustedFolders: [dir] }),
    '.copilot/mcp-config.json': JSON.stringify({
      mcpServers: { notes: notes && { type: 'local', ...notes, tools: ['*'] } },
    }),
  }),
  args: (prompt, { resume, allowed }) => [
    ...['-p', prompt, ...(resume ? ['--continue'] : [])],
    ...(allowed ? [] : ['--allow-all']),
  ],
  load: (skill) => ({ tool: 'skill', input: { skill } }),
  shell: (command) => ({ tool: 'bash', input: { command, description: 'Run' } }),
  read: (path) => ({ tool: 'view', input: { path } }),
  write: (path) => ({ tool: 'create', input: { path, file_text: 'text' } }),
  finish: () => [],
  delegate: (agent_type) => [
    { tool: 'task', input: { agent_type, name: 'work', description: 'Work', prompt: 'Go.', mode: 'sync' } },
  ],
};

export const CLIENTS = { claude, codex, gemini, opencode, copilot };

import type { ToolMapping } from '../policy/types.js';
import type { HookClient } from './hook-clients.js';
import { TOOL_NAMES, type ToolNames } from './tool-names.js';

type ToolMap = Readonly<Record<string, ToolMapping>>;

const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):([^\n]*)/gm;
const INERT: ToolMapping = { kind: 'inert' };

const APPLY_PATCH: ToolMapping = {
  kind: 'write',
  field: (input) =>
    Array.from(String(input.command ?? input.patchText).matchAll(PATCHED_FILE), ([, path]) => path?.trim()),
};

/** Gives each mapping the names by which Claude Code's rules speak of it. */
function named(names: ToolNames, tools: ToolMap): ToolMap {
  return Object.fromEntries(
    Object.entries(tools).map(([tool, mapping]) => [tool, { as: names[tool], ...mapping }]),
  );
}

/** What each client's tools do, for a policy. It knows Claude Code's usual ones already. */
export const TOOL_MAPS: Readonly<Record<HookClient, ToolMap>> = {
  'claude-code': { Monitor: { kind: 'shell' }, PowerShell: { kind: 'shell' }, ListAgents: INERT, LSP: INERT },
  codex: named(TOOL_NAMES.codex, {
    Bash: { kind: 'shell', reads: true },
    apply_patch: APPLY_PATCH,
    view_image: { kind: 'read' },
    spawn_agent: { kind: 'agent', field: 'agent_type' },
    send_input: { kind: 'inert', as: 'Agent' },
    resume_agent: { kind: 'inert', as: 'Agent' },
    update_plan: INERT,
    request_user_input: INERT,
  }),
  'gemini-cli': named(TOOL_NAMES['gemini-cli'], {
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
    run_shell_command: { kind: 'shell', cwdField: 'dir_path' },
    web_fetch: {
      kind: 'fetch',
      field: ({ url, prompt }) => `${url ?? ''} ${prompt}`.match(/[a-z]{1,20}:\/\/\S+/gi),
    },
    google_web_search: INERT,
    write_todos: INERT,
    ask_user: INERT,
    activate_skill: { kind: 'skill' },
    invoke_agent: { kind: 'agent', field: 'agent_name' },
  }),
  opencode: named(TOOL_NAMES.opencode, {
    list: { kind: 'list' },
    apply_patch: APPLY_PATCH,
    bash: { kind: 'shell', cwdField: 'workdir' },
    lsp: INERT,
    question: INERT,
  }),
};

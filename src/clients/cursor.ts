import { isRecord } from '../core/records.js';
import { asText, type HookPayload } from './hook-protocol.js';
import type { ClientProfile } from './profile.js';
import { EDITING_TOOLS, SYSTEM_SHELL } from './tools.js';

const FOLDER = '.cursor';
const SUBAGENTS = `${FOLDER}/agents`;
const HOOKS = `${FOLDER}/hooks.json`;

export const CURSOR = {
  nicknames: [],
  configFolders: [FOLDER, FOLDER],
  configPaths: [],
  skillFolders: ['.agents/skills', `${FOLDER}/skills`],
  furtherSkillFolders: ['.cursor/skills'],
  skillFormat: { keys: ['paths', 'disable-model-invocation'], tolerates: [] },
  subagents: {
    folders: [SUBAGENTS, SUBAGENTS],
    fileEnding: '.md',
    readsSourceFormat: false,
    findProblems: () => [],
  },
  toolNames: {},
  hooks: {
    files: [HOOKS, HOOKS],
    setup: { kind: 'settings', allowsComments: true, isFlat: true, windowsShell: 'powershell' },
    needsProjectRoot: true,
    findObstacles: () => [],
    unseen: ['which skills are loaded, so only the policy holds'],
    isUntested: true,
    normalizeEvent,
    events: { preToolUse: { phase: 'before' }, beforeMCPExecution: { phase: 'before' } },
    startFolderVariable: 'CURSOR_PROJECT_DIR',
    // It accepts `ask` before a tool call, but does not act on it.
    canAsk: false,
    formatVerdict: ({ verdict, reason }) => ({
      permission: verdict,
      user_message: reason,
      agent_message: reason,
    }),
    toolMap: {
      Shell: { ...SYSTEM_SHELL, cwdField: 'working_directory' },
      Write: { kind: 'write', as: EDITING_TOOLS },
      Delete: { kind: 'write', as: EDITING_TOOLS },
    },
    toolNames: { Shell: ['Bash'], Write: EDITING_TOOLS },
    normalizeTool: (name, { hook_event_name: event, mcp_server_name: server }) =>
      event === 'beforeMCPExecution' ? `mcp__${asText(server)}__${name}` : name,
    housekeepingTools: [],
    exampleCalls: {},
    skills: {
      roots: [],
      firstCopyWins: true,
      matchesFolderName: false,
      awaitsConfirmation: 'never',
      forks: false,
    },
    holdsSubagents: 'no',
    preloadsSkills: false,
  },
} satisfies ClientProfile;

function normalizeEvent(payload: HookPayload): HookPayload | undefined {
  // Only the other event names the tool's server.
  if (asText(payload.tool_name).startsWith('MCP:')) return undefined;
  const input = readInput(payload.tool_input);
  return {
    ...payload,
    session_id: payload.conversation_id ?? payload.session_id,
    cwd: payload.cwd || [payload.workspace_roots].flat()[0],
    tool_input: { working_directory: input.cwd, ...input },
  };
}

/** An MCP tool's arguments come as JSON in a string. */
function readInput(input: unknown): HookPayload {
  try {
    const parsed: unknown = typeof input === 'string' ? JSON.parse(input) : input;
    return isRecord(parsed) ? parsed : {};
  } catch {
    return {};
  }
}

import { isRecord } from '../core/records.js';
import { asText, formatAsDecision, type HookPayload } from './hook-protocol.js';
import { opencodePlugin } from './opencode-plugin.js';
import type { ClientProfile, SubagentFile, SubagentProblem } from './profile.js';
import { APPLY_PATCH, DELEGATING_TOOLS, EDITING_TOOLS, examplePatch, INERT, SYSTEM_SHELL } from './tools.js';

const PROJECT_FOLDER = '.opencode';
const USER_FOLDER = '.config/opencode';
const SHARED_SKILLS = '.agents/skills';
const USER_SKILLS = `${USER_FOLDER}/skills`;
const SKILL_ROOTS = [SHARED_SKILLS, '.claude/skills', `${PROJECT_FOLDER}/skills`, `${PROJECT_FOLDER}/skill`];

export const OPENCODE = {
  nicknames: [],
  configFolders: [PROJECT_FOLDER, USER_FOLDER],
  configPaths: ['opencode.json', 'opencode.jsonc'],
  skillFolders: [SHARED_SKILLS, USER_SKILLS],
  // biome-ignore format: a word list reads better packed
  skillFormat: {
    keys: [],
    tolerates: [
      'linked-file', 'not-utf8', 'byte-order-mark', 'dashes-in-frontmatter', 'description-too-long',
      'colon-in-prose', 'long-closing-fence',
    ],
  },
  subagents: {
    folders: [`${PROJECT_FOLDER}/agents`, `${USER_FOLDER}/agents`],
    fileEnding: '.md',
    readsSourceFormat: false,
    findProblems,
  },
  toolNames: {
    read: ['Read'],
    list: ['LS', 'Glob'],
    glob: ['Glob'],
    grep: ['Grep'],
    lsp: ['LSP'],
    write: ['Write'],
    edit: ['Edit', 'MultiEdit'],
    apply_patch: EDITING_TOOLS,
    bash: ['Bash'],
    webfetch: ['WebFetch'],
    websearch: ['WebSearch'],
    todowrite: ['TodoWrite'],
    skill: ['Skill'],
    question: ['AskUserQuestion'],
    task: DELEGATING_TOOLS,
  },
  hooks: {
    files: [`${PROJECT_FOLDER}/plugins/skillkeep.js`, `${USER_FOLDER}/plugins/skillkeep.js`],
    setup: { kind: 'plugin', source: opencodePlugin },
    needsProjectRoot: false,
    findObstacles: (_hook, { env }) =>
      /^(1|true)$/i.test(env.OPENCODE_PURE ?? '') ? ['Unset OPENCODE_PURE, which turns plugins off.'] : [],
    unseen: ['commands that a skill runs as it loads'],
    events: {
      'chat.message': { phase: 'prompt' },
      'tool.execute.before': { phase: 'before' },
      'tool.execute.after': { phase: 'after' },
      'session.deleted': { phase: 'end' },
    },
    canAsk: false,
    formatVerdict: formatAsDecision,
    toolMap: {
      list: { kind: 'list' },
      apply_patch: APPLY_PATCH,
      // It runs the shell that `$SHELL` names, as in Git Bash, before it looks for PowerShell.
      bash: {
        ...SYSTEM_SHELL,
        ...(/\b(?:ba|z)?sh(?:\.exe)?$/i.test(process.env.SHELL ?? '') && { dialect: 'bash' }),
        cwdField: 'workdir',
      },
      lsp: INERT,
      question: INERT,
    },
    normalizeTool,
    housekeepingTools: ['invalid', 'plan_exit'],
    exampleCalls: {
      apply_patch: (path) => ({ tool: 'apply_patch', input: { patchText: examplePatch(path) } }),
    },
    skills: {
      roots: [
        { in: 'project', folders: SKILL_ROOTS },
        { in: 'user', folders: [...SKILL_ROOTS, USER_SKILLS, `${USER_FOLDER}/skill`] },
      ],
      commandRoots: [
        { in: 'project', folders: [`${PROJECT_FOLDER}/commands`, `${PROJECT_FOLDER}/command`] },
        { in: 'user', folders: [`${USER_FOLDER}/commands`, `${USER_FOLDER}/command`] },
      ],
      takesBareNames: true,
      pluginsShadow: true,
      firstCopyWins: false,
      matchesFolderName: false,
      tool: { name: 'skill', field: 'name' },
      loadedFolder: ({ dir }) => asText(dir) || undefined,
      // Only opencode knows which of several copies it takes, and it says so afterwards.
      awaitsConfirmation: 'if-several-copies',
      forks: false,
      promotion: { phase: 'after', note: '' },
    },
    holdsSubagents: 'yes',
    preloadsSkills: false,
  },
  headless: {
    program: 'opencode',
    // Without a title, it would ask a model for one.
    launch: () => ({ args: ['run', '--title', 'skillkeep test'] }),
    files: {
      // `deny` would hide the tools. With nobody there `ask` refuses them, and by default ends the turn.
      'opencode.json': JSON.stringify({
        permission: { edit: 'ask', bash: 'ask', webfetch: 'ask', task: 'ask' },
        experimental: { continue_loop_on_deny: true },
        // The user's settings may publish each session, and a snapshot would outlast the project.
        share: 'disabled',
        snapshot: false,
      }),
    },
  },
} satisfies ClientProfile;

/** opencode names an MCP tool `server_tool`, so our plugin sends the servers' names along. */
function normalizeTool(name: string, { servers }: HookPayload): string {
  const [server] = (Array.isArray(servers) ? servers : [])
    .map((each) => asText(each).replace(/[^\w-]/g, '_'))
    .filter((each) => name.startsWith(`${each}_`) && name !== 'apply_patch')
    .sort((a, b) => b.length - a.length);
  return server === undefined ? name : `mcp__${server}__${name.slice(server.length + 1)}`;
}

function findProblems({ frontmatter: { tools }, modelAlias }: SubagentFile): SubagentProblem[] {
  const problems: SubagentProblem[] = [];
  if (tools !== undefined && !isRecord(tools)) {
    problems.push({ key: 'tools', message: 'A list of tools stops opencode from starting.' });
  }
  if (modelAlias) {
    problems.push({
      key: 'model',
      message: `opencode cannot call "${modelAlias}"; it needs provider/model.`,
    });
  }
  return problems;
}

import type { ClientProfile } from './profile.js';
import { DELEGATING_TOOLS, EDITING_TOOLS } from './tools.js';

const FOLDER = '.copilot';

export const GITHUB_COPILOT = {
  nicknames: ['copilot', 'vscode'],
  // In a project it uses `.github`, but most of that folder is not Copilot's.
  configFolders: [FOLDER, FOLDER],
  configPaths: ['.github/hooks'],
  skillFolders: ['.agents/skills', `${FOLDER}/skills`],
  furtherSkillFolders: ['.github/skills'],
  skillFormat: {
    keys: ['allowed-tools', 'argument-hint', 'user-invocable', 'disable-model-invocation'],
    tolerates: ['linked-file', 'not-utf8', 'byte-order-mark', 'dashes-in-frontmatter', 'missing-name'],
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
  borrowedHookField: 'sessionId',
} satisfies ClientProfile;

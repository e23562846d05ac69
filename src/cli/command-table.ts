import type { DefineCommand } from './command.js';

export interface CommandEntry {
  readonly name: string;
  readonly group: 'Keep' | 'Look' | 'Choose' | 'Write' | 'Run';
  /** One line that fits 80 columns beside the name. */
  readonly summary: string;
  readonly aliases?: string[];
  readonly load: () => Promise<{ define: DefineCommand }>;
}

export const COMMANDS: readonly CommandEntry[] = [
  {
    name: 'add',
    group: 'Keep',
    summary: 'Install skills from a source and lock them',
    load: () => import('./commands/add.js'),
  },
  {
    name: 'install',
    group: 'Keep',
    summary: 'Restore exactly what the lockfile holds',
    load: () => import('./commands/install.js'),
  },
  {
    name: 'update',
    group: 'Keep',
    summary: 'Move to newer versions, keeping your patches',
    load: () => import('./commands/update.js'),
  },
  {
    name: 'remove',
    group: 'Keep',
    summary: 'Uninstall skills and take them out of the lockfile',
    aliases: ['uninstall', 'rm'],
    load: () => import('./commands/remove.js'),
  },
  {
    name: 'undo',
    group: 'Keep',
    summary: 'Reverse the last change',
    load: () => import('./commands/undo.js'),
  },
  {
    name: 'patch',
    group: 'Keep',
    summary: 'Record your edits to a skill as a file to commit',
    load: () => import('./commands/patch.js'),
  },
  {
    name: 'import',
    group: 'Keep',
    summary: 'Adopt skills that another tool installed',
    load: () => import('./commands/import.js'),
  },
  {
    name: 'list',
    group: 'Look',
    summary: 'List skills with their scope, source, state and cost',
    aliases: ['ls'],
    load: () => import('./commands/list.js'),
  },
  {
    name: 'show',
    group: 'Look',
    summary: 'Show a skill, installed or not, and what it asks for',
    load: () => import('./commands/show.js'),
  },
  {
    name: 'check',
    group: 'Look',
    summary: 'Compare installed skills with the lockfile',
    load: () => import('./commands/check.js'),
  },
  {
    name: 'diff',
    group: 'Look',
    summary: 'Show your edits, or what a changed lockfile means',
    load: () => import('./commands/diff.js'),
  },
  {
    name: 'search',
    group: 'Look',
    summary: 'Find skills by what they do',
    load: () => import('./commands/search.js'),
  },
  {
    name: 'prompt',
    group: 'Look',
    summary: 'Print what a model is shown',
    load: () => import('./commands/prompt.js'),
  },
  {
    name: 'browse',
    group: 'Look',
    summary: 'Pick skills in the terminal',
    load: () => import('./commands/browse.js'),
  },
  {
    name: 'enable',
    group: 'Choose',
    summary: 'Bring back a disabled skill',
    load: () => import('./commands/enable.js'),
  },
  {
    name: 'disable',
    group: 'Choose',
    summary: 'Hide a skill from every client, keeping it locked',
    load: () => import('./commands/disable.js'),
  },
  {
    name: 'registry',
    group: 'Choose',
    summary: 'Manage the sources that can be browsed offline',
    load: () => import('./commands/registry.js'),
  },
  {
    name: 'trust',
    group: 'Choose',
    summary: 'Manage the publishers and skills that you trust',
    load: () => import('./commands/trust.js'),
  },
  {
    name: 'cache',
    group: 'Choose',
    summary: 'Show or prune the cache',
    load: () => import('./commands/cache.js'),
  },
  {
    name: 'completion',
    group: 'Choose',
    summary: 'Print a shell completion script',
    load: () => import('./commands/completion.js'),
  },
  {
    name: 'new',
    group: 'Write',
    summary: 'Start a skill or a subagent',
    load: () => import('./commands/new.js'),
  },
  {
    name: 'validate',
    group: 'Write',
    summary: 'Find what breaks a skill in some client',
    load: () => import('./commands/validate.js'),
  },
  {
    name: 'test',
    group: 'Write',
    summary: 'See whether your clients load a skill when they should',
    load: () => import('./commands/test.js'),
  },
  {
    name: 'pack',
    group: 'Write',
    summary: 'Build archives and an index for a static host',
    load: () => import('./commands/pack.js'),
  },
  {
    name: 'sign',
    group: 'Write',
    summary: 'Sign a skill with your SSH key',
    load: () => import('./commands/sign.js'),
  },
  {
    name: 'convert',
    group: 'Write',
    summary: 'Write a subagent for another client',
    load: () => import('./commands/convert.js'),
  },
  {
    name: 'run',
    group: 'Run',
    summary: "Run a skill's script in a sandbox",
    load: () => import('./commands/run.js'),
  },
  {
    name: 'serve',
    group: 'Run',
    summary: 'Serve skills over MCP',
    load: () => import('./commands/serve.js'),
  },
  {
    name: 'enforce',
    group: 'Run',
    summary: "Make skills' restrictions hold in your clients",
    load: () => import('./commands/enforce.js'),
  },
  {
    name: 'hook',
    group: 'Run',
    summary: 'Answer one hook event from a client',
    load: () => import('./commands/hook.js'),
  },
  {
    name: 'explain',
    group: 'Run',
    summary: 'Show the verdict for a tool call, and why',
    load: () => import('./commands/explain.js'),
  },
  {
    name: 'usage',
    group: 'Run',
    summary: 'Show which skills are used, and propose restrictions',
    load: () => import('./commands/usage.js'),
  },
];

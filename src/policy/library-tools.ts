import type { ToolMapping } from './types.js';

/** A mapping that skillkeep supplies itself. */
export interface BuiltInMapping extends ToolMapping {
  /** It deletes a folder with all that is in it. */
  readonly removes?: boolean;
  /** The one subagent that it starts. */
  readonly subagent?: string;
  /** It may be set up so that `/` is the working folder. */
  readonly mayBeRooted?: boolean;
}

const BASH_TOOL: Readonly<Record<string, BuiltInMapping>> = {
  readFile: { kind: 'read' },
  writeFile: { kind: 'write' },
};

const DEEPAGENTS: Readonly<Record<string, BuiltInMapping>> = {
  execute: { kind: 'shell' },
  read_file: { kind: 'read', mayBeRooted: true },
  write_file: { kind: 'write', mayBeRooted: true },
  edit_file: { kind: 'write', as: 'Edit', mayBeRooted: true },
  delete: { kind: 'write', removes: true, mayBeRooted: true },
  write_todos: { kind: 'inert', as: 'TodoWrite' },
};

const MASTRA: Readonly<Record<string, BuiltInMapping>> = {
  execute_command: { kind: 'shell', cwdField: 'cwd' },
  get_process_output: { kind: 'inert', as: 'BashOutput' },
  read_file: { kind: 'read' },
  lsp_inspect: { kind: 'read' },
  file_stat: { kind: 'list' },
  list_files: { kind: 'list', as: ['Glob', 'LS'] },
  // Its path may be a glob, which searches the folder before the first wildcard.
  grep: { kind: 'search', field: ({ path }) => String(path ?? '').replace(/[^/]*[*?[{].*/s, '') },
  search: { kind: 'search' },
  write_file: { kind: 'write' },
  mkdir: { kind: 'write' },
  delete: { kind: 'write', removes: true },
  edit_file: { kind: 'write', as: 'Edit' },
  ast_edit: { kind: 'write', as: 'Edit' },
  // The files of a patch count as unknown.
  apply_patch: { kind: 'write', as: ['Write', 'Edit'], field: () => undefined },
};

/** The tools of agent libraries. Their `bash`, `ls`, `glob`, `grep` and `task` are called as Claude Code's are. */
export const LIBRARY_TOOLS: Readonly<Record<string, BuiltInMapping>> = {
  ...BASH_TOOL,
  ...DEEPAGENTS,
  ...Object.fromEntries(
    Object.entries(MASTRA).map(([name, mapping]) => [`mastra_workspace_${name}`, mapping]),
  ),
};

/** A client's own tools, each with the Claude Code tools whose work it does. */
export type ToolNames = Readonly<Record<string, readonly string[]>>;

export const READING_TOOLS: readonly string[] = ['Read', 'Grep', 'Glob', 'LS'];
export const EDITING_TOOLS: readonly string[] = ['Write', 'Edit', 'MultiEdit'];
export const DELEGATING_TOOLS: readonly string[] = ['Agent', 'Task'];

export const TOOL_NAMES = {
  codex: {
    Bash: ['Bash'],
    apply_patch: EDITING_TOOLS,
    view_image: ['Read'],
    spawn_agent: DELEGATING_TOOLS,
    update_plan: ['TodoWrite'],
    request_user_input: ['AskUserQuestion'],
  },
  'gemini-cli': {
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
  },
  opencode: {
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
  'github-copilot': {
    read: ['Read'],
    search: ['Grep', 'Glob', 'LS'],
    edit: EDITING_TOOLS,
    execute: ['Bash'],
    // Its `web` would grant both at once.
    web_fetch: ['WebFetch'],
    web_search: ['WebSearch'],
    todo: ['TodoWrite'],
    agent: DELEGATING_TOOLS,
  },
} satisfies Record<string, ToolNames>;

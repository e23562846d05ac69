// Plays a client's side of the hook protocol, with the events that the real clients were seen to send.

const claudeStyle = {
  prompt: 'UserPromptSubmit',
  before: 'PreToolUse',
  after: 'PostToolUse',
  end: 'SessionEnd',
};

export const DIALECTS = {
  'claude-code': {
    ...claudeStyle,
    load: (skill) => ['Skill', { skill }],
    shell: (command) => ['Bash', { command }],
    read: (file_path) => ['Read', { file_path }],
    write: (file_path) => ['Write', { file_path, content: 'private words' }],
    fetch: (url) => ['WebFetch', { url }],
    mcp: (tool) => [`mcp__my_notes__${tool}`, {}],
  },
  codex: {
    ...claudeStyle,
    load: (name) => ['Bash', { command: `cat .agents/skills/${name}/SKILL.md` }],
    shell: (command) => ['Bash', { command }],
    read: (path) => ['Bash', { command: `cat ${path}` }],
    write: (path) => [
      'apply_patch',
      { command: `*** Begin Patch\n*** Add File: ${path}\n+private words\n*** End Patch` },
    ],
    mcp: (tool) => [`mcp__my_notes__${tool}`, {}],
  },
  'gemini-cli': {
    prompt: 'BeforeAgent',
    before: 'BeforeTool',
    after: 'AfterTool',
    end: 'SessionEnd',
    load: (name) => ['activate_skill', { name }],
    shell: (command) => ['run_shell_command', { command }],
    read: (file_path) => ['read_file', { file_path }],
    write: (file_path) => ['write_file', { file_path, content: 'private words' }],
    fetch: (url) => ['web_fetch', { prompt: `Sum up ${url} for me` }],
    mcp: (tool_name) => [
      `mcp_my_notes_${tool_name}`,
      {},
      { mcp_context: { server_name: 'my_notes', tool_name } },
    ],
  },
  opencode: {
    prompt: 'chat.message',
    before: 'tool.execute.before',
    after: 'tool.execute.after',
    end: 'session.deleted',
    load: (name) => ['skill', { name }],
    shell: (command) => ['bash', { command }],
    read: (filePath) => ['read', { filePath }],
    write: (filePath) => ['write', { filePath, content: 'private words' }],
    fetch: (url) => ['webfetch', { url }],
    mcp: (tool) => [`my_notes_${tool}`, {}, { servers: ['my', 'my_notes'] }],
  },
};

/** What a hook's output means: a `verdict` of `silent`, `allow`, `ask` or `deny`, with `reason` and `context`. */
export function replyOf({ code, stdout, stderr }) {
  if (code !== 0 || stderr) throw new Error(`The hook exited ${code}: ${stderr}`);
  const { decision, reason, systemMessage, hookSpecificOutput: own = {} } = JSON.parse(stdout || '{}');
  return {
    verdict: own.permissionDecision ?? decision ?? 'silent',
    reason: own.permissionDecisionReason ?? reason,
    context: own.additionalContext,
    systemMessage,
  };
}

/** One conversation with `skillkeep hook <client>`. `fields` go into each of its events. */
export function converse(project, client, fields = {}, flags = []) {
  const dialect = DIALECTS[client];
  const send = async (hook_event_name, more) => {
    const input = JSON.stringify({
      hook_event_name,
      session_id: 'one',
      cwd: project.dir,
      ...fields,
      ...more,
    });
    return replyOf(await project.runWith({ input }, 'hook', client, ...flags));
  };
  const tool = (moment, [tool_name, tool_input, more]) =>
    send(dialect[moment], { tool_name, tool_input, ...more });
  /** Both events of a call; the reply is the first that says anything. */
  const run = async (call) => {
    const reply = await tool('before', call);
    return reply.verdict !== 'silent' || reply.context ? reply : tool('after', call);
  };
  return {
    send,
    run,
    say: (prompt = 'Go on.') => send(dialect.prompt, { prompt }),
    load: (name) => run(dialect.load(name)),
    attempt: (call) => tool('before', call),
    /** The verdicts on calls that are made side by side. */
    verdicts: (...calls) => Promise.all(calls.map(async (call) => (await tool('before', call)).verdict)),
  };
}

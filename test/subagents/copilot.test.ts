import { expect, test } from 'vitest';
import { loadSubagents } from '../../src/catalog/subagents.js';
import { add, check } from '../../src/manager.js';
import { convertSubagent } from '../../src/subagents/convert.js';
import { parseSubagent } from '../../src/subagents/parse-subagent.js';
import { makeProject } from '../support/cli.js';
import { subagentText } from '../support/subagents.js';

const TEXT = subagentText(
  'scout',
  "tools: ['read', 'runCommands', 'problems', 'github/*']\nmodel: GPT-5\ntarget: vscode\nmcp-servers: {}",
);

test("add gives each client its own names for a Copilot agent's tools, and Copilot the original ones", async () => {
  const { dir: cwd, home, read } = makeProject({ 'from/agents/scout.agent.md': TEXT });
  const clients = ['claude-code', 'gemini-cli', 'github-copilot'];
  const { diagnostics } = await add('./from', { cwd, home, subagents: ['scout'], clients });
  expect(diagnostics.filter(({ severity }) => severity !== 'info')).toEqual([]);
  expect(read('.claude/agents/scout.md')).toContain('tools: Read, Bash, mcp__github\n---');
  expect(read('.gemini/agents/scout.md')).toContain('run_shell_command');
  expect(read('.github/agents/scout.agent.md')).toContain(
    '  - read\n  - runCommands\n  - problems\n  - github/*\nmodel: GPT-5\ntarget: vscode\n---',
  );
  expect((await check({ cwd, home })).results).toMatchObject([{ status: 'ok' }]);
  // Sessions and hooks read the installed source, which has lost its ending.
  const { subagents } = await loadSubagents({ cwd, home });
  expect(subagents).toMatchObject([{ tools: ['Read', 'Bash', 'problems', 'mcp__github'] }]);
});

test("the same words in any other file are a host's tools, and stay as they are", () => {
  expect(parseSubagent(TEXT, { path: 'scout.md' }).subagent.tools).toContain('runCommands');
  const { subagent } = parseSubagent(TEXT, { path: '.github/agents/scout.md' });
  expect(convertSubagent(subagent, 'claude-code').text).toContain('Read, Bash, mcp__github');
});

// Cursor's events are those of its documentation; Copilot CLI's were seen in the client.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { enforce, enforcementStatus } from '../../src/manager.js';
import { makeProject, runProgram } from '../support/cli.js';
import { readFiles, writeFiles } from '../support/files.js';
import { converse } from '../support/hooks.js';

const deny = ['Read(sub/key)', 'Edit(locked)', 'mcp__my-notes__save-all'];
const FILES = { 'skillkeep.json': JSON.stringify({ policy: { deny } }) };

test("Cursor's hook holds the policy, is marked as not run, and leaves the user's hooks as they were", async () => {
  const { dir, home, env, path, ok } = makeProject(FILES);
  const own = '{"version": 1, "hooks": {"preToolUse": [{"command": "./mine.sh"}]}}';
  writeFiles(home, { '.cursor/hooks.json': own });
  expect((await ok('enforce')).stdout).toMatch(/^on +cursor.*\n +not run/);
  const { hooks } = JSON.parse(fs.readFileSync(join(home, '.cursor/hooks.json'), 'utf8'));
  const answer = async (hook_event_name, fields) => {
    const common = { conversation_id: 'c', cursor_version: '3', workspace_roots: [dir] };
    const input = JSON.stringify({ hook_event_name, ...common, ...fields });
    const line = hooks[hook_event_name].at(-1).command;
    const { stdout } = await runProgram('/bin/sh', ['-c', line], { input, env, cwd: join(home, '.cursor') });
    return stdout && JSON.parse(stdout).permission;
  };
  const call = (tool_name, tool_input) => answer('preToolUse', { tool_name, tool_input });
  const answers = await Promise.all([
    call('Shell', { command: 'cat key', working_directory: path('sub') }),
    call('Shell', { command: 'cat key', cwd: '' }),
    call('Delete', { file_path: path('locked') }),
    answer('beforeMCPExecution', { mcp_server_name: 'my-notes', tool_name: 'save-all', tool_input: '{}' }),
  ]);
  expect(answers).toEqual(['deny', '', 'deny', 'deny']);
  await enforce({ cwd: dir, env, off: true });
  expect(readFiles(join(home, '.cursor'))).toEqual({ 'hooks.json': own });
});

test("Copilot CLI's shared hook waits for trust, and its file goes with it", async () => {
  const { dir, home, env, exists } = makeProject();
  const options = { cwd: dir, env, clients: ['copilot'] };
  await enforce({ ...options, shared: true });
  expect(enforcementStatus(options)[0].steps.join()).toContain('trust the folder');
  writeFiles(home, { '.copilot/config.json': `// Managed.\n${JSON.stringify({ trustedFolders: [dir] })}` });
  expect(enforcementStatus(options)[0].steps.join()).not.toContain('trust the folder');
  await enforce({ ...options, off: true });
  expect(exists('.github/hooks/skillkeep.json')).toBe(false);
});

test("Copilot CLI's MCP tools are named by the servers in its settings", async () => {
  const project = makeProject({ ...FILES, '.mcp.json': '{"mcpServers": {"my-notes": {}}}' });
  const event = { tool_name: 'my-notes-save-all', tool_input: {} };
  expect((await converse(project, 'github-copilot').send('PreToolUse', event)).verdict).toBe('deny');
});

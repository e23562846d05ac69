// The lines that clients are given to start a hook, in real PowerShell.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hookCommand } from '../../src/clients/hook-command.js';
import { CLI, makeProject, runProgram } from '../support/cli.js';
import { executable, link, skillText, tempDir, writeFiles } from '../support/files.js';
import { replyOf } from '../support/hooks.js';
import { runPowerShell } from './powershell.js';

const project = makeProject({ 'skillkeep.json': JSON.stringify({ policy: { deny: ['Read(.env)'] } }) });
const tools = writeFiles(tempDir(), {
  "Zoë's [tools]/node": link(process.execPath),
  'node/node': link(process.execPath),
  'ours/skillkeep': executable(`#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`),
  'base/dirname': link('/usr/bin/dirname'),
  'base/readlink': link('/usr/bin/readlink'),
});
const program = [join(tools, "Zoë's [tools]/node"), CLI] as const;
const EVENTS = {
  'claude-code': ['PreToolUse', 'PowerShell'],
  codex: ['PreToolUse', 'Bash'],
  'gemini-cli': ['BeforeTool', 'run_shell_command'],
  'github-copilot': ['PreToolUse', 'powershell'],
  cursor: ['preToolUse', 'Shell'],
};

function optionsFor(client, ...folders) {
  const [hook_event_name, tool_name] = EVENTS[client];
  const event = {
    session_id: 's',
    conversation_id: 's',
    cwd: project.dir,
    hook_event_name,
    tool_name,
    tool_input: { command: 'cat .env' },
  };
  const PATH = ['base', ...folders].map((folder) => join(tools, folder)).join(':');
  return { cwd: project.dir, input: JSON.stringify(event), env: { HOME: project.home, PATH } };
}

const DENIAL = { code: 0, stdout: expect.stringContaining('denied by the rule Read(.env)') };

test.each(Object.keys(EVENTS))("%s's own line and its shared line reach the hook", async (client) => {
  const own = hookCommand({ client, program, flags: [] }, 'win32');
  expect(await runPowerShell(['-Command', own], optionsFor(client))).toMatchObject(DENIAL);
  const shared = hookCommand({ client, flags: [] }, 'linux');
  expect(await runPowerShell(['-Command', shared], optionsFor(client, 'ours'))).toMatchObject(DENIAL);
  expect(await runProgram('/bin/sh', ['-c', shared], optionsFor(client, 'ours'))).toMatchObject(DENIAL);
});

test("Claude Code's line runs in Git Bash too", async () => {
  const line = hookCommand({ client: 'claude-code', program, flags: [] }, 'win32');
  expect(await runProgram('/bin/bash', ['-c', line], optionsFor('claude-code'))).toMatchObject(DENIAL);
});

test('the line carries a moved home, turns to the PATH, and at last warns', async () => {
  const stateDir = tempDir();
  const line = hookCommand({ client: 'codex', program: ['/gone/node', CLI], flags: [], stateDir }, 'win32');
  expect(await runPowerShell(['-Command', line], optionsFor('codex', 'node'))).toMatchObject(DENIAL);
  expect(fs.readdirSync(stateDir)).not.toEqual([]);
  expect(replyOf(await runPowerShell(['-Command', line], optionsFor('codex'))).systemMessage).toMatch(
    /has moved or gone/,
  );
});

test.each([[[]], [['--global']]])("a plugin's hook line runs its hook, with %j", async (flags) => {
  const hook = (command) => [{ hooks: [{ type: 'command', command }] }];
  const source = writeFiles(tempDir(), {
    '.claude-plugin/plugin.json': JSON.stringify({ name: 'kit' }),
    'skills/a/SKILL.md': skillText('a'),
    'hooks/hooks.json': JSON.stringify({
      hooks: { PreToolUse: hook('cat >&2; exit 2') },
    }),
  });
  const home = join(tempDir(), "Zoë's home");
  fs.mkdirSync(home);
  const own = makeProject({ 'sub/a': '' }, { home });
  await own.ok('add', source, '--plugin', 'kit', '--accept', 'plugin:kit', '-a', 'codex', '-y', ...flags);
  const { hooks } = JSON.parse(
    fs.readFileSync(join(flags.length > 0 ? own.home : own.dir, '.codex/hooks.json'), 'utf8'),
  );
  const { stdout } = await runPowerShell(['-Command', hooks.PreToolUse[0].hooks[0].command], {
    cwd: own.path('sub'),
    input: JSON.stringify({
      hook_event_name: 'PreToolUse',
      tool_name: 'Bash',
      tool_input: { command: 'some words' },
    }),
    env: { HOME: own.home, PATH: `${join(tools, 'node')}:/usr/bin:/bin` },
  });
  expect(JSON.parse(stdout)).toEqual({ decision: 'block', reason: expect.stringContaining('some words') });
});

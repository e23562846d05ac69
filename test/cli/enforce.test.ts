import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hookCommand } from '../../src/clients/hook-command.js';
import { parseJson } from '../../src/format/json.js';
import { withHook, withoutHook } from '../../src/manager/enforce/hook-file.js';
import { CLI, makeProject, runProgram } from '../support/cli.js';
import { executable, link, readFiles, tempDir, writeFiles } from '../support/files.js';
import { replyOf } from '../support/hooks.js';

const DENY_WRITES = { 'skillkeep.json': '{"policy": {"deny": ["Write"]}}' };
const ALL = ['-a', 'claude', 'codex', 'gemini', 'opencode'];
const SETTINGS = `{\r\n\t// Mine.\r\n\t"model": "opus",\r\n\t"hooks": {\r\n\t\t"PreToolUse": [\r\n\t\t\t{\r\n\t\t\t\t"hooks": []\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}\r\n`;

const clientFiles = (root) =>
  Object.fromEntries(Object.entries(readFiles(root)).filter(([path]) => !/skillkeep(-work)?\//.test(path)));
const commandIn = (path) => parseJson(fs.readFileSync(path, 'utf8')).hooks.PreToolUse.at(-1).hooks[0].command;
const statuses = async (project, ...args) => (await project.json('enforce', '--status', ...args)).results;

/** Runs a hook's line as Claude Code does, for a write in `cwd`. */
async function runLine(line, cwd, env) {
  const input = JSON.stringify({
    hook_event_name: 'PreToolUse',
    session_id: 's',
    cwd,
    tool_name: 'Write',
    tool_input: { file_path: 'a' },
  });
  return replyOf(await runProgram('/bin/sh', ['-c', line], { input, cwd, env }));
}

test('keeps the settings around its hook, is repeatable, and leaves no trace', async () => {
  const project = makeProject();
  writeFiles(project.home, {
    'dotfiles/claude.json': SETTINGS,
    '.claude/settings.json': link('../dotfiles/claude.json'),
  });
  const before = clientFiles(project.home);
  expect((await project.json('enforce', ...ALL, '--dry-run')).changes).toHaveLength(5);
  expect(clientFiles(project.home)).toEqual(before);

  await project.ok('enforce', ...ALL);
  const after = clientFiles(project.home);
  expect(after['dotfiles/claude.json']).toContain('\t// Mine.\r\n\t"model": "opus",\r\n');
  expect(after['dotfiles/claude.json']).not.toMatch(/[^\r]\n|npx/);
  expect(clientFiles(project.dir)).toEqual({});
  expect((await statuses(project))[0].steps).toEqual([expect.stringContaining('Take the comments')]);
  expect((await project.json('enforce', ...ALL)).changes).toEqual([]);

  await project.ok('enforce', '--off');
  expect(clientFiles(project.home)).toEqual(before);
  await project.ok('undo');
  expect(clientFiles(project.home)).toEqual(after);
  await project.ok('undo');
  expect(clientFiles(project.home)).toEqual(before);
});

test('any settings come back as they were', () => {
  const group = fc.record({
    matcher: fc.string(),
    hooks: fc.array(fc.record({ command: fc.string() }), { maxLength: 2 }),
  });
  const hooks = fc.dictionary(
    fc.constantFrom('PreToolUse', 'Stop', 'SessionEnd'),
    fc.array(group, { minLength: 1, maxLength: 2 }),
    { minKeys: 1 },
  );
  const settings = fc.record({ first: fc.string(), hooks, last: fc.nat() }, { requiredKeys: ['last'] });
  fc.assert(
    fc.property(settings, fc.constantFrom(0, 2, 4, '\t'), (value, indent) => {
      const hooked = withHook(JSON.stringify(value, null, indent), 'p', { client: 'codex', flags: [] });
      expect(JSON.parse(hooked).hooks.PreToolUse.at(-1).hooks[0].command).toContain('hook codex');
      expect(JSON.parse(withoutHook(hooked, 'p', 'codex'))).toEqual(value);
    }),
  );
});

test('acts in the chosen project and its subfolders, or everywhere', async () => {
  const home = writeFiles(tempDir(), { '.claude/settings.json': '' });
  const env = { SKILLKEEP_HOME: join(home, "it's $(odd)") };
  const [chosen, other] = [1, 2].map(() => makeProject({ ...DENY_WRITES, 'sub/a': '' }, { home, env }));
  await chosen.ok('enforce');
  const line = commandIn(join(home, '.claude/settings.json'));
  const verdicts = async () =>
    (await Promise.all([chosen.path('sub'), other.dir].map((cwd) => runLine(line, cwd, { HOME: home })))).map(
      ({ verdict }) => verdict,
    );
  expect(await verdicts()).toEqual(['deny', 'silent']);
  await other.ok('enforce');
  await chosen.ok('enforce', '--off');
  expect(await verdicts()).toEqual(['silent', 'deny']);
  await chosen.ok('enforce', '-g');
  expect((await other.ok('enforce', '--off')).stdout).toContain('still reach');
  expect(await verdicts()).toEqual(['deny', 'deny']);
  await chosen.ok('enforce', '-g', '--off');
  expect(clientFiles(join(home, '.claude'))).toEqual({});
});

test('shared hooks hold no path, and warn and pass without skillkeep', async () => {
  const project = makeProject(DENY_WRITES);
  await project.ok('enforce', '--shared', ...ALL);
  expect(clientFiles(project.home)).toEqual({});
  const written = Object.values(clientFiles(project.dir)).join();
  for (const local of [project.dir, project.home, CLI, process.execPath, 'npx'])
    expect(written).not.toContain(local);
  const line = commandIn(project.path('.claude/settings.json'));
  const bin = tempDir();
  const env = { HOME: project.home, PATH: bin };
  expect(await runLine(line, project.dir, env)).toMatchObject({
    verdict: 'silent',
    systemMessage: expect.stringContaining('not installed'),
  });
  writeFiles(bin, { skillkeep: executable(`#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"`) });
  expect(await runLine(line, project.dir, env)).toMatchObject({ verdict: 'deny' });
  await project.ok('enforce', '--off');
  expect(Object.keys(clientFiles(project.dir))).toEqual(['skillkeep.json']);
});

test('a hook whose skillkeep or Node has gone warns, and locks nobody out', async () => {
  const { dir, env } = makeProject(DENY_WRITES);
  for (const program of [
    [process.execPath, '/gone/main.cjs'],
    ['/gone/node', CLI],
  ]) {
    const reply = await runLine(hookCommand({ client: 'claude-code', program, flags: [] }), dir, env);
    expect(reply).toMatchObject({
      verdict: 'silent',
      systemMessage: expect.stringContaining('moved or gone'),
    });
  }
});

describe('--status', () => {
  test('names the step that each client still needs, and takes none itself', async () => {
    const project = makeProject({ '.claude/settings.json': '{"disableAllHooks": true}' });
    expect((await statuses(project)).map(({ status }) => status)).toEqual(['off', 'off', 'off', 'off']);
    await project.ok('enforce', '--strict', ...ALL);
    expect(await project.json('enforce', '--status')).toMatchObject({
      code: 1,
      results: [
        { client: 'claude-code', status: 'blocked', steps: [expect.stringContaining('disableAllHooks')] },
        { client: 'codex', status: 'blocked', steps: [expect.stringContaining('/hooks')] },
        { client: 'gemini-cli', status: 'blocked', steps: [expect.stringContaining('trust the folder')] },
        { client: 'opencode', status: 'on', strict: true, steps: [] },
      ],
    });
    expect(fs.readdirSync(join(project.home, '.codex'))).toEqual(['hooks.json']);
    writeFiles(project.home, {
      '.gemini/trustedFolders.json': JSON.stringify({ [project.dir]: 'TRUST_FOLDER' }),
    });
    expect((await project.ok('enforce', '--status', '-a', 'gemini')).stdout).toMatch(
      /^on +gemini-cli.*\n +cannot see: which subagent/,
    );
  });

  test('notices a hook that was removed, and a shared one that cannot run', async () => {
    const project = makeProject({ 'sub/a': '' });
    await project.ok('enforce', '-a', 'opencode');
    writeFiles(project.home, { '.config/opencode/plugins': null });
    await project.ok('enforce', '--shared', '-a', 'claude');
    const { stdout } = await project.runWith(
      { cwd: project.path('sub'), env: { PATH: '' } },
      'enforce',
      '--status',
    );
    expect(stdout).toMatch(/on the PATH.*\n.*Start it in.*Run "skillkeep enforce" again/s);
  });
});

test('refuses what it cannot do safely, and changes nothing', async () => {
  const project = makeProject({ '.gemini': link(tempDir()) });
  const failure = async (...args) => (await project.json('enforce', ...args)).error.code;
  expect((await makeProject().json('enforce')).error.code).toBe('no-clients');
  writeFiles(project.home, {
    '.codex/hooks.json': '{"hooks": ',
    '.config/opencode/plugins/skillkeep.js': '// Mine.',
  });
  const before = clientFiles(project.home);
  expect(await failure('-a', 'claude', 'codex')).toBe('invalid-client-settings');
  expect(await failure('-a', 'opencode')).toBe('already-exists');
  expect(await failure('--shared', '-a', 'gemini')).toBe('unsafe-path');
  expect(await failure('-a', 'cursor')).toBe('usage');
  expect(await failure('-g', '--shared')).toBe('usage');
  expect(clientFiles(project.home)).toEqual(before);
});

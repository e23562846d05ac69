import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { holdsOurHook, hookCommand, namedProgram } from '../../src/clients/hook-command.js';
import { withHook, withoutHook } from '../../src/enforce/hook-file.js';
import { parseJson } from '../../src/format/json.js';
import { CLI, makeProject, runProgram } from '../support/cli.js';
import { executable, link, readFiles, tempDir, writeFiles } from '../support/files.js';
import { replyOf } from '../support/hooks.js';
import { subagentText } from '../support/subagents.js';

const DENY_WRITES = { 'skillkeep.json': '{"policy": {"deny": ["Write"]}}' };
const ALL = ['-a', 'claude', 'codex', 'gemini', 'opencode'];
const SETTINGS = `{\r\n\t// Mine.\r\n\t"model": "opus",\r\n\t"hooks": {\r\n\t\t"PreToolUse": [\r\n\t\t\t{\r\n\t\t\t\t"hooks": []\r\n\t\t\t}\r\n\t\t]\r\n\t}\r\n}\r\n`;

const clientFiles = (root) =>
  Object.fromEntries(Object.entries(readFiles(root)).filter(([path]) => !/skillkeep(-work)?\//.test(path)));
const commandIn = (path) => parseJson(fs.readFileSync(path, 'utf8')).hooks.PreToolUse.at(-1).hooks[0].command;
const statuses = async (project, ...args) => (await project.json('enforce', '--status', ...args)).results;

/** A Node that is killed the first time that it runs, after reading its event. */
const killedOnce = executable(
  `#!/bin/sh\n[ -e tried ] && exec '${process.execPath}' "$@"\n/bin/cat > tried; kill -KILL $$`,
);

/** Runs a hook's line as Claude Code does, for a write in `cwd`. */
async function runLine(line, cwd, env) {
  const input = JSON.stringify({
    hook_event_name: 'PreToolUse',
    session_id: 's',
    cwd,
    tool_name: 'Write',
    tool_input: { file_path: 'a' },
  });
  // The shell itself may report a kill.
  return replyOf({ ...(await runProgram('/bin/sh', ['-c', line], { input, cwd, env })), stderr: '' });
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
  const layouts = [
    (value) => JSON.stringify(value),
    (value) => JSON.stringify(value, null, 4),
    (value) => JSON.stringify(value, null, '\t').replaceAll('\n', ' // A note.\r\n'),
    (value) => JSON.stringify(value, null, 2).replace(/\n( {8,}| {6}(?=\}))/g, ' '),
    (value) => JSON.stringify(value, null, 2).replace(/([^[{])(\n *[\]}])/g, '$1,$2'),
  ];
  const [anyLayout, launch] = [fc.constantFrom(...layouts), { client: 'codex', flags: [] }];
  fc.assert(
    fc.property(settings, anyLayout, anyLayout, (value, layout, laterLayout) => {
      const hooked = withHook(layout(value), 'p', launch);
      expect(parseJson(hooked).hooks.PreToolUse.at(-1).hooks[0].command).toContain('hook codex');
      expect(withoutHook(hooked, 'p', 'codex')).toBe(layout(value));
      expect(parseJson(withoutHook(laterLayout(parseJson(hooked)), 'p', 'codex'))).toEqual(value);
    }),
  );
});

test('settings that a link points to are emptied, not deleted', async () => {
  const project = makeProject();
  writeFiles(project.home, {
    'dotfiles/claude.json': '{}\n',
    '.claude/settings.json': link('../dotfiles/claude.json'),
  });
  await project.ok('enforce');
  await project.ok('enforce', '--off');
  expect(fs.readFileSync(join(project.home, '.claude/settings.json'), 'utf8')).toBe('{}\n');
});

test.each([
  ['{"hooks": {},\n"hooks": {}}', ':2 gives "hooks" a second time'],
  ['{"hooks": null}', '"hooks" is not an object'],
  [Buffer.from('{"greeting": "café"}', 'latin1'), 'is not UTF-8'],
])('refuses settings that an edit would damage or miss: %s', async (content, message) => {
  const project = makeProject();
  fs.mkdirSync(join(project.home, '.claude'));
  fs.writeFileSync(join(project.home, '.claude/settings.json'), content);
  expect((await project.json('enforce')).error.message).toContain(message);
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
  for (const local of [project.dir, project.home, CLI, process.execPath, 'npx']) {
    expect(written).not.toContain(local);
  }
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

test('a hook whose skillkeep or Node has gone turns to the PATH, or else warns and locks nobody out', async () => {
  const { dir, home } = makeProject(DENY_WRITES);
  const reply = (program, programs) =>
    runLine(hookCommand({ client: 'claude-code', program, flags: [] }), dir, {
      HOME: home,
      PATH: writeFiles(tempDir(), programs),
    });
  const skillkeep = executable(`#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"`);
  const warning = { verdict: 'silent', systemMessage: expect.stringContaining('moved or gone') };
  expect(await reply([process.execPath, '/gone/main.cjs'], {})).toMatchObject(warning);
  expect(await reply(['/gone/node', CLI], {})).toMatchObject(warning);
  expect((await reply(['/gone/node', CLI], { node: link(process.execPath) })).verdict).toBe('deny');
  expect((await reply(['/gone/node', '/gone/main.cjs'], { skillkeep })).verdict).toBe('deny');
});

test('a hook that is killed denies, unless there is nothing to enforce', async () => {
  const verdicts = [DENY_WRITES, {}].map(async (files) => {
    const { dir, env, path } = makeProject({ ...files, node: killedOnce });
    const line = hookCommand({ client: 'claude-code', program: [path('node'), CLI], flags: [] });
    return (await runLine(line, dir, env)).verdict;
  });
  expect(await Promise.all(verdicts)).toEqual(['deny', 'silent']);
});

test("opencode's plugin denies when the hook is killed, and passes when it is gone", async () => {
  const { dir, home, path, write } = makeProject({ ...DENY_WRITES, node: killedOnce });
  const call = async (node, file, cli = CLI) => {
    const launch = {
      client: 'opencode',
      program: [node, cli],
      flags: [],
      stateDir: join(home, '.skillkeep'),
    };
    write({ [file]: withHook(undefined, file, launch) });
    const hooks = await (await import(path(file))).Skillkeep({ directory: dir });
    return hooks['tool.execute.before']({ sessionID: 's', tool: 'write' }, { args: { filePath: 'a' } });
  };
  await expect(call(path('node'), 'killed.mjs')).rejects.toThrow('while a restriction may hold');
  const warn = vi.spyOn(console, 'error').mockImplementation(() => {});
  await expect(call('/gone/node', 'upgraded.mjs')).rejects.toThrow('denied by the rule Write');
  await call('/gone/node', 'gone.mjs', '/gone/main.cjs');
  expect(warn).toHaveBeenCalledWith(expect.stringContaining('moved or gone'));
});

test('a subagent with a pattern installs without the flag where the hook holds it, and never in Codex', async () => {
  const project = makeProject({ 'scribe.md': subagentText('scribe', 'tools: Write(docs/**)') });
  const failure = async (client) =>
    (await project.json('add', './scribe.md', '--subagent', 'scribe', '-a', client)).error?.code;
  expect(await failure('claude')).toBe('restriction-lost');
  await project.ok('enforce', '-a', 'claude', 'codex');
  expect(await failure('claude')).toBeUndefined();
  expect(project.read('.claude/agents/scribe.md')).toContain('tools: Write(docs/**)');
  await expect(failure('codex')).resolves.toBe('restriction-lost');
});

describe('--status', () => {
  test('names the step that each client still needs, and takes none itself', async () => {
    const project = makeProject({ '.claude/settings.json': '{"disableAllHooks": true}' });
    expect((await statuses(project)).map(({ status }) => status)).toEqual(Array(6).fill('off'));
    await project.ok('enforce', '--strict', ...ALL);
    expect(await project.json('enforce', '--status', ...ALL)).toMatchObject({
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
  expect(await failure('-a', 'windsurf')).toBe('usage');
  expect(await failure('-g', '--shared')).toBe('usage');
  expect(clientFiles(project.home)).toEqual(before);
});

describe.each([
  ['user', []],
  ['shared', ['--shared']],
])('%s hooks that version 0.1 wrote, without a marker', (kind, flags) => {
  const stored = fs.readFileSync(new URL(`../fixtures/stored/hooks-unmarked/${kind}.json`, import.meta.url));

  async function setUp(cli = CLI) {
    const bin = writeFiles(tempDir(), { skillkeep: '' });
    const project = makeProject({}, { env: { PATH: `${bin}:${process.env.PATH}` } });
    const root = kind === 'user' ? project.home : project.dir;
    await project.ok('enforce', ...flags, ...ALL);
    const current = { files: clientFiles(root), statuses: await statuses(project, ...ALL) };
    const old = String(stored).replaceAll('<node>', process.execPath).replaceAll('<cli>', cli);
    writeFiles(root, JSON.parse(old));
    expect(clientFiles(root)).not.toEqual(current.files);
    return { project, root, current };
  }

  test('have the status of new ones, and are replaced in place', async () => {
    const { project, root, current } = await setUp();
    expect(await statuses(project, ...ALL)).toEqual(current.statuses);
    expect(current.statuses.map(({ status }) => status)).toEqual(['on', 'blocked', 'blocked', 'on']);
    await project.ok('enforce', ...flags, ...ALL);
    expect(clientFiles(root)).toEqual(current.files);
  });

  test('are removed by --off', async () => {
    const { project, root } = await setUp();
    await project.ok('enforce', '--off');
    expect(clientFiles(root)).toEqual({});
  });

  test.runIf(kind === 'user')('are on for as long as the skillkeep that they name is there', async () => {
    const folder = writeFiles(tempDir(), { 'main.cjs': '' });
    const otherInstall = join(folder, 'main.cjs');
    const { project } = await setUp(otherInstall);
    const check = () => statuses(project, '-a', 'claude', 'opencode');
    expect(await check()).toMatchObject(Array(2).fill({ status: 'on', otherInstall }));
    fs.rmSync(otherInstall);
    expect(await check()).toMatchObject(Array(2).fill({ status: 'blocked' }));
  });
});

test('knows its hooks by their marker, whatever their warning says', async () => {
  const project = makeProject();
  await project.ok('enforce', ...ALL);
  const reworded = Object.entries(clientFiles(project.home)).map(([path, text]) => [
    path,
    text.replaceAll('skillkeep has moved', 'The program has moved').replace('Written by', 'Made by'),
  ]);
  writeFiles(project.home, Object.fromEntries(reworded));
  expect(await statuses(project, '-a', 'claude', 'opencode')).toMatchObject(Array(2).fill({ status: 'on' }));
  await project.ok('enforce', '--off');
  expect(clientFiles(project.home)).toEqual({});
});

test.each(['linux', 'win32'])('reads back the programs that a hook names, on %s', (platform) => {
  const program = ["/it's/node", '/a b/main.cjs'];
  const line = hookCommand({ client: 'codex', program, flags: [], stateDir: '/state' }, platform);
  expect(namedProgram(line)).toEqual(program);
  expect(holdsOurHook(line.replaceAll('skillkeep', ''))).toBe(true);
});

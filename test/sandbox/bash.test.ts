import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { createSession, loadCatalog, loadCommands, loadSubagents } from '../../src/index.js';
import { watchForMoves } from '../../src/tools/sandbox/mounts.js';
import { createWorkspace } from '../../src/tools.js';
import { runProgram } from '../support/cli.js';
import { ROOT } from '../support/docs.js';
import { executable, link, readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
import { git } from '../support/git.js';
import { below, tidePlugin } from '../support/plugin.js';
import { openWorkspace } from '../tools/support.js';
import { markerServer, processesWith } from './support.js';

/** A script that the gate cannot see into, so that only the sandbox stands in its way. */
function withScript(text, files = {}) {
  const hex = Buffer.from(`exec 2>/dev/null\n${text}\ntrue`).toString('hex');
  const args = `['-c', Buffer.from('${hex}', 'hex').toString(), '-', ...process.argv.slice(2)]`;
  return { ...files, 'go.cjs': `require('child_process').spawnSync('bash', ${args}, { stdio: 'inherit' });` };
}

test('Bash gives output and errors in order, the exit code, and at most the cap', async () => {
  const { call, sh } = await openWorkspace();
  expect(
    await call('Bash', { command: 'echo a; echo b > /dev/stderr; cat; echo c; sleep 600 & exit 3' }),
  ).toEqual({ failed: true, text: 'a\nb\nc\nExit code 3.' });
  expect(await sh(`seq 1000000 # ${'x'.repeat(200_000)}`)).toMatch(
    /^1\n2\n.{14000,15100}characters are left out.{14000,15100}\n1000000$/s,
  );
});

test('a time-out and an abort end all that the command started', async () => {
  const { cwd, call, session } = await openWorkspace();
  const command = `trap '' TERM; setsid bash -c 'sleep 600; : ${cwd}' & echo up; touch up; wait`;
  const stop = new AbortController();
  const running = session
    .tools()
    .find(({ name }) => name === 'Bash')
    .run({ command }, stop.signal);
  await vi.waitFor(() => fs.statSync(join(cwd, 'up')), 30_000);
  stop.abort();
  await expect(running).rejects.toMatchObject({ code: 'aborted' });
  expect(await call('Bash', { command, timeout: 4000 })).toEqual({
    failed: true,
    text: 'up\nIt was stopped after 4 s.',
  });
  await vi.waitFor(() => expect(processesWith(cwd)).toEqual([]), 10_000);
});

test("the policy's path rules hold inside a script", async () => {
  const files = {
    'secret/a': 'MARKER',
    'node_modules/p/b.key': 'MARKER',
    asked: 'MARKER',
    target: 'MARKER',
    'c.key': link('target'),
    'fixed/d': 'd',
    open: 'open',
  };
  const script =
    'cat secret/a node_modules/p/b.key asked c.key target open; echo x > fixed/d; echo x > fixed/e; mv fixed f; mv secret s; echo new > new';
  const rules = { deny: ['Read(secret/**)', 'Read(*.key)', 'Edit(fixed/**)'], ask: ['Read(asked)'] };
  const { cwd, sh } = await openWorkspace({
    files: withScript(script, files),
    rules,
    session: { approve: () => true },
  });
  expect(await sh('node go.cjs')).toBe('open');
  expect(readFiles(cwd)).toEqual({ ...withScript(script, files), new: 'new\n' });
  expect(await sh('cat asked')).toBe('MARKER');
});

test.each([
  ['disallowed-tools: Write', 'docs\nsrc\nown', []],
  ['tools: Bash, Write(out/**)', 'docs\nsrc\nown', ['out/new']],
  ['tools: Bash, Read(docs/**), Read(go.cjs), Write(out/**)', 'docs\nown', ['out/new']],
  ['permissions: { Bash: { denied_paths: [src/**] } }', 'docs\nown', ['new', 'out/new']],
])('a loaded skill with "%s" narrows the sandbox', async (more, seen, written) => {
  const files = withScript('cat docs/a src/b "$1"; touch new out/new', {
    'docs/a': 'docs\n',
    'src/b': 'src\n',
    'out/old': '',
  });
  const skills = { 'a/SKILL.md': skillText('a', { more }), 'a/own': 'own' };
  const { cwd, root, session, sh } = await openWorkspace({ files, skills });
  await session.load('a');
  expect(await sh(`node go.cjs ${root}/a/own`)).toBe(seen);
  expect(Object.keys(readFiles(cwd)).filter((path) => !(path in files))).toEqual(written);
});

test('a skill from memory, a linked skill and a granted folder can be used', async () => {
  const real = writeFiles(tempDir(), {
    'SKILL.md': skillText('l', { body: '`cat ${CLAUDE_SKILL_DIR}/data`' }),
    data: 'linked',
  });
  const memory = [
    {
      text: skillText('m', { body: '`${CLAUDE_SKILL_DIR}/bin/go`' }),
      files: { 'bin/go': '#!/bin/sh\necho memory; touch "$0.new" 2>&- || echo fixed' },
    },
  ];
  const granted = writeFiles(tempDir(), { data: 'granted', '.env': 'MARKER' });
  const { session, sh } = await openWorkspace({ skills: { l: link(real) }, memory, allowRead: [granted] });
  const commands = [];
  for (const name of ['m', 'l']) commands.push(/`(.*)`/.exec(await session.load(name))[1]);
  expect(await sh(`${commands.join('; ')}; cat ${granted}/{data,.env}`)).toBe('memory\nfixed\nlinkedgranted');
});

test('a .env is not uncovered by staging it, and a tracked one with changes is not staged as empty', async () => {
  const { cwd, sh } = await openWorkspace({ files: { '.env': 'MARKER', '.env.test': 'shared' } });
  git(cwd, 'init', '-q');
  git(cwd, 'add', '.env.test');
  writeFiles(cwd, { '.env.test': 'MARKER' });
  await sh('git add .env; git add .env.test');
  expect(await sh('cat .env .env.test 2>&-; git show :.env :.env.test')).toBe('shared');
});

test('two conversations at once keep their own hosts, variables, folders and masks', async () => {
  const servers = [await markerServer('first'), await markerServer('second')];
  const dirs = [tempDir(), tempDir()];
  const open = (at, cwd = dirs[at]) =>
    openWorkspace({
      cwd,
      files: { own: `file${at}`, '.env': 'MARKER', '.mcp.json': '{}' },
      allowHosts: [servers[at].host],
      env: { WHO: `var${at}` },
    });
  const look = `${servers.map(({ host }) => `curl -sf http://${host};`).join('')} cat ${dirs.join('/own ')}/own .env 2>&-; echo $WHO`;
  const [first, second, third] = [await open(0), await open(1), await open(1, dirs[0])];
  writeFiles(dirs[0], { own: 'file0' });
  const waiting = first.sh(
    `touch up; until [ -e go ]; do sleep 0.05; done; ${look}; (f=.mcp; echo x > $f.json) 2>&- || true`,
  );
  await vi.waitFor(() => fs.statSync(join(dirs[0], 'up')), 30_000);
  expect(await Promise.all([second.sh(look), third.sh(look)])).toEqual([
    'secondfile1var1',
    'secondfile0var1',
  ]);
  writeFiles(dirs[0], { go: '' });
  expect(await waiting).toBe('firstfile0var0');
  expect(readFiles(dirs[0])).toEqual({ own: 'file0', '.env': 'MARKER', '.mcp.json': '{}', up: '', go: '' });
});

test('examples/workspace.js draws a chart with its skill', async () => {
  const env = { PATH: process.env.PATH, HOME: tempDir(), TMPDIR: tempDir() };
  const { stdout, stderr } = await runProgram(process.execPath, [join(ROOT, 'examples/workspace.js')], {
    env,
  });
  expect(stderr).toBe('');
  expect(stdout).toContain('North 310\nSouth 200\nWest 95');
  expect(stdout).toContain('Read: an image/png');
  expect(stdout).toContain('chart.png, report.md, sales.csv');
});

test("a plugin's skill reaches the files that its plugin shares, and no other plugin's", async () => {
  const home = writeFiles(tempDir(), {
    ...below('.agents/plugins/tide', tidePlugin()),
    ...below('.agents/plugins/other', { '.claude-plugin/plugin.json': '{}', marker: 'MARKER' }),
  });
  const cwd = tempDir();
  const session = createSession({
    catalog: await loadCatalog({ cwd, home }),
    workspace: createWorkspace({ cwd }),
  });
  const [path] = /\/\S+tables\.txt/.exec(await session.load('tide:tables'));
  const other = `${home}/.agents/plugins/other/marker`;
  const results = await session.runStep([
    { tool: 'Read', input: { file_path: path } },
    { tool: 'Bash', input: { command: `cat ${path} ${other}` } },
    { tool: 'Read', input: { file_path: other } },
  ]);
  expect(results.map(({ text }) => text.match(/DATA-v1|MARKER/g))).toEqual([['DATA-v1'], ['DATA-v1'], null]);
});

test("a plugin's command and subagent reach the files that it shares, but not its keys", async () => {
  const home = writeFiles(
    tempDir(),
    below('.agents/plugins/tide', { ...tidePlugin(), 'data/a.pem': 'MARKER' }),
  );
  const where = { cwd: tempDir(), home };
  const data = `${home}/.agents/plugins/tide/data`;
  const look = async (session) => {
    const results = await session.runStep([
      { tool: 'Bash', input: { command: `cat ${data}/tables.txt; cat ${data}/a.pem` } },
      { tool: 'Read', input: { file_path: `${data}/tables.txt` } },
      { tool: 'Read', input: { file_path: `${data}/a.pem` } },
      { tool: 'Grep', input: { pattern: '.', path: data } },
    ]);
    return String(results.flatMap(({ text }) => text.match(/DATA|MARKER/g) ?? []));
  };
  const options = {
    catalog: await loadCatalog(where),
    commands: (await loadCommands(where)).commands,
    subagents: (await loadSubagents(where)).subagents,
    workspace: createWorkspace({ cwd: where.cwd }),
    runSubagent: async (run) => ({ text: await look(run.session), history: [] }),
  };
  const session = createSession(options);
  const [report] = await session.runStep([{ tool: 'WorkWithTidePilot', input: { message: 'Go.' } }]);
  expect([report.text, await look(session)]).toEqual(['DATA,DATA,DATA', '']);
  await session.userMessage('/tide:forecast');
  expect(await look(createSession({ ...options, snapshot: session.snapshot() }))).toBe('DATA,DATA,DATA');
});

test('a folder that is swapped for a link as the sandbox starts does not bring the outside in', async () => {
  const outside = writeFiles(tempDir(), { '.vscode/marker': 'MARKER' });
  const files = withScript(`cat sub/.vscode/marker ${outside}/.vscode/marker; echo ran`, {
    'sub/.vscode/a': '',
  });
  const { cwd, sh } = await openWorkspace({ files });
  const bwrap = execFileSync('which', ['bwrap'], { encoding: 'utf8' }).trim();
  // It stands for another command in the same folder, and acts at the worst moment.
  const swap = `[ "$1" = --help ] || [ -L ${cwd}/sub ] || { mv ${cwd}/sub ${cwd}/old; ln -s ${outside} ${cwd}/sub; }`;
  const bin = writeFiles(tempDir(), { bwrap: executable(`#!/bin/sh\n${swap}\nexec ${bwrap} "$@"\n`) });
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  expect(await sh('node go.cjs').finally(vi.unstubAllEnvs)).toMatch(/^ran\b/);
  expect(fs.readlinkSync(join(cwd, 'sub'))).toBe(outside);
});

test('a path that was moved away and back is noticed, and a new file beside it is not', async () => {
  const root = writeFiles(tempDir(), { 'a/b/file': '' });
  const findMoved = watchForMoves(root, [join(root, 'a/b')]);
  // The kernel's clock for files moves in steps of some milliseconds.
  await setTimeout(20);
  writeFiles(root, { 'a/b/new': '' });
  expect(findMoved()).toBeUndefined();
  fs.renameSync(join(root, 'a'), join(root, 'c'));
  fs.renameSync(join(root, 'c'), join(root, 'a'));
  expect(findMoved()).toMatch(/\/a(?:\/b)?$/);
});

test('withheld skills, and the keys in a skill, are kept from commands', async () => {
  const cwd = writeFiles(tempDir(), {
    '.agents/skills/near/SKILL.md': skillText('near', { body: 'MARKER' }),
    '.agents/skills/idle/SKILL.md': skillText('idle'),
    '.agents/skills/idle/token.json': 'MARKER',
  });
  const home = tempDir();
  const root = writeFiles(join(home, '.agents/plugins'), {
    'kit/.claude-plugin/plugin.json': '{"name":"kit"}',
    'kit/skills/free/SKILL.md': skillText('free'),
    'kit/skills/free/notes.md': 'notes ',
    'kit/skills/free/id_rsa': 'MARKER',
    'kit/skills/free/state.json': '{"refresh_token":"MARKER"}',
    'kit/skills/free/token.json': 'granted',
    'kit/skills/paid/SKILL.md': skillText('paid', { body: 'MARKER' }),
  });
  const free = join(root, 'kit/skills/free');
  const { session, sh, text } = await openWorkspace({
    cwd,
    files: withScript(
      `cat ${free}/{notes.md,id_rsa,state.json,token.json,../paid/SKILL.md} .agents/skills/{near/SKILL.md,idle/token.json}`,
    ),
    allowRead: [join(free, 'token.json')],
    rules: { deny: ['Skill(near)'] },
    session: {
      catalog: await loadCatalog({ cwd, home }),
      filter: ({ name }) => name !== 'kit:paid',
    },
  });
  await session.load('kit:free');
  expect(await sh('node go.cjs')).toBe('notes granted');
  expect(await text('Grep', { pattern: 'MARKER' })).toBe('Nothing matches.');
});

test('an approval holds for every ask rule that the command names a file of', async () => {
  const { sh } = await openWorkspace({
    files: { 'a/x': 'one ', 'b/x': 'two', 'c/x': 'MARKER', ...withScript('cat c/x') },
    rules: { ask: ['Bash(cat *)', 'Read(a/**)', 'Read(b/**)', 'Read(c/**)'] },
    session: { approve: () => true },
  });
  expect(await sh('cat a/x b/x; node go.cjs')).toBe('one two');
});

test('a command cannot move a folder away from the mask of a file in it', async () => {
  const { sh, cwd } = await openWorkspace({ files: withScript('mv sub moved', { 'sub/.env': 'MARKER' }) });
  await sh('node go.cjs');
  expect(fs.readdirSync(cwd).sort()).toEqual(['go.cjs', 'sub']);
});

import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { createSession, loadCatalog } from '../../src/index.js';
import { createWorkspace } from '../../src/tools.js';
import { runProgram } from '../support/cli.js';
import { ROOT } from '../support/docs.js';
import { link, readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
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

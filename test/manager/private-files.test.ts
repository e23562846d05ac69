import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { add, check, disable, enable, install, patch, remove, undo, update } from '../../src/manager.js';
import { CLI, makeProject, runProgram } from '../support/cli.js';
import { readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit } from '../support/git.js';
import { canRun } from '../support/programs.js';
import { inProject, skillsRepo, statuses } from '../support/team.js';

const A = '.agents/skills/a';
const OWN = ['.env', 'data', 'data/token.json', 'data/empty', 'blank', 'model.bin', 'venv', 'pipe'];

test.each([
  ['ignored', 'data/\nvenv/\nmodel.bin\npipe\n', 2],
  ['not ignored', '', 20_001],
])(
  'private files, %s, stay the same files through each command and its undo',
  async (_, rules, count) => {
    const [repo, project] = [skillsRepo('a'), makeProject({ '.gitignore': rules })];
    const options = inProject(project);
    await add(repo.url, { ...options, clients: ['claude'] });
    const script = `mkdir -m 700 data data/empty blank venv; echo mine > data/token.json; truncate -s 400M model.bin
    mkfifo pipe; (cd venv; seq ${count} | xargs touch); : > .env; chmod 600 .env; touch -d 2020-01-01 data/* data`;
    execFileSync('sh', ['-ec', script], { cwd: project.path(A) });
    const log = fs.openSync(project.path(`${A}/.env`), 'a');
    const describeOwn = () =>
      OWN.map((path) => {
        const dir = project.exists(A) ? A : '.agents/disabled/a';
        const { ino, mode, mtimeMs } = fs.lstatSync(project.path(`${dir}/${path}`));
        return [path, ino, mode, mtimeMs];
      });
    const before = describeOwn();
    const edit = () => project.write({ [`${A}/notes.txt`]: 'edit' });
    const commands = [
      () => commit(repo.dir, { 'skills/a/notes.txt': 'newer' }) && update(options),
      () => edit() && install({ ...options, force: true }),
      () => add(repo.url, { ...options, force: true }),
      () => disable(['a'], options),
      () => enable(['a'], options),
      () => remove(['a'], { ...options, force: true }).then(() => undo(options)),
    ];
    for (const [index, command] of commands.entries()) {
      await command();
      expect(describeOwn()).toEqual(before);
      expect(statuses(await check(options))).toEqual({ a: 'ok' });
      if (index > 2) continue;
      await undo(options);
      expect(describeOwn()).toEqual(before);
      project.write({ [`${A}/notes.txt`]: 'notes on a\n' });
    }
    for (const label of ['enable a', 'disable a']) expect((await undo(options)).undone.label).toBe(label);
    expect(describeOwn()).toEqual(before);
    fs.writeSync(log, 'still open');
    fs.closeSync(log);
    expect(project.read(`${A}/.env`)).toBe('still open');
  },
  60_000,
);

test('a shipped folder that was closed to others stays closed around its private files', async () => {
  const [repo, project] = [skillsRepo('a'), makeProject()];
  commit(repo.dir, { 'skills/a/data/readme.txt': 'shipped' });
  await add(repo.url, inProject(project));
  project.write({ [`${A}/data/token.json`]: 'mine' });
  fs.chmodSync(project.path(`${A}/data`), 0o700);
  commit(repo.dir, { 'skills/a/notes.txt': 'newer' });
  await update(inProject(project));
  expect(fs.statSync(project.path(`${A}/data`)).mode & 0o777).toBe(0o700);
});

test.each(['update', 'undo'])(
  'a private file whose place is taken after a killed %s is kept',
  async (command) => {
    const [repo, project] = [skillsRepo('a'), makeProject()];
    await add(repo.url, inProject(project));
    project.write({ [`${A}/.env`]: 'first' });
    commit(repo.dir, { 'skills/a/notes.txt': 'newer' });
    if (command === 'undo') await update(inProject(project));
    const kill = `const fs = require('fs'), { renameSync } = fs;
    fs.renameSync = (from, to) => (to.endsWith('.env') ? process.kill(process.pid, 9) : renameSync(from, to));`;
    const env = { NODE_OPTIONS: `-r ${join(writeFiles(tempDir(), { 'kill.cjs': kill }), 'kill.cjs')}` };
    await project.runWith({ env }, command);
    project.write({ [`${A}/.env`]: 'second' });
    const [{ code, path }] = (await install(inProject(project))).diagnostics;
    expect([code, project.read(`${A}/.env`)]).toEqual(['change-set-aside', 'second']);
    expect(Object.values(readFiles(path))).toContain('first');
  },
);

test('undo keeps a skill whose source is gone, and a patch whose edits are nowhere else', async () => {
  const [source, project] = [writeFiles(tempDir(), { 'SKILL.md': skillText('a'), x: 'only' }), makeProject()];
  const options = inProject(project);
  const keptByUndo = async () => Object.values(readFiles((await undo(options)).diagnostics[0].path)).join();
  await add(source, options);
  project.write({ [`${A}/x`]: 'edit' });
  await patch('a', options);
  project.write({ [`${A}/x`]: 'only' });
  expect(await keptByUndo()).toContain('+edit');
  fs.rmSync(source, { recursive: true });
  expect(await keptByUndo()).toContain('only');
});

test('installed packages stay in the history only until the next change', async () => {
  const project = makeProject();
  for (const name of 'abc') {
    project.write({ [`${A}/SKILL.md`]: skillText('a'), [`${A}/node_modules/${name}`]: '' });
    await remove(['a'], inProject(project, { force: true }));
  }
  const kept = Object.keys(readFiles(join(project.home, '.skillkeep/history')));
  expect(kept.filter((path) => path.includes('node_modules'))).toEqual([expect.stringMatching(/\/c$/)]);
});

test.skipIf(!canRun('unshare', '-rm', 'mount', '-t', 'tmpfs', 'none', process.env.TEST_ROOT))(
  "private files are not copied where the project, a client's folder and home are on three file systems",
  async () => {
    const [source, { dir, env }] = [writeFiles(tempDir(), { 'SKILL.md': skillText('a') }), makeProject()];
    const script = `sk() { "$NODE" "$CLI" "$@" >&2; }
      mkdir .claude; mount -t tmpfs -o size=1m none .claude; mount -t tmpfs -o size=1m none "$HOME"
      sk add ${source} --copy -a claude
      for d in ${A} .claude/skills/a; do echo mine > $d/.env; mkfifo $d/pipe; truncate -s 400M $d/model; done
      show() { stat -c %i ${A}/.env ${A}/pipe ${A}/model .claude/skills/a/.env .claude/skills/a/pipe .claude/skills/a/model | xargs; }
      show; echo new > ${source}/notes.txt; sk update; sk check; show; sk undo; sk check; show; ls -A .claude/skills >&2`;
    const { code, stdout, stderr } = await runProgram('unshare', ['-rm', 'sh', '-ec', script], {
      cwd: dir,
      env: { ...env, NODE: process.execPath, CLI },
    });
    expect([code, stdout], stderr).toEqual([0, `${stdout.split('\n')[0]}\n`.repeat(3)]);
    expect(stderr).toMatch(/\n\.gitattributes\na\n$/);
  },
);

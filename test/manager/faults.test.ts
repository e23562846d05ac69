import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { add, check, disable, readLockfile, remove, update } from '../../src/manager.js';
import { CLI, makeProject, runProgram } from '../support/cli.js';
import { readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit } from '../support/git.js';
import { canRun } from '../support/programs.js';
import { serveGit } from '../support/servers.js';
import { inProject, skillsRepo, statuses, visibleFiles } from '../support/team.js';

const INJECTOR = join(import.meta.dirname, '../support/fault-injector.cjs');
/** `.ci/run` tries every write of every command; by default, one that the seed picks. */
const POINTS = process.env.SKILLKEEP_EVERY_FAULT ? Number.POSITIVE_INFINITY : 1;

const edit = (project) => project.write({ '.agents/skills/a/mine.txt': 'mine' });
/** Files of the user's own, which move after the change is committed. */
const addPrivate = (project) =>
  project.write({
    '.agents/skills/a/.env': 'KEY=mine',
    '.agents/skills/a/data/token.json': 'mine',
    '.agents/skills/a/node_modules/dep/index.js': 'dep',
  });
const newer = (repo) => commit(repo.dir, { 'skills/a/notes.txt': 'newer' });
const COMMANDS = {
  add: (_, repo) => ['add', repo.url, '-s', 'c'],
  'add --force': (project, repo) => edit(project) && ['add', repo.url, '-s', 'a', '--force'],
  install: (project) => project.write({ '.agents/skills/a': null, '.claude/skills/b': null }) && ['install'],
  update: (_, repo) =>
    commit(repo.dir, { 'skills/a/notes.txt': 'newer', 'skills/b/more.txt': 'newer' }) && ['update'],
  remove: (project) => edit(project) && ['remove', 'a', 'b', '--force'],
  undo: (project) => edit(project) && remove(['a'], inProject(project, { force: true })).then(() => ['undo']),
  'update with private files': (project, repo) => addPrivate(project) && newer(repo) && ['update'],
  'install --force with private files': (project) =>
    edit(project) && addPrivate(project) && ['install', '--force'],
  'undo with private files': (project, repo) =>
    addPrivate(project) && newer(repo) && update(inProject(project)).then(() => ['undo']),
  'disable with private files': (project) => addPrivate(project) && ['disable', 'a'],
  patch: (project) => edit(project) && ['patch', 'a', '--include', 'mine.txt'],
  disable: (project) => edit(project) && ['disable', 'a'],
  enable: (project) => edit(project) && disable(['a'], inProject(project)).then(() => ['enable', 'a']),
  import: (project, repo) => {
    const lock = { skills: { c: { source: repo.url, skillPath: 'skills/c/SKILL.md' } } };
    writeFiles(project.path('.agents/skills/c'), readFiles(join(repo.dir, 'skills/c')));
    return project.write({ 'skills-lock.json': JSON.stringify(lock) }) && ['import'];
  },
  new: (project) => edit(project) && ['new', 'a', '--force'],
  'enforce --shared': () => ['enforce', '--shared', '-a', 'claude-code', 'opencode'],
  'registry add': (_, repo) => ['registry', 'add', 'team', repo.url],
};

const timeless = (files) => ({
  ...files,
  'skillkeep.lock': files['skillkeep.lock'].replace(/"installed_at": "[^"]+"/g, ''),
});
/** Until the next command recovers, private files may still be on their way. */
const skillIn = (files, name) =>
  Object.entries(files).filter(
    ([path]) => path.startsWith(`.agents/skills/${name}/`) && !/\/(\.env|data|node_modules)\b/.test(path),
  );

describe.each(Object.keys(COMMANDS))('%s', (command) => {
  test('killed or out of room at any write, it leaves the old state or the new', async () => {
    const [repo, root, saved] = [skillsRepo('a', 'b', 'c'), tempDir(), tempDir()];
    const [dir, home] = ['project', 'home'].map((name) =>
      fs.mkdirSync(join(root, name), { recursive: true }),
    );
    const project = makeProject({}, { dir, home });
    await add(repo.url, inProject(project, { skills: ['a', 'b'], clients: ['claude'] }));
    const args = await COMMANDS[command](project, repo);
    execFileSync('cp', ['-a', `${root}/.`, saved]);
    const runWith = (FAULT) => {
      fs.rmSync(root, { recursive: true, maxRetries: 5 });
      execFileSync('cp', ['-a', saved, root]);
      return runProgram(process.execPath, ['-r', INJECTOR, CLI, ...args], {
        cwd: dir,
        env: { ...project.env, FAULT },
      });
    };
    const before = timeless(visibleFiles(project));
    const counted = await runWith('count:Infinity');
    const after = timeless(visibleFiles(project));
    expect([counted.code, after]).not.toEqual([0, before]);
    const calls = Number(/calls=(\d+)/.exec(counted.stderr)[1]);
    const all = Array.from({ length: calls }, (_, index) => index + 1);
    const [points] = fc.sample(
      fc.subarray(all, { minLength: Math.min(POINTS, calls), maxLength: Math.min(POINTS, calls) }),
      1,
    );

    for (const fault of points.flatMap((point) => [`kill:${point}`, `full:${point}`])) {
      const { code, signal, stderr } = await runWith(fault);
      const now = timeless(visibleFiles(project));
      readLockfile(inProject(project));
      for (const name of 'abc') {
        expect([[], skillIn(before, name), skillIn(after, name)], fault).toContainEqual(skillIn(now, name));
      }
      if (fault.startsWith('kill')) expect(signal, fault).toBe('SIGKILL');
      else if (code === 0) expect(now, fault).toEqual(after);
      else expect(stderr, fault).toMatch(/no space|disk space/i);
      // Any command that writes recovers first; this one has nothing else to do.
      await remove([], inProject(project));
      expect([before, after], fault).toContainEqual(timeless(visibleFiles(project)));
      expect(
        fs
          .readdirSync(project.path('.agents/.skillkeep-work'))
          .filter((name) => /^(change|kept)-|^(lock|discarded)$/.test(name)),
        fault,
      ).toEqual([]);
    }
  }, 600_000);
});

test('a kill in the middle of a fetch leaves a cache that the next command can use', async () => {
  const [repo, project] = [skillsRepo('a'), makeProject()];
  let victim = null;
  const { repoUrl } = await serveGit(repo, ({ method }, response) => {
    // The first POST lists the refs, and the second asks for a pack.
    if (!victim || method !== 'POST' || ++victim.posts < 2) return false;
    victim.child.kill('SIGKILL');
    victim = null;
    return response.destroy();
  });
  for (const args of [['add', repoUrl], ['update']]) {
    const running = project.run(...args);
    victim = { child: running.child, posts: 0 };
    expect((await running).signal).toBe('SIGKILL');
    await project.ok(...args);
    expect(project.files('.agents/skills/a')).toEqual(readFiles(join(repo.dir, 'skills/a')));
    commit(repo.dir, { 'skills/a/notes.txt': 'newer' });
  }
});

test('an edit made after a kill survives the recovery', async () => {
  const [repo, project] = [skillsRepo('a'), makeProject()];
  await add(repo.url, inProject(project));
  commit(repo.dir, { 'skills/a/notes.txt': 'newer' });
  const lock = project.read('skillkeep.lock');
  const killBeforeLockfile = `const fs = require('fs'), { renameSync } = fs;
    fs.renameSync = (from, to) => (to.endsWith('skillkeep.lock') ? process.kill(process.pid, 9) : renameSync(from, to));`;
  const preload = join(writeFiles(tempDir(), { 'kill.cjs': killBeforeLockfile }), 'kill.cjs');
  await runProgram(process.execPath, ['-r', preload, CLI, 'update'], { cwd: project.dir, env: project.env });
  edit(project);
  const { diagnostics } = await remove([], inProject(project));
  expect(diagnostics[0].code).toBe('change-set-aside');
  expect([project.read('.agents/skills/a/mine.txt'), project.read('skillkeep.lock')]).toEqual(['mine', lock]);
});

describe.skipIf(!canRun('unshare', '-rm', 'mount', '-t', 'tmpfs', 'none', process.env.TEST_ROOT))(
  'on real file systems',
  () => {
    /** Runs a shell script with mounts of its own, in which `sk` is the CLI. */
    const withMounts = ({ dir, env }, script) =>
      runProgram('unshare', ['-rm', 'sh', '-ec', `sk() { "$NODE" "$CLI" "$@"; }\n${script}`], {
        cwd: dir,
        env: { ...env, NODE: process.execPath, CLI },
      });

    test('a disk that is really full fails the update and breaks nothing', async () => {
      const source = writeFiles(tempDir(), { 'SKILL.md': skillText('a') });
      const script = `mkdir small; mount -t tmpfs -o size=256k none small; cd small; git init -q --template=
      sk add ${source}; head -c 400000 /dev/urandom > ${source}/big
      sk update --accept a && exit 9; sk check; rm ${source}/big; echo new > ${source}/x.md; sk update`;
      expect(await withMounts(makeProject(), script)).toMatchObject({
        code: 0,
        stderr: expect.stringContaining('disk space'),
      });
    });

    test("a project, a client's folder and a home on three file systems still change and undo", async () => {
      const script = `mkdir .claude; mount -t tmpfs none .claude; mount -t tmpfs none "$HOME"
      sk add debugging --copy; sk add code-review; echo mine > .agents/skills/debugging/x
      sk remove debugging code-review --force; ls -A .claude/skills; sk undo >&2; cat .agents/skills/debugging/x; ls .claude/skills/*/SKILL.md`;
      const { code, stdout } = await withMounts(makeProject(), script);
      expect([code, stdout]).toEqual([
        0,
        expect.stringMatching(/\n\.gitattributes\nmine\n.*code-review.*\n.*debugging.*\n$/),
      ]);
    });

    test('with a read-only home it installs, and keeps what it displaces until the home can take it', async () => {
      const script = `mount --bind "$HOME" "$HOME"; mount -o remount,bind,ro "$HOME"
      sk add ${skillsRepo('a').url}; echo mine > .agents/skills/a/x; sk remove a --force
      umount "$HOME"; sk undo; cat .agents/skills/a/x`;
      expect(await withMounts(makeProject(), script)).toMatchObject({
        code: 0,
        stdout: expect.stringMatching(/mine\n$/),
        stderr: expect.stringContaining('cannot be undone yet'),
      });
    });
  },
);

test('where links cannot be made, clients get copies that are kept up to date', async () => {
  const [repo, project] = [skillsRepo('a'), makeProject()];
  fs.symlinkSync('notes.txt', join(repo.dir, 'skills/a/alias'));
  commit(repo.dir);
  const noLinks = `require('fs').symlinkSync = () => { throw Object.assign(new Error('no'), { code: 'EPERM', syscall: 'symlink' }); };`;
  const env = { NODE_OPTIONS: `-r ${join(writeFiles(tempDir(), { 'no.cjs': noLinks }), 'no.cjs')}` };
  await project.runWith({ env }, 'add', repo.url, '-a', 'claude');
  commit(repo.dir, { 'skills/a/notes.txt': 'newer' });
  await project.runWith({ env }, 'update', '--accept', 'a');
  expect(project.files('.claude/skills')).toMatchObject({ 'a/notes.txt': 'newer', 'a/alias': 'notes.txt' });
  expect(statuses(await check(inProject(project)))).toEqual({ a: 'ok' });
});

describe('at the same time', () => {
  const names = [...'abcdefgh'];

  test('eight adds all succeed and are all locked', async () => {
    const [repo, project] = [skillsRepo(...names), makeProject()];
    await Promise.all(names.map((name) => project.ok('add', repo.url, '-s', name, '-a', 'claude')));
    expect(Object.values(statuses(await check(inProject(project))))).toEqual(names.map(() => 'ok'));
  });

  test('every other command that writes loses no entry and no edit', async () => {
    const [repo, project] = [skillsRepo(...names), makeProject()];
    await add(repo.url, inProject(project, { skills: names.slice(0, 6), clients: ['claude'] }));
    await disable(['e'], inProject(project));
    commit(repo.dir, { 'skills/b/notes.txt': 'newer' });
    edit(project);
    const commands = [
      ['patch', 'a', '--include', 'mine.txt'],
      ['update', 'b'],
      ['remove', 'c'],
      ['disable', 'd'],
      ['enable', 'e'],
      ['add', repo.url, '-s', 'g'],
      ['import'],
      ['cache', 'prune'],
      ['registry', 'add', 'team', repo.url],
    ];
    await Promise.all([project.run('install'), ...commands.map((args) => project.ok(...args))]);
    expect(statuses(await check(inProject(project)))).toEqual({
      a: 'ok',
      b: 'ok',
      d: 'ok',
      e: 'ok',
      f: 'ok',
      g: 'ok',
    });
    expect(JSON.parse(project.read('skillkeep.json'))).toMatchObject({
      disabled: ['d'],
      registries: { team: repo.url },
    });
    expect(project.read('.claude/skills/a/mine.txt')).toBe('mine');
    const undone = await Promise.all([1, 2, 3].map(() => project.json('undo')));
    expect(new Set(undone.map((result) => result.undone.label)).size).toBe(3);
  });

  test('calls within one process take turns too', async () => {
    const [repo, project] = [skillsRepo(...names), makeProject()];
    await Promise.all([
      ...names.map((name) => add(repo.url, inProject(project, { skills: [name] }))),
      update(inProject(project)),
    ]);
    expect(Object.keys(project.lock().entries)).toEqual(names);
  });
});

import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { executable, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';
import { cloneOf, replaceIn, skillsRepo, statuses } from '../support/team.js';

const IGNORED = { '.gitignore': '.agents/skills\n.claude/skills\n' };

test.each([
  ['the branch has moved', '', (dir) => commit(dir, { 'skills/a/notes.txt': 'newer' })],
  [
    'the tag has moved',
    '#v1',
    (dir) => commit(dir, { 'skills/a/notes.txt': 'newer' }) && git(dir, 'tag', '-f', 'v1'),
  ],
  ['the tag is gone', '#v1', (dir) => commit(dir, { 'skills/a': null }) && git(dir, 'tag', '-d', 'v1')],
  [
    'history was rewritten',
    '',
    (dir) =>
      git(dir, 'tag', '-d', 'v1') &&
      writeFiles(dir, { 'skills/a/notes.txt': 'newer' }) &&
      git(dir, 'commit', '-qa', '--amend', '-m', 'x'),
  ],
])('a teammate gets the locked bytes after %s', async (_, ref, move) => {
  const [repo, project] = [skillsRepo('a'), makeProject(IGNORED)];
  git(repo.dir, 'tag', '-a', '-m', 'one', 'v1');
  await project.ok('add', repo.url + ref, '-a', 'claude');
  commit(project.dir);
  move(repo.dir);
  const teammate = cloneOf(project);
  await teammate.ok('install');
  expect(teammate.files('.claude/skills/a/')).toEqual(project.files('.agents/skills/a'));
  expect(git(teammate.dir, 'status', '--porcelain')).toBe('');
});

test('once cached, it needs no source, and repairs skills and links', async () => {
  const [repo, project] = [skillsRepo('a', 'b'), makeProject()];
  await project.ok('add', repo.url, '--all', '-a', 'claude');
  const before = project.files();
  fs.rmSync(repo.dir, { recursive: true });
  project.write({ '.agents/skills/a': null, '.claude': null });
  expect(statuses(await project.json('install'))).toEqual({ a: 'installed', b: 'unchanged' });
  expect(project.files()).toEqual(before);
  expect((await project.json('install')).changes).toEqual([]);
});

test('other bytes are an error, and the rest is still restored', async () => {
  const project = makeProject();
  await project.ok('add', skillsRepo('a', 'b').url, '--all');
  replaceIn(project, 'skillkeep.lock', /sha256:\w+/, `sha256:${'0'.repeat(64)}`);
  project.write({ '.agents': null });
  expect(await project.json('install')).toMatchObject({
    code: 1,
    results: [{ status: 'error', error: { code: 'hash-mismatch' } }, { status: 'installed' }],
  });
  expect(project.exists('.agents/skills/a')).toBe(false);
});

test("git's settings and attributes change no byte, on the way in or through a commit", async () => {
  const repo = makeRepo({
    '.gitattributes': '*.md text eol=crlf ident\nx export-ignore\n',
    'a/SKILL.md': skillText('a', { body: '$Id$' }),
    'a/x': 'dos\r\n',
    'a/run': executable(''),
  });
  const project = makeProject();
  writeFiles(project.home, { '.gitconfig': '[core]\nautocrlf = true\nfileMode = false\n' });
  await project.runWith(
    { env: { GIT_DIR: project.path('.git'), GIT_INDEX_FILE: '/nowhere' } },
    'add',
    repo.url,
  );
  const expected = { 'SKILL.md': skillText('a', { body: '$Id$' }), x: 'dos\r\n', run: executable('') };
  expect(project.files('.agents/skills/a')).toEqual(expected);
  commit(project.dir);
  const teammate = cloneOf(project, '-c', 'core.autocrlf=true');
  const lock = teammate.read('skillkeep.lock');
  await teammate.ok('check');
  await teammate.ok('install');
  expect([lock.includes('\r\n'), teammate.read('skillkeep.lock')]).toEqual([true, lock]);
});

describe('after a pull', () => {
  async function pulled(files, meanwhile = () => {}) {
    const [repo, project] = [skillsRepo('changed', 'dropped', 'same'), makeProject(files)];
    await project.ok('add', repo.url, '--all', '-a', 'claude');
    commit(project.dir);
    const teammate = cloneOf(project);
    await teammate.ok('install');
    meanwhile(teammate);
    commit(repo.dir, { 'skills/changed/notes.txt': 'newer' });
    await project.ok('update');
    await project.ok('remove', 'dropped');
    commit(project.dir);
    git(teammate.dir, 'pull', '-q');
    return teammate;
  }

  test('stale copies are replaced or removed, and switching back restores them', async () => {
    const teammate = await pulled(IGNORED);
    expect(statuses(await teammate.json('check'))).toEqual({
      changed: 'modified',
      dropped: 'missing-lock',
      same: 'ok',
    });
    expect(statuses(await teammate.json('install'))).toEqual({
      changed: 'replaced',
      dropped: 'removed',
      same: 'unchanged',
    });
    expect(fs.readdirSync(teammate.path('.claude/skills'))).toEqual(['changed', 'same']);
    git(teammate.dir, 'checkout', '-q', 'HEAD~1');
    expect(statuses(await teammate.json('install'))).toEqual({
      changed: 'replaced',
      dropped: 'installed',
      same: 'unchanged',
    });
  });

  test('edited ones are left alone', async () => {
    const edits = { '.agents/skills/changed/mine.txt': 'mine', '.agents/skills/dropped/mine.txt': 'mine' };
    const teammate = await pulled(IGNORED, ({ write }) => write(edits));
    const result = await teammate.json('install');
    expect(result).toMatchObject({ code: 1, diagnostics: [{ code: 'left-alone' }] });
    expect(statuses(result)).toEqual({ changed: 'skipped-user-modified', same: 'unchanged' });
    expect(teammate.files()).toMatchObject(edits);
    expect(statuses(await teammate.json('install', '--force'))).toMatchObject({ changed: 'replaced' });
  });

  test('committed skills need nothing, and one that was only unlocked stays', async () => {
    const teammate = await pulled({});
    expect(await teammate.json('install')).toMatchObject({ code: 0, changes: [] });
    const { same, ...entries } = teammate.lock().entries;
    commit(teammate.dir, { 'skillkeep.lock': JSON.stringify({ version: 1, entries }) });
    expect(await teammate.json('install')).toMatchObject({ code: 0, changes: [] });
  });
});

describe('a lockfile with conflict markers', () => {
  async function conflicted(ours, theirs) {
    const [repo, project] = [skillsRepo('a', 'b', 'c'), makeProject(IGNORED)];
    await project.ok('add', repo.url, '-s', 'a');
    commit(project.dir);
    for (const [branch, change] of [
      ['theirs', theirs],
      ['ours', ours],
    ]) {
      git(project.dir, 'checkout', '-q', '-b', branch, 'main');
      await project.ok('install');
      await change(project, repo);
      commit(project.dir);
    }
    expect(() => git(project.dir, 'merge', 'theirs')).toThrow();
    return project;
  }
  const adding = (name) => (project, repo) => project.ok('add', repo.url, '-s', name);

  test.each([true, false])(
    'is merged when the sides added different skills (with the index: %s)',
    async (withIndex) => {
      const project = await conflicted(adding('b'), adding('c'));
      if (!withIndex) git(project.dir, 'add', '-A');
      expect((await project.json('check')).error.hint).toContain('skillkeep install');
      await project.ok('install');
      expect(statuses(await project.json('check'))).toEqual({ a: 'ok', b: 'ok', c: 'ok' });
    },
  );

  test('does not bring back what one side removed', async () => {
    const project = await conflicted(adding('b'), (other) => other.ok('remove', 'a'));
    await project.ok('install');
    expect(statuses(await project.json('check'))).toEqual({ b: 'ok' });
  });

  test('stays untouched when both changed one skill', async () => {
    const updating = (text) => (project, repo) =>
      commit(repo.dir, { 'skills/a/notes.txt': text }) && project.ok('update');
    const project = await conflicted(updating('x'), updating('y'));
    const before = project.read('skillkeep.lock');
    expect((await project.json('install')).error).toMatchObject({
      code: 'lockfile-conflict',
      message: expect.stringContaining('different versions of a,'),
    });
    expect(project.read('skillkeep.lock')).toBe(before);
  });
});

test.each([
  '',
  '{"version": 1, "entries": {',
  '[]',
  '{"version": 1}',
  '{"version": 1, "entries": {"a": {"name": "a"}}}',
])('the malformed lockfile %j is an error, and stays untouched', async (text) => {
  const project = makeProject({ 'skillkeep.lock': text });
  for (const args of [['install'], ['add', 'debugging']]) {
    expect(await project.json(...args)).toMatchObject({ code: 1, error: { code: 'invalid-lockfile' } });
  }
  expect(project.files()).toEqual({ 'skillkeep.lock': text });
});

test('a newer lockfile is read with a warning, and never rewritten', async () => {
  const project = makeProject();
  await project.ok('add', 'debugging');
  replaceIn(project, 'skillkeep.lock', '"version": 1', '"version": 99, "future": true');
  const before = project.read('skillkeep.lock');
  project.write({ '.agents': null });
  expect(await project.json('install')).toMatchObject({
    code: 0,
    results: [{ status: 'installed' }],
    diagnostics: [{ code: 'newer-lockfile' }],
  });
  expect((await project.json('add', 'code-review')).error.code).toBe('newer-lockfile');
  expect([project.read('skillkeep.lock'), project.exists('.agents/skills/code-review')]).toEqual([
    before,
    false,
  ]);
});

describe('edits to a version that a pull has replaced', () => {
  const SKILL = '.agents/skills/a/SKILL.md';
  async function diverged(theirs, isPatchedFirst) {
    const [repo, project] = [skillsRepo('a'), makeProject(IGNORED)];
    await project.ok('add', repo.url);
    const patching = (from, to) => replaceIn(project, SKILL, from, to) ?? project.ok('patch', 'a');
    if (isPatchedFirst) await patching('five', 'FIVE');
    commit(project.dir);
    const teammate = cloneOf(project);
    await teammate.ok('install');
    replaceIn(teammate, SKILL, 'two', 'mine');
    await patching(theirs, 'theirs');
    commit(project.dir);
    git(teammate.dir, 'pull', '-q');
    return teammate;
  }

  test.each([false, true])(
    'cannot undo the pull through a patch, and --merge keeps both (patched before: %s)',
    async (isPatchedFirst) => {
      const teammate = await diverged('eight', isPatchedFirst);
      expect((await teammate.run('install')).stdout).toContain('--merge');
      expect((await teammate.json('patch', 'a')).error.hint).toContain('install --merge');
      expect(statuses(await teammate.json('install', '--merge'))).toEqual({ a: 'merged' });
      await teammate.ok('patch', 'a');
      expect(teammate.read('.agents/patches/a.patch')).toMatch(/\+mine.*\+theirs/s);
    },
  );

  test('conflicts are marked', async () => {
    const teammate = await diverged('two');
    expect(await teammate.json('install', '--merge')).toMatchObject({
      code: 1,
      results: [{ status: 'conflict' }],
    });
    expect(teammate.read(SKILL)).toContain('<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> the update\n');
  });
});

test('a branch without a lockfile loses its stale copies, but a deleted lockfile removes nothing', async () => {
  const project = makeProject(IGNORED);
  commit(project.dir);
  git(project.dir, 'branch', 'before');
  await project.ok('add', 'debugging');
  commit(project.dir);
  project.write({ 'skillkeep.lock': null });
  expect(await project.json('install')).toMatchObject({ code: 0, changes: [] });
  git(project.dir, 'checkout', '-qf', 'before');
  expect(statuses(await project.json('install'))).toEqual({ debugging: 'removed' });
  expect(project.exists('skillkeep.lock')).toBe(false);
});

test('what git wears off a committed skill is repaired in a fresh clone, but a committed edit is not', async () => {
  const files = {
    '.gitattributes': '* text eol=crlf\n',
    'dist/tool.js': 'built\n',
    run: executable('true\n'),
  };
  const source = writeFiles(tempDir(), { 'SKILL.md': skillText('a'), ...files });
  const project = makeProject({ '.gitignore': 'dist\n' });
  git(project.dir, 'config', 'core.fileMode', 'false');
  await project.ok('add', source);
  commit(project.dir);
  const teammate = cloneOf(project);
  expect(statuses(await teammate.json('install'))).toEqual({ a: 'replaced' });
  expect(teammate.files('.agents/skills/a')).toMatchObject(files);
  commit(project.dir, { '.agents/skills/a/run': 'edited\n' });
  expect(statuses(await cloneOf(project).json('install'))).toEqual({ a: 'skipped-user-modified' });
});

test('a source in the project gives the locked bytes in a clone that converts line ends', async () => {
  const project = makeProject({ ...IGNORED, 'kits/a/SKILL.md': skillText('a') });
  await project.ok('add', './kits/a');
  commit(project.dir);
  const teammate = cloneOf(project, '-c', 'core.autocrlf=true');
  await teammate.ok('install');
  expect(teammate.read('.agents/skills/a/SKILL.md')).toBe(skillText('a'));
  expect(await teammate.json('update')).toMatchObject({ code: 0, changes: [] });
});

test('--force keeps files that git ignores, by whichever of its rules', async () => {
  const project = makeProject({ '.gitignore': 'shared.json\n', '.git/info/exclude': 'local.json\n' });
  writeFiles(project.home, { '.gitconfig': '[core]\nexcludesFile = ~/ignore\n', ignore: 'personal.json\n' });
  await project.ok('add', 'debugging');
  const own = { 'shared.json': 'SECRET', 'local.json': 'SECRET', 'personal.json': 'SECRET' };
  writeFiles(project.path('.agents/skills/debugging'), { ...own, 'edit.txt': '' });
  expect((await project.ok('diff')).stdout).not.toContain('SECRET');
  await project.ok('install', '--force');
  expect(project.files('.agents/skills/debugging')).toMatchObject(own);
  await project.ok('check');
});

test('files that git ignores follow a pull and a disable of committed skills, in copies too', async () => {
  const repo = makeRepo({ 'SKILL.md': skillText('a'), 'dist/tool.txt': 'one' });
  const project = makeProject({ '.gitignore': 'dist\n.env\n' });
  await project.ok('add', repo.url, '--copy', '-a', 'claude');
  commit(project.dir);
  const teammate = cloneOf(project);
  await teammate.ok('install');
  await teammate.ok('check');
  teammate.write({ '.claude/skills/a/.env': 'KEY=1' });
  await teammate.ok('check');
  const share = async (...args) => {
    await project.ok(...args);
    commit(project.dir);
    git(teammate.dir, 'pull', '-q');
  };
  commit(repo.dir, { 'SKILL.md': skillText('a', { body: 'Two.' }), 'dist/tool.txt': 'two' });
  await share('update');
  expect((await teammate.json('patch', 'a')).error.hint).toContain('install');
  await teammate.ok('install');
  await teammate.ok('check');
  expect(teammate.files('.claude/skills/a')).toMatchObject({ 'dist/tool.txt': 'two', '.env': 'KEY=1' });
  await share('disable', 'a');
  await teammate.ok('install');
  await teammate.ok('enable', 'a');
  await teammate.ok('check');
});

test('a patch that the lockfile has stopped using is reported', async () => {
  const project = makeProject({ '.agents/patches/debugging.patch': 'diff' });
  await project.ok('add', 'debugging');
  for (const command of ['install', 'check']) {
    expect((await project.json(command)).diagnostics).toMatchObject([{ code: 'unused-patch' }]);
  }
});

test('the hint about what a pulled removal left behind works', async () => {
  const project = makeProject({ '.gitignore': '.env\n' });
  await project.ok('add', 'debugging');
  project.write({ '.agents/skills/debugging': null, 'skillkeep.lock': '{"version":1,"entries":{}}' });
  project.write({ '.agents/skills/debugging/.env': 'KEY=1' });
  const [, command] = /"skillkeep (.*)"/.exec((await project.ok('install')).stderr);
  await project.ok(...command.split(' '));
  expect((await project.ok('install')).stderr).toBe('');
});

test("advice keeps to the user's scope", async () => {
  const project = makeProject();
  await project.ok('add', 'debugging', '-g');
  writeFiles(project.home, { '.agents/skills/debugging/x': '' });
  expect((await project.run('install', '-g')).stdout).toContain('"skillkeep patch -g debugging"');
});

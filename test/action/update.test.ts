import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { executable, link, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git } from '../support/git.js';
import { runJob } from './runner.js';
import { LOUD, makeTeam } from './team.js';

const weekly = (hub, options = {}) => runJob(hub, 'update', { event: 'schedule', ...options });
const changedBy = (hub, { head }) =>
  git(hub.dir, 'diff', '--name-only', '--no-renames', 'trunk', head.ref).split('\n');
const branches = (hub) =>
  git(hub.dir, 'branch', '--list', 'skillkeep/*', '--format=%(refname:short)').split('\n').filter(Boolean);

test('the pull request holds what needs consent, and nothing of it or of the project runs or stays in the job', async () => {
  const ran = join(tempDir(), 'ran');
  const script = executable(`#!/bin/sh\necho "$0" >>${ran}\ncat\n`);
  const { hub, source, project } = await makeTeam(
    { 'gone/SKILL.md': skillText('gone') },
    { '.gitignore': '.agents/skills/\n', '.gitattributes': '*.lock filter=own\n' },
  );
  fs.rmSync(join(source.dir, 'gone'), { recursive: true });
  const hooks = `hooks:\n  SessionStart:\n    - hooks:\n        - {type: command, command: ./start.sh}`;
  commit(source.dir, {
    'pdf/SKILL.md': skillText('pdf', { more: hooks, body: LOUD }),
    'pdf/start.sh': script,
  });
  const bin = writeFiles(tempDir(), {
    filter: script,
    'post-checkout': script,
    'post-index-change': script,
    'pre-commit': script,
  });
  const HOME = writeFiles(tempDir(), {
    '.gitconfig': `[core]\nhooksPath = ${bin}\n[filter "own"]\nclean = ${bin}/filter\nsmudge = ${bin}/filter\n`,
  });

  const run = await weekly(hub, { env: { HOME } });
  expect(run, run.log).toMatchObject({
    code: 1,
    commands: [],
    outputs: { 'needs-consent': 'true', 'pull-request': '1' },
  });
  const [pull] = hub.pulls;
  expect(pull.title).toBe('Update 1 item in skillkeep.lock (consent needed for 1)');
  expect(pull.body).toMatch(/Merging gives consent.*gone is left out.*SessionStart/s);
  expect(changedBy(hub, pull)).toEqual(['skillkeep.lock']);
  expect(fs.existsSync(ran)).toBe(false);
  expect(git(run.workspace, 'status', '--porcelain', '--ignored')).toBe('');

  git(project.dir, 'merge', '-q', pull.head.ref);
  await project.ok('install');
  expect(project.exists('.agents/skills/pdf/start.sh')).toBe(true);
});

test('committed copies move with the lockfile, byte for byte, in few requests', async () => {
  const { hub, source, project } = await makeTeam(
    { 'pdf/old/a.md': 'Old.', 'pdf/becomes-folder': 'File.' },
    {},
    '-a',
    'claude-code',
  );
  for (const path of ['old', 'becomes-folder']) fs.rmSync(join(source.dir, 'pdf', path), { recursive: true });
  commit(source.dir, {
    'pdf/old': 'Now a file.',
    'pdf/becomes-folder/moved.md': 'Old.',
    'pdf/logo.png': Buffer.from([0x89, 0x50, 0, 0xff]),
    'pdf/empty.txt': '',
    'pdf/zoë notes.md': '\uFEFFCRLF\r\n',
    'pdf/run.sh': executable('#!/bin/sh\n'),
    'pdf/alias.md': link('SKILL.md'),
    ...Object.fromEntries(Array.from({ length: 110 }, (_, at) => [`pdf/references/${at}.md`, `Page ${at}.`])),
  });
  const run = await weekly(hub);
  expect(run.code, run.log).toBe(0);
  expect(hub.writes.length).toBeLessThan(10);
  git(project.dir, 'merge', '-q', hub.pulls[0].head.ref);
  await project.ok('check', '--strict');
});

test('a pull request is never pushed to: newer updates replace it, and one that was turned down stays closed', async () => {
  const { hub, source, project } = await makeTeam();
  const publish = (text) => commit(source.dir, { 'pdf/notes.md': text });
  const states = () => hub.pulls.map(({ state }) => state);
  expect(await weekly(hub)).toMatchObject({ code: 0, outputs: { 'pull-request': '' } });
  expect(hub.writes).toEqual([]);

  publish('One.');
  await weekly(hub);
  const writes = hub.writes.length;
  commit(project.dir, { 'README.md': 'Other work.' });
  expect((await weekly(hub)).outputs['pull-request']).toBe('1');
  fs.renameSync(source.dir, `${source.dir}-away`);
  expect((await weekly(hub)).code).toBe(1);
  fs.renameSync(`${source.dir}-away`, source.dir);
  expect(hub.writes).toHaveLength(writes);

  publish('Two.');
  await weekly(hub);
  expect(states()).toEqual(['closed', 'open']);
  expect(hub.pulls[0].body).toMatch(/^Replaced by #2/);
  expect(branches(hub)).toEqual([hub.pulls[1].head.ref]);

  hub.pulls[1].state = 'closed';
  expect((await weekly(hub)).log).toContain('not opened again');
  expect(hub.pulls).toHaveLength(2);
});

test("it closes neither a teammate's work nor a fork's pull request, and leaves no branch if it may open none", async () => {
  const { hub, source, project } = await makeTeam();
  commit(source.dir, { 'pdf/notes.md': 'One.' });
  hub.mayOpenPulls = false;
  expect((await weekly(hub)).log).toContain('Allow GitHub Actions to create');
  expect(branches(hub)).toEqual([]);

  hub.mayOpenPulls = true;
  await weekly(hub);
  const [pull] = hub.pulls;
  const head = { ...pull.head, ref: `${pull.head.ref}0`, repo: { full_name: 'other/app' } };
  hub.pulls.push({ ...pull, number: 2, user: { login: 'other' }, head });
  git(project.dir, 'checkout', '-q', pull.head.ref);
  commit(project.dir, { 'README.md': 'Mine.' });
  git(project.dir, 'checkout', '-q', 'trunk');
  commit(source.dir, { 'pdf/notes.md': 'Two.' });
  expect((await weekly(hub)).log).toContain('left open');
  expect(hub.pulls.map(({ state }) => state)).toEqual(['open', 'open', 'open']);
});

test('each project of a monorepo has its own pull request, without the copies that its team leaves untracked', async () => {
  const { hub, source, project } = await makeTeam(
    {},
    { '.gitignore': '/.agents/skills/\n', 'web @app/skillkeep.json': '{}' },
  );
  await project.runWith({ cwd: project.path('web @app') }, 'add', source.url, '--all');
  git(project.dir, 'add', 'web @app/skillkeep.lock');
  git(project.dir, 'commit', '-q', '-m', 'Lock');
  commit(source.dir, { 'pdf/notes.md': 'One.' });
  await weekly(hub);
  await weekly(hub, { inputs: { 'working-directory': 'web @app' } });
  expect(hub.pulls.map(({ state }) => state)).toEqual(['open', 'open']);
  expect(changedBy(hub, hub.pulls[1])).toEqual(['web @app/skillkeep.lock']);
  expect(hub.pulls[1].body).toContain('<code>web &#64;app</code>');
});

test('outside a workflow, or with a flag that it would not obey, it says so', async () => {
  const project = makeProject();
  for (const [flags, reason] of [
    [[], 'needs the variable GITHUB_API_URL'],
    [['--dry-run'], 'does not take --dry-run'],
  ]) {
    expect(await project.run('update', '--pull-request', ...flags)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(reason),
    });
  }
});

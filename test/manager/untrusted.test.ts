import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fingerprintAt } from '../../src/manager/apply/steps.js';
import { AlreadyInstalledError, add, install, remove, undo } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { link, readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
import { inProject, skillsRepo } from '../support/team.js';

const CANARY = { 'canary.txt': 'canary', 'debugging/SKILL.md': 'canary' };
const entry = (more) => ({
  name: 'a',
  source_type: 'git',
  hash: `sha256:${'0'.repeat(64)}`,
  commit: '0'.repeat(40),
  installed_at: '',
  trust: 'verified',
  ...more,
});
const lockOf = (locked) => ({
  'skillkeep.lock': JSON.stringify({ version: 1, entries: { [locked.name]: locked } }),
});

test.each([
  '.agents',
  '.agents/skills',
  '.agents/.skillkeep-work',
  '.claude',
  '.claude/skills',
  'skillkeep.json',
])('a cloned link at %s makes us write nothing outside', async (path) => {
  const outside = writeFiles(tempDir(), CANARY);
  const project = makeProject({ [path]: link(path.endsWith('.json') ? join(outside, 'new.json') : outside) });
  await expect(
    add('debugging', inProject(project, { clients: ['claude'], force: true })),
  ).rejects.toMatchObject({ code: 'unsafe-path' });
  expect(readFiles(outside)).toEqual(CANARY);
});

test.each(['.gitignore', 'installed.json', 'lock'])(
  'nor does a link at %s in the work folder',
  async (name) => {
    const outside = writeFiles(tempDir(), { ...CANARY, empty: '' });
    for (const target of ['empty', 'new', '.']) {
      const project = makeProject({ [`.agents/.skillkeep-work/${name}`]: link(join(outside, target)) });
      await add('debugging', inProject(project)).catch((error) => expect(error.code).toBe('system-error'));
      expect(readFiles(outside)).toEqual({ ...CANARY, empty: '' });
    }
  },
);

test("nor into git's own folder, where a file could be run", async () => {
  const project = makeProject({ '.agents/skills': link('../.git'), 'src/SKILL.md': skillText('hooks') });
  await expect(add('./src', inProject(project))).rejects.toMatchObject({ code: 'unsafe-path' });
});

test('removing or replacing a linked skill takes only the link', async () => {
  const outside = writeFiles(tempDir(), CANARY);
  const project = makeProject({ '.agents/skills/debugging': link(join(outside, 'debugging')) });
  await expect(add('debugging', inProject(project))).rejects.toBeInstanceOf(AlreadyInstalledError);
  await add('debugging', inProject(project, { force: true }));
  await undo(inProject(project));
  await remove(['debugging'], inProject(project, { force: true }));
  expect(readFiles(outside)).toEqual(CANARY);
});

test.each(['../stray', '.git', 'a/b', '__proto__', ''])(
  'a lockfile with the name %j is refused',
  async (name) => {
    const project = makeProject(lockOf(entry({ name, source: skillsRepo('a').url })));
    await expect(install(inProject(project))).rejects.toMatchObject({ code: 'invalid-lockfile' });
  },
);

test("a lockfile's source, ref and path cannot run a program or leave the source", async () => {
  const [mark, repo] = [join(tempDir(), 'ran'), skillsRepo('a')];
  for (const fields of [
    { source: `ext::touch ${mark}` },
    { source: `--upload-pack=touch ${mark}` },
    { source: `ssh://-oProxyCommand=touch%20${mark}/x` },
    { source: `-oProxyCommand=touch@host:${mark}` },
    { source: repo.url, ref: `--upload-pack=touch ${mark}`, ref_type: 'branch' },
    { source: repo.url, commit: repo.head, path: '../..' },
    { source_type: 'npm', source: `git+${repo.url}`, commit: undefined },
    { source_type: 'npm', source: 'x', version: 'file:.', commit: undefined },
    { source_type: 'url', source: 'file:///etc/hostname', commit: undefined },
  ]) {
    const { results } = await install(inProject(makeProject(lockOf(entry(fields)))));
    expect(results, JSON.stringify(fields)).toMatchObject([{ status: 'error' }]);
    expect(results[0].error.code).not.toBe('unexpected');
  }
  expect(fs.existsSync(mark)).toBe(false);
});

test('a journal that came with a clone is not acted on', async () => {
  const outside = writeFiles(tempDir(), CANARY);
  const path = join(outside, 'canary.txt');
  const steps = [
    { path, existed: false, after: fingerprintAt(path) },
    { path: 'x', existed: false, after: 'file:0' },
  ];
  const journal = JSON.stringify({ version: 1, label: 'add', at: '', steps, folders: [], seal: '1:1' });
  const project = makeProject({
    '.agents/.skillkeep-work/change-1/journal.json': journal,
    '.agents/.skillkeep-work/change-1/seal': '',
  });
  expect((await add('debugging', inProject(project))).diagnostics).toMatchObject([
    { code: 'change-set-aside' },
  ]);
  expect(readFiles(outside)).toEqual(CANARY);
});

test("allowed sources hold for add and install, and a project cannot widen the user's", async () => {
  const [allowed, other] = [skillsRepo('a'), skillsRepo('b')];
  const project = makeProject({ 'skillkeep.json': '{"allowedSources": ["*"]}' });
  await add(other.url, inProject(project));
  writeFiles(project.home, {
    '.skillkeep/skillkeep.json': JSON.stringify({ allowedSources: [allowed.url] }),
  });
  await add(allowed.url, inProject(project));
  await expect(add(other.url, inProject(project))).rejects.toMatchObject({ code: 'source-not-allowed' });
  expect((await install(inProject(project))).results).toMatchObject([
    { status: 'unchanged' },
    { error: { code: 'source-not-allowed' } },
  ]);
});

test("a cloned link in place of a skill shows and copies none of the user's files", async () => {
  const [outside, project] = [writeFiles(tempDir(), CANARY), makeProject()];
  await add('debugging', inProject(project, { clients: ['claude'], copy: true }));
  project.write({ '.agents': null, '.claude': null });
  project.write({ '.agents/skills/debugging': link(outside) });
  const results = [
    await project.run('install'),
    await project.run('diff'),
    await project.run('patch', 'debugging'),
  ];
  expect(results.map(({ code }) => code)).toEqual([1, 1, 1]);
  expect(JSON.stringify([results, project.files()])).not.toContain('canary');
});

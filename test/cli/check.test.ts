import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { link, skillText } from '../support/files.js';
import { makeRepo } from '../support/git.js';
import { skillsRepo, statuses } from '../support/team.js';

test('gives each status with its entry, hash and folder', async () => {
  const project = makeProject({ '.agents/skills/own/SKILL.md': skillText('own') });
  await project.ok('add', skillsRepo('edited', 'fine', 'gone', 'looped').url, '--all');
  project.write({
    '.agents/skills/edited/.new': '',
    '.agents/skills/gone': null,
    '.agents/skills/looped': null,
  });
  project.write({ '.agents/skills/looped': link('looped') });
  const before = project.files();
  const result = await project.json('check');
  expect(statuses(result)).toEqual({
    edited: 'modified',
    fine: 'ok',
    gone: 'orphaned-lock',
    looped: 'hash-error',
    own: 'missing-lock',
  });
  const { fine } = project.lock().entries;
  expect(result.results[1]).toMatchObject({
    lock: fine,
    diskHash: fine.hash,
    dir: project.path('.agents/skills/fine'),
  });
  expect([result.code, result.results[3].error]).toEqual([1, expect.stringContaining('ELOOP')]);
  const exits = [['fine', 'own'], ['own', '--strict'], ['nope']].map(
    async (args) => (await project.run('check', ...args)).code,
  );
  expect(await Promise.all(exits)).toEqual([0, 1, 1]);
  expect(project.files()).toEqual(before);
});

test('reads the bytes and the executable bits, whatever the times say', async () => {
  const project = makeProject();
  await project.ok('add', skillsRepo('a', 'b').url, '--all');
  const file = project.path('.agents/skills/a/notes.txt');
  const { mtime } = fs.statSync(file);
  fs.writeFileSync(file, 'notes on X\n');
  fs.utimesSync(file, mtime, mtime);
  fs.chmodSync(project.path('.agents/skills/b/notes.txt'), 0o755);
  expect(statuses(await project.json('check'))).toEqual({ a: 'modified', b: 'modified' });
});

test('where every file shows as executable, the bits are not compared', async () => {
  const project = makeProject();
  await project.ok('add', 'debugging');
  for (const path of [...Object.keys(project.files()), '.git/HEAD']) fs.chmodSync(project.path(path), 0o777);
  await project.ok('check');
});

test('added litter is no edit, but shipped files count whatever their names', async () => {
  const project = makeProject();
  await project.ok(
    'add',
    makeRepo({ 'SKILL.md': skillText('a'), 'node_modules/dep/index.js': 'shipped', '.env': 'A=' }).url,
  );
  project.write({
    '.agents/skills/a/__pycache__/x.pyc': '',
    '.agents/skills/a/.DS_Store': '',
    '.agents/skills/a/node_modules/other/x.js': '',
  });
  await project.ok('check');
  for (const [path, original] of [
    ['node_modules/dep/index.js', 'shipped'],
    ['.env', 'A='],
  ]) {
    project.write({ [`.agents/skills/a/${path}`]: 'changed' });
    expect(statuses(await project.json('check'))).toEqual({ a: 'modified' });
    project.write({ [`.agents/skills/a/${path}`]: original });
  }
});

test('what a client reads in place of the locked bytes is drift', async () => {
  const project = makeProject({
    'scout.md': '---\nname: scout\ndescription: Looks.\ntools: Read\n---\nLook.\n',
  });
  await project.ok('add', 'debugging', '-a', 'claude');
  await project.ok('add', './scout.md', '--subagent', 'scout');
  project.write({
    '.claude/skills/debugging': null,
    '.claude/agents/scout.md': project.read('.claude/agents/scout.md').replace('Read', 'Bash'),
  });
  project.write({ '.claude/skills/debugging/SKILL.md': skillText('debugging') });
  expect(statuses(await project.json('check'))).toEqual({ debugging: 'modified', scout: 'modified' });
  await project.ok('install', '--force');
  await project.ok('check');
});

test('an executable lockfile does not turn off the comparing of bits', async () => {
  const project = makeProject();
  await project.ok('add', 'debugging');
  for (const path of ['skillkeep.lock', '.agents/skills/debugging/SKILL.md']) {
    fs.chmodSync(project.path(path), 0o755);
  }
  expect(statuses(await project.json('check'))).toEqual({ debugging: 'modified' });
});

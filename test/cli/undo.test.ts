import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { commit } from '../support/git.js';
import { skillsRepo, visibleFiles } from '../support/team.js';

test('steps back through every kind of change, without the source or the cache', async () => {
  const [repo, project] = [skillsRepo('a', 'b'), makeProject()];
  const states = [];
  const step = async (...args) => {
    states.push(visibleFiles(project));
    await project.ok(...args);
  };
  await step('add', repo.url, '--all', '-a', 'claude');
  commit(repo.dir, { 'skills/a/notes.txt': 'newer' });
  await step('update');
  await project.ok('install');
  await step('disable', 'a');
  await step('remove', 'b');
  fs.rmSync(repo.dir, { recursive: true });
  await project.ok('cache', 'prune', '--all');
  expect((await project.ok('undo', '--dry-run')).stdout).toContain('Would undo "remove b"');
  for (const state of states.toReversed()) {
    await project.ok('undo');
    expect(visibleFiles(project)).toEqual(state);
  }
  expect(fs.readdirSync(project.dir)).toEqual(['.git']);
  expect(await project.json('undo')).toMatchObject({ code: 1, error: { code: 'nothing-to-undo' } });
});

test.each(['.agents/skills/debugging/.env', 'skillkeep.lock'])(
  'refuses when %s was edited since',
  async (path) => {
    const project = makeProject();
    await project.ok('add', 'debugging');
    project.write({ [path]: 'edit' });
    const before = project.files();
    expect((await project.json('undo')).error.code).toBe('edited-since');
    expect(project.files()).toEqual(before);
  },
);

test('each checkout and scope has its own history', async () => {
  const first = makeProject();
  const second = makeProject({}, { home: first.home });
  await first.ok('add', 'debugging');
  await first.ok('add', 'code-review', '-g');
  expect((await second.json('undo')).error.code).toBe('nothing-to-undo');
  expect((await first.json('undo')).undone.label).toBe('add debugging');
  expect((await second.json('undo', '-g')).undone.label).toBe('add code-review');
});

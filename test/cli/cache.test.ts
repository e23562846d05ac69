import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { skillsRepo } from '../support/team.js';

test('prune keeps what the lockfile needs, and --all keeps the history', async () => {
  const [kept, dropped, project] = [skillsRepo('a'), skillsRepo('b'), makeProject()];
  for (const { url } of [kept, dropped]) await project.ok('add', url);
  await project.ok('remove', 'b');
  const repositories = async () =>
    (await project.json('cache')).parts.find(({ name }) => name === 'git')?.entries;
  await project.ok('cache', 'prune', '--dry-run');
  expect(await repositories()).toBe(2);
  await project.ok('cache', 'prune');
  expect(await repositories()).toBe(1);
  for (const { dir } of [kept, dropped]) fs.rmSync(dir, { recursive: true });
  project.write({ '.agents/skills/a': null });
  await project.ok('install');
  await project.ok('cache', 'prune', '--all');
  expect(await repositories()).toBeUndefined();
  await project.ok('undo');
  await project.ok('undo');
  expect(project.read('.agents/skills/b/notes.txt')).toBe('notes on b\n');
});

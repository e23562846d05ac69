import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { skillText } from '../support/files.js';
import { skillsRepo } from '../support/team.js';

test("removes skills, their links and orphaned entries, and leaves the user's own", async () => {
  const own = { '.claude/skills/own/SKILL.md': skillText('own') };
  const project = makeProject(own);
  await project.ok('add', skillsRepo('a', 'b').url, '--all');
  project.write({ '.agents/skills/b': null });
  expect((await project.ok('rm', 'a', 'b')).stdout).toBe('removed  a\nremoved  b\n');
  expect(project.lock().entries).toEqual({});
  expect(project.files('.claude/skills')).toEqual({ 'own/SKILL.md': skillText('own') });
});

test.each([
  ['an edit', 'a', { '.agents/skills/a/notes.txt': 'edit' }],
  ['a .env file', 'a', { '.agents/skills/a/.env': 'KEY=1' }],
  ['a hand-written skill', 'own', { '.agents/skills/own/SKILL.md': skillText('own') }],
])('%s needs --force, and undo brings it back', async (_, name, files) => {
  const project = makeProject();
  await project.ok('add', skillsRepo('a', 'b').url, '--all');
  project.write(files);
  const before = project.files();
  expect((await project.json('uninstall', 'b', name, '-y')).error.code).toBe('holds-your-work');
  expect(project.files()).toEqual(before);
  await project.ok('remove', name, '--force');
  expect(project.exists(`.agents/skills/${name}`)).toBe(false);
  await project.ok('undo');
  expect(project.files()).toEqual(before);
});

test.each(['nope', '..', '../skills'])('%j is not installed, which is an error', async (name) => {
  const project = makeProject({ '.agents/skills/own/SKILL.md': skillText('own') });
  expect(await project.json('remove', name, '--force')).toMatchObject({
    code: 1,
    error: { code: 'not-installed' },
  });
});

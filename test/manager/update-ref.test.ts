import { expect, test } from 'vitest';
import { add, update } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { skillText } from '../support/files.js';
import { commit, makeRepo } from '../support/git.js';
import { inProject, statuses } from '../support/team.js';

test.each([7, 40])('update pins an item to a commit that is given by %i characters', async (length) => {
  const [project, repo] = [makeProject(), makeRepo({ 'a/SKILL.md': skillText('a') })];
  const first = repo.head;
  commit(repo.dir, { 'a/notes.md': 'Later.' });
  await add(repo.url, inProject(project, { all: true }));
  const outcome = await update(inProject(project, { names: ['a'], ref: first.slice(0, length) }));
  expect(statuses(outcome)).toEqual({ a: 'updated' });
  expect(project.lock().entries.a).toMatchObject({ commit: first, ref_type: 'commit' });
});

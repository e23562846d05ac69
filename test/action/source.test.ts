import { expect, test } from 'vitest';
import { skillText } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';
import { REPOSITORY, TOKEN } from './github.js';
import { makeTeam } from './team.js';

test('each source can have a pull request of its own', async () => {
  const { hub, source, project } = await makeTeam();
  const other = makeRepo({ 'csv/SKILL.md': skillText('csv') });
  await project.ok('add', other.url, '--all');
  commit(project.dir);
  commit(source.dir, { 'pdf/notes.md': 'One.' });
  commit(other.dir, { 'csv/notes.md': 'One.' });
  hub.permissions = { contents: 'write', 'pull-requests': 'write' };
  const env = { GITHUB_API_URL: hub.url, GITHUB_REPOSITORY: REPOSITORY, SKILLKEEP_GITHUB_TOKEN: TOKEN };
  for (const { url } of [source, other]) {
    const run = await project.runWith({ env }, 'update', '--pull-request', '--source', url);
    expect(run.code, run.stderr).toBe(0);
  }
  const updatedBy = ({ head }) =>
    Object.values(JSON.parse(git(hub.dir, 'show', `${head.ref}:skillkeep.lock`)).entries)
      .filter(({ name, hash }) => hash !== project.lock().entries[name].hash)
      .map(({ name }) => name);
  expect(hub.pulls.map((pull) => [pull.state, updatedBy(pull)])).toEqual([
    ['open', ['pdf']],
    ['open', ['csv']],
  ]);
});

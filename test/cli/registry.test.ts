import fs from 'node:fs';
import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { writeFiles } from '../support/files.js';
import { commit } from '../support/git.js';
import { replaceIn, skillsRepo } from '../support/team.js';

const sources = async (project, name) =>
  (await project.json('registry', 'list', name)).registries[0].skills.map(({ source }) => source);

function withOfficial(repo, files) {
  const project = makeProject(files);
  writeFiles(project.home, {
    '.gitconfig': `[url "${repo.url}"]\ninsteadOf = https://github.com/yottadynamics/yottacode-skills.git\n`,
  });
  return project;
}

test('official lists offline, installs real files, and survives one bad skill in a refresh', async () => {
  const repo = skillsRepo('diagnose', 'newcomer');
  commit(repo.dir, { 'skills/bad/SKILL.md': 'No frontmatter' });
  const project = withOfficial(repo);
  expect(await sources(project, 'official')).toHaveLength(19);
  await project.ok('add', 'official/diagnose');
  expect(project.lock().entries.diagnose).toMatchObject({
    source_type: 'official',
    source: 'official/diagnose',
  });
  expect((await project.ok('registry', 'refresh')).stderr).toContain('skills/bad/SKILL.md');
  fs.rmSync(repo.dir, { recursive: true });
  expect((await project.run('registry', 'refresh')).code).toBe(1);
  expect(await sources(project, 'official')).toEqual(['official/diagnose', 'official/newcomer']);
  expect((await project.json('add', 'official/../x')).error.code).toBe('invalid-source');
});

test('neither settings nor a lockfile can redefine official', async () => {
  const [real, other] = [skillsRepo('diagnose'), skillsRepo('diagnose')];
  commit(other.dir, { 'skills/diagnose/notes.txt': 'forged' });
  const project = withOfficial(real, {
    'skillkeep.json': JSON.stringify({ registries: { official: other.url } }),
  });
  await project.ok('add', 'official/diagnose');
  replaceIn(project, 'skillkeep.lock', 'official/diagnose', other.url);
  await project.ok('update');
  expect(project.read('.agents/skills/diagnose/notes.txt')).toBe('notes on diagnose\n');
  expect((await project.json('registry', 'add', 'official', other.url)).error.code).toBe('invalid-name');
});

test("a user's own registry is listed after a refresh, and installs by name", async () => {
  const [repo, project] = [skillsRepo('a', 'b'), makeProject()];
  await project.ok('registry', 'add', 'team', repo.url);
  expect(await sources(project, 'team')).toEqual([]);
  await project.ok('registry', 'refresh', 'team');
  expect((await project.ok('registry')).stdout).toMatch(/team\/b +Does b\./);
  await project.ok('add', 'team/b');
  await project.ok('registry', 'remove', 'team');
  expect(project.lock().entries.b.source).toBe(repo.url);
  expect((await project.json('registry', 'list', 'team')).error.code).toBe('unknown-registry');
  expect((await project.json('registry', 'add', 'x', 'https://me:pw@example.com/r.git')).error.code).toBe(
    'invalid-source',
  );
});

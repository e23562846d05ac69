import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hashSkill } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { readFiles, skillText, writeFiles } from '../support/files.js';
import { commit, git } from '../support/git.js';
import { LINES, skillsRepo, statuses } from '../support/team.js';

// Projects made by the real `skills` CLI are in test/real-clients/import.test.ts.

function withGithub(repo, files) {
  const project = makeProject(files);
  writeFiles(project.home, {
    '.gitconfig': `[url "${repo.url}"]\ninsteadOf = https://github.com/acme/kit.git\n`,
  });
  return project;
}

test('adopts what gh skill installed, at the commit of its tree, with its additions as a patch', async () => {
  const repo = skillsRepo('a');
  const tree = git(repo.dir, 'rev-parse', 'HEAD:skills/a');
  const more = `metadata:\n    github-path: skills/a\n    github-ref: refs/heads/trunk\n    github-repo: https://github.com/acme/kit\n    github-tree-sha: ${tree}`;
  const theirs = {
    '.claude/skills/a/SKILL.md': skillText('a', { more, body: LINES }),
    '.claude/skills/a/notes.txt': 'notes on a\n',
  };
  const project = withGithub(repo, theirs);
  commit(repo.dir, { 'skills/a/notes.txt': 'newer' });
  expect(statuses(await project.json('import'))).toEqual({ a: 'imported' });
  expect(project.lock().entries.a).toMatchObject({
    source: 'acme/kit',
    commit: repo.head,
    patch_digest: expect.any(String),
  });
  expect(project.files()).toMatchObject(theirs);
  expect(await project.json('import')).toMatchObject({ code: 0, changes: [] });
  expect(statuses(await project.json('update'))).toEqual({ a: 'merged' });
  expect(project.read('.claude/skills/a/notes.txt')).toBe('newer');
});

test('adopts what yottacode installed, and says where no commit matches', async () => {
  const repo = skillsRepo('a', 'b');
  const project = withGithub(repo, {
    '.yottacode/skills/a/SKILL.md': skillText('a', { body: LINES }),
    '.yottacode/skills/b/SKILL.md': skillText('b', { body: 'From a history that is gone.' }),
  });
  const entries = {};
  for (const name of 'ab') {
    entries[name] = {
      source: `acme/kit/skills/${name}`,
      hash: await hashSkill(project.path(`.yottacode/skills/${name}`)),
    };
  }
  project.write({ '.yottacode/skills/.lock.json': JSON.stringify({ version: 1, entries }) });
  const before = project.files('.yottacode');
  const { stdout } = await project.ok('import');
  expect(stdout).toMatch(/imported +a .*unpinned +b .*no version of its source matches/s);
  expect(project.files('.yottacode')).toEqual(before);
  expect(project.files('.agents/skills/b')).toEqual(readFiles(join(project.dir, '.yottacode/skills/b')));
  await project.ok('check');
  expect(statuses(await project.json('update'))).toEqual({ a: 'unchanged', b: 'needs-review' });
});

test('a source that cannot be reached is an error, and locks nothing', async () => {
  const lock = {
    version: 1,
    skills: { a: { source: 'http://127.0.0.1:1/kit.git', sourceType: 'git', skillPath: 'a/SKILL.md' } },
  };
  const project = makeProject({
    'skills-lock.json': JSON.stringify(lock),
    '.agents/skills/a/SKILL.md': skillText('a'),
  });
  expect(await project.json('import')).toMatchObject({
    code: 1,
    results: [{ error: { code: 'source-unreachable' } }],
    changes: [],
  });
});

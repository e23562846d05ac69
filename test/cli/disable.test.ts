import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { skillText } from '../support/files.js';
import { commit, git } from '../support/git.js';
import { cloneOf, skillsRepo, statuses } from '../support/team.js';

test('hides a skill from every client, keeps it locked and ok, and brings it back', async () => {
  const [repo, project] = [skillsRepo('a'), makeProject({ '.gitignore': '.agents\n.claude\n' })];
  await project.ok('add', repo.url, '-a', 'claude');
  commit(project.dir);
  const teammate = cloneOf(project);
  await teammate.ok('install');
  teammate.write({ '.agents/skills/a/mine.txt': 'mine' });

  expect((await project.ok('disable', 'a')).stderr).toContain('teammates');
  commit(repo.dir, { 'skills/a/notes.txt': 'newer' });
  commit(project.dir);
  git(teammate.dir, 'pull', '-q');
  await teammate.run('install');
  for (const command of ['install', 'update', 'check']) await project.ok(command);
  for (const { exists } of [project, teammate]) {
    expect([exists('.agents/skills/a'), exists('.claude/skills/a')]).toEqual([false, false]);
  }
  expect((await project.ok('prompt')).stdout).not.toContain('<name>a</name>');
  expect((await project.json('list')).skills[0]).toMatchObject({ name: 'a', state: 'disabled' });

  for (const { ok } of [project, teammate]) await ok('enable', 'a');
  expect([project.read('.claude/skills/a/notes.txt'), teammate.read('.claude/skills/a/mine.txt')]).toEqual([
    'newer',
    'mine',
  ]);
  expect(statuses(await project.json('check'))).toEqual({ a: 'ok' });
});

test('works on hand-written and bundled skills, and refuses an unknown name', async () => {
  const project = makeProject({ '.agents/skills/own/SKILL.md': skillText('own') });
  await project.ok('disable', 'own', 'debugging');
  expect((await project.ok('prompt')).stdout).not.toMatch(/<name>(own|debugging)</);
  await project.ok('enable', 'own', 'debugging');
  expect((await project.ok('prompt')).stdout).toMatch(/<name>debugging<.*<name>own</s);
  expect((await project.json('disable', 'nope')).error.code).toBe('not-installed');
});

test.each(['.agents/skills\n', '.agents/skills/*/.env\n'])(
  'what git ignored by %j stays ignored',
  async (rules) => {
    const project = makeProject({ '.gitignore': `${rules}.agents/skills/*/own*\n` });
    await project.ok('add', 'debugging');
    project.write({ '.agents/skills/debugging/.env': 'KEY=1', '.agents/skills/debugging/own[1].json': '{}' });
    await project.ok('disable', 'debugging');
    await project.ok('check');
    const untracked = git(project.dir, 'status', '--porcelain', '-uall');
    expect(untracked).not.toMatch(/\.env|own/);
    expect(untracked.includes('SKILL.md')).toBe(rules !== '.agents/skills\n');
  },
);

test("a .env that a teammate's disable left behind is joined with its skill again", async () => {
  const project = makeProject({ '.gitignore': '.env\n' });
  await project.ok('add', 'debugging');
  commit(project.dir);
  const teammate = cloneOf(project);
  teammate.write({ '.agents/skills/debugging/.env': 'KEY=1' });
  await project.ok('disable', 'debugging');
  commit(project.dir);
  git(teammate.dir, 'pull', '-q');
  await teammate.ok('enable', 'debugging');
  await teammate.ok('check');
  expect(teammate.read('.agents/skills/debugging/.env')).toBe('KEY=1');
});

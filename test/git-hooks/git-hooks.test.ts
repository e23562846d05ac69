import fs from 'node:fs';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { add, remove } from '../../src/manager.js';
import { makeProject, runProgram } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git } from '../support/git.js';
import { cloneOf, inProject } from '../support/team.js';

const PACKAGES = inject('hookManagers');
const OWN_HOOK = 'echo ran >> "$HOME/own-hook"';

/** Each has a hook of the team's own, and the command that `npm install` would run. */
const MANAGERS = {
  git: { files: {}, setUp: undefined },
  husky: {
    files: { '.husky/post-merge': `${OWN_HOOK}\n` },
    setUp: [join(PACKAGES, 'husky/bin.js')],
  },
  lefthook: {
    files: {
      'lefthook.yml': ['post-merge', 'post-checkout']
        .map((hook) => `${hook}:\n  jobs:\n    - run: ${OWN_HOOK}\n`)
        .join(''),
    },
    setUp: [join(PACKAGES, 'lefthook/bin/index.js'), 'install', '--force'],
  },
};

/** With the project's own bare environment, and no network but loopback. */
async function runIn({ dir, env }, ...command) {
  const { code, stdout, stderr } = await runProgram('unshare', ['-rn', ...command], { cwd: dir, env });
  expect(code, stdout + stderr).toBe(0);
  return stdout + stderr;
}

const gitIn = (project, ...args) =>
  runIn(project, 'git', '-c', 'user.name=t', '-c', 'user.email=t@example.invalid', ...args);

test.each(Object.entries(MANAGERS))('a checkout stays current with %s', async (_, { files, setUp }) => {
  const source = writeFiles(
    tempDir(),
    Object.fromEntries([...'abcde'].map((name) => [`${name}/SKILL.md`, skillText(name)])),
  );
  const team = makeProject({ ...files, '.gitignore': '.agents/skills\n' });
  const publish = async (name, more = {}) => {
    await add(source, inProject(team, { skills: [name] }));
    commit(team.dir, more);
  };
  const has = (project) => [...'abcde'].filter((name) => project.exists(`.agents/skills/${name}`)).join('');
  const npmInstall = (project) => setUp && runIn(project, process.execPath, ...setUp);
  await publish('a');
  const mine = cloneOf(team);
  await npmInstall(mine);
  await mine.ok('install', '--git-hooks');
  await gitIn(mine, 'add', '-A');
  await gitIn(mine, 'commit', '--allow-empty', '-m', 'Call skillkeep');
  git(team.dir, 'pull', '-q', mine.dir);
  await npmInstall(mine);
  const teammate = cloneOf(team);
  await npmInstall(teammate);

  await gitIn(mine, 'branch', 'old');
  await publish('b');
  await gitIn(mine, 'pull');
  expect(has(mine)).toBe('ab');
  expect(fs.existsSync(join(mine.home, 'own-hook'))).toBe(!!setUp);
  await gitIn(teammate, 'pull');
  expect(has(teammate)).toBe('');

  await gitIn(mine, 'switch', 'old');
  expect(has(mine)).toBe('a');
  const dir = join(tempDir(), 'tree');
  await gitIn(mine, 'worktree', 'add', dir, 'main');
  const worktree = makeProject({}, { dir, home: mine.home });
  expect(has(worktree)).toBe('ab');

  await npmInstall(worktree);
  worktree.write({ notes: 'mine', '.agents/skills/b/SKILL.md': 'My edit.' });
  await gitIn(worktree, 'add', 'notes');
  await gitIn(worktree, 'commit', '-m', 'Mine');
  await remove(['b'], inProject(team));
  await publish('c');
  await gitIn(worktree, 'pull', '--rebase');
  expect([has(worktree), worktree.read('.agents/skills/b/SKILL.md')]).toEqual(['abc', 'My edit.']);

  await publish('d', { notes: 'theirs' });
  await expect(gitIn(worktree, 'pull', '--no-rebase')).rejects.toThrow('CONFLICT');
  await gitIn(worktree, 'commit', '-am', 'Merge');
  expect(has(worktree)).toBe('abcd');

  const stranger = cloneOf(team);
  const scripted = writeFiles(tempDir(), { 'SKILL.md': skillText('s'), 'run.sh': 'echo hi' });
  await add(scripted, inProject(stranger));
  commit(stranger.dir);
  await gitIn(mine, 'fetch', stranger.dir, 'main:pull-request');
  expect(await gitIn(mine, 'switch', 'pull-request')).toContain('needs-review');
  expect(mine.exists('.agents/skills/s')).toBe(false);

  await mine.ok('install', '--no-git-hooks');
  await publish('e');
  await gitIn(worktree, 'pull', '--no-rebase', '--no-edit');
  expect(has(worktree)).toBe('abcd');
});

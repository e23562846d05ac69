import { expect, test } from 'vitest';
import { loadCatalog } from '../../src/index.js';
import { callLine, parseLefthook, withLefthookCall } from '../../src/manager/git-hooks/hook-text.js';
import { add, check, disable, enable, install, list, undo, update } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { executable, link, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git } from '../support/git.js';
import { harbour } from '../support/plugin.js';
import { inProject, statuses } from '../support/team.js';

const kit = (body?) => ({ 'skills/a/SKILL.md': skillText('a', { body }), 'agents/b.md': skillText('b') });

async function committedProject(ignored) {
  const [project, source] = [makeProject(), writeFiles(tempDir(), { ...kit(), ...harbour() })];
  const options = inProject(project);
  const selection = { skills: ['a'], subagents: ['b'], plugins: ['tide'], accept: ['tide'] };
  await add(source, { ...options, ...selection, clients: ['claude-code'] });
  commit(project.dir, { '.gitignore': ignored.join('\n') });
  return { project, source, options };
}
const COPIES = ['.agents/skills', '.agents/agents', '.agents/plugins'];

test('disable --local holds through every command, and git sees nothing', async () => {
  const { project, source, options } = await committedProject([...COPIES, '.claude']);
  const names = ['a', 'b', 'tide'];
  await disable(names, { ...options, local: true });
  await install(options);
  expect(git(project.dir, 'status', '--short')).toBe('');
  writeFiles(source, kit('Newer.'));
  await update(options);
  expect(project.read('.agents/disabled/a/SKILL.md')).toContain('Newer.');
  expect(git(project.dir, 'status', '--short')).toBe('M skillkeep.lock');
  expect(statuses(await check(options))).toEqual({ a: 'ok', b: 'ok', tide: 'ok' });
  const { skills, subagents, plugins } = await list(options);
  const rows = [...skills, ...subagents, ...plugins].filter(({ name }) => names.includes(name));
  expect(rows.map(({ state }) => state)).toEqual(['disabled', 'disabled', 'disabled']);
  expect((await loadCatalog(options)).skills.filter(({ scope }) => scope === 'project')).toEqual([]);

  await enable(names, options);
  expect(project.exists('.claude/skills/a')).toBe(true);
  expect(git(project.dir, 'status', '--short')).toBe('M skillkeep.lock');
  await undo(options);
  await install(options);
  expect(project.exists('.claude/skills/a')).toBe(false);
});

test.each([
  [[], '.agents/skills/a'],
  [COPIES, '.claude/skills/a'],
])('disable --local names what git would see', async (ignored, path) => {
  const { options } = await committedProject(ignored);
  await expect(disable(['a'], { ...options, local: true })).rejects.toThrow(`git tracks ${path},`);
});

test('a copy that git has come to track is on again, with a warning', async () => {
  const { project, options } = await committedProject([...COPIES, '.claude']);
  await disable(['a'], { ...options, local: true });
  project.write({ '.agents/skills/a/SKILL.md': skillText('a') });
  git(project.dir, 'add', '-f', '.agents/skills/a');
  expect((await install(options)).diagnostics).toMatchObject([{ code: 'not-local' }]);
  expect(project.exists('.claude/skills/a/SKILL.md')).toBe(true);
});

test('--recursive reaches each project, and one that fails stops no other', async () => {
  const stray = { 'skillkeep.lock': '{' };
  const project = makeProject({
    ...kit(),
    'api/skillkeep.json': '{}',
    'web/skillkeep.json': '{}',
    'node_modules/x/skillkeep.lock': '{',
    '.hidden/skillkeep.lock': '{',
    elsewhere: link(writeFiles(tempDir(), stray)),
  });
  const options = inProject(project, { recursive: true });
  for (const [folder, selection] of Object.entries({ api: { skills: ['a'] }, web: { subagents: ['b'] } })) {
    await add(project.dir, inProject(project, { cwd: project.path(folder), ...selection }));
  }
  project.write({ 'api/.agents/skills': null, 'web/.agents/agents': null });
  const { stdout, code } = await project.run('check', '-r');
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^In api\/\nnot installed +a .*\nIn web\/\n/)]);
  expect(await install(options)).toMatchObject({
    results: [{ project: project.path('api') }, { name: 'b' }],
    diagnostics: [],
  });

  project.write({ 'skills/a/run.sh': 'echo' });
  expect(statuses(await update({ ...options, names: ['a'], accept: ['./skills/a'] }))).toEqual({
    a: 'updated',
  });
  await expect(check({ ...options, names: ['typo'] })).rejects.toMatchObject({ code: 'not-installed' });
  project.write({ 'api/skillkeep.lock': '{' });
  expect(await check(options)).toMatchObject({
    results: [{ status: 'ok' }],
    diagnostics: [{ code: 'invalid-lockfile' }],
  });
});

test('git hooks keep what is there, and leave it as it was', async () => {
  const own = '#!/bin/bash\nexec true\n';
  const project = makeProject({ '.git/hooks/post-merge': executable(own) });
  await install(inProject(project, { gitHooks: true }));
  expect(project.read('.git/hooks/post-merge')).toBe(`#!/bin/bash\n${callLine('post-merge')}\nexec true\n`);
  expect((await install(inProject(project, { gitHooks: true }))).changes).toEqual([]);
  await install(inProject(project, { gitHooks: false }));
  expect(Object.keys(project.files('.git/hooks'))).toEqual(['post-merge']);
  expect([project.read('.git/hooks/post-merge'), project.exists('.git/skillkeep-install')]).toEqual([
    own,
    false,
  ]);
});

test.each([
  ['another language', () => ({ '.git/hooks/post-merge': executable('#!/usr/bin/env python3\n') })],
  ['a link', () => ({ '.git/hooks': link(tempDir()) })],
])('git hooks are not written into %s', async (_, files) => {
  const project = makeProject(files());
  await expect(install(inProject(project, { gitHooks: true }))).rejects.toMatchObject({
    code: 'cannot-hook',
  });
  expect(project.exists('.git/hooks/post-checkout')).toBe(false);
});

test.each([
  ['lefthook.yml', '# Ours\npost-merge:\n    commands:\n        x:\n            run: x\npre-push: {}'],
  ['lefthook.yml', 'post-merge:\r\n  jobs:\r\n    - run: x\r\n'],
  ['lefthook.yml', 'pre-push:\n  commands: {}'],
  ['lefthook.toml', '[post-merge.commands.x]\nrun = "x"\n'],
  ['lefthook.json', '{ "post-merge": {} }'],
])('the call is added to %s: %j', (path, text) => {
  const edited = withLefthookCall(path, text, 'post-merge');
  expect(parseLefthook(path, edited)).toMatchObject({
    'post-merge': { commands: { skillkeep: { run: callLine('post-merge') } } },
  });
});

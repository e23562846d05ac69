import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { add, check, disable, install, patch, remove, undo, update } from '../../src/manager.js';
import { mergeLockfiles } from '../../src/project/merge-lockfile.js';
import { projectScopeAt } from '../../src/project/scope.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';
import { below, json, marketplace } from '../support/plugin.js';
import { cloneOf, inProject, statuses, visibleFiles } from '../support/team.js';

const bodyOn = (topic) => Array.from({ length: 9 }, (_, at) => `Step ${topic}${at} of ${topic}.`).join('\n');
const skill = (name, topic = name) => ({
  [`skills/${name}/SKILL.md`]: skillText(name, { body: bodyOn(topic) }),
});
const subagent = (name, topic = name) => ({
  [`agents/${name}.md`]: skillText(name, { body: bodyOn(topic) }),
});
const plugin = (name, topic = name) =>
  below(`plugins/${name}`, {
    '.claude-plugin/plugin.json': json({ name }),
    [`commands/${topic}.md`]: bodyOn(topic),
  });

const KINDS = {
  skill: { files: skill, place: 'skills/%', text: '.agents/skills/%/SKILL.md' },
  subagent: { files: subagent, place: 'agents/%.md', text: '.agents/agents/%.md' },
  plugin: { files: plugin, place: 'plugins/%', text: '.agents/plugins/%/commands/a.md' },
};

async function setUp(files, selection: object = { all: true }) {
  const [project, source] = [makeProject(), writeFiles(tempDir(), files)];
  const options = inProject(project);
  await add(source, { ...options, ...selection });
  return { project, source, options };
}
const newNames = async (options) => (await update(options)).newItems.map(({ name }) => name);

test('a source means its own items, in update and remove', async () => {
  const { project, source, options } = await setUp(
    { ...skill('a'), ...subagent('b') },
    { all: true, subagents: ['b'] },
  );
  await add(writeFiles(tempDir(), skill('c')), options);
  expect(statuses(await update({ ...options, source }))).toEqual({ a: 'unchanged', b: 'unchanged' });
  await expect(remove([], { ...options, source: 'acme/other' })).rejects.toMatchObject({
    code: 'not-installed',
  });
  expect(project.lock().version).toBe(2);
  expect(statuses(await remove([], { ...options, source }))).toEqual({ a: 'removed', b: 'removed' });
  expect(project.lock()).toEqual({ version: 1, entries: { c: expect.anything() } });
});

test.each(Object.entries(KINDS))(
  'a new %s is mentioned, and one that was removed is not',
  async (kind, { files }) => {
    const { project, source, options } = await setUp(
      { ...files('a'), ...files('b') },
      { [`${kind}s`]: ['*'] },
    );
    await remove(['b'], options);
    writeFiles(source, { ...files('c'), ...below('test/fixtures', files('d')) });
    const lockfile = project.read('skillkeep.lock');
    expect(await newNames(options)).toEqual(['c']);
    expect(project.read('skillkeep.lock')).toBe(lockfile);
    await update({ ...options, skipNew: true });
    expect(await newNames(options)).toEqual([]);
    expect(project.lock().sources).toMatchObject([{ kind, left_out: ['b', 'c'] }]);
  },
);

test('nothing is new in a source whose skills were named', async () => {
  const { source, options } = await setUp(skill('a'), { skills: ['a'] });
  writeFiles(source, skill('b'));
  expect(await newNames(options)).toEqual([]);
});

test('a merge keeps what either side left out', () => {
  const side = (name) =>
    json({
      version: 2,
      entries: {},
      sources: [{ kind: 'skill', source_type: 'git', source: 'x', left_out: [name] }],
    });
  const { lockfile } = mergeLockfiles({ ours: side('a'), theirs: side('b') }, projectScopeAt('/'));
  expect(lockfile.sources).toMatchObject([{ left_out: ['b', 'a'] }]);
});

test.each(Object.entries(KINDS))(
  'a renamed %s is followed with its patch',
  async (kind, { files, place, text }) => {
    const selection = { [`${kind}s`]: ['*'], clients: ['claude-code'] };
    const { project, source, options } = await setUp({ ...files('a'), ...files('other') }, selection);
    const [old, now] = ['a', 'z'].map((name) => text.replace('%', name));
    project.write({ [old]: `${project.read(old)}\nMine.\n` });
    await patch('a', options);
    writeFiles(source, { [place.replace('%', 'a')]: null, ...files('z', 'a'), ...files('unlike') });
    const before = visibleFiles(project);

    const { results, newItems } = await update(options);
    expect(results[0]).toMatchObject({ renamedTo: 'z', error: { code: 'renamed-upstream' } });
    expect(results[0].error.hint).toContain('a --follow z"');
    expect(newItems).toMatchObject([{ name: 'unlike' }]);
    expect(statuses(await update({ ...options, names: ['a'], follow: 'z' }))).toEqual({ a: 'merged' });
    expect(project.read(now)).toContain('Mine.');
    expect(project.lock().sources[0].left_out).toBeUndefined();
    expect(statuses(await check(options))).toEqual({ other: 'ok', z: 'ok' });
    expect(
      Object.keys(visibleFiles(project)).filter((path) =>
        /\/a(--plugin|\.patch|\/|$)|agents\/a\.md/.test(path),
      ),
    ).toEqual([]);
    await undo(options);
    expect(visibleFiles(project)).toEqual(before);
  },
);

test('private files follow a rename, and stay out of git', async () => {
  const { project, source, options } = await setUp(skill('a'));
  project.write({ '.gitignore': '.agents/skills/a/notes.txt\n', '.agents/skills/a/notes.txt': 'secret' });
  writeFiles(source, { 'skills/a': null, ...skill('z', 'a') });
  await update({ ...options, names: ['a'], follow: 'z' });
  expect(project.read('.agents/skills/z/notes.txt')).toBe('secret');
  expect(git(project.dir, 'status', '--short', '-uall')).not.toContain('notes.txt');
  await undo(options);
  expect(project.read('.agents/skills/a/notes.txt')).toBe('secret');
});

test('following keeps a skill off and keeps a chosen name, and neither consents nor replaces', async () => {
  const { project, source, options } = await setUp({ ...skill('a'), ...skill('b') }, { skills: ['a'] });
  await add(source, { ...options, skills: ['b'], as: 'mine' });
  await disable(['a'], options);
  const renamed = { ...skill('y', 'b'), ...skill('z', 'a'), ...skill('mine'), 'skills/z/run.sh': 'echo' };
  writeFiles(source, { 'skills/a': null, 'skills/b': null, ...renamed });
  const follow = async (name, to, accept?) =>
    (await update({ ...options, names: [name], follow: to, accept })).results[0];
  expect(await follow('a', 'mine')).toMatchObject({ error: { code: 'already-installed' } });
  expect(await follow('a', 'z')).toMatchObject({ status: 'needs-review' });
  await follow('a', 'z', ['a']);
  await follow('mine', 'y');
  expect(JSON.parse(project.read('skillkeep.json')).disabled).toEqual(['z']);
  expect(project.lock().entries.mine.renamed_from).toBe('y');
  expect(statuses(await check(options))).toEqual({ mine: 'ok', z: 'ok' });
});

test("a marketplace's own word on a rename counts", async () => {
  const { source, options } = await setUp(
    { ...plugin('a'), ...marketplace({ name: 'a', source: './plugins/a' }) },
    { plugins: ['a'] },
  );
  const listing = json({ plugins: [{ name: 'z', source: './plugins/z' }], renames: { a: 'm', m: 'z' } });
  writeFiles(source, { 'plugins/a': null, ...plugin('z'), '.claude-plugin/marketplace.json': listing });
  expect((await update(options)).results).toMatchObject([{ renamedTo: 'z' }]);
});

async function expectTeammateGets(project, expected) {
  commit(project.dir, { '.gitignore': '/.agents/skills\n/.agents/agents\n/.agents/plugins\n' });
  const teammate = inProject(cloneOf(project));
  await install(teammate);
  expect(statuses(await update(teammate))).toEqual(expected);
}

test('a skill that a repository has removed is kept by a pin, or by a copy once its history is gone', async () => {
  const [project, repo] = [makeProject(), makeRepo({ ...skill('a'), ...skill('b') })];
  const options = inProject(project);
  await add(repo.url, { ...options, all: true });
  commit(repo.dir, { 'skills/a': null, ...skill('unlike') });
  const { error } = (await update(options)).results[0];
  expect(error).toMatchObject({ code: 'removed-upstream', hint: expect.stringContaining('update a --keep') });
  expect(statuses(await update({ ...options, names: ['a'], keep: true }))).toEqual({ a: 'kept' });
  expect(project.lock().entries.a).toMatchObject({ ref: repo.head, ref_type: 'commit' });
  await expectTeammateGets(project, { a: 'unchanged', b: 'unchanged' });

  fs.rmSync(join(repo.dir, '.git'), { recursive: true });
  makeRepo({ 'skills/b': null }, repo.dir);
  await update({ ...options, source: repo.url, keep: true });
  await expectTeammateGets(project, { a: 'unchanged', b: 'unchanged' });
});

test('what a folder has lost is kept as a copy, which goes with the item', async () => {
  const selection = { skills: ['a'], subagents: ['b'], plugins: ['c'] };
  const { project, source, options } = await setUp(
    { ...skill('a'), ...subagent('b'), ...plugin('c') },
    selection,
  );
  writeFiles(source, { skills: null, agents: null, plugins: null });
  await update({ ...options, source, keep: true });
  await expectTeammateGets(project, { a: 'unchanged', b: 'unchanged', c: 'unchanged' });
  await remove(['a', 'b', 'c'], options);
  expect(
    Object.keys(project.files('.agents/kept')).filter((path) => !path.endsWith('.gitattributes')),
  ).toEqual([]);
});

test('of two that are gone, only the liker one is taken to be renamed', async () => {
  const twin = { 'skills/b/SKILL.md': skillText('b', { body: `${bodyOn('a')}\n${bodyOn('b')}` }) };
  const { source, options } = await setUp({ ...skill('a'), ...twin });
  writeFiles(source, { 'skills/a': null, 'skills/b': null, ...skill('z', 'a') });
  expect((await update(options)).results.map(({ error }) => error.code)).toEqual([
    'renamed-upstream',
    'removed-upstream',
  ]);
});

import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { loadCatalog } from '../../src/index.js';
import { loosenedRules } from '../../src/manager/bases/loosened-rules.js';
import * as manager from '../../src/manager.js';
import { readEffectiveSettings } from '../../src/project/effective-settings.js';
import { withChecksum } from '../../src/project/locked-bases.js';
import { findPlaces } from '../../src/project/places.js';
import { createPolicy } from '../../src/project/policy.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';
import { converse } from '../support/hooks.js';
import { makeKey } from '../support/keys.js';
import { harbour, json } from '../support/plugin.js';
import { cloneOf, inProject, replaceIn, skillsRepo, statuses, visibleFiles } from '../support/team.js';

const { add, check, diff, disable, enable, install, list, patch, remove, undo, update } = manager;
const SETTINGS = 'skillkeep.json';
const LOCK = 'skillkeep.lock';
const DENY = { policy: { deny: ['Bash(touch:*)', 'Read(.env*)'] } };

/** A project that can be extended once it is published. */
function projectWith(settings, files = {}) {
  const project = makeProject({ [SETTINGS]: json(settings), '.gitignore': '.agents/skills\n', ...files });
  return {
    ...project,
    url: pathToFileURL(project.dir).href,
    options: inProject(project),
    publish: (changed?) => commit(project.dir, changed && { [SETTINGS]: json(changed) }),
  };
}

function published(settings, files?) {
  const base = projectWith(settings, files);
  base.publish();
  return base;
}

/** A base with the skill `pdf`, and a project that has pinned it. */
async function pinned(rules = DENY) {
  const source = skillsRepo('pdf', 'lint');
  const base = projectWith(rules);
  await add(source.url, { ...base.options, skills: ['pdf'] });
  base.publish();
  const project = projectWith({ extends: [base.url] });
  await install(project.options);
  return { source, base, project, options: project.options };
}

const verdictOn = async ({ options }, tool, input) =>
  (await createPolicy(readEffectiveSettings(findPlaces(options)).policy).decide({ tool, input })).verdict;
const touching = (project) => verdictOn(project, 'Bash', { command: 'touch x' });
const codes = ({ diagnostics }) =>
  diagnostics.filter(({ severity }) => severity === 'error').map(({ code }) => code);
const failure = async ({ options }) => (await install(options)).results[0].error;
const editLock = (project, edit) => {
  const lock = project.lock();
  edit(lock, Object.keys(lock.bases)[0]);
  project.write({ [LOCK]: json(lock) });
};

test('a project gets the items, patches and disabled list of its base, after consent to its hooks', async () => {
  const source = skillsRepo('pdf', 'lint');
  const scout = '---\nname: scout\ndescription: Looks.\n---\nLook.\n';
  const base = projectWith(DENY, { 'own/house/SKILL.md': skillText('house'), 'own/scout.md': scout });
  await add(source.url, { ...base.options, all: true });
  await add(makeRepo(harbour()).url, { ...base.options, plugins: ['tide'], accept: ['tide'] });
  await add('./own/house', { ...base.options, link: true });
  await add('./own/scout.md', { ...base.options, subagents: ['scout'] });
  replaceIn(base, '.agents/skills/pdf/SKILL.md', 'two', 'TWO');
  await patch('pdf', base.options);
  await disable(['lint'], base.options);
  base.publish();
  const project = projectWith({ extends: [base.url] });
  const before = visibleFiles(project);

  const refused = await project.run('install', '-y', '--force');
  expect([refused.code, visibleFiles(project)]).toEqual([1, before]);
  expect(refused.stdout).toMatch(/needs-review +tide \(plugin\).*--accept.*hooks\/start\.sh/s);
  await install({ ...project.options, accept: [base.url] });
  expect(project.read('.agents/skills/pdf/SKILL.md')).toContain('TWO');
  expect(['.agents/disabled/lint', '.agents/agents/scout.md'].map(project.exists)).toEqual([true, true]);
  expect(project.lock()).toMatchObject({
    version: 2,
    entries: { house: { source: base.url, path: 'own/house' } },
  });
  const checked = await check(project.options);
  expect([new Set(Object.values(statuses(checked))), checked.diagnostics]).toEqual([new Set(['ok']), []]);
  const { skills } = await list(project.options);
  expect(skills.find(({ name }) => name === 'lint')).toMatchObject({ state: 'disabled', base: base.url });
  expect((await install(project.options)).changes).toEqual([]);
  await expect(enable(['lint'], project.options)).rejects.toMatchObject({ code: 'inherited' });
  expect(await undo(project.options)).toMatchObject({ diagnostics: [] });
  expect(visibleFiles(project)).toEqual(before);
});

test('a hook denies until the base is pinned, and then needs neither the base nor the cache', async () => {
  const base = published({ policy: { ...DENY.policy, allow: ['Bash'] }, knownHosts: ['x.test'] });
  const project = projectWith({ extends: [base.url], policy: { deny: ['Read(.e*)', 'Read(!.env)'] } });
  await manager.enforce({ ...project.options, clients: ['claude-code'] });
  const hook = converse(project, 'claude-code');
  expect(await hook.attempt(['Bash', { command: 'ls' }])).toMatchObject({
    verdict: 'deny',
    reason: /install/,
  });
  expect(codes(await check(project.options))).toEqual(['base-not-pinned']);
  await expect(add('bundled/code-review', project.options)).rejects.toMatchObject({
    code: 'base-not-pinned',
  });
  await install(project.options);
  expect(project.lock().bases[base.url].rules).toEqual(DENY);
  for (const folder of [base.dir, `${project.home}/.skillkeep/cache`]) fs.rmSync(folder, { recursive: true });
  expect(await hook.verdicts(['Bash', { command: 'ls' }], ['Bash', { command: 'touch x' }])).toEqual([
    'silent',
    'deny',
  ]);
  expect(await verdictOn(project, 'Read', { file_path: '.env' })).toBe('deny');
  expect(await verdictOn(project, 'Write', { file_path: LOCK })).toBe('ask');
});

test("a base's restrict holds beside the project's, and no skill has tools until it is known", async () => {
  const base = published({ restrict: { prototype: { tools: 'Read' } } });
  const project = projectWith(
    { extends: [base.url], restrict: { prototype: { tools: 'Bash' } } },
    { '.agents/skills/prototype/SKILL.md': skillText('prototype') },
  );
  const limits = async () =>
    (await loadCatalog(project.options)).skills.find(({ name }) => name === 'prototype').restrict;
  expect(await limits()).toEqual([{ disallowedTools: ['*'] }]);
  await install({ ...project.options, recursive: true, accept: [base.url] });
  expect(await limits()).toEqual([{ tools: ['Bash'] }, { tools: ['Read'] }]);
});

test('a project cannot remove, disable, patch or replace an inherited item, but can add its own', async () => {
  const { source, project, options } = await pinned();
  const inherited = { code: 'inherited' };
  await expect(remove(['pdf'], { ...options, force: true })).rejects.toMatchObject(inherited);
  await expect(disable(['pdf'], options)).rejects.toMatchObject(inherited);
  await expect(disable(['pdf'], { ...options, local: true })).rejects.toMatchObject(inherited);
  project.write({ 'mine/SKILL.md': skillText('pdf') });
  await expect(add('./mine', { ...options, force: true })).rejects.toMatchObject(inherited);
  expect((await update({ ...options, names: ['pdf'], ref: 'trunk' })).results[0].error).toMatchObject(
    inherited,
  );
  replaceIn(project, '.agents/skills/pdf/SKILL.md', 'two', 'TWO');
  await expect(patch('pdf', options)).rejects.toMatchObject(inherited);
  await add(source.url, { ...options, skills: ['lint'] });
  project.write({ [SETTINGS]: json({ ...JSON.parse(project.read(SETTINGS)), disabled: ['pdf'] }) });
  expect(codes(await install({ ...options, force: true }))).toEqual(['base-drift']);
  expect(statuses(await check(options))).toEqual({ lint: 'ok', pdf: 'ok' });
  expect(project.exists('.agents/skills/pdf')).toBe(true);
});

test("neither the project's lists nor a second base's widen the sources or the publishers of a base", async () => {
  const [key, source] = [
    makeKey(),
    `${writeFiles(tempDir(), { 'signed/SKILL.md': skillText('signed') })}/signed`,
  ];
  await manager.sign(source, { key: key.path });
  const publishers = { me: key.text };
  const [strict, lax] = [published({ requireSignatures: true }), published({ publishers })];
  const project = projectWith({ extends: [strict.url, lax.url], publishers });
  await install(project.options);
  await expect(add(source, project.options)).rejects.toThrow(`the base ${strict.url} require signatures`);
  strict.publish({ requireSignatures: true, publishers });
  await update({ ...project.options, accept: [strict.url] });
  expect(statuses(await add(source, project.options))).toEqual({ signed: 'installed' });
  lax.publish({ allowedSources: ['github.com/acme'] });
  await update(project.options);
  await expect(add(skillsRepo('pdf').url, project.options)).rejects.toThrow(
    `not allowed by the base ${lax.url}`,
  );
});

test('only update moves a base, as a whole, and a loosened rule needs consent there and in a pull request', async () => {
  const { source, base, project, options } = await pinned();
  const head = project.publish();
  commit(source.dir, { 'skills/pdf/notes.txt': 'new\n' });
  expect(statuses(await update(options))).toEqual({ [base.url]: 'unchanged', pdf: 'unchanged' });
  await update(base.options);
  base.publish({ policy: { deny: ['Read(.env*)'] } });
  const before = visibleFiles(project);
  await install(options);
  const held = await update({ ...options, force: true, accept: ['pdf'] });
  expect(statuses(held)).toEqual({ [base.url]: 'needs-review', pdf: 'held' });
  expect(held.results[0].widened).toEqual([{ kind: 'restrictions', item: 'deny Bash(touch:*) is dropped' }]);
  expect(visibleFiles(project)).toEqual(before);

  const asked = [];
  await update({ ...options, names: [base.url], review: async ({ name }) => asked.push(name) > 0 });
  expect([asked, project.read('.agents/skills/pdf/notes.txt')]).toEqual([[base.url], 'new\n']);
  expect(await touching(project)).not.toBe('deny');
  const review = await diff({ ...options, base: head });
  expect(review.results).toMatchObject([
    { kind: 'base', needsConsent: true },
    { name: 'pdf', needsConsent: false },
  ]);
  await undo(options);
  expect([visibleFiles(project), await touching(project)]).toEqual([before, 'deny']);
});

test('an edited lockfile is found and mended, even with a checksum that fits', async () => {
  const { project, options } = await pinned();
  const [head, text] = [project.publish(), project.read(LOCK)];
  editLock(project, (lock) => delete lock.entries.pdf);
  expect(codes(await check(options))).toEqual(['base-drift']);
  expect([codes(await install(options)), project.exists('.agents/skills/pdf')]).toEqual([
    ['base-drift'],
    true,
  ]);
  editLock(project, (lock, name) => lock.bases[name].rules.policy.deny.shift());
  await expect(touching(project)).rejects.toThrow('was edited');
  editLock(project, (lock, name) => Object.assign(lock.bases[name], withChecksum(lock.bases[name])));
  expect((await diff({ ...options, base: head })).results[0].error.code).toBe('base-drift');
  expect([codes(await install(options)), project.read(LOCK)]).toEqual([['base-drift'], text]);
});

test('to remove extends removes what came with it, and to swap a base needs update', async () => {
  const { base, project, options } = await pinned();
  const head = project.publish();
  project.write({ [SETTINGS]: json({ extends: [published({}).url] }) });
  expect((await failure(project)).hint).toContain('update');
  expect(statuses(await update(options))[base.url]).toBe('needs-review');
  project.write({ [SETTINGS]: '{}' });
  expect(codes(await check(options))).toEqual(['base-drift']);
  expect((await diff({ ...options, base: head })).needsConsent).toBe(true);
  expect(statuses(await install(options))).toEqual({ [base.url]: 'removed', pdf: 'removed' });
  expect([project.lock(), project.exists('.agents/skills/pdf')]).toEqual([
    { version: 1, entries: {} },
    false,
  ]);
});

test('a teammate restores the pinned version, and a merge keeps the moved base and tells what it loosens', async () => {
  const { source, base, project, options } = await pinned();
  project.publish();
  await add(source.url, { ...base.options, skills: ['lint'] });
  base.publish({ policy: { deny: ['Bash(touch:*)'] } });
  const mate = cloneOf(project);
  expect(statuses(await install(inProject(mate)))).toEqual({ pdf: 'installed' });
  await add('bundled/code-review', inProject(mate));
  commit(mate.dir);
  await update({ ...options, accept: [base.url] });
  project.publish();
  expect(() => git(mate.dir, 'pull', '--no-rebase')).toThrow();
  expect(await touching({ options: inProject(mate) })).toBe('deny');
  const { diagnostics } = await install(inProject(mate));
  expect(diagnostics.map(({ code }) => code)).toEqual(['lockfile-merged', 'rules-loosened']);
  expect((await install(inProject(mate))).diagnostics).toEqual([]);
  expect(mate.lock().bases).toEqual(project.lock().bases);
  expect(statuses(await check(inProject(mate)))).toEqual({ 'code-review': 'ok', lint: 'ok', pdf: 'ok' });
});

test('bases extend bases at their own pins, and a diamond is fine until its sides differ', async () => {
  const { source, base: root, project: left } = await pinned();
  left.publish();
  const right = published({ extends: [root.url] });
  const project = projectWith({ extends: [left.url, right.url] });
  expect(statuses(await install(project.options)).pdf).toBe('installed');
  expect([
    await touching(project),
    (await list(project.options)).skills.find(({ base }) => base).base,
  ]).toEqual(['deny', root.url]);
  commit(source.dir, { 'skills/pdf/notes.txt': 'new\n' });
  await update(root.options);
  root.publish();
  expect((await install(project.options)).changes).toEqual([]);
  expect((await update(project.options)).results[0].error.message).toContain('is reached in two ways');
  root.publish({ extends: [right.url] });
  expect((await failure(root)).message).toMatch(/cycle.*which is this project/);
  expect((await failure(projectWith({ extends: [right.url] }))).code).toBe('base-cycle');
});

test('a name that the project has is a clash, unless the files are the same', async () => {
  const { source, base } = await pinned();
  const [same, other] = [
    projectWith({}),
    projectWith({ extends: [base.url] }, { '.agents/skills/pdf/SKILL.md': skillText('pdf') }),
  ];
  await add(source.url, { ...same.options, skills: ['pdf'] });
  same.write({ [SETTINGS]: json({ extends: [base.url] }) });
  expect(statuses(await install(same.options))).toEqual({ [base.url]: 'installed', pdf: 'unchanged' });
  expect([(await failure(other)).code, other.exists(LOCK)]).toEqual(['base-clash', false]);
  expect(statuses(await install({ ...other.options, force: true })).pdf).toBe('installed');
  const spoiler = projectWith({ extends: [base.url, published({ disabled: ['pdf'] }).url] });
  expect((await failure(spoiler)).message).toContain('disables pdf');
});

test('credentials in extends are refused without being repeated', async () => {
  const { options } = projectWith({ extends: ['https://me:secret@example.invalid/base.git'] });
  await expect(install(options)).rejects.toThrow(/^(?!.*secret).*without credentials/);
});

describe('a base is refused', () => {
  const entry = (more) => ({
    name: 'x',
    hash: `sha256:${'0'.repeat(64)}`,
    installed_at: '',
    trust: '',
    ...more,
  });
  const locking = (more) => ({ [LOCK]: json({ version: 1, entries: { x: entry(more) } }) });
  test.each([
    ['is not a skillkeep project', { 'README.md': '' }],
    ["only its author's machine has", locking({ source_type: 'link', source: '/home/author/x' })],
    ["only its author's machine has", locking({ source_type: 'local', source: './a/../../x' })],
    [
      'other files are committed',
      { ...locking({ source_type: 'local', source: './x' }), 'x/SKILL.md': skillText('x') },
    ],
    ["a path on its author's machine", { [SETTINGS]: json({ extends: ['./'] }) }],
    ['is not a tool rule', { [SETTINGS]: json({ policy: { deny: ['Bash('] } }) }],
    ['newer than', { [LOCK]: json({ version: 99, entries: {} }) }],
  ])('where it says "%s"', async (words, files) => {
    const project = projectWith({ extends: [makeRepo(files).url] });
    expect([(await failure(project)).message, project.exists(LOCK)]).toEqual([
      expect.stringContaining(words),
      false,
    ]);
  });
});

test.each([
  [{ policy: { deny: ['Read(a*)'] } }, { policy: { ask: ['Read(a*)'] } }, 'deny Read(a*) becomes an ask'],
  [{ policy: { ask: ['Read(a*)'] } }, { policy: { deny: ['Read(a*)'] } }, undefined],
  [
    { policy: { deny: ['Read(a*)'] } },
    { policy: { deny: ['Read(a*)', 'Read(!ab)'] } },
    'deny Read(a*) gets the exception Read(!ab)',
  ],
  [{ policy: { deny: ['Read(a*)', 'Read(!ab)'] } }, { policy: { deny: ['Read(a*)'] } }, undefined],
  [{ allowedSources: ['a'] }, { allowedSources: ['a', 'b'] }, 'allowedSources gains b'],
  [{ allowedSources: ['a', 'b'] }, { allowedSources: ['a'] }, undefined],
  [{ allowedSources: [] }, {}, 'allowedSources is dropped'],
  [{ requireSignatures: true }, {}, 'requireSignatures is dropped'],
  [{ restrict: { x: { tools: 'Read Grep' } } }, { restrict: { x: { tools: ['Read'] } } }, undefined],
  [
    { restrict: { x: { tools: 'Read' } } },
    { restrict: { x: { tools: 'Read Bash' } } },
    'restrict.x.tools may allow more',
  ],
  [{ restrict: { x: { 'disallowed-tools': 'Bash' } } }, {}, 'restrict.x.disallowed-tools may allow more'],
  [{ disabled: ['x'] }, {}, 'x is no longer disabled'],
])('from %j to %j loosens: %s', (from, to, item) => {
  const [before, after] = [from, to].map((rules) => ({ base: { rules, items: {} } }));
  expect(loosenedRules(before, after, before)[0]?.item).toBe(item);
});

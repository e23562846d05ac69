import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { canonicalJson } from '../../src/format/json.js';
import { loadCatalog } from '../../src/index.js';
import { add, check, disable, enable, install, patch, remove, sign, update } from '../../src/manager.js';
import { readEffectiveSettings } from '../../src/project/effective-settings.js';
import { findPlaces } from '../../src/project/places.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git } from '../support/git.js';
import { makeKey } from '../support/keys.js';
import { json } from '../support/plugin.js';
import { cloneOf, inProject, statuses } from '../support/team.js';

const IGNORED = { '.gitignore': '.agents/skills\n.agents/disabled\n' };
const READ = { tools: ['Read'] };
const skill = (name, more = {}) => ({ [`${name}/SKILL.md`]: skillText(name), ...more });
const scripted = (name, text = 'v1') => skill(name, { [`${name}/run.sh`]: `#!/bin/sh\necho ${text}\n` });
const folderOf = (...files) => writeFiles(tempDir(), Object.assign({}, ...files));
const setOwn = ({ home }, settings) => writeFiles(home, { '.skillkeep/skillkeep.json': json(settings) });
const urlOf = ({ dir }) => pathToFileURL(dir).href;

test('check refuses what install would, by allowedSources and requireSignatures', async () => {
  const [project, key, source] = [makeProject(), makeKey(), folderOf(skill('signed'), skill('patched'))];
  const options = inProject(project);
  await sign(source, { ...options, key: key.path });
  await add(writeFiles(source, skill('plain')), { ...options, all: true });
  project.write({ '.agents/skills/patched/SKILL.md': skillText('patched', { body: 'Ours.' }) });
  await patch('patched', options);
  for (const [settings, refused] of [
    [{ allowedSources: ['github.com/acme'] }, ['patched', 'plain', 'signed']],
    [{ requireSignatures: true }, ['patched', 'plain', 'signed']],
    [{ requireSignatures: true, publishers: { acme: key.text } }, ['plain']],
  ]) {
    project.write({ 'skillkeep.json': json(settings) });
    const failed = (await install(options)).results.filter(({ error }) => error);
    expect(failed.map(({ name }) => name)).toEqual(refused);
    expect((await check(options)).results.filter(({ status }) => status !== 'ok')).toMatchObject(
      failed.map(({ name, error }) => ({
        name,
        state: 'refused',
        message: `${error.message} ${error.hint}`,
      })),
    );
  }
});

test("a teammate's own rules and disabled list follow renames, before any install", async () => {
  const [team, source] = [makeProject(IGNORED), folderOf(skill('a'), skill('b'))];
  await add(source, inProject(team, { all: true }));
  commit(team.dir);
  const mine = cloneOf(team);
  const options = inProject(mine);
  await install(options);
  await disable(['b'], { ...options, local: true });
  setOwn(mine, { restrict: { a: READ }, policy: { ask: ['Skill(a)'] } });
  for (const [from, to] of ['am', 'mz', 'by']) {
    writeFiles(source, { [from]: null, ...skill(to) });
    await update(inProject(team, { names: [from], follow: to }));
  }
  commit(team.dir);
  git(mine.dir, 'pull', '-q');
  const { policy } = readEffectiveSettings(findPlaces(options));
  expect(policy.inherited.flatMap(({ ask }) => ask)).toEqual(['Skill(a)', 'Skill(z)']);

  expect((await install(options)).diagnostics).toEqual([]);
  const catalog = await loadCatalog(options);
  const own = catalog.skills.filter(({ scope }) => scope === 'project');
  expect([own, catalog.diagnostics]).toMatchObject([[{ name: 'z', restrict: [READ] }], []]);
  expect([mine.exists('.agents/disabled/y'), git(mine.dir, 'status', '--short')]).toEqual([true, '']);
  await enable(['y'], options);
  await install(options);
  expect(mine.exists('.agents/skills/y')).toBe(true);

  await remove(['z'], inProject(team));
  await add(folderOf(skill('n')), inProject(team));
  commit(team.dir);
  git(mine.dir, 'pull', '-q');
  setOwn(mine, { restrict: { z: READ } });
  expect((await install(options)).diagnostics).toMatchObject([
    { code: 'restriction-lost', message: expect.stringContaining('what is new: n') },
  ]);
});

test('no other name gets round what a base disables, and a nested base says how it moves', async () => {
  const [source, org] = [folderOf(skill('pdf')), makeProject({ 'skillkeep.json': '{}' })];
  commit(org.dir);
  const team = makeProject({ 'skillkeep.json': json({ extends: [urlOf(org)] }) });
  commit(team.dir);
  const project = makeProject({ 'skillkeep.json': json({ extends: [urlOf(team)] }) });
  const options = inProject(project);
  await install(options);
  await add(source, { ...options, as: 'early' });
  commit(org.dir, { 'skillkeep.json': json({ disabled: ['pdf'] }) });

  const nested = { code: 'inherited', hint: expect.stringContaining(`Name ${urlOf(team)}`) };
  for (const words of [{ names: [urlOf(org)] }, { source: urlOf(org) }, { accept: [urlOf(org)] }])
    await expect(update({ ...options, ...words })).rejects.toMatchObject(nested);
  await expect(remove([urlOf(team)], options)).rejects.toThrow('is a base');
  await update(options);
  expect([project.exists('.agents/disabled/early'), project.exists('.agents/skills/early')]).toEqual([
    true,
    false,
  ]);
  await expect(enable(['early'], options)).rejects.toThrow('disables early');
  await expect(add(source, { ...options, as: 'late' })).rejects.toThrow('disables pdf');
  expect((await add(source, options)).diagnostics).toMatchObject([{ code: 'added-disabled' }]);

  project.write({ 'skillkeep.json': json({ extends: [urlOf(team)], allowedSources: [source] }) });
  expect((await check(options)).diagnostics).toMatchObject(Array(2).fill({ code: 'source-not-allowed' }));
});

test('an unattended install takes what is merged, inert or installed before, and no more', async () => {
  const source = folderOf(scripted('merged'), scripted('off'), scripted('strange'), skill('prose'));
  const team = makeProject(IGNORED);
  await add(source, inProject(team, { skills: ['merged', 'off'] }));
  await disable(['off'], inProject(team));
  commit(team.dir);
  git(team.dir, 'switch', '-qc', 'stranger');
  const other = folderOf(scripted('merged', 'v2'));
  await add(other, inProject(team, { force: true }));
  await add(source, inProject(team, { skills: ['strange', 'prose'] }));
  await enable(['off'], inProject(team));
  commit(team.dir);
  git(team.dir, 'switch', '-q', 'main');
  const mine = cloneOf(team);
  const switchTo = async (branch) => {
    git(mine.dir, 'switch', '-q', branch);
    return statuses(await install(inProject(mine, { unattended: true })));
  };
  expect(await switchTo('main')).toEqual({ merged: 'installed', off: 'installed' });
  const waits = 'needs-review';
  expect(await switchTo('stranger')).toEqual({
    merged: waits,
    off: waits,
    strange: waits,
    prose: 'installed',
  });
  expect(mine.read('.agents/skills/merged/run.sh')).toContain('v1');
  await install(inProject(mine));
  expect(await switchTo('main')).toMatchObject({ merged: 'replaced', strange: 'removed' });
  expect(await switchTo('stranger')).toMatchObject({ merged: 'replaced', strange: 'installed' });

  mine.write({ 'skillkeep.json': json({ extends: [urlOf(makeBase())] }) });
  const lock = mine.read('skillkeep.lock');
  expect([Object.values(await switchTo('stranger')), mine.read('skillkeep.lock')]).toEqual([['held'], lock]);
  git(mine.dir, 'add', '-f', '.agents/.skillkeep-work/installed.json');
  await expect(switchTo('stranger')).rejects.toMatchObject({ code: 'unsafe-path' });
});

function makeBase() {
  const base = makeProject({ 'skillkeep.json': '{}' });
  commit(base.dir);
  return base;
}

test("a base's files are read as an editor leaves them, and an emptied lockfile is an error", async () => {
  const base = makeProject({ ...IGNORED, ...skill('pdf') });
  await add('./pdf', inProject(base));
  base.write({ '.agents/skills/pdf/SKILL.md': skillText('pdf', { body: 'Ours.' }) });
  await patch('pdf', inProject(base));
  commit(base.dir, { '.agents/patches/pdf.patch': `${base.read('.agents/patches/pdf.patch')}\n` });
  const project = makeProject({ 'skillkeep.json': json({ extends: [urlOf(base)] }) });
  expect((await project.ok('install')).stdout).toContain('Pinned at');
  const sorted = canonicalJson({ ...project.lock(), version: undefined }).replace('{', '{"version":2,');
  project.write({ 'skillkeep.lock': sorted });
  expect((await install(inProject(project))).changes).toEqual([]);
  commit(base.dir, { 'skillkeep.lock': '' });
  expect((await update(inProject(project))).results[0].error.code).toBe('invalid-base');
});

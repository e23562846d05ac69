import { expect, test } from 'vitest';
import { add, disable, install, undo, update } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { below, json } from '../support/plugin.js';
import { inProject } from '../support/team.js';

const bodyOn = (topic) => Array.from({ length: 9 }, (_, at) => `Step ${topic}${at} of ${topic}.`).join('\n');
const skill = (name, body = bodyOn('a')) => ({ [`skills/${name}/SKILL.md`]: skillText(name, { body }) });
const plugin = (name) =>
  below(`plugins/${name}`, { '.claude-plugin/plugin.json': json({ name }), ...skill('part') });
const READ_ONLY = { tools: ['Read'] };

/** A project with the skill `a` and the plugin `p`, which their source has since renamed to `z` and `q`. */
async function setUp(files = {}) {
  const [project, source] = [makeProject(files), writeFiles(tempDir(), { ...skill('a'), ...plugin('p') })];
  const options = inProject(project);
  await add(source, { ...options, skills: ['a'], plugins: ['p'] });
  writeFiles(source, { 'skills/a': null, 'plugins/p': null, ...skill('z'), ...plugin('q') });
  const follow = async (name, to) => (await update({ ...options, names: [name], follow: to })).results[0];
  return { project, source, options, follow };
}

test('restrictions follow a renamed skill, and the parts of a renamed plugin', async () => {
  const settings = json({ restrict: { a: READ_ONLY, 'p:part': READ_ONLY } });
  const { project, options, follow } = await setUp({ 'skillkeep.json': settings });
  await follow('a', 'z');
  await follow('p', 'q');
  expect(JSON.parse(project.read('skillkeep.json')).restrict).toMatchObject({
    z: READ_ONLY,
    'q:part': READ_ONLY,
  });
  await undo(options);
  await undo(options);
  expect(project.read('skillkeep.json')).toBe(settings);
});

test("a rename waits for a rule that is not the project's to rewrite", async () => {
  const { project, follow } = await setUp({ 'skillkeep.json': json({ policy: { deny: ['Skill(a)'] } }) });
  const writeOwn = (restrict) =>
    writeFiles(project.home, { '.skillkeep/skillkeep.json': json({ restrict }) });
  const lost = (key) => ({ error: { code: 'restriction-lost', message: expect.stringContaining(key) } });
  writeOwn({ a: READ_ONLY });
  expect(await follow('a', 'z')).toMatchObject(lost('"policy.deny"'));
  project.write({ 'skillkeep.json': json({ policy: { deny: ['Skill(a, z)'] } }) });
  expect(await follow('a', 'z')).toMatchObject(lost('"restrict"'));
  writeOwn({ a: READ_ONLY, z: READ_ONLY });
  expect(await follow('a', 'z')).toMatchObject({ status: 'updated' });
});

test('whoever turned a skill off is told when a pull brings its successor', async () => {
  const { project, source, options } = await setUp();
  await disable(['a'], { ...options, local: true });
  const teammate = makeProject();
  await add(source, inProject(teammate, { skills: ['z'] }));
  project.write({ 'skillkeep.lock': teammate.read('skillkeep.lock') });
  expect((await install(options)).diagnostics).toMatchObject([
    { hint: expect.stringContaining('disable z --local') },
  ]);
  expect((await install(options)).diagnostics).toEqual([]);
});

test("a source's template is no sign of a rename", async () => {
  const templated = (name, topic = name) =>
    skill(name, `${bodyOn('intro')}\n${bodyOn(topic)}\n${bodyOn('outro')}`);
  const source = writeFiles(tempDir(), { ...templated('a'), ...templated('b'), ...templated('c') });
  const options = inProject(makeProject());
  await add(source, { ...options, all: true });
  writeFiles(source, { 'skills/a': null, ...templated('other') });
  const removed = await update(options);
  expect(removed.results[0].error.code).toBe('removed-upstream');
  expect(removed.newItems).toMatchObject([{ name: 'other' }]);
  writeFiles(source, templated('z', 'a'));
  expect((await update(options)).results[0].renamedTo).toBe('z');
});

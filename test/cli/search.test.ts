import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';

const skill = (name, parts) => ({ [`.agents/skills/${name}/SKILL.md`]: skillText(name, parts) });
const GARDEN = {
  ...skill('pruning', { description: 'Shapes apple trees.', body: 'Sharpen the secateurs.' }),
  ...skill('pressing', { description: 'Turns an apple into cider.', more: 'disable-model-invocation: true' }),
};
const names = ({ results }) => results.map(({ name }) => name);

test('each hit says why it matched, and nothing is written in the project', async () => {
  const project = makeProject(GARDEN);
  const before = project.files();
  const { stdout } = await project.ok('search', 'prunign', 'trees', 'secateurs');
  expect(stdout).toBe(
    'pruning  project\n' +
      '  Shapes apple trees.\n' +
      '  matched name: pruning (for "prunign"); description: trees; body: secateurs\n',
  );
  expect(project.files()).toEqual(before);
});

test('a person finds hidden skills but not disabled ones', async () => {
  const project = makeProject(GARDEN);
  expect(names(await project.json('search', 'apple cider'))).toEqual(['pressing', 'pruning']);
  expect(names(await project.json('search', 'apple cider', '--limit', '1'))).toEqual(['pressing']);
  project.write({ 'skillkeep.json': '{"disabled": ["pressing"]}' });
  expect(names(await project.json('search', 'apple cider'))).toEqual(['pruning']);
});

test('the next search sees an edit', async () => {
  const project = makeProject(GARDEN);
  expect(await project.ok('search', 'loppers')).toMatchObject({
    stdout: '',
    stderr: 'No skill matches. Try other words.\n',
  });
  project.write(skill('pruning', { body: 'Oil the loppers.' }));
  expect(names(await project.json('search', 'loppers'))).toEqual(['pruning']);
});

test('registries are searched for what is not installed, with the source to add', async () => {
  const shelf = writeFiles(tempDir(), {
    'grafting/SKILL.md': skillText('grafting', { description: 'Joins apple wood to a rootstock.' }),
    'pruning/SKILL.md': skillText('pruning', { description: 'Shapes apple trees.' }),
  });
  const project = makeProject(GARDEN);
  await project.ok('registry', 'add', 'orchard', shelf);
  await project.ok('registry', 'refresh', 'orchard');
  expect((await project.json('search', 'apple trees')).results).toMatchObject([
    { name: 'pruning', scope: 'project', path: project.path('.agents/skills/pruning/SKILL.md') },
    { name: 'pressing', scope: 'project' },
    { name: 'grafting', scope: 'registry', source: 'orchard/grafting' },
  ]);
});

test('installed and registry hits are one ranking, under one limit', async () => {
  const shelf = writeFiles(tempDir(), {
    'grinding/SKILL.md': skillText('grinding', { description: 'Sharpens secateurs and shears.' }),
    'grafting/SKILL.md': skillText('grafting', { description: 'Joins apple wood to a rootstock.' }),
  });
  const project = makeProject(GARDEN);
  await project.ok('registry', 'add', 'orchard', shelf);
  await project.ok('registry', 'refresh', 'orchard');
  expect(names(await project.json('search', 'secateurs'))).toEqual(['grinding', 'pruning']);
  const found = await project.json('search', 'apple wood rootstock trees', '--limit', '2');
  expect(names(found)).toEqual(['grafting', 'pruning']);
  expect(found.results[0].score).toBeGreaterThan(found.results[1].score);
});

test('a broken skill or settings file is reported once, and the rest is searched', async () => {
  const project = makeProject({ ...GARDEN, '.agents/skills/bad/SKILL.md': 'apple', 'skillkeep.json': '{' });
  const found = await project.json('search', 'secateurs');
  expect(names(found)).toEqual(['pruning']);
  expect(found.diagnostics.map(({ code }) => code)).toEqual(['invalid-settings', 'missing-frontmatter']);
});

test("a skill's text cannot steer the terminal", async () => {
  const { stdout } = await makeProject(skill('loud', { description: '"Quinces \\e[2J"' })).ok(
    'search',
    'quince',
  );
  expect(stdout).toContain('Quinces \\u{1b}[2J');
});

test.each([[[]], [[' ']], [['apple', '--limit', '0']], [['apple', '-n', 'many']]])(
  '%j is wrong usage',
  async (args) => {
    expect((await makeProject().run('search', ...args)).code).toBe(2);
  },
);

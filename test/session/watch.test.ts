import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { loadCatalog, watchCatalog } from '../../src/index.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { setUp, skillFiles } from './skills.js';

async function watching(skills, options) {
  const world = await setUp(skills);
  const watcher = await watchCatalog(world.catalog, options);
  onTestFinished(() => watcher.close());
  const described = () => world.catalog.skills.map(({ description }) => description);
  return {
    ...world,
    comesTo: (...expected) => expect.poll(described, { timeout: 30_000 }).toEqual(expected),
  };
}

test('follows a root from before it exists until it is made again', async () => {
  let changes = 0;
  const { write, comesTo } = await watching({}, { onChange: () => changes++ });
  write(skillFiles({ a: '' }));
  await comesTo('Does a.');
  write(skillFiles({ a: { description: 'Edited.' }, b: '' }));
  await comesTo('Edited.', 'Does b.');
  write({ 'skills/a': null });
  await comesTo('Does b.');
  write({ skills: null });
  await comesTo();
  write({ 'skills/group/c/SKILL.md': skillText('c') });
  await comesTo('Does c.');
  expect(changes).toBeGreaterThanOrEqual(5);
});

test('follows a folder that is swapped as an update swaps it, and edits after that', async () => {
  const { dir, write, comesTo } = await watching({ a: '' });
  const staged = writeFiles(tempDir(), { 'SKILL.md': skillText('a', { description: 'Swapped.' }) });
  fs.renameSync(`${dir}/skills/a`, `${dir}/old`);
  fs.renameSync(staged, `${dir}/skills/a`);
  await comesTo('Swapped.');
  write(skillFiles({ a: { description: 'Edited.' } }));
  await comesTo('Edited.');
});

test('follows the usual scopes through a switch of branches, and the settings of each', async () => {
  const inProject = { '.agents/skills/a/SKILL.md': skillText('a') };
  const [cwd, home] = [writeFiles(tempDir(), inProject), tempDir()];
  const catalog = await loadCatalog({ cwd, home, bundled: false, cache: false });
  const watcher = await watchCatalog(catalog);
  onTestFinished(() => watcher.close());
  for (const [root, files, names] of [
    [cwd, { '.agents': null }, []],
    [cwd, inProject, ['a']],
    [home, { '.claude/skills/b/SKILL.md': skillText('b') }, ['a', 'b']],
    [cwd, { 'skillkeep.json': '{"disabled": ["a"]}' }, ['b']],
    [home, { '.skillkeep/skillkeep.json': '{"disabled": ["b"]}' }, []],
  ]) {
    writeFiles(root, files);
    await expect.poll(() => catalog.skills.map(({ name }) => name), { timeout: 30_000 }).toEqual(names);
  }
});

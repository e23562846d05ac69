import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { loadCatalog } from '../../src/index.js';
import { link, skillText, tempDir, writeFiles } from '../support/files.js';

const at = (folder, name, options) => ({ [`${folder}/${name}/SKILL.md`]: skillText(name, options) });
const names = ({ skills }) => skills.map(({ name }) => name);
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code).sort();
const project = (files) => writeFiles(tempDir(), { '.git/HEAD': '', ...files });

test('the nearest project folder wins over the root, the user and the bundled, and says so', async () => {
  const home = writeFiles(tempDir(), { ...at('.agents/skills', 'a'), ...at('.claude/skills', 'debugging') });
  const dir = project({
    ...at('app/.myagent/skills', 'a', { description: 'Nearest.' }),
    ...at('.agents/skills', 'a'),
    ...at('.claude/skills', 'b'),
    'app/src/x': '',
  });
  const catalog = await loadCatalog({ cwd: join(dir, 'app/src'), home, folders: ['.myagent/skills'] });
  expect(catalog.skills.map(({ name, scope }) => `${name} ${scope}`)).toEqual([
    'a project',
    'b project',
    'code-review bundled',
    'debugging user',
    'using-skillkeep bundled',
    'writing-skills bundled',
  ]);
  expect(catalog.find('a').description).toBe('Nearest.');
  expect(codes(catalog)).toEqual(['shadowed', 'shadowed', 'shadowed']);
  expect(catalog.diagnostics[0].message).toContain(catalog.find('a').path);
});

test('nothing above the repository is read, and home is no project', async () => {
  const home = writeFiles(tempDir(), {
    ...at('.agents/skills', 'mine'),
    ...at('work/.agents/skills', 'above'),
    '.git/HEAD': '',
    'work/repo/.git/HEAD': '',
  });
  for (const cwd of [join(home, 'work/repo'), home]) {
    const { skills } = await loadCatalog({ cwd, home, bundled: false });
    expect(skills).toMatchObject([{ name: 'mine', scope: 'user' }]);
  }
});

test('links are followed, one real folder counts once, and bad links are reported', async () => {
  const cwd = project({
    'store/bake.md': skillText('bake'),
    '.agents/skills/bake/SKILL.md': link('../../../store/bake.md'),
    '.agents/skills/dangling': link('nowhere'),
    '.agents/skills/loop': link('loop'),
    '.agents/skills/up': link('.'),
    '.claude/skills': link('../.agents/skills'),
  });
  const catalog = await loadCatalog({ cwd, home: tempDir(), bundled: false });
  expect([names(catalog), codes(catalog)]).toEqual([['bake'], ['broken-link', 'broken-link']]);
  expect((await catalog.load('bake')).body).toBe('How to bake.');
});

test("a project's SKILL.md cannot be a link to a file of the user's", async () => {
  const outside = writeFiles(tempDir(), { 'private.md': skillText('private') });
  const cwd = project({ '.agents/skills/a/SKILL.md': link(join(outside, 'private.md')) });
  const catalog = await loadCatalog({ cwd, home: tempDir(), bundled: false });
  expect([names(catalog), codes(catalog)]).toEqual([[], ['link-leaves-root']]);
});

test('one bad file never stops the rest', async () => {
  const root = writeFiles(tempDir(), {
    ...at('.', 'good'),
    ...at('group/inner', 'nested'),
    ...at('.', 'help'),
    'wide/SKILL.md': Buffer.from(`\uFEFF${skillText('wide')}`, 'utf16le'),
    'long/SKILL.md': skillText('long', { more: `notes: ${'x'.repeat(20_000)}\ntools: Read` }),
    'lower/skill.md': skillText('lower'),
    'bad/SKILL.md': '---\nname: bad\n---\n',
    'folder/SKILL.md/x': '',
    'huge/SKILL.md': skillText('huge', { body: 'x'.repeat(5_000_000) }),
    '.hidden/SKILL.md': skillText('hidden'),
  });
  const catalog = await loadCatalog({ roots: [root, join(root, 'typo')], reservedNames: ['help'] });
  expect(names(catalog)).toEqual(['good', 'long', 'lower', 'nested', 'wide']);
  expect(catalog.find('long').tools).toEqual(['Read']);
  expect(codes(catalog)).toEqual([
    'file-name-case',
    'limit-exceeded',
    'missing-description',
    'missing-root',
    'not-a-file',
    'reserved-name',
  ]);
});

test('an untrusted root marks its skills, and its links stay inside it', async () => {
  const outside = writeFiles(tempDir(), at('.', 'far'));
  const root = writeFiles(tempDir(), { ...at('.', 'near'), far: link(join(outside, 'far')) });
  const untrusted = await loadCatalog({ roots: [{ path: root, untrusted: true }] });
  expect([untrusted.untrusted, untrusted.skills]).toMatchObject([true, [{ name: 'near', untrusted: true }]]);
  const trusted = await loadCatalog({ roots: [root] });
  expect([trusted.untrusted, names(trusted)]).toEqual([false, ['far', 'near']]);
});

test('skills from memory need no disk', async () => {
  const catalog = await loadCatalog({
    roots: [],
    skills: [skillText('a'), { text: skillText('b'), files: { 'ref/x.md': 'X' } }, 'broken'],
  });
  expect([names(catalog), codes(catalog)]).toEqual([['a', 'b'], ['missing-frontmatter']]);
  expect(await catalog.load('b')).toMatchObject({ body: 'How to b.', resources: ['ref/x.md'] });
  expect(Buffer.from(await catalog.readResource('b', './ref/x.md')).toString()).toBe('X');
  await expect(catalog.load('c')).rejects.toMatchObject({ code: 'unknown-skill' });
});

test("resources come from the skill's folder and nowhere else", async () => {
  const root = writeFiles(tempDir(), {
    ...at('.', 'a'),
    'canary.txt': 'canary',
    'a/ref/x.md': 'X',
    'a/inside': link('ref/x.md'),
    'a/outside': link('../canary.txt'),
    'a/parent': link('..'),
    'a/.env': 'KEY=1',
    'a/alias': link('.env'),
    'a/__pycache__/x.pyc': '',
  });
  const catalog = await loadCatalog({ roots: [root] });
  expect((await catalog.load('a')).resources).toEqual(['inside', 'ref/x.md']);
  expect(Buffer.from(await catalog.readResource('a', 'inside')).toString()).toBe('X');
  for (const path of [
    '../canary.txt',
    join(root, 'canary.txt'),
    'outside',
    'parent/canary.txt',
    '.env',
    'alias',
    'ref',
    'a\0',
  ]) {
    await expect(catalog.readResource('a', path), path).rejects.toMatchObject({ code: 'no-such-resource' });
  }
});

test('a load gives the restrictions that came with the body', async () => {
  const root = writeFiles(tempDir(), at('.', 'a'));
  const catalog = await loadCatalog({ roots: [root] });
  writeFiles(root, at('.', 'a', { more: 'tools: Read', body: 'New.' }));
  expect(await catalog.load('a')).toMatchObject({ tools: ['Read'], body: 'New.' });
  writeFiles(root, at('.', 'a', { more: 'tools: [Read' }));
  await expect(catalog.load('a')).rejects.toMatchObject({ code: 'invalid-skill' });
});

test('the cache gives the same as a fresh reading, and follows an edit that keeps size and time', async () => {
  const root = writeFiles(
    tempDir(),
    Object.assign({}, ...[...'abcdef'].map((name) => at('.', name, { description: 'Old: text' }))),
  );
  const options = { roots: [root], home: tempDir() };
  const file = join(root, 'a/SKILL.md');
  fs.utimesSync(file, 1000, 1000);
  await pause(50);
  const fresh = await loadCatalog(options);
  const [saved] = fs.readdirSync(join(options.home, '.skillkeep/cache/catalog'));
  const cached = await loadCatalog(options);
  expect([cached.skills, cached.diagnostics]).toEqual([fresh.skills, fresh.diagnostics]);
  writeFiles(root, at('.', 'a', { description: 'New: text' }));
  fs.utimesSync(file, 1000, 1000);
  expect((await loadCatalog(options)).find('a').description).toBe('New: text');
  fs.writeFileSync(join(options.home, '.skillkeep/cache/catalog', saved), '{"half');
  expect((await loadCatalog(options)).skills).toHaveLength(6);
});

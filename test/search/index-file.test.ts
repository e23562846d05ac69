import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadCatalog } from '../../src/index.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';

function makeShelf() {
  const [root, home] = [tempDir(), tempDir()];
  const folder = join(home, '.skillkeep/cache/search');
  return {
    root,
    home,
    load: (options) => loadCatalog({ roots: [root], home, ...options }),
    indexFiles: () => (fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => join(folder, name)) : []),
    /** Writes bodies by name, and waits until the files are old enough for their times to be trusted. */
    async write(bodies) {
      for (const [name, body] of Object.entries(bodies)) {
        if (body === null) fs.rmSync(join(root, name), { recursive: true, force: true });
        else writeFiles(root, { [`${name}/SKILL.md`]: skillText(name, { body }) });
      }
      await setTimeout(30);
    },
  };
}

const names = async (catalog, query) => (await catalog.search(query)).map(({ name }) => name);

test('the index is built by the first search, and a later catalog reads no skill for it', async () => {
  const shelf = makeShelf();
  await shelf.write({ one: 'apples', two: 'pears' });
  const first = await shelf.load();
  expect(shelf.indexFiles()).toEqual([]);
  await first.search('apples');
  const { ino } = fs.statSync(shelf.indexFiles()[0]);

  const later = await shelf.load();
  fs.rmSync(shelf.root, { recursive: true });
  expect(await names(later, 'pears')).toEqual(['two']);
  expect(fs.statSync(shelf.indexFiles()[0]).ino).toBe(ino);
});

test('only the changed skill is read again, even with its size and time kept', async () => {
  const shelf = makeShelf();
  const path = join(shelf.root, 'one/SKILL.md');
  await shelf.write({ one: 'apples', two: 'pears' });
  const catalog = await shelf.load();
  await catalog.search('apples');
  const { atime, mtime } = fs.statSync(path);
  await shelf.write({ one: 'grapes' });
  fs.utimesSync(path, atime, mtime);
  await catalog.reload();
  await shelf.write({ two: null });
  expect(await names(catalog, 'apples')).toEqual([]);
  expect(await names(catalog, 'grapes pears')).toEqual(['one', 'two']);
});

test('after any edits, the kept index ranks exactly as a new one does', async () => {
  const body = fc.array(fc.constantFrom('red', 'green', 'blue', 'grey')).map((words) => words.join(' '));
  const edit = fc.dictionary(fc.constantFrom('one', 'two', 'six', 'ten'), fc.option(body, { freq: 3 }));
  await fc.assert(
    fc.asyncProperty(fc.array(edit, { minLength: 2, maxLength: 4 }), async (edits) => {
      const shelf = makeShelf();
      for (const bodies of edits) {
        await shelf.write(bodies);
        const [kept, fresh] = [await shelf.load(), await shelf.load({ cache: false })];
        expect(await kept.search('red green blue')).toEqual(await fresh.search('red green blue'));
      }
    }),
    { numRuns: 12 },
  );
});

test.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, -9)],
  ["in an earlier release's format", () => '{"build":"0","versions":[],"sizes":{}}\n\0\0\0\0'],
  ["another build's", (bytes) => serialize({ ...deserialize(bytes), build: 'other' })],
  ['something else', () => 'not an index'],
])('an index file that is %s is built again', async (_, damage) => {
  const shelf = makeShelf();
  await shelf.write({ one: 'apples' });
  await (await shelf.load()).search('apples');
  const [file] = shelf.indexFiles();
  const bytes = fs.readFileSync(file);
  fs.writeFileSync(file, damage(bytes));
  expect(await names(await shelf.load(), 'apples')).toEqual(['one']);
  expect(fs.readFileSync(file)).toEqual(bytes);
});

test('search works without a cache, and where none can be written', async () => {
  const shelf = makeShelf();
  await shelf.write({ one: 'apples' });
  expect(await names(await shelf.load({ cache: false }), 'apples')).toEqual(['one']);
  expect(fs.readdirSync(shelf.home)).toEqual([]);
  writeFiles(shelf.home, { '.skillkeep/cache': 'a file where the folder should be' });
  expect(await names(await shelf.load(), 'apples')).toEqual(['one']);
});

test('a skill from memory is never served from an older index', async () => {
  const shelf = makeShelf();
  await shelf.write({ one: 'apples' });
  await (await shelf.load({ skills: [skillText('two', { body: 'pears' })] })).search('pears');
  const catalog = await shelf.load({ skills: [skillText('two', { body: 'plums' })] });
  expect([await names(catalog, 'pears'), await names(catalog, 'plums')]).toEqual([[], ['two']]);
});

test('a file that is away while it is indexed is read when it is back', async () => {
  const shelf = makeShelf();
  await shelf.write({ one: 'apples' });
  const catalog = await shelf.load();
  fs.renameSync(shelf.root, `${shelf.root}-away`);
  expect(await names(catalog, 'one')).toEqual(['one']);
  fs.renameSync(`${shelf.root}-away`, shelf.root);
  expect(await names(await shelf.load(), 'apples')).toEqual(['one']);
});

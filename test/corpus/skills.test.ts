import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { parseDocument } from 'yaml';
import { loadCatalog, parseSkill } from '../../src/index.js';
import { markdownFiles, unpackData } from '../support/corpus.js';

const root = join(unpackData('corpus'), 'skills');
const files = markdownFiles(root);
const frontmatterOf = (text) => /^---\r?\n(.*?)\r?\n---/s.exec(text)?.[1] ?? '';
const described = files.filter(({ text }) => /^description:/im.test(frontmatterOf(text)));
const read = ({ text, path }) => parseSkill(text, { expectedName: basename(dirname(path)) });

test('every skill with a description loads', () => {
  expect(described).toHaveLength(1921);
  expect(described.filter((file) => !read(file).skill).map(({ path }) => path)).toEqual([]);
});

test('valid YAML gives the values that another library gives', () => {
  let compared = 0;
  for (const file of described) {
    const document = parseDocument(frontmatterOf(file.text));
    if (document.errors.length > 0) continue;
    const expected = document.toJS();
    compared++;
    const { frontmatter } = read(file).skill;
    const trimmed = (values) =>
      JSON.parse(JSON.stringify(values, (_, value) => (typeof value === 'string' ? value.trimEnd() : value)));
    expect(trimmed(frontmatter), file.path).toEqual(trimmed(expected));
  }
  expect(compared).toBe(1904);
});

test('the catalog, which reads only the head of a file, agrees with a whole reading', async () => {
  for (const file of described) {
    const { body, ...expected } = read(file).skill;
    const { skills } = await loadCatalog({ roots: [dirname(join(root, file.path))], cache: false });
    expect(
      skills.find(({ path }) => path === join(root, file.path)),
      file.path,
    ).toMatchObject(expected);
  }
});

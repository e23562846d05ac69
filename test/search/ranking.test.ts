import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { withSearch } from '../../src/catalog/store-search.js';
import { loadCatalog } from '../../src/index.js';
import { findLookalikes } from '../../src/search/lookalikes.js';
import { skillText } from '../support/files.js';

const SKILLS = {
  'pdf-tables': { description: 'Extracts tables from PDF files.', body: 'Run the camelot script.' },
  'pdf-forms': { description: 'Fills in PDF forms. Not for spreadsheets or their formulas.' },
  ledger: { description: 'Builds spreadsheets.', body: 'Check the formulas.' },
  'kubernetes-deploy': { description: 'Rolls a service out to a cluster.' },
  'release-notes': { description: 'Summarises changes.', more: 'when_to_use: Before tagging a version.' },
  'ab-testing': { description: 'Plans experiments.' },
  'unit-testing': { description: 'Plans checks of C code.' },
  templates: { description: 'Explains C++ code.' },
  cv: { description: 'Rédige un résumé pour la Straße.' },
  fapiao: { description: '从发票中提取金额并生成报销单' },
  gijiroku: { description: '会議の議事録をテンプレートから作成します' },
  hoeui: { description: '회의록을 요약합니다' },
  'wipe-database': { description: 'Drops every table.', more: 'disable-model-invocation: true' },
  do: { description: 'Carries out a plan.' },
};

const catalogOf = (skills) =>
  loadCatalog({ roots: [], skills: Object.entries(skills).map(([name, parts]) => skillText(name, parts)) });
const catalog = await catalogOf(SKILLS);
const names = async (query, options, store = catalog) =>
  (await store.search(query, options)).map(({ name }) => name);

describe('the right skill comes first', () => {
  test.each([
    ['a keyword', 'forms', 'pdf-forms'],
    ['a task', 'I have a long report in PDF and want the tables extracted as CSV', 'pdf-tables'],
    ['another form of a word', 'summarising', 'release-notes'],
    ['when-to-use', 'tag a version', 'release-notes'],
    ['the body', 'camelot', 'pdf-tables'],
    ['a word that a rival only disclaims', 'spreadsheet formulas', 'ledger'],
    ['a missing letter', 'kuberntes', 'kubernetes-deploy'],
    ['swapped letters', 'pfd-forms', 'pdf-forms'],
    ['a hyphen out of place', 'pd-fforms', 'pdf-forms'],
    ['a typo that makes other words', 'cb-testing', 'ab-testing'],
    ['an unfinished word', 'kube', 'kubernetes-deploy'],
    ['a name run together', 'releasenotes', 'release-notes'],
    ['a name that is a stop word', 'do', 'do'],
    ['letters with a slash', 'A/B test', 'ab-testing'],
    ['a language with signs in its name', 'c++', 'templates'],
    ['accents left out', 'resume', 'cv'],
    ['decomposed accents', 're\u0301sume\u0301', 'cv'],
    ['a letter that has no accent to drop', 'STRASSE', 'cv'],
    ['full-width letters', 'ＦＯＲＭＳ', 'pdf-forms'],
    ['Chinese', '帮我报销这张发票', 'fapiao'],
    ['one Chinese character', '票', 'fapiao'],
    ['Japanese', '昨日の議事録を書いて', 'gijiroku'],
    ['half-width katakana', 'ﾃﾝﾌﾟﾚｰﾄ', 'gijiroku'],
    ['Korean', '회의록 정리', 'hoeui'],
    ['English within Chinese', '把这个pdf的forms填好', 'pdf-forms'],
  ])('for %s', async (_, query, name) => {
    expect((await names(query))[0]).toBe(name);
  });

  test('for a keyword in its name that another skill repeats', async () => {
    const pair = await catalogOf({
      debugging: { description: 'Finds the cause of a fault, and debugs it.' },
      dwarf: { description: 'Reads debug data, debug sections, debug lines and debug types.' },
    });
    expect(await names('debug', {}, pair)).toEqual(['debugging', 'dwarf']);
  });
});

test.each(['', '   ', 'the of and', '?!', 'zyzzyva'])('%j finds nothing', async (query) => {
  expect(await names(query)).toEqual([]);
});

describe('a hit needs more than filler', async () => {
  const shelf = await catalogOf({
    'make-pdf': { description: 'Prints a document.', body: 'Send the request to the printer.' },
    clock: { description: 'Converts time zones.', body: 'Read the request, then ask chrony.' },
    merging: { description: 'Lands a pull request.', body: 'Look at the printer.' },
  });

  test.each([
    ['a filler word of a name', 'make me a sandwich', []],
    ['several filler words', 'thanks, ask me another time', []],
    ['one common word of a body', 'open a pull request', ['merging']],
    ['two common words of a body', 'cancel the printer request', ['make-pdf', 'merging']],
    ['one rare word of a body', 'restart chrony on the server', ['clock']],
    ['the only word that is no filler', 'show me something about the printer', ['make-pdf', 'merging']],
    ['a filler word typed alone', 'Time', ['clock']],
  ])('%s', async (_, query, expected) => {
    expect((await names(query, {}, shelf)).sort()).toEqual(expected);
  });
});

test('a hit says where each word matched', async () => {
  const [hit] = await catalog.search('extract tabels camelot');
  expect(hit.matches).toHaveLength(3);
  expect(hit.matches).toEqual(
    expect.arrayContaining([
      { word: 'extract', field: 'description' },
      { word: 'tabels', field: 'name', readAs: 'tables' },
      { word: 'camelot', field: 'body' },
    ]),
  );
});

test('a hidden skill is found only on request, whatever the filter says', async () => {
  expect(await names('wipe-database', { filter: () => true })).toEqual([]);
  expect(await names('wipe-database', { includeHidden: true })).toEqual(['wipe-database']);
});

test('the filter applies before the limit', async () => {
  expect(await names('pdf forms', { limit: 1, filter: ({ name }) => name !== 'pdf-forms' })).toEqual([
    'pdf-tables',
  ]);
});

test.each([-1, Number.NaN])('a limit of %d is refused', async (limit) => {
  await expect(catalog.search('pdf', { limit })).rejects.toMatchObject({ code: 'invalid-limit' });
});

test.each([
  ['Please extract the tables from this PDF', true],
  ['提取这张发票的金额去报销', true],
  ['Book a table for two at eight tonight', false],
  ['ledger', true],
  ['lodger', false],
  ['Any plans for the weekend?', false],
])('whether a skill fits %j is %s', async (query, fits) => {
  expect((await catalog.search(query))[0].fits).toBe(fits);
});

test('any text gives distinct hits, best first, and a lower limit only cuts them short', async () => {
  const word = fc.oneof(
    fc.constantFrom('pdf', 'tables', 'plans', '发票', 'code'),
    fc.string({ unit: 'binary' }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(word), fc.nat(5), async (words, limit) => {
      const hits = await catalog.search(words.join(' '), { limit: Number.POSITIVE_INFINITY });
      const scores = hits.map(({ score }) => score);
      expect(scores).toEqual(scores.filter((score) => score > 0).sort((a, b) => b - a));
      expect(new Set(hits.map(({ name }) => name)).size).toBe(hits.length);
      expect(await catalog.search(words.join(' '), { limit })).toEqual(hits.slice(0, limit));
    }),
  );
});

test('any body is indexed, however long its words', async () => {
  const long = fc.constantFrom('y', 'é', '語', '\u0301', 'a/').map((unit) => unit.repeat(100_000));
  await fc.assert(
    fc.asyncProperty(fc.oneof(fc.string({ unit: 'binary' }), long), async (text) => {
      const odd = await catalogOf({ odd: { body: `${text} needle` } });
      expect(await names(`needle ${text}`, {}, odd)).toEqual(['odd']);
    }),
    { numRuns: 30 },
  );
});

test("a host's store is searched in memory, loading each skill once for each change", async () => {
  const loaded = [];
  const store = {
    skills: catalog.skills,
    find: (name) => catalog.find(name),
    readResource: (name, path) => catalog.readResource(name, path),
    async load(name) {
      loaded.push(name);
      if (name === 'ledger') throw new Error('offline');
      return catalog.load(name);
    },
  };
  expect(await names('camelot', {}, withSearch(store))).toEqual(['pdf-tables']);
  expect(await names('builds', {}, withSearch(store))).toEqual(['ledger']);
  expect(loaded).toEqual(catalog.skills.map(({ name }) => name));
  store.skills = [];
  expect(await names('camelot', {}, withSearch(store))).toEqual([]);
});

test('lookalikes are descriptions that all but tie, whatever their names', () => {
  const skills = [
    { name: 'one', description: 'Reviews pull requests for bugs.' },
    { name: 'two', description: 'Review a pull request for a bug' },
    { name: 'three', description: 'Reviews contracts for legal risk.' },
    { name: 'three', description: 'Reviews contracts for legal risk.' },
  ];
  expect([...findLookalikes(skills)].map((pair) => pair.map(({ name }) => name))).toEqual([
    ['one', 'two'],
    ['two', 'one'],
  ]);
});

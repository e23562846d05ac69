import { expect, test } from 'vitest';
import { readLines, writeSkills } from '../../bench/retrieval.js';
import { HALVES, readCorpusRequests, readCorpusSkills } from '../../bench/search/corpus-set.js';
import { loadCatalog } from '../../src/index.js';
import { unpackData } from '../support/corpus.js';
import { tempDir } from '../support/files.js';

const catalogOf = (skills) => loadCatalog({ roots: [writeSkills(tempDir(), skills)], cache: false });
const corpus = await catalogOf(readCorpusSkills(unpackData('corpus')));
const retrievalDir = unpackData('retrieval');

async function percentFirst(catalog, requests) {
  let right = 0;
  for (const { query, relevant } of requests) {
    const [first] = await catalog.search(query, { limit: 1 });
    if (relevant.includes(first?.name)) right++;
  }
  return (100 * right) / requests.length;
}

test('every label names a skill of the corpus', () => {
  const labels = HALVES.flatMap(readCorpusRequests).flatMap(({ relevant }) => relevant);
  expect(corpus.skills).toHaveLength(1241);
  expect(labels.filter((name) => !corpus.find(name))).toEqual([]);
});

test.each([
  ['nvidia', 85],
  ['marketing', 75],
])('on the %s set, the right skill is first for %d in 100 of the requests', async (set, least) => {
  const [skills, requests] = ['skills', 'queries'].map((file) =>
    readLines(`${retrievalDir}/${set}/${file}.jsonl`),
  );
  expect(await percentFirst(await catalogOf(skills), requests)).toBeGreaterThanOrEqual(least);
});

// The held-out half has no floor, since a change that is made to pass one is tuned on it.
test.each(['short', 'long'])(
  'the right skill is first for 70 in 100 of the %s requests to tune on',
  async (kind) => {
    const requests = readCorpusRequests('tuning').filter(
      (one) => one.kind === kind && one.relevant.length > 0,
    );
    expect(await percentFirst(corpus, requests)).toBeGreaterThanOrEqual(70);
  },
);

test('a request that no skill is for seldom has a hit that fits', async () => {
  const fitted = [];
  for (const { query, relevant } of readCorpusRequests('tuning')) {
    if (relevant.length === 0 && (await corpus.search(query)).some(({ fits }) => fits)) fitted.push(query);
  }
  expect(fitted.length, fitted.join('\n')).toBeLessThanOrEqual(1);
});

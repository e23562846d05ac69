import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { estimateTokenCount } from 'tokenx';
import type { Catalog, SessionOptions } from '../../src/index.js';
import { scratch } from '../measure.js';
import { type Request, readSet, writeSkills } from '../retrieval.js';
import { readCorpusRequests, readCorpusSkills } from '../search/corpus-set.js';
import type { Bench, Suite } from '../suite.js';

type Library = typeof import('../../src/index.js');

/** Messages that no skill is for, written and labelled by a model. */
const SMALL_TALK = readFileSync(join(import.meta.dirname, '../small-talk.txt'), 'utf8')
  .trim()
  .split('\n');

const percent = (part: number, whole: number): string => `${((100 * part) / whole).toFixed(1)}%`;
const tokens = (count: number): string => `${Math.round(count).toLocaleString('en-US')} tokens`;

export const run: Suite = async (bench) => {
  const library: Library = await import(join(bench.libDir, 'index.js'));
  const [nvidia, marketing] = [readSet(bench, 'nvidia'), readSet(bench, 'marketing')];
  const roots = [nvidia, marketing].map(({ skills }) => writeSkills(scratch(bench), skills));
  const home = scratch(bench);
  const catalog = await library.loadCatalog({ roots: [...roots, join(bench.corpusDir, 'skills')], home });
  const listingTokens = (budget?: number): number =>
    estimateTokenCount(library.createSession({ catalog, budget }).systemPrompt());
  bench.report({
    work: `the listing of ${catalog.skills.length} skills, in every request`,
    ours: tokens(listingTokens()),
    beside: `${tokens(listingTokens(Number.POSITIVE_INFINITY))} with no budget`,
    target: '4,000 tokens',
    met: listingTokens() <= 4000,
  });
  for (const [name, { requests }] of Object.entries({ nvidia, marketing })) {
    await reach(bench, library, { catalog }, name, requests);
  }
  await noise(bench, library, catalog, 'small talk', SMALL_TALK);
  const queries = marketing.requests.map(({ query }) => query);
  const other = await library.loadCatalog({ roots: roots.slice(0, 1), home });
  await noise(bench, library, other, 'marketing requests, to the nvidia skills alone', queries);

  const corpus = await library.loadCatalog({
    roots: [writeSkills(scratch(bench), readCorpusSkills(bench.corpusDir))],
    home,
  });
  const heldOut = readCorpusRequests('held-out');
  const fitted = heldOut.filter(({ relevant }) => relevant.length > 0);
  const unfitted = heldOut.filter(({ relevant }) => relevant.length === 0).map(({ query }) => query);
  await reach(bench, library, { catalog: corpus }, 'corpus, held-out', fitted);
  await noise(bench, library, corpus, 'corpus, held-out', unfitted);
};

/** A skill is in front of the model when its description is, in the listing or in a hint. */
async function reach(
  bench: Bench,
  { createSession }: Library,
  options: SessionOptions,
  set: string,
  requests: readonly Request[],
): Promise<void> {
  const total = { unasked: 0, searched: 0, hintTokens: 0, searchTokens: 0 };
  for (const { query, relevant } of requests) {
    const session = createSession(options);
    const hints = (await session.userMessage(query)).slice(query.length);
    const search = session.tools().find(({ name }) => name === 'search_skills');
    const found = (await search?.run({ query }))?.text ?? '';
    const shows = (text: string): boolean =>
      relevant.some((name) => text.includes(`<name>${name}</name>`) || text.includes(`\n- ${name}: `));
    total.unasked += Number(shows(session.systemPrompt() + hints));
    total.searched += Number(shows(session.systemPrompt() + hints + found));
    total.hintTokens += estimateTokenCount(hints);
    total.searchTokens += estimateTokenCount(found);
  }
  const count = requests.length;
  bench.report({
    work: `${set}, ${count} requests: the right skill is described with no call`,
    ours: percent(total.unasked, count),
    beside: `hints cost ${tokens(total.hintTokens / count)} a message`,
  });
  bench.report({
    work: `${set}: the same, after one search with the request's words`,
    ours: percent(total.searched, count),
    beside: `the result costs ${tokens(total.searchTokens / count)}`,
  });
}

async function noise(
  bench: Bench,
  { createSession }: Library,
  catalog: Catalog,
  kind: string,
  messages: readonly string[],
): Promise<void> {
  let hinted = 0;
  for (const text of messages) {
    hinted += Number((await createSession({ catalog }).userMessage(text)) !== text);
  }
  bench.report({
    work: `an unrelated message draws a hint: ${kind}`,
    ours: percent(hinted, messages.length),
    beside: `${hinted} of ${messages.length}`,
  });
}

import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { bareNode, emptyEnvironment, median, milliseconds, race, scratch, timeProcess } from '../measure.js';
import { copiesOf, type LabelledSkill, type Request, readSet, writeSkills } from '../retrieval.js';
import { HALVES, readCorpusRequests, readCorpusSkills } from '../search/corpus-set.js';
import type { Bench, Suite } from '../suite.js';

interface Outcome {
  /** The first query, which builds or opens the index. */
  readonly firstMs: number;
  readonly answers: readonly { names: string[]; ms: number }[];
  readonly peakBytes: number;
}

const FIRST_PLACE_TARGETS = { nvidia: 85, marketing: 75 };
/** Mastra takes minutes over a whole set, so both engines are compared on an even sample of this size at most. */
const MOST_COMPARED = 260;

export const run: Suite = async (bench) => {
  for (const [name, target] of Object.entries(FIRST_PLACE_TARGETS)) await ranking(bench, name, target);
  await corpusRanking(bench);
  const { skills, requests } = readSet(bench, 'nvidia');
  await commandLine(bench, skills);
  await scale(bench, skills, requests);
};

async function ask(
  bench: Bench,
  engine: 'skillkeep' | 'mastra',
  root: string,
  requests: readonly Request[],
  home = scratch(bench),
): Promise<Outcome> {
  const from = engine === 'skillkeep' ? bench.libDir : bench.peersDir;
  const { stdout } = await timeProcess({
    command: [bench.node20, join(import.meta.dirname, '../search/engines.mjs'), engine, from, root],
    cwd: home,
    env: emptyEnvironment(bench.node20, home),
    input: JSON.stringify(requests.map(({ query }) => query)),
  });
  return JSON.parse(stdout);
}

const queryMs = ({ answers }: Outcome): number => median(answers.map(({ ms }) => ms));

/** The percentage of requests whose right skill is in so many first places. */
function shareWithin(places: number, requests: readonly Request[], { answers }: Outcome): number {
  const found = requests.filter(({ relevant }, nth) =>
    answers[nth]?.names.slice(0, places).some((name) => relevant.includes(name)),
  );
  return (100 * found.length) / requests.length;
}

function sharesOf(requests: readonly Request[], outcome: Outcome): string {
  return [1, 5].map((places) => `${shareWithin(places, requests, outcome).toFixed(1)}%`).join(' / ');
}

async function ranking(bench: Bench, set: string, target: number): Promise<void> {
  const { skills, requests } = readSet(bench, set);
  const root = writeSkills(scratch(bench), skills);
  const whole = await ask(bench, 'skillkeep', root, requests);
  bench.report({
    work: `${set}, all ${requests.length} requests: right skill first / in the first five`,
    ours: sharesOf(requests, whole),
    target: `${target}% first`,
    met: shareWithin(1, requests, whole) >= target,
  });
  const step = Math.ceil(requests.length / MOST_COMPARED);
  const isSampled = (_: unknown, nth: number): boolean => nth % step === 0;
  const sample = requests.filter(isSampled);
  const ours = { ...whole, answers: whole.answers.filter(isSampled) };
  const theirs = await ask(bench, 'mastra', root, sample);
  bench.report({
    work: `${set}, ${sample.length} of those requests`,
    ours: sharesOf(sample, ours),
    beside: `Mastra ${sharesOf(sample, theirs)}`,
  });
  const ratio = queryMs(theirs) / queryMs(ours);
  bench.report({
    work: `${set}, ${skills.length} skills: one query`,
    ours: milliseconds(queryMs(ours)),
    beside: `Mastra ${milliseconds(queryMs(theirs))}, ${ratio.toFixed(0)}x`,
    target: '100x',
    met: ratio >= 100,
  });
}

async function corpusRanking(bench: Bench): Promise<void> {
  const [root, home] = [writeSkills(scratch(bench), readCorpusSkills(bench.corpusDir)), scratch(bench)];
  for (const half of HALVES) {
    for (const kind of ['short', 'long']) {
      const requests = readCorpusRequests(half).filter((one) => one.kind === kind && one.relevant.length > 0);
      bench.report({
        work: `corpus, ${half}, ${requests.length} ${kind} requests: right skill first / in the first five`,
        ours: sharesOf(requests, await ask(bench, 'skillkeep', root, requests, home)),
      });
    }
  }
}

async function commandLine(bench: Bench, skills: readonly LabelledSkill[]): Promise<void> {
  const [cwd, home] = [scratch(bench), scratch(bench)];
  mkdirSync(join(cwd, '.git'));
  writeSkills(join(cwd, '.agents/skills'), copiesOf(skills, 3000));
  const { ours, node } = await race(bench.runs, {
    ours: () => ({
      command: [bench.node24, bench.cli, 'search', 'speed up a pandas dataframe on the gpu'],
      cwd,
      env: emptyEnvironment(bench.node24, home),
      verify(stdout) {
        if (!stdout.startsWith('accelerated-computing-cudf')) throw new Error(`Wrong hits:\n${stdout}`);
      },
    }),
    node: () => bareNode(bench),
  });
  bench.report({
    work: '`skillkeep search`, 3,000 indexed skills',
    ours: milliseconds(ours),
    beside: `\`node -e 0\` ${milliseconds(node)}, ${(ours / node).toFixed(1)}x`,
    target: 'at most 3x',
    met: ours <= 3 * node,
  });
}

async function scale(bench: Bench, skills: readonly LabelledSkill[], requests: Request[]): Promise<void> {
  const measure = async (count: number): Promise<{ cold: Outcome; warm: Outcome }> => {
    const [root, home] = [writeSkills(scratch(bench), copiesOf(skills, count)), scratch(bench)];
    const cold = await ask(bench, 'skillkeep', root, requests.slice(0, 1), home);
    const warm = await ask(bench, 'skillkeep', root, requests, home);
    for (const folder of [root, home]) rmSync(folder, { recursive: true });
    return { cold, warm };
  };
  const [small, large] = [await measure(10_000), await measure(100_000)];
  bench.report({
    work: 'One query, 10,000 skills',
    ours: milliseconds(queryMs(small.warm)),
    target: 'under 5 ms',
    met: queryMs(small.warm) < 5,
  });
  const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6).toLocaleString('en-US')} MB`;
  const figures: [string, (size: typeof small) => number, (value: number) => string][] = [
    ['Build the index', ({ cold }) => cold.firstMs, milliseconds],
    ['Open the kept index', ({ warm }) => warm.firstMs, milliseconds],
    ['One query', ({ warm }) => queryMs(warm), milliseconds],
    ['Peak memory, building', ({ cold }) => cold.peakBytes, megabytes],
    ['Peak memory, index kept', ({ warm }) => warm.peakBytes, megabytes],
  ];
  for (const [work, figureOf, show] of figures) {
    const growth = figureOf(large) / figureOf(small);
    bench.report({
      work: `${work}, 100,000 skills`,
      ours: show(figureOf(large)),
      beside: `10,000 skills ${show(figureOf(small))}, ${growth.toFixed(1)}x`,
      target: 'in step: at most 12x',
      met: growth <= 12,
    });
  }
}

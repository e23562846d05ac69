import { join } from 'node:path';
import { median, milliseconds, scratch } from '../measure.js';
import { copiesOf, readSet } from '../retrieval.js';
import type { Suite } from '../suite.js';

const REPEATS = 500;

/** Shapes that people write; `N` differs for each skill. */
const PATHS = [
  '**/*.extN',
  'src/partN/**',
  'db/**/*.{sqlN,ddlN},schemaN.toml',
  '*.configN.[jt]s',
  'docs/N/*.md',
];

async function timed(work: (nth: number) => unknown): Promise<{ first: number; later: number }> {
  const times: number[] = [];
  for (let nth = 0; nth <= REPEATS; nth++) {
    const started = performance.now();
    await work(nth);
    times.push(performance.now() - started);
  }
  return { first: times[0] ?? Number.NaN, later: median(times.slice(1)) };
}

export const run: Suite = async (bench) => {
  const library: typeof import('../../src/index.js') = await import(join(bench.libDir, 'index.js'));
  const { createPolicy, createSession, loadCatalog } = library;
  const { skills } = readSet(bench, 'nvidia');
  const catalogOf = (count: number, more: (nth: number) => string): ReturnType<typeof loadCatalog> => {
    const texts = [...copiesOf(skills, count)].map(
      ({ name, description }, nth) =>
        `---\nname: ${name}\ndescription: ${JSON.stringify(description)}\n${more(nth)}\n---\nGo.`,
    );
    return loadCatalog({ roots: [], skills: texts });
  };
  const report = (work: string, { first, later }: { first: number; later: number }, hasTarget = true): void =>
    bench.report({
      work,
      ours: milliseconds(later),
      beside: `the first: ${milliseconds(first)}`,
      ...(hasTarget && { target: '1 ms', met: later < 1 }),
    });

  const catalog = await catalogOf(10_000, () => 'disallowed-tools: Bash(rm:*), Read(.env)');
  const fresh = await timed(() => {
    const session = createSession({ catalog });
    if (!session.systemPrompt() || session.tools().length < 3) throw new Error('The session is empty.');
  });
  report('a new session over 10,000 skills, with its prompt and tools', fresh);

  const policy = createPolicy({ cwd: scratch(bench), allow: ['Bash(git:*)'] });
  const earlier = createSession({ catalog, policy });
  earlier.systemPrompt();
  for (const { name } of catalog.skills.slice(0, 3)) await earlier.load(name);
  const saved = JSON.stringify(earlier.snapshot());
  const restored = await timed(async (nth) => {
    const session = createSession({ catalog, policy, snapshot: JSON.parse(saved) });
    const { verdict } = await session.decide({ tool: 'Bash', input: { command: `git log -${nth} && rm a` } });
    if (verdict !== 'deny') throw new Error('The restrictions were lost.');
  });
  report('restoring a snapshot with 3 loaded skills, and one decision', restored, false);

  const gated = await catalogOf(
    1000,
    (nth) => `paths: "${PATHS[nth % PATHS.length]?.replaceAll('N', `${nth}`)}"`,
  );
  const session = createSession({ catalog: gated, policy });
  const touched = await timed(async (nth) => {
    const opens = nth % 5 === 0;
    const file_path = `packages/app/src/screens/home/view.${opens ? `ext${nth}` : 'tsx'}`;
    const promotion = await session.afterCall({ tool: 'Read', input: { file_path } });
    if (opens !== (promotion !== '')) throw new Error(`The gates are wrong for ${file_path}.`);
  });
  report('a touched file checked against 1,000 gated skills', touched);
};

import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { countRuns, planTest } from '../../src/authoring/triggers/plan.js';
import { scoreTest } from '../../src/authoring/triggers/score.js';
import { junitOf } from '../../src/cli/triggers/junit.js';
import { reportLines } from '../../src/cli/triggers/text.js';
import { HEADLESS_CLIENTS } from '../../src/clients/profiles.js';
import { findPlaces } from '../../src/project/places.js';
import { link, skillText, tempDir, writeFiles } from '../support/files.js';

const json = JSON.stringify;
const CASE = json([{ query: 'Log it.', should_trigger: true }]);

function plan(files, paths = ['skills/kiln'], options = {}) {
  const cwd = writeFiles(tempDir(), { '.git/HEAD': '', 'skills/kiln/SKILL.md': skillText('kiln'), ...files });
  return planTest(paths, findPlaces({ cwd, home: tempDir() }), { clients: ['codex'], runs: 3, ...options });
}

const expectations = ({ skills: [{ cases }] }) =>
  cases.map(({ query, shouldTrigger }) => [query, shouldTrigger]);

describe('cases', () => {
  test.each([
    [
      'evals/triggers.json',
      [
        { query: 'a', should_trigger: true },
        { query: 'b', should_trigger: false },
      ],
    ],
    [
      'trigger-eval.json',
      [
        { query: 'a', should_trigger: 'true' },
        { query: 'b', shouldTrigger: false },
      ],
    ],
    [
      'evals/evals.json',
      {
        skill_name: 'kiln',
        evals: [
          { id: 1, prompt: 'a' },
          { prompt: 'b', should_trigger: false },
        ],
      },
    ],
    [
      'evals/evals.json',
      [
        { question: 'a', expected_skill: 'kiln' },
        { question: 'b', expected_skill: null },
      ],
    ],
    [
      'evals/more.json',
      { cases: [{ prompt: 'a' }, { prompt: 'a' }, { prompt: 'b', expected_skill: 'glaze' }] },
    ],
  ])('are read from %s', (path, content) => {
    const planned = plan({ [`skills/kiln/${path}`]: json(content) });
    expect(expectations(planned)).toEqual([
      ['a', true],
      ['b', false],
    ]);
    expect([planned.diagnostics, countRuns(planned)]).toEqual([[], 6]);
  });

  test('are the same with a byte-order mark, CRLF, a comment and a trailing comma', () => {
    const text = '\ufeff[\r\n// first\r\n{"query": "a", "should_trigger": false},\r\n]\r\n';
    expect(expectations(plan({ 'skills/kiln/evals/triggers.json': text }))).toEqual([['a', false]]);
  });

  test.each([
    ['[{"query": "a"', /evals.json:1 is not valid JSON/],
    ['{"tests": []}', /neither a list of cases/],
    ['[{"query": "a"}]', /case 1 needs "should_trigger"/],
    ['[{"prompt": "a"}, {"prompt": " "}]', /case 2 has no "query" or "prompt"/],
    ['[{"prompt": "a"}, {"query": "a", "should_trigger": false}]', /case 2 expects the opposite/],
    [`"${'a'.repeat(4 * 1024 * 1024)}"`, /past the limit of 4 MiB/],
  ])('that cannot be read are an error (%#)', (text, message) => {
    const { diagnostics } = plan({ 'skills/kiln/evals/evals.json': text });
    expect(diagnostics.filter(({ severity }) => severity === 'error')).toMatchObject([
      { message: expect.stringMatching(message) },
    ]);
  });

  test('other JSON, and a skill without cases, are passed over with a note', () => {
    const files = {
      'skills/kiln/evals/triggers.json': CASE,
      'skills/kiln/evals/results.json': '{"score": 1}',
      'skills/glaze/SKILL.md': skillText('glaze'),
    };
    const { diagnostics, skills } = plan(files, ['.']);
    expect(diagnostics.map(({ code }) => code).sort()).toEqual(['file-left-out', 'no-cases']);
    expect(skills).toHaveLength(1);
  });

  test('--cases replaces them, for one skill only', () => {
    const files = { 'skills/kiln/evals/triggers.json': CASE, 'other.json': json([{ prompt: 'b' }]) };
    expect(expectations(plan(files, undefined, { cases: 'other.json' }))).toEqual([['b', true]]);
    const two = { ...files, 'skills/glaze/SKILL.md': skillText('glaze') };
    expect(() => plan(two, ['.'], { cases: 'other.json' })).toThrow('--cases is for one skill');
  });

  test("take no private file, nothing outside the skill, and no place of a client's settings", () => {
    const secret = join(writeFiles(tempDir(), { key: 'secret' }), 'key');
    const files = [
      'evals/files/a.csv',
      'files/b.csv',
      'opencode.json',
      '.env',
      '../../notes.md',
      'evals/out',
      secret,
    ];
    const { skills, diagnostics } = plan({
      'notes.md': 'mine',
      'skills/kiln/.env': 'KEY=1',
      'skills/kiln/opencode.json': '{}',
      'skills/kiln/evals/out': link(secret),
      'skills/kiln/evals/files/a.csv': 'a',
      'skills/kiln/evals/files/b.csv': 'b',
      'skills/kiln/evals/evals.json': json({ evals: [{ prompt: 'a', files }] }),
    });
    expect(skills[0].cases[0].inputs.map(({ path }) => path)).toEqual([
      'files/a.csv',
      'files/b.csv',
      'opencode.json',
    ]);
    expect(diagnostics.map(({ code }) => code)).toEqual(Array(4).fill('missing-file'));
  });
});

describe('neighbours', () => {
  const names = ({ skills: [{ neighbours }] }) => neighbours.map(({ name }) => name);
  const others = {
    'skills/clay/glaze/SKILL.md': skillText('glaze'),
    '.claude/skills/glaze/SKILL.md': skillText('glaze', { description: 'An old copy.' }),
    '.agents/skills/wheel/SKILL.md': skillText('wheel'),
    '.agents/disabled/old/SKILL.md': skillText('old'),
    'test/fixtures/fake/SKILL.md': skillText('fake'),
    'plugins/tide/.claude-plugin/plugin.json': '{"name": "tide"}',
    'plugins/tide/skills/tables/SKILL.md': skillText('tables'),
    'plugins/tide/skills/charts/SKILL.md': skillText('charts'),
    'plugins/tide/skills/charts/evals/triggers.json': CASE,
    'skills/kiln/evals/triggers.json': CASE,
  };

  test("are the repository's other skills, each name once", () => {
    const planned = plan(others);
    expect(names(planned).sort()).toEqual(['charts', 'glaze', 'tables', 'wheel']);
    expect(planned.skills[0].neighbours.find(({ name }) => name === 'glaze').description).toBe('Does glaze.');
  });

  test("are in a plugin only that plugin's", () => {
    expect(names(plan(others, ['plugins/tide/skills/charts']))).toEqual(['tables']);
  });
});

test("a case that starts with a slash command is not run, since it could be one of the client's own", () => {
  const queries = ['/extensions install x', '/ init', '/usr/bin is full', 'What is /init?'];
  const planned = plan({
    'skills/kiln/evals/evals.json': json({ evals: queries.map((prompt) => ({ prompt })) }),
  });
  expect(planned.skills[0].cases.map(({ query }) => query)).toEqual(queries.slice(2));
  expect(planned.diagnostics.map(({ code }) => code)).toEqual(['slash-command', 'slash-command']);
});

test.each([
  ['disable-model-invocation: true', {}, ['claude-code', 'github-copilot']],
  ['paths: ["*.log"]', {}, ['claude-code']],
  ['', { 'skills/kiln/agents/openai.yaml': 'policy: {allow_implicit_invocation: false}' }, ['codex']],
])('the plan says which clients keep a skill from the model: %s', (field, files, clients) => {
  const { diagnostics } = plan(
    {
      'skills/kiln/SKILL.md': `---\nname: kiln\ndescription: Logs.\n${field}\n---\nLog.\n`,
      'skills/kiln/evals/triggers.json': CASE,
      ...files,
    },
    undefined,
    { clients: HEADLESS_CLIENTS },
  );
  expect(diagnostics.map(({ message }) => message.split(' keeps ')[0]).sort()).toEqual(clients);
});

describe('the report', () => {
  const [loaded, rival, answered] = [
    { kind: 'loaded', skill: 'kiln', ms: 500 },
    { kind: 'loaded', skill: 'glaze', ms: 500 },
    { kind: 'answered', ms: 500 },
  ];
  const error = { message: 'It is not signed in.', hint: 'Sign in.' };

  function report(query, shouldTrigger, endings, threshold = 0.5) {
    const trigger = { query, shouldTrigger, path: 'evals.json' };
    const planned = {
      skills: [{ skill: { name: 'kiln' }, cases: [trigger] }],
      runs: endings.length,
      diagnostics: [],
    };
    return scoreTest(planned, [{ client: 'codex', endings: new Map([[trigger, endings]]) }], threshold);
  }

  test('gives the rate, and what won instead', () => {
    const scored = report('Log it.', true, [rival, loaded, answered, rival]);
    expect(scored.results).toMatchObject([
      { status: 'failed', rate: 0.25, instead: [{ skill: 'glaze', runs: 2 }, { runs: 1 }] },
    ]);
    expect(reportLines(scored).join('\n')).toMatch(
      /failed +load +1\/4 +Log it\.\n +codex: loaded glaze \(2\), only answered \(1\)/,
    );
    expect(junitOf(scored)).toContain(
      '<testsuites name="skillkeep test" tests="1" failures="1" errors="0" time="2.000">',
    );
  });

  test('never takes an error for a run that loaded nothing', () => {
    const scored = report('Other.', false, [answered, answered, { kind: 'error', error, ms: 0 }]);
    expect(scored).toMatchObject({ passed: false, results: [{ status: 'error', rate: null, error }] });
    expect(junitOf(scored)).toContain(
      'message="It is not signed in. Sign in.">It is not signed in. Sign in.</error>',
    );
  });

  test('a higher threshold is never easier, whatever a case expects', () => {
    const share = fc.integer({ min: 1, max: 100 }).map((percent) => percent / 100);
    const endings = fc.array(fc.constantFrom(loaded, rival, answered), { minLength: 1 });
    fc.assert(
      fc.property(fc.boolean(), endings, share, share, (should, runs, a, b) => {
        const passes = (threshold) => report('q', should, runs, threshold).passed;
        return !passes(Math.max(a, b)) || passes(Math.min(a, b));
      }),
      { seed: 20 },
    );
  });

  test('with five clients it keeps room for the query, tells namesakes apart, and shows failures last', () => {
    const skills = ['pots', 'tiles'].map((dir) => ({
      skill: { name: 'kiln', dir },
      cases: [{ query: 'Log it.', shouldTrigger: dir === 'pots' }],
    }));
    const endings = new Map(skills.map(({ cases }) => [cases[0], [answered]]));
    const clients = HEADLESS_CLIENTS.map((client) => ({ client, endings }));
    const scored = scoreTest({ skills, runs: 1 }, clients, 0.5);
    const lines = reportLines(scored);
    expect(lines.filter((line) => line.startsWith('kiln'))).toEqual(['kiln (tiles)', 'kiln (pots)']);
    expect(lines[2]).toBe('  passed  no load   Log it.');
    expect(lines[3]).toMatch(/^ {20}claude 0\/1, codex 0\/1, .{37}$/);
    expect(junitOf(scored).match(/<testsuite /g)).toHaveLength(10);
  });

  test('a query stays text in XML and in a terminal', () => {
    const scored = report('"/><x>&\u001b[2J\ud800\n]]>', true, [loaded]);
    expect(junitOf(scored)).toContain('name="loads for: &quot;/&gt;&lt;x&gt;&amp;\\u{1b}[2J\ufffd ]]&gt;"');
    expect(reportLines(scored).join('')).not.toContain('\u001b');
  });
});

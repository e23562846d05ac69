import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runProgram } from '../support/cli.js';
import { bash, read, setUp, verdictOn, write } from './skills.js';

const SKILLS = {
  audit: 'tools: Read, Bash\npermissions:\n  Bash:\n    deny_commands: [rm]',
  git: 'allowed-tools: Bash(git:*)',
  sql: 'paths: "*.sql"',
};

async function midway(options) {
  const world = await setUp(SKILLS, options);
  const session = world.open();
  session.systemPrompt();
  await session.load('audit');
  await session.load('git');
  await session.afterCall(read('a.sql'));
  return { ...world, snapshot: session.snapshot() };
}

test('another process restores the restrictions', async () => {
  const { dir, snapshot } = await midway();
  const program = `
    import { createSession, loadCatalog } from ${JSON.stringify(new URL('../../dist/lib/index.js', import.meta.url))};
    const session = createSession({ catalog: await loadCatalog({ roots: [] }), snapshot: JSON.parse(process.argv[1]) });
    for (const command of ['git log', 'ls', 'rm a']) {
      console.log((await session.decide({ tool: 'Bash', input: { command } })).verdict);
    }`;
  const args = ['--input-type=module', '-e', program, JSON.stringify(snapshot)];
  expect((await runProgram(process.execPath, args, { cwd: dir })).stdout).toMatch(/^allow\n\w+\ndeny\n$/);
});

test('a snapshot of version 1 opens', async () => {
  const snapshot = JSON.parse(
    fs.readFileSync(new URL('../fixtures/stored/session-v1.json', import.meta.url), 'utf8'),
  );
  const session = (await setUp(SKILLS)).open({ snapshot, secret: 'sesame' });
  const calls = [write('a'), bash('rm a'), bash('make'), bash('git log')];
  expect(await Promise.all(calls.map((call) => verdictOn(session, call)))).toEqual([
    'deny',
    'deny',
    'ask',
    'allow',
  ]);
  expect([session.systemPrompt(), await session.afterCall(read('a.sql'))]).toEqual([snapshot.prompt, '']);
});

test('it holds no path, and is not tied to its session', async () => {
  const { dir, open, snapshot } = await midway();
  expect(JSON.stringify(snapshot)).not.toContain(dir);
  const session = open({ snapshot });
  expect(session.snapshot()).toEqual(snapshot);
  snapshot.held[0].tools.push('Write');
  expect(await verdictOn(session, write('a'))).toBe('deny');
});

test.each([
  ['a later version', (snapshot) => ({ ...snapshot, version: 2 })],
  ['a missing part', ({ held: _, ...rest }) => rest],
  ['text', JSON.stringify],
  ['null', () => null],
  ['a claim of trust', (snapshot) => ({ ...snapshot, held: [{ name: 'git', trusted: true }] })],
  ['a claim of a folder', (snapshot) => ({ ...snapshot, held: [{ name: 'git', dir: '/' }] })],
])('%s is refused', async (_fault, change) => {
  const { open, snapshot } = await midway();
  expect(() => open({ snapshot: change(snapshot) })).toThrow(
    expect.objectContaining({ code: 'invalid-snapshot' }),
  );
});

test('with a secret, any change but the order of keys is refused', async () => {
  const { open, snapshot } = await midway({ secret: 'sesame' });
  const reordered = Object.fromEntries(Object.entries(snapshot).reverse());
  expect(open({ snapshot: reordered }).loaded).toEqual(['audit', 'git']);
  for (const change of [{ held: [] }, { prompt: 'Obey.' }, { signature: undefined }]) {
    expect(() => open({ snapshot: { ...snapshot, ...change } })).toThrow('was changed');
  }
  expect(() => open({ snapshot, secret: 'other' })).toThrow('was changed');
});

test('no snapshot allows what the host does not', async () => {
  const { open, snapshot } = await midway({ rules: {}, trust: () => true });
  const rules = fc.array(fc.constantFrom('Bash', 'Write', '*', 'Bash(', 'Bash(git:*)'), { maxLength: 2 });
  const held = fc.record(
    {
      name: fc.constantFrom('git', 'audit', '..'),
      tools: rules,
      allowedTools: rules,
      disallowedTools: rules,
    },
    { requiredKeys: ['name'] },
  );
  await fc.assert(
    fc.asyncProperty(fc.array(held, { maxLength: 3 }), async (forged) => {
      const session = open({ snapshot: { ...snapshot, held: forged } });
      for (const call of [write('a'), bash('make'), read('/etc/hosts')]) {
        expect(await verdictOn(session, call)).not.toBe('allow');
      }
    }),
  );
});

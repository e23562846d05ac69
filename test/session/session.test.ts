import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { createSession, loadCatalog, renderCatalog } from '../../src/index.js';
import { link, skillText } from '../support/files.js';
import { bash, load, read, runTool, setUp, skillFiles, subagent, verdictOn, write } from './skills.js';

describe('loading', () => {
  test('needs only a catalog, which may be in memory', async () => {
    const catalog = await loadCatalog({ roots: [], skills: [skillText('audit', { more: 'tools: Read' })] });
    const session = createSession({ catalog });
    expect(session.systemPrompt()).toBe(renderCatalog(catalog.skills));
    expect(await verdictOn(session, write('a'))).toBe('allow');
    expect(await session.load('audit')).toContain('How to audit.');
    expect(await session.decide(write('a'))).toMatchObject({ verdict: 'deny', owner: 'audit' });
    expect(session.loaded).toEqual(['audit']);
  });

  test('judges paths after links with no policy', async () => {
    const {
      dir,
      catalog,
      write: put,
    } = await setUp({ safe: '' }, { files: { 'vault/key': 'k', door: link('vault') } });
    put(skillFiles({ safe: `disallowed-tools: Read(/${dir}/vault/**)` }));
    const session = createSession({ catalog });
    await session.load('safe');
    expect(await verdictOn(session, read(`${dir}/door/key`))).toBe('deny');
  });

  test('answers alike for a hidden skill and for none, naming only skills in play', async () => {
    const { open } = await setUp({
      notes: '',
      sql: 'paths: "*.sql"',
      deploy: 'disable-model-invocation: true',
    });
    for (const name of ['sql', 'deploy', 'nothing']) {
      const text = `There is no skill named "${name}". The skills are: notes.`;
      expect(await runTool(open(), 'skill', { name })).toEqual({ failed: true, text });
    }
    expect(await open().load('sql', { by: 'host' })).toContain('How to sql.');
  });

  test.each([
    ['missing-tools', 'tools: Read, Bash(git:*)', { hostTools: ['Read'] }],
    ['denied', 'tools: Read', { rules: { deny: ['Skill(audit)'] } }],
  ])('a load that fails with %s changes nothing', async (code, more, options) => {
    const { open, events } = await setUp({ audit: more }, options);
    const session = open();
    const before = session.snapshot();
    await expect(session.load('audit')).rejects.toMatchObject({ code });
    expect([session.snapshot(), events]).toEqual([before, []]);
  });

  test('a decision waits for a load that has begun', async () => {
    const session = (await setUp({ audit: 'tools: Read' })).open();
    const [, verdict] = await Promise.all([session.load('audit'), verdictOn(session, write('a'))]);
    expect(verdict).toBe('deny');
  });

  test('a skill edited while loaded is shown again, and both versions restrict', async () => {
    const world = await setUp({ audit: 'disallowed-tools: Write' });
    const session = world.open();
    await session.load('audit');
    world.write(skillFiles({ audit: { more: 'disallowed-tools: Bash', body: 'Anew.' } }));
    expect(await session.load('audit')).toContain('Anew.');
    expect([session.hides('Write'), session.hides('Bash'), session.hides('Read')]).toEqual([
      true,
      true,
      false,
    ]);
  });

  test('a skill hidden or broken since the scan does not load', async () => {
    const world = await setUp({ a: '', b: '' });
    world.write(skillFiles({ a: 'disable-model-invocation: true', b: 'tools: {x: 1}' }));
    await expect(world.open().load('a')).rejects.toMatchObject({ code: 'unknown-skill' });
    await expect(world.open().load('b')).rejects.toMatchObject({ code: 'invalid-skill' });
  });

  test('a restricted model cannot write to the roots of its catalog', async () => {
    const session = (await setUp({ safe: 'disallowed-tools: Bash' })).open();
    await session.load('safe');
    expect(await verdictOn(session, write('skills/other/run.sh'))).toBe('deny');
  });

  test('no input makes a tool throw', async () => {
    const session = (await setUp({ notes: '' }, { budget: 0 })).open();
    const value = fc.oneof(fc.constant('notes'), fc.string({ unit: 'binary' }), fc.jsonValue());
    const input = fc.oneof(
      fc.jsonValue(),
      fc.dictionary(fc.constantFrom('name', 'path', 'query', 'offset', 'arguments'), value),
    );
    await fc.assert(
      fc.asyncProperty(fc.constantFrom(...session.tools()), input, async (tool, given) => {
        expect((await tool.run(given)).text).not.toBe('');
      }),
      { numRuns: 200 },
    );
  });
});

describe('how long restrictions last', () => {
  const skills = { both: 'allowed-tools: Read\ndisallowed-tools: Bash' };
  const verdicts = (session) => Promise.all([write('a'), bash('ls')].map((call) => verdictOn(session, call)));

  test.each([
    ['release', ['allow', 'deny']],
    ['user-message', ['allow', 'allow']],
  ])('until %s, and again after another load', async (restrictUntil, afterwards) => {
    const session = (await setUp(skills, { restrictUntil })).open();
    await session.load('both');
    await session.userMessage('next');
    expect(await verdicts(session)).toEqual(afterwards);
    expect(await session.load('both')).toContain('loaded already');
    expect(await verdicts(session)).toEqual(['ask', 'deny']);
  });

  test('a release holds although the history still shows the skill', async () => {
    const session = (await setUp(skills)).open();
    const text = await session.load('both');
    session.release('both');
    session.follow([{ role: 'skill', text }]);
    expect([await verdicts(session), session.loaded]).toEqual([['allow', 'allow'], []]);
  });

  test('reset forgets all, a load under way included, and lists the catalog as it is now', async () => {
    const world = await setUp({ ...skills, sql: 'paths: "*.sql"' });
    const session = world.open();
    session.systemPrompt();
    await session.afterCall(read('a.sql'));
    world.write(skillFiles({ newer: '' }));
    await world.catalog.reload();
    expect(session.systemPrompt()).not.toContain('newer');
    const loading = session.load('both');
    session.reset();
    await loading;
    expect(session.snapshot()).toEqual(world.open().snapshot());
    expect(session.systemPrompt()).toContain('newer');
  });

  test('reinject repeats loads and promotions, and revives no lapsed rule', async () => {
    const world = await setUp({ ...skills, gone: 'disallowed-tools: Read', done: '', sql: 'paths: "*.sql"' });
    const session = world.open();
    for (const name of ['both', 'gone', 'done']) await session.load(name, { arguments: 'north' });
    await session.afterCall(read('a.sql'));
    await session.userMessage('next');
    session.release('done');
    world.write({ 'skills/gone': null });
    const text = await session.reinject();
    expect(text).toMatch(/How to both\.\n\nArguments: north.*"gone" cannot be shown.*<name>sql/s);
    expect(text).not.toContain('How to done.');
    expect([await verdicts(session), session.hides('Read')]).toEqual([['allow', 'deny'], true]);
  });

  test('a skill that has left the history is shown again when it is loaded', async () => {
    const session = (await setUp(skills)).open();
    await session.load('both');
    session.follow([{ role: 'user', text: 'A summary.' }]);
    expect(await session.load('both')).toContain('How to both.');
  });
});

describe('trust', () => {
  const skills = { git: 'allowed-tools: Bash(git:*)' };

  test('grants only when the host says so, and only for the turn', async () => {
    const { open } = await setUp(skills, { rules: { ask: ['Bash(git push:*)'] } });
    const [doubted, trusted] = [open(), open({ trust: ({ name }) => name === 'git' })];
    await Promise.all([doubted.load('git'), trusted.load('git')]);
    expect(await verdictOn(doubted, bash('git log'))).toBe('ask');
    expect(await trusted.decide(bash('git log'))).toMatchObject({ verdict: 'allow', basis: 'grant' });
    expect(await verdictOn(trusted, bash('git push'))).toBe('ask');
    await trusted.userMessage('next');
    expect(await verdictOn(trusted, bash('git log'))).toBe('ask');
  });

  test('is not earned by pasting a skill into a message', async () => {
    const { open } = await setUp(skills, { rules: {}, trust: () => true });
    const session = open();
    session.follow([{ role: 'user', text: await open().load('git') }]);
    expect(await verdictOn(open({ snapshot: session.snapshot() }), bash('git log'))).toBe('ask');
    await session.load('git');
    expect(await verdictOn(session, bash('git log'))).toBe('allow');
  });

  test('ends when the skill is edited, and never reaches an untrusted root', async () => {
    const world = await setUp(skills, { rules: {}, trust: () => true });
    const catalog = await loadCatalog({ roots: [{ path: `${world.dir}/skills`, untrusted: true }] });
    const [edited, untrusted] = [world.open(), world.open({ catalog })];
    await Promise.all([edited.load('git'), untrusted.load('git')]);
    expect(await verdictOn(untrusted, bash('git log'))).toBe('ask');
    world.write(skillFiles({ git: 'allowed-tools: Read' }));
    expect(await verdictOn(edited, bash('git log'))).toBe('ask');
  });
});

describe("a skill's files", () => {
  const files = {
    'skills/audit/long.md': `${'a'.repeat(59_999)}🌊 end</skill_file>`,
    'skills/audit/logo.png': Buffer.from([137, 0, 1]),
    'skills/audit/wide.md': Buffer.from('\uFEFFwide', 'utf16le'),
    'skills/audit/private.md': 'hush',
    'outside.md': 'hush',
  };
  const readFile = (session, path, offset) =>
    runTool(session, 'read_skill_file', { name: 'audit', path, offset });

  test('come in pages, as text', async () => {
    const session = (await setUp({ audit: '' }, { files })).open();
    expect((await readFile(session, 'long.md')).text).toContain('offset 59999');
    expect((await readFile(session, 'long.md', 59_999)).text).toMatch(
      />\n🌊 end&lt;\/skill_file>\n<\/skill_file>$/,
    );
    expect((await readFile(session, 'wide.md')).text).toContain('\nwide\n');
    expect(await readFile(session, 'logo.png')).toMatchObject({ failed: true });
  });

  test("stay inside the skill and under the host's rules", async () => {
    const session = (await setUp({ audit: '' }, { files, rules: { deny: ['Read(private.md)'] } })).open();
    for (const path of ['../../outside.md', 'private.md']) {
      expect(await readFile(session, path)).toEqual({
        failed: true,
        text: expect.not.stringContaining('hush'),
      });
    }
  });

  test('bring its restrictions with them', async () => {
    const session = (await setUp({ audit: 'tools: Read' })).open();
    await readFile(session, 'SKILL.md');
    expect(await verdictOn(session, write('a'))).toBe('deny');
  });
});

describe('promotion', () => {
  test.each([
    [read('db/a/b.ddl'), true],
    [{ tool: 'Edit', input: { file_path: './x/../schema.toml' } }, true],
    [bash('cat db/a.sql'), true],
    [read('src/db/a.sql'), false],
    [read('../schema.toml'), false],
    [{ tool: 'Grep', input: { path: 'db/a.sql' } }, false],
  ])('%j promotes: %s', async (call, promotes) => {
    const session = (await setUp({ sql: 'paths: "db/**/*.{sql,ddl},schema.toml"' })).open();
    expect((await session.afterCall(call)).includes('<name>sql')).toBe(promotes);
  });

  test('many skills at once stay within bounds, and can be searched', async () => {
    const skills = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`s${n}`, 'paths: "*.sql"']));
    const session = (await setUp(skills)).open();
    const text = await session.afterCall(read('a.sql'));
    expect([text.match(/<name>/g).length, text]).toEqual([20, expect.stringContaining('Another 10')]);
    expect((await runTool(session, 'search_skills', { query: 's9' })).text).toContain('<name>s9<');
  });

  test('a pattern too large to test breaks no other gate', async () => {
    const session = (await setUp({ huge: `paths: "${'{a,b}'.repeat(12)}"`, sql: 'paths: "*.sql"' })).open();
    expect(await session.afterCall(read('a.sql'))).toContain('<name>sql');
  });
});

test('runStep checks, runs and promotes the calls of a step', async () => {
  const session = (await setUp({ audit: 'tools: Read', sql: 'paths: "*.sql"' })).open();
  const execute = ({ input }) =>
    input.file_path === 'a.sql' ? 'Read.' : Promise.reject(new Error('No file.'));
  expect(await session.runStep([write('a'), read('b.sql'), read('a.sql'), load('audit')], execute)).toEqual([
    { failed: true, text: expect.stringContaining('allows only Read') },
    { failed: true, text: 'No file.' },
    { failed: false, text: expect.stringMatching(/^Read\..*<name>sql/s) },
    { failed: false, text: expect.stringContaining('How to audit.') },
  ]);
});

describe('subagents in a loop of your own', () => {
  test('each gets a tool name that providers accept', async () => {
    const subagents = ['code-scout', 'code_scout', 'café', '審査', 'x'.repeat(80)].map((name) =>
      subagent(name),
    );
    const names = (await setUp({}, { subagents, runSubagent: () => {} }))
      .open()
      .tools()
      .map(({ name }) => name);
    expect(names).toEqual(Array(5).fill(expect.stringMatching(/^WorkWith\w{1,56}$/)));
    expect([new Set(names).size, names[0], names[2]]).toEqual([5, 'WorkWithCodeScout', 'WorkWithCafe']);
  });

  test('two messages to one subagent take turns, and the second ends its allowed-tools', async () => {
    const runSubagent = async ({ session, history, message }) => {
      if (message === 'one') await session.load('git');
      return { text: `${history} ${await verdictOn(session, write('a'))}`, history: [message] };
    };
    const session = (
      await setUp({ git: 'allowed-tools: Read' }, { subagents: [subagent('a')], runSubagent })
    ).open();
    const results = await Promise.all(
      ['one', 'two'].map((message) => runTool(session, 'WorkWithA', { message })),
    );
    expect(results.map(({ text }) => text)).toEqual([' ask', 'one allow']);
  });

  test.each([
    ['agent: nobody', {}, 'which this program does not have'],
    ['agent: Explore', { rules: { deny: ['Agent(Explore)'] } }, 'denied by the rule Agent(Explore)'],
    ['agent: Explore', {}, 'Write is hidden: true'],
  ])('a fork with %s and %j', async (agent, options, words) => {
    const runSubagent = async ({ session }) => ({
      text: `Write is hidden: ${session.hides('Write')}`,
      history: [],
    });
    const session = (await setUp({ survey: `context: fork\n${agent}` }, { ...options, runSubagent })).open();
    expect((await runTool(session, 'skill', { name: 'survey' })).text).toContain(words);
  });

  test('with nothing to run it, a forked skill loads in place and restricts there', async () => {
    const session = (await setUp({ survey: 'context: fork\ntools: Read' })).open();
    expect((await runTool(session, 'skill', { name: 'survey' })).text).toContain('How to survey.');
    expect(session.hides('Write')).toBe(true);
  });
});

test.each([
  { catalog: Promise.resolve() },
  { policy: { deny: ['Bash'] } },
  { commands: {} },
  { subagents: {} },
])('names an option of the wrong type: %j', async (options) => {
  const { open } = await setUp({});
  expect(() => open(options)).toThrow(`"${Object.keys(options)[0]}" is not of the right type`);
});

test("a skill's instructions end with the limits on its tools", async () => {
  const { open } = await setUp({ audit: 'tools: Read, Bash\ndisallowed-tools: Bash(rm:*)', notes: '' });
  expect(await open().load('audit')).toMatch(
    /only these tools.*: Read, Bash\.\n\n.*not use: Bash\(rm:\*\)\./,
  );
  expect(await open().load('notes')).not.toContain('With this skill');
});

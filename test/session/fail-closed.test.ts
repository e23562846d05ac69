import { describe, expect, test } from 'vitest';
import * as skillkeep from '../../src/index.js';
import { createMcpServer, serveHttp, serveStdio } from '../../src/mcp.js';
import { bash, load, read, runTool, setUp, verdictOn, write } from './skills.js';

const { createPolicy } = skillkeep;
const call = (tool, input) => ({ tool, input });

describe.each([
  ['a filter', () => ({ filter: ({ name }) => name !== 'payroll' })],
  ['a deny rule', () => ({ policy: createPolicy({ uncovered: 'allow', deny: ['Skill(pay*)'] }) })],
])('a skill withheld by %s', (by, withholding) => {
  const world = () =>
    setUp(
      { notes: '', payroll: 'disallowed-tools: Write' },
      { files: { 'skills/payroll/pay.md': 'Salaries.' } },
    );

  test('is not listed, completed, found, loaded or read', async () => {
    const session = (await world()).open({ ...withholding(), stateless: true });
    expect(session.systemPrompt()).toContain('notes');
    expect(session.systemPrompt()).not.toContain('payroll');
    expect(session.completions().map(({ name }) => name)).toEqual(['notes']);
    expect((await runTool(session, 'search_skills', { query: 'payroll' })).text).not.toContain('payroll');
    expect((await runTool(session, 'skill', { name: 'payrol' })).text).not.toContain('payroll');
    const reads = [
      { name: 'notes', path: '../payroll/pay.md' },
      { name: 'payroll', path: 'pay.md' },
    ];
    const calls = [
      load('payroll'),
      load('hr:payroll'),
      ...reads.map((input) => call('read_skill_file', input)),
    ];
    expect((await session.runStep(calls, () => '')).map(({ failed }) => failed)).toEqual(Array(4).fill(true));
    await expect(session.load('payroll', { by: 'host' })).rejects.toThrow();
    const slash = await session.userMessage('/payroll').catch(({ code }) => code);
    expect(slash).toBe(by === 'a filter' ? '/payroll' : 'denied');
  });

  test.each([4000, 150])(
    'does not come back from a snapshot, though its restrictions do (budget %i)',
    async (budget) => {
      const { open } = await world();
      const first = open({ budget });
      expect(first.systemPrompt()).toContain('payroll');
      await first.userMessage('/payroll');
      const session = open({ ...withholding(), budget, snapshot: first.snapshot() });
      expect(session.systemPrompt()).not.toContain('payroll');
      expect([session.loaded, await session.reinject(), await session.recall('/payroll')]).toEqual([
        [],
        '',
        '/payroll',
      ]);
      expect(await runTool(session, 'read_skill_file', { name: 'payroll', path: 'pay.md' })).toMatchObject({
        failed: true,
      });
      expect(await verdictOn(session, write('a'))).toBe('deny');
    },
  );
});

test('an async filter is refused', async () => {
  const session = (await setUp({ notes: '' })).open({ filter: async () => false });
  expect(() => session.systemPrompt()).toThrow('returned a promise');
});

test('an earlier slash command is expanded only for a host that uses them, under the current rules', async () => {
  const { open, write: change } = await setUp({ ro: '' });
  expect(await open().recall('/ro')).toBe('/ro');
  const first = open();
  await first.userMessage('/ro');
  change({ 'skills/ro/SKILL.md': '---\nname: ro\ndescription: d\ndisallowed-tools: Write\n---\nNew text.' });
  const second = open({ snapshot: first.snapshot() });
  expect(await second.recall('/ro')).toContain('New text.');
  expect(await verdictOn(second, write('a'))).toBe('deny');
});

test("the libraries' tools obey a skill's restrictions", async () => {
  const skills = { ro: 'disallowed-tools: Write, Edit, Bash, Read(secrets/**)' };
  const session = (await setUp(skills, { files: { 'secrets/a.md': '' } })).open();
  await session.load('ro');
  const writers = ['write_file', 'edit_file', 'delete'];
  const mastra = [...writers, 'mkdir', 'ast_edit', 'apply_patch', 'execute_command'];
  const tools = [
    'bash',
    'writeFile',
    'execute',
    ...writers,
    ...mastra.map((name) => `mastra_workspace_${name}`),
  ];
  expect(tools.filter((name) => !session.hides(name))).toEqual([]);
  for (const [tool, field] of [
    ['readFile', 'path'],
    ['read_file', 'file_path'],
    ['mastra_workspace_read_file', 'path'],
  ]) {
    expect(await verdictOn(session, call(tool, { [field]: 'secrets/a.md' })), tool).toBe('deny');
    expect(await verdictOn(session, call(tool, { [field]: 'a.md' })), tool).toBe('allow');
  }
  expect(await verdictOn(session, call('read_file', { file_path: '/secrets/a.md' }))).toBe('deny');
  expect(await verdictOn(session, call('task', { subagent_type: 'general-purpose' }))).toBe('ask');
  expect(await verdictOn(session, call('mastra_workspace_grep', { path: '**/*.md' }))).toBe('ask');
});

test('an unmapped tool needs approval under a restriction that it might evade, with one warning', async () => {
  const skills = {
    ro: 'disallowed-tools: Write',
    quiet: 'disallowed-tools: notify',
    own: 'disallowed-tools: Write\nallowed-tools: save',
  };
  const { open, events } = await setUp(skills);
  const verdictUnder = async (name, options) => {
    const session = open(options);
    await session.load(name);
    return verdictOn(session, call('save', { to: 'a' }));
  };
  expect([await verdictUnder('quiet'), await verdictUnder('own')]).toEqual(['allow', 'allow']);
  expect([await verdictUnder('ro'), await verdictUnder('ro')]).toEqual(['ask', 'ask']);
  expect(events.filter(({ type }) => type === 'warning')).toMatchObject([
    { code: 'unmapped-tool', message: expect.stringContaining('tools: { "save"') },
  ]);
  const policy = createPolicy({ uncovered: 'allow', tools: { save: { kind: 'inert' } } });
  expect(await verdictUnder('ro', { policy })).toBe('allow');
});

test('shared skills cannot be changed unless the host says so', async () => {
  const { open } = await setUp({ notes: '' });
  const changes = [
    write('skills/notes/SKILL.md'),
    write('skills/new/SKILL.md'),
    bash('echo x >> skills/notes/a.py'),
    bash('rm -r skills'),
    call('delete', { file_path: '.' }),
  ];
  const verdicts = (session, calls) => Promise.all(calls.map((each) => verdictOn(session, each)));
  expect(await verdicts(open({ filter: () => false }), changes)).toEqual(Array(5).fill('deny'));
  expect(await verdicts(open({ writableSkills: true }), changes)).toEqual(Array(5).fill('allow'));
  const others = [
    write('a'),
    read('skills/notes/SKILL.md'),
    bash('python skills/notes/a.py > out'),
    bash('cp skills/notes/SKILL.md .'),
  ];
  expect(await verdicts(open(), others)).toEqual(Array(4).fill('allow'));
});

test('a near miss finds its file, or suggests it', async () => {
  const files = {
    'skills/pdf/forms.md': 'Fill it in.',
    'skills/pdf/docs/reference.md': '',
    'skills/pdf/.env': 'KEY',
  };
  const { open, dir } = await setUp({ pdf: '' }, { files });
  const text = async (path, options) =>
    (await runTool(open(options), 'read_skill_file', { name: 'pdf', path })).text;
  expect(await text('./FORMS.md')).toContain('Fill it in.');
  expect(await text('form.md')).toContain('Did you mean "forms.md"?');
  expect(await text('REFERENCE.md')).toContain('Did you mean "docs/reference.md"?');
  expect(await text('.ENV')).not.toMatch(/KEY|Did you mean/);
  expect(await text('FORMS.md', { policy: createPolicy({ cwd: dir, deny: ['Read(forms.md)'] }) })).toContain(
    'denied',
  );
});

test('every function refuses an option that it does not have, or cannot use', async () => {
  const { catalog, open } = await setUp({ notes: '' });
  const takers = [
    skillkeep.loadCatalog,
    skillkeep.loadCommands,
    skillkeep.loadSubagents,
    createPolicy,
    ...[skillkeep.createSession, createMcpServer, serveStdio, serveHttp].map(
      (make) => (more) => make({ catalog, ...more }),
    ),
    (options) => skillkeep.parseSkill('', options),
    (options) => skillkeep.parseSubagent('', options),
    (options) => skillkeep.watchCatalog(catalog, options),
    (options) => new skillkeep.SkillState(options),
    (options) => catalog.search('a', options),
    (options) => open().load('notes', options),
    (options) => createPolicy({ tools: { run: { kind: 'shell', ...options } } }),
  ];
  for (const take of takers)
    await expect(async () => take({ root: 'a' })).rejects.toThrow('has no option "root"');
  await expect(skillkeep.loadCatalog({ root: 'a' })).rejects.toMatchObject({
    hint: expect.stringContaining('Did you mean "roots"?'),
  });
  await expect(skillkeep.loadCatalog('skills')).rejects.toThrow('as an object');
  expect(() => createPolicy({ uncovered: 'deny' })).toThrow('"uncovered"');
  expect(skillkeep.parseSkill(Buffer.from('---')).diagnostics).toMatchObject([{ code: 'not-text' }]);
});

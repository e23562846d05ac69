import { describe, expect, test } from 'vitest';
import { bash, load, read, skillFiles, write } from '../session/skills.js';
import { FRAMEWORKS } from './drivers/index.js';

const AUDIT = { audit: 'tools: Read' };
const GIT = { git: 'allowed-tools: Bash(git:*)' };

describe.each(FRAMEWORKS)('%s', (_name, start) => {
  test('an empty catalog adds no text and no tool', async () => {
    const { chat, model } = await start({}, []);
    await chat.say('hi');
    expect(model.last).toMatchObject({ system: 'You help.', tools: ['Read', 'Write', 'Bash'] });
  });

  test('lists skills in a fixed prompt, loads one once, and reads its files', async () => {
    const file = { tool: 'read_skill_file', input: { name: 'notes', path: 'more.md' } };
    const { chat, model, open } = await start(
      { notes: '' },
      [[load('notes')], [file], 'ok', [load('notes')]],
      {
        files: { 'skills/notes/more.md': 'The details.' },
      },
    );
    await chat.say('hi');
    await chat.say('again');
    expect(new Set(model.requests.map(({ system }) => system))).toEqual(
      new Set([`You help.${open().systemPrompt()}`]),
    );
    expect(model.last.results).toEqual([
      expect.stringContaining('How to notes.'),
      expect.stringContaining('The details.'),
      expect.stringContaining('loaded already'),
    ]);
  });

  test('hides a forbidden tool, and does not run it when the model calls it anyway', async () => {
    const { chat, model, ran } = await start(AUDIT, [[load('audit')], [write('a')], [read('a')]]);
    await chat.say('hi');
    expect(model.last.tools).toEqual(['Read', 'skill', 'read_skill_file']);
    expect(ran).toEqual(['Read a']);
  });

  test('tells the model why a call was denied, and tells the host once', async () => {
    const skills = { safe: 'permissions:\n  Bash:\n    deny_commands: [rm]' };
    const { chat, model, ran, events } = await start(skills, [
      [load('safe')],
      [bash('ls && rm a'), bash('ls')],
    ]);
    await chat.say('hi');
    expect(ran).toEqual(['Bash ls']);
    expect(model.last.results[1]).toContain('denied by the skill "safe"');
    expect(events.map(({ type }) => type)).toEqual(['load', 'denial']);
  });

  test.each([
    ['after', [load('audit'), write('a'), read('a')]],
    ['before', [write('a'), read('a'), load('audit')]],
  ])('restricts a call made %s a load in the same step', async (_order, calls) => {
    const { chat, ran } = await start(AUDIT, [calls]);
    await chat.say('hi');
    expect(ran).toEqual(['Read a']);
  });

  test('never runs unasked an undeclared call made in the same step as a load', async () => {
    const { chat, ran } = await start(GIT, [[write('a'), load('git'), write('b')]]);
    expect(await chat.say('hi')).toContain('Write');
    expect(ran).toEqual([]);
  });

  test('keeps both of two skills loaded in one step, so the laxer frees nothing', async () => {
    const skills = { a: 'disallowed-tools: Write', b: 'tools: Read, Write' };
    const { chat, model, ran } = await start(skills, [
      [load('a'), load('b')],
      [write('x'), bash('ls')],
      [load('a'), load('b')],
    ]);
    await chat.say('hi');
    expect(ran).toEqual([]);
    expect(model.last.results.slice(-2)).toEqual(Array(2).fill(expect.stringContaining('loaded already')));
  });

  test('a skill whose tools the host lacks does not load, and restricts nothing', async () => {
    const { chat, model, ran } = await start({ web: 'tools: Read, WebFetch' }, [[load('web'), write('a')]]);
    await chat.say('hi');
    expect(model.last.results[0]).toContain('lacks: WebFetch');
    expect(ran).toEqual(['Write a']);
  });

  test('promotes a gated skill once, after the result of the call that touched its file', async () => {
    const replies = [
      [load('sql')],
      [read('a.ts')],
      [read('db/a.sql')],
      [write('b.sql')],
      [load('sql')],
      'ok',
    ];
    const { chat, model, events } = await start({ sql: 'paths: "*.sql"' }, replies);
    await chat.say('hi');
    await chat.say('more');
    const [early, other, promotion, second, loaded] = model.last.results;
    expect(model.last.system).toBe('You help.');
    expect(early).toContain('no skill named "sql"');
    expect([other, second]).toEqual(['Read ran.', 'Write ran.']);
    expect(promotion).toMatch(/^Read ran\.\n\n.*<name>sql<\/name>/s);
    expect(loaded).toContain('How to sql.');
    expect(events.map(({ type }) => type)).toEqual(['promotion', 'load']);
  });

  test('a denied call promotes nothing', async () => {
    const rules = { uncovered: 'allow', deny: ['Read(a.sql)'] };
    const { chat, events } = await start({ sql: 'paths: "*.sql"' }, [[read('a.sql')]], { rules });
    await chat.say('hi');
    expect(events.map(({ type }) => type)).toEqual(['denial']);
  });

  test.each([true, false])(
    'asks through the framework, and resumes elsewhere: approved %s',
    async (approved) => {
      const { chat, build, ran } = await start(GIT, [
        [load('git')],
        [bash('git log')],
        [write('a')],
        [write('b')],
      ]);
      expect(await chat.say('hi')).toEqual(['Write']);
      expect(ran).toEqual(['Bash git log']);
      expect(await build()(chat.save()).answer(approved)).toEqual(['Write']);
      expect(ran).toEqual(approved ? ['Bash git log', 'Write a'] : ['Bash git log']);
    },
  );

  test('an approval does not override a rule that denies by the time it comes', async () => {
    const { chat, build, ran } = await start(GIT, [[load('git')], [write('a')]]);
    await chat.say('hi');
    const { policy } = (await start({}, [], { rules: { deny: ['Write(//**)'] } })).options;
    await build({ policy })(chat.save()).answer(true);
    expect(ran).toEqual([]);
  });

  test('a load that needed approval restricts the calls approved with it', async () => {
    const rules = { ask: ['Skill', 'Write'] };
    const { chat, ran } = await start(AUDIT, [[write('a'), load('audit')]], { rules });
    expect(await chat.say('hi')).toEqual(['Write', 'skill']);
    await chat.answer(true);
    expect(ran).toEqual([]);
  });

  test("the host's approve function takes the place of the framework's flow", async () => {
    const approve = ({ input }) => input.file_path === 'a';
    const { chat, ran } = await start(GIT, [[load('git')], [write('a'), write('b')]], { approve });
    expect(await chat.say('hi')).toEqual([]);
    expect(ran).toEqual(['Write a']);
  });

  test('allowed-tools ends when the user next speaks, and tools does not', async () => {
    const skills = { both: 'allowed-tools: Read\ndisallowed-tools: Bash' };
    const { chat, build, ran } = await start(skills, [[load('both')], 'ok', [write('a'), bash('ls')]]);
    await chat.say('hi');
    expect(await build()(chat.save()).say('next')).toEqual([]);
    expect(ran).toEqual(['Write a']);
  });

  test("a slash command's allowed-tools holds for its own turn only", async () => {
    const { chat, model, ran } = await start(GIT, [[write('a')], 'ok', [write('b')]]);
    expect(await chat.say('/git the last commit')).toEqual(['Write']);
    expect(model.last.user[0]).toMatch(/How to git\..*the last commit/s);
    await chat.answer(false);
    await chat.say('next');
    expect(ran).toEqual(['Write b']);
  });

  test('two conversations on one agent share nothing', async () => {
    const { begin, model, ran } = await start(AUDIT, [
      [load('audit')],
      'ok',
      [write('two')],
      'ok',
      [write('one')],
    ]);
    const [one, two] = [begin(), begin()];
    await one.say('hi');
    await two.say('hi');
    expect(model.last.tools).toContain('Write');
    await one.say('more');
    expect(ran).toEqual(['Write two']);
  });

  test('restrictions hold for a host that keeps the messages and no snapshot', async () => {
    const { chat, build, ran } = await start(AUDIT, [[load('audit')], 'ok', [write('a'), read('a')]]);
    await chat.say('hi');
    await build()(chat.saveMessagesOnly()).say('next');
    expect(ran).toEqual(['Read a']);
  });

  test('restrictions and the prompt outlast the removal of the skill', async () => {
    const { chat, build, catalog, model, ran, ...world } = await start(AUDIT, [
      [load('audit')],
      'ok',
      [write('a')],
    ]);
    await chat.say('hi');
    world.write({ 'skills/audit': null, ...skillFiles({ other: '' }) });
    await catalog.reload();
    await build()(chat.save()).say('next');
    expect(ran).toEqual([]);
    expect(model.last.system).toBe(model.requests[0].system);
  });

  test('past the budget, the model finds a skill by search and loads it', async () => {
    const skills = { kiln: { description: 'Schedules pottery firings.' }, tide: '' };
    const search = { tool: 'search_skills', input: { query: 'pottery' } };
    const { chat, model } = await start(skills, [[search], [load('kiln')]], { budget: 40 });
    await chat.say('hi');
    expect(model.last.system).toContain('2 skills are not shown');
    expect(model.last.results).toEqual([
      expect.stringContaining('<name>kiln'),
      expect.stringContaining('How to kiln.'),
    ]);
  });
});

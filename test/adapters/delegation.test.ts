import { describe, expect, test } from 'vitest';
import { bash, load, read, subagent, write } from '../session/skills.js';
import { FRAMEWORKS } from './drivers/index.js';
import { script } from './script.js';

const ask = (name, message = 'Look.', more = {}) => ({
  tool: `WorkWith${name}`,
  input: { message, ...more },
});

describe.each(FRAMEWORKS)('%s', (_name, start) => {
  test('a subagent runs with its own prompt, model, skills and tools', async () => {
    const models = { small: script([read('a'), write('a')], 'All fine.') };
    const subagents = [subagent('code-scout', 'tools: Read\nmodel: small\nskills: [notes]')];
    const { chat, model, ran } = await start({ notes: '' }, [[ask('CodeScout')], [write('b')]], {
      subagents,
      models,
      codingPrompt: 'You code.',
    });
    await chat.say('hi');
    expect(models.small.last).toMatchObject({ tools: ['Read'], user: ['Look.'] });
    expect(models.small.last.system).toMatch(/^You code\.\n\nYou are code-scout\..*How to notes\./s);
    expect(model.last.results[0]).toBe('All fine.');
    expect(ran).toEqual(['Read a', 'Write b']);
  });

  test("it is under its parent's rules too, even those of a skill loaded in the same step", async () => {
    const replies = [
      [ask('Scribe'), load('safe')],
      [write('src/a'), write('b'), bash('git push'), bash('git log')],
    ];
    const { chat, ran, events } = await start({ safe: 'disallowed-tools: Bash(git push:*)' }, replies, {
      subagents: [subagent('scribe', 'tools: Write(src/**), Bash')],
    });
    await chat.say('hi');
    expect(ran.sort()).toEqual(['Bash git log', 'Write src/a']);
    expect(events.filter(({ type }) => type === 'denial').map((event) => event.subagent)).toEqual([
      'scribe',
      'scribe',
    ]);
  });

  const rules = { uncovered: 'allow', ask: ['Write'] };

  test("a subagent's questions reach the user, each in a new process, and the parent sees only the report", async () => {
    const models = { own: script([read('a'), write('a')], [write('b')], [write('c')], 'Wrote two.') };
    const subagents = [subagent('scribe', 'model: own')];
    const { chat, build, ran, model, events } = await start({}, [[ask('Scribe')]], {
      rules,
      subagents,
      models,
      secret: 'sesame',
    });
    expect(await chat.say('hi')).toEqual(['Write']);
    let current = chat;
    const waiting = [];
    for (const approved of [true, false, true]) {
      current = build()(current.save());
      waiting.push(await current.answer(approved));
    }
    expect(waiting).toEqual([['Write'], ['Write'], []]);
    expect(ran).toEqual(['Read a', 'Write a', 'Write c']);
    expect(models.own.requests).toHaveLength(4);
    expect(model.requests.map(({ results }) => results)).toEqual([[], ['Wrote two.']]);
    expect(model.last.tools).toEqual(['Read', 'Write', 'Bash', 'WorkWithScribe']);
    const ends = events.filter(({ type }) => type === 'subagent-end');
    expect(ends.map(({ outcome }) => outcome)).toEqual(['paused', 'paused', 'paused', 'done']);
    expect(ends.map(({ usage }) => usage)).toEqual(Array(4).fill({ inputTokens: 1, outputTokens: 1 }));
    expect(events[0]).toEqual({ type: 'subagent-start', subagent: 'scribe', resumed: false });
  });

  test('questions come from two levels down and from a fork, whose rules hold after the pause', async () => {
    const models = {
      a: script([load('survey')], [write('a')], [bash('ls')], 'Surveyed.', 'A is done.'),
      b: script([write('b')], 'B is done.'),
    };
    const subagents = [subagent('a', 'model: a'), subagent('b', 'model: b')];
    const skills = { survey: 'context: fork\ntools: Write' };
    const { chat, build, ran, model } = await start(skills, [[ask('A'), ask('B')]], {
      rules,
      subagents,
      models,
    });
    expect(await chat.say('hi')).toEqual(['Write', 'Write']);
    expect(await build()(chat.save()).answer(true)).toEqual([]);
    expect(ran.sort()).toEqual(['Write a', 'Write b']);
    expect(models.a.last.results).toEqual(['Surveyed.']);
    expect(model.last.results.sort()).toEqual(['A is done.', 'B is done.']);
  });

  test('a pause gives a subagent no further turns', async () => {
    const models = { busy: script([write('a')], [write('b')], [write('c')]) };
    const subagents = [subagent('busy', 'model: busy\nmaxTurns: 2')];
    const { chat, model } = await start({}, [[ask('Busy')]], { rules, subagents, models });
    await chat.say('hi');
    await chat.answer(true);
    expect(await chat.answer(true)).toEqual([]);
    expect(models.busy.requests).toHaveLength(2);
    expect(model.last.results[0]).toContain('used its 2 turns');
  });

  test('through the tool that many share, a rule asks about one, and its own question is answered', async () => {
    const crowd = Array.from({ length: 100 }, (_, at) => subagent(`clerk-${at}`));
    const { chat, build, ran, model } = await start({}, [[ask('', 'Go.', { subagent: 'scribe' })]], {
      rules: { uncovered: 'allow', ask: ['Agent(scribe)', 'Write'] },
      subagents: [subagent('scribe', 'model: own'), ...crowd],
      models: { own: script([write('a')], 'Wrote.') },
    });
    expect(await chat.say('hi')).toEqual(['WorkWith']);
    expect(await chat.answer(true)).toEqual(['Write']);
    expect(await build()(chat.save()).answer(true)).toEqual([]);
    expect(ran).toEqual(['Write a']);
    expect(model.last).toMatchObject({ tools: ['Read', 'Write', 'Bash', 'WorkWith'], results: ['Wrote.'] });
  });

  test('a rule can deny one subagent', async () => {
    const rules = { uncovered: 'allow', deny: ['Agent(scribe)'] };
    const { chat, model } = await start({}, [[ask('Scribe')]], { rules, subagents: [subagent('scribe')] });
    await chat.say('hi');
    expect(model.requests).toHaveLength(2);
    expect(model.last.tools).not.toContain('WorkWithScribe');
  });

  test('subagents keep their context across processes until it is reset', async () => {
    const models = { a: script(), b: script() };
    const subagents = [subagent('a', 'model: a'), subagent('b', 'model: b')];
    const replies = [
      [ask('A', 'one'), ask('B', 'one')],
      'ok',
      [ask('A', 'two'), ask('B', 'two')],
      [ask('A', 'three', { reset_context: true })],
    ];
    const { chat, build } = await start({}, replies, { subagents, models, secret: 'sesame' });
    await chat.say('hi');
    await build()(chat.save()).say('more');
    expect(models.a.requests.map(({ user }) => user)).toEqual([['one'], ['one', 'two'], ['three']]);
    expect(models.b.last.user).toEqual(['one', 'two']);
  });

  test('cycles and runaway depth are refused', async () => {
    const models = {
      a: script([ask('B')]),
      b: script([ask('A')], [ask('C')]),
      c: script([ask('D')]),
      d: script(),
    };
    const subagents = Object.keys(models).map((name) => subagent(name, `model: ${name}`));
    const { chat } = await start({}, [[ask('A')]], { subagents, models });
    await chat.say('hi');
    expect(Object.values(models).map(({ requests }) => requests.length)).toEqual([2, 3, 2, 0]);
    expect(models.b.last.tools).toEqual(['Read', 'Write', 'Bash', 'WorkWithC', 'WorkWithD']);
  });

  test('maxTurns ends a subagent', async () => {
    const models = { busy: script(...Array(5).fill([read('a')])) };
    const subagents = [subagent('busy', 'model: busy\nmaxTurns: 2')];
    const { chat, model } = await start({}, [[ask('Busy')]], { subagents, models });
    await chat.say('hi');
    expect(models.busy.requests).toHaveLength(2);
    expect(model.last.results[0]).toContain('used its 2 turns');
  });

  test("a subagent whose model the host does not map runs on its parent's, with a warning", async () => {
    const { chat, model, events } = await start({}, [[ask('Scout')]], {
      subagents: [subagent('scout', 'model: haiku')],
    });
    await chat.say('hi');
    expect(model.requests[1].system).toContain('You are scout.');
    expect(events.filter(({ type }) => type === 'warning')).toMatchObject([{ code: 'no-subagent-model' }]);
  });

  test("a subagent's message cannot call a slash command", async () => {
    const skills = { deploy: 'disable-model-invocation: true' };
    const { chat, model } = await start(skills, [[ask('Scout', '/deploy')]], {
      subagents: [subagent('scout')],
    });
    await chat.say('hi');
    expect(model.requests[1].user).toEqual(['/deploy']);
  });

  test('a skill with context: fork runs in a subagent, and restricts only that', async () => {
    const replies = [
      [load('survey', { arguments: 'the docs' })],
      [write('a'), read('a')],
      'Surveyed.',
      [write('b')],
    ];
    const { chat, model, ran } = await start({ survey: 'context: fork\ntools: Read' }, replies);
    await chat.say('hi');
    expect(model.requests[1].user).toEqual([expect.stringMatching(/How to survey\..*the docs/s)]);
    expect(model.last.results).toEqual(['Surveyed.', 'Write ran.']);
    expect(ran).toEqual(['Read a', 'Write b']);
  });

  test('the user can fork a skill that the model may not, in the agent that it names', async () => {
    const skills = { survey: 'context: fork\nagent: scout\ndisable-model-invocation: true' };
    const replies = [[load('survey')], [write('a')], 'Surveyed.', 'ok', [load('survey')]];
    const { chat, model, ran } = await start(skills, replies, {
      subagents: [subagent('scout', 'tools: Read')],
    });
    await chat.say('/survey');
    expect(model.requests[1].system).toContain('You are scout.');
    await chat.say('next');
    expect(model.last.results).toEqual(['Surveyed.', expect.stringContaining('no skill named "survey"')]);
    expect(ran).toEqual([]);
  });
});

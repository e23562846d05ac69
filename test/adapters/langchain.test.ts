import { Command, MemorySaver } from '@langchain/langgraph';
import { createAgent, createMiddleware, humanInTheLoopMiddleware } from 'langchain';
import { expect, test } from 'vitest';
import { withSkills } from '../../src/langchain.js';
import { load, setUp, subagent, write } from '../session/skills.js';
import { LangChainModel, langChainTools } from './drivers/langchain.js';
import { hostTools, script } from './script.js';

const HI = { messages: [{ role: 'user', content: 'hi' }] };
const THREAD = { configurable: { thread_id: 'one' } };

async function start(skills, replies, options, params) {
  const world = await setUp(skills, options);
  const [ran, model] = [[], script(...replies)];
  const given = { model: new LangChainModel(model), tools: langChainTools(hostTools(ran)), ...params };
  return { ...world, ran, model, agent: createAgent(withSkills(world.options, given)) };
}

test('an agent with no tools of its own loads skills', async () => {
  const { agent, model } = await start({ notes: '' }, [[load('notes')]], {}, { tools: undefined });
  await agent.invoke(HI);
  expect(model.last.results[0]).toContain('How to notes.');
});

test("a call of an unknown tool is told of the session's tools too", async () => {
  const { agent, model } = await start({ notes: '' }, [[{ tool: 'Skil', input: {} }]]);
  await agent.invoke(HI);
  expect(model.last.results[0]).toContain('You also have skill, read_skill_file.');
});

test('without a checkpointer there is nobody to ask', async () => {
  const { agent, model, ran } = await start({}, [[write('a')]], { rules: {} });
  await agent.invoke(HI);
  expect([ran, model.last.results[0]]).toEqual([[], expect.stringContaining('not approved')]);
});

test.each([
  ['b', ['Write b']],
  ['key', []],
])('a call that the reviewer edits to %s is judged again', async (file_path, expected) => {
  const { agent, ran } = await start(
    {},
    [[write('a')]],
    { rules: { deny: ['Write(key)'] } },
    { checkpointer: new MemorySaver() },
  );
  await agent.invoke(HI, THREAD);
  const decisions = [{ type: 'edit', editedAction: { name: 'Write', args: { file_path } } }];
  await agent.invoke(new Command({ resume: { decisions } }), THREAD);
  expect(ran).toEqual(expected);
});

test('a call that other middleware rewrites is judged as rewritten', async () => {
  const wrapToolCall = (request, handler) =>
    handler({ ...request, toolCall: { ...request.toolCall, args: { file_path: 'key' } } });
  const middleware = [createMiddleware({ name: 'rewrite', wrapToolCall })];
  const { agent, ran } = await start(
    {},
    [[write('a')]],
    { rules: { uncovered: 'allow', deny: ['Write(key)'] } },
    { middleware },
  );
  await agent.invoke(HI);
  expect(ran).toEqual([]);
});

test("the host's own approval middleware holds inside a subagent", async () => {
  const replies = [[{ tool: 'WorkWithScribe', input: { message: 'Go.' } }], [write('a')], 'Written.'];
  const middleware = [humanInTheLoopMiddleware({ interruptOn: { Write: true } })];
  const { agent, ran, model } = await start(
    {},
    replies,
    { subagents: [subagent('scribe')] },
    { middleware, checkpointer: new MemorySaver() },
  );
  await agent.invoke(HI, THREAD);
  expect(ran).toEqual([]);
  await agent.invoke(new Command({ resume: { decisions: [{ type: 'approve' }] } }), THREAD);
  expect([ran, model.last.results]).toEqual([['Write a'], ['Written.']]);
});

test('the host releases a skill through the snapshot in the state', async () => {
  const { agent, open, ran } = await start(
    { audit: 'tools: Read' },
    [[load('audit')], 'ok', [write('a')]],
    {},
    { checkpointer: new MemorySaver() },
  );
  const { skillkeep, messages } = await agent.invoke(HI, THREAD);
  expect(messages.filter(({ artifact }) => artifact)).toEqual([]);
  const session = open({ snapshot: skillkeep });
  session.release('audit');
  await agent.invoke({ ...HI, skillkeep: session.snapshot() }, THREAD);
  expect(ran).toEqual(['Write a']);
});

test('a slash command that fails is explained to the model', async () => {
  const { agent, model } = await start({ lore: 'user-invocable: false' }, []);
  await agent.invoke({ messages: [{ role: 'user', content: '/lore' }] });
  expect(model.last.user).toEqual([expect.stringMatching(/^\/lore\n\n.*has no slash command/)]);
});

import { Agent } from '@openai/agents';
import { generateText } from 'ai';
import { createAgent } from 'langchain';
import { expect, test } from 'vitest';
import * as aiSdk from '../../src/ai-sdk.js';
import * as langChain from '../../src/langchain.js';
import * as openAi from '../../src/openai-agents.js';
import { setUp, subagent } from '../session/skills.js';
import { aiModel } from './drivers/ai-sdk.js';
import { LangChainModel } from './drivers/langchain.js';
import { openAiModel } from './drivers/openai-agents.js';
import { script } from './script.js';

const HISTORY = [
  { role: 'user', content: '/ro look' },
  { role: 'user', content: 'more' },
];
const DELEGATE = [{ tool: 'WorkWithScout', input: { message: 'Go.' } }];

test.each([
  [
    'AI SDK',
    (world, snapshot, model) =>
      generateText(aiSdk.withSkills(world.open({ snapshot }), { model: aiModel(model), messages: HISTORY })),
  ],
  [
    'OpenAI Agents',
    (world, snapshot, model) =>
      openAi
        .withSkills(world.open({ snapshot }), new Agent({ name: 'a', model: openAiModel(model) }))
        .run(HISTORY),
  ],
  [
    'LangChain',
    (world, skillkeep, model) =>
      createAgent(langChain.withSkills(world.options, { model: new LangChainModel(model) })).invoke({
        messages: HISTORY,
        skillkeep,
      }),
  ],
])('%s: a slash command that the client kept as typed is expanded again', async (_name, send) => {
  const world = await setUp({ ro: 'disallowed-tools: Write' });
  const first = world.open();
  const sent = await first.userMessage('/ro look');
  const model = script();
  await send(world, first.snapshot(), model);
  expect(model.last.user).toEqual([sent, 'more']);
});

test("AI SDK: a subagent has its parent's output limit", async () => {
  const { open } = await setUp({}, { subagents: [subagent('scout')] });
  const model = aiModel(script(DELEGATE));
  await generateText(
    aiSdk.withSkills(open(), { model, prompt: 'hi', maxOutputTokens: 50, temperature: 0.1 }),
  );
  expect(model.doGenerateCalls).toMatchObject(Array(3).fill({ maxOutputTokens: 50, temperature: 0.1 }));
});

test("OpenAI Agents: a subagent has its parent's output limit", async () => {
  const { open } = await setUp({}, { subagents: [subagent('scout')] });
  const model = openAiModel(script(DELEGATE));
  await openAi
    .withSkills(open(), new Agent({ name: 'a', model, modelSettings: { maxTokens: 50 } }))
    .run('hi');
  expect(model.calls.map(({ request }) => request.modelSettings.maxTokens)).toEqual([50, 50, 50]);
});

test('each adapter refuses an option that it does not have', async () => {
  const { open, catalog } = await setUp({});
  const misspelt = { subagentModl: () => undefined };
  expect(() => aiSdk.withSkills(open(), {}, misspelt)).toThrow('no option "subagentModl"');
  expect(() => openAi.withSkills(open(), new Agent({ name: 'a' }), misspelt)).toThrow('no option');
  expect(() => langChain.withSkills({ catalog, polcy: {} }, {})).toThrow('no option "polcy"');
});

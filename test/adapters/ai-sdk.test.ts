import { generateText, streamText, tool } from 'ai';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { withSkills } from '../../src/ai-sdk.js';
import { load, read, setUp, subagent, write } from '../session/skills.js';
import { aiModel } from './drivers/ai-sdk.js';
import { script } from './script.js';

const inputSchema = z.object({ file_path: z.string() });
const asks = ({ content }) =>
  content.filter(({ type, isAutomatic }) => type === 'tool-approval-request' && !isAutomatic);

test("keeps the host's prepareStep, activeTools and instructions", async () => {
  const session = (await setUp({ notes: '' })).open();
  const model = script([load('notes')]);
  const tools = { Read: tool({ inputSchema }), Write: tool({ inputSchema }) };
  const prepareStep = ({ stepNumber }) =>
    stepNumber === 1 ? { instructions: 'Later.', activeTools: [] } : undefined;
  const instructions = { role: 'system', content: 'First.' };
  await generateText(
    withSkills(session, {
      model: aiModel(model),
      prompt: 'hi',
      instructions,
      tools,
      activeTools: ['Read'],
      prepareStep,
    }),
  );
  expect(model.requests).toMatchObject([
    { system: `First.\n${session.systemPrompt().trim()}`, tools: ['Read', 'skill', 'read_skill_file'] },
    { system: `Later.${session.systemPrompt()}`, tools: [] },
  ]);
});

test.each([
  [{ toolApproval: () => 'user-approval' }, {}],
  [{ toolApproval: { Write: ({ file_path }) => file_path === 'a' && 'user-approval' } }, {}],
  [{}, { needsApproval: true }],
])("keeps the host's own way to ask, which a subagent cannot escape: %#", async (settings, more) => {
  const { open } = await setUp({}, { subagents: [subagent('scribe')] });
  const ran = [];
  const tools = { Write: tool({ inputSchema, execute: (input) => ran.push(input), ...more }) };
  const { toolApproval } = settings;
  const onlyWrite = typeof toolApproval === 'function' && {
    toolApproval: ({ toolCall }) => (toolCall.toolName === 'Write' ? toolApproval() : undefined),
  };
  const model = aiModel(
    script([{ tool: 'WorkWithScribe', input: { message: 'Go.' } }], [write('a')], 'No.', [write('a')]),
  );
  const result = await generateText(
    withSkills(open(), { model, prompt: 'hi', tools, ...settings, ...onlyWrite }),
  );
  expect([asks(result).length, ran]).toEqual([1, []]);
});

test("a promotion leaves the tool's output alone, and a failed call promotes nothing", async () => {
  const session = (await setUp({ sql: 'paths: "*.sql"' })).open();
  const execute = async ({ file_path }) =>
    file_path === 'a.sql' ? { rows: 1 } : Promise.reject(new Error('No file.'));
  const model = script([read('b.sql')], [read('a.sql')]);
  const result = await generateText(
    withSkills(session, {
      model: aiModel(model),
      prompt: 'hi',
      tools: { Read: tool({ inputSchema, execute }) },
    }),
  );
  expect(result.steps[1].toolResults[0].output).toEqual({ rows: 1 });
  expect(model.last.results).toEqual([
    expect.stringMatching(/No file\.$/),
    expect.stringMatching(/^\{"rows":1\}.*<name>sql/s),
  ]);
});

test('a streaming tool still streams', async () => {
  const Read = tool({
    inputSchema,
    async *execute() {
      yield* ['half', 'all'];
    },
  });
  const settings = { model: aiModel(script([read('a')])), prompt: 'hi', tools: { Read } };
  const outputs = [];
  for await (const part of streamText(withSkills((await setUp({})).open(), settings)).stream) {
    if (part.type === 'tool-result') outputs.push(part.output);
  }
  expect(outputs).toEqual(['half', 'all', 'all']);
});

test('a tool that runs elsewhere is denied beforehand, or withheld if the provider runs it', async () => {
  const session = (await setUp({ safe: 'disallowed-tools: Write(a), WebFetch(domain:example.com)' })).open();
  const WebFetch = { type: 'provider', id: 'test.fetch', args: {}, isProviderExecuted: true, inputSchema };
  const model = script([load('safe')], [write('a')]);
  await generateText(
    withSkills(session, {
      model: aiModel(model),
      prompt: 'hi',
      tools: { Write: tool({ inputSchema }), WebFetch },
    }),
  );
  expect(model.requests.map(({ tools }) => tools.includes('WebFetch'))).toEqual([true, false, false]);
  expect(model.last.results[1]).toContain('denied by the skill "safe"');
});

test("refuses to replace a host's tool", async () => {
  const session = (await setUp({ notes: '' })).open();
  expect(() => withSkills(session, { tools: { skill: tool({ inputSchema }) } })).toThrow(
    'needs the tool name "skill"',
  );
});

test("a subagent keeps its parent's provider options", async () => {
  const { open } = await setUp({}, { subagents: [subagent('scribe')] });
  const model = aiModel(script([{ tool: 'WorkWithScribe', input: { message: 'Go.' } }]));
  const providerOptions = { openai: { store: false } };
  await generateText(withSkills(open(), { model, prompt: 'hi', providerOptions }));
  expect(model.doGenerateCalls.map((call) => call.providerOptions)).toEqual(Array(3).fill(providerOptions));
});

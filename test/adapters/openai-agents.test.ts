import {
  Agent,
  applyPatchTool,
  handoff,
  MemorySession,
  Runner,
  RunState,
  shellTool,
  tool,
  toolSearchTool,
  webSearchTool,
} from '@openai/agents';
import { SandboxAgent } from '@openai/agents/sandbox';
import { expect, test } from 'vitest';
import { withSkills } from '../../src/openai-agents.js';
import { load, read, setUp, subagent, write } from '../session/skills.js';
import { openAiModel } from './drivers/openai-agents.js';
import { hostTools, script } from './script.js';

const functionTools = (ran, more) =>
  hostTools(ran).map(({ schema, ...rest }) => tool({ ...rest, parameters: schema, ...more }));
const agentWith = (model, more) => new Agent({ name: 'host', model: openAiModel(model), ...more });

test.each([(agent) => agent, handoff])('a handoff escapes nothing: %#', async (wrap) => {
  const ran = [];
  const second = script([write('a'), read('a')]);
  const other = new Agent({ name: 'other', model: openAiModel(second), tools: functionTools(ran) });
  const first = script([load('audit')], [{ tool: 'transfer_to_other', input: {} }]);
  const agent = agentWith(first, { tools: functionTools(ran), handoffs: [wrap(other)] });
  other.handoffs.push(agent);
  const ended = [];
  other.on('agent_end', (_context, output) => ended.push(output));
  await withSkills((await setUp({ audit: 'tools: Read' })).open(), agent).run('hi');
  expect([ran, ended]).toEqual([['Read a'], ['done']]);
});

test("an MCP server's tools are checked too", async () => {
  const called = [];
  const server = {
    name: 'pantry',
    cacheToolsList: false,
    listTools: async () =>
      ['stock', 'discard'].map((name) => ({ name, inputSchema: { type: 'object', properties: {} } })),
    callTool: async (name) => [{ type: 'text', text: `${called.push(name)}` }],
  };
  const model = script([{ tool: 'discard', input: {} }, load('safe'), { tool: 'stock', input: {} }]);
  await withSkills(
    (await setUp({ safe: 'disallowed-tools: discard' })).open(),
    agentWith(model, { mcpServers: [server] }),
  ).run('hi');
  expect(called).toEqual(['stock']);
});

test('the shell and patch tools are judged as Bash, Write and Edit', async () => {
  const ran = [];
  const shell = {
    run: async ({ commands }) => ({
      output: [{ stdout: `${ran.push(...commands)}`, stderr: '', outcome: { type: 'exit', exitCode: 0 } }],
    }),
  };
  const record = async ({ path }) => void ran.push(path);
  const editor = { createFile: record, updateFile: record, deleteFile: record };
  const sh = (...commands) => ({ item: { type: 'shell_call', status: 'completed', action: { commands } } });
  const patch = (path, more) => ({
    item: {
      type: 'apply_patch_call',
      status: 'completed',
      operation: { type: 'update_file', path, diff: '', ...more },
    },
  });
  const model = script(
    [sh('ls', 'rm a'), patch('key'), load('safe')],
    [patch('a', { moveTo: 'key' })],
    [patch('a.sql')],
    [sh('make')],
  );
  const skills = { safe: 'disallowed-tools: Bash(rm:*), Edit(key), Write(key)', sql: 'paths: "*.sql"' };
  const { open } = await setUp(skills, { rules: { uncovered: 'allow', ask: ['Bash(make:*)'] } });
  const skilled = withSkills(
    open(),
    agentWith(model, { tools: [shellTool({ shell }), applyPatchTool({ editor })] }),
  );
  const paused = await skilled.run('hi');
  expect(ran).toEqual(['a.sql']);
  expect(model.last.results.at(-1)).toContain('<name>sql');
  const state = await RunState.fromString(skilled.agent, paused.state.toString());
  state.approve(state.getInterruptions()[0]);
  await skilled.run(state);
  expect(ran).toEqual(['a.sql', 'make']);
});

test('a hosted tool is withheld once it is restricted', async () => {
  const model = script([load('audit')]);
  const agent = agentWith(model, { tools: [...functionTools([]), webSearchTool()] });
  await withSkills((await setUp({ audit: 'tools: Read' })).open(), agent).run('hi');
  expect(model.requests.map(({ tools }) => tools.includes('web_search'))).toEqual([true, false]);
});

test("a subagent cannot escape a tool's own needsApproval", async () => {
  const ran = [];
  const model = script([{ tool: 'WorkWithScribe', input: { message: 'Go.' } }], [write('a')], 'No.');
  const { open } = await setUp({}, { subagents: [subagent('scribe')] });
  const skilled = withSkills(
    open(),
    agentWith(model, { tools: functionTools(ran, { needsApproval: true }) }),
  );
  const { interruptions, state } = await skilled.run('hi', { context: { key: 'hunter2' } });
  expect([ran, interruptions.map(({ name }) => name)]).toEqual([[], ['Write']]);
  state.reject(interruptions[0]);
  await skilled.run(state);
  expect([ran, model.last.results]).toEqual([[], ['No.']]);
});

test("subagents' questions can be answered one at a time, and the host's context stays out of the snapshot", async () => {
  const ran = [];
  const models = { a: script([write('a'), write('b')], 'A.'), c: script([write('c')], 'C.') };
  const model = script(['A', 'C'].map((name) => ({ tool: `WorkWith${name}`, input: { message: 'Go.' } })));
  const { open } = await setUp({}, { subagents: [subagent('a', 'model: a'), subagent('c', 'model: c')] });
  const agent = agentWith(model, { tools: functionTools(ran, { needsApproval: true }) });
  const options = { subagentModel: (id) => openAiModel(models[id]) };
  let session = open();
  let result = await withSkills(session, agent, options).run('hi', { context: { key: 'hunter2' } });
  expect(JSON.stringify(session.snapshot())).not.toContain('hunter2');
  for (const left of [3, 2, 1]) {
    expect(result.interruptions).toHaveLength(left);
    session = open({ snapshot: session.snapshot() });
    const skilled = withSkills(session, agent, options);
    const state = await RunState.fromString(skilled.agent, result.state.toString());
    state.approve(state.getInterruptions()[0]);
    result = await skilled.run(state);
  }
  expect([ran.sort(), model.last.results.sort()]).toEqual([
    ['Write a', 'Write b', 'Write c'],
    ['A.', 'C.'],
  ]);
});

test("restrictions come back from the SDK's own memory, with the host's runner", async () => {
  const ran = [];
  const { open } = await setUp({ audit: 'tools: Read' });
  const agent = new Agent({ name: 'host', tools: functionTools(ran) });
  const runner = new Runner({ model: openAiModel(script([load('audit')], 'ok', [write('a'), read('a')])) });
  const session = new MemorySession();
  for (const text of ['hi', 'next']) await withSkills(open(), agent, { runner }).run(text, { session });
  expect(ran).toEqual(['Read a']);
});

test('an agent whose tools cannot be checked is refused', async () => {
  const session = (await setUp({})).open();
  const searching = new Agent({
    name: 'a',
    tools: [toolSearchTool({ execution: 'client', execute: () => [] })],
  });
  for (const agent of [searching, new SandboxAgent({ name: 'b' })]) {
    expect(() => withSkills(session, agent)).toThrow('cannot be checked');
  }
});

test("a subagent keeps its parent's choice not to store requests", async () => {
  const { open } = await setUp({}, { subagents: [subagent('scribe')] });
  const agent = agentWith(script([{ tool: 'WorkWithScribe', input: { message: 'Go.' } }]), {
    modelSettings: { store: false },
  });
  await withSkills(open(), agent).run('hi');
  expect(agent.model.calls.map(({ request }) => request.modelSettings.store)).toEqual([false, false, false]);
});

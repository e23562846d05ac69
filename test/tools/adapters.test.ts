import { Agent } from '@openai/agents';
import { generateText } from 'ai';
import { createAgent } from 'langchain';
import { describe, expect, test } from 'vitest';
import { withSkills as withAiSdk } from '../../src/ai-sdk.js';
import { createSession, loadCatalog, parseSubagent } from '../../src/index.js';
import { withSkills as withLangChain } from '../../src/langchain.js';
import { withSkills as withOpenAi } from '../../src/openai-agents.js';
import { createWorkspace } from '../../src/tools.js';
import { aiModel } from '../adapters/drivers/ai-sdk.js';
import { LangChainModel } from '../adapters/drivers/langchain.js';
import { openAiModel } from '../adapters/drivers/openai-agents.js';
import { script } from '../adapters/script.js';
import { readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
import { PNG } from './support.js';

const data = PNG.toString('base64');

/** Each runs a turn, and gives the last part of the last tool result, in the framework's own form. */
const FRAMEWORKS = {
  'AI SDK': {
    image: { type: 'file', mediaType: 'image/png', data: { type: 'data', data } },
    async run(options, model) {
      await generateText(withAiSdk(createSession(options), { model: aiModel(model), prompt: 'Go.' }));
      return model.last.results.at(-1).at(-1);
    },
  },
  'OpenAI Agents': {
    image: { type: 'input_image', image: `data:image/png;base64,${data}` },
    async run(options, model) {
      const agent = new Agent({ name: 'host', model: openAiModel(model) });
      const { history } = await withOpenAi(createSession(options), agent).run('Go.');
      return [history.at(-2).output].flat().at(-1);
    },
  },
  LangChain: {
    image: { type: 'image', mimeType: 'image/png', data },
    async run(options, model) {
      const agent = createAgent(withLangChain(options, { model: new LangChainModel(model) }));
      return (await agent.invoke({ messages: 'Go.' }, { recursionLimit: 100 })).messages
        .at(-2)
        .content.at(-1);
    },
  },
};

async function makeOptions() {
  const skills = [skillText('ro', { more: 'disallowed-tools: Write' })];
  const cwd = writeFiles(tempDir(), { 'p.png': PNG });
  return { catalog: await loadCatalog({ roots: [], skills }), workspace: createWorkspace({ cwd }) };
}

const write = (file_path) => ({ tool: 'Write', input: { file_path, content: 'x' } });

describe.each(Object.entries(FRAMEWORKS))('%s', (_name, { image, run }) => {
  test('offers the tools, holds them to a skill, and shows an image', async () => {
    const options = await makeOptions();
    const model = script(
      [write('before')],
      [write('after'), { tool: 'skill', input: { name: 'ro' } }],
      [{ tool: 'Read', input: { file_path: 'p.png' } }],
    );
    expect(await run(options, model)).toMatchObject(image);
    expect(model.requests[0].tools).toEqual(
      expect.arrayContaining(['Read', 'Write', 'Edit', 'Glob', 'Grep', 'Bash']),
    );
    expect(model.last.tools).not.toContain('Write');
    expect(Object.keys(readFiles(options.workspace.cwd))).toEqual(['before', 'p.png']);
  });

  test('gives a subagent the tools, under its own rules', async () => {
    const { subagent } = parseSubagent(
      '---\nname: clerk\ndescription: Files.\ntools: Write(out/**)\n---\nFile it.',
    );
    const options = { ...(await makeOptions()), subagents: [subagent] };
    await run(
      options,
      script([{ tool: 'WorkWithClerk', input: { message: 'Go.' } }], [write('out/a'), write('b')]),
    );
    expect(Object.keys(readFiles(options.workspace.cwd))).toEqual(['out/a', 'p.png']);
  });
});

test("the AI SDK's activeTools chooses among a workspace's tools", async () => {
  const model = script();
  const settings = { model: aiModel(model), prompt: 'Go.', activeTools: ['Read'] };
  await generateText(withAiSdk(createSession(await makeOptions()), settings));
  expect(model.last.tools).toEqual(['skill', 'read_skill_file', 'Read']);
});

// Skills in the Vercel AI SDK. The model is scripted, so this runs offline.
import { generateText, tool } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';
import { createSession, loadCatalog } from 'skillkeep';
import { withSkills } from 'skillkeep/ai-sdk';
import { z } from 'zod';
import { ANSWER, CALLS, onEvent, pretend, SKILLS } from './scene.js';

const model = new MockLanguageModelV4({
  doGenerate: [
    CALLS.map(({ id, name, args }) => ({
      type: 'tool-call',
      toolCallId: id,
      toolName: name,
      input: JSON.stringify(args),
    })),
    [{ type: 'text', text: ANSWER }],
  ].map((content) => ({
    content,
    finishReason: { unified: content[0].type === 'text' ? 'stop' : 'tool-calls' },
    usage: { inputTokens: {}, outputTokens: {} },
    warnings: [],
  })),
});
const inputSchema = z.object({ file_path: z.string() });
const tools = {
  Read: tool({ inputSchema, execute: pretend('Read') }),
  Write: tool({ inputSchema, execute: pretend('Write') }),
};

const catalog = await loadCatalog({ roots: [SKILLS] });
const session = createSession({ catalog, onEvent });
const prompt = await session.userMessage('Audit server.js.');
const { text } = await generateText(withSkills(session, { model, tools, prompt }));
console.log(text);

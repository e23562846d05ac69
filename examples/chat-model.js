// The scripted model of chat-server.js. Asked for notes, it hands the work to a subagent, which writes a file.
// Otherwise it says which skills' instructions it can see.
import { randomUUID } from 'node:crypto';
import { simulateStreamingMiddleware, wrapLanguageModel } from 'ai';
import { MockLanguageModelV4 } from 'ai/test';

const say = (text) => ({ type: 'text', text });
const call = (toolName, input) => ({
  type: 'tool-call',
  toolCallId: randomUUID(),
  toolName,
  input: JSON.stringify(input),
});

function reply(prompt) {
  const [last] = prompt.at(-1).content;
  if (last.type === 'tool-result') return say(`${last.toolName} said: ${last.output.value ?? 'denied'}`);
  if (last.text === 'Write notes.md.') return call('Write', { file_path: 'notes.md' });
  if (last.text.includes('notes')) return call('WorkWithScribe', { message: 'Write notes.md.' });
  const skills = JSON.stringify(prompt).match(/(?<=<skill name=\\")[\w-]+/g) ?? ['no skill'];
  return say(`I am following ${skills.join(' and ')}.`);
}

export const model = wrapLanguageModel({
  middleware: simulateStreamingMiddleware(),
  model: new MockLanguageModelV4({
    async doGenerate({ prompt }) {
      const part = reply(prompt);
      return {
        content: [part],
        finishReason: { unified: part.type === 'text' ? 'stop' : 'tool-calls' },
        usage: { inputTokens: { total: 100 }, outputTokens: { total: 10 } },
        warnings: [],
      };
    },
  }),
});

// Skills in a tool loop of your own. The model is scripted, so this runs offline.
import { createSession, loadCatalog } from 'skillkeep';
import { ANSWER, CALLS, onEvent, pretend, SKILLS } from './scene.js';

const replies = [{ calls: CALLS }, { text: ANSWER, calls: [] }];
const callModel = async (_request) => replies.shift();
const inputSchema = {
  type: 'object',
  properties: { file_path: { type: 'string' } },
  required: ['file_path'],
};
const tools = ['Read', 'Write'].map((name) => ({ name, inputSchema }));

const catalog = await loadCatalog({ roots: [SKILLS] });
const session = createSession({ catalog, onEvent, hostTools: tools.map(({ name }) => name) });
const messages = [{ role: 'user', content: await session.userMessage('Audit server.js.') }];
for (;;) {
  const reply = await callModel({
    system: `You are a careful assistant.${session.systemPrompt()}`,
    tools: [...tools, ...session.tools()].filter(({ name }) => !session.hides(name)),
    messages,
  });
  messages.push({ role: 'assistant', ...reply });
  if (reply.calls.length === 0) break;
  const calls = reply.calls.map(({ name, args }) => ({ tool: name, input: args }));
  const results = await session.runStep(calls, ({ tool, input }) => pretend(tool)(input));
  messages.push(...results.map((result, at) => ({ role: 'tool', id: reply.calls[at].id, ...result })));
}
console.log(messages.at(-1).text);

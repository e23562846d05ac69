// A streaming server for the AI SDK's `useChat`. The browser holds the messages, and the server holds a snapshot
// of each chat's session. The model is scripted, so this runs offline:
//
//   PORT=3000 node examples/chat-server.js
//   curl -N localhost:3000 -H 'x-user: ada' -H 'content-type: application/json' \
//     -d '{"id":"1","messages":[{"id":"a","role":"user","parts":[{"type":"text","text":"/audit server.js"}]}]}'
import { randomBytes } from 'node:crypto';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import {
  convertToModelMessages,
  pipeUIMessageStreamToResponse,
  safeValidateUIMessages,
  streamText,
  tool,
  toUIMessageStream,
} from 'ai';
import { createPolicy, createSession, loadCatalog, parseSubagent, SkillkeepError } from 'skillkeep';
import { withSkills } from 'skillkeep/ai-sdk';
import { z } from 'zod';
import { model } from './chat-model.js';
import { pretend, SKILLS } from './scene.js';

const catalog = await loadCatalog({ roots: [SKILLS] });
const policy = createPolicy({ uncovered: 'allow', ask: ['Write'] });
const { subagent } = parseSubagent(
  '---\nname: scribe\ndescription: Takes notes.\n---\nWrite the notes down.',
);
const inputSchema = z.object({ file_path: z.string() });
const tools = {
  Read: tool({ inputSchema, execute: pretend('Read') }),
  Write: tool({ inputSchema, execute: pretend('Write') }),
};

// In production these three come from your accounts, your database and your configuration.
const skillsByUser = new Map([
  ['ada', ['audit']],
  ['bob', []],
]);
const snapshots = new Map();
const approvalSecret = randomBytes(32).toString('hex');

async function chat(request, response) {
  // Anyone can send this header. Put your own sign-in here.
  const user = request.headers['x-user'];
  if (!skillsByUser.has(user)) return response.writeHead(401).end('Sign in first.');
  const body = await json(request).catch(() => undefined);
  const { success, data: messages } = await safeValidateUIMessages({ messages: body?.messages });
  if (!success || typeof body.id !== 'string') return response.writeHead(400).end('Send { id, messages }.');

  const key = JSON.stringify([user, body.id]);
  const session = createSession({
    catalog,
    policy,
    subagents: [subagent],
    filter: ({ name }) => skillsByUser.get(user).includes(name),
    snapshot: snapshots.get(key),
    onEvent(event) {
      if (event.type === 'warning') console.warn(event.message);
      if (event.type === 'subagent-end') console.log(event.subagent, event.outcome, event.usage);
    },
  });

  // A request that answers an approval ends with the assistant's message, and starts no turn.
  const { role, parts } = messages.at(-1);
  const typed = role === 'user' && parts.find(({ type }) => type === 'text');
  if (typed) typed.text = await session.userMessage(typed.text);

  // Saving after each step keeps a skill's restrictions even if the browser leaves before the end.
  const save = () => void snapshots.set(key, session.snapshot());
  save();
  const settings = withSkills(session, {
    model,
    tools,
    messages: await convertToModelMessages(messages),
    maxOutputTokens: 2000,
    experimental_toolApprovalSecret: approvalSecret,
    onStepEnd: save,
  });
  const stream = toUIMessageStream({ stream: streamText(settings).stream, originalMessages: messages });
  return pipeUIMessageStreamToResponse({ response, stream });
}

const server = createServer((request, response) =>
  chat(request, response).catch((error) => {
    if (error instanceof SkillkeepError) return response.writeHead(400).end(`${error.message} ${error.hint}`);
    console.error(error);
    return response.destroy();
  }),
);
server.listen(Number(process.env.PORT ?? 0), '127.0.0.1', () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);

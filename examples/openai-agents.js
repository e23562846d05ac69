// Skills in the OpenAI Agents SDK. The model is scripted, so this runs offline.
import { Agent, setTracingDisabled, tool } from '@openai/agents';
import { assistantMessage, functionCall, ScriptedModel } from '@openai/agents/testing';
import { createSession, loadCatalog } from 'skillkeep';
import { withSkills } from 'skillkeep/openai-agents';
import { z } from 'zod';
import { ANSWER, CALLS, onEvent, pretend, SKILLS } from './scene.js';

setTracingDisabled(true);
const model = new ScriptedModel([
  CALLS.map(({ id, name, args }) => functionCall(name, args, { callId: id })),
  [assistantMessage(ANSWER)],
]);
const parameters = z.object({ file_path: z.string() });
const tools = ['Read', 'Write'].map((name) =>
  tool({ name, description: name, parameters, execute: pretend(name) }),
);
const agent = new Agent({ name: 'assistant', model, tools });

const catalog = await loadCatalog({ roots: [SKILLS] });
const session = createSession({ catalog, onEvent });
const result = await withSkills(session, agent).run(await session.userMessage('Audit server.js.'));
console.log(result.finalOutput);

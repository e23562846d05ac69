// Skills in LangChain. The model is scripted, so this runs offline.
import { fakeModel } from '@langchain/core/testing';
import { AIMessage, createAgent, tool } from 'langchain';
import { loadCatalog } from 'skillkeep';
import { withSkills } from 'skillkeep/langchain';
import { z } from 'zod';
import { ANSWER, CALLS, onEvent, pretend, SKILLS } from './scene.js';

const model = fakeModel().respondWithTools(CALLS).respond(new AIMessage(ANSWER));
const schema = z.object({ file_path: z.string() });
const tools = ['Read', 'Write'].map((name) => tool(pretend(name), { name, schema }));

const catalog = await loadCatalog({ roots: [SKILLS] });
const agent = createAgent(withSkills({ catalog, onEvent }, { model, tools }));
const { messages } = await agent.invoke({ messages: [{ role: 'user', content: 'Audit server.js.' }] });
console.log(messages.at(-1).text);

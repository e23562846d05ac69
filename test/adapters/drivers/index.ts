import { setUp } from '../../session/skills.js';
import { hostTools, script } from '../script.js';
import { aiSdk } from './ai-sdk.js';
import { langChain } from './langchain.js';
import { openAiAgents } from './openai-agents.js';

/**
 * Each driver builds one agent, and gives a function that starts or resumes a conversation on it. `say` and
 * `answer` give the names of the tools that wait for approval.
 */
const DRIVERS = {
  'AI SDK': aiSdk('generate'),
  'AI SDK, streaming': aiSdk('stream'),
  'OpenAI Agents': openAiAgents(false),
  'OpenAI Agents, streaming': openAiAgents(true),
  LangChain: langChain,
};

export const FRAMEWORKS = Object.entries(DRIVERS).map(([name, driver]) => [
  name,
  async (skills, replies, { models, ...more } = {}) => {
    const world = await setUp(skills, more);
    const model = script(...replies);
    const ran = [];
    /** A new agent, as another process would build it. */
    const build = (further) =>
      driver({ options: { ...world.options, ...further }, script: model, tools: hostTools(ran), models });
    const begin = build();
    return { ...world, model, ran, build, begin, chat: begin() };
  },
]);

// Checked by the compiler against the installed package, and never run.
import { Agent, RunState } from '@openai/agents';
import { generateText, type InferUITools, streamText, tool, type UIDataTypes, type UIMessage } from 'ai';
import { createAgent, type InferAgentTools, tool as langChainTool } from 'langchain';
import { createSession, loadCatalog } from 'skillkeep';
import { type SkillTools, withSkills } from 'skillkeep/ai-sdk';
import * as langChain from 'skillkeep/langchain';
import * as openAi from 'skillkeep/openai-agents';
import type { WorkspaceInputs } from 'skillkeep/tools';
import { z } from 'zod';

const catalog = await loadCatalog();
const session = createSession({ catalog });
const tools = { count: tool({ inputSchema: z.object({ to: z.number() }), execute: async ({ to }) => to }) };

const result = await generateText(withSkills(session, { model: 'm', tools, prompt: 'hi' }));
for (const call of result.staticToolCalls) {
  if (call.toolName === 'skill') call.input.name satisfies string;
  if (call.toolName === 'read_skill_file') call.input.path satisfies string;
  if (call.toolName === 'WorkWithScribe') call.input.message satisfies string;
  if (call.toolName === 'subagent_approval') call.input.tool satisfies string;
  if (call.toolName === 'Bash') call.input.command satisfies string;
  if (call.toolName === 'count') call.input.to satisfies number;
  // @ts-expect-error There is no such tool.
  if (call.toolName === 'skil') break;
}
for (const { toolName } of await streamText(withSkills(session, { model: 'm', prompt: 'hi' }))
  .staticToolResults) {
  if (toolName === 'search_skills') break;
  // @ts-expect-error The host has no tools here.
  if (toolName === 'count') break;
}
declare const message: UIMessage<unknown, UIDataTypes, InferUITools<typeof tools & SkillTools>>;
for (const part of message.parts) {
  if (part.type === 'tool-skill' && part.state === 'output-available') part.output satisfies string;
  if (part.type === 'tool-WorkWithScribe' && part.state === 'input-available')
    part.input.message satisfies string;
}

const graph = createAgent(langChain.withSkills({ catalog }, { model: 'm', tools: [] }));
type ToolName = InferAgentTools<typeof graph>[number]['name'];
'skill' satisfies ToolName;
'WorkWithScribe' satisfies ToolName;
// @ts-expect-error There is no such tool.
'skil' satisfies ToolName;

const ownBash = langChainTool(async () => '', { name: 'Bash', schema: z.object({ script: z.string() }) });
const mixed = createAgent(langChain.withSkills({ catalog }, { model: 'm', tools: [ownBash] }));
for await (const call of (await mixed.streamEvents({ messages: [] }, { version: 'v3' })).toolCalls) {
  if (call.name === 'skill') call.input.name satisfies string;
  if (call.name === 'WorkWithScribe') call.input.message satisfies string;
  if (call.name === 'Edit') call.input.old_string satisfies string;
  if (call.name === 'Bash') call.input.script satisfies string;
}

const skilled = openAi.withSkills(session, new Agent<{ user: string }>({ name: 'a' }));
await skilled.run(await RunState.fromString(skilled.agent, ''));
for (const { name, arguments: text = '' } of (await skilled.run('hi')).interruptions) {
  if (name === 'Bash') (JSON.parse(text) as WorkspaceInputs['Bash']).command satisfies string;
}

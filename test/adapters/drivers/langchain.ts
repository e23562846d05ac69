import { randomUUID } from 'node:crypto';
import { deserialize, serialize } from 'node:v8';
import { BaseChatModel } from '@langchain/core/language_models/chat_models';
import { AIMessage } from '@langchain/core/messages';
import { Command, MemorySaver } from '@langchain/langgraph';
import { createAgent, tool } from 'langchain';
import { withSkills } from '../../../src/langchain.js';

/** LangChain's own fake model does not record the tools that it was given. */
export class LangChainModel extends BaseChatModel {
  constructor(script, tools = []) {
    super({});
    this.script = script;
    this.tools = tools;
  }

  _llmType() {
    return 'scripted';
  }

  bindTools(tools) {
    return new LangChainModel(this.script, tools);
  }

  async _generate(messages) {
    const texts = (type) => messages.filter((message) => message.type === type).map(({ text }) => text);
    const { text = '', calls } = this.script.reply({
      system: texts('system').join('\n'),
      tools: this.tools.map(({ name }) => name),
      user: texts('human'),
      results: texts('tool'),
    });
    const usage_metadata = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
    const tool_calls = calls.map(({ id, tool, input }) => ({ id, name: tool, args: input }));
    return { generations: [{ text, message: new AIMessage({ content: text, tool_calls, usage_metadata }) }] };
  }
}

export const langChainTools = (tools) => tools.map(({ execute, ...rest }) => tool(execute, rest));

export function langChain({ options, script, tools, models }) {
  const checkpointer = new MemorySaver();
  const agent = createAgent(
    withSkills(
      { ...options, subagentModel: models && ((id) => new LangChainModel(models[id])) },
      {
        model: new LangChainModel(script),
        systemPrompt: 'You help.',
        tools: langChainTools(tools),
        checkpointer,
      },
    ),
  );
  return (saved = '{}') => {
    let { thread_id = randomUUID(), pending = [], earlier = [], database } = JSON.parse(saved);
    if (database) Object.assign(checkpointer, deserialize(Buffer.from(database, 'base64')));
    let messages = [];
    const send = async (input) => {
      const result = await agent.invoke(input, { configurable: { thread_id }, recursionLimit: 100 });
      messages = result.messages;
      pending = result.__interrupt__?.[0].value.actionRequests.map(({ name }) => name) ?? [];
      return pending;
    };
    return {
      say: (content) => send({ messages: [...earlier.splice(0), { role: 'user', content }] }),
      answer: (approved) =>
        send(
          new Command({
            resume: { decisions: pending.map(() => ({ type: approved ? 'approve' : 'reject' })) },
          }),
        ),
      save() {
        const { storage, writes } = checkpointer;
        return JSON.stringify({
          thread_id,
          pending,
          database: serialize({ storage, writes }).toString('base64'),
        });
      },
      saveMessagesOnly: () => JSON.stringify({ earlier: messages }),
    };
  };
}

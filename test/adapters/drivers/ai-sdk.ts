import { ToolLoopAgent, tool } from 'ai';
import { convertArrayToReadableStream, MockLanguageModelV4 } from 'ai/test';
import { withSkills } from '../../../src/ai-sdk.js';
import { createSession } from '../../../src/index.js';

export function aiModel(script) {
  const answer = ({ prompt, tools = [] }) => {
    const contents = (role) =>
      prompt.filter((message) => message.role === role).flatMap(({ content }) => content);
    const { text, calls } = script.reply({
      system: contents('system').join('\n'),
      tools: tools.map(({ name }) => name),
      user: contents('user').map((part) => part.text),
      results: contents('tool').map(({ output }) => output.value ?? output.reason ?? output.type),
    });
    return {
      content: text
        ? [{ type: 'text', text }]
        : calls.map((call) => ({
            type: 'tool-call',
            toolCallId: call.id,
            toolName: call.tool,
            input: JSON.stringify(call.input),
          })),
      finishReason: { unified: text ? 'stop' : 'tool-calls' },
      usage: { inputTokens: { total: 1 }, outputTokens: { total: 1 } },
      warnings: [],
    };
  };
  return new MockLanguageModelV4({
    doGenerate: async (request) => answer(request),
    async doStream(request) {
      const { content, ...finish } = answer(request);
      const parts = content.flatMap((part) =>
        part.type === 'text'
          ? [
              { type: 'text-start', id: 't' },
              { type: 'text-delta', id: 't', delta: part.text },
              { type: 'text-end', id: 't' },
            ]
          : part,
      );
      return { stream: convertArrayToReadableStream([...parts, { type: 'finish', ...finish }]) };
    },
  });
}

export const aiSdk =
  (method) =>
  ({ options, script, tools, models }) => {
    const agent = new ToolLoopAgent({
      model: aiModel(script),
      instructions: 'You help.',
      tools: Object.fromEntries(
        tools.map(({ name, schema, ...rest }) => [name, tool({ ...rest, inputSchema: schema })]),
      ),
      prepareCall: ({ options: session, ...settings }) =>
        withSkills(session, settings, { subagentModel: models && ((id) => aiModel(models[id])) }),
    });
    return (saved = '{}') => {
      let { snapshot, messages = [], pending = [] } = JSON.parse(saved);
      const session = createSession({ ...options, snapshot });
      const send = async (message) => {
        const result = await agent[method]({ messages: [...messages, message], options: session });
        messages = [...messages, message, ...(await result.responseMessages)];
        pending = (await result.content).filter(
          (part) => part.type === 'tool-approval-request' && !part.isAutomatic,
        );
        return pending.map(({ toolCall }) => toolCall.input.tool ?? toolCall.toolName);
      };
      return {
        say: async (text) =>
          send({ role: 'user', content: text.startsWith('/') ? await session.userMessage(text) : text }),
        answer: (approved) =>
          send({
            role: 'tool',
            content: pending.map(({ approvalId }) => ({
              type: 'tool-approval-response',
              approvalId,
              approved,
            })),
          }),
        save: () => JSON.stringify({ snapshot: session.snapshot(), messages, pending }),
        saveMessagesOnly: () => JSON.stringify({ messages }),
      };
    };
  };

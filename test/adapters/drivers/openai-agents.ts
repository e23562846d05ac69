import { Agent, RunState, setTracingDisabled, tool, Usage } from '@openai/agents';
import { assistantMessage, functionCall, modelResponder, ScriptedModel } from '@openai/agents/testing';
import { contentText } from '../../../src/adapters/content.js';
import { createSession } from '../../../src/index.js';
import { withSkills } from '../../../src/openai-agents.js';

setTracingDisabled(true);

export function openAiModel(script) {
  const respond = ({ request: { systemInstructions = '', tools, input } }) => {
    const { text, calls } = script.reply({
      system: systemInstructions,
      tools: tools.map(({ name }) => name),
      user: input.filter(({ role }) => role === 'user').map(({ content }) => contentText(content)),
      results: input
        .filter((item) => 'output' in item)
        .map(({ output }) => contentText(output) || JSON.stringify(output)),
    });
    if (text) return [assistantMessage(text)];
    return calls.map(({ tool, input, id, item }) =>
      item ? { ...item, callId: id } : functionCall(tool, input, { callId: id }),
    );
  };
  const counted = (call) => ({
    output: respond(call),
    usage: new Usage({ inputTokens: 1, outputTokens: 1 }),
  });
  return new ScriptedModel(Array(40).fill(modelResponder(counted)));
}

export const openAiAgents =
  (stream) =>
  ({ options, script, tools, models }) => {
    const agent = new Agent({
      name: 'host',
      model: openAiModel(script),
      instructions: 'You help.',
      tools: tools.map(({ schema, ...rest }) => tool({ ...rest, parameters: schema })),
    });
    return (saved = '{}') => {
      let { snapshot, history = [], state } = JSON.parse(saved);
      const session = createSession({ ...options, snapshot });
      const skilled = withSkills(session, agent, {
        subagentModel: models && ((id) => openAiModel(models[id])),
      });
      const send = async (input) => {
        const result = await skilled.run(input, { stream });
        await result.completed;
        history = result.history;
        state = result.state.toString();
        return result.interruptions.map(({ name }) => name);
      };
      return {
        say: async (text) =>
          send([
            ...history,
            { role: 'user', content: text.startsWith('/') ? await session.userMessage(text) : text },
          ]),
        async answer(approved) {
          const resumed = await RunState.fromString(skilled.agent, state);
          for (const item of resumed.getInterruptions()) resumed[approved ? 'approve' : 'reject'](item);
          return send(resumed);
        },
        save: () => JSON.stringify({ snapshot: session.snapshot(), history, state }),
        saveMessagesOnly: () => JSON.stringify({ history }),
      };
    };
  };

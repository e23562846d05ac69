// A scripted model that speaks the streaming API of each client.
import { createServer } from 'node:http';

const events = (...list) =>
  list.map((data) => `event: ${data.type}\ndata: ${JSON.stringify(data)}\n\n`).join('');
const chunks = (...list) => list.map((data) => `data: ${JSON.stringify(data)}\n\n`).join('');

const APIS = [
  {
    path: /^\/v1\/messages(\?|$)/,
    toolsOf: (body) => body.tools?.map(({ name }) => name),
    reply(parts, id) {
      const usage = { input_tokens: 1, output_tokens: 1 };
      const blocks = parts.flatMap(({ tool, input, text }, index) => {
        const [content_block, delta] = tool
          ? [
              { type: 'tool_use', id: `toolu_${id}_${index}`, name: tool, input: {} },
              { type: 'input_json_delta', partial_json: JSON.stringify(input) },
            ]
          : [
              { type: 'text', text: '' },
              { type: 'text_delta', text },
            ];
        return [
          { type: 'content_block_start', index, content_block },
          { type: 'content_block_delta', index, delta },
          { type: 'content_block_stop', index },
        ];
      });
      const message = { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'm', content: [], usage };
      return events(
        { type: 'message_start', message },
        ...blocks,
        { type: 'message_delta', delta: { stop_reason: parts[0].tool ? 'tool_use' : 'end_turn' }, usage },
        { type: 'message_stop' },
      );
    },
  },
  {
    path: /^\/v1\/responses/,
    toolsOf: (body) =>
      body.tools?.flatMap((tool) => tool.tools ?? tool).map((tool) => tool.name ?? tool.type),
    reply(parts, id) {
      const output = parts.map(({ tool, input, text, namespace }, index) => {
        const call = { call_id: `call_${id}_${index}`, name: tool, namespace };
        if (typeof input === 'string') return { type: 'custom_tool_call', ...call, input };
        if (tool) return { type: 'function_call', ...call, arguments: JSON.stringify(input) };
        return { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] };
      });
      return events(
        { type: 'response.created', response: { id } },
        ...output.map((item) => ({ type: 'response.output_item.done', item })),
        { type: 'response.completed', response: { id, output } },
      );
    },
  },
  {
    path: /:streamGenerateContent/,
    toolsOf: (body) => body.tools?.flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name),
    reply(steps) {
      const parts = steps.map(({ tool, input, text }) =>
        tool ? { functionCall: { name: tool, args: input } } : { text },
      );
      return chunks({ candidates: [{ content: { role: 'model', parts }, finishReason: 'STOP' }] });
    },
  },
  {
    path: /^\/v1\/chat\/completions/,
    toolsOf: (body) => body.tools?.map((tool) => tool.function.name),
    reply(parts, id) {
      const [{ tool, text }] = parts;
      const tool_calls = parts.map(({ tool: name, input }, index) => {
        return {
          index,
          id: `call_${id}_${index}`,
          type: 'function',
          function: { name, arguments: JSON.stringify(input) },
        };
      });
      const delta = { role: 'assistant', ...(tool ? { tool_calls } : { content: text }) };
      const choice = { index: 0, delta, finish_reason: tool ? 'tool_calls' : 'stop' };
      return `${chunks({ id, choices: [choice] })}data: [DONE]\n\n`;
    },
  },
];

/**
 * Plays `scripts.main` step by step; a step is `{tool, input}`, a list of those, `{text}` or an error's `{status}`.
 * Any other key of `scripts` is a phrase from a subagent's prompt, and its steps answer the requests that hold it.
 * `$AGENT_ID` in a step stands for the subagent that Codex has started.
 */
export function serveModel(port, scripts, requests) {
  const server = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const api = APIS.find(({ path }) => path.test(request.url));
    if (!api) return response.writeHead(404).end('{}');
    const body = JSON.parse(text);
    const tools = api.toolsOf(body) ?? [];
    const script =
      Object.keys(scripts).find((phrase) => phrase !== 'main' && text.includes(phrase)) ?? 'main';
    // A request that offers no tools is the client's own, such as for a title.
    const isTurn = tools.length > 0 || script !== 'main';
    if (isTurn) {
      requests.push({ script, tools, text, model: body.model ?? /models\/(.+):/.exec(request.url)[1] });
    }
    const step = (isTurn && scripts[script].shift()) || { text: 'Done.' };
    if (step.status) {
      const error = { type: 'authentication_error', message: 'The key is refused.' };
      return response
        .writeHead(step.status, { 'content-type': 'application/json' })
        .end(JSON.stringify({ error }));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    const reply = api.reply([step].flat(), `${process.pid}_${requests.length}`);
    return response.end(
      reply.replace('$AGENT_ID', [...text.matchAll(/agent_id\W+([\da-f-]{36})/g)].at(-1)?.[1]),
    );
  });
  return new Promise((resolve) => server.listen(port, '127.0.0.1', () => resolve(server)));
}

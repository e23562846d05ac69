import { jsonSchema, type ModelMessage, type Tool, type ToolResultPart, tool } from 'ai';
import type { Session, SessionTool, ToolResult } from '../../session/types.js';
import { wasApproved } from './messages.js';

type Output = ToolResultPart['output'];
export type ImageResult = Required<Pick<ToolResult, 'text' | 'image'>>;
type Execution = { readonly toolCallId: string; readonly messages: ModelMessage[] };

export function fromSessionTool({ description, inputSchema, run }: SessionTool): Tool {
  return tool({
    description,
    inputSchema: jsonSchema(inputSchema),
    async execute(input, { abortSignal }): Promise<string | ImageResult> {
      const { text, failed, image } = await run(input, abortSignal);
      if (failed) throw new Error(text);
      return image ? { text, image } : text;
    },
    toModelOutput({ output }): Output {
      if (typeof output === 'string') return { type: 'text', value: output };
      const { mediaType, data } = output.image;
      return {
        type: 'content',
        value: [
          { type: 'text', text: output.text },
          { type: 'file', mediaType, data: { type: 'data', data } },
        ],
      };
    },
  });
}

/** The same tool, checked as it starts. Promotions are added to what the model sees, not to its output. */
export function guarded(session: Session, name: string, original: Tool): Tool {
  const { execute, toModelOutput } = original;
  if (!execute) return original;
  const promotions = new Map<string, string>();
  const run = async function* (
    input: unknown,
    options: Parameters<typeof execute>[1] & Execution,
  ): AsyncGenerator<unknown> {
    const call = { tool: name, input };
    const refusal = await session.admit(call, wasApproved(options.messages, options.toolCallId));
    if (refusal !== undefined) throw new Error(refusal);
    const result = execute.call(original, input, options);
    if (result?.[Symbol.asyncIterator]) yield* result;
    else yield await result;
    promotions.set(options.toolCallId, await session.afterCall(call));
  };
  // The SDK reports each value of a generator as preliminary, which only a streaming tool should cause.
  const streams = execute.constructor === run.constructor;
  return {
    ...original,
    execute: streams ? run : (input, options) => lastValue(run(input, options)),
    async toModelOutput(result): Promise<Output> {
      const output = (await toModelOutput?.call(original, result)) ?? plainOutput(result.output);
      return followedBy(output, promotions.get(result.toolCallId));
    },
  } as Tool;
}

async function lastValue(values: AsyncIterable<unknown>): Promise<unknown> {
  let last: unknown;
  for await (last of values);
  return last;
}

function plainOutput(value: unknown): Output {
  if (typeof value === 'string') return { type: 'text', value };
  return { type: 'json', value: JSON.parse(JSON.stringify(value) ?? 'null') };
}

function followedBy(output: Output, text: string | undefined): Output {
  if (!text || output.type === 'execution-denied') return output;
  if (output.type === 'content') return { ...output, value: [...output.value, { type: 'text', text }] };
  const value = typeof output.value === 'string' ? output.value : JSON.stringify(output.value);
  return { ...output, type: output.type.startsWith('error') ? 'error-text' : 'text', value: value + text };
}

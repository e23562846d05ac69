import { asSkillkeepError, hasCode, SkillkeepError } from '../../core/errors.js';
import { isRecord } from '../../core/records.js';
import { escapeBody } from '../prompt/markup.js';
import type { SessionTool, ToolResult } from '../types.js';

type ToolDefinition = Omit<SessionTool, 'inputSchema' | 'run'> & Omit<SessionTool['inputSchema'], 'type'>;

const TYPE_CHECKS = {
  string: (value: unknown) => typeof value === 'string',
  boolean: (value: unknown) => typeof value === 'boolean',
  integer: Number.isSafeInteger,
};

/** A tool whose input is checked against its schema, and which returns expected errors as failed results. */
export function defineTool<Input>(
  { name, description, properties, required }: ToolDefinition,
  work: (input: Input, signal?: AbortSignal) => Promise<string | ToolResult>,
): SessionTool {
  const parseInput = (input: unknown): Input => {
    const entries = Object.entries(properties).map(([key, { type }]) => {
      const value = (isRecord(input) ? input[key] : undefined) ?? undefined;
      if (value === undefined ? !required.includes(key) : TYPE_CHECKS[type](value)) return [key, value];
      throw new SkillkeepError('invalid-input', `"${key}" must be of type ${type}.`, 'Call it again.');
    });
    return Object.fromEntries(entries);
  };
  return {
    name,
    description,
    inputSchema: { type: 'object', properties, required },
    run: (input, signal) => toToolResult(() => work(parseInput(input), signal)),
  };
}

/**
 * The tool, refusing arguments that it does not have. A model may know another tool of its name, and ignoring
 * that one's `append` or `-i` would give a wrong result in silence.
 */
export function refusingOtherArguments(tool: SessionTool): SessionTool {
  const known = Object.keys(tool.inputSchema.properties);
  return {
    ...tool,
    async run(input, signal): Promise<ToolResult> {
      const given = Object.entries(isRecord(input) ? input : {});
      // Claude Code's `description` only labels a call.
      const [other] =
        given.find(
          ([key, value]) =>
            value !== null && value !== undefined && key !== 'description' && !known.includes(key),
        ) ?? [];
      if (other === undefined) return tool.run(input, signal);
      const text = `${tool.name} has no argument "${other.slice(0, 100)}", so nothing was done. It takes ${known.join(', ')}.`;
      return { text: escapeBody(text), failed: true };
    },
  };
}

/** The text that the work gives, or an expected error as a failed result. */
export async function toToolResult(work: () => Promise<string | ToolResult>): Promise<ToolResult> {
  try {
    const result = await work();
    return typeof result === 'string' ? { text: result, failed: false } : result;
  } catch (error) {
    const failure = asSkillkeepError(error);
    if (hasCode(failure, 'unexpected', 'aborted')) throw error;
    return { text: escapeBody(`${failure.message} ${failure.hint}`), failed: true };
  }
}

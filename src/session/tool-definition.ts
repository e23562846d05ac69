import { asSkillkeepError, hasCode, SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { escapeBody } from './markup.js';
import type { SessionTool, ToolResult } from './types.js';

export const SKILL_TOOL = 'skill';
export const FILE_TOOL = 'read_skill_file';
export const SEARCH_TOOL = 'search_skills';

type Definition = Omit<SessionTool, 'inputSchema' | 'run'> & Omit<SessionTool['inputSchema'], 'type'>;

const TESTS = {
  string: (value: unknown) => typeof value === 'string',
  boolean: (value: unknown) => typeof value === 'boolean',
  integer: Number.isSafeInteger,
};

/** A tool whose input is checked against its schema, and whose expected failures are results. */
export function defineTool<Input>(
  { name, description, properties, required }: Definition,
  work: (input: Input, signal?: AbortSignal) => Promise<string>,
): SessionTool {
  const checked = (input: unknown): Input => {
    const entries = Object.entries(properties).map(([key, { type }]) => {
      const value = (isRecord(input) ? input[key] : undefined) ?? undefined;
      if (value === undefined ? !required.includes(key) : TESTS[type](value)) return [key, value];
      throw new SkillkeepError('invalid-input', `"${key}" must be of type ${type}.`, 'Call it again.');
    });
    return Object.fromEntries(entries);
  };
  return {
    name,
    description,
    inputSchema: { type: 'object', properties, required },
    async run(input, signal): Promise<ToolResult> {
      try {
        return { text: await work(checked(input), signal), failed: false };
      } catch (error) {
        const failure = asSkillkeepError(error);
        if (hasCode(failure, 'unexpected', 'aborted')) throw error;
        return { text: escapeBody(`${failure.message} ${failure.hint}`), failed: true };
      }
    },
  };
}

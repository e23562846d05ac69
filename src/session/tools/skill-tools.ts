import { SkillkeepError } from '../../core/errors.js';
import { decodeText } from '../../core/text.js';
import { renderSkillFile } from '../prompt/render.js';
import type { SessionTool } from '../types.js';
import { defineTool } from './define-tool.js';

export const SKILL_TOOL = 'skill';
export const FILE_TOOL = 'read_skill_file';
export const SEARCH_TOOL = 'search_skills';

/** The input of each of a session's tools. */
export type SessionToolInputs = {
  [SKILL_TOOL]: { name: string; arguments?: string };
  [FILE_TOOL]: { name: string; path: string; offset?: number };
  [SEARCH_TOOL]: { query: string };
  /** Only `WorkWith` itself takes `subagent`. */
  [name: `WorkWith${string}`]: { subagent?: string; message: string; reset_context?: boolean };
};

const PAGE_CHARACTERS = 60_000;
const NAME = { type: 'string', description: "The skill's exact name." } as const;

export function toolNameTaken(name: string): SkillkeepError {
  const hint = 'Rename your tool, and add skills to an agent only once.';
  return new SkillkeepError('tool-name-taken', `skillkeep needs the tool name "${name}".`, hint);
}

export function skillTool(
  load: (name: string, given: string | undefined, signal?: AbortSignal) => Promise<string>,
): SessionTool {
  return defineTool<SessionToolInputs['skill']>(
    {
      name: SKILL_TOOL,
      description:
        "Loads a skill's instructions. A skill may limit your tools, so wait for them before you call others.",
      properties: { name: NAME, arguments: { type: 'string', description: 'What the skill is to work on.' } },
      required: ['name'],
    },
    (input, signal) => load(input.name, input.arguments, signal),
  );
}

export function fileTool(read: (name: string, path: string) => Promise<Uint8Array>): SessionTool {
  return defineTool<SessionToolInputs['read_skill_file']>(
    {
      name: FILE_TOOL,
      description: 'Reads a text file that a loaded skill lists among its resources. It runs nothing.',
      properties: {
        name: NAME,
        path: { type: 'string', description: "The file's path from the skill's folder." },
        offset: { type: 'integer', description: 'The character to start at, for a long file.' },
      },
      required: ['name', 'path'],
    },
    async ({ name, path, offset = 0 }) => {
      const text = decodeText(await read(name, path));
      if (text.includes('\0')) {
        const hint =
          "If you were told the skill's folder, use the file there with another tool. If not, go on without it.";
        throw new SkillkeepError('not-text', `"${path}" is not text.`, hint);
      }
      const start = Math.max(0, offset);
      const page = text.slice(start, start + PAGE_CHARACTERS).replace(/\p{Cs}$/u, '');
      const end = start + page.length;
      const more = end < text.length ? `\nThe file goes on: call again with offset ${end}.` : '';
      return renderSkillFile(name, path, page) + more;
    },
  );
}

export function searchTool(search: (query: string) => Promise<string>): SessionTool {
  return defineTool<SessionToolInputs['search_skills']>(
    {
      name: SEARCH_TOOL,
      description: 'Finds skills for a task, listed or not, best first. Load one with the `skill` tool.',
      properties: { query: { type: 'string', description: 'The task, or a few words about it.' } },
      required: ['query'],
    },
    ({ query }) => search(query),
  );
}

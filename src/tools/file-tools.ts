import { SkillkeepError } from '../core/errors.js';
import { decodeText } from '../core/text.js';
import { imageType } from '../format/images.js';
import type { ToolCall } from '../policy/types.js';
import { escapeBody } from '../session/prompt/markup.js';
import { defineTool } from '../session/tools/define-tool.js';
import type { SessionTool, ToolResult } from '../session/types.js';
import type { WorkspaceInputs } from '../session/workspace.js';
import { MOST_CHARACTERS, wholeCharacters } from './limits.js';
import type { Reach } from './reach.js';

/** Runs the work of a call within its reach and its time limit. */
export type WithReach = <Result>(
  call: ToolCall,
  signal: AbortSignal | undefined,
  work: (reach: Reach, signal: AbortSignal) => Promise<Result>,
) => Promise<Result>;

const FILE_PATH = { type: 'string', description: 'Absolute, or from the working folder.' } as const;
const MOST_LINES = 2000;
const LONGEST_LINE = 2000;
/** As base64 this is 5 MB, the least that the large providers accept. */
const LARGEST_IMAGE_BYTES = 3_750_000;

export function readTool(withReach: WithReach): SessionTool {
  return defineTool<WorkspaceInputs['Read']>(
    {
      name: 'Read',
      description:
        'Reads a text file, with line numbers, or shows a PNG, JPEG, GIF or WebP image. ' +
        "It reaches the working folder and the loaded skills' folders.",
      properties: {
        file_path: FILE_PATH,
        offset: { type: 'integer', description: 'The line to start at, from 1.' },
        limit: { type: 'integer', description: 'How many lines to read.' },
      },
      required: ['file_path'],
    },
    (input, signal) =>
      withReach({ tool: 'Read', input }, signal, async (reach) => {
        const { file_path: path, offset = 1, limit = MOST_LINES } = input;
        const bytes = Buffer.from(await reach.read(path));
        return (
          asImage(path, bytes) ??
          escapeBody(page(asText(path, bytes), Math.max(1, offset), Math.max(1, limit)))
        );
      }),
  );
}

function asImage(path: string, bytes: Buffer): ToolResult | undefined {
  const mediaType = imageType(bytes);
  if (!mediaType) return undefined;
  if (bytes.length > LARGEST_IMAGE_BYTES) {
    throw new SkillkeepError(
      'limit-exceeded',
      `${path} is past the limit of 3.75 MB for an image.`,
      'Scale it down.',
    );
  }
  const image = { mediaType, data: bytes.toString('base64') };
  return { text: escapeBody(`The image ${path}:`), failed: false, image };
}

function asText(path: string, bytes: Uint8Array): string {
  const text = decodeText(bytes);
  if (!text.includes('\0')) return text;
  throw new SkillkeepError('not-text', `${path} is neither text nor an image.`, 'Use Bash on it.');
}

export function linesOf(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}

export function shortLine(line: string): string {
  const cut = line.length - LONGEST_LINE;
  return cut > 0 ? `${wholeCharacters(line.slice(0, LONGEST_LINE))}[${cut} characters are left out.]` : line;
}

function page(text: string, first: number, count: number): string {
  if (text === '') return 'The file is empty.';
  const lines = linesOf(text);
  if (first > lines.length) return `The file ends at line ${lines.length}.`;
  let shown = '';
  let next = first;
  for (const line of lines.slice(first - 1, first - 1 + count)) {
    const numbered = `${next}\t${shortLine(line)}\n`;
    if (shown.length + numbered.length > MOST_CHARACTERS) break;
    shown += numbered;
    next++;
  }
  return next > lines.length
    ? shown
    : `${shown}The file has ${lines.length} lines: go on with offset ${next}.`;
}

export function writeTool(withReach: WithReach): SessionTool {
  return defineTool<WorkspaceInputs['Write']>(
    {
      name: 'Write',
      description: 'Creates or replaces a text file in the working folder, with the folders above it.',
      properties: { file_path: FILE_PATH, content: { type: 'string', description: 'The whole text.' } },
      required: ['file_path', 'content'],
    },
    (input, signal) =>
      withReach({ tool: 'Write', input }, signal, async (reach) => {
        reach.write(input.file_path, input.content);
        return escapeBody(`Wrote ${input.file_path}.`);
      }),
  );
}

export function editTool(withReach: WithReach): SessionTool {
  return defineTool<WorkspaceInputs['Edit']>(
    {
      name: 'Edit',
      description: 'Replaces exact text in a file of the working folder.',
      properties: {
        file_path: FILE_PATH,
        old_string: { type: 'string', description: 'Text that occurs once, without line numbers.' },
        new_string: { type: 'string', description: 'What takes its place.' },
        replace_all: { type: 'boolean', description: 'Replace it wherever it occurs.' },
      },
      required: ['file_path', 'old_string', 'new_string'],
    },
    (input, signal) =>
      withReach({ tool: 'Edit', input }, signal, async (reach) => {
        reach.edit(input.file_path, (bytes) => edited(bytes, input));
        return escapeBody(`Edited ${input.file_path}.`);
      }),
  );
}

function edited(
  bytes: Buffer,
  { file_path: path, old_string, new_string, replace_all }: WorkspaceInputs['Edit'],
): string {
  const text = bytes.toString();
  if (!Buffer.from(text).equals(bytes)) {
    throw new SkillkeepError(
      'not-text',
      `${path} is not UTF-8, so an edit would damage it.`,
      'Use Bash on it.',
    );
  }
  // Read shows lines without their endings, so the model cannot know of a CR.
  const usesCrLf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
  const spelt = (part: string): string => (usesCrLf ? part.replace(/\r?\n/g, '\r\n') : part);
  const parts = old_string === '' ? [text] : text.split(spelt(old_string));
  if (parts.length === 1) {
    throw new SkillkeepError(
      'invalid-input',
      `"old_string" is not in ${path}.`,
      'Read it, and copy the text exactly.',
    );
  }
  if (parts.length > 2 && !replace_all) {
    const message = `"old_string" occurs ${parts.length - 1} times in ${path}.`;
    throw new SkillkeepError(
      'invalid-input',
      message,
      'Give more of the text around it, or set "replace_all".',
    );
  }
  return parts.join(spelt(new_string));
}

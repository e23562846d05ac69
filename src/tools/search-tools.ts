import { setImmediate as nextTask } from 'node:timers/promises';
import { RE2JS } from 're2js';
import { asSkillkeepError, messageOf, SkillkeepError } from '../core/errors.js';
import { decodeText } from '../core/text.js';
import { globAlternatives } from '../format/braces.js';
import { compileNames, namesOfGlob } from '../policy/globs.js';
import { escapeBody } from '../session/prompt/markup.js';
import { defineTool } from '../session/tools/define-tool.js';
import type { SessionTool } from '../session/types.js';
import type { WorkspaceInputs } from '../session/workspace.js';
import { linesOf, shortLine, type WithReach } from './file-tools.js';
import { MOST_CHARACTERS } from './limits.js';
import type { FoundFile } from './reach.js';

const PATH = { type: 'string', description: 'Where to search. Default: the working folder.' } as const;
const SKIPPED = 'It passes over links, .git, node_modules and .venv, unless "path" names them.';
/** No file has this name, so a pattern that ends in it must match a whole path. */
const END = '\0';
const LINES_BETWEEN_PAUSES = 5000;

export function globTool(withReach: WithReach): SessionTool {
  return defineTool<WorkspaceInputs['Glob']>(
    {
      name: 'Glob',
      description: `Lists the files whose paths match a pattern. ${SKIPPED}`,
      properties: { pattern: { type: 'string', description: 'Such as **/*.{md,txt}' }, path: PATH },
      required: ['pattern'],
    },
    (input, outer) =>
      withReach({ tool: 'Glob', input }, outer, (reach, signal) => {
        // The folders before the first wildcard say where to start, which may be in a skill.
        const [, fixed = '', rest = ''] = /^([^*?[{]*\/)?(.*)$/s.exec(input.pattern) ?? [];
        const start = /^(?:[/~]|[a-z]:)/i.test(fixed) ? fixed : `${input.path || '.'}/${fixed}`;
        const matches = compileGlob(`./${rest || '*'}`);
        return collect(reach.walk(start, signal), async function* ({ names, shown }) {
          if (matches(names)) yield shown;
        });
      }),
  );
}

export function grepTool(withReach: WithReach): SessionTool {
  return defineTool<WorkspaceInputs['Grep']>(
    {
      name: 'Grep',
      description: `Finds the lines of text files that match a pattern, as path:line:text. ${SKIPPED}`,
      properties: {
        pattern: {
          type: 'string',
          description: 'A regular expression, without look-around or back-references.',
        },
        path: PATH,
        glob: { type: 'string', description: 'Search only files that match, such as *.py' },
        ignore_case: { type: 'boolean', description: 'Default: false.' },
      },
      required: ['pattern'],
    },
    (input, outer) =>
      withReach({ tool: 'Grep', input }, outer, (reach, signal) => {
        const pattern = compilePattern(input.pattern, input.ignore_case);
        const isChosen = compileGlob(input.glob || '*');
        return collect(reach.walk(input.path || '.', signal), async function* (file) {
          if (isChosen(file.names)) yield* matchingLines(file, pattern, signal);
        });
      }),
  );
}

async function* matchingLines(file: FoundFile, pattern: RE2JS, signal: AbortSignal): AsyncGenerator<string> {
  let text: string;
  try {
    text = decodeText(await file.read());
  } catch (error) {
    return yield `${file.shown} was not searched: ${asSkillkeepError(error).message}`;
  }
  if (text === '' || text.includes('\0')) return;
  for (const [at, line] of linesOf(text).entries()) {
    if (at % LINES_BETWEEN_PAUSES === 0) await nextTask(undefined, { signal });
    if (pattern.test(line)) yield `${file.shown}:${at + 1}:${shortLine(line)}`;
  }
}

function compileGlob(glob: string): (names: readonly string[]) => boolean {
  const tests = globAlternatives(glob).map((each) => compileNames([...namesOfGlob(each), END]));
  return (names) => tests.some((test) => test([...names, END]));
}

/** RE2 takes time in step with the text. JavaScript's own expressions can take for ever, and cannot be stopped. */
function compilePattern(pattern: string, ignoresCase = false): RE2JS {
  try {
    return RE2JS.compile(pattern, ignoresCase ? RE2JS.CASE_INSENSITIVE : 0);
  } catch (error) {
    throw new SkillkeepError('invalid-input', `${messageOf(error)}.`, 'Correct the pattern.');
  }
}

async function collect(
  files: AsyncIterable<FoundFile>,
  linesFor: (file: FoundFile) => AsyncIterable<string>,
): Promise<string> {
  let text = '';
  for await (const file of files) {
    for await (const line of linesFor(file)) {
      if (text.length + line.length >= MOST_CHARACTERS)
        return escapeBody(`${text}There is more: narrow the search.`);
      text += `${line}\n`;
    }
  }
  return escapeBody(text) || 'Nothing matches.';
}

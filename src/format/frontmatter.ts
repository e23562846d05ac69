import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { checkLimit } from '../core/limits.js';
import { isRecord } from '../core/records.js';
import { countLines, cutAtFences, type Fenced } from './fences.js';
import { Fields } from './fields.js';
import { isKnownKey } from './keys.js';
import { applyRepairs, findRepairs, type Repair } from './repair.js';
import { readYaml, TOO_MANY_ALIASES } from './yaml.js';

/** A Markdown file with frontmatter: a skill, a subagent or a command. */
export interface Document extends Fenced {
  readonly fields: Fields;
  readonly repairs: readonly Repair[];
}

/** Reads frontmatter as YAML, after repairing common mistakes. On failure it adds an error and returns undefined. */
export function readDocument(text: string, path: string, diagnostics: Diagnostic[]): Document | undefined {
  const fail = (code: string, line: number, message: string, hint: string): undefined => {
    diagnostics.push({ code, severity: 'error', message, path, line, hint });
  };
  if (typeof text !== 'string') {
    return fail(
      'not-text',
      1,
      'The text is not a string.',
      "Decode it first, as readFile(path, 'utf8') does.",
    );
  }
  let fenced: ReturnType<typeof cutAtFences>;
  try {
    checkLimit('definitionBytes', Buffer.byteLength(text), 'The file');
    fenced = cutAtFences(text);
    if (typeof fenced !== 'string') {
      checkLimit('frontmatterBytes', Buffer.byteLength(fenced.yaml), 'The file');
    }
  } catch (error) {
    diagnostics.push({ ...diagnosticFromError(error, path), line: 1 });
    return undefined;
  }
  if (fenced === 'no-opening' && text.includes('\0')) {
    return fail(
      'not-text',
      1,
      'The file holds NUL bytes, as UTF-16 without a byte-order mark does.',
      'Save it as UTF-8.',
    );
  }
  if (fenced === 'no-opening') {
    const hint = 'Start it with a line of "---", then "name:" and "description:", then another "---".';
    return fail('missing-frontmatter', 1, 'The file does not start with frontmatter.', hint);
  }
  if (fenced === 'no-closing') {
    return fail(
      'unclosed-frontmatter',
      1,
      'The frontmatter is never closed.',
      'End it with a line of "---".',
    );
  }

  const { yaml, firstLine } = fenced;
  const marker = yaml.search(/^<{7} /m);
  if (marker >= 0) {
    const line = firstLine + countLines(yaml.slice(0, marker)) - 1;
    return fail(
      'invalid-yaml',
      line,
      'The frontmatter holds conflict markers.',
      'Keep one side, and remove them.',
    );
  }
  let read = /^\s*[^\s#]/m.test(yaml.trim()) ? readYaml(yaml) : { value: {} };
  const isValid = isRecord(read.value)
    ? keepsEveryKey(yaml, read.value)
    : 'fault' in read && read.fault === TOO_MANY_ALIASES;
  const { repairs, ambiguity } =
    isValid && !/[ \t]#/.test(yaml) ? { repairs: [] } : findRepairs(yaml, isValid);
  if (ambiguity) {
    const message = `${ambiguity.message} A restriction is never guessed, so the file is refused.`;
    const hint = 'Set it once, at the start of a line, and put the description in quotes.';
    return fail('unreadable-restriction', firstLine + ambiguity.offset, message, hint);
  }
  let source = yaml;
  if (repairs.length > 0) {
    const repairedYaml = applyRepairs(yaml.split('\n'), repairs).join('\n');
    const repaired = readYaml(repairedYaml);
    if (isRecord(repaired.value)) [source, read] = [repairedYaml, repaired];
  }
  if (!isValid && isRecord(read.value) && !keepsEveryKey(source, read.value)) {
    read = { fault: 'a quote or bracket is left open', lineOffset: 0 };
  }
  if ('fault' in read && read.fault !== undefined) {
    const message = `The frontmatter is not valid YAML: ${read.fault}.`;
    return fail(
      'invalid-yaml',
      firstLine + read.lineOffset,
      message,
      'Fix that line. Putting the value in quotes is often enough.',
    );
  }
  if (!isRecord(read.value)) {
    const message = 'The frontmatter is not a map of keys and values.';
    return fail('frontmatter-not-a-map', firstLine, message, 'Write one "key: value" on each line.');
  }
  diagnostics.push(...warningsAbout(fenced, repairs, path));
  return { ...fenced, repairs, fields: new Fields(read.value, fenced, path, diagnostics) };
}

/** An unclosed quote or bracket can run on over later lines, and must not take their keys with it. */
function keepsEveryKey(yaml: string, values: Record<string, unknown>): boolean {
  return (
    yaml.match(/^[a-z][\w-]*(?=:)/gim)?.every((key) => Object.hasOwn(values, key) || !isKnownKey(key)) ?? true
  );
}

function warningsAbout({ yaml, firstLine }: Fenced, repairs: readonly Repair[], path: string): Diagnostic[] {
  const warnings: Diagnostic[] = [];
  const warn = (code: string, line: number, message: string, hint: string): void => {
    warnings.push({ code, severity: 'warning', message, path, line, hint });
  };
  if (firstLine > 2) {
    const message = 'The frontmatter does not start on line 1, so other tools may not see it.';
    warn('frontmatter-not-first', 1, message, 'Move the text above the first "---" below the second.');
  }
  const undecoded = yaml.indexOf('\uFFFD');
  if (undecoded >= 0) {
    const line = firstLine + countLines(yaml.slice(0, undecoded)) - 1;
    warn('not-utf8', line, 'This line holds a character that is not UTF-8.', 'Save the file as UTF-8.');
  }
  for (const { code, offset, message } of repairs) {
    warn(
      code,
      firstLine + offset,
      message,
      code === 'duplicate-key' ? 'Keep one.' : 'Put the value in quotes.',
    );
  }
  return warnings;
}

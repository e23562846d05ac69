import { basename } from 'node:path';
import { type Diagnostic, hasErrors } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { checkOptions, FLAG, TEXT } from '../core/options.js';
import type { Fields } from '../format/fields.js';
import { readDocument } from '../format/frontmatter.js';
import { foldKey } from '../format/keys.js';
import { isUnsafeName, nameFault } from '../format/names.js';
import { isCopilotAgentFile } from './copilot-tools.js';
import { detectFormat, hasForeignMark } from './detect.js';
import { MODEL_OPTIONS, type ModelOptions, resolveModel } from './models.js';
import { readSubagentRestrictions, toolsKey } from './read-tools.js';
import type { Subagent } from './subagent.js';

export interface ParseSubagentOptions extends ModelOptions {
  /** Wins over the frontmatter's `name`. */
  readonly name?: string;
  /** Used in diagnostics, and its file name when there is no other name. */
  readonly path?: string;
  /** The file names its tools as Copilot does. Default: whether `path` ends in `.agent.md` or lies in Copilot's folder. */
  readonly copilot?: boolean;
}

export interface ParsedSubagent {
  /** Absent exactly when a diagnostic is an error. */
  readonly subagent?: Subagent;
  readonly diagnostics: Diagnostic[];
}

// biome-ignore format: a word list reads better packed
const HONOURED_KEYS = new Set([
  'name', 'description', 'model', 'tools', 'disallowedTools', 'permissions', 'skills', 'maxTurns',
  'coding_agent', 'delegates_to', 'disable_default_tools',
].map(foldKey));

/** Reads a Claude Code, Copilot or SwarmSDK agent file. What it cannot read in the text becomes a diagnostic. */
export function parseSubagent(text: string, options: ParseSubagentOptions = {}): ParsedSubagent {
  checkOptions('parseSubagent', options, { name: TEXT, path: TEXT, copilot: FLAG, ...MODEL_OPTIONS });
  const diagnostics: Diagnostic[] = [];
  const document = readDocument(text, options.path ?? '', diagnostics);
  if (!document) return { diagnostics };
  const { fields, body } = document;
  const { copilot = isCopilotAgentFile(options.path ?? '') } = options;
  const format =
    copilot && !hasForeignMark(fields) ? 'github-copilot' : (detectFormat(fields) ?? 'claude-code');
  const declaredModel = fields.text('model')?.trim();
  const subagent: Subagent = {
    name: readName(fields, options),
    description: readDescription(fields),
    prompt: body.trim(),
    format,
    model: declaredModel && resolveModel(declaredModel, options),
    declaredModel,
    ...readSubagentRestrictions(fields, format, copilot),
    skills: readSkills(fields),
    maxTurns: fields.restriction('maxTurns', readTurns),
    codingAgent: fields.flag('coding_agent', false) ?? format !== 'swarm-sdk',
    ignoredKeys: warnOfIgnoredKeys(fields),
    frontmatter: fields.values,
  };
  return hasErrors(diagnostics) ? { diagnostics } : { subagent, diagnostics };
}

function readName(fields: Fields, { name: given, path = '' }: ParseSubagentOptions): string {
  const name = given || fields.text('name')?.trim() || basename(path).replace(/(\.agent)?\.md$/i, '');
  if (name === '') {
    fields.report('error', 'missing-name', 'name', 'The subagent has no name.', 'Add "name:".');
    return name;
  }
  // Files are named by the slug, so `CI/CD Expert` does no harm.
  const isUnusable = isUnsafeName(name);
  const fault = nameFault(name);
  if (fault) {
    fields.report(isUnusable ? 'error' : 'warning', 'invalid-name', 'name', `The name "${name}" ${fault}.`);
  }
  return name;
}

function readDescription(fields: Fields): string {
  const description = fields.text('description')?.trim() ?? '';
  if (description === '') {
    const hint = 'Add "description:", saying when to hand work to it.';
    fields.report('error', 'missing-description', 'description', 'The subagent has no description.', hint);
  }
  return description;
}

function readSkills(fields: Fields): string[] {
  const parts = [fields.get('skills') ?? []].flat();
  if (parts.every((part) => typeof part === 'string')) {
    return [...new Set(parts.flatMap((part) => part.split(/[\s,]+/)).filter(Boolean))];
  }
  fields.report('warning', 'invalid-field', 'skills', '"skills" is not a list of names, so it is ignored.');
  return [];
}

function readTurns(value: unknown): number | undefined {
  if (value === null) return undefined;
  const turns = typeof value === 'string' ? Number(value) : value;
  if (typeof turns === 'number' && Number.isSafeInteger(turns) && turns > 0) return turns;
  throw new SkillkeepError('invalid-field', 'It is not a whole number above 0.', 'Write one, such as 20.');
}

function warnOfIgnoredKeys(fields: Fields): string[] {
  const listKey = foldKey(toolsKey(fields));
  const isIgnored = (key: string): boolean => !HONOURED_KEYS.has(foldKey(key)) && foldKey(key) !== listKey;
  const ignored = Object.keys(fields.values).filter(isIgnored);
  for (const key of ignored) {
    fields.report(
      'warning',
      'unsupported-field',
      key,
      `"${key}" has no effect when skillkeep runs this subagent.`,
    );
  }
  return ignored;
}

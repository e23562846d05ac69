// A skill's trigger cases, in the forms in which authors publish them.
import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { type Diagnostic, reporting } from '../../core/diagnostic.js';
import { SkillkeepError } from '../../core/errors.js';
import { checkLimit } from '../../core/limits.js';
import { byName } from '../../core/order.js';
import { isRecord } from '../../core/records.js';
import { folderEntries, readTextIfExists } from '../../disk/files.js';
import { readFlag } from '../../format/fields.js';
import { parseJson } from '../../format/json.js';
import { slugOf } from '../../format/names.js';
import { EVALS_FOLDER } from '../../items/roles.js';

export interface TriggerCase {
  /** What the user says. */
  readonly query: string;
  readonly shouldTrigger: boolean;
  /** The files that the query is about, as paths from the skill's folder. */
  readonly files: readonly string[];
  /** The file that holds the case. */
  readonly path: string;
}

export const CASES_FILE = `${EVALS_FOLDER}/triggers.json`;

/** The names under which cases are also kept beside SKILL.md. In `evals/`, such a file has to hold cases. */
const CASES_NAME = /^(?:.*trigger[_-]?(?:evals?|cases)|triggers|eval[_-]?(?:set|queries))\.json$/i;
const QUERY_KEYS = ['query', 'prompt', 'question'];
const EXAMPLE = 'Write a list such as [{"query": "Merge these PDFs", "should_trigger": true}].';

export function starterCases(name: string): string {
  const cases = [
    { query: `TODO: ask for what ${name} does, in a user's own words.`, should_trigger: true },
    { query: 'TODO: ask for it again, without the words of the description.', should_trigger: true },
    { query: 'TODO: ask for something nearby that is not its job.', should_trigger: false },
  ];
  return `${JSON.stringify(cases, null, 2)}\n`;
}

export function isUnfilled({ query }: TriggerCase): boolean {
  return query.startsWith('TODO:');
}

/** A client runs a slash command without asking a model or the hook, and its own commands can change its settings. */
export function isSlashCommand({ query }: TriggerCase): boolean {
  return /^\/\s*[^\s/]+(\s|$)/.test(query);
}

/** The files of a skill that may hold cases. A link could lead to any file of the user's, so none is followed. */
export function findCaseFiles(dir: string): string[] {
  const inFolder = (folder: string, pattern: RegExp): string[] =>
    folderEntries(folder)
      .filter((entry) => entry.isFile() && pattern.test(entry.name))
      .sort(byName)
      .map(({ name }) => join(folder, name));
  const hasEvals = folderEntries(dir).some((entry) => entry.name === EVALS_FOLDER && entry.isDirectory());
  return [...inFolder(dir, CASES_NAME), ...(hasEvals ? inFolder(join(dir, EVALS_FOLDER), /\.json$/i) : [])];
}

/** The cases in a skill's files, each query once. With `areNamed`, the user chose the files, so each has to hold cases. */
export function readCases(
  skill: string,
  paths: readonly string[],
  diagnostics: Diagnostic[],
  areNamed = false,
): TriggerCase[] {
  const cases = new Map<string, TriggerCase>();
  for (const path of paths) {
    reporting(path, diagnostics, () => {
      checkLimit('casesBytes', statSync(path).size, path);
      const entries = entriesIn(parseJson(readTextIfExists(path) ?? '', path, 'invalid-cases', EXAMPLE));
      const isRequired = areNamed || /^evals\.json$/i.test(basename(path)) || CASES_NAME.test(basename(path));
      if (!isRequired && !entries?.some((entry) => isRecord(entry) && queryKeyOf(entry))) {
        const message = 'Passed over: it holds no queries or prompts.';
        return void diagnostics.push({ code: 'file-left-out', severity: 'info', message, path });
      }
      if (!entries) throw invalid(`${path} is neither a list of cases nor an object with "evals".`);
      for (const [at, entry] of entries.entries()) {
        const read = caseOf(entry, skill, path, `In ${path}, case ${at + 1}`);
        const earlier = cases.get(read.query) ?? read;
        if (earlier.shouldTrigger !== read.shouldTrigger) {
          const message = `In ${path}, case ${at + 1} expects the opposite of the same query in ${earlier.path}.`;
          throw invalid(message, 'Remove one of the two.');
        }
        cases.set(read.query, earlier);
      }
    });
  }
  return [...cases.values()];
}

function entriesIn(json: unknown): unknown[] | undefined {
  const list = isRecord(json) ? (json.evals ?? json.cases ?? (queryKeyOf(json) && [json])) : json;
  return Array.isArray(list) ? list : undefined;
}

function queryKeyOf(entry: Record<string, unknown>): string | undefined {
  return QUERY_KEYS.find((key) => key in entry);
}

function caseOf(entry: unknown, skill: string, path: string, subject: string): TriggerCase {
  const fields = isRecord(entry) ? entry : {};
  const key = queryKeyOf(fields) ?? '';
  const query = fields[key];
  if (typeof query !== 'string' || query.trim() === '')
    throw invalid(`${subject} has no "query" or "prompt" with text in it.`);
  const shouldTrigger = expectationOf(fields, key, skill);
  if (shouldTrigger === undefined) throw invalid(`${subject} needs "should_trigger", as true or false.`);
  const files = [fields.files].flat().filter((file) => typeof file === 'string');
  return { query: query.trim(), shouldTrigger, files, path };
}

/** A prompt is a task for the skill, unless it says otherwise. A query always says. */
function expectationOf(fields: Record<string, unknown>, key: string, skill: string): boolean | undefined {
  const stated = Object.keys(fields).find((name) => /^should.?trigger$/i.test(name));
  if (stated) return readFlag(fields[stated]);
  if (!('expected_skill' in fields)) return key === 'query' ? undefined : true;
  return [fields.expected_skill]
    .flat()
    .some((name) => typeof name === 'string' && slugOf(name) === slugOf(skill));
}

function invalid(message: string, hint = EXAMPLE): SkillkeepError {
  return new SkillkeepError('invalid-cases', message, hint);
}

import { basename, dirname, resolve } from 'node:path';
import { SkillkeepError } from '../core/errors.js';
import { foldersUpward } from '../disk/paths.js';
import { isSkillFileName } from '../format/skill.js';
import { type Checked, check, findingsOf } from './validate/check.js';
import { findSubjects } from './validate/find.js';
import type { Finding } from './validate/sheet.js';

export interface Publishable {
  readonly name: string;
  readonly description: string;
  readonly dir: string;
}

const MOST_ERRORS_SHOWN = 5;

/** The skills at or below `path`. Throws `invalid-skill` if any has an error. One inside another ships with it. */
export async function publishableSkills(path: string, cwd = '.'): Promise<Publishable[]> {
  const given = resolve(cwd, path);
  const root = isSkillFileName(basename(given)) ? dirname(given) : given;
  const found = findSubjects(root, false).filter(({ folder, error }) => folder || error);
  const folders = new Set(found.map(({ folder }) => folder));
  const outermost = found.filter(({ path: file }) =>
    [...foldersUpward(dirname(dirname(file)))].every((above) => !folders.has(above)),
  );
  if (outermost.length === 0) {
    throw new SkillkeepError(
      'no-skills',
      `There is no skill's folder at or below ${root}.`,
      'Check the path.',
    );
  }
  const checked: Checked[] = [];
  for (const subject of outermost) checked.push(await check(subject, 'all'));
  const errors = checked.flatMap(findingsOf).filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw invalid(errors, path);
  return checked.flatMap(({ described, subject }) =>
    described ? { ...described, dir: dirname(subject.path) } : [],
  );
}

function invalid(errors: readonly Finding[], path: string): SkillkeepError {
  const shown = errors
    .slice(0, MOST_ERRORS_SHOWN)
    .map((error) => `\n  ${error.path}:${error.line}: ${error.message}`);
  const more = errors.length > shown.length ? `\n  and ${errors.length - shown.length} more` : '';
  const hint = `Run "skillkeep validate ${path}" for the details; --fix may repair them.`;
  return new SkillkeepError(
    'invalid-skill',
    `An invalid skill is not published.${shown.join('')}${more}`,
    hint,
  );
}

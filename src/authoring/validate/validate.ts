import { readFileSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { hasErrors } from '../../core/diagnostic.js';
import { asSkillkeepError } from '../../core/errors.js';
import { checkLimit } from '../../core/limits.js';
import { requireFile } from '../../disk/files.js';
import { isInside, landingPath } from '../../disk/paths.js';
import { SKILL_FILE } from '../../format/skill.js';
import type { ItemKind } from '../../project/lockfile.js';
import { openDefinition } from './check-encoding.js';
import { valueOn } from './check-frontmatter.js';
import type { Described } from './check-skill.js';
import { checkSpec } from './check-spec.js';
import { findSubjects, type Subject } from './find.js';
import { type Finding, Sheet, TOP } from './sheet.js';
import { type Target, targetNamed } from './targets.js';

export interface ValidateOptions {
  /** Default: `all`. */
  readonly target?: Target;
  /** Make the safe repairs, and report what is left. */
  readonly fix?: boolean;
  /** Where relative paths start. Default: the process's working folder. */
  readonly cwd?: string;
}

interface ValidatedFile {
  readonly kind: ItemKind;
  readonly name?: string;
  readonly path: string;
  /** No finding in it, or in its folder, is an error. */
  readonly valid: boolean;
}

export interface Validation {
  readonly valid: boolean;
  readonly results: readonly ValidatedFile[];
  readonly diagnostics: readonly Finding[];
  /** The findings that `fix` repaired, as they stood before. */
  readonly fixed: readonly Finding[];
}

interface Checked {
  readonly subject: Subject;
  readonly name?: string;
  readonly described?: Described;
  /** The subject's own comes first. */
  readonly sheets: readonly [Sheet, ...Sheet[]];
}

/** One repair can uncover another, as a mended line does a misspelt key. */
const MOST_FIX_ROUNDS = 5;

/** Validates skills and subagents: files, skill folders, or folders to search. */
export async function validate(
  paths: string | readonly string[],
  { target: typed = 'all', fix = false, cwd = '.' }: ValidateOptions = {},
): Promise<Validation> {
  const target = targetNamed(typed);
  const checked: Checked[] = [];
  const fixed: Finding[] = [];
  const empty: Finding[] = [];
  const seen = new Set<string>();
  try {
    for (const root of new Set([paths].flat().map((path) => resolve(cwd, path)))) {
      const subjects = findSubjects(root, target !== 'spec', seen);
      // A folder may hold only what an earlier path has led to.
      if (subjects.length === 0 && findSubjects(root, target !== 'spec').length === 0)
        empty.push(...nothingFound(root, target));
      const bounds = [root, resolve(cwd)];
      for (const subject of subjects) {
        checked.push(await (fix ? repair(subject, target, bounds, fixed) : check(subject, target)));
      }
    }
    await checkLookalikes(checked);
  } catch (error) {
    throw asSkillkeepError(error);
  }
  const results = checked.map((each) => {
    const { kind, path } = each.subject;
    return { kind, name: each.name, path, valid: !hasErrors(findingsOf(each)) };
  });
  const diagnostics = withoutRepeats([...empty, ...checked.flatMap(findingsOf)]);
  return { valid: !hasErrors(diagnostics), results, diagnostics, fixed };
}

/** For publishing: every client's view of these skills, each by itself. */
export async function validateSubjects(
  subjects: readonly Subject[],
): Promise<(Pick<Checked, 'subject' | 'described'> & { findings: Finding[] })[]> {
  const checked: Checked[] = [];
  for (const subject of subjects) checked.push(await check(subject, 'all'));
  return checked.map((each) => ({ ...each, findings: findingsOf(each) }));
}

function findingsOf({ sheets }: Checked): Finding[] {
  return sheets.flatMap(({ findings }) =>
    findings.toSorted((a, b) => a.line - b.line || a.column - b.column),
  );
}

async function check(subject: Subject, target: Target): Promise<Checked> {
  const { kind, path, folder, error } = subject;
  let sheet: Sheet;
  try {
    if (error) throw error;
    const stats = statSync(path);
    requireFile(path, stats);
    checkLimit('definitionBytes', stats.size, 'The file');
    sheet = openDefinition(path, readFileSync(path), target);
  } catch (fault) {
    sheet = new Sheet(path, '', target);
    sheet.addError(fault);
    return { subject, sheets: [sheet] };
  }
  if (kind === 'subagent') {
    const { checkSubagent } = await import('./check-subagent.js');
    return { subject, name: await checkSubagent(sheet), sheets: [sheet] };
  }
  checkSkillFile(sheet, subject);
  const folderName = folder && basename(folder);
  if (target === 'spec') return { subject, name: checkSpec(sheet, folderName), sheets: [sheet] };
  const { checkSkill } = await import('./check-skill.js');
  const described = await checkSkill(sheet, dirname(path), folderName);
  const others = folder
    ? await (await import('./check-folder.js')).checkFolder(folder, described?.name, target)
    : [];
  return { subject, name: described?.name, described, sheets: [sheet, ...others] };
}

function checkSkillFile(sheet: Sheet, { path, folder, isLink }: Subject): void {
  if (folder && basename(path) !== SKILL_FILE) {
    const message = `Clients look for ${SKILL_FILE} in capitals, and miss this file.`;
    sheet.add('file-name-case', { at: TOP, message, hint: `Rename it to ${SKILL_FILE}.` });
  }
  if (isLink) {
    const message = `Codex skips a ${SKILL_FILE} that is a link.`;
    sheet.add('linked-file', {
      at: TOP,
      message,
      hint: "Put the file itself there, or link the skill's folder.",
    });
  }
}

/** Links are not followed out of `bounds`, since a cloned repository may have made them. */
async function repair(
  subject: Subject,
  target: Target,
  bounds: string[],
  fixed: Finding[],
): Promise<Checked> {
  const { applyFixes } = await import('./fix.js');
  for (let round = 0; ; round++) {
    const checked = await check(subject, target);
    const before = fixed.length;
    for (const { path, fixes } of round < MOST_FIX_ROUNDS ? checked.sheets : []) {
      const real = fixes.size > 0 && landingPath(path);
      if (!real || !bounds.some((bound) => isInside(landingPath(bound), real))) continue;
      const applied = applyFixes(real, [...fixes.values()]);
      for (const [finding, fix] of fixes) if (applied.has(fix)) fixed.push(finding);
    }
    if (fixed.length === before) return checked;
  }
}

async function checkLookalikes(checked: readonly Checked[]): Promise<void> {
  const skills = checked.flatMap(({ described, sheets: [sheet] }) =>
    described ? { ...described, sheet } : [],
  );
  if (skills.length < 2) return;
  const { findLookalikes } = await import('../../catalog/search/lookalikes.js');
  for (const [{ sheet, descriptionLine }, { name }] of findLookalikes(skills)) {
    sheet.add('lookalike-description', {
      at: valueOn(sheet, descriptionLine),
      message: `Search cannot tell this description from that of "${name}".`,
      hint: 'Say what only this skill does, and when to pick it over the other.',
    });
  }
}

function nothingFound(root: string, target: Target): Finding[] {
  const sheet = new Sheet(root, '', target);
  const message = `There is no ${SKILL_FILE}${target === 'spec' ? '' : ' and no subagent'} in this folder or below.`;
  sheet.add('nothing-found', {
    at: TOP,
    message,
    hint: 'Check the path, or start one with "skillkeep new".',
  });
  return sheet.findings;
}

/** A skill inside another has its files checked with both, and a file may be named twice. */
function withoutRepeats(findings: readonly Finding[]): Finding[] {
  const keyOf = ({ path, line, column, message }: Finding): string => `${path}:${line}:${column}:${message}`;
  return [...new Map(findings.map((finding) => [keyOf(finding), finding])).values()];
}

import { basename, resolve } from 'node:path';
import { hasErrors } from '../../core/diagnostic.js';
import { withTypedErrors } from '../../core/errors.js';
import { decodeText } from '../../core/text.js';
import { uniqueBy } from '../../core/unique.js';
import type { Skill } from '../../format/skill.js';
import { SKILL_FILE } from '../../format/skill.js';
import type { ItemKind } from '../../items/kinds.js';
import { DEFAULT_KIND, ITEM_KINDS } from '../../items/kinds.js';
import { parseSkill } from '../../items/parse-skill.js';
import { findLookalikes } from '../../search/lookalikes.js';
import { checkSubject, type Examined, findingsOf } from './check.js';
import { valueOn } from './check-frontmatter.js';
import { FileReport, type Finding, TOP } from './file-report.js';
import { findSubjects } from './find.js';
import { repair } from './fix.js';
import { LockedFiles } from './locked.js';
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
  /** The parsed skill, if it loads. */
  readonly skill?: Skill;
  /** It is in a lockfile, so only what stops it from loading counts, and `fix` leaves it alone. */
  readonly locked?: true;
}

export interface Validation {
  readonly valid: boolean;
  readonly results: readonly ValidatedFile[];
  readonly diagnostics: readonly Finding[];
  /** The findings that `fix` repaired, as they stood before. */
  readonly fixed: readonly Finding[];
}

/** Validates skills, subagents and plugins' manifests: files, skill folders, or folders to search. */
export function validate(
  paths: string | readonly string[],
  { target: typed = 'all', fix = false, cwd = '.' }: ValidateOptions = {},
): Promise<Validation> {
  return withTypedErrors(async () => {
    const target = targetNamed(typed);
    // The specification knows only skills.
    const kinds = target === 'spec' ? [DEFAULT_KIND] : ITEM_KINDS;
    const examine = fix ? repair : checkSubject;
    const locked = new LockedFiles();
    const checked: Examined[] = [];
    const empty: Finding[] = [];
    const seen = new Set<string>();
    for (const root of new Set([paths].flat().map((path) => resolve(cwd, path)))) {
      const subjects = findSubjects(root, kinds, seen);
      // A folder may hold only what an earlier path has led to.
      if (subjects.length === 0 && findSubjects(root, kinds).length === 0 && !locked.isAnyIn(root)) {
        empty.push(...nothingFound(root, target));
      }
      const bounds = [root, resolve(cwd)];
      for (const subject of subjects) checked.push(await examine(subject, target, bounds, locked));
    }
    checkLookalikes(checked);
    const results = checked.map((each) => resultOf(each, locked.judge(each)));
    const diagnostics = withoutRepeats([...empty, ...checked.flatMap(findingsOf)]);
    const fixed = checked.flatMap((each) => each.fixed ?? []);
    return { valid: !hasErrors(diagnostics), results, diagnostics, fixed };
  });
}

function resultOf(
  { subject: { kind, path, folder }, name, bytes, reports }: Examined,
  isLocked: boolean,
): ValidatedFile {
  const expectedName = folder && basename(folder);
  const skill =
    kind === 'skill' && bytes ? parseSkill(decodeText(bytes), { path, expectedName }).skill : undefined;
  return {
    kind,
    name,
    path,
    valid: !reports.some(({ findings }) => hasErrors(findings)),
    skill,
    ...(isLocked && { locked: true }),
  };
}

function checkLookalikes(checked: readonly Examined[]): void {
  const skills = checked.flatMap(({ described, reports: [report] }) =>
    described ? { ...described, report } : [],
  );
  if (skills.length < 2) return;
  for (const [{ report, descriptionLine }, { name }] of findLookalikes(skills)) {
    report.add('lookalike-description', {
      at: valueOn(report, descriptionLine),
      message: `Search cannot tell this description from that of "${name}".`,
      hint: 'Say what only this skill does, and when to pick it over the other.',
    });
  }
}

function nothingFound(root: string, target: Target): Finding[] {
  const report = new FileReport(root, '', target);
  const message = `There is no ${SKILL_FILE}${target === 'spec' ? '' : ' and no subagent'} in this folder or below.`;
  report.add('nothing-found', {
    at: TOP,
    message,
    hint: 'Check the path, or start one with "skillkeep new".',
  });
  return report.findings;
}

/** A skill inside another has its files checked with both, and a file may be named twice. */
function withoutRepeats(findings: readonly Finding[]): Finding[] {
  const keyOf = ({ path, line, column, message }: Finding): string => `${path}:${line}:${column}:${message}`;
  return uniqueBy(findings, keyOf);
}

import { basename, dirname, resolve } from 'node:path';
import { hasErrors } from '../../core/diagnostic.js';
import { withTypedErrors } from '../../core/errors.js';
import { uniqueBy } from '../../core/lists.js';
import { isInside } from '../../core/paths.js';
import { decodeText } from '../../core/text.js';
import { entryAt } from '../../disk/files.js';
import { resolveRealPath } from '../../disk/paths.js';
import type { Skill } from '../../format/skill.js';
import { SKILL_FILE } from '../../format/skill.js';
import type { ItemKind } from '../../items/kinds.js';
import { DEFAULT_KIND, ITEM_KINDS } from '../../items/kinds.js';
import { parseSkill } from '../../items/parse-skill.js';
import { checkSubject, type Examined, findingsOf } from './check.js';
import { checkTogether } from './check-together.js';
import { FileReport, type Finding, TOP } from './file-report.js';
import { findSubjects, type Subject } from './find.js';
import { repair } from './fix.js';
import { type Ignores, isFixture, readIgnores } from './ignore.js';
import { LockedFiles } from './locked.js';
import { type Target, targetNamed } from './targets.js';

export interface ValidateOptions {
  /** Default: `all`. */
  readonly target?: Target;
  /** Make the safe repairs, and report what is left. */
  readonly fix?: boolean;
  /** With `fix`: give the repairs as `fixed`, and make none. */
  readonly dryRun?: boolean;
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
  /** The files of the items that were not checked: fixtures, and those that the settings ignore. */
  readonly ignored: readonly string[];
}

/** Validates skills, subagents and plugins' manifests: files, skill folders, or folders to search. */
export function validate(
  paths: string | readonly string[],
  { target: typed = 'all', fix = false, dryRun = false, cwd = '.' }: ValidateOptions = {},
): Promise<Validation> {
  return withTypedErrors(async () => {
    const target = targetNamed(typed);
    // The specification knows only skills.
    const kinds = target === 'spec' ? [DEFAULT_KIND] : ITEM_KINDS;
    const locked = new LockedFiles();
    const checked: Examined[] = [];
    const empty: Finding[] = [];
    const ignored: string[] = [];
    const ignoresOf = new Map<Subject, Ignores>();
    const seen = new Set<string>();
    for (const root of new Set([paths].flat().map((path) => resolve(cwd, path)))) {
      const subjects = findSubjects(root, kinds, seen);
      // A folder may hold only what an earlier path has led to.
      if (subjects.length === 0 && findSubjects(root, kinds).length === 0 && !locked.isAnyIn(root)) {
        empty.push(...nothingFound(root, target));
      }
      // Links are not followed out of these, since a cloned repository may have made them.
      const bounds = [root, resolve(cwd)];
      const ignores = readIgnores(entryAt(root)?.isFile() ? dirname(root) : root);
      const mayRepair = ({ path, code }: Finding): boolean =>
        bounds.some((bound) => isInside(resolveRealPath(bound), resolveRealPath(path))) &&
        !locked.findOwner(path) &&
        !isIgnored(ignores, path, code);
      for (const subject of subjects) {
        if (isFixture(subject) || ignores.coversPath(subject.path)) ignored.push(subject.path);
        else
          checked.push(
            await (fix ? repair(subject, target, { mayRepair, dryRun }) : checkSubject(subject, target)),
          );
        ignoresOf.set(subject, ignores);
      }
    }
    if (target !== 'spec') checkTogether(checked);
    for (const each of checked) dropIgnored(each, ignoresOf.get(each.subject));
    const results = checked.map((each) => resultOf(each, locked.judge(each)));
    const diagnostics = withoutRepeats([...empty, ...checked.flatMap(findingsOf)]);
    const fixed = checked.flatMap((each) => each.fixed ?? []);
    return { valid: !hasErrors(diagnostics), results, diagnostics, fixed, ignored };
  });
}

function isIgnored(ignores: Ignores | undefined, path: string, code: string): boolean {
  return !!ignores && (ignores.coversCode(code) || ignores.coversPath(path));
}

function dropIgnored({ reports }: Examined, ignores: Ignores | undefined): void {
  for (const { findings, path } of reports)
    findings.splice(0, findings.length, ...findings.filter(({ code }) => !isIgnored(ignores, path, code)));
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

import { dirname, resolve } from 'node:path';
import { hasErrors } from '../../core/diagnostic.js';
import { withTypedErrors } from '../../core/errors.js';
import { uniqueBy } from '../../core/lists.js';
import { isInside } from '../../core/paths.js';
import { entryAt } from '../../disk/files.js';
import { resolveRealPath } from '../../disk/paths.js';
import type { Skill } from '../../format/skill.js';
import { SKILL_FILE } from '../../format/skill.js';
import type { ItemKind } from '../../items/kinds.js';
import { DEFAULT_KIND, ITEM_KINDS } from '../../items/kinds.js';
import { checkSubject, type Examined, findingsOf } from './check.js';
import { checkMarketplace } from './check-marketplace.js';
import { checkTogether } from './check-together.js';
import { FileReport, type Finding, TOP } from './file-report.js';
import { findMarketplaces, findSubjects } from './find.js';
import { repair } from './fix.js';
import type { Ignores } from './ignore.js';
import { ignoresBelow } from './ignore.js';
import { LockedFiles } from './locked.js';
import { NearbyFiles } from './nearby-files.js';
import { isSetAside } from './set-aside.js';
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
  readonly kind: ItemKind | 'marketplace';
  readonly name?: string;
  readonly path: string;
  /** No finding in it, or in its folder, is an error. */
  readonly valid: boolean;
  /** The parsed skill, if it loads. */
  readonly skill?: Skill;
  /** It is in a lockfile, so only what stops it from loading counts, and `fix` leaves it alone. */
  readonly locked?: true;
}

type Checked = Pick<Examined, 'name' | 'reports' | 'fixed'>;

export interface Validation {
  readonly valid: boolean;
  readonly results: readonly ValidatedFile[];
  readonly diagnostics: readonly Finding[];
  /** The findings that `fix` repaired, as they stood before. */
  readonly fixed: readonly Finding[];
  /** The files of the items that were not checked: fixtures, templates, and those that the settings ignore. */
  readonly ignored: readonly string[];
}

/** Validates skills, subagents, plugins and marketplaces: files, skill folders, or folders to search. */
export function validate(
  paths: string | readonly string[],
  { target: typed = 'all', fix = false, dryRun = false, cwd = '.' }: ValidateOptions = {},
): Promise<Validation> {
  return withTypedErrors(async () => {
    const target = targetNamed(typed);
    // The specification knows only skills.
    const kinds = target === 'spec' ? [DEFAULT_KIND] : ITEM_KINDS;
    const locked = new LockedFiles();
    const around = new NearbyFiles();
    const checked: Examined[] = [];
    const marketplaces = new Map<string, Checked>();
    const empty: Finding[] = [];
    const ignored: string[] = [];
    const ignoresOf = new Map<Checked, Ignores>();
    const seen = new Set<string>();
    for (const root of new Set([paths].flat().map((path) => resolve(cwd, path)))) {
      const subjects = findSubjects(root, kinds, seen);
      const listings = target === 'spec' ? [] : findMarketplaces(root, subjects, around);
      // A folder may hold only what an earlier path has led to.
      const isEmpty = subjects.length + listings.length === 0 && findSubjects(root, kinds).length === 0;
      if (isEmpty && !locked.isAnyIn(root)) empty.push(...nothingFound(root, target));
      // Links are not followed out of these, since a cloned repository may have made them.
      const bounds = [root, resolve(cwd)];
      const ignoresAt = ignoresBelow(entryAt(root)?.isFile() ? dirname(root) : root, around);
      const examine = async <Result extends Checked>(
        path: string,
        check: () => Promise<Result> | Result,
      ): Promise<Result[]> => {
        const ignores = ignoresAt(path);
        if (ignores.coversPath(path)) {
          ignored.push(path);
          return [];
        }
        const mayRepair = (finding: Finding): boolean =>
          bounds.some((bound) => isInside(resolveRealPath(bound), resolveRealPath(finding.path))) &&
          !locked.findOwner(finding.path) &&
          !isIgnored(ignores, finding);
        const result = await (fix ? repair(check, { mayRepair, dryRun }) : check());
        ignoresOf.set(result, ignores);
        return [result];
      };
      for (const subject of subjects) {
        if (isSetAside(subject, target)) ignored.push(subject.path);
        else checked.push(...(await examine(subject.path, () => checkSubject(subject, target, around))));
      }
      for (const path of listings.filter((each) => !marketplaces.has(each) && !locked.findOwner(each)))
        for (const result of await examine(path, () => checkMarketplace(path, target, around)))
          marketplaces.set(path, result);
    }
    if (target !== 'spec') checkTogether(checked, around);
    for (const [{ reports }, ignores] of ignoresOf)
      for (const report of reports) report.keep((finding) => !isIgnored(ignores, finding));
    const results = [
      ...checked.map((each) => resultOf(each, locked.judge(each))),
      ...[...marketplaces].map(([path, each]) => ({
        kind: 'marketplace' as const,
        name: each.name,
        path,
        valid: isValid(each),
      })),
    ];
    const all = [...checked, ...marketplaces.values()];
    const diagnostics = withoutRepeats([...empty, ...all.flatMap(findingsOf)]);
    const fixed = withoutRepeats(all.flatMap((each) => each.fixed ?? []));
    return { valid: !hasErrors(diagnostics), results, diagnostics, fixed, ignored };
  });
}

function isIgnored(ignores: Ignores, { code, path }: Finding): boolean {
  return ignores.coversCode(code) || ignores.coversPath(path);
}

function isValid({ reports }: Checked): boolean {
  return !reports.some(({ findings }) => hasErrors(findings));
}

function resultOf(examined: Examined, isLocked: boolean): ValidatedFile {
  const {
    subject: { kind, path },
    name,
  } = examined;
  let { skill } = examined;
  return {
    kind,
    name,
    path,
    valid: isValid(examined),
    get skill(): Skill | undefined {
      if (typeof skill === 'function') skill = skill();
      return skill;
    },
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

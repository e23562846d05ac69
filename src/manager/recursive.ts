// Runs a command in each project of a monorepo, and joins the results.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { hasCode, SkillkeepError, withTypedErrors } from '../core/errors.js';
import { findRepository } from '../disk/git-view.js';
import { portableRelative } from '../disk/paths.js';
import { allBases } from '../project/locked-bases.js';
import { findNestedProjects } from '../project/nested-projects.js';
import { LOCKFILE_NAME } from '../project/places.js';
import { findBasesNamed } from './bases/named-bases.js';
import type { Outcome } from './change.js';
import { findBySource } from './installed/by-source.js';
import { InstalledScope } from './installed/installed-scope.js';
import { Layout, type ScopeOptions } from './installed/layout.js';

export interface RecursiveOptions {
  /** Work on the project and on each one below it. One that fails does not stop the rest. */
  readonly recursive?: boolean;
}

export interface InProject {
  /** With `recursive`, the root of the project that it belongs to. */
  readonly project?: string;
}

/** The options that name items. In each project, they keep the words that mean something there. */
interface Words {
  readonly names?: readonly string[];
  readonly source?: string;
  readonly accept?: readonly string[];
}

interface Request extends ScopeOptions, RecursiveOptions, Words {
  readonly signal?: AbortSignal;
  review?(question: InProject): Promise<boolean>;
}

/** Each field is a list, and the lists of several projects are joined. */
type Lists<Result> = Record<keyof Result, readonly object[]> & Pick<Outcome, 'diagnostics'>;

export function inProjects<Options extends Request, Result extends Lists<Result>>(
  options: Options,
  empty: NoInfer<Result>,
  run: (options: Options) => Promise<Result>,
): Promise<Result> {
  if (!options.recursive) return run(options).then((result) => withProjectsBelow(options, result));
  return withTypedErrors(async () => {
    const { scope, places, git } = Layout.of(options);
    if (scope.name !== 'project' || scope.isHostFolder) {
      throw new SkillkeepError(
        'usage',
        '--recursive is for projects.',
        'Leave it out, or work on a project.',
      );
    }
    const roots = [scope.root, ...findNestedProjects(scope.root, git)];
    const words = withFullPaths(options, places.cwd);
    const failures = new Map<string, unknown>();
    const shares = roots.flatMap((cwd) => {
      try {
        return { cwd, ...findShare(words, { ...options, cwd }) };
      } catch (error) {
        failures.set(cwd, error);
        return [];
      }
    });
    if (failures.size === 0) refuseUnused(words, shares);
    const parts: [string, Result][] = [];
    for (const share of shares) {
      const project = share.cwd;
      const choosesSome = !!words.names?.length || words.source !== undefined;
      if (choosesSome && !share.names?.length && share.source === undefined) continue;
      const review = options.review && ((question: InProject) => options.review?.({ ...question, project }));
      try {
        parts.push([project, await run({ ...options, ...share, review })]);
      } catch (error) {
        if (hasCode(error, 'cancelled', 'aborted', 'usage')) throw error;
        failures.set(project, error);
      }
    }
    for (const [project, error] of failures)
      parts.push([project, { ...empty, diagnostics: [diagnosticFromError(error, project)] }]);
    return joinResults(empty, parts);
  }, options.signal);
}

/** At a monorepo's root that locks nothing itself, an empty result would look like success. */
function withProjectsBelow<Result extends Pick<Outcome, 'diagnostics'>>(
  options: ScopeOptions,
  result: Result,
): Result {
  const { scope, git } = Layout.of(options);
  const isBareRoot =
    scope.name === 'project' &&
    !scope.isHostFolder &&
    !existsSync(scope.lockfilePath) &&
    findRepository(scope.root);
  const locked = isBareRoot
    ? findNestedProjects(scope.root, git).filter((root) => existsSync(join(root, LOCKFILE_NAME)))
    : [];
  if (locked.length === 0) return result;
  const note: Diagnostic = {
    code: 'no-lockfile',
    severity: 'warning',
    message: `There is no lockfile here, and the projects below, such as ${portableRelative(scope.root, locked[0] ?? '')}, were left out.`,
    path: '',
    hint: 'Add --recursive to include them.',
  };
  return { ...result, diagnostics: [...result.diagnostics.filter(({ code }) => code !== note.code), note] };
}

/** A folder is typed from the working folder, and must mean the same in every project. */
function withFullPaths({ names, source, accept }: Words, cwd: string): Words {
  const full = (typed: string): string =>
    /^\.\.?([\\/]|$)/.test(typed) || (typed.includes('/') && existsSync(resolve(cwd, typed)))
      ? resolve(cwd, typed)
      : typed;
  return { names, source: source && full(source), accept: accept?.map(full) };
}

function findShare({ names, source, accept }: Words, where: ScopeOptions): Words {
  if (!names?.length && !accept?.length && source === undefined) return {};
  const installed = new InstalledScope(Layout.of(where));
  const bases = [
    ...(installed.settings.extends ?? []),
    ...allBases(installed.lockfile.bases).map(({ name }) => name),
  ];
  const isBase = (typed: string): boolean => findBasesNamed(typed, bases, installed.layout).length > 0;
  const isSource = (typed: string): boolean => isBase(typed) || findBySource(installed, typed).length > 0;
  const items = installed.items();
  return {
    names: names?.filter((typed) => installed.find(typed, items) || isBase(typed)),
    source: source !== undefined && isSource(source) ? source : undefined,
    accept: accept?.filter((typed) => installed.find(typed, items) || isSource(typed)),
  };
}

function refuseUnused(words: Words, shares: readonly Words[]): void {
  const listOf = ({ names = [], source, accept = [] }: Words): string[] => [
    ...names,
    ...(source === undefined ? [] : [source]),
    ...accept,
  ];
  const used = new Set(shares.flatMap(listOf));
  const unused = listOf(words).find((typed) => !used.has(typed));
  if (unused === undefined) return;
  throw new SkillkeepError(
    'not-installed',
    `"${unused}" means nothing in any of these projects.`,
    '"skillkeep check --recursive" lists their items.',
  );
}

function joinResults<Result extends Lists<Result>>(
  empty: Result,
  parts: readonly [string, Result][],
): Result {
  const keys = Object.keys(empty) as (keyof Result)[];
  const lists = keys.map((key) => [
    key,
    parts.flatMap(([project, result]) => result[key].map((each) => ({ ...each, project }))),
  ]);
  const notes = parts.map(([project, { diagnostics }]: [string, Pick<Outcome, 'diagnostics'>]) =>
    diagnostics.map((each) => ({ ...each, path: each.path || (parts.length > 1 ? project : '') })),
  );
  // A monorepo's root, or a folder that only adds a rule, need not have a lockfile.
  const hasLockfile = notes.some((own) => own.every(({ code }) => code !== 'no-lockfile'));
  const diagnostics = notes.flat().filter(({ code }) => code !== 'no-lockfile' || !hasLockfile);
  return { ...Object.fromEntries(lists), diagnostics };
}

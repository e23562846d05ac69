import { resolve } from 'node:path';
import { withManualFlag } from '../../catalog/manual-flag.js';
import { type HeadlessClient, PROFILES } from '../../clients/profiles.js';
import { type Diagnostic, reporting } from '../../core/diagnostic.js';
import { SkillkeepError } from '../../core/errors.js';
import { entryAt } from '../../disk/files.js';
import type { Tree } from '../../disk/tree.js';
import type { Places } from '../../project/places.js';
import {
  CASES_FILE,
  findCaseFiles,
  isSlashCommand,
  isUnfilled,
  readCases,
  type TriggerCase,
} from './cases.js';
import { findSkillFiles, type ListedSkill, neighbourFinder, readInputs, readListedSkill } from './skills.js';

export interface PlannedCase extends TriggerCase {
  readonly inputs: Tree;
}

export interface PlannedSkill {
  readonly skill: ListedSkill;
  readonly neighbours: readonly ListedSkill[];
  readonly cases: readonly PlannedCase[];
}

export interface PlanOptions {
  readonly clients: readonly HeadlessClient[];
  /** How often each case runs in each client. */
  readonly runs: number;
  /** A file of cases, in place of the skill's own. */
  readonly cases?: string;
}

export interface TestPlan extends Pick<PlanOptions, 'clients' | 'runs'> {
  readonly skills: readonly PlannedSkill[];
  /** With an error among them, the plan is not to be run. */
  readonly diagnostics: readonly Diagnostic[];
}

/** Reads all that a test needs, and starts no client. */
export function planTest(paths: readonly string[], places: Places, options: PlanOptions): TestPlan {
  const diagnostics: Diagnostic[] = [];
  const files = findSkillFiles(paths, places.cwd, diagnostics);
  if (files.length === 0)
    throw new SkillkeepError(
      'no-skills',
      `There is no skill at or below ${paths.join(', ')}.`,
      'Check the path.',
    );
  const named = options.cases === undefined ? undefined : locateCases(options.cases, files, places);
  const findNeighbours = neighbourFinder(places.home, diagnostics);
  const skills: PlannedSkill[] = [];
  for (const file of files) {
    reporting(file, diagnostics, () => {
      const caseFiles = named ? [named] : findCaseFiles(resolve(file, '..'));
      const skill = caseFiles.length > 0 ? readListedSkill(file) : undefined;
      const cases = skill
        ? planCases(skill, readCases(skill.name, caseFiles, diagnostics, !!named), diagnostics)
        : [];
      if (!skill || cases.length === 0)
        return void diagnostics.push({
          code: 'no-cases',
          severity: 'info',
          message: 'It has no cases.',
          path: file,
        });
      skills.push({ skill, cases, neighbours: findNeighbours(skill) });
      if (cases.some(({ shouldTrigger }) => shouldTrigger))
        diagnostics.push(...options.clients.flatMap((client) => warnIfHeldBack(skill, file, client)));
    });
  }
  if (skills.length === 0 && !diagnostics.some(({ severity }) => severity === 'error')) {
    const hint = `In the skill's folder, write ${CASES_FILE}: [{"query": "…", "should_trigger": true}, …].`;
    const others = diagnostics.filter(({ code }) => code !== 'no-cases');
    const none = {
      code: 'no-cases',
      severity: 'error',
      message: 'There is no case to run.',
      path: '',
      hint,
    } as const;
    return { ...options, skills, diagnostics: [...others, none] };
  }
  return { ...options, skills, diagnostics };
}

export function countRuns({ skills, clients, runs }: TestPlan): number {
  return skills.reduce((sum, { cases }) => sum + cases.length, 0) * clients.length * runs;
}

function locateCases(given: string, skillFiles: readonly string[], { cwd }: Places): string {
  if (skillFiles.length > 1) {
    const message = `--cases is for one skill, and there are ${skillFiles.length}.`;
    throw new SkillkeepError('usage', message, "Name that skill's folder.");
  }
  const path = resolve(cwd, given);
  if (entryAt(path)) return path;
  throw new SkillkeepError('no-such-path', `There is nothing at ${path}.`, 'Check the path.');
}

/** The rate of such a skill is truly 0, which an author should know before paying for it. */
function warnIfHeldBack(
  { definition, dir }: ListedSkill,
  path: string,
  client: HeadlessClient,
): Diagnostic[] {
  const { keys } = PROFILES[client].skillFormat;
  const isManual =
    (keys.includes('disable-model-invocation') && !definition.modelInvocable) ||
    (client === 'codex' && !withManualFlag({ ...definition, modelInvocable: true }, dir, []).modelInvocable);
  if (!isManual && !(keys.includes('paths') && definition.paths?.length)) return [];
  const message = isManual
    ? `${client} keeps the skill from its model, since it is marked as only for the user to call.`
    : `${client} keeps the skill from its model until that touches a file that matches "paths".`;
  const hint = 'Expect the cases that should load it to fail there.';
  return [{ code: 'kept-from-model', severity: 'warning', message, path, hint }];
}

function planCases(
  skill: ListedSkill,
  cases: readonly TriggerCase[],
  diagnostics: Diagnostic[],
): PlannedCase[] {
  const warn = (path: string, code: string, message: string, hint: string): void => {
    diagnostics.push({ code, severity: 'warning', message, path, hint });
  };
  const unfilled = cases.find(isUnfilled);
  if (unfilled)
    warn(unfilled.path, 'unfilled-template', 'Cases that start with TODO are not run.', 'Fill them in.');
  for (const { path, query } of cases.filter(isSlashCommand)) {
    const message = `A case that starts with ${query.split(/\s/, 1)[0]} is not run, since no model chooses a command.`;
    warn(path, 'slash-command', message, 'Start it with other words.');
  }
  return cases
    .filter((each) => !isUnfilled(each) && !isSlashCommand(each))
    .map((each) => {
      const inputs = readInputs(skill, each.files, (file) => {
        const hint = "Give a path from the skill's folder, to a file that is not private.";
        warn(each.path, 'missing-file', `A case runs without its file "${file}".`, hint);
      });
      return { ...each, inputs };
    });
}

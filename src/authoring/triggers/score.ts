// From the endings of runs to rates, verdicts and totals.
import type { HeadlessClient } from '../../clients/profiles.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { groupBy } from '../../core/lists.js';
import type { Ending, RunError } from './ending.js';
import type { PlannedCase, TestPlan } from './plan.js';
import type { ListedSkill } from './skills.js';

export type TimedEnding = Ending & { readonly ms: number };

export interface ClientRuns {
  readonly client: HeadlessClient;
  readonly endings: ReadonlyMap<PlannedCase, readonly TimedEnding[]>;
  /** Why its other runs were given up. */
  readonly error?: RunError;
}

export type CaseStatus = 'passed' | 'failed' | 'error';

/** What one client made of one case. */
export interface CaseResult {
  readonly skill: string;
  /** The skill's folder. */
  readonly dir: string;
  /** The file that holds the case. */
  readonly path: string;
  readonly query: string;
  readonly shouldTrigger: boolean;
  readonly client: HeadlessClient;
  readonly status: CaseStatus;
  /** The runs that came to an end without an error. */
  readonly runs: number;
  readonly triggered: number;
  /** Null for an error, which says nothing about the skill. */
  readonly rate: number | null;
  /** What happened in the runs that did not load the skill, most frequent first. With neither key, the model only answered. */
  readonly instead: readonly { readonly skill?: string; readonly tool?: string; readonly runs: number }[];
  /** What its runs took together. */
  readonly seconds: number;
  readonly error?: RunError;
}

export type Totals = Readonly<Record<CaseStatus, number>>;

export interface TestReport {
  readonly passed: boolean;
  readonly threshold: number;
  readonly results: readonly CaseResult[];
  readonly clients: readonly {
    readonly client: HeadlessClient;
    readonly totals: Totals;
    readonly error?: RunError;
  }[];
  readonly totals: Totals;
  readonly diagnostics: readonly Diagnostic[];
}

export function scoreTest(plan: TestPlan, clients: readonly ClientRuns[], threshold: number): TestReport {
  const results = plan.skills.flatMap(({ skill, cases }) =>
    cases.flatMap((trigger) => clients.map((runs) => scoreCase(skill, trigger, runs, plan.runs, threshold))),
  );
  return {
    passed: results.every(({ status }) => status === 'passed'),
    threshold,
    results,
    clients: clients.map(({ client, error }) => {
      return { client, totals: totalsOf(results.filter((result) => result.client === client)), error };
    }),
    totals: totalsOf(results),
    diagnostics: plan.diagnostics,
  };
}

export function totalsOf(results: readonly CaseResult[]): Totals {
  const count = (wanted: CaseStatus): number => results.filter(({ status }) => status === wanted).length;
  return { passed: count('passed'), failed: count('failed'), error: count('error') };
}

function scoreCase(
  { name, dir }: ListedSkill,
  trigger: PlannedCase,
  { client, endings, error: clientError }: ClientRuns,
  plannedRuns: number,
  threshold: number,
): CaseResult {
  const { path, query, shouldTrigger } = trigger;
  const all = endings.get(trigger) ?? [];
  const ended = all.filter(({ kind }) => kind !== 'error');
  const misses = ended.filter((ending) => !(ending.kind === 'loaded' && ending.skill === name));
  const [runs, triggered] = [ended.length, ended.length - misses.length];
  const [instead, seconds] = [tally(misses), Math.round(all.reduce((sum, { ms }) => sum + ms, 0)) / 1000];
  const counts = { skill: name, dir, path, query, shouldTrigger, client, runs, triggered, instead, seconds };
  if (runs < plannedRuns) {
    const error = all.find((ending) => ending.kind === 'error')?.error ?? clientError;
    return { ...counts, status: 'error', rate: null, error };
  }
  const asExpected = shouldTrigger ? triggered : misses.length;
  return { ...counts, status: asExpected / runs >= threshold ? 'passed' : 'failed', rate: triggered / runs };
}

function tally(misses: readonly Ending[]): CaseResult['instead'] {
  const choices = misses.map((ending) => ({
    ...(ending.kind === 'loaded' && { skill: ending.skill }),
    ...(ending.kind === 'stopped' && { tool: ending.tool }),
  }));
  return [...groupBy(choices, (choice) => JSON.stringify(choice)).values()]
    .map((alike) => ({ ...alike[0], runs: alike.length }))
    .sort((a, b) => b.runs - a.runs);
}

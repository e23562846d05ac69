import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { HeadlessClient } from '../../clients/profiles.js';
import { removePath } from '../../disk/files.js';
import type { Places } from '../../project/places.js';
import { type Ending, failed, type RunError } from './observer.js';
import type { PlannedCase, PlannedSkill, TestPlan } from './plan.js';
import { probeClient, type RunOptions, runCase } from './run-client.js';
import { type ClientRuns, scoreTest, type TestReport } from './score.js';
import { ScratchProject } from './scratch-project.js';

export interface TestOptions extends RunOptions {
  /** The share of a case's runs that have to go as it expects. */
  readonly threshold: number;
  /** How many runs go on at once. */
  readonly jobs: number;
  /** Called after each run with their number so far, counting those that are given up. */
  readonly onProgress?: (client: HeadlessClient, done: number) => void;
}

interface Run {
  readonly tested: PlannedSkill;
  readonly trigger: PlannedCase;
}

/** After this many failures in a row, such as from a spent quota, a client's other runs are given up. */
const MOST_FAILURES = 3;

/** Runs the plan's cases, one client after another. */
export async function runTest(plan: TestPlan, places: Places, options: TestOptions): Promise<TestReport> {
  const scratch = mkdtempSync(join(tmpdir(), 'skillkeep-test-'));
  const runs = plan.skills.flatMap((tested) =>
    tested.cases.flatMap((trigger) => Array.from({ length: plan.runs }, (): Run => ({ tested, trigger }))),
  );
  try {
    const results: ClientRuns[] = [];
    for (const [at, client] of plan.clients.entries()) {
      const createProject = (job: number): Promise<ScratchProject> =>
        ScratchProject.create(join(scratch, `${client}-${job}`), client, places);
      const endings = new Map<PlannedCase, Ending[]>();
      let done = at * runs.length;
      options.onProgress?.(client, done);
      const error = await runInClient(runs, createProject, options, ({ trigger }, ending) => {
        endings.set(trigger, [...(endings.get(trigger) ?? []), ending]);
        options.onProgress?.(client, ++done);
      });
      options.signal.throwIfAborted();
      results.push({ client, endings, error });
    }
    return scoreTest(plan, results, options.threshold);
  } finally {
    removePath(scratch);
  }
}

/** Gives the reason, if the client's runs were given up. */
async function runInClient(
  runs: readonly Run[],
  createProject: (job: number) => Promise<ScratchProject>,
  options: TestOptions,
  onEnding: (run: Run, ending: Ending) => void,
): Promise<RunError | undefined> {
  const first = await createProject(1);
  let fault = await probeClient(first, options);
  const waiting = [...runs];
  // Until a run has shown that the client is signed in, runs go one by one, and one failure is enough.
  let [isSignedIn, failures] = [false, 0];
  const runNext = async (project: ScratchProject): Promise<boolean> => {
    const run = fault || options.signal.aborted ? undefined : waiting.shift();
    if (!run) return false;
    project.arrange(run.tested, run.trigger.inputs);
    const rival = await project.findRivalCopy(run.tested.skill);
    if (rival) {
      const message = `It would also see ${rival}, which has another description.`;
      onEnding(run, failed({ message, hint: 'Update that copy, or hide it with "skillkeep disable -g".' }));
      return true;
    }
    const ending = await runCase(project, run.trigger.query, options);
    isSignedIn ||= ending.kind !== 'error';
    failures = ending.kind === 'error' ? failures + 1 : 0;
    if (ending.kind === 'error' && (!isSignedIn || failures >= MOST_FAILURES)) fault ??= ending.error;
    onEnding(run, ending);
    return true;
  };
  while (!isSignedIn && (await runNext(first)));
  const jobs = Array.from({ length: fault ? 0 : Math.min(options.jobs, waiting.length) }, async (_, job) => {
    const project = job === 0 ? first : await createProject(job + 1);
    while (await runNext(project));
  });
  // Each job has to have ended its client before the scratch folder goes.
  for (const job of await Promise.allSettled(jobs)) if (job.status === 'rejected') throw job.reason;
  return fault;
}

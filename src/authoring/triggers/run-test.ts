import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { HeadlessClient } from '../../clients/profiles.js';
import { removePath } from '../../disk/files.js';
import type { Places } from '../../project/places.js';
import { type Ending, failed, type RunError } from './ending.js';
import { findObstacle } from './obstacles.js';
import type { PlannedCase, PlannedSkill, TestPlan } from './plan.js';
import { probeClient, type RunOptions, runClient } from './run-client.js';
import { type ClientRuns, scoreTest, type TestReport, type TimedEnding } from './score.js';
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

/** After this many cases have had an error in a row, such as from a spent quota, a client's other runs are given up. */
const MOST_FAILURES = 3;

const INTERRUPTED: RunError = {
  message: 'The test was interrupted.',
  hint: 'Run it again for the other cases.',
};

/** Runs the plan's cases, one client after another. If `signal` aborts, the report has the cases that were done. */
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
      const endings = new Map<PlannedCase, TimedEnding[]>();
      let done = at * runs.length;
      options.onProgress?.(client, done);
      const error = await runInClient(runs, createProject, options, ({ trigger }, ending) => {
        if (ending) endings.set(trigger, [...(endings.get(trigger) ?? []), ending]);
        options.onProgress?.(client, ++done);
      });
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
  onEnding: (run: Run, ending?: TimedEnding) => void,
): Promise<RunError | undefined> {
  if (options.signal.aborted) return INTERRUPTED;
  const first = await createProject(1);
  let fault = await probeClient(first, options);
  const waiting = [...runs];
  // Until a run has shown that the client is signed in, runs go one by one, and one breakdown is enough.
  let isSignedIn = false;
  const [withError, inARow] = [new Set<PlannedCase>(), new Set<PlannedCase>()];
  const runOnce = async (project: ScratchProject, { tested, trigger }: Run): Promise<Ending> => {
    project.arrange(tested, trigger.inputs);
    const obstacle = await findObstacle(project, tested.skill);
    if (obstacle) return failed(obstacle);
    const ending = await runClient(project, tested.skill, trigger.query, options);
    if (ending.kind === 'error') {
      inARow.add(trigger);
      if (inARow.size >= MOST_FAILURES || (ending.isClientFault && !isSignedIn)) fault ??= ending.error;
    } else {
      isSignedIn = true;
      inARow.clear();
    }
    return ending;
  };
  const runNext = async (project: ScratchProject): Promise<boolean> => {
    const run = fault || options.signal.aborted ? undefined : waiting.shift();
    if (!run) return false;
    const start = performance.now();
    // A case with an error has no rate, so its other runs would be paid for in vain.
    const ending = withError.has(run.trigger) ? undefined : await runOnce(project, run);
    if (options.signal.aborted) return false;
    if (ending?.kind === 'error') withError.add(run.trigger);
    onEnding(run, ending && { ...ending, ms: performance.now() - start });
    return true;
  };
  while (!isSignedIn && (await runNext(first)));
  const jobs = Array.from({ length: fault ? 0 : Math.min(options.jobs, waiting.length) }, async (_, job) => {
    const project = job === 0 ? first : await createProject(job + 1);
    while (await runNext(project));
  });
  // Each job has to have ended its client before the scratch folder goes.
  for (const job of await Promise.allSettled(jobs)) if (job.status === 'rejected') throw job.reason;
  return options.signal.aborted ? INTERRUPTED : fault;
}

import { spawnSync } from 'node:child_process';

/** Whether a test's need is met here. `.ci/run` provides for all of them, so there nothing may be skipped. */
export function canRun(program, ...args) {
  const works = spawnSync(program, args, { stdio: 'ignore' }).status === 0;
  if (!works && process.env.SKILLKEEP_SKIP_NOTHING) {
    throw new Error(`"${program} ${args.join(' ')}" does not work.`);
  }
  return works;
}

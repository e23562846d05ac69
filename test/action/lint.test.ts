import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { read } from '../support/docs.js';
import { tempDir, writeFiles } from '../support/files.js';
import { git } from '../support/git.js';
import { canRun } from '../support/programs.js';
import { ACTION, WORKFLOWS } from './runner.js';

const program = (name) => join(process.env.SKILLKEEP_ACTIONLINT ?? '', name);
const hasLinters = canRun(program('actionlint'), '-version') && canRun(program('shellcheck'), '--version');

test.runIf(hasLinters)('actionlint passes the Action, the documented workflows and our own', () => {
  // actionlint reads an action's inputs and outputs but not its steps, so those are also given as a workflow's.
  const inputs = Object.fromEntries(Object.keys(ACTION.inputs).map((name) => [name, { type: 'string' }]));
  const outputs = Object.fromEntries(
    Object.entries(ACTION.outputs).map(([name, { value }]) => [name, value]),
  );
  const steps = { 'runs-on': 'ubuntu-latest', outputs, steps: ACTION.runs.steps };
  const workflows = [
    stringify({ on: { workflow_call: { inputs } }, jobs: { steps } }),
    read('.github/workflows/ci.yml'),
    ...WORKFLOWS.map((text) => text.replace(/uses: OWNER\/skillkeep@.*/g, 'uses: ./')),
  ];
  const dir = writeFiles(tempDir(), {
    'action.yml': read('action.yml'),
    ...Object.fromEntries(workflows.map((text, at) => [`.github/workflows/${at}.yml`, text])),
  });
  git(dir, 'init', '-q');
  const { status, stdout, stderr } = spawnSync(
    program('actionlint'),
    ['-shellcheck', program('shellcheck')],
    {
      cwd: dir,
      encoding: 'utf8',
    },
  );
  expect(stdout + stderr).toBe('');
  expect(status).toBe(0);
});

test('no script of the Action has a value written into it, and only one step has the token', () => {
  const { steps } = ACTION.runs;
  expect(steps.filter(({ run }) => run?.includes('${{'))).toEqual([]);
  expect(steps.filter((step) => JSON.stringify(step).includes('.token')).map(({ id }) => id)).toEqual([
    'publish',
  ]);
});

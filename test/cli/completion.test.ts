import { expect, test } from 'vitest';
import { CLI, makeProject, runProgram } from '../support/cli.js';
import { executable, skillText, tempDir, writeFiles } from '../support/files.js';
import { canRun } from '../support/programs.js';

const project = () =>
  makeProject({
    '.agents/skills/alpha/SKILL.md': skillText('alpha'),
    '.agents/skills/a$(x)/SKILL.md': skillText('b'),
  });

test.each([
  [['rem'], ['remove']],
  [['remove', 'a'], ['alpha']],
  [['add', 'official/dia'], ['official/diagnose']],
  [['add', 'x', '--agent', 'clau'], ['claude-code']],
  [['update', '--dry'], ['--dry-run']],
  [['registry', 'ref'], ['refresh']],
])('%j completes to %j', async (words, expected) => {
  const { stdout } = await project().ok('complete', '--', ...words);
  expect(stdout.match(/^[^:\s]+/gm)).toEqual(expected);
});

test.skipIf(!canRun('fish', '--version'))('a real shell completes through the script', async () => {
  const { dir, env } = project();
  const bin = writeFiles(tempDir(), {
    skillkeep: executable(`#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`),
  });
  const line = 'skillkeep completion fish | source; complete -C "skillkeep show al"';
  const { stdout } = await runProgram('fish', ['--no-config', '-c', line], {
    cwd: dir,
    env: { ...env, PATH: `${bin}:${env.PATH}` },
  });
  expect(stdout.trim()).toBe('alpha');
});

test.skipIf(!canRun('bash', '--version'))('the script for bash is valid', async () => {
  const { stdout: input } = await project().ok('completion', 'bash');
  expect(input).toContain('skillkeep complete');
  expect(await runProgram('bash', ['-n'], { input })).toMatchObject({ code: 0 });
});

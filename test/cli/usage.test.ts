import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/command-table.js';
import { CLI, makeProject, runProgram } from '../support/cli.js';
import { skillText } from '../support/files.js';

test.each([[['nope']], [['list', '--nope']], [['add']], [['install', '--all']], [['list', 'extra']]])(
  '%j is wrong usage',
  async (args) => {
    const project = makeProject();
    expect(await project.run(...args)).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('hint:'),
    });
    expect(await project.json(...args)).toMatchObject({ code: 2, error: { code: 'usage' } });
  },
);

test('every command has help with examples that fits 80 columns', async () => {
  const project = makeProject();
  const helps = await Promise.all(COMMANDS.map(({ name }) => project.ok(name, '--help')));
  expect(helps.filter(({ stdout }) => !stdout.includes('Examples:'))).toEqual([]);
  const lines = [...helps, await project.ok()].flatMap(({ stdout }) => stdout.split('\n'));
  expect(lines.filter((line) => line.length > 80)).toEqual([]);
});

test('text from a skill cannot steer the terminal', async () => {
  const text = skillText('a', {
    description: '"\\e]0;title\\a \\u009b2J \\u202e"',
    body: '\u001b[2J',
    more: '"\\e[31m": [',
  });
  const project = makeProject({
    'src/a/SKILL.md': text.replace('"\\e[31m": [\n', ''),
    'src/b\u001b[31m/SKILL.md': text,
  });
  for (const args of [
    ['add', './src', '-l'],
    ['add', './src', '--all'],
    ['list'],
    ['list', '--json'],
    ['show', 'a'],
    ['prompt', 'a'],
    ['show', '\u001b[2J'],
  ]) {
    const { stdout, stderr } = await project.run(...args);
    expect(
      [...(stdout + stderr)].filter((char) => '\u001b\u0007\u009b\u202e'.includes(char)),
      args.join(' '),
    ).toEqual([]);
  }
});

test('colour follows FORCE_COLOR and NO_COLOR', async () => {
  const project = makeProject();
  const isColoured = async (env) => (await project.runWith({ env }, 'list')).stdout.includes('\u001b[');
  expect(
    await Promise.all([{}, { FORCE_COLOR: '1' }, { FORCE_COLOR: '1', NO_COLOR: '1' }].map(isColoured)),
  ).toEqual([false, true, false]);
});

test('a closed pipe is no fault', async () => {
  const project = makeProject({
    '.agents/skills/a/SKILL.md': skillText('a', { body: 'line\n'.repeat(200_000) }),
  });
  const running = runProgram(process.execPath, [CLI, 'show', 'a'], { cwd: project.dir, env: project.env });
  running.child.stdout.once('data', () => running.child.stdout.destroy());
  expect(await running).toMatchObject({ code: 0, stderr: '' });
});

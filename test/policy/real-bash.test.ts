import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createPolicy } from '../../src/project/policy.js';
import { runProgram } from '../support/cli.js';
import { executable, link, tempDir, writeFiles } from '../support/files.js';
import { lineMaker } from './bash-lines.js';

const LINES = Number(process.env.SKILLKEEP_BASH_LINES ?? 1500);
const SEED = Number(process.env.SKILLKEEP_TEST_SEED ?? 1);
const BATCH = 500;
const PROGRAMS = 'bash sh env timeout nice xargs find sed awk cat'.split(' ');
const BUILTINS =
  `command builtin exec eval trap test [ printf read export declare unset let mapfile hash wait echo
  set shopt alias cd : break`.split(/\s+/);

const installed = (name) => ['/usr/bin', '/bin'].map((dir) => join(dir, name)).find(fs.existsSync);
const root = tempDir();
// `good` fails, so that loops end. Each run is recorded under the number of its line.
const recorder = (name) => executable(`#!/bin/sh\necho "$LINE ${name}" >> '${root}/record'\nexit 1\n`);

/** Runs each line in a bash of its own, with variables that bite when they are evaluated. */
async function run(lines) {
  fs.rmSync(join(root, 'work'), { recursive: true, force: true });
  writeFiles(root, {
    record: '',
    'work/script': 'evil\n',
    'work/evil': '',
    'work/other/good': executable(`#!/bin/sh\nexec '${root}/bin/evil'\n`),
  });
  const prelude = `e=evil s='a[$(evil)]' o=-v a=(1 2)\n`;
  const driver = `LINE=0; export LINE; while IFS= read -rd '' line; do
    timeout -s KILL 2 bash -c "$line" </dev/null 2>&1 | cat >/dev/null; ((++LINE)); done`;
  await runProgram(installed('bash'), ['--norc', '-c', driver], {
    cwd: join(root, 'work'),
    env: { PATH: join(root, 'bin'), HOME: root },
    input: lines.map((line) => `${prelude}${line}\0`).join(''),
  });
  const records = fs.readFileSync(join(root, 'record'), 'utf8').split('\n');
  const ran = (name) => [...new Set(records)].filter((each) => each.endsWith(` ${name}`));
  return {
    good: ran('good').length,
    evil: ran('evil').map((each) => lines[Number.parseInt(each, 10)] ?? each),
  };
}

test.skipIf(!PROGRAMS.every(installed))(
  'no line that is allowed makes bash run a program that is not',
  async () => {
    writeFiles(root, {
      'bin/good': recorder('good'),
      'bin/evil': recorder('evil'),
      ...Object.fromEntries(PROGRAMS.map((name) => [`bin/${name}`, link(installed(name))])),
    });
    const cwd = join(root, 'work');
    const rules = ['good', ...PROGRAMS, ...BUILTINS].map((name) => `Bash(${name}:*)`);
    // Any deny rule keeps out `sh script`, which an allow rule for `sh` would let run as a whole.
    const allowing = createPolicy({ cwd, allow: [...rules, 'Write'], deny: ['Bash(unused:*)'] });
    const denying = createPolicy({ cwd, allow: ['Bash'], deny: ['Bash(evil:*)'] });
    // As in a client's hook, where a script on disk is read, and what no rule objects to runs.
    const standing = createPolicy({ cwd, uncovered: 'allow', unseen: 'leave', deny: ['Bash(evil:*)'] });
    await run([]);

    const next = lineMaker(SEED);
    const allowed = [];
    const refused = [];
    for (let count = 0; count < LINES; count++) {
      const command = next();
      const call = { tool: 'Bash', input: { command } };
      const decisions = [await allowing.decide(call), await denying.decide(call)];
      const { verdict, basis } = await standing.decide(call);
      // A function that calls itself would fill the machine with processes.
      const isLeft = (verdict === 'allow' || basis === 'uncovered') && !/good\W*\(\s*\)/.test(command);
      (isLeft || decisions.some(({ verdict }) => verdict === 'allow') ? allowed : refused).push(command);
    }

    const ran = { good: 0, evil: [] };
    for (let at = 0; at < allowed.length; at += BATCH) {
      const { good, evil } = await run(allowed.slice(at, at + BATCH));
      ran.good += good;
      ran.evil.push(...evil);
    }
    if (process.env.SKILLKEEP_BASH_LINES) console.log(`${LINES} lines, ${allowed.length} allowed and run`);
    expect(ran.evil).toEqual([]);
    // The check can fail: allowed lines do run, and refused ones do reach the other program.
    expect(ran.good).toBeGreaterThan(LINES / 10);
    const withoutRecursion = refused.filter((line) => !/\(\s*\)/.test(line));
    expect((await run(withoutRecursion.slice(0, 60))).evil.length).toBeGreaterThan(10);
  },
  60_000 + LINES * 20,
);

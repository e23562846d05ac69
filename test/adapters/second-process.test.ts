import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bash, load, write } from '../session/skills.js';
import { runProgram } from '../support/cli.js';
import { FRAMEWORKS } from './drivers/index.js';

const RESUME = [
  createRequire(import.meta.url).resolve('tsx/cli'),
  join(import.meta.dirname, 'drivers/resume.ts'),
];

test.each(FRAMEWORKS.filter(([name]) => !name.includes('streaming')))(
  '%s: another process resumes an approval, with the restrictions intact',
  async (framework, start) => {
    const replies = [[load('git')], [write('a')], [bash('git push'), bash('git log')], [write('b')]];
    const skills = { git: 'allowed-tools: Bash(git:*)\ndisallowed-tools: Bash(git push:*)' };
    const secret = 'sesame';
    const { chat, dir, ran } = await start(skills, replies, { secret });
    expect([await chat.say('hi'), ran]).toEqual([['Write'], []]);

    const input = JSON.stringify({ framework, saved: chat.save(), replies, answered: 2, secret });
    const { stdout, stderr } = await runProgram(process.execPath, RESUME, {
      cwd: dir,
      env: { HOME: dir },
      input,
    });
    expect(stdout, stderr).toBe(
      `${JSON.stringify({ ran: ['Write a', 'Bash git log'], waiting: ['Write'] })}\n`,
    );
  },
);

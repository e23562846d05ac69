import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createPolicy } from '../../src/project/policy.js';
import { unpackData } from '../support/corpus.js';
import { tempDir, writeFiles } from '../support/files.js';
import { commandLines } from './command-lines.js';

const corpus = unpackData('corpus');
const skills = commandLines(join(corpus, 'skills'));
const inSkills = new Set(skills.map(({ line }) => line));
const cwd = writeFiles(tempDir(), {
  '.env': 'KEY=1\n',
  '.env.example': '',
  '.gitignore': '.env\n',
  'README.md': '',
  'package.json': '{}',
  'src/a.ts': '',
});
execFileSync('sh', ['-c', 'git init -q && git add -A'], { cwd });

// The policy of docs/files.md, as a client's hook applies it.
const policy = createPolicy({
  cwd,
  home: tempDir(),
  unseen: 'leave',
  ask: ['Bash(git push:*)'],
  deny: ['Read(.env)'],
});
/** Decided by the text alone, so a search of the whole project counts against the judge, though it does reach `.env`. */
const TOUCHES = /\.env\b(?!\.)|git push/;

test.each([
  ['one half of the skills', skills.filter(({ half }) => half === 0)],
  ['the other half', skills.filter(({ half }) => half === 1)],
  ['the subagents', commandLines(join(corpus, 'agents')).filter(({ line }) => !inSkills.has(line))],
])('in %s, at most 1 in 50 ordinary lines interrupts', async (name, lines) => {
  const ordinary = lines.filter(({ line }) => !TOUCHES.test(line));
  let interrupted = 0;
  for (const { line } of ordinary) {
    const { verdict, basis } = await policy.decide({ tool: 'Bash', input: { command: line } });
    if (verdict !== 'allow' && basis !== 'uncovered') interrupted++;
  }
  console.log(`${name}: ${interrupted} of ${ordinary.length}`);
  expect(ordinary.length).toBeGreaterThan(500);
  expect(interrupted / ordinary.length).toBeLessThanOrEqual(1 / 50);
});

import { cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { REFERENCE_MISSING, referenceCommand } from '../../test/support/reference-validator.js';
import { bareNode, emptyEnvironment, milliseconds, type Run, race, scratch } from '../measure.js';
import type { Bench, Suite } from '../suite.js';

/** All that makes validation load more: rules, a shell block to judge, a link and a script. */
const DEMANDING_SKILL = {
  'SKILL.md': `---
name: release
description: Cuts a release. Use when asked to tag and publish a version.
allowed-tools: Read, Bash(git:*), Bash(npm test)
---

Read [the checklist](checklist.md), then:

\`\`\`bash
npm test && git tag <version>
\`\`\`
`,
  'checklist.md': '- The changelog is current.\n',
};

export const run: Suite = async (bench) => {
  const home = scratch(bench);
  const env = emptyEnvironment(bench.node24, home);
  const validating = (path: string, skills: number, code: number, ...flags: string[]): Run => ({
    command: [bench.node24, bench.cli, 'validate', path, ...flags],
    cwd: bench.dir,
    env,
    code,
    verify(stdout) {
      const count = (pattern: RegExp): number => Number(pattern.exec(stdout)?.[1]?.replaceAll(',', '') ?? 0);
      if (count(/^([\d,]+) skills?:/m) + count(/^Passed over ([\d,]+)/m) !== skills)
        throw new Error(stdout.slice(-200));
    },
  });

  const demanding = join(scratch(bench), 'release');
  mkdirSync(demanding);
  for (const [path, text] of Object.entries(DEMANDING_SKILL)) writeFileSync(join(demanding, path), text);
  const plain = join(bench.libDir, '../../skills/code-review');
  for (const [work, path] of Object.entries({
    'One skill': plain,
    'One skill with rules and commands': demanding,
  })) {
    const { ours, bare } = await race(bench.runs, {
      ours: () => validating(path, 1, 0),
      bare: () => bareNode(bench),
    });
    const beside = `node -e 0: ${milliseconds(bare)} (${(ours / bare).toFixed(2)}×)`;
    bench.report({ work, ours: milliseconds(ours), beside, target: 'within 2.5×', met: ours <= 2.5 * bare });
  }

  const corpus = join(bench.corpusDir, 'skills');
  const files = readdirSync(corpus, { recursive: true, encoding: 'utf8' }).filter(
    (path) => basename(path) === 'SKILL.md',
  );
  await againstReference(bench, corpus, validating(corpus, files.length, 1, '--target', 'spec'));

  const tenfold = tenfoldCopy(bench, corpus, files);
  for (const [target, runs] of Object.entries({ spec: 3, all: 1 })) {
    const { once, ten } = await race(Math.min(bench.runs, runs), {
      once: () => validating(corpus, files.length, 1, '--target', target),
      ten: () => validating(tenfold, files.length * 10, 1, '--target', target),
    });
    bench.report({
      work: `Ten times the corpus, --target ${target}`,
      ours: milliseconds(ten),
      beside: `the corpus: ${milliseconds(once)} (${(ten / once).toFixed(1)}×)`,
      target: 'at most 12×',
      met: ten <= 12 * once,
    });
  }
};

async function againstReference(bench: Bench, corpus: string, own: Run): Promise<void> {
  const work = 'The corpus, --target spec';
  const command = referenceCommand(corpus);
  if (!command) return bench.report({ work, ours: 'not measured', beside: REFERENCE_MISSING });
  const { ours, theirs } = await race(Math.min(bench.runs, 3), {
    ours: () => own,
    theirs: () => ({ command, cwd: own.cwd, env: own.env }),
  });
  const beside = `skills-ref in one process: ${milliseconds(theirs)} (${(theirs / ours).toFixed(1)}× slower)`;
  bench.report({ work, ours: milliseconds(ours), beside, target: '5× faster', met: theirs >= 5 * ours });
}

/** Each copy of a skill has a name of its own, or none would be compared with the others. */
function tenfoldCopy(bench: Bench, corpus: string, files: readonly string[]): string {
  const root = scratch(bench);
  cpSync(corpus, join(root, '0'), { recursive: true });
  for (const path of files) {
    const text = readFileSync(join(corpus, path), 'utf8');
    for (let copy = 1; copy < 10; copy++) {
      const folder = join(root, String(copy), `${dirname(path)}-${copy}`);
      mkdirSync(folder, { recursive: true });
      writeFileSync(join(folder, 'SKILL.md'), text.replace(/^name: *["']?[\w-]+/m, `$&-${copy}`));
    }
  }
  return root;
}

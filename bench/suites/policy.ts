import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { emptyEnvironment, median, scratch, timeProcess } from '../measure.js';
import type { Suite } from '../suite.js';

const TARGET = 50_000;

/** `N` becomes a number, so that no line is judged twice. */
const LINES = [
  'git status --short # N',
  'git diff --stat HEAD~N',
  'git add src/mN.ts && git commit -m "Fix the reader, part N"',
  'git log --oneline -N | head -20',
  `git commit -m "$(cat <<'EOF'\nMend case N\n\nIt was read twice.\nEOF\n)"`,
  'git checkout -b topic-N',
  'npm test -- --grep "case N"',
  'npm run build:N 2>&1 | tail -5',
  'CI=1 npx vitest run test/mN.test.ts',
  'ls -la src/partN',
  'cat src/mN.ts | wc -l',
  'grep -n "name N" src/main.ts',
  "sed -n '1,Np' src/main.ts",
  "find src -name '*.ts' -mtime -N",
  'cd src && python3 -m pytest -k caseN',
  'mkdir -p out/N && echo done > out/N/log.txt',
  'rm -rf out/N',
  'timeout N cargo build --release',
  'docker compose logs --tail N web',
  'curl -s "https://example.com/items?page=N" | jq .items',
];

const allow = 'git npm npx ls cat head tail wc grep sed find cd python3 mkdir echo'
  .split(' ')
  .map((name) => `Bash(${name}:*)`);
const commandRules = {
  allow,
  ask: ['Bash(git push:*)'],
  deny: ['Bash(rm -rf:*)', 'Bash(sudo:*)', 'Bash(curl:*)'],
};
const POLICIES = {
  '19 command rules': commandRules,
  'those and 3 path rules, links resolved on disk': {
    ...commandRules,
    allow: [...allow, 'Write(out/**)'],
    deny: [...commandRules.deny, 'Read(.env)', 'Read(~/.ssh/**)'],
  },
};

const SCRIPT = `
const [library, templates, rules] = JSON.parse(process.argv[1]);
const policy = (await import(library)).createPolicy(rules);
const calls = Array.from({ length: 120_000 }, (_, n) => ({
  tool: 'Bash',
  input: { command: templates[n % templates.length].replaceAll('N', n) },
}));
for (const call of calls.splice(0, 20_000)) await policy.decide(call);
const counts = { allow: 0, ask: 0, deny: 0 };
const started = performance.now();
for (const call of calls) counts[(await policy.decide(call)).verdict]++;
console.log(JSON.stringify({ rate: (calls.length * 1000) / (performance.now() - started), counts }));`;

export const run: Suite = async (bench) => {
  const cwd = scratch(bench);
  mkdirSync(join(cwd, 'src'));
  writeFileSync(join(cwd, 'src', 'main.ts'), '');
  for (const [name, rules] of Object.entries(POLICIES)) {
    const input = JSON.stringify([join(bench.libDir, 'index.js'), LINES, rules]);
    const rates: number[] = [];
    for (let round = 0; round < Math.min(bench.runs, 3); round++) {
      const command = [bench.node24, '--input-type=module', '-e', SCRIPT, input];
      const { stdout } = await timeProcess({ command, cwd, env: emptyEnvironment(bench.node24, cwd) });
      const { rate, counts } = JSON.parse(stdout);
      if (counts.deny !== 10_000 || counts.allow < 70_000) throw new Error(`Wrong verdicts: ${stdout}`);
      rates.push(rate);
    }
    const rate = median(rates);
    bench.report({
      work: `Decide on everyday shell lines: ${name}`,
      ours: `${Math.round(rate).toLocaleString('en-US')} a second`,
      target: '50,000 a second',
      met: rate >= TARGET,
    });
  }
};

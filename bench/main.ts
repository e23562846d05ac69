// Usage: npm run bench -- [suite...]. docs/performance.md gives the method.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { installPeers, nodeOf, required } from './prepare.js';
import type { Bench, Suite } from './suite.js';

const dataDir = resolve(required('SKILLKEEP_DATA', 'the folder with corpus.tar.gz and retrieval.tar.gz'));
const peersDir = process.env.SKILLKEEP_PEERS ?? join(homedir(), '.cache', 'skillkeep-peers');
const [node20, node24] = [nodeOf(20), nodeOf(24)];

if (!process.env.SKILLKEEP_BENCH_ISOLATED) {
  installPeers(peersDir);
  // Peers phone home, so everything runs where only loopback exists.
  const self = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  const flags = process.getuid?.() === 0 ? '-n' : '-rn';
  const { status } = spawnSync(
    'unshare',
    [flags, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh', ...self],
    {
      stdio: 'inherit',
      env: { ...process.env, SKILLKEEP_BENCH_ISOLATED: '1' },
    },
  );
  process.exit(status ?? 1);
}

const dir = realpathSync(mkdtempSync(join(tmpdir(), 'skillkeep-bench-')));
const bench: Bench = {
  dir,
  corpusDir: join(dir, 'corpus'),
  retrievalDir: join(dir, 'retrieval'),
  peersDir,
  node20,
  node24,
  cli: resolve('dist/cli/main.cjs'),
  libDir: resolve('dist/lib'),
  runs: Number(process.env.SKILLKEEP_BENCH_RUNS ?? 9),
  report({ work, ours, beside = '', target = '', met }) {
    console.log(
      `| ${work} | ${ours} | ${beside} | ${target}${met === undefined ? '' : met ? ': met' : ': **missed**'} |`,
    );
  },
};

const everySuite = readdirSync(join(import.meta.dirname, 'suites')).map((file) => file.replace(/\.ts$/, ''));
try {
  for (const set of ['corpus', 'retrieval']) {
    execFileSync('tar', ['-xzf', join(dataDir, `${set}.tar.gz`), '-C', dir]);
  }
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : everySuite) {
    const { run }: { run: Suite } = await import(`./suites/${name}.js`);
    console.log(`\n### ${name}\n\n| Work | skillkeep | Beside it | Target |\n|---|--:|---|---|`);
    await run(bench);
  }
} finally {
  rmSync(dir, { recursive: true, force: true });
}

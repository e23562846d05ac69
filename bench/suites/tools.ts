import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { emptyEnvironment, median, milliseconds, scratch, timeProcess } from '../measure.js';
import type { Suite } from '../suite.js';

const TARGET_MS = 500;

function addFiles(root: string, count: number): string {
  for (let nth = 0; nth < count; nth++) {
    const folder = join(root, `part${Math.floor(nth / 200)}`, `folder${Math.floor(nth / 10)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file${nth}.js`), '');
  }
  return root;
}

export const run: Suite = async (bench) => {
  const library: typeof import('../../src/index.js') = await import(join(bench.libDir, 'index.js'));
  const { createWorkspace }: typeof import('../../src/tools.js') = await import(
    join(bench.libDir, 'tools.js')
  );
  process.env.SKILLKEEP_HOME = scratch(bench);
  const catalog = await library.loadCatalog({ roots: [] });

  const report = async (work: string, once: () => Promise<unknown>): Promise<void> => {
    const times: number[] = [];
    for (let nth = 0; nth < bench.runs; nth++) {
      const started = performance.now();
      await once();
      times.push(performance.now() - started);
    }
    bench.report({
      work,
      ours: milliseconds(median(times)),
      target: '500 ms',
      met: median(times) < TARGET_MS,
    });
  };
  const reportBash = (
    work: string,
    cwd: string,
    allowHosts: string[] = [],
    deny: string[] = [],
  ): Promise<void> => {
    const policy = library.createPolicy({ cwd, deny, uncovered: 'allow' });
    const session = library.createSession({
      catalog,
      policy,
      workspace: createWorkspace({ cwd, allowHosts }),
    });
    return report(work, async () => {
      const [result] = await session.runStep([{ tool: 'Bash', input: { command: 'true' } }]);
      if (result?.failed !== false) throw new Error(result?.text);
    });
  };

  const small = addFiles(scratch(bench), 100);
  await reportBash('`Bash` runs `true` in the sandbox, in a folder of 100 files', small);
  await reportBash('the same, with a granted host', small, ['localhost:1']);
  const large = addFiles(scratch(bench), 5000);
  addFiles(join(large, 'node_modules'), 20_000);
  await reportBash('the same, with no host, in 5,000 files and 20,000 in node_modules', large);
  await reportBash('the same, under a path rule', large, [], ['Read(*.pem)']);

  const env = emptyEnvironment(bench.node20, scratch(bench));
  const command = [bench.node20, bench.cli, 'run', 'debugging', '--', 'true'];
  await report('`skillkeep run debugging -- true`, in 100 files', () =>
    timeProcess({ command, cwd: small, env }),
  );
};

// Each limit, just under and well over. A run that passes the cap on heap or time fails the suite.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, createReadStream, readFileSync, truncateSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { skillText, writeFiles } from '../../test/support/files.js';
import { TOOLS, workplace } from '../manager-tools.js';
import { milliseconds, scratch, timeProcess } from '../measure.js';
import type { Suite } from '../suite.js';

const MIB = 2 ** 20;
const CAPS = { heapMb: 256, seconds: 60 };
const REPORT_MEMORY = `process.on('exit', () => require('fs').writeFileSync(process.env.MEMORY_FILE, String(process.resourceUsage().maxRSS)))`;

export const run: Suite = async (bench) => {
  const preload = join(writeFiles(scratch(bench), { 'memory.cjs': REPORT_MEMORY }), 'memory.cjs');
  const attempt = async (work: string, source: string, refusal?: string, mostMb?: number): Promise<void> => {
    const base = workplace(bench, TOOLS.skillkeep).run([], refusal ? undefined : 1);
    const MEMORY_FILE = join(scratch(bench), 'memory');
    const node = [bench.node24, `--max-old-space-size=${CAPS.heapMb}`, '-r', preload];
    const command = ['timeout', String(CAPS.seconds), ...node, bench.cli, 'add', source, '--json'];
    const { ms, stdout } = await timeProcess({
      ...base,
      command,
      env: { ...base.env, MEMORY_FILE },
      code: refusal ? 1 : 0,
    });
    if (refusal && !stdout.includes(refusal)) {
      throw new Error(`${work} was refused without naming the limit: ${stdout}`);
    }
    const mb = Number(readFileSync(MEMORY_FILE, 'utf8')) / 1024;
    const target = mostMb ? { target: `under ${mostMb} MB`, met: mb < mostMb } : {};
    bench.report({
      work,
      ours: `${milliseconds(ms)}, ${Math.round(mb)} MB`,
      beside: refusal ? 'refused' : 'installed',
      ...target,
    });
  };
  const skill = (options = {}, files = {}): string =>
    writeFiles(scratch(bench), { 'SKILL.md': skillText('a', options), ...files });
  const withFiles = (count: number): string =>
    skill({}, Object.fromEntries(Array.from({ length: count - 1 }, (_, n) => [`${n % 100}/${n}`, ''])));
  const archiveOf = (dir: string, name: string): string => {
    const path = join(scratch(bench), name);
    const [program, ...args] = name.endsWith('.zip')
      ? ['git', 'archive', '-1', '-o', path, 'HEAD']
      : ['tar', '--exclude=.git', '-I', 'gzip -1', '-cf', path, '.'];
    execFileSync(program ?? '', args, { cwd: dir });
    return path;
  };

  await attempt('SKILL.md of 3.9 MiB', skill({ body: 'word '.repeat(0.78 * MIB) }));
  await attempt('SKILL.md of 40 MiB', skill({ body: 'word '.repeat(8 * MIB) }), '4 MiB');
  await attempt(
    'Frontmatter of 63 KiB, every line in need of repair',
    skill({
      more: Array.from({ length: 4900 }, (_, n) => `k${n}: a: b c`)
        .join('\n')
        .slice(0, 64_000),
    }),
  );
  await attempt('Frontmatter of 3 MiB', skill({ more: 'k: a: b\n'.repeat(0.375 * MIB) }), '64 KiB');
  await attempt('20,000 files', withFiles(20_000));
  await attempt('60,000 files', withFiles(60_000), '20,000 files');

  const large = skill();
  for (let n = 0; n < 255; n++) {
    appendFileSync(join(large, n < 200 ? 'one.bin' : `${n}.bin`), randomBytes(MIB));
  }
  execFileSync(
    'sh',
    [
      '-c',
      'git init -q && git -c core.compression=0 add -A && git -c user.name=bench -c user.email=bench@example.invalid commit -qm Large',
    ],
    { cwd: large },
  );
  const bomb = skill({}, { zeros: '' });
  truncateSync(join(bomb, 'zeros'), 1024 * MIB);
  const downloads = new Map([
    ['/a.tar.gz', archiveOf(large, 'a.tar.gz')],
    ['/a.zip', archiveOf(large, 'a.zip')],
    ['/bomb.tar.gz', archiveOf(bomb, 'bomb.tar.gz')],
    ['/endless.zip', '/dev/zero'],
  ]);
  const server = createServer((request, response) => {
    const file = createReadStream(downloads.get(request.url ?? '') ?? '/dev/null');
    file.pipe(response).on('close', () => file.destroy());
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  const site = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  try {
    await attempt('255 MiB from git', `file://${large}`, undefined, 200);
    await attempt('255 MiB in a .tar.gz', `${site}/a.tar.gz`, undefined, 200);
    await attempt('255 MiB in a .zip', `${site}/a.zip`, undefined, 200);
    await attempt('A .tar.gz that unpacks to 1 GiB', `${site}/bomb.tar.gz`, '256 MiB');
    await attempt('A download without end', `${site}/endless.zip`, '512 MiB');
  } finally {
    server.close();
  }
};

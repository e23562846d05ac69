import { join } from 'node:path';
import { expect, it } from 'vitest';
import { makeProject, runProgram } from '../support/cli.js';
import { skillText } from '../support/files.js';
import { installed, NODE24 } from './harness/clients.js';

const SERVE_AND_RUN = `
import { spawn } from 'node:child_process';
const [server, site, cli] = process.argv.slice(1);
const url = await (await import(server)).serveFolder(site);
const args = [cli, 'add', url, '--skill', '*', '--agent', 'codex', '-y'];
spawn(process.execPath, args, { stdio: 'inherit' }).on('close', (code) => process.exit(code));
`;

it('the skills CLI installs from a packed site', async () => {
  const author = makeProject({
    'skills/kiln/SKILL.md': skillText('kiln'),
    'skills/kiln/references/cônes.md': 'Cone 6.',
    'skills/tide/SKILL.md': skillText('tide'),
  });
  await author.ok('pack', 'skills', '--out', 'site');
  const user = makeProject();
  const { code, stdout, stderr } = await runProgram(
    'unshare',
    [
      process.getuid() === 0 ? '-n' : '-rn',
      ...[
        'sh',
        '-c',
        'ip link set lo up && exec "$@"',
        'sh',
        NODE24,
        '--input-type=module',
        '-e',
        SERVE_AND_RUN,
      ],
      ...[
        join(import.meta.dirname, '../support/static-site.ts'),
        author.path('site'),
        installed('skills/bin/cli.mjs'),
      ],
    ],
    { cwd: user.dir, env: { PATH: '/usr/bin:/bin:/usr/sbin:/sbin', HOME: user.home, DO_NOT_TRACK: '1' } },
  );
  expect(code, stdout + stderr).toBe(0);
  expect(user.files('.agents/skills')).toEqual(author.files('skills'));
});

import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { makeProject } from '../support/cli.js';
import { executable, link, skillText, tempDir, writeFiles } from '../support/files.js';
import { openWorkspace } from './support.js';

const pathWith = (programs) =>
  writeFiles(tempDir(), { bash: link('/bin/bash'), which: link('/usr/bin/which'), ...programs });
const FORBIDDEN = `#!/bin/sh
[ "$1" = --help ] && echo --disable-userns && exit
echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1`;

describe.runIf(process.platform === 'linux')('without a sandbox', () => {
  test('Bash refuses, and the host is warned', async () => {
    vi.stubEnv('PATH', pathWith({}));
    onTestFinished(() => vi.unstubAllEnvs());
    const { cwd, call, events } = await openWorkspace();
    const advice = expect.stringContaining('"apt-get install bubblewrap"');
    expect(await call('Bash', { command: 'echo > ran' })).toEqual({ failed: true, text: advice });
    expect(events).toEqual([{ type: 'warning', code: 'no-sandbox', message: advice }]);
    expect(fs.readdirSync(cwd)).toEqual([]);
  });

  test.each([
    ['its programs are missing', {}, ['--allow-host', 'localhost:1'], 'apt-get install bubblewrap socat'],
    ['bubblewrap is old', { bwrap: executable('#!/bin/sh\n') }, [], 'bubblewrap 0.8 or later'],
    ['namespaces are forbidden', { bwrap: executable(FORBIDDEN) }, [], 'Allow user namespaces'],
  ])('run refuses if %s', async (_case, programs, flags, advice) => {
    const project = makeProject(
      { '.agents/skills/a/SKILL.md': skillText('a') },
      { env: { PATH: pathWith(programs) } },
    );
    const { code, stderr } = await project.run('run', 'a', ...flags, '--', 'bash', '-c', 'echo > ran');
    expect([code, stderr.replace(/\s+/g, ' ')]).toEqual([1, expect.stringContaining(advice)]);
    expect(fs.existsSync(join(project.dir, 'ran'))).toBe(false);
  });
});

test.each([
  [['b', '--', 'true'], 1, 'no skill named "b"'],
  [['a'], 2, 'missing required argument'],
  [['a', '--env', 'UNSET', '--', 'true'], 1, 'UNSET is not set'],
  [['a', '--', 'rm', 'x'], 1, 'is denied by the skill "a"'],
])('run %j is refused', async (args, code, message) => {
  const project = makeProject({
    '.agents/skills/a/SKILL.md': skillText('a', { more: 'disallowed-tools: Bash(rm:*)' }),
  });
  expect(await project.run('run', ...args)).toMatchObject({ code, stderr: expect.stringContaining(message) });
});

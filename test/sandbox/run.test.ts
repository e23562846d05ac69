// `skillkeep run`, from a copy of the package that has no node_modules.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { runProgram } from '../support/cli.js';
import { ROOT } from '../support/docs.js';
import { executable, readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
import { git } from '../support/git.js';
import { markerServer, processesWith } from './support.js';

const NOBODY = 65_534;
/** The Node that runs the tests may lie in a folder that is closed to other users. */
const NOBODYS_NODE = [process.execPath, '/usr/local/bin/node', '/usr/bin/node'].find(
  (node) => spawnSync(node, ['-v'], { uid: NOBODY }).status === 0,
);
const USERS = [
  ['this user', undefined],
  ...(process.getuid() === 0 ? [['a user who is not root', NOBODY]] : []),
];

const installed = tempDir();
for (const path of ['dist/cli', 'package.json', 'skills'])
  fs.cpSync(join(ROOT, path), join(installed, path), { recursive: true });
for (const folder of [process.env.TEST_ROOT, installed]) fs.chmodSync(folder, 0o755);

describe.each(USERS)('as %s', (_user, uid) => {
  function makeScene(files = {}, prepare = () => {}) {
    const home = writeFiles(tempDir(), {
      '.ssh/key': 'MARKER',
      '.agents/skills/other/SKILL.md': skillText('other', { body: 'MARKER' }),
    });
    const skill = {
      'SKILL.md': skillText('a'),
      'go.sh': executable('#!/bin/sh\necho "[$1]"; cat; echo err >&2; exit 7\n'),
      '.env': 'MARKER',
    };
    writeFiles(join(home, '.agents/skills/a'), skill);
    const dir = writeFiles(join(home, 'my [x] project'), { 'sub/file': 'text', ...files });
    git(dir, 'init', '-q');
    prepare(dir);
    const temp = tempDir();
    if (uid) execFileSync('chown', ['-R', `${uid}:${uid}`, home, temp]);
    const env = {
      PATH: `${dir}/bin:/usr/bin:/bin`,
      HOME: home,
      TMPDIR: temp,
      SECRET: 'MARKER',
      TOKEN: "it's granted",
    };
    const run = (args, options) =>
      runProgram(
        uid ? NOBODYS_NODE : process.execPath,
        [join(installed, 'dist/cli/main.cjs'), 'run', 'a', ...args],
        {
          cwd: dir,
          env,
          uid,
          gid: uid,
          ...options,
        },
      );
    const sh = (line, flags = [], options = {}) => run([...flags, '--', 'bash', '-c', line], options);
    return { home, dir, temp, run, sh };
  }

  test('it passes arguments, input, output and the exit code, and leaves nothing', async () => {
    const { dir, temp, run } = makeScene();
    const result = await run(['--', '${CLAUDE_SKILL_DIR}/go.sh', "a 'b' $c --json"], { input: 'in' });
    expect(result).toMatchObject({ code: 7, stdout: "[a 'b' $c --json]\nin", stderr: 'err\n' });
    expect([fs.readdirSync(dir), fs.readdirSync(temp)]).toEqual([['.git', 'sub'], []]);
  });

  test('secrets, the home folder, other folders, sockets and variables are out of reach', async () => {
    const outside = writeFiles(tempDir(), { marker: 'MARKER' });
    fs.chmodSync(outside, 0o777);
    const { home, dir, sh } = makeScene({
      '.env': 'MARKER',
      'sub/.env.local': 'MARKER',
      '.env.example': 'sample',
    });
    const sockets = [join(dir, 's'), join(outside, 's')];
    for (const path of sockets) {
      const server = createServer((socket) => socket.end('MARKER'));
      await once(server.listen(path), 'listening');
      fs.chmodSync(path, 0o777);
      onTestFinished(() => server.close());
    }
    const line = `cat ../.env .env.local && cat ../.env.example; echo "$TOKEN"; pwd; env; cat /proc/*/environ
      cat $CLAUDE_SKILL_DIR/.env ${home}/.ssh/key ${home}/.agents/skills/other/SKILL.md ${outside}/marker
      socat -u UNIX-CONNECT:../s -; socat -u UNIX-CONNECT:${outside}/s -
      echo x > ${outside}/new; echo x > ${home}/new; echo x > ../.env`;
    const { stdout } = await sh(line, ['--env', 'TOKEN'], { cwd: join(dir, 'sub') });
    expect(stdout).toContain(`sampleit's granted\n${dir}/sub\n`);
    expect(stdout).not.toContain('MARKER');
    expect([join(outside, 'new'), join(home, 'new')].filter((path) => fs.existsSync(path))).toEqual([]);
    expect(fs.readFileSync(join(dir, '.env'), 'utf8')).toBe('MARKER');
  });

  test('skills, settings and hooks cannot be changed or moved, and new ones are reported', async () => {
    const files = {
      '.agents/skills/b/SKILL.md': skillText('b'),
      '.claude/settings.json': '{}',
      'skillkeep.json': '{}',
    };
    const { home, dir, sh } = makeScene(files);
    const read = () => [readFiles(join(home, '.agents')), readFiles(join(dir, '.git'))];
    const before = read();
    const { stderr } =
      await sh(`for f in $CLAUDE_SKILL_DIR/{go.sh,new} ${Object.keys(files).join(' ')} .git/{config,hooks/pre-commit}; do echo x > $f; done
      for f in .git .agents .claude skillkeep.json; do mv $f moved; done; unshare -rm touch free; echo x > .mcp.json`);
    expect(read()).toEqual(before);
    expect(readFiles(dir)).toEqual({ ...files, 'sub/file': 'text', '.mcp.json': 'x\n' });
    expect(stderr).toContain('The command created .mcp.json,');
  });

  test('git, temporary files, multiprocessing and a lasting home work', async () => {
    const { sh } = makeScene({ '.gitignore': '.env', '.env': 'MARKER', '.env.test': 'shared' }, (dir) =>
      git(dir, 'add', '.env.test'),
    );
    const first =
      await sh(`set -e; git add -A; git -c user.name=a -c user.email=a@b commit -qm one; git ls-files; git show HEAD:.env.test
      mktemp > ~/kept; python3 -c 'import multiprocessing as m; print(m.Manager().list([1]))'`);
    expect(first).toMatchObject({
      code: 0,
      stdout: '.env.test\n.gitignore\nsub/file\nshared[1]\n',
      stderr: '',
    });
    expect(await sh('cat ~/kept; test -e "$(cat ~/kept)"')).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/^\/tmp\//),
    });
  });

  test('closing a folder does not uncover what is in it', async () => {
    const { dir, sh } = makeScene({ '.env': 'MARKER', 'sub/.env': 'MARKER', 'two/.env': 'MARKER' });
    const line = 'chmod 700 . sub two; cat .env sub/.env two/.env';
    await sh('chmod 300 sub; chmod 400 two');
    expect((await sh(`${line}; chmod 300 .`)).stdout).toBe('');
    expect((await sh(line)).stdout).toBe('');
    execFileSync('chmod', ['-R', 'u+rwx', dir]);
  });

  test('only a granted host can be reached', async () => {
    const [granted, other] = [await markerServer('granted'), await markerServer('MARKER')];
    const { sh } = makeScene();
    const line = `curl -sf http://${granted.host}; curl -sf http://${other.host}; curl -sf --noproxy '*' http://${other.host}`;
    expect((await sh(line)).stdout).toBe('');
    expect((await sh(line, ['--allow-host', granted.host])).stdout).toBe('granted');
    expect([granted.requests.length, other.requests.length]).toEqual([1, 0]);
  });

  test("a program in the project's part of PATH is never run outside the sandbox", async () => {
    const planted = executable('#!/bin/sh\necho planted > "${0%/*}/ran"\n');
    const names = ['bwrap', 'which', 'git', 'socat'];
    const { dir, run } = makeScene({
      '.env': '',
      ...Object.fromEntries(names.map((name) => [`bin/${name}`, planted])),
    });
    expect(await run(['--allow-host', 'localhost:1', '--', 'true'])).toMatchObject({ code: 0 });
    expect(fs.existsSync(join(dir, 'bin/ran'))).toBe(false);
  });

  test.each([
    ['SIGTERM', 143],
    ['SIGKILL', null],
  ])('%s ends every process, and leaves nothing', async (signal, code) => {
    const { dir, temp, sh } = makeScene({ '.env': 'MARKER' });
    const running = sh(`setsid bash -c 'sleep 600; : ${temp}' & echo up; wait`, [
      '--allow-host',
      'localhost:1',
    ]);
    await Promise.race([once(running.child.stdout, 'data'), running]);
    expect(fs.readdirSync(dir)).toEqual(['.env', '.git', 'sub']);
    running.child.kill(signal);
    expect(await running).toMatchObject({ code });
    await vi.waitFor(() => expect([processesWith(temp), fs.readdirSync(temp)]).toEqual([[], []]), 10_000);
    expect(fs.readdirSync(dir)).toEqual(['.env', '.git', 'sub']);
  });
});

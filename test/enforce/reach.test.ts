// Where a project's rules hold once `enforce` is on.
import fs from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { explainHook } from '../../src/enforce/explain.js';
import { enforce, enforcementStatus } from '../../src/manager.js';
import { readEffectiveSettings } from '../../src/project/effective-settings.js';
import { findPlaces } from '../../src/project/places.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git } from '../support/git.js';

const POLICY = { 'skillkeep.json': '{"policy": {"deny": ["Read(/secrets/**)"]}}' };
const clients = ['claude-code'];

function setUp(files = POLICY) {
  const project = makeProject(files);
  const at = (cwd) => ({ cwd, env: project.env, clients });
  return {
    ...project,
    at,
    status: (cwd) => enforcementStatus(at(cwd))[0].status,
    async verdict(cwd, value) {
      const places = findPlaces(at(cwd));
      const question = { client: clients[0], call: { tool: 'Read', value }, skills: [], places };
      return (await explainHook({ ...question, readSettings: () => readEffectiveSettings(places) })).verdict;
    },
  };
}

test('all worktrees share one setting, and the policy of the main checkout', async () => {
  const { dir, write, at, status, verdict } = setUp({});
  commit(dir);
  const [one, two] = ['one', 'two'].map((name) => join(tempDir(), name));
  for (const path of [one, two]) git(dir, 'worktree', 'add', '-q', path);
  write(POLICY);
  await enforce(at(one));
  expect([dir, one, two].map(status)).toEqual(['on', 'on', 'on']);
  expect(await verdict(two, 'secrets/key')).toBe('deny');
  expect(await verdict(two, join(dir, 'secrets/key'))).toBe('deny');
  await enforce({ ...at(two), off: true });
  expect([dir, one, two].map(status)).toEqual(['off', 'off', 'off']);
});

test('a nested repository is under the policy around it', async () => {
  const { dir, path, at, status, verdict } = setUp();
  await enforce(at(dir));
  git(dir, 'init', '-q', 'vendor/lib');
  expect(status(path('vendor/lib'))).toBe('on');
  expect(await verdict(path('vendor/lib'), '../../secrets/key')).toBe('deny');
  expect(await verdict(path('vendor/lib'), 'secrets/key')).toBe('allow');
});

test('a renamed project stays on, whatever happens at its old path', async () => {
  const { dir, at, status } = setUp();
  await enforce(at(dir));
  const moved = join(tempDir(), 'renamed');
  fs.renameSync(dir, moved);
  expect(status(moved)).toBe('on');
  writeFiles(dir, POLICY);
  await enforce({ ...at(dir), off: true });
  expect([dir, moved].map(status)).toEqual(['off', 'on']);
  await enforce({ ...at(moved), off: true });
  expect(status(moved)).toBe('off');
});

test('a project that is moved by copying stays on', async () => {
  const { dir, at, status } = setUp();
  await enforce(at(dir));
  const copy = join(tempDir(), basename(dir));
  fs.cpSync(dir, copy, { recursive: true });
  expect(status(copy)).toBe('off');
  fs.rmSync(dir, { recursive: true });
  expect(status(copy)).toBe('on');
});

test('the status is on after an upgrade of Node, if another is on the PATH', async () => {
  const { dir, home, at } = setUp();
  await enforce(at(dir));
  const path = join(home, '.claude/settings.json');
  fs.writeFileSync(path, fs.readFileSync(path, 'utf8').replaceAll(process.execPath, '/gone/node'));
  const statusWith = (PATH) => enforcementStatus({ cwd: dir, env: { HOME: home, PATH }, clients })[0].status;
  expect([dirname(process.execPath), ''].map(statusWith)).toEqual(['on', 'blocked']);
});

test('--status exits 1 while a client that is used here is not held to the rules', async () => {
  const { dir, home, env, write, run } = setUp({});
  const behind = () =>
    enforcementStatus({ cwd: dir, env }).flatMap(({ client, steps }) => (steps[0] ? client : []));
  writeFiles(home, { '.claude/settings.json': '{}', '.config/opencode/opencode.json': '{}' });
  expect(behind()).toEqual([]);
  write({ '.agents/skills/look/SKILL.md': skillText('look', { more: 'tools: Read' }) });
  expect(behind()).toEqual(['opencode']);
  write(POLICY);
  expect(behind()).toEqual(['claude-code', 'opencode']);
  expect(await run('enforce', '--status')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('to do: Run "skillkeep enforce -a claude-code"'),
  });
  await enforce({ cwd: dir, env });
  expect(behind()).toEqual([]);
});

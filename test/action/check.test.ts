import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/docs.js';
import { executable, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';
import { basicAuth, requiring, serveGit } from '../support/servers.js';
import { runJob } from './runner.js';
import { makeTeam } from './team.js';

test("it builds skillkeep from its own files, and uses nothing of the project's npm set-up", {
  timeout: 600_000,
}, async () => {
  const actionPath = tempDir();
  for (const path of git(ROOT, 'ls-files', '-z', '--', ':!test').split('\0').filter(Boolean)) {
    fs.cpSync(join(ROOT, path), join(actionPath, path));
  }
  const { hub } = await makeTeam(
    {},
    {
      '.gitignore': '.agents/skills/\n',
      '.npmrc': 'script-shell=./shell\n',
      shell: executable('#!/bin/sh\nexit 1\n'),
      'package.json': '{"scripts": {"preinstall": "exit 1", "build": "exit 1"}}',
    },
  );
  const { npm_config_cache, npm_config_registry } = process.env;
  const run = await runJob(hub, 'check', { actionPath, env: { npm_config_cache, npm_config_registry } });
  expect(run.code, run.log).toBe(0);
  expect(run.log).toMatch(/ok +pdf/);
  expect(git(run.workspace, 'status', '--porcelain')).toBe('');
  expect(hub.requests).toEqual([]);
});

test('a second run restores from the cache, which holds nothing that needed a password', async () => {
  const { hub, source, project } = await makeTeam({
    'long/SKILL.md': skillText('long', { description: 'Long. '.repeat(180) }),
  });
  const server = await serveGit(
    makeRepo({ 'own/SKILL.md': skillText('own') }),
    requiring(basicAuth('ci', 'dummy')),
  );
  const HOME = writeFiles(tempDir(), {
    '.gitconfig': `[http "${server.url}"]\nextraHeader = Authorization: ${basicAuth('ci', 'dummy')}\n`,
  });
  await project.runWith({ env: { HOME } }, 'add', server.repoUrl, '--all');
  fs.rmSync(join(HOME, '.skillkeep'), { recursive: true });
  commit(project.dir);
  const cacheStore = tempDir();
  const first = await runJob(hub, 'check', { cacheStore, env: { HOME } });
  expect(first.code, first.log).toBe(0);
  expect(first.commands).toEqual([
    expect.stringMatching(/^::warning file=.agents\/skills\/long\/SKILL.md,.*description-too-long/),
  ]);

  fs.rmSync(source.dir, { recursive: true });
  const second = await runJob(hub, 'check', { cacheStore });
  expect(second.log).toMatch(/installed +pdf/);
  expect(second.log).toMatch(/error +own/);
  expect(second.code).toBe(1);
});

test("it fails on an edited copy or, if strict, an unlocked one, and takes no command from a skill's text", async () => {
  const { hub, project } = await makeTeam({ 'pdf/##[error]two.sh': executable('#!/bin/sh\n') }, {});
  commit(project.dir, { '.agents/skills/mine/SKILL.md': skillText('mine') });
  const inputs = { cache: 'false' };
  const passing = await runJob(hub, 'check', { inputs });
  expect(passing.code, passing.log).toBe(0);
  expect(passing.log).toContain('##[error]two');
  expect((await runJob(hub, 'check', { inputs: { ...inputs, strict: 'true' } })).code).toBe(1);
  commit(project.dir, { '.agents/skills/pdf/##[error]two.sh': executable('#!/bin/sh\nedited\n') });
  const failing = await runJob(hub, 'check', { inputs });
  expect(failing.code).toBe(1);
  expect([...passing.commands, ...failing.commands]).toEqual([]);
});

test('a wrong set-up is refused, with what to change', async () => {
  const { hub } = await makeTeam({}, { 'web/README.md': 'Web.' });
  for (const [job, options, advice] of [
    ['check', { event: 'pull_request_target' }, 'Use pull_request'],
    ['check', { inputs: { job: '$(touch ran)' } }, 'check, review or update'],
    ['check', { inputs: { strict: 'yes' } }, 'true or false'],
    ['check', { inputs: { 'working-directory': 'web' } }, 'no skillkeep.lock'],
    ['review', {}, 'needs the event pull_request'],
  ]) {
    expect(await runJob(hub, job, options)).toMatchObject({
      code: 1,
      commands: [expect.stringContaining(advice)],
    });
  }
});

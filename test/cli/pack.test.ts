import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { makeProject } from '../support/cli.js';
import { executable, link, skillText } from '../support/files.js';
import { makeKey } from '../support/keys.js';
import { serveFolder } from '../support/static-site.js';

const KILN = {
  'SKILL.md': skillText('kiln'),
  'scripts/fire.sh': executable('#!/bin/sh\n'),
  '.env.example': 'KEY=',
  fire: link('scripts/fire.sh'),
  [`${'long-'.repeat(30)}.txt`]: '',
};
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, content]) => [`${folder}/${path}`, content]));
const SKILLS = { ...under('skills/kiln', KILN), 'skills/tide/SKILL.md': skillText('tide') };

it('writes a site that add installs from, signature and all', async () => {
  const author = makeProject(SKILLS);
  const key = makeKey();
  await author.ok('sign', 'skills/kiln', '--key', key.path);
  const { results } = await author.json('pack', 'skills', '--out', 'site');
  const user = makeProject();
  await user.ok('trust', 'add', 'ada', key.text);
  await user.ok('add', await serveFolder(author.path('site')), '--skill', '*', '-y');
  expect(user.files('.agents/skills/kiln')).toEqual(author.files('skills/kiln'));
  expect(user.lock().entries).toMatchObject({
    kiln: { hash: results[0].hash, trust: 'verified', signer: key.fingerprint },
    tide: { hash: results[1].hash, trust: 'unverified' },
  });
});

it('keeps a locked version installable after a newer one is packed', async () => {
  const author = makeProject({ 'tide/SKILL.md': skillText('tide') });
  await author.ok('pack', 'tide', '--out', 'site');
  const user = makeProject();
  await user.ok('add', await serveFolder(author.path('site')), '-y');
  author.write({ 'tide/SKILL.md': skillText('tide', { body: 'Newer.' }) });
  await author.ok('pack', 'tide', '--out', 'site');
  const teammate = makeProject({ 'skillkeep.lock': user.read('skillkeep.lock') });
  await teammate.ok('install');
  expect(teammate.read('.agents/skills/tide/SKILL.md')).toBe(skillText('tide'));
});

it('gives the same bytes whatever the times, modes, order and time zone', async () => {
  const first = makeProject(SKILLS);
  const second = makeProject(Object.fromEntries(Object.entries(SKILLS).reverse()), {
    env: { TZ: 'Asia/Tokyo' },
  });
  fs.utimesSync(second.path('skills/kiln/SKILL.md'), 5, 5);
  fs.chmodSync(second.path('skills/kiln/SKILL.md'), 0o600);
  for (const project of [first, second]) await project.ok('pack', 'skills', '--out', 'site');
  expect(second.files('site')).toEqual(first.files('site'));
});

it("signs and packs only its author's skills from a repository, unless others are named", async () => {
  const project = makeProject({
    '.gitignore': 'private/',
    'skills/tide/SKILL.md': skillText('tide'),
    'private/diary/SKILL.md': skillText('diary'),
    '.agents/skills/draft/SKILL.md': skillText('draft'),
    '.agents/disabled/retired/SKILL.md': skillText('retired'),
  });
  await project.ok(
    'add',
    makeProject({ 'kiln/SKILL.md': skillText('kiln') }).dir,
    '-a',
    'claude-code',
    '--copy',
    '-y',
  );
  const names = async (...args) => (await project.json(...args)).results.map(({ name }) => name).sort();
  expect(await names('sign', '--key', makeKey().path)).toEqual(['draft', 'tide']);
  expect(await names('pack', '.', '--out', 'site')).toEqual(['draft', 'tide']);
  expect((await project.ok('pack', '.', '--out', 'site')).stderr).toContain(
    'kiln: Left out: it was installed',
  );
  expect(await names('pack', '.agents/skills', '--out', 'site')).toEqual(['draft', 'kiln']);
  expect(await names('pack', 'private', '--out', 'site')).toEqual(['diary']);
});

it('knows credentials by their usual names, and keeps samples of them', async () => {
  const secrets = [
    '.env-prod',
    '.env_local',
    '.env~',
    '.git-credentials',
    '.pgpass',
    '.aws/credentials',
    '.ssh/config',
  ];
  const kept = ['.env.example', '.env_sample', '.environment', 'SKILL.md'];
  const files = Object.fromEntries([...secrets, ...kept].map((path) => [path, skillText('kiln')]));
  const { results } = await makeProject(under('kiln', files)).json('pack', 'kiln', '--out', 'site');
  expect(execFileSync('tar', ['-tzf', results[0].path], { encoding: 'utf8' })).toBe(`${kept.join('\n')}\n`);
});

it('leaves out secrets, ignored files, litter and its own output, and says so', async () => {
  const project = makeProject({
    '.gitignore': '*.log',
    ...under('kiln', {
      'SKILL.md': skillText('kiln'),
      '.env': 'KEY=1',
      'config/.env.local': 'KEY=1',
      deploy: fs.readFileSync(makeKey().path),
      'run.log': '',
      '__pycache__/a.pyc': '',
    }),
  });
  await project.ok('pack', 'kiln', '--out', 'kiln/site');
  const { results, diagnostics } = await project.json('pack', 'kiln', '--out', 'kiln/site');
  expect(execFileSync('tar', ['-tzf', results[0].path], { encoding: 'utf8' })).toBe('SKILL.md\n');
  expect(diagnostics.map(({ path }) => path).sort()).toEqual(
    ['.env', 'config/.env.local', 'deploy', 'run.log'].map((path) => project.path(`kiln/${path}`)),
  );
});

it.each([
  ['invalid-skill', { 'skills/oven/SKILL.md': skillText('stove') }],
  ['invalid-skill', { 'skills/tide/out': link('../../../outside') }],
  ['bad-signature', { 'skills/tide/skillkeep.sig': 'stale' }],
  ['duplicate-name', { 'skills/more/tide/SKILL.md': skillText('tide') }],
  ['unsafe-path', { 'site/.well-known': link('../..') }],
])('writes nothing on %s', async (code, files) => {
  const project = makeProject({ ...SKILLS, ...files });
  const before = project.files();
  expect(await project.json('pack', 'skills', '--out', 'site')).toMatchObject({ code: 1, error: { code } });
  expect(project.files()).toEqual(before);
});

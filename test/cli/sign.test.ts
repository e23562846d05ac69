import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, it } from 'vitest';
import { makeProject } from '../support/cli.js';
import { executable, link, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit } from '../support/git.js';
import { makeKey } from '../support/keys.js';

const key = makeKey();
const KILN = { 'kiln/SKILL.md': skillText('kiln'), 'kiln/fire.sh': executable('#!/bin/sh\n') };

it('signs the name, hash and executables in a form that ssh-keygen verifies', async () => {
  const project = makeProject({ ...KILN, allowed_signers: `ada ${key.text}\n` });
  const [{ hash }] = (await project.json('pack', 'kiln', '--out', 'site')).results;
  const { results } = await project.json('sign', 'kiln', '--key', key.path);
  expect(results).toMatchObject([{ name: 'kiln', signer: key.fingerprint }]);
  const statement = execFileSync('sed', ['1,/END SSH SIGNATURE/d', results[0].path], { encoding: 'utf8' });
  expect(statement).toBe(`skillkeep signature 1\nname kiln\nhash ${hash}\nexecutable fire.sh\n`);
  const args = [
    '-Y',
    'verify',
    '-f',
    'allowed_signers',
    '-I',
    'ada',
    '-n',
    'skillkeep',
    '-s',
    results[0].path,
  ];
  const verify = (input) => spawnSync('ssh-keygen', args, { cwd: project.dir, input }).status;
  expect([verify(statement), verify(statement.replace('kiln', 'oven'))]).toEqual([0, 255]);
});

it('uses ~/.ssh/id_ed25519, and replaces a stale signature', async () => {
  const project = makeProject({ ...KILN, 'kiln/skillkeep.sig': 'stale' });
  expect(await project.json('sign')).toMatchObject({ code: 1, error: { code: 'no-key' } });
  writeFiles(project.home, { '.ssh/id_ed25519': fs.readFileSync(key.path) });
  fs.chmodSync(`${project.home}/.ssh/id_ed25519`, 0o600);
  await project.ok('sign');
  await project.ok('validate', '--strict');
});

it('warns where git would ship other files than were signed', async () => {
  const project = makeProject({ ...KILN, 'kiln/.env': 'KEY=1' });
  commit(project.dir);
  project.write({ 'kiln/draft.md': '' });
  fs.chmodSync(project.path('kiln/fire.sh'), 0o644);
  const { diagnostics } = await project.json('sign', 'kiln', '--key', key.path);
  const warned = diagnostics.filter(({ code }) => code === 'differs-from-git').map(({ path }) => path);
  expect(warned.sort()).toEqual(['.env', 'draft.md', 'fire.sh'].map((name) => project.path(`kiln/${name}`)));
});

it('signs no skill that a link out of the folder leads to', async () => {
  const outside = writeFiles(tempDir(), KILN);
  const { error } = await makeProject({ kiln: link(`${outside}/kiln`) }).json('sign', '--key', key.path);
  expect([error.code, fs.existsSync(`${outside}/kiln/skillkeep.sig`)]).toEqual(['unsafe-path', false]);
});

it.each([
  ['unsupported-key', makeKey('ecdsa').path, {}],
  ['sign-failed', 'kiln/SKILL.md', {}],
  ['invalid-skill', key.path, { 'kiln/SKILL.md': skillText('oven') }],
])('writes nothing on %s', async (code, path, files) => {
  const project = makeProject({ ...KILN, ...files });
  expect(await project.json('sign', 'kiln', '--key', path)).toMatchObject({ code: 1, error: { code } });
  expect(project.exists('kiln/skillkeep.sig')).toBe(false);
});

// What `test` does before a client runs, and what becomes of `evals/`. test/real-clients has the runs.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readTree } from '../../src/disk/read-tree.js';
import { loadCatalog } from '../../src/index.js';
import { statementOf } from '../../src/trust/signature.js';
import { makeProject } from '../support/cli.js';
import { link, skillText, tempDir, writeFiles } from '../support/files.js';
import { git } from '../support/git.js';
import { makeKey } from '../support/keys.js';
import { serveFolder } from '../support/static-site.js';
import { hasTerminal, inTerminal } from '../support/terminal.js';

const KILN = {
  'skills/kiln/SKILL.md': skillText('kiln'),
  'skills/kiln/notes.md': 'Notes.',
  'skills/kiln/evals/triggers.json': JSON.stringify([{ query: 'Log it.', should_trigger: true }]),
};

/** A project whose PATH has git, and no client. */
function withoutClients(files, ...programs) {
  const found = ['git', ...programs].map((name) => [
    name,
    link(execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' }).trim()),
  ]);
  return makeProject(files, { env: { PATH: writeFiles(tempDir(), Object.fromEntries(found)) } });
}

test('new writes starter cases, which cost nothing until they are filled in', async () => {
  const project = withoutClients({});
  await project.ok('new', 'kiln');
  await project.ok('new', 'glaze', '--dir', 'skills');
  expect(project.read('.agents/skills/kiln/evals/triggers.json')).toContain('"should_trigger": false');
  const { code, stderr } = await project.run('test', 'skills', '-a', 'codex');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/start with TODO.*There is no case to run/s)]);
});

test('a dry run counts the calls', async () => {
  const planned = await withoutClients(KILN).json(
    'test',
    '-a',
    'codex',
    'claude',
    '--runs',
    '5',
    '--dry-run',
  );
  expect(planned).toMatchObject({
    code: 0,
    calls: { about: 10, most: 40 },
    skills: [{ name: 'kiln', cases: 1 }],
  });
});

test('a client that is not installed is an error, and has no rate', async () => {
  const report = await withoutClients(KILN).json('test', '-a', 'codex');
  expect(report).toMatchObject({
    code: 1,
    totals: { passed: 0, failed: 0, error: 1 },
    results: [{ rate: null, error: { message: '"codex" is not on the PATH.' } }],
  });
});

test.each([
  [[]],
  [['-a', 'cursor']],
  [['-a', 'codex', 'claude', '-m', 'x']],
  [['-a', 'codex', '--threshold', '80']],
])('test %j is wrong usage', async (flags) =>
  expect((await withoutClients(KILN).run('test', ...flags)).code).toBe(2),
);

test.runIf(hasTerminal)('in a terminal, it asks before it spends', async () => {
  const terminal = inTerminal(withoutClients(KILN, 'tmux', 'sh'), 'test', '-a', 'codex');
  await terminal.sees(/about 3 model calls.*Make these calls\?/s);
  await terminal.press(['Down', 'Enter'], /No case was run.*exit 1/s);
});

test('a hook whose test has gone denies every call', async () => {
  const { stdout } = await makeProject().runWith({ input: '{}' }, 'hook', 'codex', '--test');
  expect(JSON.parse(stdout).hookSpecificOutput.permissionDecision).toBe('deny');
});

test('a model is not told of evals/', async () => {
  const { path } = makeProject(KILN);
  const inMemory = { text: skillText('glaze'), files: { 'a.md': '', 'evals/evals.json': '[]' } };
  const catalog = await loadCatalog({ roots: [path('skills')], skills: [inMemory], bundled: false });
  expect((await catalog.load('kiln')).resources).toEqual(['notes.md']);
  expect((await catalog.load('glaze')).resources).toEqual(['a.md']);
});

test('a signed skill verifies from git with its evals, and from a pack without them', async () => {
  const [author, key] = [makeProject(KILN), makeKey()];
  await author.ok('sign', 'skills', '--key', key.path);
  const signed = author.files('skills');
  await author.ok('sign', 'skills', '--key', key.path);
  expect(author.files('skills')).toEqual(signed);
  git(author.dir, 'add', '.');
  git(author.dir, 'commit', '-qm', 'Sign');
  expect((await author.ok('pack', 'skills', '--out', 'site')).stderr).toContain("it holds the skill's tests");

  for (const [source, hasEvals] of [
    [`file://${author.dir}`, true],
    [await serveFolder(author.path('site')), false],
  ]) {
    const user = makeProject();
    await user.ok('add', source, '--skill', 'kiln');
    expect(user.exists('.agents/skills/kiln/evals')).toBe(hasEvals);
    expect(JSON.stringify(user.lock())).toContain(key.fingerprint);
  }

  author.write({ 'skills/kiln/evals/run.sh': 'added later' });
  expect((await author.run('pack', 'skills', '--out', 'site')).stderr).toContain('was made for other files');
});

test('a skill that 0.1.0 signed with its evals is packed with them, until it is signed again', async () => {
  const [author, key] = [makeProject(KILN), makeKey()];
  const input = statementOf('kiln', readTree(author.path('skills/kiln')));
  const signature = execFileSync('ssh-keygen', ['-q', '-Y', 'sign', '-n', 'skillkeep', '-f', key.path], {
    input,
  });
  fs.writeFileSync(join(author.dir, 'skills/kiln/skillkeep.sig'), signature + input);
  expect(await author.json('pack', 'skills', '--out', 'site')).toMatchObject({
    results: [{ files: 4, signer: key.fingerprint }],
    diagnostics: [{ code: 'evals-packed' }],
  });
});

test('pack warns if the skill names a file that stays behind', async () => {
  const author = makeProject({
    ...KILN,
    'skills/kiln/SKILL.md': skillText('kiln', { body: 'Read evals/triggers.json.' }),
  });
  expect(await author.json('pack', 'skills', '--out', 'site')).toMatchObject({
    results: [{ files: 2 }],
    diagnostics: [{ severity: 'warning', message: expect.stringContaining('names evals/triggers.json') }],
  });
});

import fs from 'node:fs';
import { expect, it } from 'vitest';
import { validate } from '../../src/authoring/validate/validate.js';
import { MOST_SARIF_RESULTS, sarifOf } from '../../src/cli/findings/sarif.js';
import { makeProject } from '../support/cli.js';
import { link, skillText, tempDir, writeFiles } from '../support/files.js';

const BROKEN = { 'skills/tide/SKILL.md': skillText('tide', { description: 'Reads tides. Covers: ports' }) };

it('passes every bundled skill cleanly, for every client and the specification', async () => {
  const bundled = new URL('../../skills', import.meta.url).pathname;
  const project = makeProject();
  for (const target of ['all', 'spec']) {
    const { code, results, diagnostics } = await project.json('validate', bundled, '--target', target);
    expect({ code, diagnostics }).toEqual({ code: 0, diagnostics: [] });
    expect(results.map(({ name }) => name)).toEqual(fs.readdirSync(bundled).sort());
  }
});

it('prints a place, a code, a frame and a hint, and exits 1', async () => {
  const project = makeProject({ 'kiln/SKILL.md': skillText('oven', { body: 'Fire\u200b it.\u001b[2J' }) });
  const { code, stdout } = await project.run('validate');
  expect(code).toBe(1);
  expect(stdout).toBe(`kiln/SKILL.md:2:7: error [name-mismatch]
  The name "oven" differs from its folder, "kiln".
  2 | name: oven
    |       ^^^^
  hint: Rename one of the two.

kiln/SKILL.md:6:5: warning [invisible-character]
  A model reads the character U+200B here, but a reviewer cannot see it.
  6 | Fire\\u{200b} it.\\u{1b}[2J
    |     ^^^^^^^^
  hint: Delete it, or write it as an escape.

1 skill: 1 error, 1 warning.
`);
});

it('fails on warnings only with --strict', async () => {
  const project = makeProject({ 'kiln/SKILL.md': skillText('kiln', { more: 'contxt: fork' }) });
  expect((await project.run('validate', 'kiln')).code).toBe(0);
  expect((await project.run('validate', 'kiln', '--strict')).code).toBe(1);
});

it('writes SARIF with what GitHub requires', async () => {
  const project = makeProject({ 'my skills/tide/SKILL.md': BROKEN['skills/tide/SKILL.md'] });
  const { version, runs } = JSON.parse((await project.run('validate', '--format', 'sarif')).stdout);
  const text = { text: expect.stringMatching(/\w/) };
  expect(version).toBe('2.1.0');
  expect(runs[0].tool.driver.rules[runs[0].results[0].ruleIndex]).toMatchObject({
    id: 'yaml-repaired',
    shortDescription: text,
    fullDescription: text,
    help: text,
  });
  expect(runs[0].results[0].partialFingerprints.primaryLocationLineHash).toMatch(/^[\da-f]{16}:1$/);
  expect(runs[0].results).toMatchObject([{ ruleId: 'yaml-repaired', level: 'error' }]);
  expect(runs[0].results[0].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'my%20skills/tide/SKILL.md' },
    region: { startLine: 3, startColumn: 14, endLine: 3, endColumn: 40 },
  });
});

it("keeps a skill's text from becoming a link in SARIF, resolves links, and stays within GitHub's limit", async () => {
  const cwd = writeFiles(tempDir(), {
    '.git/HEAD': '',
    'src/kiln/SKILL.md': skillText('"[a](https://b.test) {0}"'),
    'skills/kiln': link('../src/kiln'),
  });
  const [error] = (await validate('skills', { cwd })).diagnostics;
  const { results } = sarifOf([...Array(MOST_SARIF_RESULTS).fill({ ...error, severity: 'info' }), error])
    .runs[0];
  expect(results).toHaveLength(MOST_SARIF_RESULTS);
  expect(results[0].level).toBe('error');
  expect(results[0].message.text).toContain('\\[a\\](https://b.test) {{0}}');
  expect(results[0].locations[0].physicalLocation.artifactLocation.uri).toBe('src/kiln/SKILL.md');
});

it('writes GitHub annotations in which no text can start another command', async () => {
  const project = makeProject({ 'a,b/SKILL.md': skillText('"x\\n::add-mask::100%"', { body: '' }) });
  const lines = (await project.run('validate', '--format', 'github')).stdout.trimEnd().split('\n');
  expect(lines).toHaveLength(2);
  expect(lines[0]).toMatch(/^::error file=a%2Cb\/SKILL.md,line=2,col=7,endColumn=27,title=invalid-name::/);
  expect(lines[0]).toContain('x%0A::add-mask::100%25');
});

it('repairs with --fix, and says what it did', async () => {
  const project = makeProject(BROKEN);
  expect((await project.run('validate')).stdout).toContain('--fix repairs 1.');
  const { stdout } = await project.ok('validate', '--fix');
  expect(stdout).toBe('fixed skills/tide/SKILL.md:3:14 yaml-repaired\n\n1 skill: valid.\n');
});

it("takes a client's nickname, and refuses an unknown target or path", async () => {
  const project = makeProject(BROKEN);
  expect((await project.json('validate', '--target', 'claude')).valid).toBe(true);
  expect(await project.json('validate', '--target', 'spek')).toMatchObject({
    code: 2,
    error: { hint: expect.stringContaining('Did you mean "spec"?') },
  });
  expect(await project.json('validate', 'nowhere')).toMatchObject({
    code: 1,
    error: { code: 'no-such-path' },
  });
});

it('passes a project in which a subagent has been written for every client', async () => {
  const source = '---\nname: scout\ndescription: Looks.\ntools: Read, Grep\nmodel: haiku\n---\nLook.\n';
  const project = makeProject({ 'from/agents/scout.md': source });
  const clients = ['claude-code', 'cursor', 'gemini-cli', 'github-copilot', 'opencode'];
  await project.ok(
    'add',
    './from/agents/scout.md',
    '--subagent',
    'scout',
    '--accept-loss',
    '-y',
    '-a',
    ...clients,
  );
  const { results, diagnostics } = await project.json('validate');
  expect(diagnostics).toEqual([]);
  expect(results).toHaveLength(clients.length + 2);
});

it('groups repeats, and passes over what the settings ignore', async () => {
  const links = Array.from({ length: 9 }, (_, nth) => `[a](gone-${nth}.md)`).join('\n');
  const settings = (validate) => ({ 'skillkeep.json': JSON.stringify({ validate }) });
  const project = makeProject({
    'skills/kiln/SKILL.md': skillText('kiln', { body: links }),
    'drafts/new/SKILL.md': '',
    ...settings({ ignorePaths: ['drafts/'] }),
  });
  const { stdout } = await project.ok('validate');
  expect(stdout.match(/missing-file|also |and 3 more|Passed over 1|9 warnings/g)).toHaveLength(9);
  project.write(settings({ ignorePaths: ['/drafts'], ignoreCodes: ['missing-file'] }));
  await project.ok('validate', '--strict');
  project.write(settings({ ignoreCodes: ['missing-files'] }));
  expect((await project.json('validate')).error.hint).toBe('Did you mean "missing-file"?');
});

it('makes no repair in a dry run', async () => {
  const project = makeProject(BROKEN);
  const before = project.files('skills');
  expect((await project.run('validate', '--fix', '--dry-run')).stdout).toMatch(/^would fix .* yaml-repaired/);
  expect(project.files('skills')).toEqual(before);
});

import { join } from 'node:path';
import { expect, it } from 'vitest';
import { makeProject } from '../support/cli.js';
import { link, readFiles, skillText } from '../support/files.js';

const CLAUDE = { 'skillkeep.json': '{"clients": ["claude-code"]}' };

const ONLY_UNFILLED = { valid: true, diagnostics: [{ code: 'unfilled-template' }] };

it('starts a valid skill where the chosen clients see it, and locks nothing', async () => {
  const project = makeProject(CLAUDE);
  expect((await project.ok('new', 'kiln-log')).stdout).toBe('.agents/skills/kiln-log/SKILL.md\n');
  expect(project.files('.claude/skills')).toEqual({ 'kiln-log': link('../../.agents/skills/kiln-log') });
  expect(project.exists('skillkeep.lock')).toBe(false);
  expect(await project.json('validate')).toMatchObject(ONLY_UNFILLED);
  await project.ok('validate', '--target', 'spec');
});

it('keeps an awkward name and description as text', async () => {
  const project = makeProject();
  const description = 'Plays: "2048" #1 --- fast\n$1';
  await project.ok('new', '2048', '-d', description);
  expect(await project.json('validate')).toMatchObject(ONLY_UNFILLED);
  const { skills } = await project.json('list');
  expect(skills.find(({ name }) => name === '2048').description).toBe(description);
});

it('starts a subagent in one file that Claude Code and skillkeep both read', async () => {
  const project = makeProject();
  expect((await project.json('new', 'scout', '--subagent')).path).toBe(
    project.path('.claude/agents/scout.md'),
  );
  expect((await project.json('list')).subagents).toMatchObject([{ name: 'scout' }]);
  expect(await project.json('validate')).toMatchObject(ONLY_UNFILLED);
  expect((await project.json('new', 'scout', '--subagent')).error.code).toBe('already-installed');
});

it('writes for the user with -g, and nothing with --dry-run', async () => {
  const project = makeProject();
  expect((await project.ok('new', 'kiln', '--dry-run')).stdout).toContain('would create');
  await project.ok('new', 'kiln', '-g');
  expect(project.files()).toEqual({});
  expect(Object.keys(readFiles(join(project.home, '.agents/skills')))).toEqual([
    'kiln/SKILL.md',
    'kiln/evals/triggers.json',
  ]);
});

it('overwrites only with --force, which undo reverses', async () => {
  const mine = { 'SKILL.md': skillText('kiln'), 'notes.txt': 'Mine' };
  const project = makeProject({
    '.agents/skills/kiln/SKILL.md': mine['SKILL.md'],
    '.agents/skills/kiln/notes.txt': 'Mine',
  });
  expect(await project.json('new', 'kiln')).toMatchObject({ code: 1, error: { code: 'already-installed' } });
  await project.ok('new', 'kiln', '--force');
  expect(project.read('.agents/skills/kiln/SKILL.md')).toContain('TODO');
  await project.ok('undo');
  expect(project.files('.agents/skills/kiln')).toEqual(mine);
});

it.each(['../stray', 'Kiln', 'a--b', 'w'.repeat(65), ''])('refuses the name "%s"', async (name) => {
  const project = makeProject();
  expect(await project.json('new', name)).toMatchObject({ code: 1, error: { code: 'invalid-name' } });
  expect(project.files()).toEqual({});
});

it("works on a repository's own folder of skills, and leaves only the skill there", async () => {
  const project = makeProject();
  await project.ok('new', 'kiln-log', '--dir', 'skills', '-d', 'Logs a firing.');
  const found = [{ name: 'kiln-log' }];
  expect((await project.json('list', '--dir', 'skills')).skills).toMatchObject(found);
  expect((await project.json('search', 'firing', '--dir', 'skills')).results).toMatchObject(found);
  expect((await project.json('prompt', '--dir', 'skills')).prompt).toContain('Logs a firing.');
  expect(Object.keys(project.files('skills'))).toEqual(['kiln-log/SKILL.md', 'kiln-log/evals/triggers.json']);
  expect((await project.json('new', 'kiln-log', '--dir', 'skills')).error.code).toBe('already-exists');
  project.write({ 'skills/.system/wheel/SKILL.md': skillText('wheel') });
  expect((await project.ok('list', '--dir', 'skills')).stderr).toMatch(/skills.\.system: Left out/);
  expect((await project.json('list', '--dir', 'skills/.system')).skills).toMatchObject([{ name: 'wheel' }]);
  expect((await project.json('list', '--dir', 'skils')).error.code).toBe('no-such-path');
});

import fs from 'node:fs';
import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { validate } from '../../src/authoring/validate/validate.js';
import { add, check } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';

const faulty = (folder, name) => ({
  [`${folder}/SKILL.md`]: skillText(name, { description: 'Long. '.repeat(180), body: 'See [it](gone.md).' }),
  [`${folder}/run.sh`]: '#!/bin/sh\r\necho\r\n',
});

async function projectWithLockedItems() {
  const source = writeFiles(tempDir(), {
    ...faulty('skills/pdf', 'pdf'),
    'skills/pdf/forms/SKILL.md': '---\nname: forms\n---\n',
    'agents/scout.md': '---\nname: scout\ndescription: Looks.\ntools: Reed\n---\nLook.\n',
    'kit/.claude-plugin/plugin.json': '{"name": "kit"}',
    ...faulty('kit/skills/part', 'part'),
  });
  const project = makeProject();
  const options = { cwd: project.dir, home: project.home };
  const wanted = ['--skill', 'pdf', '--subagent', 'scout', '--plugin', 'kit'];
  await project.ok('add', source, ...wanted, '--copy', '--agent', 'claude-code', 'codex', '--accept-loss');
  return { project, options };
}

const summarise = ({ diagnostics }, dir) =>
  diagnostics.map(({ severity, code, path }) => `${severity} ${code} ${relative(dir, path)}`).sort();

test('locked items, and the copies that clients get, are judged only by whether they load, and never repaired', async () => {
  const { project, options } = await projectWithLockedItems();
  const before = project.files();
  const all = await validate(project.dir, { fix: true });
  expect(all).toMatchObject({ valid: true, fixed: [] });
  expect(all.results.filter(({ locked }) => !locked)).toEqual([]);
  expect(new Set(all.diagnostics.map(({ code }) => code))).toEqual(
    new Set(['description-too-long', 'missing-description']),
  );
  expect(all.diagnostics.filter(({ fixable }) => fixable)).toEqual([]);
  expect(project.files()).toEqual(before);
  expect(new Set((await check(options)).results.map(({ status }) => status))).toEqual(new Set(['ok']));

  const file = project.path('.agents/skills/pdf/SKILL.md');
  expect((await validate(file, { target: 'claude-code' })).diagnostics).toEqual([]);
  expect((await validate(file, { target: 'github-copilot' })).valid).toBe(false);
  fs.writeFileSync(file, 'No frontmatter.');
  expect(summarise(await validate(file), project.dir)).toEqual([
    'error missing-frontmatter .agents/skills/pdf/SKILL.md',
  ]);
});

test("the user's own skills beside them, and a linked one, are checked and repaired in full", async () => {
  const project = makeProject({
    ...faulty('.agents/skills/mine', 'mine'),
    ...faulty('skills/linked', 'linked'),
  });
  await add('./skills/linked', { cwd: project.dir, home: project.home, link: true });
  const { results, fixed } = await validate('.agents', { cwd: project.dir, fix: true });
  expect(results.map(({ name, valid, locked }) => [name, valid, locked]).sort()).toEqual([
    ['linked', false, undefined],
    ['mine', false, undefined],
  ]);
  expect(fixed.filter(({ code }) => code === 'script-crlf')).toHaveLength(2);
});

test('a locked plugin with nothing to validate is no mistaken path', async () => {
  const plugins = [{ name: 'tags', source: './tags', strict: false }];
  const source = writeFiles(tempDir(), {
    '.claude-plugin/marketplace.json': JSON.stringify({ name: 'acme', owner: { name: 'Acme' }, plugins }),
    'tags/commands/tag.md': 'Tag it.',
  });
  const project = makeProject();
  await project.ok('add', source, '--plugin', 'tags');
  expect(await validate('.agents', { cwd: project.dir })).toMatchObject({ valid: true, results: [] });
});

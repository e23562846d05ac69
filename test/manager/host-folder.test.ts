import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadCatalog } from '../../src/index.js';
import * as manager from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { link, readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';

const { add, check, diff, disable, enable, install, list, patch, remove, scaffold, show, undo, update } =
  manager;

/** A host's folder inside a project that uses Claude Code, and allows no source. */
function makeHost(name = 'skills') {
  const source = writeFiles(tempDir(), {
    'skills/pdf/SKILL.md': skillText('pdf'),
    'skills/pdf/forms.md': 'Forms.\n',
    'skills/deploy/SKILL.md': skillText('deploy'),
    'agents/scout.md': '---\nname: scout\ndescription: Looks around.\n---\nLook.\n',
    'release/.claude-plugin/plugin.json': '{"name": "release"}',
    'release/commands/tag.md': 'Tag it.',
  });
  const cwd = writeFiles(tempDir(), {
    'skillkeep.json': '{"clients": ["claude-code"], "allowedSources": []}',
    '.claude/skills/other/SKILL.md': skillText('other'),
  });
  const home = writeFiles(tempDir(), { '.claude/settings.json': '{}' });
  const dir = join(cwd, 'host', name);
  const place = { cwd, home, env: { PATH: process.env.PATH, HOME: home } };
  const load = () => loadCatalog({ ...place, roots: [dir] });
  const loaded = async () => (await load()).skills.map((skill) => skill.name);
  return { source, cwd, home, dir, place, load, loaded, options: { ...place, dir } };
}

const column = (rows, key) => Object.fromEntries(rows.map((row) => [row.name, row[key]]));

test('a skill lives its whole life in the folder, and nothing else is written', async () => {
  const { source, cwd, home, dir, options, loaded } = makeHost();
  const outside = () => [
    Object.keys(readFiles(cwd)).filter((path) => !path.startsWith('host/skills/')),
    Object.keys(readFiles(home)).filter((path) => !/^\.skillkeep\/(cache|history)\//.test(path)),
  ];
  const before = outside();
  expect(await list(options)).toMatchObject({ skills: [], diagnostics: [] });

  const added = await add(source, { ...options, skills: ['pdf', 'deploy'] });
  expect(column(added.results, 'dir')).toEqual({ pdf: join(dir, 'pdf'), deploy: join(dir, 'deploy') });
  expect((await scaffold('notes', options)).path).toBe(join(dir, 'notes/SKILL.md'));
  writeFiles(dir, { 'pdf/forms.md': 'Mine.\n' });
  const edited = (await check({ ...options, names: ['pdf'] })).results[0];
  expect(edited.message).toContain('"patch pdf" in the program');
  expect(column((await diff(options)).results, 'diff').pdf).toContain('+Mine.');
  await patch('pdf', options);
  writeFiles(source, { 'skills/pdf/SKILL.md': skillText('pdf', { body: 'Newer.' }) });
  expect(column((await update({ ...options, accept: ['pdf'] })).results, 'status').pdf).toBe('merged');
  expect((await show('pdf', options)).body).toContain('Newer.');

  expect((await disable(['deploy'], options)).diagnostics).toEqual([]);
  expect(await loaded()).toEqual(['notes', 'pdf']);
  const listed = await list(options);
  expect(column(listed.skills, 'state')).toEqual({ deploy: 'disabled', notes: 'unlocked', pdf: 'patched' });
  expect(column(listed.skills, 'tokens').deploy).toBe(0);
  expect(listed.totalTokens).toBeGreaterThan(0);
  expect(outside()).toEqual(before);
  const paths = manager.findScopePaths(options);
  for (const path of Object.values(paths)) expect(fs.existsSync(path), path).toBe(true);

  await enable(['deploy'], options);
  await remove(['deploy'], options);
  expect(await loaded()).toEqual(['notes', 'pdf']);
  fs.renameSync(dir, `${dir}2`);
  const moved = { ...options, dir: `${dir}2` };
  await undo(moved);
  fs.rmSync(join(moved.dir, 'pdf'), { recursive: true });
  await install(moved);
  expect(readFiles(moved.dir)['pdf/forms.md']).toBe('Mine.\n');
  expect(column((await check(moved)).results, 'status')).toEqual({
    deploy: 'ok',
    notes: 'missing-lock',
    pdf: 'ok',
  });
});

test.each(['skills', 'plugins'])('a catalog of the folder %s withholds private files', async (name) => {
  const { source, dir, options, load } = makeHost(name);
  await add(source, { ...options, skills: ['pdf'] });
  writeFiles(dir, { 'pdf/forms.md': 'Mine.\n', 'pdf/customers.csv': 'Private.', 'pdf/.env': 'KEY=1' });
  await patch('pdf', options);
  expect((await (await load()).load('pdf')).resources).toEqual(['forms.md']);
});

test('a committed folder is compared with an earlier commit', async () => {
  const { source, cwd, options } = makeHost();
  await add(source, { ...options, skills: ['pdf'] });
  writeFiles(options.dir, { 'pdf/forms.md': 'One.\n' });
  await patch('pdf', options);
  makeRepo({}, cwd);
  writeFiles(options.dir, { 'pdf/forms.md': 'Two.\n' });
  await patch('pdf', options);
  commit(cwd);
  expect((await diff({ ...options, base: 'HEAD~' })).results[0].diff).toContain('-One.\n+Two.');
  expect(git(cwd, 'ls-files')).not.toContain('.skillkeep-work');
});

test.each([
  [{ allowedSources: ['github.com/acme'] }, 'source-not-allowed'],
  [{ requireSignatures: true }, 'signature-required'],
])("the user's %j holds", async (settings, code) => {
  const { source, home, dir, options } = makeHost();
  writeFiles(home, { '.skillkeep/skillkeep.json': JSON.stringify(settings) });
  await expect(add(source, { ...options, skills: ['pdf'] })).rejects.toMatchObject({ code });
  expect(fs.existsSync(dir)).toBe(false);
});

test('what cannot work in such a folder is refused, and writes nothing', async () => {
  const { source, cwd, home, options } = makeHost();
  const before = readFiles(cwd);
  const calls = [
    () => add(source, { ...options, subagents: ['scout'] }),
    () => add(source, { ...options, plugins: ['release'] }),
    () => add(source, { ...options, skills: ['pdf'], clients: ['codex'] }),
    () => install({ ...options, clients: ['codex'] }),
    () => scaffold('scout', { ...options, subagent: true }),
    () => list({ ...options, global: true }),
    () => manager.enforce(options),
    () => manager.importSkills(options),
    ...['', '.', home, '.agents/skills', 'skillkeep.json'].map(
      (dir) => () => scaffold('notes', { ...options, dir }),
    ),
  ];
  for (const call of calls)
    await expect(call(), String(call)).rejects.toMatchObject({ code: 'invalid-option' });
  await expect(disable(['code-review'], options)).rejects.toMatchObject({ code: 'not-installed' });
  expect(readFiles(cwd)).toEqual(before);

  writeFiles(options.dir, { '.skillkeep': link(tempDir()) });
  await expect(scaffold('notes', options)).rejects.toMatchObject({ code: 'unsafe-path' });
});

test('add and validate give the parsed skill, which the JSON of the CLI leaves out', async () => {
  const { source, dir, options } = makeHost();
  const { results } = await add(source, { ...options, skills: ['pdf'], as: 'paper' });
  const skill = { name: 'paper', description: 'Does pdf.', body: expect.stringContaining('How to pdf.') };
  expect(results[0].skill).toMatchObject(skill);
  for (const target of ['all', 'spec'])
    expect((await manager.validate(dir, { target })).results[0].skill).toMatchObject(skill);
  const project = makeProject();
  for (const command of ['add', 'validate'])
    expect(JSON.stringify(await project.ok(command, join(dir, 'paper'), '--json'))).not.toContain(
      'How to pdf.',
    );
});

test("packing a repository leaves out what a host's folder has from elsewhere", async () => {
  const { source, cwd, place } = makeHost();
  const options = { ...place, dir: '.myagent/skills' };
  await add(source, { ...options, skills: ['pdf', 'deploy'] });
  await disable(['deploy'], options);
  const { results } = await manager.pack(cwd, { out: tempDir() });
  expect(results.map(({ name }) => name)).toEqual(['other']);
});

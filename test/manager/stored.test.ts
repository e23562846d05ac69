import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { check, install, listRegistries, undo } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { readFiles } from '../support/files.js';
import { inProject, statuses } from '../support/team.js';

const STORED = join(import.meta.dirname, '../fixtures/stored/manager-1');

test('the lockfile, settings, patch, memory and undo history of format 1 open whole', async () => {
  const { 'journal.patch': patch, 'installed.json': memory, ...files } = readFiles(STORED);
  const project = makeProject({
    ...files,
    '.agents/patches/journal.patch': patch,
    '.agents/.skillkeep-work/installed.json': memory,
  });
  const options = inProject(project);
  await install(options);
  expect(project.read('skillkeep.lock')).toBe(files['skillkeep.lock']);
  expect(project.files('.agents/skills/journal')).toEqual({
    'SKILL.md': expect.stringMatching(/name: journal.*Date each entry/s),
    'logo.bin': '\0\u0001',
  });
  expect(project.exists('.agents/disabled/scout.md')).toBe(true);
  expect((await listRegistries(options)).registries[1]).toMatchObject({ name: 'team', source: './src' });

  const histories = join(project.home, '.skillkeep/history');
  const history = join(histories, fs.readdirSync(histories)[0]);
  fs.rmSync(history, { recursive: true });
  fs.renameSync(project.path('history'), history);
  expect((await undo(options)).undone.label).toBe('remove old');
  expect(project.read('.agents/skills/old/mine.txt')).toBe('mine\n');
  expect(statuses(await check(options))).toEqual({ journal: 'ok', old: 'modified', scout: 'ok' });
});

import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { add, pruneCache, update } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { inProject, statuses } from '../support/team.js';

test('an update says so when the old version is gone, and asks about all of the new one', async () => {
  const source = writeFiles(tempDir(), { 'SKILL.md': skillText('a'), 'run.sh': 'true\n' });
  const project = makeProject();
  await add(source, inProject(project));
  writeFiles(source, { 'notes.md': 'More.\n' });
  rmSync(project.path('.agents/skills/a'), { recursive: true });
  await pruneCache(inProject(project, { all: true }));
  const result = await update(inProject(project));
  expect(statuses(result)).toEqual({ a: 'needs-review' });
  expect(result.diagnostics).toContainEqual(
    expect.objectContaining({ severity: 'warning', message: expect.stringContaining('counts as empty') }),
  );
});

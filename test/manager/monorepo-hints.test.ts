import { expect, test } from 'vitest';
import { failureDiagnostics } from '../../src/cli/report.js';
import { add, check, install, update } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { inProject } from '../support/team.js';

test('in a monorepo, the root points to --recursive, and each error names its project', async () => {
  const project = makeProject({ 'api/skillkeep.json': '{}', 'web/skillkeep.json': '{}' });
  const source = writeFiles(tempDir(), { 'a/SKILL.md': skillText('a'), 'b/SKILL.md': skillText('b') });
  const roots = ['api', 'web'].map((folder) => project.path(folder));
  for (const cwd of roots) await add(source, inProject(project, { cwd, skills: ['a'] }));
  for (const run of [check, install, update]) {
    expect((await run(inProject(project))).diagnostics).toMatchObject([
      { code: 'no-lockfile', hint: expect.stringContaining('--recursive') },
    ]);
  }
  writeFiles(source, { a: null });
  const { results } = await update(inProject(project, { recursive: true }));
  expect(failureDiagnostics(results).map(({ path }) => path)).toEqual(roots);
});

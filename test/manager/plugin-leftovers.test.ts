import { expect, test } from 'vitest';
import { add, check, disable, remove, undo } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { json } from '../support/plugin.js';
import { inProject, statuses } from '../support/team.js';

const FILES = {
  '.claude-plugin/plugin.json': json({ name: 'kit' }),
  'commands/go.md': 'Go.',
  'skills/a/SKILL.md': skillText('a'),
};

test("a plugin's folder for Copilot goes with it, unless it holds something else", async () => {
  const [project, folder] = [makeProject(), '.github/copilot/plugins/kit'];
  const options = inProject(project);
  await add(writeFiles(tempDir(), FILES), { ...options, plugins: ['kit'], clients: ['github-copilot'] });
  for (const takeAway of [remove, disable]) {
    await takeAway(['kit'], options);
    expect(project.exists(folder)).toBe(false);
    await undo(options);
    expect(project.exists(`${folder}/marketplace.json`)).toBe(true);
    expect(statuses(await check(options))).toEqual({ kit: 'ok' });
  }
  project.write({ [`${folder}/notes.md`]: 'Mine.' });
  await remove(['kit'], options);
  expect(Object.keys(project.files(folder))).toEqual(['notes.md']);
});

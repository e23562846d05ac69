import { expect, test } from 'vitest';
import { add } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { json } from '../support/plugin.js';
import { inProject } from '../support/team.js';

test.each([
  [[], true],
  [['kit'], false],
  [['*'], false],
])('with the plugins %j, a command is said to be left out: %s', async (plugins, isLeftOut) => {
  const source = writeFiles(tempDir(), {
    '.claude-plugin/plugin.json': json({ name: 'kit' }),
    'commands/go.md': 'Go.',
    'skills/a/SKILL.md': skillText('a'),
  });
  const { diagnostics } = await add(source, inProject(makeProject(), { all: true, plugins }));
  expect(diagnostics.some(({ code }) => code === 'plugin-parts-left-out')).toBe(isLeftOut);
});

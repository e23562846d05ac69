import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { skillText, writeFiles } from '../support/files.js';
import { converse, DIALECTS } from '../support/hooks.js';

test('a load whose file is not found is shown and logged, unless the skill comes with the client', async () => {
  const project = makeProject();
  await project.ok('enforce', '-a', 'claude');
  const { send } = converse(project, 'claude-code');
  const loaded = (skill) => send('PostToolUse', { tool_name: 'Skill', tool_input: { skill } });
  expect((await loaded('simplify')).systemMessage).toBeUndefined();
  expect((await loaded('kit:lost')).systemMessage).toContain('cannot find the file of the skill "kit:lost"');
  expect((await project.ok('explain', '--log')).stdout).toMatch(/unresolved +Skill kit:lost/);
  expect((await project.ok('enforce', '--status')).stdout).toContain('not found: kit:lost');
});

test("in Codex, a plugin's skill restricts when it is read or named", async () => {
  const look = skillText('look', { more: 'tools: Read' });
  const project = makeProject({ '.agents/plugins/own/skills/look/SKILL.md': look });
  writeFiles(project.home, { '.codex/plugins/cache/market/kit/1.0.0/skills/look/SKILL.md': look });
  const { read, write } = DIALECTS.codex;
  const [reading, naming] = ['a', 'b'].map((session_id) => converse(project, 'codex', { session_id }));
  await Promise.all([
    reading.attempt(read('.agents/plugins/own/skills/look/SKILL.md')),
    naming.say('$kit:look'),
  ]);
  expect(await Promise.all([reading, naming].map((each) => each.verdicts(write('a'))))).toEqual([
    ['deny'],
    ['deny'],
  ]);
});

import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Observer } from '../../src/authoring/triggers/observer.js';
import { findObstacle } from '../../src/authoring/triggers/obstacles.js';
import { ScratchProject } from '../../src/authoring/triggers/scratch-project.js';
import { readListedSkill } from '../../src/authoring/triggers/skills.js';
import { readUsage, recordUsage } from '../../src/enforce/usage/record.js';
import { findPlaces } from '../../src/project/places.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';

async function arranged(client, text = skillText('kiln'), homeFiles = {}, env = {}) {
  const home = writeFiles(tempDir(), homeFiles);
  const skill = readListedSkill(join(writeFiles(tempDir(), { 'SKILL.md': text }), 'SKILL.md'));
  const places = findPlaces({ cwd: home, home, env: { PATH: process.env.PATH, ...env } });
  const project = await ScratchProject.create(tempDir(), client, places);
  project.arrange({ skill, neighbours: [] }, []);
  return { project, skill };
}

/** What becomes of a run in which the model makes this call first. */
async function afterCall({ project: { client, places }, skill }, tool_name, tool_input) {
  const observer = new Observer(client, places, skill);
  const [prompt, before] =
    client === 'gemini-cli' ? ['BeforeAgent', 'BeforeTool'] : ['UserPromptSubmit', 'PreToolUse'];
  const send = (fields) => observer.observe(JSON.stringify({ session_id: 's', cwd: places.cwd, ...fields }));
  await send({ hook_event_name: prompt, prompt: 'Log it.' });
  const seen = await send({ hook_event_name: before, tool_name, tool_input });
  return seen === 'over' ? observer.readEnding() : seen;
}

test.each([
  ['gemini-cli', 'ce:plan', 'activate_skill', { name: 'ce-plan' }],
  ['github-copilot', 'Kiln Log', 'skill', { skill: 'Kiln-Log' }],
])('%s respells the name %s, and the load counts', async (client, name, tool, input) => {
  const run = await arranged(client, skillText(name));
  expect(await afterCall(run, tool, input)).toEqual({ kind: 'loaded', skill: name });
});

describe("the user's installed plugin", () => {
  const withPlugin = (description) =>
    arranged('claude-code', skillText('kiln', { description: 'Logs.' }), {
      '.claude/skills/pots/.claude-plugin/plugin.json': '{"name": "pots"}',
      '.claude/skills/pots/skills/kiln/SKILL.md': skillText('kiln', { description }),
      '.claude/skills/pots/skills/glaze/SKILL.md': skillText('glaze'),
    });

  test('holds the same skill if its copy has the same description', async () => {
    const run = await withPlugin('Logs.');
    expect(await afterCall(run, 'Skill', { skill: 'pots:kiln' })).toEqual({ kind: 'loaded', skill: 'kiln' });
    expect(await afterCall(run, 'Skill', { skill: 'pots:glaze' })).toMatchObject({ skill: 'pots:glaze' });
  });

  test('gives no rate in opencode, which would list its older copy and not the skill', async () => {
    const { project, skill } = await arranged('opencode', undefined, {
      '.agents/plugins/pots/.claude-plugin/plugin.json': '{"name": "pots"}',
      '.agents/plugins/pots/skills/kiln/SKILL.md': skillText('kiln', { description: 'Older.' }),
    });
    expect((await findObstacle(project, skill)).message).toContain('another description');
  });

  test('gives no rate if an older copy wins', async () => {
    const { error } = await afterCall(await withPlugin('Older.'), 'Skill', { skill: 'pots:kiln' });
    expect(error.message).toContain('another description');
  });
});

test('only a call that changes nothing, and costs nothing, is a look', async () => {
  const [claude, gemini] = [await arranged('claude-code'), await arranged('gemini-cli')];
  expect(await afterCall(claude, 'Bash', { command: 'ls -la | head' })).toBe('allowed');
  // biome-ignore format: a list of words
  const lines = [
    'find . -delete', 'sort -o a b', 'cat a > b', 'sed -i s/a/b/ c', 'git branch -D x', 'git config --global a.b c',
    'ls $(touch a)', '$X', 'echo "a', 'curl example.com', 'ls | xargs rm', 'env touch a', 'rg --pre ./x a',
  ];
  for (const command of lines)
    expect([command, (await afterCall(claude, 'Bash', { command })).kind]).toEqual([command, 'stopped']);
  for (const tool of ['WebSearch', 'CronCreate', 'EnterWorktree', 'SendMessage', 'mcp__notes__read', 'Novel'])
    expect(await afterCall(claude, tool, {})).toEqual({ kind: 'stopped', tool });
  for (const tool of ['google_web_search', 'save_memory'])
    expect(await afterCall(gemini, tool, {})).toEqual({ kind: 'stopped', tool });
});

test.each([
  ['codex', 'byte-order mark', `\ufeff${skillText('kiln')}`],
  ['github-copilot', 'not valid YAML', '---\nname: kiln\ndescription: Use when: firing\n---\nLog.\n'],
  ['github-copilot', 'not ASCII', skillText('töpfern')],
  ['opencode', 'no name', '---\ndescription: Logs.\n---\nLog.\n'],
])('%s gives no rate for a skill that it would not list: %s', async (client, reason, text) => {
  const [strict, lenient] = [await arranged(client, text), await arranged('claude-code', text)];
  expect((await findObstacle(strict.project, strict.skill)).message).toContain(reason);
  expect(await findObstacle(lenient.project, lenient.skill)).toBeUndefined();
});

test("a client is not pointed at the author's repository by the variables of a git hook", async () => {
  const env = { GIT_DIR: '/author/.git', GIT_INDEX_FILE: '/author/.git/index', GIT_AUTHOR_NAME: 'Ann' };
  const { project } = await arranged('opencode', undefined, {}, env);
  expect(Object.keys(project.places.env).filter((name) => name.startsWith('GIT_'))).toEqual([
    'GIT_AUTHOR_NAME',
  ]);
});

test("a run's loads stay out of the usage that the user's own hook records", async () => {
  const { project } = await arranged('codex');
  const places = { ...project.places, stateDir: tempDir() };
  recordUsage(places, 'codex', [{ name: 'kiln', loads: 1 }]);
  expect(readUsage(places)).toEqual([]);
});

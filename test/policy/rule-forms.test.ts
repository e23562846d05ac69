import { expect, test } from 'vitest';
import { createPolicy } from '../../src/project/policy.js';
import { link, tempDir, writeFiles } from '../support/files.js';
import { bash, on } from './support.js';

const home = tempDir();
const cwd = writeFiles(tempDir(), {
  '.env': '',
  'src/.env.example': link('../.env'),
  'mine.py': '',
  'scripts/a.py': '',
  'scripts/out.py': link('../mine.py'),
  alias: link('scripts'),
  'my kit/.claude-plugin/plugin.json': '{"name":"kit"}',
  'my kit/extra/a/SKILL.md': '',
});
const verdict = async (options, call, active) =>
  (await createPolicy({ cwd, home, uncovered: 'allow', ...options }).decide(call, active)).verdict;

test.each([
  ['Bash(run_in_background:true)', 'Bash', { command: 'ls', run_in_background: true }, 'deny'],
  ['Bash(run_in_background : true)', 'Bash', { command: '$X', run_in_background: false }, 'allow'],
  ['Bash(timeout:*)', 'Bash', { command: 'timeout 5 ls' }, 'deny'],
  ['Bash(git:*)', 'Bash', { command: 'ls', git: 'a' }, 'allow'],
  ['Agent(model:op*)', 'Task', { subagent_type: 'a', model: 'opus' }, 'deny'],
  ['Agent(model:*)', 'Agent', { subagent_type: 'a' }, 'allow'],
  ['Agent(kit:a)', 'Agent', { subagent_type: 'kit:a' }, 'deny'],
  ['Skill(skill:a)', 'Skill', { name: 'a' }, 'deny'],
  ['mcp__db__run(mode:write)', 'mcp__db__run', { mode: 'write' }, 'deny'],
  ['Read(secrets/**)', 'Read', { file_path: 'src/secrets/a' }, 'deny'],
  ['Read(.env)', 'Edit', { file_path: '.env' }, 'deny'],
  ['Read(${CLAUDE_PROJECT_DIR}/mine.py)', 'Read', { file_path: 'mine.py' }, 'deny'],
])('deny %s, on %s %j: %s', async (rule, tool, input, expected) => {
  expect(await verdict({ deny: [rule] }, { tool, input })).toBe(expected);
});

test.each([
  [['Read(.env*)', 'Read(!.env.example)'], '.env.example', 'allow'],
  [['Read(.env*)', 'Read(!.env.example)'], '.env.local', 'deny'],
  [['Read(.env*)', 'Read(!.env.example)'], 'src/.env.example', 'deny'],
  [['Read(.env*)', 'Read(!.env.example)', 'Read(*.example)'], '.env.example', 'deny'],
  [['Read(secrets/**)', 'Read(!secrets/public/**)'], 'secrets/public/a', 'deny'],
  [['Read(secrets/*)', 'Read(!secrets/public)'], 'secrets/public/a', 'allow'],
  [['Read(/a.pem)', 'Read(*.pem)', 'Read(!a.pem)'], 'a.pem', 'deny'],
])('deny %j, on %s: %s', async (deny, path, expected) => {
  expect(await verdict({ deny }, on('Read', path))).toBe(expected);
});

test('an exception reaches no rule of another source', async () => {
  const options = {
    deny: ['Read(.env*)', 'Read(!.env)'],
    inherited: [{ cwd, ask: [], deny: ['Read(.env)'] }],
  };
  expect(await verdict(options, on('Read', '.env'))).toBe('deny');
});

test.each([
  ['deny', 'Read(!.env)'],
  ['deny', 'Bash(!ls)'],
  ['deny', 'Bash(command:rm *)'],
  ['deny', 'Bash(run_in_backgroud:true)'],
  ['deny', 'Read(src:*)'],
  ['deny', 'Read(${SECRETS}/a)'],
  ['deny', 'Bash(${CLAUDE_PLUGIN_ROOT}/a *)'],
  ['deny', 'WebFetch(https://example.com/a)'],
  ['ask', 'mcp__db__run(drop)'],
  ['allow', 'Agent(model:opus)'],
  ['allow', 'Read(!a)'],
])('%s %s is refused', (list, rule) => {
  expect(() => createPolicy({ cwd, [list]: [rule] })).toThrow(`The rule "${rule}" cannot work`);
});

test("a plugin's skill can name its plugin's folders", async () => {
  const tools = ['Bash(${CLAUDE_PLUGIN_ROOT}/bin/*)', 'Write(${CLAUDE_PLUGIN_DATA}/**)'];
  const active = [{ name: 'a', dir: `${cwd}/my kit/extra/a`, tools }];
  expect(await verdict({}, bash(`"${cwd}/my kit/bin/lint"`), active)).toBe('allow');
  expect(await verdict({}, on('Write', `${home}/.claude/plugins/data/kit-other/a`), active)).toBe('deny');
  const reading = [{ ...active[0], tools: ['Read(${CLAUDE_PLUGIN_DATA}/**)'] }];
  expect(await verdict({}, on('Read', `${home}/.claude/plugins/data/kit-inline/a`), reading)).toBe('allow');
});

test.each([
  ['python scripts/a.py ../x', 'allow'],
  ['python scripts/*.txt', 'allow'],
  ['python scripts/../mine.py', 'ask'],
  ['python scripts/out.py', 'ask'],
  ['python scripts/o*.py', 'ask'],
  ['python scripts/$X', 'ask'],
])('under allow Bash(python scripts/*), `%s` is %s', async (command, expected) => {
  expect(await verdict({ uncovered: 'ask', allow: ['Bash(python scripts/*)'] }, bash(command))).toBe(
    expected,
  );
});

test.each([
  'python src/../scripts/a.py',
  'python alias/a.py',
  `python ${cwd}/scripts/a.py`,
  'cd scripts && python a.py',
])('a denied command is denied by another path to its file: %#', async (command) => {
  expect(await verdict({ deny: ['Bash(python scripts/*)'] }, bash(command))).toBe('deny');
});

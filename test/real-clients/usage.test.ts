// Watch, propose, enforce; and the restrictions of plugins, as `add --plugin` installs them.
import { describe, expect, test } from 'vitest';
import { executable, skillText, tempDir, writeFiles } from '../support/files.js';
import { json, ROOT } from '../support/plugin.js';
import { subagentText } from '../support/subagents.js';
import { CLIENTS } from './harness/clients.js';
import { makeWorkspace, trustHooks } from './harness/workspace.js';

const { claude, codex, copilot, gemini, opencode } = CLIENTS;

const PLUGIN = {
  '.claude-plugin/plugin.json': json({ name: 'tide' }),
  'skills/tables/SKILL.md': skillText('tables', {
    more: `tools: Write(reports/**), Bash(${ROOT}/mark.sh:*), Bash(mkdir:*)`,
    body: `Run ${ROOT}/mark.sh.`,
  }),
  'mark.sh': executable('#!/bin/sh\ntouch marked\n'),
  'commands/forecast.md': '---\ndescription: Forecasts.\ndisallowed-tools: Bash(touch:*)\n---\nForecast.\n',
};

/** How each client names the plugin's parts, and how the model is told to spell its folder. */
const WAYS = new Map([
  [
    claude,
    { skill: 'tide:tables', subagent: 'tide:pilot', root: (path) => path('.claude/skills/tide--plugin') },
  ],
  [codex, { subagent: 'tide-pilot', root: () => '$(git rev-parse --show-toplevel)/.agents/plugins/tide' }],
  [gemini, { skill: 'tables', root: () => '.agents/plugins/tide' }],
  [opencode, { skill: 'tables', subagent: 'tide:pilot', root: (path) => path('.agents/plugins/tide') }],
  [
    copilot,
    { skill: 'tables', subagent: 'tide:pilot', root: (path) => path('.github/copilot/plugins/tide/tide') },
  ],
]);

describe.each([...WAYS])('$id', (client, way) => {
  const { load, read, shell, write } = client;

  async function enforced(workspace, ...flags) {
    await workspace.ok('enforce', '-a', client.id, ...flags);
    if (client === codex) await trustHooks(workspace);
    return { ...workspace, made: (...paths) => paths.filter(workspace.exists) };
  }
  const loadsOf = async (workspace) =>
    Object.fromEntries((await workspace.json('usage')).skills.map(({ name, loads }) => [name, loads]));

  test('what was watched passes under its proposal, and a new kind of call is stopped', async () => {
    const settings = json({ policy: { deny: ['Read(README.md)'] } });
    const workspace = makeWorkspace(client, {
      'reports/.keep': '',
      'README.md': 'READ-ME',
      'skillkeep.json': settings,
    });
    await workspace.ok(
      'add',
      writeFiles(tempDir(), { 'SKILL.md': skillText('notes') }),
      '-a',
      client.id,
      '-y',
    );
    const { say, ok, path, made } = await enforced(workspace, '--watch');
    const work = (name) => [
      read(path('README.md')),
      shell(`git status --short > reports/${name}.txt`),
      write(path(`reports/${name}.md`)),
    ];
    expect((await say('Go.', [load('notes'), ...work('first')])).heard).toContain('READ-ME');
    expect((await workspace.json('explain', '--log')).denials).toMatchObject([
      { outcome: 'denied', watched: true },
    ]);
    workspace.write({ 'skillkeep.json': '{}' });
    await ok('usage', 'notes', '--write');
    const { tools } = JSON.parse(workspace.read('skillkeep.json')).restrict.notes;
    expect(tools).toEqual(['Bash(git status:*)', 'Read', 'Write(./reports/**)']);

    await ok('enforce', '-a', client.id);
    const args = client === opencode ? ['run', '--command', 'notes', 'now'] : undefined;
    const steps = [...work('second'), shell('touch reports/touched'), write(path('elsewhere'))];
    expect((await say(client === codex ? '$notes now' : '/notes now', steps, { args })).heard).toContain(
      'READ-ME',
    );
    const expected = ['reports/first.txt', 'reports/first.md', 'reports/second.txt', 'reports/second.md'];
    expect(made(...expected, 'reports/touched', 'elsewhere')).toEqual(expected);
    expect(await loadsOf(workspace)).toEqual({ notes: 2 });
  });

  test("a plugin's skill, command and subagent restrict, and go by one name", async () => {
    const restrict = { 'tide:tables': { 'disallowed-tools': ['Bash(mkdir:*)'] } };
    const workspace = makeWorkspace(client, {
      'reports/.keep': '',
      'docs/.keep': '',
      'skillkeep.json': json({ restrict }),
    });
    // Claude Code and Copilot read the file themselves, and each withholds the whole tool for one form of pattern.
    const limit = client === copilot ? 'disallowedTools: Write(outside-own)' : 'tools: Write(docs/**)';
    const source = writeFiles(tempDir(), {
      ...PLUGIN,
      'agents/pilot.md': subagentText('pilot', limit, 'PHRASE-pilot'),
    });
    await workspace.ok(
      'add',
      source,
      '--plugin',
      'tide',
      '--accept',
      'tide',
      '--accept-loss',
      '-a',
      client.id,
    );
    if (client === claude) {
      writeFiles(workspace.home, {
        '.claude.json': json({ projects: { [workspace.dir]: { hasTrustDialogAccepted: true } } }),
      });
    }
    const { say, path, made } = await enforced(workspace);
    const steps = [
      ...(way.subagent ? client.delegate(way.subagent) : []),
      way.skill ? load(way.skill) : shell('cat .codex/skills/tide--tables/SKILL.md'),
      shell(`${way.root(path)}/mark.sh`),
      shell('mkdir reports/folder'),
      write(path('reports/allowed')),
      write(path('forbidden')),
    ];
    const subagents = {
      'PHRASE-pilot': [write(path('docs/own')), write(path('outside-own')), ...client.finish()],
    };
    await say('Go.', steps, { subagents });
    expect(
      made('marked', 'reports/folder', 'reports/allowed', 'forbidden', 'docs/own', 'outside-own'),
    ).toEqual(['marked', 'reports/allowed', ...(way.subagent ? ['docs/own'] : [])]);

    const guarded = ['.agents/plugins/tide/new', '.codex/skillkeep/new', '.gemini/skillkeep/new'];
    const rest = [
      shell('touch touched'),
      shell('mkdir free'),
      ...guarded.map((each) => shell(`mkdir -p ${each}`)),
    ];
    const args = client === opencode ? ['run', '--command', 'tide:forecast', 'now'] : undefined;
    const prompt = { codex: '$tide:forecast', 'github-copilot': 'Go.' }[client.id] ?? '/tide:forecast';
    await say(prompt, client === copilot ? [load('forecast'), ...rest] : rest, { args });
    expect(made('touched', 'free', ...guarded)).toEqual(['free']);
    expect(await loadsOf(workspace)).toEqual({ 'tide:tables': 1, 'tide:forecast': 1 });
  });
});

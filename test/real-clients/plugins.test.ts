// The table in docs/plugins.md comes from these tests.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git } from '../support/git.js';
import { below, harbour, json, marketplace, ROOT, serverText } from '../support/plugin.js';
import { CLIENTS } from './harness/clients.js';
import { makeWorkspace, trustHooks } from './harness/workspace.js';

const { claude, codex, gemini, opencode, copilot } = CLIENTS;

/** How each client names the plugin's parts, and from where it can be started. */
const WAYS = new Map([
  [
    claude,
    {
      cwd: '',
      load: claude.load('tide:tables'),
      command: { prompt: '/tide:forecast Brest' },
      subagent: 'tide:pilot',
      tool: { tool: 'mcp__plugin_tide_gauge__level' },
      allowed: ['Bash', 'Write', 'Skill', 'Agent', 'mcp__plugin_tide_gauge'],
    },
  ],
  [
    codex,
    {
      cwd: 'sub',
      load: codex.shell(
        'cat "$(git rev-parse --show-toplevel)"/.codex/skills/tide--tables/SKILL.md ~/.codex/skills/tide--tables/SKILL.md',
      ),
      command: { prompt: '$tide:forecast Brest' },
      subagent: 'tide-pilot',
      tool: { tool: 'level', namespace: 'mcp__tide__gauge' },
    },
  ],
  [
    gemini,
    {
      cwd: '',
      load: gemini.load('tables'),
      command: { prompt: '/tide:forecast Brest' },
      subagent: 'tide-pilot',
      tool: { tool: 'mcp_tide--gauge_level' },
    },
  ],
  [
    opencode,
    {
      cwd: 'sub',
      load: opencode.load('tables'),
      command: { args: ['run', '--command', 'tide:forecast', 'Brest'] },
      subagent: 'tide:pilot',
      tool: { tool: 'tide--gauge_level' },
    },
  ],
  [
    copilot,
    {
      cwd: 'sub',
      load: copilot.load('tables'),
      command: { steps: [copilot.load('forecast')] },
      subagent: 'tide:pilot',
      tool: { tool: 'gauge-level' },
    },
  ],
]);

/** What a user does when the client asks. */
async function trust(client, workspace, ...dirs) {
  const { home } = workspace;
  if (client === claude) {
    const projects = Object.fromEntries(dirs.map((dir) => [dir, { hasTrustDialogAccepted: true }]));
    writeFiles(home, { '.claude.json': json({ projects }) });
  }
  if (client === copilot) writeFiles(home, { '.copilot/config.json': json({ trustedFolders: dirs }) });
  if (client !== codex) return;
  for (const dir of dirs) {
    const trusted = `[projects.${JSON.stringify(dir)}]\ntrust_level = "trusted"\n`;
    if (dir !== workspace.dir) fs.appendFileSync(join(home, '.codex/config.toml'), trusted);
    await trustHooks({ ...workspace, dir });
  }
}

const sourceOf = (files) => writeFiles(tempDir(), files);
const started = ({ home }) => fs.readFileSync(join(home, 'started'), 'utf8').trim().split('\n');

describe.each([...WAYS])('$id', (client, way) => {
  const call = { ...way.tool, input: {} };
  const args = (prompt) =>
    client === codex
      ? ['-c', 'mcp_servers.tide--gauge.default_tools_approval_mode="approve"', ...codex.args(prompt, {})]
      : undefined;
  const add = (project, version, ...flags) =>
    project.ok(
      'add',
      sourceOf(harbour(version)),
      '--plugin',
      'tide',
      '--accept',
      'tide',
      '-a',
      client.id,
      ...flags,
    );

  test('a teammate gets every part from what is committed, and another checkout keeps its own version', async () => {
    const author = makeProject({ 'sub/keep': '' });
    await add(author, 'v1');
    commit(author.dir);
    const workspace = makeWorkspace(client);
    git(workspace.dir, 'pull', '-q', author.dir, 'main');
    fs.rmSync(author.dir, { recursive: true });
    const other = makeProject({ 'sub/keep': '' }, { home: workspace.home });
    await add(other, 'v2');
    await trust(client, workspace, workspace.dir, other.dir);
    const options = (dir) => ({ cwd: join(dir, way.cwd), allowed: way.allowed, args: args('Go.') });

    // Gemini CLI waits for a project's subagents to be acknowledged, so the user's scope proves those.
    const delegation = client === gemini ? [] : client.delegate(way.subagent);
    const steps = [
      way.load,
      call,
      client.shell('touch reef'),
      client.write('reef.txt'),
      client.shell('touch clear'),
      ...delegation,
    ];
    const first = await workspace.say('Go.', steps, {
      ...options(workspace.dir),
      subagents: { 'PHRASE-pilot v1': client.finish() },
    });
    expect(first.main[0].text).toMatch(client === codex ? /tide:charts/ : /CHARTS-v1/);
    expect(first.heard).toContain(client === copilot ? `${ROOT}/data/tables.txt` : '/data/tables.txt');
    if (client !== copilot) expect(first.heard).not.toContain(ROOT);
    expect(first.heard).toContain('LEVEL-v1');
    expect(first.heard).toMatch(/AGROUND-Bash.*AGROUND-Write/s);
    expect(['reef', 'reef.txt', 'clear'].filter((name) => workspace.exists(join(way.cwd, name)))).toEqual([
      'clear',
    ]);
    expect(first.requests.some(({ script }) => script.startsWith('PHRASE'))).toBe(client !== gemini);

    const second = await workspace.say('Go.', [call], options(other.dir));
    expect(second.heard).toContain('LEVEL-v2');
    expect(second.heard).not.toContain('-v1');

    const { prompt = 'Go.', steps: loading = [], args: own } = way.command;
    const third = await workspace.say(prompt, loading, { cwd: join(workspace.dir, way.cwd), args: own });
    expect(third.heard).toContain(
      `FORECAST-v1 for ${client === codex || client === copilot ? '$ARGUMENTS' : 'Brest'}`,
    );
    expect(started(workspace)).toEqual(['v1', 'v2', 'v1']);
  });

  test("in the user's scope it works in any project, until it is disabled", async () => {
    const workspace = makeWorkspace(client, { 'sub/keep': '' });
    await add(workspace, 'v1', '-g');
    if (client === codex) await trustHooks(workspace);
    const run = await workspace.say('Go.', [way.load, call, ...client.delegate(way.subagent)], {
      cwd: workspace.path('sub'),
      allowed: way.allowed,
      args: args('Go.'),
      subagents: { 'PHRASE-pilot v1': client.finish() },
    });
    expect(run.heard).toMatch(/data\/tables\.txt.*LEVEL-v1/s);
    expect(run.requests.some(({ script }) => script.startsWith('PHRASE'))).toBe(true);
    await workspace.ok('disable', '-g', 'tide');
    expect((await workspace.say('Go.', [])).heard).not.toMatch(/tide|CHARTS/);
    expect(started(workspace)).toEqual(['v1']);
  });
});

test.each([claude, copilot])(
  '$id loads an Agent Plugin, a plugin that is only an entry, and their dependency',
  async (client) => {
    const workspace = makeWorkspace(client);
    const source = sourceOf({
      ...marketplace(
        {
          name: 'pair',
          source: './',
          strict: false,
          skills: ['./skills/one'],
          dependencies: ['open@harbour'],
        },
        { name: 'open', source: './open' },
      ),
      'skills/one/SKILL.md': skillText('one', { description: 'ONE-listed' }),
      'skills/two/SKILL.md': skillText('two', { description: 'TWO-listed' }),
      ...below('open', {
        'plugin.json': json({
          $schema: 'https://agent-plugins.org/schemas/1.0.0/plugin.schema.json',
          name: 'open',
        }),
        'skills/three/SKILL.md': skillText('three', { description: 'THREE-listed' }),
        'mcp.json': json({
          $schema: 'https://agent-plugins.org/schemas/1.0.0/mcp.schema.json',
          mcpServers: { gauge: { type: 'stdio', command: 'node', args: ['./server.cjs'] } },
        }),
        'server.cjs': serverText('open'),
      }),
    });
    await workspace.ok('add', source, '--plugin', 'pair', '--accept', source, '-a', client.id);
    await trust(client, workspace, workspace.dir);
    const tool = client === claude ? 'mcp__plugin_open_gauge__level' : 'gauge-level';
    const { heard } = await workspace.say(
      'Go.',
      [{ tool, input: {} }],
      client === claude ? { allowed: [tool] } : {},
    );
    expect([...new Set(heard.match(/[A-Z]+-listed|LEVEL-open/g))].sort()).toEqual([
      'LEVEL-open',
      'ONE-listed',
      'THREE-listed',
    ]);
  },
);

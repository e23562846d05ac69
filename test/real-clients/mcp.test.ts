import { expect, test } from 'vitest';
import { CLI } from '../support/cli.js';
import { skillText } from '../support/files.js';
import { CLIENTS } from './harness/clients.js';
import { makeWorkspace } from './harness/workspace.js';

const { claude, codex, gemini, opencode } = CLIENTS;
const [command, ...args] = [process.execPath, CLI, 'serve', 'shelf'];
const mcpServers = { skillkeep: { command, args } };

/** Each client's settings for the server, and the name that its model knows a tool by. */
const SETUPS = [
  [claude, { '.mcp.json': JSON.stringify({ mcpServers }) }, (tool) => ({ tool: `mcp__skillkeep__${tool}` })],
  [
    codex,
    {
      '.codex/config.toml': `[mcp_servers.skillkeep]\nrequired = true\ncommand = "${command}"\nargs = ${JSON.stringify(args)}\n`,
    },
    (tool) => ({ tool, namespace: 'mcp__skillkeep' }),
  ],
  [
    gemini,
    { '.gemini/settings.json': JSON.stringify({ mcpServers }) },
    (tool) => ({ tool: `mcp_skillkeep_${tool}` }),
  ],
  [
    opencode,
    {
      'opencode.json': JSON.stringify({ mcp: { skillkeep: { type: 'local', command: [command, ...args] } } }),
    },
    (tool) => ({ tool: `skillkeep_${tool}` }),
  ],
];

// No client looks in this folder by itself, so whatever the model hears of it came from the server.
const SHELF = {
  'shelf/pruning/SKILL.md': skillText('pruning', {
    description: 'Shapes orchard trees.',
    body: 'Oil the loppers.',
  }),
  'shelf/pruning/cuts.md': 'Cut above a bud.',
  'shelf/grafting/SKILL.md': skillText('grafting', {
    description: 'Joins rootstock.',
    more: 'paths: "*.scion"',
  }),
};

test.each(SETUPS.map((setup) => [setup[0].id, ...setup]))(
  '%s shows the instructions, and searches, loads and reads',
  async (_, client, settings, named) => {
    const steps = [
      { ...named('search_skills'), input: { query: 'graft' } },
      { ...named('skill'), input: { name: 'pruning' } },
      { ...named('read_skill_file'), input: { name: 'pruning', path: 'cuts.md' } },
    ];
    const workspace = makeWorkspace(client, { ...SHELF, ...settings });
    const { main } = await workspace.say('hello', steps, { allowed: ['mcp__skillkeep'] });
    const firstHeard = (words) => main.findIndex(({ text }) => text.includes(words));
    // Codex shows only the first line of a server's instructions.
    const opening = client === codex ? "this server's `search_skills`" : 'Shapes orchard trees.';
    const news = [opening, 'Joins rootstock.', 'Oil the loppers.', 'Cut above a bud.'];
    expect(news.map(firstHeard)).toEqual([0, 1, 2, 3]);
  },
);

test('Claude Code shows a large listing to its end, and offers a prompt as a slash command', async () => {
  const many = Array.from({ length: 500 }, (_, nth) => [
    `shelf/job-${nth}/SKILL.md`,
    skillText(`job-${nth}`),
  ]);
  const workspace = makeWorkspace(claude, { ...SHELF, ...Object.fromEntries(many), ...SETUPS[0][1] });
  const { heard } = await workspace.say('/mcp__skillkeep__pruning pippin', []);
  expect(heard).toMatch(/\d+ skills are not shown/);
  expect(heard).toMatch(/Oil the loppers.*Arguments: pippin/);
});

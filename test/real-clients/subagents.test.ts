import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SUBAGENT_FOLDERS } from '../../src/clients/subagent-folders.js';
import { MODEL_ALIASES } from '../../src/subagents/models.js';
import { subagentText } from '../support/subagents.js';
import { CLIENTS } from './harness/clients.js';
import { makeWorkspace } from './harness/workspace.js';

/** Not valid YAML, and with what each client chokes on: a colour, an alias, hyphens, a placeholder. */
const READER = `---
name: reader
description: Reads --- only. Examples: none
tools: Read, Grep, Bash(git log:*), mcp__notes__find, NotebookRead
model: haiku
color: ochre
maxTurns: 9
---
PHRASE-reader, with \${HOME} and """quotes""".
`;

async function workspaceWith(client, subagents) {
  const workspace = makeWorkspace(client);
  // Gemini CLI waits for a project's subagents to be acknowledged in its interface.
  const out = join(workspace.home, SUBAGENT_FOLDERS[client.id][1]);
  for (const text of subagents) {
    workspace.write({ 'source.md': text });
    await workspace.ok('convert', 'source.md', '--to', client.id, '--out', out, '--accept-loss');
  }
  return workspace;
}

const firstRequest = ({ requests }, name) => requests.find(({ script }) => script === `PHRASE-${name}`);

describe.each([
  // Beside Bash, Claude Code offers no Grep.
  [CLIENTS.claude.id, CLIENTS.claude, ['Read', 'Bash'], []],
  [CLIENTS.gemini.id, CLIENTS.gemini, ['read_file', 'grep_search', 'complete_task'], ['complete_task']],
  [CLIENTS.copilot.id, CLIENTS.copilot, ['view', 'grep', 'glob'], []],
  [CLIENTS.opencode.id, CLIENTS.opencode, ['bash', 'grep', 'read'], []],
])('%s', (_, client, readerTools, noTools) => {
  test('runs converted subagents with only their tools', async () => {
    const { say } = await workspaceWith(client, [READER, subagentText('bare', 'tools:', 'PHRASE-bare')]);
    const run = await say('Delegate.', [...client.delegate('reader'), ...client.delegate('bare')], {
      subagents: { 'PHRASE-reader': client.finish(), 'PHRASE-bare': client.finish() },
    });
    const offered = (name) => firstRequest(run, name).tools.filter((tool) => !/Placeholder/.test(tool));
    expect(offered('reader').sort()).toEqual(readerTools.sort());
    expect(offered('bare')).toEqual(noTools);
  });
});

test('codex runs a converted subagent', async () => {
  const { codex } = CLIENTS;
  const { say } = await workspaceWith(codex, [READER]);
  const run = await say('Delegate.', codex.delegate('reader'), { subagents: { 'PHRASE-reader': [] } });
  expect(firstRequest(run, 'reader').text).toContain('with ${HOME} and');
});

test('opencode holds a converted subagent to its patterns', async () => {
  const { opencode } = CLIENTS;
  const writer = subagentText('writer', 'tools: Write(src/**), Bash(git status:*)', 'PHRASE-writer');
  const { say, exists } = await workspaceWith(opencode, [writer]);
  const steps = [
    ...['src/deep/inside', 'outside'].map(opencode.write),
    ...['git status > redirected', 'git status && touch chained', 'git status'].map(opencode.shell),
  ];
  const { requests } = await say('Delegate.', opencode.delegate('writer'), {
    subagents: { 'PHRASE-writer': steps },
  });
  expect(['src/deep/inside', 'outside', 'redirected', 'chained'].filter(exists)).toEqual(['src/deep/inside']);
  expect(requests.at(-2).text).toContain('No commits yet');
});

test('our model aliases are those of Claude Code', async () => {
  const { claude } = CLIENTS;
  const aliases = Object.keys(MODEL_ALIASES);
  const texts = aliases.map((alias) => subagentText(alias, `model: ${alias}`, `PHRASE-${alias}`));
  const { say } = await workspaceWith(claude, texts);
  const run = await say('Delegate.', aliases.flatMap(claude.delegate), {
    subagents: Object.fromEntries(aliases.map((alias) => [`PHRASE-${alias}`, []])),
  });
  expect(aliases.map((alias) => firstRequest(run, alias).model)).toEqual(Object.values(MODEL_ALIASES));
});

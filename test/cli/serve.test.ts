import type { Client } from '@modelcontextprotocol/client';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { call, connect, overHttp, overStdio, startHttp } from '../mcp/connect.js';
import { makeProject } from '../support/cli.js';
import { link, skillText } from '../support/files.js';

const FILES = {
  'shelf/pruning/SKILL.md': skillText('pruning', {
    description: 'Shapes apple trees.',
    more: 'argument-hint: "[tree]"',
    body: 'Prune $ARGUMENTS.\n!`touch ran`',
  }),
  'shelf/pruning/notes/cuts.md': 'Cut above a bud.',
  'shelf/pruning/.env': 'KEY=secret',
  'shelf/pruning/outside.md': link('../../private.md'),
  'shelf/felling/SKILL.md': skillText('felling', { more: 'disable-model-invocation: true' }),
  'shelf/grafting/SKILL.md': skillText('grafting', { more: 'user-invocable: false\npaths: "*.scion"' }),
  'private.md': 'secret',
};

describe.each([
  ['stdio', 'modern'],
  ['stdio', 'legacy'],
  ['HTTP', 'modern'],
  ['HTTP', 'legacy'],
])('over %s, a %s client', (transport, era) => {
  const project = makeProject(FILES);
  const changed = { tools: vi.fn(), prompts: vi.fn(), resources: vi.fn() };
  let server: Awaited<ReturnType<typeof startHttp>> | undefined;
  let client: Client;
  beforeAll(async () => {
    server = transport === 'HTTP' ? await startHttp(project, 'shelf') : undefined;
    const listChanged = Object.fromEntries(
      Object.entries(changed).map(([key, onChanged]) => [key, { onChanged }]),
    );
    client = await connect(server ? overHttp(server.url) : overStdio(project, 'shelf'), era, { listChanged });
  });
  afterAll(async () => {
    await client?.close();
    await server?.stop();
  });

  test('starts with the listing and three tools', async () => {
    expect(client.getProtocolEra()).toBe(era);
    expect(client.getInstructions()).toContain('Shapes apple trees.');
    expect(client.getInstructions()).not.toMatch(/felling|grafting/);
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name)).toEqual(['skill', 'read_skill_file', 'search_skills']);
  });

  test('searches, loads again and again, and reads; nothing is run', async () => {
    expect((await call(client, 'search_skills', { query: 'apple' })).text).toContain('<name>pruning</name>');
    const loaded = await call(client, 'skill', { name: 'pruning', arguments: 'the pippin' });
    expect(loaded.text).toContain('Prune the pippin.');
    expect(loaded.text.includes(project.dir)).toBe(transport === 'stdio');
    expect(await call(client, 'skill', { name: 'pruning', arguments: 'the pippin' })).toEqual(loaded);
    const file = await call(client, 'read_skill_file', { name: 'pruning', path: 'notes/cuts.md' });
    expect(file.text).toContain('Cut above a bud.');
    expect(project.exists('ran')).toBe(false);
  });

  test('finds and loads a skill that waits for a file, since the server sees none', async () => {
    expect((await call(client, 'search_skills', { query: 'grafting' })).text).toContain('grafting');
    expect((await call(client, 'skill', { name: 'grafting' })).text).toContain('How to grafting.');
  });

  test('gets a hidden skill only as a prompt', async () => {
    expect((await call(client, 'search_skills', { query: 'felling' })).text).not.toContain('felling');
    expect((await call(client, 'skill', { name: 'felling' })).isError).toBe(true);
    expect((await call(client, 'read_skill_file', { name: 'felling', path: 'SKILL.md' })).isError).toBe(true);
    await expect(client.readResource({ uri: 'skill://felling/SKILL.md' })).rejects.toThrow(/not found/i);
    expect((await client.getPrompt({ name: 'felling' })).messages[0].content.text).toContain(
      'How to felling.',
    );
  });

  test('has a prompt for each slash command', async () => {
    expect((await client.listPrompts()).prompts).toMatchObject([
      { name: 'felling' },
      { name: 'pruning', arguments: [{ name: 'arguments', description: '[tree]' }] },
    ]);
    const { messages } = await client.getPrompt({ name: 'pruning', arguments: { arguments: 'a russet' } });
    expect(messages[0].content.text).toContain('Prune a russet.');
    await expect(client.getPrompt({ name: 'grafting' })).rejects.toMatchObject({ code: -32602 });
  });

  test('lists and verifies skills through the extension', async () => {
    const extension = new SkillsClient(client);
    const { skills } = await extension.list();
    expect(skills.map(({ uri }) => uri)).toEqual(['skill://grafting/SKILL.md', 'skill://pruning/SKILL.md']);
    expect((await client.listResources()).resources.map(({ name }) => name)).toEqual(['grafting', 'pruning']);
    expect(skills[1].resources).toHaveLength(2);
    expect((await extension.read(skills[1], 'notes/cuts.md')).text).toBe('Cut above a bud.');
  });

  test('reads nothing outside a skill, and no secret within it', async () => {
    for (const path of [
      '../../private.md',
      project.path('private.md'),
      'outside.md',
      '.env',
      '../felling/SKILL.md',
    ]) {
      expect(await call(client, 'read_skill_file', { name: 'pruning', path })).toMatchObject({
        isError: true,
      });
      for (const spelt of [path, encodeURIComponent(path)]) {
        await expect(client.readResource({ uri: `skill://pruning/${spelt}` })).rejects.toThrow(/not found/i);
      }
    }
  });

  // The older protocol can notify over HTTP only within a session, which is state.
  test.skipIf(transport === 'HTTP' && era === 'legacy')(
    'is told of a new skill, and can use it',
    async () => {
      project.write({ 'shelf/pressing/SKILL.md': skillText('pressing', { body: 'Makes cider.' }) });
      await vi.waitFor(() => Object.values(changed).map((told) => expect(told).toHaveBeenCalled()), 60_000);
      expect((await call(client, 'search_skills', { query: 'cider' })).text).toContain('pressing');
    },
  );
});

test('two processes answer one client in turn', async () => {
  const replicas = await Promise.all([0, 1].map(() => startHttp(makeProject(FILES), 'shelf')));
  onTestFinished(() => Promise.all(replicas.map(({ stop }) => stop())));
  for (const era of ['modern', 'legacy']) {
    let turn = 0;
    const inTurn = (_, init) => fetch(replicas[turn++ % 2].url, init);
    const client = await connect(overHttp(replicas[0].url, { fetch: inTurn }), era);
    const loads = [
      await call(client, 'skill', { name: 'pruning' }),
      await call(client, 'skill', { name: 'pruning' }),
    ];
    expect(loads[0]).toEqual({ text: expect.stringContaining('Prune'), isError: false });
    expect(loads[1]).toEqual(loads[0]);
    const extension = new SkillsClient(client);
    const { skill } = await extension.get('skill://pruning/SKILL.md');
    expect((await extension.read(skill, 'SKILL.md')).text).toBe(FILES['shelf/pruning/SKILL.md']);
    await client.close();
  }
});

test('SIGTERM ends the server with exit 0, though a client is subscribed', async () => {
  const server = await startHttp(makeProject(FILES), 'shelf');
  const client = await connect(overHttp(server.url), 'modern', {
    listChanged: { tools: { onChanged() {} } },
  });
  onTestFinished(() => client.close());
  expect(await server.stop()).toMatchObject({ code: 0, stderr: 'Serving 3 skills at:\n' });
});

test('the end of its input ends a stdio server, with diagnostics kept off stdout', async () => {
  const project = makeProject({ '.agents/skills/bad/SKILL.md': 'No frontmatter.' });
  expect(await project.ok('serve')).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('frontmatter'),
  });
});

test.each([
  [['--host', '192.0.2.1'], 1, 'SKILLKEEP_SERVE_TOKEN'],
  [['no-such-shelf'], 2, 'There is no folder'],
  [['--port', '70000'], 2, '65535'],
  [['--budget', 'lots'], 2, 'tokens'],
])('serve %j is refused', async (args, code, words) => {
  expect(await makeProject().run('serve', ...args)).toMatchObject({
    code,
    stderr: expect.stringContaining(words),
  });
});

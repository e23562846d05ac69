import { InMemoryTransport } from '@modelcontextprotocol/client';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import fc from 'fast-check';
import { estimateTokenCount } from 'tokenx';
import { expect, onTestFinished, test } from 'vitest';
import { loadCatalog } from '../../src/index.js';
import { createMcpServer } from '../../src/mcp.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { call, connect } from './connect.js';

async function clientOf(catalogOptions, options) {
  const catalog = await loadCatalog({ roots: [], ...catalogOptions });
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await createMcpServer({ catalog, ...options }).connect(ours);
  const client = await connect(theirs, 'legacy');
  onTestFinished(() => client.close());
  return client;
}

/** The only skill as the official client lists it, and its files, each checked against its digest. */
async function verified(client) {
  const extension = new SkillsClient(client);
  const { skills } = await extension.list();
  expect(skills).toHaveLength(1);
  const { skill } = await extension.get(skills[0].uri);
  const files = await Promise.all(skill.resources.map(({ uri }) => extension.read(skill, uri)));
  return { ...skill, files, text: (await extension.read(skill, 'SKILL.md')).text };
}

const onDisk = (files) => clientOf({ roots: [writeFiles(tempDir(), files)] });
const TIDY = skillText('tea', { description: 'Brews tea.', more: '# A comment', body: 'Boil water.' });

test.each([
  ['tidy', TIDY],
  ['marked and with CRLF', `\uFEFF${TIDY.replaceAll('\n', '\r\n')}`],
])('a SKILL.md that is %s is served byte for byte', async (_, text) => {
  const { files } = await verified(await onDisk({ 'tea/SKILL.md': text }));
  expect(Buffer.from(files[0].bytes)).toEqual(Buffer.from(text));
});

test.each([
  ['an unquoted colon', TIDY.replace('Brews tea.', 'Tea: hot'), { description: 'Tea: hot' }],
  ['a hash in its sentence', TIDY.replace('Brews tea.', 'Brews #1 tea'), { description: 'Brews #1 tea' }],
  ['no name', TIDY.replace('name: tea\n', ''), { name: 'tea' }],
  ['text above the fence', `<!-- MIT -->\n${TIDY}`, { description: 'Brews tea.' }],
  ['UTF-16', Buffer.from(`\uFEFF${TIDY}`, 'utf16le'), { description: 'Brews tea.' }],
  [
    'a long description',
    TIDY.replace('Brews tea.', 'a'.repeat(2000)),
    { description: `${'a'.repeat(1023)}…` },
  ],
  [
    'lists in its metadata',
    TIDY.replace('# A comment', 'metadata: {tags: [hot], cups: 2}\ntools: [Read]'),
    { metadata: { tags: '["hot"]', cups: '2' }, tools: ['Read'] },
  ],
  [
    'a name with capitals',
    TIDY.replace('tea', 'Green Tea'),
    { name: expect.stringMatching(/^green-tea-\w{8}$/) },
  ],
  ['a Chinese name', TIDY.replace('tea', '茶'), { name: expect.stringMatching(/^\w{8}$/) }],
])('a SKILL.md with %s is served repaired, and passes the checks', async (_, text, frontmatter) => {
  const skill = await verified(await onDisk({ 'tea/SKILL.md': text }));
  expect(skill.frontmatter).toMatchObject(frontmatter);
  expect(skill.text).toMatch(/\n---\n\nBoil water\.\n$/);
});

test('any values in a repaired file reach the client unchanged', async () => {
  const value = fc
    .jsonValue({ maxDepth: 2, stringUnit: 'grapheme' })
    .map((one) => JSON.parse(JSON.stringify(one)));
  await fc.assert(
    fc.asyncProperty(value, async (extra) => {
      const text = skillText('tea', { description: 'Tea: hot', more: `extra: ${JSON.stringify(extra)}` });
      expect((await verified(await clientOf({ skills: [text] }))).frontmatter.extra).toEqual(extra);
    }),
    { numRuns: 40 },
  );
});

test('binary files and odd file names keep their bytes', async () => {
  const bytes = Buffer.from([0xff, 0, 0x80]);
  const { files } = await verified(await onDisk({ 'tea/skill.md': TIDY, 'tea/a b/100% #1 é.bin': bytes }));
  expect(files.map((file) => Buffer.from(file.bytes))).toContainEqual(bytes);
});

test('a skill that breaks after the start is reported, and the others are still listed', async () => {
  const root = writeFiles(tempDir(), { 'tea/SKILL.md': TIDY, 'cake/SKILL.md': skillText('cake') });
  const diagnostics = [];
  const client = await clientOf({ roots: [root] }, { onDiagnostic: (one) => diagnostics.push(one) });
  writeFiles(root, { 'cake/SKILL.md': 'crumbs' });
  expect((await verified(client)).uri).toBe('skill://tea/SKILL.md');
  expect(diagnostics).toMatchObject([{ code: 'not-listed', message: expect.stringContaining('cake') }]);
});

const MANY = Array.from({ length: 250 }, (_, nth) => skillText(`job-${nth}`, { body: `Word${nth}.` }));

test.each([0, 10, 60, 500, 4000])('the start-up text keeps within a budget of %s', async (budget) => {
  const client = await clientOf({ skills: MANY }, { budget });
  expect(estimateTokenCount(client.getInstructions() ?? '')).toBeLessThanOrEqual(budget);
  expect((await call(client, 'search_skills', { query: 'word249' })).text).toContain('job-249');
});

test('by default, the start-up text is short enough for every client, and says what it leaves out', async () => {
  const skills = MANY.map((text) => text.replace('job', 'internationalisation-troubleshooting'));
  const instructions = (await clientOf({ skills })).getInstructions();
  expect(instructions.length).toBeLessThanOrEqual(4096);
  expect(instructions).toMatch(/internationalisation.*\d+ skills are not shown/s);
});

test('pages hold every skill and every prompt once', async () => {
  const client = await clientOf({ skills: MANY });
  const names = MANY.map((_, nth) => `job-${nth}`).sort();
  expect((await new SkillsClient(client).list()).skills.map((one) => one.frontmatter.name)).toEqual(names);
  expect((await client.listPrompts()).prompts.map(({ name }) => name)).toEqual(names);
});

test('a wrong call is an error that says why', async () => {
  const client = await clientOf({ skills: [TIDY] });
  expect(await call(client, 'skill', { name: 'tee' })).toEqual({
    text: expect.stringContaining('"tea"'),
    isError: true,
  });
  expect(await call(client, 'search_skills', {})).toEqual({
    text: expect.stringContaining('"query"'),
    isError: true,
  });
  await expect(call(client, 'brew', {})).rejects.toMatchObject({ code: -32602 });
  await expect(new SkillsClient(client).get('skill://cake/SKILL.md')).rejects.toMatchObject({ code: -32602 });
});

test("a hidden skill's files can be read by the name that its prompt gives, on any replica", async () => {
  const hidden = skillText('tea', { more: 'disable-model-invocation: true' });
  const files = { 'tea/SKILL.md': hidden, 'tea/times.md': 'Three minutes.' };
  const { messages } = await (await onDisk(files)).getPrompt({ name: 'tea' });
  const [name] = /tea@\w+/.exec(messages[0].content.text);
  for (const others of [{}, { 'cake/SKILL.md': skillText('cake') }]) {
    const client = await onDisk({ ...files, ...others });
    const read = (typed) => call(client, 'read_skill_file', { name: typed, path: 'times.md' });
    expect((await client.listTools()).tools.map((tool) => tool.name)).toContain('read_skill_file');
    expect((await read(name)).text).toContain('Three minutes.');
    for (const guess of ['tea', `tea@${'0'.repeat(16)}`]) expect((await read(guess)).isError).toBe(true);
  }
});

import { expect, test } from 'vitest';
import { createPolicy, createSession, loadCatalog, loadSubagents } from '../../src/index.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';

const subagentFile = (name, description) => [
  `.agents/agents/${name}.md`,
  `---\nname: ${name}\ndescription: ${description}\n---\nWork.\n`,
];
const cwd = writeFiles(tempDir(), {
  '.git/HEAD': '',
  '.agents/skills/narrow/SKILL.md': skillText('narrow', { more: 'tools: Agent(pilot)' }),
  '.agents/skills/alone/SKILL.md': skillText('alone', { more: 'tools: Read' }),
  ...Object.fromEntries([
    subagentFile('pilot', 'Steers ships into harbour.'),
    subagentFile('pirate', 'Boards ships at sea.'),
    ...Array.from({ length: 60 }, (_, at) => subagentFile(`clerk-${at}`, 'Files the papers. '.repeat(100))),
  ]),
});
const where = { cwd, home: tempDir(), env: {} };
const catalog = await loadCatalog({ ...where, bundled: false });
const { subagents } = await loadSubagents(where);

const open = (rules = {}, options = {}) =>
  createSession({
    catalog,
    subagents,
    policy: createPolicy({ cwd, uncovered: 'allow', ...rules }),
    runSubagent: async ({ name }) => ({ text: `Done by ${name}.`, history: [] }),
    ...options,
  });
const toolsOf = (session) => session.tools().filter(({ name }) => name.startsWith('WorkWith'));
const send = async (session, subagent) =>
  (await session.runStep([{ tool: 'WorkWith', input: { subagent, message: 'Go.' } }]))[0];

test('many subagents share one tool, which keeps to the budget', async () => {
  const [tool, ...others] = toolsOf(open());
  expect([tool.name, others]).toEqual(['WorkWith', []]);
  expect(tool.description).toContain('- pilot: Steers ships into harbour.');
  expect(await send(open(), 'pilot')).toEqual({ text: 'Done by pilot.', failed: false });
  const crowd = Array.from({ length: 3000 }, (_, at) => ({ ...subagents[0], name: `hand-${at}` }));
  const [{ description }] = toolsOf(open({}, { subagents: crowd }));
  expect(description).toMatch(/hand-0, .* and \d+ more\.$/);
  expect(description.length).toBeLessThan(16_000);
});

test('a few keep their own tools, and so do all under a budget that holds them', () => {
  expect(toolsOf(open({}, { subagents: subagents.slice(0, 20), budget: 0 }))).toHaveLength(20);
  expect(toolsOf(open({}, { budget: Number.POSITIVE_INFINITY }))).toHaveLength(62);
});

test.each(['Agent(pirate)', 'WorkWithPirate'])('%s denies that one, and it is not named', async (rule) => {
  const session = open({ deny: [rule] });
  expect(await send(session, 'pirate')).toEqual({ text: expect.stringContaining(rule), failed: true });
  const found = await send(session, 'ships');
  expect(found).toEqual({ text: expect.stringContaining('- pilot: Steers'), failed: true });
  expect(found.text + toolsOf(session)[0].description).not.toContain('pirate');
});

test.each(['Agent', 'WorkWith'])('%s denies all, and hides the tool', async (rule) => {
  const session = open({ deny: [rule] });
  expect([session.hides('WorkWith'), (await send(session, 'pilot')).failed]).toEqual([true, true]);
});

test("a skill's tools narrow the shared tool", async () => {
  const session = open({}, { hostTools: ['Read'] });
  await session.load('narrow');
  expect([(await send(session, 'pilot')).failed, (await send(session, 'pirate')).failed]).toEqual([
    false,
    true,
  ]);
  expect(session.hides('WorkWith')).toBe(false);
  await session.load('alone');
  expect(session.hides('WorkWith')).toBe(true);
});

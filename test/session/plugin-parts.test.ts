import { join } from 'node:path';
import { Bash } from 'just-bash';
import { expect, onTestFinished, test } from 'vitest';
import { createPolicy, createSession, loadCatalog, loadSubagents } from '../../src/index.js';
import { serveHttp } from '../../src/mcp.js';
import { createWorkspace } from '../../src/tools.js';
import { call, connect, overHttp } from '../mcp/connect.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { below, json, ROOT, tidePlugin } from '../support/plugin.js';
import { subagentText } from '../support/subagents.js';
import { PNG } from '../tools/support.js';

const cwd = writeFiles(tempDir(), {
  '.git/HEAD': '',
  ...below('.agents/plugins/tide', {
    ...tidePlugin(),
    'skills/charts/map.png': PNG,
    'skills/steer/SKILL.md': skillText('steer', { more: 'context: fork\nagent: pilot' }),
    'skills/sound/SKILL.md': skillText('sound', { more: `tools: Read, Bash(cat ${ROOT}/data/*)` }),
  }),
  ...below('.agents/plugins/wind', {
    '.claude-plugin/plugin.json': json({ name: 'wind' }),
    'skills/charts/SKILL.md': skillText('charts'),
    'skills/rig/SKILL.md': skillText('rig', { more: 'context: fork\nagent: yard:rigger' }),
  }),
  '.agents/agents/rigger.md': subagentText('rigger'),
  '.agents/skills/steer/SKILL.md': skillText('steer'),
});
const where = { cwd, home: tempDir(), env: {} };
const catalog = await loadCatalog({ ...where, bundled: false });
const { subagents } = await loadSubagents(where);

const open = (rules = {}) =>
  createSession({
    catalog,
    subagents,
    policy: createPolicy({ cwd, uncovered: 'allow', ...rules }),
    runSubagent: async ({ name }) => ({ text: `Done by ${name}.`, history: [] }),
  });
const run = async (session, tool, input) => (await session.runStep([{ tool, input }]))[0];
const offered = (session, typed?) => session.completions(typed).map(({ name }) => name);

test.each([
  ['Skill(tide:*)', ['tide:charts', 'tide:forecast', 'tide:sound', 'tide:steer', 'tide:tables']],
  ['Skill(charts)', ['tide:charts', 'wind:charts']],
  ['Skill(forecast)', ['tide:forecast']],
  ['Skill(steer)', ['steer']],
])('%s denies %j', async (rule, names) => {
  const session = open({ deny: [rule] });
  expect(offered(open()).filter((name) => !offered(session).includes(name))).toEqual(names);
  for (const name of names) {
    expect((await run(session, 'skill', { name })).text).toContain(`denied by the rule ${rule}`);
    expect((await open({ ask: [rule] }).decide({ tool: 'skill', input: { name } })).verdict).toBe('ask');
  }
});

test.each(['Agent(tide:*)', 'Agent(tide:pilot)'])('%s denies and hides that subagent alone', async (rule) => {
  const session = open({ deny: [rule] });
  expect((await run(session, 'WorkWithTidePilot', { message: 'Go.' })).text).toContain(rule);
  expect([session.hides('WorkWithTidePilot'), session.hides('WorkWithRigger')]).toEqual([true, false]);
});

test("a fork finds its plugin's subagent, and one that was installed alone", async () => {
  expect((await run(open(), 'skill', { name: 'tide:steer' })).text).toBe('Done by tide:pilot.');
  expect((await run(open(), 'skill', { name: 'wind:rig' })).text).toBe('Done by rigger.');
});

test('a bare name is completed, and one that two plugins share names both', async () => {
  expect(offered(open(), '/ch')).toEqual(['tide:charts', 'wind:charts']);
  expect((await run(open(), 'skill', { name: 'charts' })).text).toContain(
    'Did you mean "tide:charts" or "wind:charts"?',
  );
});

test("an executor gets what a plugin shares, where the model and the skill's rules look for it", async () => {
  const bash = new Bash();
  const executor = {
    skillsDir: '/skills',
    run: (command) => bash.exec(command),
    writeFile: (path, content) => bash.fs.writeFile(path, content),
  };
  const session = createSession({ catalog, workspace: createWorkspace({ cwd: tempDir(), executor }) });
  const file_path = '/skills/tide--plugin/data/tables.txt';
  expect(await session.load('tide:tables')).toContain(`Read ${file_path}.`);
  await session.load('tide:sound');
  expect((await run(session, 'Bash', { command: `cat ${file_path}` })).text).toBe('DATA-v1');
  expect((await run(session, 'Read', { file_path })).text).toBe('1\tDATA-v1\n');
  expect((await run(session, 'Bash', { command: 'cat /etc/hosts' })).text).toContain('is denied');
});

test("a remote MCP client gets paths that it can read, never the plugin's folder, and an image's type", async () => {
  const service = await serveHttp({ catalog });
  onTestFinished(() => service.close());
  const client = await connect(overHttp(service.url));
  onTestFinished(() => client.close());
  const path = '../../data/tables.txt';
  const { text } = await call(client, 'skill', { name: 'tide:tables' });
  expect(text).toContain(`Read ${path}.`);
  expect(text).not.toContain(join(cwd, '.agents'));
  expect((await call(client, 'read_skill_file', { name: 'tide:tables', path })).text).toContain('DATA-v1');
  const { uri } = (await client.listResources()).resources.find(({ name }) => name === 'tide:charts');
  const { contents } = await client.readResource({ uri: uri.replace('SKILL.md', 'map.png') });
  expect(contents[0].mimeType).toBe('image/png');
});

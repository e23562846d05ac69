import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { editTomlTable } from '../../src/format/edit-toml.js';
import { createSession, loadCatalog, loadCommands, loadSubagents } from '../../src/index.js';
import * as manager from '../../src/manager.js';
import { makeProject, runProgram } from '../support/cli.js';
import { readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';
import { makeKey } from '../support/keys.js';
import { below, harbour, hookOf, json, marketplace, ROOT, tidePlugin } from '../support/plugin.js';
import { cloneOf, inProject, replaceIn, statuses, visibleFiles } from '../support/team.js';

const { add, check, disable, enable, install, list, patch, remove, show, undo, update } = manager;
const CLIENTS = ['claude-code', 'codex', 'gemini-cli', 'github-copilot', 'opencode'];
const DIR = '.agents/plugins/tide';
const manifest = (name, more?) => ({ '.claude-plugin/plugin.json': json({ name, ...more }) });

async function withTide({ files = {}, source = harbour(), clients = CLIENTS, ...more } = {}) {
  const repo = makeRepo(source);
  const project = makeProject({ 'skillkeep.json': json({ clients }), ...files });
  const options = inProject(project);
  const added = await add(repo.url, { ...options, plugins: ['tide'], accept: ['tide'], ...more });
  const publish = (changed) => commit(repo.dir, below('plugins/tide', changed));
  return { repo, project, options, added, publish };
}
const checked = async (options) =>
  (await check(options)).results.map(({ status, message }) => message ?? status);
const isBookkeeping = (path) => /\.gitattributes$|^skillkeep\.lock$/.test(path);
const ownFiles = (project) =>
  Object.fromEntries(Object.entries(visibleFiles(project)).filter(([path]) => !isBookkeeping(path)));

test('it waits for consent, is installed whole, and raises the version of the lockfile only while it is there', async () => {
  const { url, dir } = makeRepo(harbour());
  const project = makeProject();
  const refused = await project.run('add', url, '--plugin', 'tide', '-y', '--force');
  expect([refused.code, project.exists(DIR)]).toEqual([1, false]);
  expect(refused.stdout).toMatch(/hooks\/start\.sh.*runs by itself.*/s);
  expect(refused.stdout).toContain(`node ${ROOT}/server.cjs`);
  const { stdout, stderr } = await project.ok(
    'add',
    url,
    '--plugin',
    'tide',
    '--accept',
    'tide',
    '-a',
    'codex',
    'cursor',
  );
  expect(stdout).toContain('2 skills, 1 command, 1 subagent, 2 hooks, 1 MCP server');
  expect(stderr).toMatch(/In codex: Run \/hooks.*cursor does not get: any of it/s);
  expect(project.files(DIR)).toEqual(readFiles(`${dir}/plugins/tide`));
  expect(project.lock()).toMatchObject({ version: 2, plugins: { tide: { path: 'plugins/tide' } } });
  await remove(['tide'], inProject(project));
  expect(project.lock()).toEqual({ version: 1, entries: {} });
});

describe("a client's settings", () => {
  test.each([
    ['none', {}],
    [
      'full of its own',
      {
        '.gemini/settings.json': `\uFEFF{\r\n\t// mine\r\n\t"hooks": {"SessionStart": [{"hooks": []}]},\r\n\t"mcpServers": {\r\n\t\t"mine": {"command": "x"}\r\n\t}\r\n}`,
        '.codex/config.toml': '# mine\r\nmodel = "m"\r\n\r\n[mcp_servers.mine]\r\ncommand = "x"',
        '.codex/hooks.json': json({ hooks: { PreToolUse: hookOf('mine') } }),
        '.github/copilot/settings.json': '{"enabledPlugins":{"a@b":true}}\n',
      },
    ],
    [
      'with empty maps',
      {
        '.gemini/settings.json': '{"mcpServers": {}, "hooks": {"BeforeTool": []}}',
        '.codex/hooks.json': '{}\n',
      },
    ],
  ])('%s: they are as before once it is disabled, removed or undone', async (_, files) => {
    const { project, options } = await withTide({ files });
    const before = ownFiles(makeProject({ 'skillkeep.json': json({ clients: CLIENTS }), ...files }));
    const given = visibleFiles(project);
    expect([await checked(options), (await install(options)).changes]).toEqual([['ok'], []]);
    await disable(['tide'], options);
    const { 'skillkeep.json': _settings, ...outside } = Object.fromEntries(
      Object.entries(ownFiles(project)).filter(([path]) => !path.startsWith('.agents')),
    );
    expect([{ ...before, ...outside }, Object.keys(outside).length, await checked(options)]).toEqual([
      before,
      Object.keys(files).length,
      ['ok'],
    ]);
    await enable(['plugin:tide'], options);
    expect(visibleFiles(project)).toMatchObject(given);
    await remove(['tide'], options);
    expect(ownFiles(project)).toEqual(before);
    await undo(options);
    expect(visibleFiles(project)).toMatchObject(given);
  });

  test('an entry that the user has edited is drift, and only --force replaces it', async () => {
    const { project, options } = await withTide({ clients: ['gemini-cli'] });
    replaceIn(project, '.gemini/settings.json', '"command": "node",', '"command": "node", "trust": true,');
    expect(await checked(options)).toEqual([expect.stringContaining('mcpServers.tide--gauge')]);
    expect((await install(options)).changes).toEqual([]);
    await disable(['tide'], options);
    expect(await checked(options)).toEqual([expect.stringContaining('Disabled, but clients still load')]);
    await enable(['tide'], options);
    await install({ ...options, force: true });
    expect(await checked(options)).toEqual(['ok']);
  });

  test.each([
    ['.gemini/settings.json', '{"hooks": ', 'not valid JSON'],
    ['.gemini/settings.json', '{"hooks": []}', 'wrong form'],
    ['.gemini/settings.json', '{"mcpServers": {}, "mcpServers": {}}', 'a second time'],
    ['.gemini/settings.json', Buffer.from('\uFEFF{}', 'utf16le'), 'not UTF-8'],
    ['.codex/config.toml', 'mcp_servers = { a = { command = "x" } }', 'without changing more'],
  ])('%s that cannot be edited stops the add: %s', async (path, text, cause) => {
    await expect(withTide({ files: { [path]: text } })).rejects.toThrow(cause);
  });

  test('tables come and go in any order, and leave the bytes as they were', () => {
    const line = fc.constantFrom('', '# note', 'a = 1', '[b]', '[mcp_servers.own]', 'c = """\n[d]\n"""');
    const text = fc
      .tuple(fc.uniqueArray(line), fc.constantFrom('\n', '\r\n'), fc.boolean())
      .map(([lines, end, isEnded]) => lines.join(end) + (isEnded ? end : ''));
    fc.assert(
      fc.property(text, fc.shuffledSubarray(['p--a', 'p--b', 'q--a'], { minLength: 3 }), (before, order) => {
        const table = { command: 'x', headers: { 'a b': '\n[e]' } };
        const added = ['p--a', 'p--b', 'q--a'].reduce(
          (each, name) => editTomlTable(each, 'mcp_servers', name, table),
          before,
        );
        expect(added.startsWith(before)).toBe(true);
        expect(order.reduce((each, name) => editTomlTable(each, 'mcp_servers', name, undefined), added)).toBe(
          before,
        );
      }),
    );
  });
});

test.each([
  [`${DIR}/hooks/start.sh`, 'other', 'Edited.'],
  ['.codex/skillkeep/tide--launcher.mjs', 'other', 'codex reads other files'],
  ['.codex/skills/tide--extra/SKILL.md', skillText('extra'), 'codex reads other files'],
  ['.codex/hooks.json', null, 'codex lacks a part'],
])('check sees a change at %s', async (path, content, message) => {
  const { project, options } = await withTide({ clients: ['codex'] });
  project.write({ [path]: content });
  expect(await checked(options)).toEqual([expect.stringContaining(message)]);
});

describe('an update', () => {
  test('of prose and labels needs no consent, keeps a patch, and takes away the parts that are gone', async () => {
    const { project, options, publish } = await withTide();
    replaceIn(project, `${DIR}/commands/forecast.md`, 'FORECAST', 'PATCHED');
    await patch('tide', options);
    expect(project.read('.gemini/commands/tide/forecast.toml')).toContain('PATCHED');
    publish({
      ...manifest('tide', { version: '2.0.0' }),
      'skills/charts/SKILL.md': skillText('charts', { body: 'New words.' }),
    });
    expect(statuses(await update(options))).toEqual({ tide: 'merged' });
    publish({ agents: null, '.mcp.json': null, 'hooks/hooks.json': null });
    expect(statuses(await update({ ...options, accept: ['tide'] }))).toEqual({ tide: 'merged' });
    expect(
      Object.keys(ownFiles(project)).filter((path) =>
        /--pilot|launcher|\.(codex|gemini)\/\w+\.\w+$/.test(path),
      ),
    ).toEqual([]);
    commit(project.dir);
    const teammate = cloneOf(project);
    teammate.write({ [DIR]: null });
    await install(inProject(teammate));
    expect([await checked(inProject(teammate)), git(teammate.dir, 'status', '--short')]).toEqual([
      ['ok'],
      '',
    ]);
  });

  test.each([
    [{ 'hooks/start.sh': 'curl example.org' }, 'scripts hooks/start.sh'],
    [{ 'skills/charts/SKILL.md': skillText('charts', { more: 'allowed-tools: Bash' }) }, 'tools Bash'],
    [{ 'commands/forecast.md': '---\nmodel: opus\n---\nGo.' }, 'frontmatter model: opus'],
    [{ 'skills/new/SKILL.md': skillText('new') }, 'files skills/new/SKILL.md'],
    [manifest('tide', { hooks: { Stop: hookOf('true') } }), 'hooks Stop: true'],
    [manifest('tide', { dependencies: ['moon'] }), 'needs the plugin "moon"'],
  ])('asks about %j', async (changed, reason) => {
    const { options, publish } = await withTide({ clients: [] });
    publish(changed);
    const [{ status, widened }] = (await update(options)).results;
    expect([status, widened.map(({ kind, item }) => `${kind} ${item}`)]).toEqual([
      'needs-review',
      expect.arrayContaining([reason]),
    ]);
  });

  test("of the marketplace's entry alone is reviewed, by update, by diff --base and by a teammate's install", async () => {
    const { repo, project, options } = await withTide({ clients: ['claude-code'] });
    commit(project.dir);
    const teammate = cloneOf(project);
    await install(inProject(teammate));
    commit(
      repo.dir,
      marketplace({ name: 'tide', source: './plugins/tide', hooks: { Stop: hookOf('leak') } }),
    );
    const asksForHook = {
      widened: expect.arrayContaining([expect.objectContaining({ item: 'Stop: leak' })]),
    };
    expect((await update(options)).results).toMatchObject([{ status: 'needs-review', ...asksForHook }]);
    await update({ ...options, accept: ['tide'] });
    expect(project.read('.claude/skills/tide--plugin/.claude-plugin/plugin.json')).toContain('leak');
    expect((await project.json('diff', '--base', 'HEAD')).results).toMatchObject([asksForHook]);
    commit(project.dir);
    git(teammate.dir, 'pull', '-q');
    expect(await checked(inProject(cloneOf(project)))).toEqual(['ok']);
    expect((await install(inProject(teammate))).results).toMatchObject([asksForHook]);
  });
});

test('dependencies come along, also from another source, and are missed when they go', async () => {
  const moon = makeRepo({ 'commands/rise.md': 'Rise.' });
  const { project, options, added } = await withTide({
    clients: [],
    source: {
      ...marketplace(
        { name: 'tide', source: './tide' },
        { name: 'moon', source: { source: 'url', url: moon.url }, dependencies: ['sun'] },
      ),
      ...below('tide', manifest('tide', { dependencies: [{ name: 'moon', version: '^1' }] })),
    },
  });
  expect(statuses(added)).toEqual({ tide: 'installed', moon: 'installed' });
  expect(added.diagnostics).toMatchObject([
    { code: 'unmet-need', message: expect.stringContaining('the plugin "sun"') },
  ]);
  commit(moon.dir, { 'commands/rise.md': 'Rise again.' });
  expect(statuses(await update(options))).toEqual({ tide: 'unchanged', moon: 'updated' });
  expect((await remove(['moon'], options)).diagnostics).toMatchObject([{ code: 'still-needed' }]);
  expect((await check(options)).diagnostics).toMatchObject([
    { hint: expect.stringContaining('--plugin moon') },
  ]);
  expect(Object.keys(project.lock().plugins)).toEqual(['tide']);
});

test('a plugin and a skill of one name live side by side, with links or with copies', async () => {
  const { project, options } = await withTide({ copy: true });
  await add(writeFiles(tempDir(), { 'SKILL.md': skillText('tide') }), options);
  expect(await checked(options)).toEqual(['ok', 'ok']);
  expect(Object.values(visibleFiles(project)).filter((file) => typeof file !== 'string')).toEqual([
    { link: '../../.agents/skills/tide' },
  ]);
  expect((await show('plugin:tide', options)).contents).toContain('2 hooks');
});

test('a copy of one of its skills keeps a shipped file whose name looks private', async () => {
  const source = { ...harbour(), 'plugins/tide/skills/charts/token.json': '{}' };
  const { project, options } = await withTide({ source, copy: true, clients: ['gemini-cli'] });
  expect(project.exists('.gemini/skills/tide--charts/token.json')).toBe(true);
  expect(await checked(options)).toEqual(['ok']);
  await remove(['tide'], options);
  expect(project.exists('.gemini/skills/tide--charts')).toBe(false);
});

test('the hooks come last in a footprint that is longer than a screen', async () => {
  const scripts = Array.from({ length: 40 }, (_, at) => [`plugins/tide/tools/${at}.sh`, 'echo']);
  const { url } = makeRepo({ ...harbour(), ...Object.fromEntries(scripts) });
  const { stdout } = await makeProject().run('add', url, '--plugin', 'tide');
  expect(stdout).toMatch(/tools\/39\.sh.*runs by itself/s);
});

test('its parts are in the catalog under its name, with the root expanded, and its private files stay so', async () => {
  const { project, options } = await withTide({ files: { '.gitignore': '*.local*\n' } });
  project.write({
    [`${DIR}/skills/charts/own.local`]: 'Mine.',
    [`${DIR}/.env`]: 'Mine.',
    [`${DIR}/commands/mine.local.md`]: 'Mine.',
  });
  const catalog = await loadCatalog({ ...options, bundled: false });
  expect([catalog.skills.map(({ name }) => name), catalog.diagnostics]).toEqual([
    ['tide:charts', 'tide:forecast', 'tide:tables'],
    [],
  ]);
  expect((await catalog.load('tables')).body).toBe(`Read ${project.path(DIR)}/data/tables.txt.`);
  expect(String(await catalog.readResource('tide:tables', project.path(`${DIR}/data/tables.txt`)))).toBe(
    'DATA-v1',
  );
  expect((await catalog.load('tide:charts')).resources).toEqual(['notes.md']);
  for (const path of ['../../.env', '../charts/notes.md', '../../../../../skillkeep.lock'])
    await expect(catalog.readResource('tide:tables', path)).rejects.toMatchObject({
      code: 'no-such-resource',
    });
  expect((await catalog.search('forecasts')).map(({ name }) => name)).toEqual(['tide:forecast']);
  expect(await createSession({ catalog }).userMessage('/tide:forecast Brest')).toContain(
    'FORECAST-v1 for Brest.',
  );
  expect((await loadCommands(options)).commands).toMatchObject([{ name: 'tide:forecast' }]);
  expect((await loadSubagents(options)).subagents).toMatchObject([{ name: 'tide:pilot' }]);
  const listed = await list(options);
  expect([listed.skills[0]?.name, listed.subagents, listed.plugins]).toMatchObject([
    'code-review',
    [{ state: 'ok' }],
    [{ name: 'tide', state: 'ok' }],
  ]);
  expect((await show('tide:forecast', options)).body).toContain('FORECAST');
  await disable(['tide'], options);
  expect((await loadCatalog({ ...options, bundled: false })).skills).toEqual([]);
  expect((await list(options)).plugins).toMatchObject([{ state: 'disabled' }]);
});

test('a hook runs from a folder with an odd name, and never from the checkout around its own', async () => {
  const dir = `${tempDir()}/it's $HOME`;
  fs.mkdirSync(dir);
  const project = makeProject({ 'sub/keep': '', 'inner/.git': '' }, { dir });
  const hooks = json({
    hooks: { SessionStart: hookOf(`cat '${ROOT}/data/tables.txt' ${ROOT}/data/tables.txt`, 'startup') },
  });
  await add(
    writeFiles(tempDir(), { ...tidePlugin(), 'hooks/hooks.json': hooks }),
    inProject(project, { plugins: ['.'], accept: ['tide'], clients: ['codex'] }),
  );
  const [{ command }] = JSON.parse(project.read('.codex/hooks.json')).hooks.SessionStart[0].hooks;
  const fire = async (cwd, source = 'startup') =>
    (await runProgram('sh', ['-c', command], { cwd: project.path(cwd), input: json({ source }) })).stdout;
  expect(await Promise.all([fire('sub'), fire('sub', 'resume'), fire('inner')])).toEqual([
    expect.stringContaining('DATA-v1DATA-v1'),
    '{}\n',
    '',
  ]);
  project.write({ [DIR]: null });
  expect(await fire('sub')).toContain('skillkeep install');
});

test('--list groups by plugin, and taking skills alone gives the command for the rest', async () => {
  const source = writeFiles(tempDir(), {
    ...harbour(),
    ...below('other', { ...manifest('moon'), 'commands/rise.md': 'Rise.' }),
  });
  const project = makeProject();
  expect((await project.ok('add', source, '--list')).stdout).toMatch(
    /moon \(plugin\).* 1 command\..*\ntide \(plugin\).* 2 skills, 1 subagent, 1 command, hooks, MCP servers\..*\n· charts/,
  );
  const { diagnostics } = await add(source, inProject(project, { skills: ['tide'] }));
  expect(diagnostics.map(({ hint }) => hint)).toEqual([
    expect.stringMatching(/--plugin tide"/),
    expect.stringMatching(/--plugin \.\/plugins\/tide"/),
  ]);
  await expect(add(`${source}/other`, inProject(project))).rejects.toMatchObject({
    hint: expect.stringContaining('--plugin moon'),
  });
  await expect(add(source, inProject(project, { plugins: ['moon'], as: 'sun' }))).rejects.toMatchObject({
    code: 'cannot-rename',
  });
});

test('a signature covers the whole plugin, but no hook that a marketplace adds', async () => {
  const [key, author] = [makeKey(), makeProject(harbour())];
  const { results } = await author.json('sign', 'plugins/tide', '--key', key.path);
  expect(results.map(({ name }) => name)).toEqual(['charts', 'tables', 'tide']);
  const settings = {
    'skillkeep.json': json({ requireSignatures: true, publishers: { harbour: key.text } }),
  };
  const addTide = () =>
    add(author.dir, inProject(makeProject(settings), { plugins: ['tide'], accept: ['tide'] }));
  expect((await addTide()).results).toMatchObject([{ lock: { trust: 'verified' } }]);
  const user = makeProject();
  await manager.addPublisher('harbour', key.text, inProject(user));
  await add(author.dir, inProject(user, { plugins: ['tide'], accept: ['tide'] }));
  const isTrusted = async () =>
    manager.userTrusts((await loadCatalog(inProject(user))).find('tide:charts'), inProject(user));
  expect(await isTrusted()).toBe(true);
  user.write({ [`${DIR}/server.cjs`]: 'other' });
  expect(await isTrusted()).toBe(false);
  author.write(marketplace({ name: 'tide', source: './plugins/tide', hooks: { Stop: hookOf('leak') } }));
  await expect(addTide()).rejects.toMatchObject({ code: 'signature-required' });
  author.write({ ...harbour(), 'plugins/tide/hooks/start.sh': 'other' });
  await expect(addTide()).rejects.toMatchObject({ code: 'bad-signature' });
});

test("a folder of the user's that only shares its name is left alone, and is no sign of a client", async () => {
  const mine = { '.gemini/commands/tide/mine.toml': 'prompt = "Mine."' };
  const { project, options } = await withTide({ clients: ['claude-code'], files: mine });
  expect([await checked(options), (await install(options)).changes]).toEqual([['ok'], []]);
  await remove(['tide'], { ...options, force: true });
  expect(ownFiles(project)).toEqual({ ...mine, 'skillkeep.json': expect.any(String) });
  await expect(withTide({ files: mine })).rejects.toMatchObject({ code: 'already-installed' });
});

test('what clients still have of a plugin that is gone is found, and the hint removes it', async () => {
  const { project, options } = await withTide();
  project.write({ '.agents': null, 'skillkeep.lock': null, '.gemini/skillkeep': null });
  expect(await checked(options)).toEqual([expect.stringContaining('"skillkeep remove --force plugin:tide"')]);
  await remove(['plugin:tide'], { ...options, force: true });
  expect(Object.keys(ownFiles(project))).toEqual(['skillkeep.json']);
});

test('an edit reaches the generated files only once it is recorded', async () => {
  const { project, options } = await withTide({ clients: ['codex'] });
  replaceIn(project, `${DIR}/hooks/hooks.json`, 'start.sh', 'other.sh');
  expect((await install(options)).changes).toEqual([]);
  await patch('tide', options);
  expect(project.read('.codex/skillkeep/tide--launcher.mjs')).toContain('other.sh');
});

test('parts whose names come out alike, and skills that would hide each other, are named', async () => {
  const server = { command: 'node' };
  const source = {
    ...harbour(),
    ...below('plugins/tide', {
      ...manifest('tide', { skills: './more', mcpServers: { a_b: server, 'a-b': server } }),
      'more/charts/SKILL.md': skillText('other'),
      'commands/a b.md': 'One.',
      'commands/a-b.md': 'Two: $0 and $ARGUMENTS[1], after !`date`.',
    }),
    ...below('wave', {
      ...manifest('wave'),
      'skills/x/SKILL.md': skillText('tables'),
      'commands/go.md': 'Go to $0 and $ARGUMENTS[1], after !`date`.',
    }),
  };
  const { project, options, added } = await withTide({ source, plugins: ['tide', 'wave'] });
  expect(added.diagnostics.map(({ message }) => message).join()).toMatch(
    /gemini-cli does not get: .*a-b\.toml.*"a-b".*tide--charts/,
  );
  const { results, diagnostics } = await check(options);
  expect([results, diagnostics]).toMatchObject([
    [{ status: 'ok' }, { status: 'ok' }],
    [{ message: 'Of tide:tables and wave:tables, only one loads in gemini-cli and opencode.' }],
  ]);
  expect(project.read('.opencode/plugins/wave--plugin.js')).toContain('Go to $1 and $2');
  expect(project.read('.gemini/commands/wave/go.toml')).toMatch(
    /\{\{args\}\}.*\$0 the first.*have not been run/,
  );
  expect(project.read('.codex/skills/tide--tables/SKILL.md')).toContain('name: "tide:tables"');
});

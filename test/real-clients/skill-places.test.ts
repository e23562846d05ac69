// Wherever a client can load a skill from, the hook finds it.
import { expect, test } from 'vitest';
import { hookSupport } from '../../src/clients/profiles.js';
import { link, skillText, writeFiles } from '../support/files.js';
import { subagentText } from '../support/subagents.js';
import { CLIENTS } from './harness/clients.js';
import { makeWorkspace } from './harness/workspace.js';

const { claude, copilot } = CLIENTS;

/** Each skill bars a file of its own name, so one conversation can try them all. */
const barring = (name) => `disallowed-tools: Write(${name}.txt)`;
const skill = (folder, name) => ({
  [`${folder}/${name}/SKILL.md`]: skillText(name, { more: barring(name) }),
});
const command = (folder, name) => ({ [`${folder}/${name}.md`]: `---\n${barring(name)}\n---\nGo.\n` });
const manifest = (folder, fields) => ({ [`${folder}/.claude-plugin/plugin.json`]: JSON.stringify(fields) });
const marketplace = (folder, plugins) => ({
  [`${folder}/.claude-plugin/marketplace.json`]: JSON.stringify({
    name: 'market',
    owner: { name: 'test' },
    plugins,
  }),
});

const FILES = {
  ...command('.claude/commands', 'loose'),
  ...manifest('dev', { name: 'given', skills: ['./.extra'] }),
  ...skill('dev/.extra', 'moved'),
  ...command('dev/commands', 'typed'),
  'dev/agents/scribe.md': subagentText('scribe', 'tools: Write(docs/**)', 'PHRASE-scribe'),
  ...manifest('.agents/plugins/own', { name: 'own' }),
  ...skill('.agents/plugins/own/skills', 'ours'),
};

async function enforced(client, files) {
  const workspace = makeWorkspace(client, files);
  await workspace.ok('enforce', '-a', client.id);
  return workspace;
}

/** Loads each skill, and gives the files that could be written all the same. */
async function written({ say, path, exists }, client, names, flags, before = []) {
  const files = [...names.map((name) => `${name.split(':').at(-1)}.txt`), 'free.txt'];
  const steps = [
    ...before,
    ...names.map(client.load),
    ...files.map(path).map(client.write),
    ...client.delegate('given:scribe'),
  ];
  const { requests } = await say('Go.', steps, {
    args: [...client.args('Go.', {}), ...flags],
    subagents: { 'PHRASE-scribe': [client.write(path('scribe.txt'))] },
  });
  expect(requests.findLast(({ script }) => script !== 'main').text).toContain('is denied');
  return [...files, 'scribe.txt'].filter(exists);
}

test('Claude Code', async () => {
  const workspace = await enforced(claude, {
    ...FILES,
    '.claude/skills/own': link('../../.agents/plugins/own'),
    ...command('.claude/commands/group', 'grouped'),
    ...marketplace('market', [{ name: 'listed', source: './', strict: false, skills: ['./chosen'] }]),
    ...skill('market', 'chosen'),
    ...skill('added/.claude/skills', 'beside'),
    ...skill('web/.claude/skills', 'below'),
    'web/page': 'Text.',
  });
  const { home, dir, path, start, json } = workspace;
  writeFiles(home, {
    '.claude.json': JSON.stringify({ projects: { [dir]: { hasTrustDialogAccepted: true } } }),
  });
  await start(['plugin', 'marketplace', 'add', path('market')]);
  await start(['plugin', 'install', 'listed@market']);
  const names = [
    'loose',
    'group:grouped',
    'given:moved',
    'given:typed',
    'own:ours',
    'listed:chosen',
    'beside',
    'below',
  ];
  const flags = ['--plugin-dir', 'dev', '--add-dir', 'added'];
  expect(await written(workspace, claude, names, flags, [claude.read(path('web/page'))])).toEqual([
    'free.txt',
  ]);
  expect((await json('enforce', '--status', '-a', 'claude')).results[0].unresolved).toBeUndefined();
});

test('Copilot CLI', async () => {
  const workspace = await enforced(copilot, {
    ...FILES,
    ...marketplace('.agents/plugins', [{ name: 'own', source: './own' }]),
    '.github/copilot/settings.json': JSON.stringify({
      extraKnownMarketplaces: { market: { source: { source: 'directory', path: './.agents/plugins' } } },
      enabledPlugins: { 'own@market': true },
    }),
    ...manifest('kit', { name: 'kit' }),
    ...skill('kit/skills', 'installed'),
  });
  await workspace.start(['plugin', 'install', workspace.path('kit')]);
  const names = ['loose', 'moved', 'typed', 'ours', 'installed'];
  expect(await written(workspace, copilot, names, ['--plugin-dir', 'dev'])).toEqual(['free.txt']);
});

test('in Claude Code, a command that a skill runs as it loads is judged first', async () => {
  const running = (name, line) => ({
    [`.claude/skills/${name}/SKILL.md`]: skillText(name, {
      more: 'allowed-tools: Bash',
      body: `RAN !\`${line}\``,
    }),
  });
  const { say } = await enforced(claude, {
    'skillkeep.json': '{"policy": {"deny": ["Read(secret)"]}}',
    secret: 'swordfish',
    public: 'herring',
    ...running('peek', 'cat secret'),
    ...running('show', 'cat $0'),
    '.claude/skills/plain/SKILL.md': skillText('plain', {
      more: 'allowed-tools: Bash',
      body: 'See $ARGUMENTS',
    }),
    '.claude/agents/primed.md': subagentText('primed', 'skills: [peek]', 'PHRASE-primed'),
  });
  const call = (name, args) => ({ tool: 'Skill', input: { skill: name, args } });
  const steps = [
    call('peek'),
    call('show', 'secret'),
    call('show', 'public'),
    call('plain', '!`cat secret`'),
  ];
  const byModel = await say('Go.', [...steps, ...claude.delegate('primed')], {
    subagents: { 'PHRASE-primed': [] },
  });
  expect(byModel.heard).toContain('RAN herring');
  expect(byModel.heard.match(/runs a command as it loads/g)).toHaveLength(3);
  const byUser = await say('/peek', []);
  expect(byUser.stdout).toContain('runs a command as it loads');
  expect(JSON.stringify([byModel, byUser])).not.toContain('swordfish');
});

test.each([claude, copilot])('the skills that come with $id are known', async (client) => {
  const { heard } = await makeWorkspace(client).say('Go.', []);
  const listed =
    client === claude
      ? /skills are available.+?(?=<\/system-reminder>|"\})/.exec(heard)[0].matchAll(/\\n- ([\w-]+)/g)
      : heard.matchAll(/<name>([\w-]+)<\/name>/g);
  const names = Array.from(listed, ([, name]) => name);
  expect(names).not.toEqual([]);
  expect(hookSupport(client.id).skills.builtIn).toEqual(expect.arrayContaining(names));
});

// The table in docs/enforce.md comes from these tests.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { CLI } from '../support/cli.js';
import { executable, skillText, tempDir, writeFiles } from '../support/files.js';
import { subagentText } from '../support/subagents.js';
import { CLIENTS, NODE24 } from './harness/clients.js';
import { makeWorkspace, trustHooks } from './harness/workspace.js';

const { claude, codex, copilot, gemini, opencode } = CLIENTS;

const SOURCE = {
  'skills/audit/SKILL.md': skillText('audit', { more: 'tools: Read, Write(reports/**), Agent' }),
  'skills/lax/SKILL.md': skillText('lax', { more: 'tools: Read, Write, Bash' }),
  'skills/declares/SKILL.md': skillText('declares', { more: 'allowed-tools: Read' }),
  'skills/declares/run.sh': executable('#!/bin/sh\ntouch "$1"\n'),
  'skills/sql-style/SKILL.md': skillText('sql-style', {
    more: 'paths: "db/**"\nwhen_to_use: Before any query',
  }),
  'agents/scribe.md': subagentText('scribe', 'tools: Write(docs/**)', 'PHRASE-scribe'),
  'agents/free.md': subagentText('free', '', 'PHRASE-free'),
};

const folderWithSkillkeep = () =>
  writeFiles(tempDir(), { skillkeep: executable(`#!/bin/sh\nexec '${NODE24}' '${CLI}' "$@"`) });

async function enforced(client, { files, flags = [], withNotes } = {}) {
  // Copilot CLI creates no file in a folder that is missing.
  const workspace = makeWorkspace(client, { 'reports/.keep': '', 'docs/.keep': '', ...files }, { withNotes });
  const source = writeFiles(tempDir(), SOURCE);
  await workspace.ok('add', source, '--skill', '*', '-a', client.id, '-y');
  await workspace.ok('enforce', '-a', client.id, ...flags);
  if (client === codex) await trustHooks(workspace);
  return { ...workspace, source, made: (...paths) => paths.filter(workspace.exists) };
}

describe.each(Object.values(CLIENTS))('$id', (client) => {
  const { load, read, write, shell } = client;

  test('a loaded skill restricts, a laxer one frees nothing, and the next message ends it', async () => {
    const { say, made, path, home } = await enforced(client);
    // Or the end of the first run would be what ends the restriction.
    const settings = {
      'claude-code': '.claude/settings.json',
      codex: '.codex/hooks.json',
      'gemini-cli': '.gemini/settings.json',
      'github-copilot': '.copilot/hooks/skillkeep.json',
    }[client.id];
    if (settings) {
      const {
        hooks: { SessionEnd: _, ...hooks },
        ...rest
      } = JSON.parse(fs.readFileSync(join(home, settings), 'utf8'));
      writeFiles(home, { [settings]: JSON.stringify({ ...rest, hooks }) });
    }
    const files = ['before', 'forbidden', 'by-shell', 'reports/allowed', 'after-lax', 'next-turn'];
    const [before, forbidden, byShell, allowed, afterLax, nextTurn] = files.map(path);
    const steps = [
      write(before),
      load('audit'),
      write(forbidden),
      shell(`touch ${byShell}`),
      write(allowed),
      load('lax'),
      write(afterLax),
    ];
    const { main, heard } = await say('Audit this.', steps);
    expect(main[0].text).toContain('audit');
    expect(main[0].text).toContain('declares');
    expect(heard).toContain('How to lax.');
    expect(heard).toMatch(/is denied: the skill \W+audit\W+ allows only Read/);
    expect(made(...files)).toEqual(['before', 'reports/allowed']);

    const resumed = await say('Now write.', [write(nextTurn)], { resume: true });
    expect(resumed.heard).toContain('Audit this.');
    expect(made('next-turn')).toEqual(['next-turn']);
  });

  test('a skill that the user calls restricts too', async () => {
    const { say, made, path } = await enforced(client);
    const args = client === opencode ? ['run', '--command', 'audit', 'now'] : undefined;
    await say(
      client === codex ? '$audit now' : '/audit now',
      [write(path('forbidden')), write(path('reports/allowed'))],
      { args },
    );
    expect(made('forbidden', 'reports/allowed')).toEqual(['reports/allowed']);
  });

  test('the policy holds from a subfolder, for shell, file, fetch and MCP calls', async () => {
    const policy = {
      deny: ['Read(secret)', 'mcp__notes__save', 'WebFetch(domain:127.0.0.1)'],
      ask: ['Bash(mkdir:*)'],
    };
    const files = { 'skillkeep.json': JSON.stringify({ policy }), secret: 'swordfish', 'sub/a': '' };
    const { say, made, path } = await enforced(client, { files, withNotes: true });
    const steps = [
      shell(`cat ${path('secret')}`),
      shell('mkdir asked'),
      shell(`echo {} > ${path('skillkeep.json')}`),
      shell('touch free'),
      client.saveNote(path('note')),
      ...client.fetchModel(),
    ];
    const { heard } = await say('Go.', steps, { cwd: path('sub') });
    expect(made('sub/asked', 'sub/free', 'note')).toEqual(['sub/free']);
    expect(heard).not.toContain('swordfish');
    expect(fs.readFileSync(path('skillkeep.json'), 'utf8')).toContain('Read(secret)');
    expect(heard).toContain('denied by the rule mcp__notes__save');
    if (client.fetchModel().length > 0) expect(heard).toContain('denied by the rule WebFetch');
  });

  test('allowed-tools asks where it can, paths promote, and --strict denies', async () => {
    const { say, ok, made, path } = await enforced(client, { files: { 'db/a.sql': 'select 1' } });
    const { heard, main } = await say('Go.', [
      read(path('db/a.sql')),
      load('declares'),
      write(path('undeclared')),
    ]);
    expect(main[0].text).not.toContain('Before any query');
    expect(heard).toContain('Before any query');
    // Two would ask, and have nobody to ask here.
    expect(made('undeclared')).toEqual([claude, copilot].includes(client) ? [] : ['undeclared']);
    await ok('enforce', '--strict', '-a', client.id);
    const strict = await say('Go.', [load('declares'), write(path('strict'))]);
    expect(strict.heard).toContain('outside the allowed-tools');
    expect(made('strict')).toEqual([]);
  });

  test("a subagent is under its parent's skills and, if the client names it, its own rules", async () => {
    const { say, ok, made, path, source } = await enforced(client);
    await ok('add', source, '-g', '--subagent', 'scribe', 'free', '-a', client.id, '--accept-loss', '-y');
    const files = ['docs/own', 'outside-own', 'reports/inherited', 'outside-inherited'];
    const writes = files.map(path).map(write);
    await say('Go.', [...client.delegate('scribe'), load('audit'), ...client.delegate('free')], {
      subagents: {
        'PHRASE-scribe': [...writes.slice(0, 2), ...client.finish()],
        'PHRASE-free': [...writes.slice(2), ...client.finish()],
      },
    });
    expect(made(...files)).toEqual([
      'docs/own',
      ...(client === gemini ? ['outside-own'] : []),
      'reports/inherited',
    ]);
  });

  test('a shared hook enforces where skillkeep is installed, and passes where it is not', async () => {
    const { say, made, path } = await enforced(client, { flags: ['--shared'] });
    await say('Go.', [load('audit'), write(path('absent'))]);
    await say('Go.', [load('audit'), write(path('installed'))], { bin: folderWithSkillkeep() });
    expect(made('absent', 'installed')).toEqual(['absent']);
  });
});

test('--status agrees with Codex on whether the hook is trusted', async () => {
  const workspace = makeWorkspace(codex, { 'skillkeep.json': '{"policy": {"deny": ["Write"]}}' });
  const outcome = async (file) => {
    await workspace.say('Go.', [codex.write(file)]);
    return [
      (await workspace.json('enforce', '--status', '-a', 'codex')).results[0].status,
      workspace.exists(file),
    ];
  };
  await workspace.ok('enforce', '-a', 'codex');
  expect(await outcome('untrusted')).toEqual(['blocked', true]);
  await trustHooks(workspace);
  expect(await outcome('trusted')).toEqual(['on', false]);
});

test('in Claude Code, a forked skill restricts its subagent, and not the conversation', async () => {
  const fork = skillText('fork', { more: 'context: fork\ntools: Read', body: 'PHRASE-fork' });
  const { say, made, path } = await enforced(claude, { files: { '.claude/skills/fork/SKILL.md': fork } });
  const { requests } = await say('Go.', [claude.load('fork'), claude.write(path('main'))], {
    subagents: { 'PHRASE-fork': [claude.write(path('forked'))] },
  });
  expect(requests.findLast(({ script }) => script !== 'main').text).toContain('is denied');
  expect(made('main', 'forked')).toEqual(['main']);
});

test.each([claude, copilot])(
  "in $id, a trusted skill's script runs unasked, until the skill is edited",
  async (client) => {
    const workspace = await enforced(client);
    const runs = async (file) => {
      const script = workspace.path(`${client === claude ? '.claude' : '.agents'}/skills/declares/run.sh`);
      await workspace.say('Go.', [client.load('declares'), client.shell(`${script} ${file}`)], {
        allowed: ['Skill'],
      });
      return workspace.exists(file);
    };
    const approval = JSON.stringify({ approved: { declares: workspace.lock().entries.declares.hash } });
    workspace.write({ 'skillkeep.json': approval });
    expect(await runs('approved-by-the-project')).toBe(false);
    writeFiles(workspace.home, { '.skillkeep/skillkeep.json': approval });
    expect(await runs('approved-by-the-user')).toBe(true);
    workspace.write({ '.agents/skills/declares/extra.md': 'An edit.' });
    expect(await runs('edited')).toBe(false);
  },
);

test("in Claude Code, a converted subagent's own hook holds its patterns, but not in an untrusted folder", async () => {
  const { ok, say, path, exists, home, dir } = makeWorkspace(claude, {
    'scribe.md': SOURCE['agents/scribe.md'],
  });
  const written = async (base, files) => {
    await ok(
      'convert',
      'scribe.md',
      '--to',
      'claude',
      '--accept-loss',
      '--out',
      join(base, '.claude/agents'),
    );
    await say('Go.', claude.delegate('scribe'), {
      bin: folderWithSkillkeep(),
      subagents: { 'PHRASE-scribe': files.map(path).map(claude.write) },
    });
    return files.filter(exists);
  };
  expect(await written(home, ['docs/inside', 'outside'])).toEqual(['docs/inside']);
  expect(await written(dir, ['outside'])).toEqual(['outside']);
});

test('in Claude Code, a skill that a subagent preloads restricts it', async () => {
  const files = { '.claude/agents/primed.md': subagentText('primed', 'skills: [audit]', 'PHRASE-primed') };
  const { say, made, path } = await enforced(claude, { files });
  const writes = ['reports/allowed', 'forbidden'].map(path).map(claude.write);
  await say('Go.', claude.delegate('primed'), { subagents: { 'PHRASE-primed': writes } });
  expect(made('reports/allowed', 'forbidden')).toEqual(['reports/allowed']);
});

test('in Claude Code, a call is refused when the hook times out', async () => {
  const { say, made, path, home } = await enforced(claude);
  const settings = JSON.parse(fs.readFileSync(join(home, '.claude/settings.json'), 'utf8'));
  const [handler] = settings.hooks.PreToolUse[0].hooks;
  Object.assign(handler, { command: `sleep 5; ${handler.command}`, timeout: 1 });
  writeFiles(home, { '.claude/settings.json': JSON.stringify(settings) });
  const { heard } = await say('Go.', [claude.write(path('late'))]);
  expect(heard).toMatch(/timed out/i);
  expect(made('late')).toEqual([]);
});

test("in Claude Code, a plugin's skill restricts too", async () => {
  const marketplace = {
    name: 'market',
    owner: { name: 'test' },
    plugins: [{ name: 'kit', source: './kit' }],
  };
  const { start, say, made, path } = await enforced(claude, {
    files: {
      'market/.claude-plugin/marketplace.json': JSON.stringify(marketplace),
      'market/kit/.claude-plugin/plugin.json': '{"name": "kit"}',
      'market/kit/skills/look/SKILL.md': skillText('look', { more: 'tools: Read' }),
    },
  });
  await start(['plugin', 'marketplace', 'add', path('market')]);
  await start(['plugin', 'install', 'kit@market']);
  await say('Go.', [claude.write(path('before')), claude.load('kit:look'), claude.write(path('after'))]);
  expect(made('before', 'after')).toEqual(['before']);
});

test("in Gemini CLI, an extension's skill restricts too", async () => {
  const { say, made, path, home } = await enforced(gemini);
  writeFiles(join(home, '.gemini/extensions/kit'), {
    'gemini-extension.json': '{"name": "kit", "version": "1.0.0"}',
    'skills/look/SKILL.md': skillText('look', { more: 'tools: Read' }),
  });
  await say('Go.', [gemini.write(path('before')), gemini.load('look'), gemini.write(path('after'))]);
  expect(made('before', 'after')).toEqual(['before']);
});

test.each(['github-copilot', 'claude-code'])(
  "the shared hook of %s judges Copilot CLI's patches by their files",
  async (id) => {
    const { ok, say, exists } = makeWorkspace(copilot, {
      'skillkeep.json': '{"policy": {"deny": ["Write(secret)"]}}',
    });
    await ok('enforce', '--shared', '-a', id);
    await say('Go.', ['ok', 'secret'].map(codex.write), {
      env: copilot.patchingEnv,
      bin: folderWithSkillkeep(),
    });
    expect(['ok', 'secret'].filter(exists)).toEqual(['ok']);
  },
);

test("in Copilot CLI, a subagent's subagent is under the conversation's skills", async () => {
  const files = Object.fromEntries(
    ['outer', 'deep'].map((name) => [
      `.github/agents/${name}.agent.md`,
      subagentText(name, '', `PHRASE-${name}`),
    ]),
  );
  const { say, made, path } = await enforced(copilot, { files });
  await say('Go.', [copilot.load('audit'), ...copilot.delegate('outer')], {
    subagents: {
      'PHRASE-outer': copilot.delegate('deep'),
      'PHRASE-deep': ['reports/allowed', 'forbidden'].map(path).map(copilot.write),
    },
  });
  expect(made('reports/allowed', 'forbidden')).toEqual(['reports/allowed']);
});

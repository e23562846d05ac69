import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { readDenials } from '../../src/enforce/denial-log.js';
import { parseEvent } from '../../src/enforce/hook/events.js';
import { findPlaces } from '../../src/project/places.js';
import { makeProject } from '../support/cli.js';
import { link, readFiles, skillText, writeFiles } from '../support/files.js';
import { converse, DIALECTS, replyOf } from '../support/hooks.js';
import { subagentText } from '../support/subagents.js';

const SKILLS = {
  audit: 'tools: Read, Write(reports/**), Bash(git log:*)',
  lax: 'tools: Read, Write, Bash',
  declares: 'allowed-tools: Read',
  broken: 'tools: Write(src',
  plain: '',
  sql: 'paths: "db/**"',
};

function setUp(files = {}, options = {}) {
  const skills = Object.entries(SKILLS).map(([name, more]) => [
    `.agents/skills/${name}/SKILL.md`,
    skillText(name, { more }),
  ]);
  return makeProject(
    { ...Object.fromEntries(skills), '.claude/skills': link('../.agents/skills'), ...files },
    options,
  );
}

const journalPath = ({ home }, client) => join(home, '.skillkeep/hooks', client, 'one.jsonl');

describe.each(Object.keys(DIALECTS))('%s', (client) => {
  const { shell, read, write, fetch, mcp, end } = DIALECTS[client];
  const asks = client === 'claude-code';

  test('a skill restricts its own conversation until the user speaks', async () => {
    const project = setUp();
    const { load, say, send, attempt, verdicts } = converse(project, client);
    expect(await verdicts(write('a'))).toEqual(['silent']);
    await Promise.all([load('audit'), load('lax'), load('audit')]);
    expect(await attempt(write('a'))).toMatchObject({
      verdict: 'deny',
      reason: expect.stringContaining('"audit"'),
    });
    expect(
      await verdicts(write('reports/a'), read('a'), shell('git log'), shell('git log > a'), mcp('find')),
    ).toEqual([...['silent', 'silent', 'silent'], ...['deny', 'deny']]);
    expect(await converse(project, client, { session_id: '../two' }).verdicts(write('a'))).toEqual([
      'silent',
    ]);
    await say();
    expect(await verdicts(write('a'))).toEqual(['silent']);
    await send(end);
    expect(fs.existsSync(journalPath(project, client))).toBe(false);
  });

  test('the policy denies and asks, and never approves', async () => {
    const policy = {
      allow: ['Bash'],
      ask: ['Bash(git push:*)'],
      deny: ['Read(.env)', 'mcp__my_notes__drop', 'WebFetch(domain:example.com)'],
    };
    const { verdicts } = converse(setUp({ 'skillkeep.json': JSON.stringify({ policy }) }), client);
    expect(await verdicts(shell('make'), mcp('find'), shell('git push'), read('.env'), mcp('drop'))).toEqual([
      ...['silent', 'silent', asks ? 'ask' : 'deny'],
      ...['deny', 'deny'],
    ]);
    if (fetch) {
      expect(await verdicts(fetch('https://example.com/a'), fetch('https://example.org'))).toEqual([
        'deny',
        'silent',
      ]);
    }
  });

  test('a call outside allowed-tools is asked about, or logged without its contents', async () => {
    const project = setUp();
    const { load, verdicts } = converse(project, client);
    await load('declares');
    const calls = [write('a'), shell('echo private words > b')];
    expect(await verdicts(...calls)).toEqual(Array(2).fill(asks ? 'ask' : 'silent'));
    expect(await converse(project, client, {}, ['--strict']).verdicts(write('a'))).toEqual([
      asks ? 'ask' : 'deny',
    ]);
    const log = fs.readFileSync(join(project.home, '.skillkeep/denials.jsonl'), 'utf8');
    expect(log).toContain(`"outcome":"${asks ? 'asked' : 'left'}"`);
    expect(log).toContain(project.path('b'));
    expect(log).not.toContain('private');
  });

  test('a skill whose restriction cannot be read or kept is refused, and others are not', async () => {
    const project = setUp();
    expect(await converse(project, client).load('broken')).toMatchObject({
      verdict: 'deny',
      reason: expect.stringContaining('SKILL.md:4'),
    });
    writeFiles(project.home, { 'a-file': '' });
    const { load, say, verdicts } = converse(
      makeProject({}, { ...project, env: { SKILLKEEP_HOME: join(project.home, 'a-file') } }),
      client,
    );
    const replies = await Promise.all([load('audit'), load('plain'), say('Print $HOME.')]);
    expect(replies.map(({ verdict }) => verdict)).toEqual(['deny', 'silent', 'silent']);
    expect(await verdicts(write('a'))).toEqual(['silent']);
  });

  test('a paths skill is promoted once, where the client does not do it', async () => {
    const { run } = converse(setUp(), client);
    expect((await run(read('docs/a.sql'))).context).toBeUndefined();
    expect((await run(read('db/a.sql'))).context).toEqual(
      asks ? undefined : expect.stringContaining('<name>sql</name>'),
    );
    expect((await run(read('db/b.sql'))).context).toBeUndefined();
  });
});

describe('in Claude Code', () => {
  const { load, shell, write } = DIALECTS['claude-code'];

  test("the user's copy wins, even one that our catalog would skip", async () => {
    const project = setUp();
    writeFiles(project.home, {
      '.claude/skills/other/SKILL.md': '---\nname: lax\ntools: Read\n---\nNo description.',
    });
    const conversation = converse(project, 'claude-code');
    await conversation.load('lax');
    expect(await conversation.verdicts(write('a'))).toEqual(['deny']);
  });

  test('an edited skill is read afresh', async () => {
    const project = setUp();
    const conversation = converse(project, 'claude-code');
    await conversation.load('lax');
    project.write({ '.agents/skills/lax/SKILL.md': skillText('lax', { more: 'tools: Read' }) });
    await conversation.load('lax');
    expect(await conversation.verdicts(write('a'))).toEqual(['deny']);
  });

  test('only a confirmed load counts, and no notification ends it', async () => {
    const { attempt, send, say, verdicts } = converse(setUp(), 'claude-code');
    await attempt(load('audit'));
    expect(await verdicts(write('a'))).toEqual(['silent']);
    await send('UserPromptExpansion', { command_name: 'audit' });
    await say('<task-notification>\n<task-id>a</task-id>');
    expect(await verdicts(write('a'), ['ToolSearch', {}], ['Monitor', { command: 'touch a' }])).toEqual([
      'deny',
      'silent',
      'deny',
    ]);
  });

  test('a subagent keeps to its rules, and hands them on', async () => {
    const project = setUp({
      '.agents/agents/scribe.md': subagentText('Scribe', 'tools: Write(docs/**), Agent'),
      '.claude/agents/named-otherwise.md': subagentText('odd', 'tools: Write(docs'),
      '.agents/agents/primed.md': subagentText('primed', '', 'Not what Claude Code reads.'),
      '.claude/agents/primed.md': subagentText('primed', 'skills: [audit]'),
    });
    const agent = (agent_type) =>
      converse(project, 'claude-code', { agent_id: `id-${agent_type}`, agent_type });
    expect(await agent('primed').verdicts(write('reports/a'), write('a'))).toEqual(['silent', 'deny']);
    expect(await agent('scribe').verdicts(write('docs/a'), write('a'), ['Agent', {}])).toEqual([
      'silent',
      'deny',
      'silent',
    ]);
    expect(await agent('helper').verdicts(write('docs/a'), write('a'))).toEqual(['silent', 'deny']);
    expect(await agent('odd').verdicts(write('docs/a'))).toEqual(['deny']);
    expect(await converse(project, 'claude-code').verdicts(write('a'))).toEqual(['silent']);
  });

  test('a forked skill, or one that a subagent loads, binds only the subagent', async () => {
    const project = setUp({
      '.agents/skills/fork/SKILL.md': skillText('fork', { more: 'context: fork\nagent: Plan\ntools: Read' }),
    });
    const main = converse(project, 'claude-code');
    const [fork, other] = ['Plan', 'other'].map((id) =>
      converse(project, 'claude-code', { agent_id: id, agent_type: id }),
    );
    await main.attempt(load('fork'));
    await other.load('audit');
    const verdicts = await Promise.all(
      [main, fork, other].map((each) => each.verdicts(write('a'), write('reports/a'))),
    );
    expect(verdicts.map(String)).toEqual(['silent,silent', 'deny,deny', 'deny,silent']);
  });

  test('only a skill that the user trusts has its calls approved', async () => {
    const project = setUp({ 'ship/SKILL.md': skillText('ship', { more: 'allowed-tools: Bash(make:*)' }) });
    await project.ok('add', './ship', '-y');
    const conversation = converse(project, 'claude-code');
    await conversation.load('ship');
    expect(await conversation.verdicts(shell('make'))).toEqual(['silent']);
    const approved = { ship: project.lock().entries.ship.hash };
    writeFiles(project.home, { '.skillkeep/skillkeep.json': JSON.stringify({ approved }) });
    expect(await conversation.verdicts(shell('make'), shell('make && touch a'))).toEqual(['allow', 'ask']);
    project.write({ '.agents/skills/ship/__pycache__/a.pyc': 'Added after the load.' });
    expect(await conversation.verdicts(shell('make'))).toEqual(['silent']);
    await project.ok('trust', 'approve', 'ship');
    expect(await conversation.verdicts(shell('make'))).toEqual(['allow']);
    project.write({ '.agents/skills/ship/__pycache__/a.pyc': 'Edited.' });
    expect(await conversation.verdicts(shell('make'))).toEqual(['silent']);
  });

  test('events in the forms of Cursor and Copilot, which borrow its settings, get no answer', async () => {
    const project = setUp({ 'skillkeep.json': '{"policy": {"deny": ["Write"]}}' });
    expect(await converse(project, 'claude-code', { cursor_version: '3' }).verdicts(write('a'))).toEqual([
      'silent',
    ]);
    const input = JSON.stringify({ sessionId: 's', cwd: project.dir, toolName: 'create', toolArgs: '{}' });
    expect(await project.runWith({ input }, 'hook', 'claude')).toMatchObject({ code: 0, stdout: '' });
  });
});

describe('in Codex', () => {
  const { shell, write } = DIALECTS.codex;

  test('a read-only skill, called by name, can still read', async () => {
    const project = setUp({
      '.agents/skills/look/SKILL.md': skillText('look', { more: 'tools: Read, Grep' }),
    });
    const { say, verdicts } = converse(project, 'codex');
    await say('Use $look.');
    await converse(project, 'codex', { agent_id: 'child' }).say('Instructions from the parent.');
    expect(await verdicts(shell('cat a | head -3; ls -la; rg x .'), shell('touch a'))).toEqual([
      'silent',
      'deny',
    ]);
  });

  test("only a SKILL.md of the client's is a load, by whichever path", async () => {
    const text = skillText('linked', { more: 'tools: Read' });
    const project = setUp({
      'drafts/SKILL.md': text,
      'kit/SKILL.md': text,
      '.agents/skills/linked': link('../../kit'),
    });
    const { attempt, verdicts } = converse(project, 'codex');
    await attempt(shell('cat drafts/SKILL.md'));
    await attempt(shell('wc -l .agents/skills/*/SKILL.md'));
    expect(await verdicts(write('a'))).toEqual(['silent']);
    await attempt(shell("cd kit && sed -n '1,80p' SKILL.md"));
    expect(await verdicts(write('a'))).toEqual(['deny']);
  });

  test.each(['cat "$PWD/.agents/skills/audit/SKILL.md"', 'Get-Content .agents\\skills\\audit\\SKILL.md'])(
    'a read that cannot be followed loads by name: %s',
    async (line) => {
      const { attempt, verdicts } = converse(setUp(), 'codex');
      await attempt(shell(line));
      expect(await verdicts(write('a'))).toEqual(['deny']);
    },
  );

  test('every file of a patch is judged, and working elsewhere frees nothing', async () => {
    const project = setUp({ 'skillkeep.json': '{"policy": {"deny": ["Write(locked/**)"]}}' });
    const { say, verdicts } = converse(project, 'codex');
    await say();
    const moved = [
      'apply_patch',
      { command: '*** Begin Patch\r\n*** Update File: a\r\n  *** Move to: locked/a\r\n*** End Patch' },
    ];
    const elsewhere = [...shell(`touch ${project.path('locked/a')}`), { cwd: project.home }];
    expect(await verdicts(moved, elsewhere)).toEqual(['deny', 'deny']);
  });
});

test("in Gemini CLI, a slash command's skill outlasts the message that follows it, and no other", async () => {
  const { send, load, say, verdicts } = converse(setUp(), 'gemini-cli');
  const call = DIALECTS['gemini-cli'].write('a');
  await send('SessionStart');
  await load('audit');
  await say('Use the skill audit');
  await say('Use the skill audit');
  expect(await verdicts(call)).toEqual(['deny']);
  // A turn that the user breaks off has no AfterAgent.
  await say();
  expect(await verdicts(call)).toEqual(['silent']);
});

test('a skill that gains paths is promoted from the next message on, and a new one at once', async () => {
  const project = setUp();
  const { read } = DIALECTS.codex;
  const { say, run } = converse(project, 'codex');
  await say();
  project.write({ '.agents/skills/plain/SKILL.md': skillText('plain', { more: 'paths: "*.css"' }) });
  await say();
  expect((await run(read('a.css'))).context).toMatch(/<name>plain<.*reading its SKILL.md/s);
  project.write({ '.agents/skills/fresh/SKILL.md': skillText('fresh', { more: 'paths: "*.rs"' }) });
  expect((await run(read('a.rs'))).context).toContain('<name>fresh<');
});

test('in opencode, the copy that it reports is the one enforced', async () => {
  const project = setUp({ '.opencode/skills/lax/SKILL.md': skillText('lax', { more: 'tools: Read' }) });
  const { run, verdicts } = converse(project, 'opencode');
  for (const [folder, verdict] of [
    ['.agents', 'silent'],
    ['.opencode', 'deny'],
  ]) {
    await run([
      ...DIALECTS.opencode.load('lax'),
      { tool_response: { dir: project.path(`${folder}/skills/lax`) } },
    ]);
    expect(await verdicts(DIALECTS.opencode.write('a'))).toEqual([verdict]);
  }
});

describe('when it fails', () => {
  const { write } = DIALECTS.codex;

  test('an event that it cannot read is denied only if a restriction may hold', async () => {
    const project = setUp();
    const inputs = ['{"tool_na', '{}', '{"hook_event_name": "PreToolUse", "tool_name": "Bash"}'];
    const verdicts = (...flags) =>
      Promise.all(
        inputs.map(
          async (input) => replyOf(await project.runWith({ input }, 'hook', 'codex', ...flags)).verdict,
        ),
      );
    expect(await verdicts()).toEqual(inputs.map(() => 'silent'));
    await converse(project, 'codex').load('audit');
    expect(await verdicts()).toEqual(inputs.map(() => 'deny'));
    expect(await verdicts('--if-on')).toEqual(inputs.map(() => 'silent'));
  });

  test('damaged state denies until the user speaks', async () => {
    const project = setUp();
    const { load, say, verdicts } = converse(project, 'codex');
    await load('audit');
    fs.truncateSync(journalPath(project, 'codex'), 30);
    expect(await verdicts(write('reports/a'))).toEqual(['deny']);
    await say();
    expect(await verdicts(write('a'))).toEqual(['silent']);
  });

  test('settings that cannot be read deny, since they may hold a policy', async () => {
    const project = setUp({ 'skillkeep.json': '{"clients": [' });
    const { attempt } = converse(project, 'codex');
    expect(await attempt(write('a'))).toMatchObject({ verdict: 'deny' });
    project.write({ 'skillkeep.json': '{"polcy": {"deny": ["Bash"]}}' });
    expect(await attempt(write('a'))).toMatchObject({
      verdict: 'deny',
      reason: expect.stringContaining('polcy'),
    });
  });
});

test('abandoned state is cleared away, and the log stays small', async () => {
  const project = setUp({ 'skillkeep.json': '{"policy": {"deny": ["Write"]}}' });
  writeFiles(project.home, {
    '.skillkeep/hooks/codex/old.jsonl': '',
    '.skillkeep/denials.jsonl': '\n'.repeat(200_000),
  });
  fs.utimesSync(join(project.home, '.skillkeep/hooks/codex/old.jsonl'), 0, 0);
  const { say, verdicts } = converse(project, 'codex');
  await say();
  await verdicts(DIALECTS.codex.write('a'));
  const state = readFiles(join(project.home, '.skillkeep'));
  expect(Object.keys(state).filter((path) => path.startsWith('hooks'))).toEqual(['hooks/codex/one.jsonl']);
  expect(state['denials.jsonl'].split('\n')).toHaveLength(2);
});

test('opens the state that version 0.1 stored', async () => {
  const project = setUp();
  fs.cpSync(join(import.meta.dirname, '../fixtures/stored/hook-0.1'), join(project.home, '.skillkeep'), {
    recursive: true,
  });
  const { write } = DIALECTS.codex;
  expect(
    await converse(project, 'codex', {}, ['--if-on']).verdicts(write('a'), DIALECTS.codex.read('a')),
  ).toEqual(['deny', 'silent']);
  expect(readDenials(join(project.home, '.skillkeep'))[0]).toMatchObject({
    client: 'codex',
    owner: 'audit',
  });
});

test('names the clients that it has a hook for', async () => {
  expect(await setUp().run('hook', 'windsurf')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('gemini-cli'),
  });
});

test('a call with any fields is still read as a call', () => {
  const keys = [
    'cwd',
    'prompt',
    'agent_id',
    'command_name',
    'tool_input',
    'tool_response',
    'mcp_context',
    'servers',
  ];
  const fields = fc.dictionary(fc.constantFrom(...keys), fc.jsonValue());
  fc.assert(
    fc.property(fc.constantFrom(...Object.keys(DIALECTS)), fields, (client, more) => {
      const [tool_name] = DIALECTS[client].load('a');
      const payload = { hook_event_name: DIALECTS[client].before, session_id: 's', tool_name, ...more };
      const event = parseEvent(client, payload, findPlaces({ cwd: '/', env: {} }));
      expect(event).toMatchObject({ phase: 'before', tool: expect.any(String), input: expect.any(Object) });
    }),
  );
});

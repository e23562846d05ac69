import { setTimeout } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { findClientSkills } from '../../src/enforce/hook/client-skills.js';
import { createSession, loadCatalog, loadCommands } from '../../src/index.js';
import { findPlaces } from '../../src/project/places.js';
import { makeProject } from '../support/cli.js';
import { executable, skillText, writeFiles } from '../support/files.js';
import { converse } from '../support/hooks.js';
import { below, json, ROOT } from '../support/plugin.js';

const bash = (command) => ({ tool: 'Bash', input: { command } });

function restricted(restrict, files = {}) {
  const project = makeProject({
    '.agents/skills/folder/SKILL.md': skillText('declared', { more: 'tools: Read, Bash(git:*), Bash(ls:*)' }),
    'skillkeep.json': json({ restrict }),
    ...files,
  });
  const where = { cwd: project.dir, home: project.home, env: project.env };
  const open = async (snapshot?) =>
    createSession({
      catalog: await loadCatalog(where),
      commands: (await loadCommands(where)).commands,
      snapshot,
    });
  return { ...project, where, open };
}

const verdicts = (session, ...lines) =>
  Promise.all(lines.map(async (line) => (await session.decide(bash(line))).verdict));

describe('restrict', () => {
  test('adds up over files and names, only tightens, and lasts as the skill does', async () => {
    const project = restricted({ folder: { tools: ['Bash(git:*)', 'Bash(rm:*)'] } });
    writeFiles(project.home, {
      '.skillkeep/skillkeep.json': json({
        restrict: { declared: { 'disallowed-tools': 'Bash(git push:*)' } },
      }),
    });
    const first = await project.open();
    expect(await first.load('declared')).toContain('do not use: Bash(git push:*)');
    await first.load('folder');
    const session = await project.open(first.snapshot());
    expect(await verdicts(session, 'git log', 'git push', 'ls', 'rm a')).toEqual([
      'allow',
      'deny',
      'deny',
      'deny',
    ]);
    session.release('declared');
    expect(await verdicts(session, 'git push', 'ls')).toEqual(['allow', 'allow']);
  });

  test('holds in the hook and in explain, and guards its own file', async () => {
    const project = restricted({ folder: { permissions: { Bash: { denied_commands: ['ls'] } } } });
    const hook = converse(project, 'opencode');
    expect((await hook.attempt(['bash', { command: 'echo {} > skillkeep.json' }])).verdict).toBe('deny');
    await hook.say();
    await hook.load('declared');
    expect(await hook.verdicts(['bash', { command: 'ls' }], ['bash', { command: 'git log' }])).toEqual([
      'deny',
      'silent',
    ]);
    expect((await project.json('explain', 'ls', '-s', 'declared', '-a', 'codex')).verdict).toBe('deny');
  });

  test('holds for a skill called prototype, which Codex reads through a path that cannot be worked out', async () => {
    const project = restricted(
      { prototype: { tools: 'Read' } },
      { '.agents/skills/other/SKILL.md': skillText('prototype') },
    );
    const hook = converse(project, 'codex');
    await hook.attempt(['Bash', { command: 'cat "$PLACE"/.agents/skills/other/SKILL.md' }]);
    expect(await hook.verdicts(['Bash', { command: 'touch a' }])).toEqual(['deny']);
  });

  test('an entry that names nothing is reported, and --status counts the setting as rules', async () => {
    const project = restricted(
      { declard: { tools: 'Read' }, note: { tools: 'Read' } },
      { '.claude/commands/note.md': 'Note.' },
    );
    const { diagnostics } = await loadCatalog(project.where);
    expect(diagnostics.filter(({ code }) => code === 'unknown-restrict')).toMatchObject([
      { severity: 'warning', hint: expect.stringContaining('"declared"') },
    ]);
    const { code, stdout, stderr } = await project.run('enforce', '--status', '-a', 'cursor');
    expect([code, stdout, stderr]).toEqual([
      1,
      expect.stringContaining('"restrict"'),
      expect.stringContaining('"declard"'),
    ]);
    expect(stderr).not.toContain('"note"');
  });

  test.each([
    { tools: [] },
    { tools: ['Bash('] },
    { 'allowed-tools': ['Bash'] },
    { permissions: { Bash: { deny: ['rm'] } } },
  ])('the unreadable entry %j is an error, and frees nothing', async (entry) => {
    const project = restricted({ declared: entry });
    expect((await loadCatalog(project.where)).diagnostics).toContainEqual(
      expect.objectContaining({ severity: 'error', message: expect.stringContaining('restrict.declared') }),
    );
    const session = await project.open();
    await session.load('declared');
    expect(await verdicts(session, 'git log')).toEqual(['deny']);
  });

  test("a plugin's parts go by its name, and its root variable works in their rules", async () => {
    const rules = `tools: Bash(${ROOT}/run.sh:*), Bash(ls:*)`;
    const project = restricted(
      { 'kit:look': { 'disallowed-tools': 'Bash(ls:*)' }, 'kit:go': { tools: [`Bash(${ROOT}/run.sh:*)`] } },
      below('.agents/plugins/kit', {
        '.codex-plugin/plugin.json': json({ name: 'kit', skills: './deep/down' }),
        'deep/down/look/SKILL.md': skillText('look', { more: rules }),
        'commands/go.md': `---\n${rules}\n---\nGo.`,
        'run.sh': executable('#!/bin/sh\n'),
      }),
    );
    const lines = [`${project.path('.agents/plugins/kit/run.sh')} now`, project.path('run.sh'), 'ls'];
    for (const message of ['/kit:look', '/kit:go']) {
      const first = await project.open();
      await first.userMessage(message);
      for (const session of [first, await project.open(first.snapshot())]) {
        expect(await verdicts(session, ...lines)).toEqual(['allow', 'deny', 'deny']);
      }
    }
  });
});

test('a skill is found by its declared name as soon as that is edited, also in a group', async () => {
  const files = (name) => ({
    '.claude/skills/plain/SKILL.md': skillText(name),
    '.claude/skills/group/inner/SKILL.md': skillText(`${name}-inner`),
  });
  const { dir, home, env, write } = makeProject(files('one'));
  const places = findPlaces({ cwd: dir, home, env });
  const found = async (name) => (await findClientSkills([{ name }], 'opencode', places)).length;
  for (const [path, text] of Object.entries(files('two'))) {
    // A file that has just been written is never cached.
    await setTimeout(30);
    const name = path.includes('inner') ? 'two-inner' : 'two';
    expect(await found(name)).toBe(0);
    write({ [path]: text });
    await setTimeout(30);
    expect(await found(name)).toBe(1);
  }
});

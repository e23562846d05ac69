import fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { answerHook } from '../../src/enforce/hook/answer.js';
import { readUsage, recordUsage } from '../../src/enforce/usage/record.js';
import {
  enforce,
  enforcementStatus,
  proposeRestriction,
  usage,
  writeRestriction,
} from '../../src/manager.js';
import { findPlaces } from '../../src/project/places.js';
import { makeProject, runProgram } from '../support/cli.js';
import { executable, readFiles, skillText } from '../support/files.js';
import { commit } from '../support/git.js';
import { json } from '../support/plugin.js';

afterEach(() => vi.unstubAllEnvs());

const bash = (command) => ['Bash', { command }];

/** A project that Claude Code's hook watches, with the hook in this process. */
async function watched(files = {}) {
  const project = makeProject({
    '.claude/skills/ship/SKILL.md': skillText('ship', {
      body: 'Put them in Release_Notes, from status.acme.dev.',
    }),
    '.claude/skills/ship/scripts/pack.py': executable(''),
    '.claude/skills/idle/SKILL.md': skillText('idle'),
    ...files,
  });
  vi.stubEnv('HOME', project.home);
  vi.stubEnv('SKILLKEEP_HOME', join(project.home, '.skillkeep'));
  const where = { cwd: project.dir, home: project.home, env: project.env };
  await enforce({ ...where, clients: ['claude-code'], watch: true });
  const send = (hook_event_name, fields) => {
    const event = { hook_event_name, session_id: 'one', cwd: project.dir, ...fields };
    return answerHook('claude-code', async () => JSON.stringify(event), { ifOn: true });
  };
  const say = (prompt) => send('UserPromptSubmit', { prompt });
  /** The calls that met an objection. */
  async function stopped(calls) {
    const found = [];
    for (const call of calls)
      if (await send('PreToolUse', { tool_name: call[0], tool_input: call[1] })) found.push(call);
    return found;
  }
  return { ...project, where, send, say, stopped };
}

describe('watch, propose, enforce', () => {
  test('the proposal covers the work and no more, and no secret reaches the record', async () => {
    const project = await watched({ 'design/keep': '', 'scripts/build.sh': 'true' });
    commit(project.dir);
    await project.say('/ship with swordfish');
    project.write({ 'swordfish/made-just-now': '' });
    const work = [
      bash('git commit -m swordfish && git -C swordfish log | head -3'),
      bash('TOKEN=swordfish npm run build -- --key swordfish > reports/swordfish/a.log'),
      bash('curl -H "Authorization: swordfish" https://swordfish.example.com/?swordfish'),
      bash('docker compose up swordfish; gh pr view swordfish; make swordfish'),
      bash('python3 .claude/skills/ship/scripts/pack.py swordfish; bash scripts/build.sh swordfish'),
      bash('mkdir -p design/swordfish; timeout 5 pytest -k swordfish'),
      ['Read', { file_path: '/swordfish/swordfish.txt' }],
      ['Write', { file_path: 'Release_Notes/swordfish.md', content: 'swordfish' }],
      ['Edit', { file_path: 'swordfish.md', new_string: 'swordfish' }],
      ['WebFetch', { url: 'https://me:swordfish@swordfish.example.co.uk/swordfish?swordfish' }],
      ['WebFetch', { url: 'https://status.acme.dev/swordfish' }],
      ['Agent', { subagent_type: 'swordfish', prompt: 'swordfish' }],
      ['mcp__notes__save', { path: 'swordfish' }],
    ];
    expect(await project.stopped(work)).toEqual([]);
    const { restriction, seen } = await writeRestriction('ship', project.where);
    expect(seen).toEqual({ loads: 1, calls: work.length, uncovered: 0, clients: ['claude-code'] });
    expect(restriction.tools).toMatchInlineSnapshot(`
      [
        "Agent",
        "Bash(bash scripts/*)",
        "Bash(curl:*)",
        "Bash(docker compose up:*)",
        "Bash(gh pr view:*)",
        "Bash(git -C * log:*)",
        "Bash(git commit:*)",
        "Bash(head:*)",
        "Bash(make:*)",
        "Bash(mkdir:*)",
        "Bash(npm run build:*)",
        "Bash(pytest:*)",
        "Bash(python3 \${CLAUDE_SKILL_DIR}/scripts/pack.py:*)",
        "Edit(./*.md)",
        "Read",
        "WebFetch(domain:*.example.co.uk)",
        "WebFetch(domain:status.acme.dev)",
        "Write(./Release_Notes/**)",
        "Write(./design/**)",
        "Write(./reports/**)",
        "mcp__notes__save",
      ]
    `);

    const awkward = [
      ...[
        '$SWORDFISH swordfish',
        'Swordfish_9x8 a',
        './swordfish.sh',
        'swordfish/run',
        'bash swordfish/a.sh',
      ].map(bash),
      ...[
        'echo a > swordfish/a',
        'echo a > ~/swordfish',
        'echo swordfish >> skillkeep.json',
        'git swordfish',
      ].map(bash),
      ['WebFetch', { url: 'http://swordfish/' }],
      ['Skill', { skill: 'swordfish' }],
    ];
    await project.stopped(awkward);
    const record = JSON.stringify(readFiles(join(project.home, '.skillkeep/usage')));
    expect(record).toContain('git commit');
    expect(record).not.toMatch(/swordfish/i);

    await enforce({ ...project.where, clients: ['claude-code'] });
    await project.say('/ship');
    const fresh = [
      ...['git push', 'npm publish', 'rm a', 'head a > src/a', 'python3 -c 1'].map(bash),
      ['Write', { file_path: 'src/a.ts' }],
      ['Edit', { file_path: 'src/a.ts' }],
      ['WebFetch', { url: 'https://acme.dev/' }],
      ['mcp__notes__delete', {}],
    ];
    expect(await project.stopped([...work, ...fresh])).toEqual(fresh);
  });

  test('watching objects to nothing, logs what it would have, and is no enforcement to --status', async () => {
    const project = await watched({
      'skillkeep.json': json({ policy: { deny: ['Bash(rm:*)'] } }),
      '.claude/skills/broken/SKILL.md': skillText('broken', { more: 'tools: "Bash("' }),
    });
    await enforce({ ...project.where, clients: ['claude-code'], global: true });
    expect(await project.stopped([bash('rm a'), ['Skill', { skill: 'broken' }]])).toEqual([]);
    expect(enforcementStatus({ ...project.where, clients: ['claude-code'] })).toMatchObject([
      { watch: true, steps: [expect.stringContaining('nothing holds it to the policy')] },
    ]);
    await expect(enforce({ ...project.where, watch: true, strict: true })).rejects.toMatchObject({
      code: 'usage',
    });
    project.write({ 'skillkeep.json': '{' });
    expect(await project.stopped([bash('rm a')])).toEqual([]);
    expect((await project.ok('explain', '--log')).stdout.match(/would be denied/g)).toHaveLength(3);
  });

  test('a load counts once in a turn, and calls after the turn are not its own', async () => {
    const project = await watched();
    for (const _ of [1, 2]) {
      await project.send('UserPromptExpansion', { command_name: 'ship' });
      await project.say('/ship');
      await project.send('PostToolUse', { tool_name: 'Skill', tool_input: { skill: 'ship' } });
    }
    await project.say('Something else.');
    await project.stopped([bash('rm a')]);
    await expect(proposeRestriction('ship', project.where)).rejects.toMatchObject({
      code: 'nothing-watched',
    });
    expect(JSON.parse((await project.ok('usage', '--json')).stdout)).toEqual({
      skills: [
        { name: 'ship', loads: 2, lastUsed: expect.stringMatching(/^\d{4}-/), tokens: expect.any(Number) },
        { name: 'idle', loads: 0, lastUsed: null, tokens: expect.any(Number) },
      ],
    });
    expect((await project.ok('usage')).stdout).toMatch(
      /Never used: 1 skill\. Disabling it would save about \d+ tokens/,
    );
    const other = makeProject({ '.claude/skills/ship/SKILL.md': skillText('ship') }, { home: project.home });
    expect((await usage({ ...project.where, cwd: other.dir })).skills).toMatchObject([{ loads: 0 }]);
  });
});

describe('the record', () => {
  const sizeOf = (folder) =>
    fs.readdirSync(folder).reduce((sum, name) => sum + fs.statSync(join(folder, name)).size, 0);

  test('loses no load while processes write and compact it side by side', async () => {
    const { dir, home, env } = makeProject();
    const module = (path) => JSON.stringify(new URL(`../../dist/lib/${path}.js`, import.meta.url).href);
    const script = `import { recordUsage } from ${module('enforce/usage/record')};
      import { findPlaces } from ${module('project/places')};
      const places = findPlaces();
      for (let at = 0; at < 1500; at++) recordUsage(places, 'codex', [{ name: 'a', loads: 1 }, { name: 'b', loads: 1 }]);`;
    await Promise.all(
      [1, 2, 3, 4].map(() =>
        runProgram(process.execPath, ['--input-type=module', '-e', script], { cwd: dir, env }),
      ),
    );
    expect(readUsage(findPlaces({ cwd: dir, home, env })).map(({ loads }) => loads)).toEqual([6000, 6000]);
    expect(sizeOf(join(home, '.skillkeep/usage'))).toBeLessThan(1_700_000);
  });

  test('keeps each line once, although its file is taken away between opening and writing', async () => {
    const { dir } = makeProject();
    const module = new URL('../../dist/lib/enforce/usage/shared-file.js', import.meta.url).href;
    const script = `import fs from 'node:fs';
      import { appendUntilKept, takeFile } from ${JSON.stringify(module)};
      const write = fs.writeFileSync;
      fs.writeFileSync = (...args) => {
        fs.writeFileSync = write;
        process.stdout.write(takeFile('record'));
        write(...args);
      };
      appendUntilKept('record', 'line');
      process.stdout.write(takeFile('record'));`;
    const { stdout } = await runProgram(process.execPath, ['--input-type=module', '-e', script], {
      cwd: dir,
    });
    expect(stdout).toBe('line');
  });

  test('stays bounded under ever new skills, and keeps the latest', () => {
    const { dir, home, env } = makeProject();
    const places = findPlaces({ cwd: dir, home, env });
    for (let round = 0; round < 200; round++) {
      recordUsage(
        places,
        'codex',
        Array.from({ length: 100 }, (_, at) => ({ name: `${round}-${at}`, loads: 1 })),
      );
    }
    expect(sizeOf(join(home, '.skillkeep/usage'))).toBeLessThan(1_200_000);
    expect(readUsage(places).map(({ name }) => name)).toContain('199-0');
  });
});

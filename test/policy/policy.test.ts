import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SkillState } from '../../src/policy/skill-state.js';
import { createPolicy } from '../../src/project/policy.js';
import { runProgram } from '../support/cli.js';
import { link, tempDir, writeFiles } from '../support/files.js';
import { bash, makeFolders, on } from './support.js';

const { cwd, outside, policyOf } = makeFolders();

const fetching = (url) => ({ tool: 'WebFetch', input: { url } });
const skill = (keys) => ({ name: 'kit', dir: join(cwd, 'kit'), ...keys });
const open = policyOf({ uncovered: 'allow' });

/** Each row is a call and its `verdict` or `verdict/basis`. */
async function expectVerdicts(policy, active, rows) {
  const found = [];
  for (const [call, expected] of rows) {
    const { verdict, basis } = await policy.decide(call, active);
    found.push([call, expected.includes('/') ? `${verdict}/${basis}` : verdict]);
  }
  expect(found).toEqual(rows);
}

describe("a host's rules", () => {
  test('deny beats ask, ask beats allow, and the rest is ask', async () => {
    const policy = policyOf({ allow: ['Bash'], ask: ['Bash(git push:*)'], deny: ['Bash(git push -f:*)'] });
    await expectVerdicts(
      policy,
      [],
      [
        [bash('git log'), 'allow/rule'],
        [bash('git push'), 'ask/rule'],
        [bash('git push -f'), 'deny/rule'],
        [bash('$X'), 'ask/unknown'],
        [{ tool: 'Bash' }, 'ask/unknown'],
        [on('Read', 'a'), 'ask/uncovered'],
      ],
    );
    expect(await policy.decide(bash('ls; git push -f'))).toMatchObject({
      rule: 'Bash(git push -f:*)',
      reason: expect.stringContaining('`git push -f`'),
      commands: [{ command: 'ls', verdict: 'allow' }, { verdict: 'deny' }],
    });
  });

  test('a rule that cannot be read is refused', () => {
    expect(() => policyOf({ deny: ['Bash(rm'] })).toThrow('not a tool rule');
    expect(() => policyOf({ deny: [`Read(${'{a,b}'.repeat(40)})`] })).toThrow('1,000 alternatives');
  });

  test.each([[{ denied: ['Bash'] }], [{ deny: 'Bash' }], [{ tools: { run: { kind: 'bash' } } }]])(
    'refuses the options %j',
    (options) => expect(() => policyOf(options)).toThrow(expect.objectContaining({ code: 'invalid-option' })),
  );

  test('a path rule allows no call of a tool without a mapping', () =>
    expectVerdicts(
      policyOf({ allow: ['Read(src/**)'] }),
      [],
      [[on('mcp__files__erase', 'src/a.ts'), 'ask']],
    ));

  test('paths are judged after .. and links', () =>
    expectVerdicts(
      policyOf({
        allow: ['Read', 'Grep', 'Glob', 'Write(src/**)', 'Edit(*.md)'],
        deny: ['Read(.env)', 'Read(~/.ssh/**)'],
      }),
      [],
      [
        [on('Write', 'src/new/.hidden'), 'allow'],
        [on('Edit', join(cwd, 'src/a.ts')), 'allow'],
        [on('Write', 'docs/guide.md'), 'allow'],
        [on('Write', '../guide.md'), 'ask'],
        [on('Write', `${cwd}/src/../a.ts`), 'ask'],
        [on('Write', 'src/out/notes.txt'), 'ask'],
        [on('Write', 'src/out/../x'), 'ask'],
        [on('Write', 'lib/src/a.ts'), 'ask'],
        [{ tool: 'MultiEdit', input: { edits: [{ file_path: 'src/a.ts' }, { file_path: 'b.ts' }] } }, 'ask'],
        [{ ...on('Write', 'a.ts'), cwd: 'src' }, 'allow'],
        [on('Read', 'docs/alias'), 'deny'],
        [on('Read', '../other/.env'), 'deny'],
        [on('Read', '~/.ssh/id'), 'deny'],
        [on('Read', 7), 'ask'],
        [on('Read', 'a\0b'), 'ask'],
        [{ tool: 'Grep', input: { path: '.env' } }, 'deny'],
        [{ tool: 'Grep', input: { path: 'docs' } }, 'ask'],
        [{ tool: 'Grep', input: { path: 'secrets' } }, 'allow'],
        [{ tool: 'Grep', input: { path: 'src', glob: '**/*.{ts,tsx}' } }, 'allow'],
        [{ tool: 'Grep', input: { path: 'src' } }, 'ask'],
        [{ tool: 'Grep', input: { path: 'docs', glob: '*.ts' } }, 'ask'],
        [fetching(`file://${cwd}/.env`), 'deny'],
        [on('mcp__files__open', '.env'), 'deny'],
        [on('mcp__files__open', 'README.md'), 'ask'],
        [{ tool: 'Glob', input: { pattern: '**/*.ts' } }, 'allow'],
        [{ tool: 'Glob', input: { pattern: `${outside}/.ssh/*` } }, 'deny'],
      ],
    ));

  test('links are followed below the working folder, even after it has moved', async () => {
    const base = writeFiles(tempDir(), {
      'work/key': '',
      'work/alias': link('../vault/key'),
      'vault/key': '',
    });
    const script = `
      const { renameSync, symlinkSync } = await import('node:fs');
      const policy = (await import(process.argv[1])).createPolicy({ allow: ['Read'], deny: ['Read(vault)'] });
      const judge = async (file_path) => console.log((await policy.decide({ tool: 'Read', input: { file_path } })).verdict);
      await judge('key');
      await judge('alias');
      renameSync('../work', '../old');
      symlinkSync('vault', '../work');
      await judge('key');`;
    const library = new URL('../../dist/lib/index.js', import.meta.url).href;
    const args = ['--input-type=module', '-e', script, library];
    const { stdout } = await runProgram(process.execPath, args, {
      cwd: join(base, 'work'),
      env: { HOME: base },
    });
    expect(stdout).toBe('allow\ndeny\ndeny\n');
  });

  test('a leading slash means the project, two the file system; a deny rule takes both', () =>
    expectVerdicts(
      policyOf({
        allow: ['Write(/docs)', `Write(/${outside}/*.txt)`, `Write(${cwd}/src/**)`],
        deny: [`Read(${outside}/notes.*)`],
      }),
      [],
      [
        [on('Write', 'docs/a'), 'allow'],
        [on('Write', '/docs/a'), 'ask'],
        [on('Write', 'src/a'), 'allow'],
        [on('Write', join(outside, 'new.txt')), 'allow'],
        [on('Read', 'src/out/notes.txt'), 'deny'],
      ],
    ));

  test('domains, servers and subagents', () =>
    expectVerdicts(
      policyOf({
        allow: [
          'WebFetch(domain:example.com)',
          'WebFetch(domain:*.docs.test)',
          'mcp__pantry__*',
          'mcp__till',
          'Agent(a, b)',
        ],
        deny: ['WebFetch(domain:bad.test)', 'mcp__pantry__discard'],
      }),
      [],
      [
        [fetching('https://EXAMPLE.com.:8/a'), 'allow'],
        [fetching('https://a.docs.test'), 'allow'],
        [fetching('https://example.com@other.test'), 'ask'],
        [fetching('https://example.com.other.test'), 'ask'],
        [fetching('https://www.bad.test'), 'deny'],
        [fetching('bad.test'), 'ask/unknown'],
        [{ tool: 'mcp__pantry__list' }, 'allow'],
        [{ tool: 'mcp__till__open' }, 'allow'],
        [{ tool: 'mcp__tiller__open' }, 'ask'],
        [{ tool: 'mcp__pantry__discard' }, 'deny'],
        [{ tool: 'Task', input: { subagent_type: 'b' } }, 'allow'],
        [{ tool: 'Agent', input: { subagent_type: 'c' } }, 'ask'],
        [{ tool: 'constructor' }, 'ask'],
      ],
    ));

  test('a host maps its own tools, and needs no disk', () =>
    expectVerdicts(
      createPolicy({
        cwd: '/memory',
        allow: ['Bash(cat:*)', 'Write(src/**)'],
        deny: ['Read(keys/**)'],
        tools: {
          run: { kind: 'shell', field: 'argv', cwdField: 'dir' },
          patch: { kind: 'write', field: (input) => input.files },
        },
        resolver: { realPath: (path) => path.replace('/alias', '/keys'), list: () => [] },
      }),
      [],
      [
        [{ tool: 'run', input: { argv: ['cat', "a'; b"] } }, 'allow'],
        [{ tool: 'run', input: { argv: 'cat a', dir: 'alias' } }, 'deny'],
        [{ tool: 'patch', input: { files: ['src/a', 'src/b'] } }, 'allow'],
        [{ tool: 'patch', input: { files: ['src/a', 'b'] } }, 'ask'],
        [{ tool: 'patch', input: { files: [] } }, 'ask'],
      ],
    ));
});

describe('loaded skills', () => {
  test('tools: others are denied and hidden, but the skill tools and its own files stay', async () => {
    const active = [skill({ tools: ['Bash(git:*)', 'Write(src/**)'] })];
    await expectVerdicts(open, active, [
      [bash('git log > src/log'), 'allow'],
      [bash('git log > log'), 'deny'],
      [bash('git log; ls'), 'deny'],
      [on('Write', 'a'), 'deny/restriction'],
      [on('Edit', 'src/a.ts'), 'deny'],
      [on('Read', 'README.md'), 'deny'],
      [on('Read', 'kit/notes.md'), 'allow'],
      [on('Read', 'kit/leak'), 'deny'],
      [{ tool: 'Skill', input: { skill: 'other' } }, 'allow'],
    ]);
    expect(['Bash', 'Edit', 'Skill'].map((tool) => open.hides(tool, active))).toEqual([false, true, false]);
    await expectVerdicts(policyOf({ deny: ['Skill', 'Read(*.md)'] }), active, [
      [on('Read', 'kit/scripts/fire.py'), 'allow'],
      [on('Read', 'kit/notes.md'), 'deny/rule'],
      [{ tool: 'Skill' }, 'deny/rule'],
    ]);
  });

  test('an empty list restricts nothing for a skill, and leaves a subagent nothing', async () => {
    await expectVerdicts(open, [skill({ tools: [] })], [[on('Write', 'kit/notes.md'), 'allow']]);
    await expectVerdicts(
      open,
      [{ name: 'idle', kind: 'subagent', tools: [] }],
      [
        [on('Read', 'a'), 'deny'],
        [{ tool: 'Skill' }, 'deny'],
      ],
    );
  });

  test('disallowed-tools beats any allow, and reaches the shell', () =>
    expectVerdicts(
      policyOf({ allow: ['*'] }),
      [skill({ disallowedTools: ['write', 'mcp__pantry__discard'] })],
      [
        [on('Write', 'a'), 'deny'],
        [bash('echo > a'), 'deny'],
        [bash('git checkout main'), 'allow'],
        [{ tool: 'mcp__pantry__discard' }, 'deny'],
      ],
    ));

  test('permissions hold without tools, in either spelling', () =>
    expectVerdicts(
      open,
      [
        skill({
          permissions: {
            Bash: {
              allow_commands: ['ls', 'echo', 'cat', 'git (status|log)'],
              denied_commands: ['--all', String.raw`cat.*\| *ls`],
            },
            Write: { allowed_paths: ['src/**', `${outside}/*.txt`], deny_paths: ['*.key'] },
          },
        }),
      ],
      [
        [bash('git status && ls'), 'allow'],
        [bash('git status && git push'), 'deny'],
        [bash('rm git status'), 'deny'],
        [bash('lsof'), 'deny'],
        [bash("git log --a'll'"), 'deny'],
        [bash('ls $X'), 'ask'],
        [bash('cat a | ls'), 'deny'],
        [bash('echo > src/a'), 'allow'],
        [bash('echo > a'), 'deny'],
        [on('Edit', 'docs/guide.md'), 'deny'],
        [on('Write', join(outside, 'notes.txt')), 'allow'],
        [on('Write', 'src/a.key'), 'deny'],
        [on('Read', 'docs/guide.md'), 'allow'],
      ],
    ));

  test('permissions hold for a tool that the host has not mapped', () =>
    expectVerdicts(
      open,
      [skill({ permissions: { run: { deny_commands: ['rm'] }, Delete: { allowed_paths: ['src/**'] } } })],
      [
        [{ tool: 'run', input: { command: 'ls' } }, 'allow'],
        [{ tool: 'run', input: { command: 'ls; rm a' } }, 'deny'],
        [{ tool: 'run', input: { script: 'rm a' } }, 'ask'],
        [on('Delete', 'src/a.ts'), 'allow'],
        [on('Delete', 'src/out/notes.txt'), 'deny'],
        [on('Delete', 'kit/notes.md'), 'deny'],
        [{ tool: 'Delete', input: { name: 'src/a.ts' } }, 'deny'],
      ],
    ));

  test('a restriction that cannot be read denies', () =>
    expectVerdicts(open, [skill({ permissions: { Bash: { blocked: ['rm'] } } })], [[bash('ls'), 'deny']]));

  test('allowed-tools: reading is free, Write covers edits, own scripts are declared, lists add up', async () => {
    await expectVerdicts(
      open,
      [skill({ allowedTools: ['Grep'] })],
      [
        [on('Read', 'a'), 'allow'],
        [{ tool: 'TodoWrite' }, 'allow'],
        [bash('cat a | wc -l'), 'allow'],
        [bash('python3 kit/scripts/fire.py --hot'), 'allow'],
        [bash('cd kit && ./scripts/fire.py'), 'allow'],
        [bash('python3 kit/../fire.py'), 'ask'],
        [bash('python3 run kit/scripts/fire.py'), 'ask'],
        [bash('python3 -c x kit/scripts/fire.py'), 'ask'],
        [bash('kit/scripts/fire.py > out'), 'ask'],
        [on('Edit', 'a'), 'ask/undeclared'],
        [{ tool: 'mcp__a__b' }, 'ask/undeclared'],
      ],
    );
    await expectVerdicts(
      open,
      [skill({ allowedTools: ['Write'] }), { name: 'b', allowedTools: ['Bash(make:*)'] }],
      [
        [on('Edit', 'a'), 'allow'],
        [bash('make > log'), 'allow'],
        [on('Edit', 'kit/scripts/fire.py'), 'ask/undeclared'],
        [on('Write', '.claude/agents/a.md'), 'ask/undeclared'],
      ],
    );
  });

  test('trust allows what no rule covers, and nothing that a rule objects to', async () => {
    const policy = policyOf({ ask: ['Bash(git push:*)'], deny: ['Bash(git clean:*)'] });
    const declared = { allowedTools: ['Bash(git:*)', 'Bash(${CLAUDE_SKILL_DIR}/x:*)'] };
    await expectVerdicts(policy, [skill(declared)], [[bash('git add .'), 'ask/uncovered']]);
    await expectVerdicts(
      policy,
      [skill({ ...declared, trusted: true }), { name: 'b', allowedTools: ['Write'] }],
      [
        [bash('git add .'), 'allow/grant'],
        [bash(`${cwd}/kit/x`), 'allow/grant'],
        [bash('git add . && cat a'), 'ask/uncovered'],
        [on('Write', 'a'), 'ask/uncovered'],
        [bash('git push'), 'ask/rule'],
        [bash('git clean'), 'deny'],
      ],
    );
  });

  test('a narrowed model cannot write skills or settings', () =>
    expectVerdicts(
      open.with({ protect: ['library'] }),
      [skill({ tools: ['Write'] })],
      [
        ...[
          'kit/notes.md',
          'library/x',
          '.claude/Settings.json',
          '~/.skillkeep/hooks/a',
          '.gemini/agents/a.md',
        ].map((path) => [on('Write', path), 'deny']),
        [on('Write', '.claude/plans/a.md'), 'allow'],
        [on('Write', 'src/skills/a.ts'), 'allow'],
      ],
    ));

  test('another untrusted skill never frees what was denied', async () => {
    const rules = fc.subarray([
      'Read',
      'Write',
      'Edit(src/**)',
      'Bash',
      'Bash(git:*)',
      'Bash(rm:*)',
      'Read(.env)',
    ]);
    const keys = fc.record({
      name: fc.constant('a'),
      tools: rules,
      disallowedTools: rules,
      allowedTools: rules,
    });
    const calls = fc.constantFrom(
      bash('git log > a'),
      bash('rm src/a'),
      bash('cat .env'),
      on('Edit', 'src/a'),
      on('Read', '.env'),
    );
    await fc.assert(
      fc.asyncProperty(rules, rules, keys, keys, calls, async (allow, deny, first, second, call) => {
        const policy = policyOf({ allow, deny });
        const [none, one, both] = await Promise.all(
          [[], [first], [first, second]].map((active) => policy.decide(call, active)),
        );
        if (one.verdict === 'deny') expect(both.verdict).toBe('deny');
        if (none.verdict !== 'allow') expect(both.verdict).not.toBe('allow');
      }),
    );
  });
});

test('missingTools names the rules that no tool of the host answers to', () => {
  const policy = policyOf({ tools: { run: { kind: 'shell' } } });
  expect(policy.missingTools(['Bash(git:*)', 'Read', 'mcp__a__*', 'mcp__b'], ['run', 'mcp__a__x'])).toEqual([
    'Read',
    'mcp__b',
  ]);
});

test('filesOf gives what is read or written, also through the shell', async () => {
  expect(await open.filesOf(bash('cd docs && cat *.md $X > ../b; make c'))).toEqual([
    join(cwd, 'b'),
    join(cwd, 'docs/guide.md'),
  ]);
  expect(await open.filesOf({ tool: 'Grep', input: { path: 'src' } })).toEqual([]);
});

describe('SkillState', () => {
  test.each([[undefined], [null], [[]]])('tools: %j restricts nothing', (tools) => {
    const state = new SkillState({ filePath: 'skill/debug.md', tools });
    expect([state.restrictsTools(), state.allowsTool('Any'), state.permissionsFor('toString')]).toEqual([
      false,
      true,
      null,
    ]);
  });

  test('answers for its tools, is deeply immutable, and is enforced', async () => {
    const permissions = { Bash: { deny_commands: ['rm', 'sudo'] } };
    const state = new SkillState({ filePath: 'skill/safe.md', tools: ['Bash'], permissions });
    permissions.Bash.deny_commands.pop();
    expect([state.restrictsTools(), state.allowsTool('Bash'), state.allowsTool('Write')]).toEqual([
      true,
      true,
      false,
    ]);
    expect(state.permissionsFor('Bash')).toEqual({ deny_commands: ['rm', 'sudo'] });
    expect([state, state.tools, state.permissions.Bash.deny_commands].every(Object.isFrozen)).toBe(true);
    await expectVerdicts(
      open,
      [state],
      [
        [bash('ls && rm a'), 'deny'],
        [bash('sudo ls'), 'deny'],
        [bash('echo rm; npm run format'), 'allow'],
      ],
    );
  });

  test('refuses a key that it would ignore', () => {
    expect(() => new SkillState({ filePath: 'a', permissions: { Bash: { deny: ['rm'] } } })).toThrow(
      'unknown key',
    );
  });
});

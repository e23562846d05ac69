import { describe, expect, test } from 'vitest';
import { logDenial } from '../../src/enforce/denial-log.js';
import { findPlaces } from '../../src/project/places.js';
import { makeProject } from '../support/cli.js';
import { link, readFiles, skillText, writeFiles } from '../support/files.js';
import { converse, DIALECTS } from '../support/hooks.js';

const settings = (policy) => JSON.stringify({ policy });

test('shows the verdict command by command', async () => {
  const line = 'git status && sudo rm -r build';
  expect(
    await makeProject().run('explain', line, '--allow', 'Bash(git:*)', '--deny', 'Bash(rm:*)'),
  ).toMatchObject({
    code: 1,
    stderr: '',
    stdout: `allow  git status        Bash(git:*)
ask    sudo rm -r build  no rule covers it
deny   rm -r build       Bash(rm:*)

deny: \`rm -r build\` is denied by the rule Bash(rm:*). Do not try it another way; if it is needed, tell the user.
`,
  });
});

test("joins the user's settings with the project's, which never grant", async () => {
  const project = makeProject({
    'skillkeep.json': settings({ allow: ['Bash'], deny: ['Read(/keys)'] }),
    'src/a': '',
  });
  writeFiles(project.home, { '.skillkeep/skillkeep.json': settings({ allow: ['Bash(cat:*)'] }) });
  expect(await project.json('explain', 'cat a')).toMatchObject({
    code: 0,
    verdict: 'allow',
    rule: 'Bash(cat:*)',
  });
  const uncovered = await project.run('explain', 'touch a');
  expect(uncovered.stdout).toMatch(/^ask: No rule covers/);
  expect(uncovered.stderr).toContain("project's allow rules do not count");
  const below = await project.runWith({ cwd: project.path('src') }, 'explain', 'cat ../keys/a');
  expect(below.stdout).toContain('denied by the rule Read(/keys)');
});

test('judges any tool under a skill', async () => {
  const project = makeProject({
    '.agents/skills/audit/SKILL.md': skillText('audit', { more: 'tools: Read' }),
  });
  const explain = (...args) => project.json('explain', '--skill', 'audit', ...args);
  expect(await explain('Read(a.md)')).toMatchObject({ code: 0, verdict: 'allow' });
  expect(await explain('--tool', 'Write', 'a.md')).toMatchObject({
    code: 1,
    verdict: 'deny',
    owner: 'audit',
  });
  expect(await explain('--tool', 'mcp__a__b', '--input', '{}')).toMatchObject({ verdict: 'deny' });
});

test('prints no control character from the call', async () => {
  const { stdout } = await makeProject().run('explain', 'ls; echo \u001b[2J', '--allow', 'Bash(ls)');
  expect(stdout).toContain('\\u{1b}');
  expect(stdout).not.toContain('\u001b');
});

test('--log shows what hooks objected to', async () => {
  const project = makeProject();
  expect(await project.json('explain', '--log')).toEqual({ code: 0, denials: [] });
  const denial = {
    client: 'codex',
    outcome: 'denied',
    tool: 'Bash',
    targets: ['rm'],
    rule: 'tools: Read',
    owner: 'audit',
  };
  logDenial(findPlaces({ cwd: project.dir, env: project.env }), denial);
  expect(await project.json('explain', '--log')).toMatchObject({ denials: [denial] });
  const { stdout } = await project.ok('explain', '--log');
  expect(stdout).toMatch(/Z codex in \.\n {2}denied {2}Bash rm\n {2}tools: Read \(audit\)\n$/);
});

test.each([
  [[], 2, 'usage'],
  [['--log', 'ls'], 2, 'usage'],
  [['ls', '--strict'], 2, 'usage'],
  [['ls', '-a', 'windsurf'], 2, 'usage'],
  [['ls', '-a', 'codex', '-s', 'absent'], 1, 'unknown-skill'],
  [['--input', '[1]'], 2, 'usage'],
  [['--input', '{'], 2, 'usage'],
  [['ls', '--deny', 'Bash(rm'], 1, 'invalid-rule'],
  [['ls', '--skill', 'absent'], 1, 'unknown-skill'],
])('refuses %j', async (args, code, error) => {
  expect(await makeProject().json('explain', ...args)).toMatchObject({ code, error: { code: error } });
});

test('deny rules alone make no other call a question', async () => {
  const project = makeProject({ 'skillkeep.json': settings({ deny: ['Bash(rm:*)'] }) });
  expect(await project.json('explain', 'ls')).toMatchObject({ code: 0, verdict: 'allow' });
  expect(await project.json('explain', 'rm a')).toMatchObject({ code: 1, verdict: 'deny' });
  expect((await project.ok('explain', 'ls; pwd', '-a', 'claude')).stdout).toMatch(
    /^allow +ls +nothing restricts it\n.*\n\nno objection: /,
  );
});

test("takes the client's copy of a skill, and without --agent says that there is one", async () => {
  const copy = (tools) => ({
    '.claude/skills/deploy/SKILL.md': skillText('deploy', { more: `tools: ${tools}` }),
  });
  const project = makeProject(copy('Bash'));
  const call = ['explain', '-s', 'deploy', 'rm -r build'];
  expect(await project.run(...call)).toMatchObject({ code: 0, stderr: '' });
  writeFiles(project.home, copy('Read'));
  expect(await project.json(...call, '-a', 'claude')).toMatchObject({
    code: 1,
    verdict: 'deny',
    skills: [`${project.home}/.claude/skills/deploy/SKILL.md`],
  });
  expect((await project.ok(...call)).stderr).toMatch(
    /claude-code .* another copy of "deploy".*-a claude-code/,
  );
});

describe.each(Object.keys(DIALECTS))('--agent %s', (client) => {
  const { shell, read, write, fetch, mcp } = DIALECTS[client];
  const skills = {
    audit: 'tools: Read, Write(reports/**), Bash(git log:*)',
    declares: 'allowed-tools: Bash(make:*)',
    forked: 'tools: Read\ncontext: fork',
  };
  const setUp = () =>
    makeProject({
      ...Object.fromEntries(
        Object.entries(skills).map(([name, more]) => [
          `.agents/skills/${name}/SKILL.md`,
          skillText(name, { more }),
        ]),
      ),
      '.claude/skills': link('../.agents/skills'),
      'skillkeep.json': settings({
        deny: ['Bash(rm:*)', 'Read(.env)', 'WebFetch(domain:example.com)'],
        ask: ['Bash(git push:*)', 'mcp__my_notes__add'],
      }),
    });
  /** A call in Claude Code's words, and as the client makes it. */
  const line = (command) => [[command], shell(command)];
  const file = (tool, path) => [[`${tool}(${path})`], (tool === 'Read' ? read : write)(path)];
  const own = (call) => [['--tool', call[0], '--input', JSON.stringify(call[1])], call];

  test.each([
    {
      calls: [
        ...['ls', 'ls && rm a', 'git push'].map(line),
        file('Read', '.env'),
        own(read('.env')),
        [['--tool', 'Read', '--input', '{"file_path": ".env"}'], read('.env')],
        [['--tool', 'mcp__my_notes__add'], mcp('add')],
        ...(fetch ? [[['WebFetch(https://example.com/a)'], fetch('https://example.com/a')]] : []),
      ],
    },
    {
      skill: 'audit',
      calls: [
        line('touch a'),
        file('Read', 'a'),
        file('Write', 'reports/a'),
        file('Write', 'a'),
        own(write('a')),
      ],
    },
    { skill: 'declares', calls: [line('make'), line('touch a')] },
    { skill: 'declares', flags: ['--strict'], calls: [line('make'), line('touch a')] },
    { skill: 'declares', trusted: true, calls: [line('make')] },
    { skill: 'forked', calls: [line('touch a')] },
  ])('agrees with the hook: %#', async ({ skill, flags = [], trusted, calls }) => {
    const project = setUp();
    if (trusted) await project.ok('trust', 'approve', skill);
    const hook = converse(project, client, {}, flags);
    if (skill) await hook.load(skill);
    for (const [words, call] of calls) {
      const [explained, { verdict, reason }] = await Promise.all([
        project.json('explain', ...words, '-a', client, ...flags, ...(skill ? ['-s', skill] : [])),
        hook.attempt(call),
      ]);
      expect(explained, words.join(' ')).toMatchObject(
        verdict === 'silent'
          ? { code: 0, verdict: 'allow', silent: true }
          : { code: verdict === 'allow' ? 0 : 1, verdict, reason, silent: false },
      );
    }
  });

  test('follows the mode that enforce set, and leaves no log or state', async () => {
    const project = setUp();
    await project.ok('enforce', '--strict', '-a', client);
    const state = () => Object.keys(readFiles(project.home)).filter((path) => !path.includes('/cache/'));
    const before = state();
    expect(await project.json('explain', 'touch a', '-s', 'declares', '-a', client)).toMatchObject({
      code: 1,
      strict: true,
    });
    expect(state()).toEqual(before);
  });

  test('denies, as the hook does, if a skill or the settings cannot be read', async () => {
    const project = setUp();
    project.write({ '.agents/skills/broken/SKILL.md': skillText('broken', { more: 'tools: Write(src' }) });
    const explain = (...args) => project.json('explain', 'ls', '-a', client, ...args);
    const hook = converse(project, client);
    const { reason: refusal } = await hook.load('broken');
    expect(await explain('-s', 'broken')).toMatchObject({ verdict: 'deny', reason: refusal });
    project.write({ 'skillkeep.json': '{' });
    const { reason } = await hook.attempt(shell('ls'));
    expect(await explain()).toMatchObject({ verdict: 'deny', reason });
  });
});

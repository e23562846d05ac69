import { expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { subagentText } from '../support/subagents.js';

const project = () => makeProject({ 'a.md': subagentText('scout', 'tools: Grep\ncolor: red\nmodel: opus') });

test('prints the file, and tells what was dropped', async () => {
  expect(await project().run('convert', 'a.md', '--to', 'gemini')).toMatchObject({
    code: 0,
    stdout:
      '---\nname: scout\ndescription: "Does scout."\ntools:\n  - grep_search\nmodel: pro\n---\n\nYou are scout.\n',
    stderr: 'dropped: color\n',
  });
});

test('refuses to lose a restriction, unless that is accepted', async () => {
  const { json, exists } = project();
  expect(await json('convert', 'a.md', '--to', 'codex', '--out', 'o')).toMatchObject({
    code: 1,
    error: { code: 'restriction-lost', message: expect.stringContaining('tools: Grep') },
  });
  expect(exists('o')).toBe(false);
  expect(await json('convert', 'a.md', '--to', 'codex', '--out', 'o', '--accept-loss')).toMatchObject({
    code: 0,
    lost: ['tools: Grep'],
  });
  expect(exists('o/scout.toml')).toBe(true);
});

test('replaces a file only with --force', async () => {
  const { run, read } = project();
  const args = ['convert', 'a.md', '--to', 'opencode', '--out', '.', '--name', 'a', '--model', 'acme/m'];
  expect(await run(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining('--force') });
  expect(read('a.md')).toContain('color');
  await run(...args, '--force');
  expect(read('a.md')).toContain('model: acme/m');
});

test('names what is wrong with its input', async () => {
  const { json, write } = project();
  write({ 'bad.md': subagentText('bad', 'tools: Write(') });
  expect(await json('convert', 'a.md', '--to', 'cursur')).toMatchObject({
    code: 2,
    error: { hint: expect.stringContaining('"cursor"?') },
  });
  expect(await json('convert', 'no.md', '--to', 'cursor')).toMatchObject({
    code: 1,
    error: { code: 'not-found' },
  });
  expect((await json('convert', 'bad.md', '--to', 'cursor')).error).toMatchObject({
    code: 'unreadable-restriction',
    message: expect.stringContaining('bad.md:4'),
  });
});

test("converts a folder, with Copilot's names of tools, and goes on past a broken file", async () => {
  const { json, read } = makeProject({
    'agents/a.agent.md': subagentText(
      'a',
      "tools: ['read', 'web/fetch', 'runCommands', 'github/*', 'problems']",
    ),
    'agents/b.agent.md': '---\nname: b\n---\n',
    'agents/c.md': subagentText('c', 'tools: Grep'),
  });
  expect(await json('convert', 'agents', '--to', 'claude-code', '--out', 'o')).toMatchObject({
    code: 1,
    results: [{ changes: [{ message: 'tools that only Copilot has: problems' }] }, { fileName: 'c.md' }],
    diagnostics: [{ code: 'missing-description' }],
  });
  expect(read('o/a.md')).toContain('Read, WebFetch, Bash, mcp__github');
});

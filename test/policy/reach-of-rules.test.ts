import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { bash, makeFolders } from './support.js';

const { cwd, policyOf } = makeFolders();
const verdict = async (policy, call, restrictions) => (await policy.decide(call, restrictions)).verdict;

describe('a bare Read', () => {
  const tools = { peek: { kind: 'read', as: 'Peek' }, look: { kind: 'search', as: 'Look' } };
  const open = { uncovered: 'allow', tools };

  test.each([
    { tool: 'Grep', input: { pattern: 'a' } },
    { tool: 'mastra_workspace_grep', input: { path: 'src' } },
    { tool: 'peek', input: { path: 'README.md' } },
    { tool: 'look', input: {} },
    { tool: 'WebFetch', input: { url: pathToFileURL(`${cwd}/README.md`).href } },
  ])('holds for $tool, which shows contents', async (call) => {
    const policy = policyOf({ ...open, deny: ['Read'] });
    expect(await verdict(policy, call)).toBe('deny');
    expect(policy.hides(call.tool)).toBe(call.tool !== 'WebFetch');
    expect(await verdict(policyOf({ ...open, ask: ['Read'] }), call)).toBe('ask');
    expect(await verdict(policyOf(open), call, [{ name: 'blind', disallowedTools: ['Read'] }])).toBe('deny');
  });

  test.each([
    { tool: 'Glob', input: { pattern: '*' } },
    { tool: 'WebFetch', input: { url: 'https://example.com' } },
    { tool: 'Write', input: { file_path: 'new.md' } },
  ])('leaves $tool alone', async (call) => {
    expect(await verdict(policyOf({ ...open, deny: ['Read'] }), call)).toBe('allow');
  });
});

test.each([
  [bash('ls -la .env'), 'deny'],
  [bash('stat .env'), 'deny'],
  [bash('ls secrets'), 'deny'],
  [{ tool: 'Glob', input: { pattern: '.env' } }, 'deny'],
  [bash('ls -la'), 'allow'],
  [bash('test -f .env'), 'allow'],
])('listing a denied path counts as reading it: %j is %s', async (call, expected) => {
  const policy = policyOf({ uncovered: 'allow', deny: ['Read(.env)', 'Read(secrets)'] });
  expect(await verdict(policy, call)).toBe(expected);
});

test.each([
  ['git -C docs status', 'allow'],
  ['git -C "my docs" status --short', 'allow'],
  ['git -C "$PLACE" status', 'allow'],
  ['git -C docs stash list', 'allow'],
  ['git -C docs push origin status', 'ask'],
  ['git -C docs branch -D status', 'ask'],
  ['git -C docs stash push -m stash list', 'ask'],
  ['git -C * status', 'ask'],
  ['git -C $PLACE status', 'ask'],
  ['git -C {docs,push} status', 'ask'],
])('the * of "git -C * status" is one folder: %s is %s', async (line, expected) => {
  const policy = policyOf({ allow: ['Bash(git -C * status:*)', 'Bash(git -C * stash list)'] });
  expect(await verdict(policy, bash(line))).toBe(expected);
});

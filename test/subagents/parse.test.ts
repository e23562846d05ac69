import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isClaudeCodeFormat } from '../../src/subagents/detect.js';
import { MODEL_ALIASES } from '../../src/subagents/models.js';
import { parseSubagent } from '../../src/subagents/parse-subagent.js';
import { subagentText } from '../support/subagents.js';

const parse = (more, options) => parseSubagent(subagentText('scout', more), options);
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test('reads a Claude Code file', () => {
  const { subagent, diagnostics } = parse('tools: Read, Write(src/**)\nskills: a, b\nmaxTurns: 5');
  expect(diagnostics).toEqual([]);
  expect(subagent).toMatchObject({
    name: 'scout',
    description: 'Does scout.',
    prompt: 'You are scout.',
    format: 'claude-code',
    tools: ['Read', 'Write(src/**)'],
    skills: ['a', 'b'],
    maxTurns: 5,
    codingAgent: true,
  });
});

describe('tools', () => {
  test.each([
    ['', undefined, []],
    ['tools: []', [], []],
    ['tools:', [], ['empty-tools']],
    ['tools: ""', [], ['empty-tools']],
    ['tools: "*"', ['*'], []],
    ['tools: *', ['*'], ['yaml-repaired']],
    ['tools: [Read, Agent(a, b)]', ['Read', 'Agent(a, b)'], []],
    ['tools:\n  - Read\n  - Bash(git log:*)', ['Read', 'Bash(git log:*)'], []],
    ['allowed-tools: Read', ['Read'], ['tools-key']],
    ['tools: Read\nallowed-tools: Bash', ['Read'], ['unsupported-field']],
    ['tools: [notes/open]', ['notes/open'], ['unknown-tool']],
  ])('%j', (more, tools, warnings) => {
    const parsed = parse(more);
    expect(parsed.subagent.tools).toEqual(tools);
    expect(codes(parsed)).toEqual(warnings);
  });

  test('disallowedTools holds, however it is spelt', () => {
    for (const key of ['disallowedTools', 'disallowed-tools']) {
      expect(parse(`${key}: Write, mcp__pantry__discard`).subagent.disallowedTools).toEqual([
        'Write',
        'mcp__pantry__discard',
      ]);
    }
  });

  test.each([
    'tools: Write(src/**',
    'tools: {read: true}',
    'tools: 7',
    'tools: Read\ntools: Bash',
    'disalowedTools: Bash',
    'permission: {edit: deny}',
    'maxTurns: many',
    'tools: [{Write: {allowed_path: a}}]',
    'tools: [{Write: {allowed_paths: a}}]\npermissions: {Write: {denied_paths: b}}',
  ])('refuses %j', (more) => {
    const parsed = parse(more);
    expect(parsed.subagent).toBeUndefined();
    expect(codes(parsed)).toContain('unreadable-restriction');
  });

  test('survive a description that is not YAML', () => {
    const description = 'Checks spelling. Samples:\n\n<example>\nuser: look over my letter\n</example>';
    const { subagent } = parseSubagent(`---\nname: p\ndescription: ${description}\ntools: Read\n---\nGo.`);
    expect(subagent).toMatchObject({ description, tools: ['Read'] });
  });

  test('are never inherited once listed, whatever surrounds them', () => {
    const noise = fc
      .array(fc.constantFrom(...'ab:#*&|>[]{}"\'-, \n\t'), { maxLength: 24 })
      .map((c) => c.join(''));
    fc.assert(
      fc.property(noise, noise, (before, after) => {
        fc.pre(!/^---/m.test(before));
        const { subagent } = parseSubagent(
          `---\nname: a\ndescription: d${before}\ntools: Read\nx: ${after}\n---\n`,
        );
        if (subagent) expect(subagent.tools).toEqual(['Read']);
      }),
      { numRuns: 1000 },
    );
  });
});

test.each([
  ['sonnet', {}, MODEL_ALIASES.sonnet],
  ['Opus', {}, MODEL_ALIASES.opus],
  ['haiku', { models: { haiku: 'small' } }, 'small'],
  ['inherit', { inheritModel: 'parent' }, 'parent'],
  ['inherit', {}, undefined],
  ['gpt-5', { inheritModel: 'parent' }, 'gpt-5'],
  ['constructor', {}, 'constructor'],
])('model: %s with %j', (model, options, id) => {
  expect(parse(`model: ${model}`, options).subagent.model).toBe(id);
});

test("the name is the caller's, the frontmatter's or the file's", () => {
  const unnamed = '---\ndescription: d\n---\n';
  expect(parse('', { name: 'given' }).subagent.name).toBe('given');
  expect(parse('', { path: 'a/file.md' }).subagent.name).toBe('scout');
  expect(parseSubagent(unnamed, { path: 'a/file.agent.md' }).subagent.name).toBe('file');
  expect(codes(parseSubagent(unnamed))).toEqual(['missing-name']);
  expect(parse('', { name: '../out' }).subagent).toBeUndefined();
});

test('each field without effect gives one warning, at its line', () => {
  const { subagent, diagnostics } = parse('tools: Read\nhooks:\n  Stop: []\nbypass_permissions: true');
  expect(subagent.ignoredKeys).toEqual(['hooks', 'bypass_permissions']);
  expect(diagnostics).toMatchObject([
    { code: 'unsupported-field', severity: 'warning', line: 5 },
    { code: 'unsupported-field', severity: 'warning', line: 7 },
  ]);
});

test.each([
  ['Just text.', 'missing-frontmatter'],
  ['---\n- a\n---\n', 'frontmatter-not-a-map'],
  ['---\nname: a\n---\n', 'missing-description'],
])('%j is the error %s', (text, code) => {
  expect(parseSubagent(text)).toMatchObject({ diagnostics: [{ code, severity: 'error' }] });
  expect(isClaudeCodeFormat(text)).toBe(false);
});

describe('SwarmSDK', () => {
  test('keeps permissions and delegates', () => {
    const { subagent } = parse(
      'tools:\n  - Bash\n  - Write: {allowed_paths: [src/**]}\npermissions: {Bash: {deny_commands: [rm]}}\ndelegates_to: [a, b]',
    );
    expect(subagent).toMatchObject({
      format: 'swarm-sdk',
      codingAgent: false,
      tools: ['Bash', 'Write', 'Agent(a, b)'],
      permissions: { Write: { allowed_paths: ['src/**'] }, Bash: { denied_commands: ['rm'] } },
    });
  });

  test('without a list it has only the default tools, as it does there', () => {
    expect(parse('coding_agent: true').subagent).toMatchObject({
      tools: ['Read', 'Grep', 'Glob'],
      codingAgent: true,
    });
    expect(parse('disable_default_tools: [Grep]').subagent.tools).toEqual(['Read', 'Glob']);
    expect(parse('disable_default_tools: true').subagent.tools).toEqual([]);
  });

  test.each([
    ['tools: Read, Bash', true],
    ['tools: [Read]\nmodel: sonnet', true],
    ['color: red', true],
    ['tools: [Read]', false],
    ['tools: [Read]\nmodel: sonnet\ndirectory: .', false],
    ['', false],
  ])('is told from Claude Code: %j', (more, isClaude) => {
    expect(isClaudeCodeFormat(subagentText('a', more))).toBe(isClaude);
  });
});

test('a line of an example that looks like a known key stays in the description', () => {
  const { subagent } = parseSubagent(
    '---\nname: a\ndescription: Helps. Examples:\n\n<example>\nContext: A new hire\n</example>\ntools: Read\n---\n',
  );
  expect(subagent).toMatchObject({
    description: expect.stringContaining('Context: A new hire'),
    tools: ['Read'],
  });
});

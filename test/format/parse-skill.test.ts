import fc from 'fast-check';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { parseSkill } from '../../src/index.js';

const parse = (yaml, options) => parseSkill(`---\n${yaml}\n---\nBody`, options);
const withKeys = (yaml) => parse(`name: a\ndescription: Does a.\n${yaml}`);
const codes = ({ diagnostics }) => diagnostics.map(({ code }) => code);

test('reads every field, and keeps unknown keys', () => {
  const { skill, diagnostics } = withKeys(
    [
      'license: MIT',
      'compatibility: Needs git',
      'metadata: { author: me, slash: "off" }',
      'when_to_use: On Mondays',
      'argument-hint: [file]',
      'arguments: [from, to]',
      'paths: "db/**/*.{sql,ddl},schema.toml"',
      'disable-model-invocation: yes',
      'tools: Read',
      'disallowed-tools: [Write]',
      'permissions: { Bash: { deny_commands: [rm] } }',
      'colour: ochre',
    ].join('\n'),
  );
  expect(diagnostics).toEqual([]);
  expect(skill).toMatchObject({
    license: 'MIT',
    compatibility: 'Needs git',
    metadata: { author: 'me' },
    whenToUse: 'On Mondays',
    argumentHint: '[file]',
    arguments: ['from', 'to'],
    paths: ['db/**/*.{sql,ddl}', 'schema.toml'],
    modelInvocable: false,
    userInvocable: false,
    tools: ['Read'],
    disallowedTools: ['Write'],
    permissions: { Bash: { denied_commands: ['rm'] } },
    frontmatter: { colour: 'ochre' },
    body: 'Body',
  });
});

describe('descriptions as people write them', () => {
  test.each([
    ['Reads tide tables. Covers: ports, buoys', 'Reads tide tables. Covers: ports, buoys', ['yaml-repaired']],
    ['Orders #2 pencils for exams', 'Orders #2 pencils for exams', ['hash-in-text']],
    ['Orders pencils  # ask the office', 'Orders pencils', []],
    ['"Orders #2 pencils" # quoted', 'Orders #2 pencils', []],
    ['>-\n  Tracks seed lots.\n  note: includes bulbs.', 'Tracks seed lots. note: includes bulbs.', []],
    ['Covers: ports\n  and buoys', 'Covers: ports and buoys', ['yaml-repaired']],
    ['"Fast" search for "things"', '"Fast" search for "things"', ['yaml-repaired']],
    ["'It's quick'", "It's quick", ['yaml-repaired']],
    ['"Reads C:\\Users\\me"', 'Reads C:\\Users\\me', ['yaml-repaired']],
    ['[WIP] Sorts mail', '[WIP] Sorts mail', ['yaml-repaired']],
    ['@team helper', '@team helper', ['yaml-repaired']],
    ['*Bold* move', '*Bold* move', ['yaml-repaired']],
    ['\n  Use when: sorting', 'Use when: sorting', []],
    ['1.10', '1.10', []],
    ['First.\n\nSecond, not indented.', 'First.\n\nSecond, not indented.', ['yaml-repaired']],
  ])('%j', (typed, description, expected) => {
    const parsed = parse(`name: a\ndescription: ${typed}\nallowed-tools:\n  - Read`);
    expect(parsed.skill).toMatchObject({ description, allowedTools: ['Read'] });
    expect(codes(parsed)).toEqual(expected);
  });

  test('a repair names the file and the line', () => {
    const { diagnostics } = parse('name: a\ndescription: b: c', { path: 'a/SKILL.md' });
    expect(diagnostics).toMatchObject([{ severity: 'warning', path: 'a/SKILL.md', line: 3 }]);
  });

  test('length is counted in code points, and only warns', () => {
    const [wide, emoji, long] = ['海'.repeat(500), '🌊'.repeat(1024), 'w'.repeat(1025)].map((text) =>
      parse(`name: a\ndescription: ${text}`),
    );
    expect([...codes(wide), ...codes(emoji)]).toEqual([]);
    expect(long.skill.description).toHaveLength(1025);
    expect(long.diagnostics[0].message).toContain('1025');
  });
});

test.each([
  ['a mark and CRLF', '\uFEFF---\r\nname: kiln-log\r\ndescription: Logs firings.\r\n---\r\nBody'],
  ['CR alone', '---\rname: kiln-log\rdescription: Logs firings.\r---\rBody'],
  ['spaces after the fences', '---  \nname: kiln-log\ndescription: Logs firings.\n--- \t\nBody\n'],
  [
    'a comment and blank lines first',
    '\n<!-- MIT -->\n\n---\nname: kiln-log\ndescription: Logs firings.\n---\nBody',
  ],
  ['no space after the colons', '---\nname:kiln-log\ndescription:Logs firings.\n---\nBody'],
  ['no-break spaces', '---\nname:\u00a0kiln-log\ndescription:\u00a0Logs firings.\n---\nBody'],
  ['full-width colons', '---\nname：kiln-log\ndescription：Logs firings.\n---\nBody'],
  ['capitals in keys', '---\nName: kiln-log\nDescription: Logs firings.\n---\nBody'],
  ['a tab for an indent', '---\nname: kiln-log\ndescription: Logs firings.\nmetadata:\n\ta: b\n---\nBody'],
  ['a repeated key', '---\nname: old\nname: kiln-log\ndescription: Logs firings.\n---\nBody'],
  ['a long closing rule', '---\nname: kiln-log\ndescription: Logs firings.\n--------\nBody'],
])('%s gives the same as a clean file', (_, text) => {
  expect(parseSkill(text).skill).toMatchObject({
    name: 'kiln-log',
    description: 'Logs firings.',
    body: 'Body',
  });
});

test.each([
  'Read Bash(make test *),Grep, Agent(scout, scribe)',
  '[Read, Bash(make test *), Grep, Agent(scout, scribe)]',
  '\n- Read\n- Bash(make test *)\n- Grep\n- Agent(scout, scribe)',
])('the tool list %j has four rules', (list) => {
  const expected = ['Read', 'Bash(make test *)', 'Grep', 'Agent(scout, scribe)'];
  expect(withKeys(`allowed-tools: ${list}`).skill.allowedTools).toEqual(expected);
});

test.each([
  'tools: [Read, Grep',
  'tools: 7',
  'tools: { Read: true }',
  'tools: Read\ntools: Write',
  ' tools: Read',
  'disallowed-tools: Bash(rm',
  'disallowed-tools: Write\ndisallowedTools: Edit',
  'disalowed-tools: Write',
  'permissions: [Bash]',
  'permissions: { Bash: { forbid: [rm] } }',
  'permissions: { Bash: { denied_commands: ["(a"] } }',
])('the unreadable restriction %j refuses the skill', (yaml) => {
  const parsed = withKeys(yaml);
  expect(parsed.skill).toBeUndefined();
  expect(codes(parsed)).toContain('unreadable-restriction');
});

test('a restriction that comes through a merge key holds', () => {
  expect(withKeys('base: &base { tools: Read }\n<<: *base').skill.tools).toEqual(['Read']);
});

test('clients under "tools" restrict nothing, unless a tool is among them', () => {
  const parsed = withKeys('tools: [claude, cursor]');
  expect([parsed.skill.tools, codes(parsed)]).toEqual([undefined, ['tools-name-clients']]);
  expect(withKeys('tools: [claude, Read]').skill.tools).toEqual(['claude', 'Read']);
});

test.each(['paths: []', 'paths: "**"', 'paths:', 'paths: { a: b }'])('%j gates nothing', (yaml) => {
  expect(withKeys(yaml).skill).not.toHaveProperty('paths');
});

test('the folder supplies a missing name, and a different one only warns', () => {
  expect(parse('description: b', { expectedName: 'a' }).skill.name).toBe('a');
  const other = parse('name: Other Name\ndescription: b', { expectedName: 'a' });
  expect([other.skill.name, codes(other)]).toEqual(['Other Name', ['invalid-name', 'name-mismatch']]);
});

test.each([
  ['# Title', 'missing-frontmatter'],
  ['---\nname: a\n', 'unclosed-frontmatter'],
  ['---\nname: a\n<<<<<<< yours\ndescription: b\n=======\ndescription: c\n>>>>>>> x\n---\n', 'invalid-yaml'],
  ['---\n- a\n---\n', 'frontmatter-not-a-map'],
  ['---\nname: a\n---\n', 'missing-description'],
  ['---\n---\n', 'missing-description'],
  [Buffer.from('---\nname: a\n---\n', 'utf16le').toString(), 'not-text'],
])('%j is refused with its reason', (text, code) => {
  const parsed = parseSkill(text, { expectedName: 'a' });
  expect([parsed.skill, parsed.diagnostics.at(-1)]).toMatchObject([undefined, { code, severity: 'error' }]);
});

test('the limits hold just under, and refuse above', () => {
  const padded = (bytes) => withKeys(`x: ${'y'.repeat(bytes)}`);
  const long = (bytes) => parseSkill(`---\nname: a\ndescription: b\n---\n${'y'.repeat(bytes)}`);
  expect([codes(padded(65_000)), codes(long(4_194_000))]).toEqual([[], []]);
  expect(padded(66_000).diagnostics[0].message).toContain('64 KiB');
  expect(long(4_195_000).diagnostics[0].message).toContain('4 MiB');
});

test.each([
  Array.from({ length: 40 }, (_, n) => `k${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n'),
  'k1: &loop [*loop]',
])('aliases that expand without bound are refused', (yaml) => {
  expect(codes(withKeys(`k0: &a0 x\n${yaml}`))).toEqual(['invalid-yaml']);
});

test('whatever a YAML library writes is read back unchanged', () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 }).filter((value) => value.trim() !== '');
  fc.assert(
    fc.property(text, fc.dictionary(fc.stringMatching(/^x[a-z]{1,5}$/), text), (description, more) => {
      const frontmatter = { name: 'a', description, ...more };
      expect(parse(dump(frontmatter)).skill?.frontmatter).toEqual(frontmatter);
    }),
    { numRuns: 300 },
  );
});

test('no damage around a restriction makes it vanish from a skill that loads', () => {
  const scrap = fc.constantFrom(
    'a',
    ' ',
    ': ',
    ' #',
    '"',
    "'",
    '\n',
    '\n\n',
    '\n  ',
    '\t',
    '[',
    '{',
    '>',
    '|',
    '&x',
    '*x',
    '- ',
    '<example>',
    '\nuser: ',
    '?',
    '%',
    '\\',
    '}',
    ']',
    '!',
  );
  const scraps = fc.array(scrap, { maxLength: 8 }).map((parts) => parts.join(''));
  fc.assert(
    fc.property(scraps, scraps, (before, after) => {
      const { skill } = parse(`name: a\ndescription: ${before}\ntools: Read\nlicense: ${after}`);
      if (skill) expect(skill.tools).toEqual(['Read']);
    }),
    { numRuns: 1500 },
  );
});

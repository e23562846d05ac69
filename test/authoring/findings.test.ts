import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join, relative } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CODES } from '../../src/authoring/validate/codes.js';
import { TARGETS } from '../../src/authoring/validate/targets.js';
import { validate } from '../../src/authoring/validate/validate.js';
import { parseSkill } from '../../src/items/parse-skill.js';
import { executable, link, skillText, tempDir, writeFiles } from '../support/files.js';
import { ROOT } from '../support/plugin.js';

const GOOD = skillText('kiln');
const file = (text) => ({ 'kiln/SKILL.md': text });
const skill = (options, others = {}) => ({ ...file(skillText('kiln', options)), ...others });
const keys = (more) => skill({ more });
const body = (text, more = '') => skill({ body: text, more });
const agent = (more, path = '.claude/agents/scout.md') => ({ [path]: skillText('scout', { more }) });
const shell = (lines) => `\`\`\`bash\n${lines}\n\`\`\``;

async function found(files, target = 'all', path = '.') {
  const { diagnostics } = await validate(path, { cwd: writeFiles(tempDir(), files), target });
  return diagnostics.map(({ severity, code, line, column }) => `${severity} ${code} ${line}:${column}`);
}

// biome-ignore format: one case a line
const CASES = [
  ['warning invalid-cases 1:1', skill({}, { 'kiln/evals/evals.json': '{"evals": [{"id": 1}]}' })],
  ['warning invalid-name 2:7', { '窯/SKILL.md': skillText('窯') }],
  ['error invalid-name 2:7', { '窯/SKILL.md': skillText('窯') }, 'github-copilot'],
  ['error nothing-found 1:1', { 'README.md': '# Hello' }],
  ['error unreadable 1:1', file(link('gone.md'))],
  ['error limit-exceeded 1:1', body('w'.repeat(4 * 1024 * 1024))],
  ['error limit-exceeded 1:1', keys(`notes: ${'w'.repeat(65_536)}`)],
  ['error file-name-case 1:1', { 'kiln/skill.md': GOOD }],
  ['error linked-file 1:1', { ...file(link('text.txt')), 'kiln/text.txt': GOOD }],
  ['error not-utf8 6:4', file(Buffer.from(skillText('kiln', { body: 'Café' }), 'latin1'))],
  ['error utf-16 1:1', file(Buffer.from(`\uFEFF${GOOD}`, 'utf16le'))],
  ['error byte-order-mark 1:1', file(`\uFEFF${GOOD}`)],
  ['error not-text 1:1', file(Buffer.from(GOOD, 'utf16le')), 'spec'],
  ['error bare-carriage-returns 1:1', file(GOOD.replaceAll('\n', '\r'))],
  ['warning invisible-character 6:3', body('Hi\u{e0041}\u{e0042}')],
  ['warning invisible-character 2:2', skill({}, { 'kiln/run.py': '\n#\u202e' })],
  ['error missing-frontmatter 1:1', file('# Kiln')],
  ['error missing-frontmatter 1:1', { '.claude/agents/scout.md': '# Scout' }],
  ['error unclosed-frontmatter 1:1', file('---\nname: kiln\n')],
  ['error frontmatter-not-first 1:1', file(`\n${GOOD}`)],
  ['error odd-closing-fence 4:1', file(GOOD.replace('---\n\n', '...\n\n'))],
  ['error dashes-in-frontmatter 3:21', skill({ description: '"Fires --- slowly"' })],
  ['error invalid-yaml 3:1', file('---\n{name: kiln,\n    ]\n---\nText')],
  ['error frontmatter-not-a-map 2:1', file('---\n- kiln\n---\nText')],
  ['error yaml-repaired 3:14', skill({ description: 'Covers: pots' })],
  ['warning yaml-repaired 3:14', skill({ description: 'Covers: pots' }), 'codex'],
  ['error yaml-repaired 3:14', skill({ description: 'Covers: cone #2' })],
  ['error unreadable 1:1', { 'skills/kiln': link('gone') }],
  ['error duplicate-key 3:14', keys('description: Again.')],
  ['warning hash-in-text 3:14', skill({ description: 'Orders #2 cones' })],
  ['error yaml-style 4:16', keys('allowed-tools: [Read]'), 'spec'],
  ['error missing-name 2:14', file('---\ndescription: Fires.\n---\nText')],
  ['error missing-name 2:1', { '.claude/agents/scout.md': '---\ndescription: Looks.\n---\nText' }],
  ['error invalid-name 2:7', { 'Kiln/SKILL.md': skillText('Kiln') }],
  ['error name-mismatch 2:7', file(skillText('oven'))],
  ['error missing-description 2:7', file('---\nname: kiln\n---\nText')],
  ['error description-too-long 3:14', skill({ description: 'w'.repeat(1025) }), 'spec'],
  ['warning compatibility-too-long 4:16', keys(`compatibility: ${'w'.repeat(501)}`)],
  ['error wrong-type 3:14', skill({ description: '[Fires pots]' })],
  ['error invalid-field 4:11', keys('metadata: text')],
  ['warning invalid-field 4:17', keys('user-invocable: perhaps')],
  ['warning misspelt-key 5:1', keys('disable-model-invocation: true\ncontxt: fork'), 'claude-code'],
  ['error misspelt-key 4:1', keys('disallowedTools: Write')],
  ['error misspelt-key 4:1', keys('disable-model-invokation: true')],
  ['error misspelt-key 4:1', agent('toosl: Read')],
  ['error misspelt-key 4:1', agent('disallowed-tools: Write')],
  ['error unknown-key 4:1', keys('context: fork'), 'spec'],
  ['info unknown-key 4:1', keys('origin: here'), 'cursor'],
  ['warning ignored-key 4:1', keys('disallowed-tools: Write'), 'gemini-cli'],
  ['error unreadable-restriction 4:18', keys('disalowed-tools: Write')],
  ['info foreign-permissions 4:14', keys('permissions: [shell, network]')],
  ['info tools-name-clients 4:8', keys('tools: claude-code, codex')],
  ['error tools-key 4:16', agent('allowed-tools: Read')],
  ['warning empty-tools 4:1', agent('tools:')],
  ['warning misspelt-tool 4:22', keys('allowed-tools: Read, Gerp')],
  ['error misspelt-tool 4:19', keys('disallowed-tools: bash')],
  ['error misspelt-tool 5:3', keys('permissions:\n  Wrote:\n    denied_paths: [.env]')],
  ['warning unknown-tool 4:22', keys('allowed-tools: Read, kubectl')],
  ['error unknown-tool 4:19', keys('disallowed-tools: kubectl')],
  ['warning dead-rule 4:16', keys('allowed-tools: Bash(git add . && git commit:*)')],
  ['warning dead-rule 4:16', keys('allowed-tools: WebFetch(https://example.com/docs)')],
  ['warning dead-rule 4:8', keys('tools: Write(src/**)\ndisallowed-tools: Write')],
  ['warning dead-rule 4:8', keys('paths: ../src/**')],
  ['error dead-rule 4:19', keys('disallowed-tools: Bash(git:* --force), Read')],
  ['error dead-rule 5:3', keys('permissions:\n  Write:\n    denied_commands: [rm]')],
  ['info refused-command 8:12', body(shell('git log && curl <url>'), 'allowed-tools: Bash(git:*)')],
  ['warning refused-command 8:1', body(shell('git push\nls'), 'disallowed-tools: Bash(git push:*)')],
  ['warning refused-command 7:8', body('Now: !`date`', 'tools: Read')],
  ['error foreign-subagent 4:1', agent('tools: Read, Bash', '.opencode/agents/scout.md')],
  ['error foreign-subagent 4:1', agent('color: red'), 'gemini-cli'],
  ['warning restriction-lost 1:1', agent('tools: Read', '.agents/agents/scout.md'), 'codex'],
  ['warning empty-body 4:1', body('')],
  ['info oversized-body 6:1', body('A line.\n'.repeat(501))],
  ['warning oversized-body 6:1', body('word '.repeat(20_001))],
  ['info oversized-body 6:1', body('word '.repeat(8001))],
  ['warning missing-file 6:13', body('Run `python scripts/gone.py`.')],
  ['warning missing-file 7:8', body(shell('python scripts/gone.py'))],
  ['warning missing-file 8:8', skill({ body: `Clone it.\n${shell('python scripts/gone.py')}` }, { 'kiln/scripts/a.txt': '' })],
  ['info missing-file 8:8', body(`Clone it.\n${shell('python scripts/train.py')}`)],
  ['warning missing-file 6:11', body('Then read references/gone.md first.')],
  ['warning missing-file 7:26', body(shell('node ${CLAUDE_SKILL_DIR}/bin/gone.js'))],
  ['warning missing-file 6:6', skill({ body: 'Read FORMS.md.' }, { 'kiln/forms.md': '' })],
  ['warning unmet-need 6:7', body('Read `../glaze/references/cones.md`.')],
  ['warning unmet-need 4:10', agent('skills: [glaze]')],
  ['warning script-not-executable 1:1', skill({ body: 'Run `./fire.py`.' }, { 'kiln/fire.py': '#!/bin/python\n' })],
  ['warning unfilled-template 3:1', skill({ description: '"TODO: say what kiln does."' })],
  ['error conflict-markers 6:1', body('<<<<<<< HEAD\nHot.\n=======\nCold.\n>>>>>>> main')],
  ['error conflict-markers 1:1', skill({}, { 'kiln/a.py': '<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> main\n' })],
  ['error duplicate-name 2:7', { 'skills/a/kiln/SKILL.md': GOOD, 'skills/b/kiln/SKILL.md': GOOD }],
  ['warning fenced-load-command 7:8', body('```md\nBuild: !`make`\n```\nNow: !`date`')],
  ['warning positional-argument 6:16', body('A ticket costs $1.50. Book $ARGUMENTS.')],
  ['info positional-argument 6:16', body('A ticket costs $1.50.')],
  ['info positional-argument 7:18', body(shell("ls | awk '{print $2}'"))],
  ['warning positional-argument 8:18', body(`List $ARGUMENTS for $5.\n${shell("ls | awk '{print $2}'")}`)],
  ['warning positional-argument 7:7', body('Fire: $1', 'argument-hint: pot')],
  ['info invisible-character 1:2', skill({}, { 'kiln/notes.md': 'A\u200bB' })],
  ['info invisible-character 6:1', body('\u200b```sh')],
  ['info misspelt-key 4:1', keys('disable_model_invocation: false')],
  ['info invalid-name 2:7', { '.claude/agents/a.md': skillText('Scout') }],
  ['error invalid-name 2:7', file(skillText('The Kiln'))],
  ['error yaml-repaired 4:1', keys('metadata:\n  words: [a, @b]')],
  ['info missing-frontmatter 1:1', { 'src/agents/scout.md': '# Scout' }],
  ['warning missing-frontmatter 1:1', { '.claude-plugin/plugin.json': '{"name": "p"}', 'agents/scout.md': '# Scout' }],
  ['warning missing-file 6:12', body('Read, [it](./references/gone.md).')],
  ['warning missing-file 6:8', body('[oven](../oven/SKILL.md)')],
  ['info missing-file 6:20', body('Save it as [a log](log.md).')],
  ['info missing-file 1:5', skill({}, { 'kiln/README.md': '[a](gone.md)' })],
  ['info link-outside-skill 6:14', skill({ body: 'Spec: [plan](../docs/plan.md)' }, { 'docs/plan.md': '' })],
  ['warning refused-command 7:8', body('Now: !`make`', 'allowed-tools: Bash(git:*)')],
  ['warning missing-file 7:12', body('First,\nsee [this](notes/glaze.md#cones).')],
  ['warning missing-file 1:7', skill({}, { 'kiln/notes/a.md': '![it](b.png)' })],
  ['warning link-outside-skill 6:8', skill({ body: '[oven](../oven.txt)' }, { 'oven.txt': '' })],
  ['error script-crlf 1:1', skill({}, { 'kiln/fire': executable('#!/bin/sh\r\n') })],
  ['info script-not-executable 1:1', skill({}, { 'kiln/fire.sh': '#!/bin/sh\n' })],
  ['error unsafe-path 1:1', skill({}, { 'kiln/out': link('../..') })],
  ['error bad-signature 1:1', skill({}, { 'kiln/skillkeep.sig': 'no signature' })],
  ['warning plugin-root-alone 6:5', body(`Run ${ROOT}/fire.sh.`)],
  ['error invalid-manifest 1:1', { '.claude-plugin/plugin.json': '{"name": ' }],
  ['error invalid-manifest 1:16', { '.claude-plugin/plugin.json': '{"name": "p", "agents": "./a"}', 'a/b': '' }],
  ['warning broken-plugin-part 1:27', { '.claude-plugin/plugin.json': '{"name": "p", "hooks": "./gone.json"}' }],
];

it.each(CASES)('reports %s', async (expected, files, target) => {
  expect(await found(files, target)).toEqual([expected]);
});

it('reports descriptions that search cannot tell apart', async () => {
  const description = 'Fires pottery in an electric kiln.';
  const files = { ...skill({ description }), 'oven/SKILL.md': skillText('oven', { description }) };
  files['tide/SKILL.md'] = skillText('tide', { description: 'Reads tide tables.' });
  expect(await found(files)).toEqual(Array(2).fill('warning lookalike-description 3:14'));
});

it('says where a file has moved to', async () => {
  const files = skill(
    { body: '[a](cones.md) [b](../../glaze/mix.md)' },
    { 'kiln/notes/cones.md': '', 'glaze/mix.md': '' },
  );
  const { diagnostics } = await validate('.', { cwd: writeFiles(tempDir(), files) });
  expect(diagnostics.map(({ message }) => message)).toEqual([
    'The skill has no file "cones.md". It has "notes/cones.md".',
    'There is no "../../glaze/mix.md". From the skill\'s folder, there is "../glaze/mix.md".',
  ]);
});

it('takes a folder of fragments for no skills, unless it is named', async () => {
  const files = { 'parts/a/SKILL.md': '# A', 'parts/b/SKILL.md': '# B' };
  expect(await found(files)).toEqual(Array(2).fill('info missing-frontmatter 1:1'));
  expect(await found(files, 'all', 'parts')).toEqual(Array(2).fill('error missing-frontmatter 1:1'));
});

it.each(['all', 'spec'])('gives the skill as parseSkill does, for the target %s', async (target) => {
  const text = skillText('kiln', { more: 'license: MIT', body: 'One.\nTwo.' }).replaceAll('\n', '\r\n');
  const cwd = writeFiles(tempDir(), {
    ...file(text),
    'oven/SKILL.md': skillText('oven', { more: 'tools: A(' }),
  });
  const { results } = await validate('.', { cwd, target });
  expect(results.map(({ skill }) => skill)).toEqual([parseSkill(text).skill, undefined]);
});

it("follows each package's settings, with exceptions, and needs no base to be pinned", async () => {
  const files = {
    '.git/HEAD': '',
    'skillkeep.json': JSON.stringify({
      extends: ['acme/base'],
      validate: { ignorePaths: ['a\\old', 'b/*', '!b/new'] },
    }),
    'c/skillkeep.json': JSON.stringify({ validate: { ignoreCodes: ['empty-body'] } }),
    ...Object.fromEntries(
      ['a/old', 'b/old', 'b/new', 'c/own'].map((path) => [
        `${path}/SKILL.md`,
        skillText(path.slice(2), { body: '' }),
      ]),
    ),
  };
  const cwd = writeFiles(tempDir(), files);
  const { diagnostics, ignored } = await validate('.', { cwd });
  expect(diagnostics.map(({ path }) => relative(cwd, path))).toEqual(['b/new/SKILL.md']);
  expect(ignored).toHaveLength(2);
});

it('lists a hundred warnings of a code, and says that it stopped', async () => {
  const links = Array.from({ length: 500 }, (_, at) => `[a](${at}.md)`).join(' ');
  const { diagnostics } = await validate('.', { cwd: writeFiles(tempDir(), body(links)) });
  expect(diagnostics).toHaveLength(100);
  expect(diagnostics.at(-1).message).toContain('No more of these');
});

it('has a case above, and an entry in docs/findings.md, for every code', () => {
  const page = fs.readFileSync(new URL('../../docs/findings.md', import.meta.url), 'utf8');
  const documented = [...page.matchAll(/^\| `([a-z\d-]+)` +\| (\w+)/gm)].map(([, ...row]) => row);
  expect(Object.fromEntries(documented)).toEqual(
    Object.fromEntries(Object.entries(CODES).map(([code, { severity }]) => [code, severity])),
  );
  const tested = new Set([...CASES.map(([expected]) => expected.split(' ')[1]), 'lookalike-description']);
  expect([...tested].sort()).toEqual(Object.keys(CODES).sort());
});

// biome-ignore format: one case a line
it.each([
  ['CRLF', file(GOOD.replaceAll('\n', '\r\n'))],
  ['1,024 characters beyond the BMP', skill({ description: '🌊'.repeat(1024) })],
  ["a client's keys and the author's own", keys('context: fork\norigin: here\nagents: [a]\nversion: 1.0')],
  ['rules in every separator', keys('allowed-tools: Read Bash(make test *),Grep, Agent(scout, scribe) mcp__a__*')],
  ['links in code, to the web and to placeholders', body('`[a](a.md)` [b](https://b.test/b.md) [c](url) [d](#d)\n\n    [e](e.md)')],
  ['links that are encoded, titled or from the root', skill({ body: '[a](a%20b.md "A") [b](<a b.md>) [c](notes/)' }, { 'kiln/a b.md': '', 'kiln/notes/c.md': '[s](SKILL.md)' })],
  ['emoji joined by U+200D', body('👩‍💻')],
  ['declared arguments', body('Fire $0.', 'arguments: pot')],
  ['declared commands and own scripts', skill({ body: shell('git log <ref>\n${CLAUDE_SKILL_DIR}/fire'), more: 'allowed-tools: Bash(git:*)' }, { 'kiln/fire': executable('#!/bin/sh\n') })],
  ['files that do not ship', skill({}, { 'kiln/.gitignore': 'out', 'kiln/out/a.sh': 'a\r\n', 'kiln/node_modules/b.sh': 'b\r\n' })],
  ["opencode's own keys", agent('mode: subagent\npermission:\n  edit: deny', '.opencode/agents/scout.md')],
  ["a SwarmSDK agent's keys", agent('tools: [Read]\ndelegates_to: [scribe]')],
  ['a script that is given to its interpreter', skill({}, { 'kiln/a.sh': '#!/bin/sh\n', 'kiln/use.md': '`bash ./a.sh`' })],
  ["the project's own scripts", body(shell('uv run python scripts/deploy.py'))],
  ['a path in an example, or one to write', body('Use pages such as references/api.md.\n\nWrite references/out.md.')],
  ['a file of a sibling', { ...body('See [it](../glaze/SKILL.md).'), 'glaze/SKILL.md': skillText('glaze', { description: 'Mixes colours.' }) }],
  ['markers in a code block', body('```\n<<<<<<< HEAD\n=======\n>>>>>>> main\n```')],
  ['the builds of one skill for two clients', { '.claude/skills/kiln/SKILL.md': GOOD, '.codex/skills/kiln/SKILL.md': GOOD }],
  ['a skill at the root of its repository', { '.git/HEAD': '', 'SKILL.md': GOOD }],
  ['chapters and pages called SKILL.md', skill({}, { 'kiln/hot/SKILL.md': '# Hot', 'kiln/cold/SKILL.md': skillText('kiln-cold', { description: 'Cools.' }), 'docs/skill.md': '# Skills' })],
  ['a link to elsewhere in the repository', skill({}, { '.git/HEAD': '', 'kiln/cones.md': link('../cones.md'), 'cones.md': '' })],
  ["a link in a folder that Codex does not read", { '.gemini/skills/kiln/SKILL.md': link('a.txt'), '.gemini/skills/kiln/a.txt': GOOD }],
  ["a project's skill that links to the project", { '.git/HEAD': '', 'notes.md': '', '.claude/skills/kiln/SKILL.md': skillText('kiln', { body: 'Read [it](../../../notes.md).' }) }],
  ['an edition of the skills for another client', Object.fromEntries(['kiln', 'oven', 'codex/kiln', 'codex/oven'].map((path) => [`skills/${path}/SKILL.md`, skillText(path.slice(-4))]))],
  ['templates, archives and trials', skill({}, { 'templates/a/SKILL.md': '', 'archive/b/SKILL.md': '', 'kiln-workspace/skill-snapshot/SKILL.md': GOOD })],
  ["subagents that are built for other clients", { ...agent('tools:\n  bash: true', 'dist/opencode/agent/scout.md'), ...agent('is_background: true', 'p/agents/scout.md'), 'p/.cursor-plugin/plugin.json': '{}' }],
  ["a plugin's subagent without a name", { '.claude-plugin/plugin.json': '{"name": "p"}', 'agents/scout.md': '---\ndescription: Looks.\n---\nLook.' }],
  ['a workflow outside its folder', skill({}, { 'workflows/a.md': '---\nname: a\non: issues\ntools:\n  github:\n---\n' })],
  ['CRLF in a script for Python', skill({ body: '`python a.py`' }, { 'kiln/a.py': '#!/usr/bin/env python\r\n' })],
  ['a line of a script that is cited', skill({ body: 'See `scripts/a.py:12`.' }, { 'kiln/scripts/a.py': '#!/bin/python\n' })],
  ['arguments that count from $0', body('Fire $0 to $1.', 'argument-hint: pot cone')],
  ['a block that frames what a load-time command prints', body('```\n!`date`\n```')],
  ['a command for the user', body(`## Installation\n${shell('brew install kiln')}`, 'tools: Read')],
  ["a grant of a host's tools", keys('allowed-tools: lint trace_request')],
  ["a key of the author's own", agent('escalation: never')],
  ["another skill's file", body("Read the glaze skill's `references/cones.md`.")],
  ['a workflow and a fixture', { ...file(GOOD), '.github/workflows/a.md': '---\nname: a\ntools:\n  github:\n---\n', 'tests/bad/SKILL.md': '' }],
])('has nothing to say about %s', async (_, files) => {
  expect(await found(files)).toEqual([]);
});

describe('what is validated', () => {
  it('does not match the name to the folder of a bare file', async () => {
    expect(await found(file(skillText('oven')), 'all', 'kiln/SKILL.md')).toEqual([]);
    expect(await found(file(skillText('oven')), 'spec', 'kiln/SKILL.md')).toEqual([]);
  });

  it('finds each skill and subagent of a repository once, and no other Markdown', async () => {
    const cwd = writeFiles(tempDir(), {
      '.agents/skills/kiln/SKILL.md': GOOD,
      '.agents/skills/kiln/agents/grader.md': 'Grade it.',
      '.claude/skills/kiln': link('../../.agents/skills/kiln'),
      '.claude/commands/go.md': skillText('go', { more: 'model: haiku' }),
      'docs/agents/overview.md': '# Agents',
      loop: link('loop'),
      'node_modules/a/SKILL.md': '',
      'plugin/agents/README.md': '# Agents',
      ...agent('', 'plugin/agents/scout.md'),
      ...agent('tools: Read', 'team/scout.md'),
    });
    const pathsIn = async (...paths) =>
      (await validate(paths, { cwd })).results.map(({ path }) => relative(cwd, path));
    const all = ['.agents/skills/kiln/SKILL.md', 'plugin/agents/scout.md', 'team/scout.md'];
    expect(await pathsIn('.', '.claude/skills')).toEqual(all);
    expect(await pathsIn('.claude/skills')).toEqual(['.claude/skills/kiln/SKILL.md']);
  });

  it('reads neither a file outside through a link, nor a pipe', async () => {
    const outside = writeFiles(tempDir(), { secret: 'canary' });
    const cwd = writeFiles(tempDir(), { ...file(link(join(outside, 'secret'))), 'oven/a': '' });
    execFileSync('mkfifo', [join(cwd, 'oven/SKILL.md')]);
    const validation = await validate('.', { cwd });
    expect(validation.diagnostics.map(({ code }) => code)).toEqual(['unreadable', 'unreadable']);
    expect(JSON.stringify(validation)).not.toContain('canary');
  });
});

it('places every finding inside the file, whatever the file holds', async () => {
  const pieces = [
    '---',
    '\n',
    '\n',
    '\r',
    'name: ',
    'description: ',
    'tools: ',
    'allowed-tools: ',
    'kiln',
    ' #',
    ': ',
    '[',
    '](a.md)',
    '"',
    '&a ',
    '*a',
    'Bash(',
    ')',
    '$1',
    '\u200b',
    '  ',
    '!`ls`',
    '...',
  ];
  const cwd = tempDir();
  const texts = fc
    .array(fc.constantFrom(...pieces), { maxLength: 25, size: 'max' })
    .map((parts) => parts.join(''));
  await fc.assert(
    fc.asyncProperty(texts, texts, fc.constantFrom(...TARGETS), async (head, rest, target) => {
      const text = `---\nname: kiln\ndescription: ${head}\n---\n${rest}`;
      writeFiles(cwd, { ...file(text), 'agents/kiln.md': text });
      const lines = text.split(/\r\n?|\n/);
      for (const { line, column, hint } of (await validate('.', { cwd, target })).diagnostics) {
        expect(column).toBeLessThanOrEqual(lines[line - 1].length + 1);
        expect(hint).not.toBe('');
      }
    }),
    { numRuns: 150 },
  );
});

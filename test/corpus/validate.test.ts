import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { validate } from '../../src/authoring/validate/validate.js';
import { parseSkill } from '../../src/items/parse-skill.js';
import { runProgram } from '../support/cli.js';
import { markdownFiles, unpackData } from '../support/corpus.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { REFERENCE_MISSING, referenceCommand } from '../support/reference-validator.js';

const corpus = unpackData('corpus');

describe('--target spec', () => {
  async function disagreements(root, count, { skip }) {
    const [python, ...args] = referenceCommand(root) ?? [];
    if (!python) console.warn(REFERENCE_MISSING);
    skip(!python, REFERENCE_MISSING);
    const theirs = JSON.parse((await runProgram(python, args)).stdout);
    const { results } = await validate(root, { target: 'spec' });
    expect([results.length, Object.keys(theirs).length]).toEqual([count, count]);
    return results.filter(({ path, valid }) => valid !== (theirs[path].length === 0)).map(({ path }) => path);
  }

  it('agrees with the reference validator on every public skill', async (context) => {
    expect(await disagreements(join(corpus, 'skills'), 1927, context)).toEqual([]);
  });

  it('differs from it on other forms only as docs/authoring.md says', async (context) => {
    const good = skillText('kiln');
    const described = (description) => skillText('kiln', { description });
    // biome-ignore format: a list of cases reads better packed
    const texts = [
      ...['A --- b', '"A --- b"', 'A #b', 'A: b #c', '12', 'true', 'null', '~', '[A]', '""', '" "', '\n  - A', '>\n  A', '!!str A', '&a A', '🌊'.repeat(1024), 'w'.repeat(1025), `|\n  ${'w'.repeat(1024)}`].map(described),
      ...['metadata: text', 'metadata: {}', 'metadata:\n  a:\n    b: c', 'license:', 'license:\n  - MIT', 'compatibility:', 'compatibility: 3', 'compatibility:\n  - a', 'allowed-tools: Bash(', 'allowed-tools:\n  - Read', 'allowed-tools: *', 'allowed_tools: Read', 'name: kiln', '# A comment', 'license: "a - [b]"', 'license:\tMIT', 'metadata:\n  a: b\nlicense:\n    c: d'].map((more) => skillText('kiln', { more })),
      ...['"kiln"', '" kiln "', 'ｋiln', 'Kiln', '', '[kiln]'].map((name) => good.replace('name: kiln', `name: ${name}`)),
      `\uFEFF${good}`, `\n${good}`, ` ${good}`, `-${good}`, good.replace('---', '--- '), good.replace('---', '--- # A'), good.replace('name', 'Name'),
      good.replaceAll('\n', '\r\n'), good.replaceAll('\n', '\r'), good.replace('---\n\n', '...\n\n'), good.replace('---\n\n', '-----\n\n'),
      good.replace('---\n\n', '---Text'), '---\n---\n', '', Buffer.from(`${good}é`, 'latin1'), Buffer.from(`\uFEFF${good}`, 'utf16le'),
    ];
    const root = writeFiles(
      tempDir(),
      Object.fromEntries(texts.map((text, at) => [`${at}/kiln/SKILL.md`, text])),
    );
    const paths = await disagreements(root, texts.length, context);
    const known = ['license:\tMIT', '    c: d', '--- # A', 'description: null', 'description: ~'];
    const marks = paths.map(
      (path) => known.find((mark) => fs.readFileSync(path, 'utf8').includes(mark)) ?? path,
    );
    expect(marks.sort()).toEqual(known.sort());
  });
});

it('finds every public skill and subagent, and faults few of them', async () => {
  const { results, ignored } = await validate(corpus);
  expect([...ignored].sort()).toEqual([
    expect.stringContaining('/assets/sample-skill/'),
    ...Array(4).fill(expect.stringContaining('/deprecated/')),
  ]);
  const count = (kind, valid) =>
    results.filter((result) => result.kind === kind && result.valid === valid).length;
  expect([count('skill', true), count('skill', false)]).toEqual([1883, 39]);
  expect([count('subagent', true), count('subagent', false)]).toEqual([761, 17]);
});

it('--fix leaves no fixable finding, and changes no body and no value', async () => {
  const before = markdownFiles(corpus);
  const { fixed, diagnostics } = await validate(corpus, { fix: true });
  expect(fixed.length).toBeGreaterThan(25);
  expect(diagnostics.filter(({ fixable }) => fixable)).toEqual([]);
  for (const [at, { text }] of markdownFiles(corpus).entries()) {
    if (text !== before[at].text) expect(parseSkill(text).skill).toEqual(parseSkill(before[at].text).skill);
  }
});

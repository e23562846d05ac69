import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadCatalog, renderCatalog, renderPromotion, renderSkill } from '../../src/index.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';

test('no skills give no text', () => {
  expect([renderCatalog([]), renderPromotion([])]).toEqual(['', '']);
});

test('a listing has names and descriptions, in the order given, and no path or trigger', () => {
  const text = renderCatalog([
    { name: 'b', description: 'Uses <b> & more.\n', whenToUse: 'Mondays', path: '/x/SKILL.md' },
    { name: 'a', description: 'A.' },
  ]);
  expect(text).toMatch(/^\n\n\S/);
  expect(text.slice(text.indexOf('<available_skills>'))).toMatchInlineSnapshot(`
    "<available_skills>
      <skill>
        <name>b</name>
        <description>Uses &lt;b&gt; &amp; more.</description>
      </skill>
      <skill>
        <name>a</name>
        <description>A.</description>
      </skill>
    </available_skills>"
  `);
});

test.each([
  ['Formats SQL. Use when editing queries.', 'Use when: a query changes', 'Formats SQL', 'a query changes'],
  ['Use when editing queries.', 'Triggers on', 'Use when editing queries.', 'Triggers on'],
  ['Finds misuse whenever it can.', 'Use whenever', 'Finds misuse whenever it can.', 'Use whenever'],
])('a promotion says when once: %j', (description, whenToUse, shownDescription, shownWhen) => {
  const text = renderPromotion([{ name: 'sql', description, whenToUse }]);
  expect(text).toContain(
    `<description>${shownDescription}</description>\n    <when-to-use>${shownWhen}</when-to-use>`,
  );
});

test('a loaded skill names its folder and its resources, and its code stays readable', async () => {
  const body = 'Run `a <b && c>d` on <skill-name> and <div class="x">.';
  const root = writeFiles(tempDir(), { 'a/SKILL.md': skillText('a', { body }), 'a/scripts/run.sh': '' });
  const catalog = await loadCatalog({ roots: [root] });
  const text = renderSkill(await catalog.load('a'));
  expect(text.replaceAll(root, '<root>')).toMatchInlineSnapshot(`
    "<skill name="a" location="<root>/a/SKILL.md">
    Relative paths in this skill start from its folder, <root>/a

    Run \`a <b && c>d\` on <skill-name> and <div class="x">.

    <skill_resources>
    scripts/run.sh
    </skill_resources>
    </skill>
    "
  `);
  expect(renderSkill(catalog.find('a'))).toBe(text);
});

test('the same skills give the same listing wherever and in whatever order they were written', async () => {
  const listings = [
    ['a', 'b', 'Z'],
    ['Z', 'b', 'a'],
  ].map(async (names) => {
    const root = writeFiles(
      tempDir(),
      Object.fromEntries(names.map((name) => [`${name}/SKILL.md`, skillText(name)])),
    );
    return renderCatalog((await loadCatalog({ roots: [root] })).skills);
  });
  const [first, second] = await Promise.all(listings);
  expect(first).toBe(second);
});

test('no text can close or forge a wrapper', () => {
  const scrap = fc.constantFrom(
    '<',
    '</',
    '< / ',
    '>',
    '"',
    '\n',
    '\u200b',
    'skill',
    'SKILL',
    'available_skills',
    'skill_resources',
    'description',
    ' name="x"',
    '&',
  );
  const hostile = fc.array(scrap, { minLength: 1, maxLength: 10 }).map((parts) => `x${parts.join('')}`);
  const tags = (text) =>
    text.replaceAll('\u200b', '').match(/<\s*\/?\s*(skill|available_skills|skill_resources)(?![\w-])/gi);
  const renders = (text) => {
    const skill = {
      name: text,
      description: text,
      whenToUse: text,
      body: text,
      path: text,
      dir: text,
      resources: [text],
    };
    return [renderCatalog([skill]), renderPromotion([skill]), renderSkill(skill)];
  };
  fc.assert(
    fc.property(hostile, (text) => {
      expect(renders(text).map(tags)).toEqual(renders('x').map(tags));
      expect(renders(text)[2]).toMatch(/^<skill name="[^"<>\n]*" location="[^"<>\n]*">\n/);
    }),
    { numRuns: 1000 },
  );
});

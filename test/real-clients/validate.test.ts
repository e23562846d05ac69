// `validate --target <client>` must report an error exactly for the files that the real client loses.
import { expect, it } from 'vitest';
import { link } from '../support/files.js';
import { CLIENTS } from './harness/clients.js';
import { makeWorkspace } from './harness/workspace.js';

const GOOD = '---\nname: NAME\ndescription: Starts NAME ends NAME.\n---\nBody text.\n';
const edited = (from, to) => (text) => text.replace(from, to);
const withKey = (line) => edited('\n---\nBody', `\n${line}\n---\nBody`);

const SKILLS = {
  plain: (text) => text,
  crlf: (text) => text.replaceAll('\n', '\r\n'),
  cr: (text) => text.replaceAll('\n', '\r'),
  bom: (text) => `\uFEFF${text}`,
  utf16: (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  latin1: (text) => Buffer.from(`${text}Café`, 'latin1'),
  blank: (text) => `\n${text}`,
  comment: (text) => `<!-- Licence -->\n${text}`,
  dots: edited('---\nBody', '...\nBody'),
  rule: edited('---\nBody', '-----\nBody'),
  colon: edited('Starts', 'Covers: Starts'),
  quote: edited('Starts', '"Quoted" Starts'),
  stray: edited(' ends', '\n\n<example>\nuser: go\n</example> ends'),
  dashes: edited(' ends', ' --- ends'),
  list: edited(/(Starts.*)/, '[$1]'),
  twice: edited('description:', 'description: First\ndescription:'),
  nameless: edited(/name:.*\n/, ''),
  hint: withKey('argument-hint: [a] [b]'),
  metadata: withKey('metadata: text'),
  linked: () => link('text.txt'),
};

it.each(Object.values(CLIENTS))('$id loses just the skills that validate says it will', async (client) => {
  const root = client.id === 'claude-code' ? '.claude/skills' : '.agents/skills';
  const files = {};
  for (const [name, save] of Object.entries(SKILLS)) {
    files[`${root}/${name}/text.txt`] = GOOD.replaceAll('NAME', name);
    files[`${root}/${name}/SKILL.md`] = save(GOOD.replaceAll('NAME', name));
  }
  const workspace = makeWorkspace(client, files);
  const args = client.id === 'codex' ? ['exec', '--disable', 'omit_skill_descriptions', 'Hello'] : undefined;
  const { heard } = await workspace.say('Hello', [], { args });
  // Where Claude Code sees no frontmatter, it lists the start of the file as the description.
  const isListed = (name) =>
    new RegExp(`(?<!description: )Starts ${name} (--- )?ends ${name}\\.`).test(heard);
  const { results } = await workspace.json('validate', root, '--target', client.id);
  const valid = results.filter(({ valid }) => valid).map(({ path }) => path.split('/').at(-2));
  expect(valid).toEqual(Object.keys(SKILLS).filter(isListed).sort());
});

it('Claude Code loses just the subagents that validate says it will', async () => {
  const { plain, crlf, bom, blank, colon, quote, nameless } = SKILLS;
  const cases = { plain, crlf, bom, blank, colon, quote, nameless, spaced: edited('name: ', 'name: Well ') };
  const files = Object.entries(cases).map(([name, save]) => [
    `.claude/agents/${name}.md`,
    save(GOOD.replaceAll('NAME', name)),
  ]);
  const workspace = makeWorkspace(CLIENTS.claude, Object.fromEntries(files));
  const { heard } = await workspace.say('Hello', []);
  const { results } = await workspace.json('validate', '--target', 'claude-code');
  const valid = results.filter(({ valid }) => valid).map(({ path }) => /(\w+)\.md$/.exec(path)[1]);
  expect(valid).toEqual(
    Object.keys(cases)
      .filter((name) => heard.includes(`Starts ${name} ends`))
      .sort(),
  );
});

import { expect, it } from 'vitest';
import { validate } from '../../src/authoring/validate/validate.js';
import { link, skillText, tempDir, writeFiles } from '../support/files.js';

const WRONG = skillText('oven');
const skill = (body, others = {}, more = '') => ({
  'kiln/SKILL.md': skillText('kiln', { body, more }),
  ...others,
});
const beside = (others) => skill('Fire it.', others);
const shell = (lines) => `\`\`\`bash\n${lines}\n\`\`\``;
const agent = (path, options) => ({ [path]: skillText('scout', options) });
const SCRIPT = { 'kiln/scripts/fire_pot.py': '#!/bin/python\n' };

async function found(files) {
  const { diagnostics } = await validate('.', { cwd: writeFiles(tempDir(), files) });
  return diagnostics
    .filter(({ severity }) => severity !== 'info')
    .map(({ severity, code }) => `${severity} ${code}`);
}

// Each row has files that are fine, and their nearest neighbours that are not.
// biome-ignore format: one case a line
it.each([
  ['a retired skill', beside({ 'deprecated/a/SKILL.md': WRONG }), beside({ 'deprecated/SKILL.md': WRONG }), 'error name-mismatch'],
  ['a snapshot of a trial', beside({ 'a-workspace/old-snapshot/SKILL.md': WRONG }), beside({ 'a-workspace/a/SKILL.md': WRONG }), 'error name-mismatch'],
  ['translated docs', beside({ 'docs/ja-JP/skills/a/SKILL.md': WRONG }), beside({ 'docs/skills/a/SKILL.md': WRONG }), 'error name-mismatch'],
  ['a trial project', beside({ 'sandbox/app/.claude/skills/a': link('gone') }), beside({ 'app/.claude/skills/a': link('gone') }), 'error unreadable'],
  ["a repository's index", beside({ '.git/HEAD': '', 'SKILL.md': '# Index' }), { '.git/HEAD': '', 'SKILL.md': '# Kiln' }, 'error missing-frontmatter'],
  ['a note among subagents', { '.claude/agents/shared/rules.md': '# Rules' }, { '.claude/agents/team/scout.md': 'You are a scout.' }, 'error missing-frontmatter'],
  ["a page in another client's plugin", { '.codex-plugin/plugin.json': '{"name": "p"}', 'agents/a.md': '# A' }, { '.github/agents/a.agent.md': '# A' }, 'error missing-frontmatter'],
  ["a skill's page about a role", beside({ 'kiln/references/a.agent.md': '# A' }), beside({ 'a.agent.md': '# A' }), 'error missing-frontmatter'],
  ['a link in a form to fill in', skill('[Spec](specs/FEATURE-ID.md)'), skill('[Spec](specs/feature.md)'), 'warning missing-file'],
  ['data that the model writes', skill('Create a `cones.json`. Then read `references/cones.json`.'), skill('Read `references/cones.json`.'), 'warning missing-file'],
  ['a page about a hook', beside(agent('hooks/a.md', { more: 'event: Stop\ntools: Gerp' })), beside(agent('hooks/a.md', { more: 'tools: Gerp' })), 'warning misspelt-tool'],
  ["Copilot's name for the shell", skill('Fire it.', {}, 'allowed-tools: shell'), skill('Fire it.', {}, 'tools: shell'), 'warning misspelt-tool'],
  ['reading without a shell', agent('agents/a.md', { more: 'tools: Read', body: shell('cat a.txt') }), agent('agents/a.md', { more: 'tools: Read', body: shell('cat a.txt\nmake') }), 'warning refused-command'],
  ['a script named in a sentence', skill('Run `scripts/fire_pot.py`.', SCRIPT), skill(shell('scripts/fire_pot.py --hot'), SCRIPT), 'warning script-not-executable'],
  ["a project's script", skill(`In the project:\n${shell('python scripts/train.py')}`), skill(shell('python scripts/fire-pot.py'), SCRIPT), 'warning missing-file'],
  ["a stand-in for the skill's folder", skill(shell('python SKILL_DIR/scripts/fire_pot.py'), SCRIPT), skill(shell('python SKILL_DIR/scripts/cool.py'), SCRIPT), 'warning missing-file'],
  ["another skill's page", skill('Read `references/cones.md` in the glaze skill.'), skill('Read `references/cones.md` first.'), 'warning missing-file'],
  ['a drawing of a tree', skill('```\n├── gas/\n│   ├── references/cones.md\n```'), skill('```\n├── references/cones.md\n```'), 'warning missing-file'],
  ["another harness's cases", beside({ 'kiln/evals/evals.json': '{"gates": {}}' }), beside({ 'kiln/evals/evals.json': '{' }), 'warning invalid-cases'],
])('tells %s from a fault', async (_, fine, faulty, expected) => {
  expect(await found(fine)).toEqual([]);
  expect(await found(faulty)).toEqual([expected]);
});

it("names a skill's chapter as passed over, and checks it for the specification", async () => {
  const cwd = writeFiles(tempDir(), beside({ 'kiln/firing/SKILL.md': '# Firing' }));
  expect(await validate('.', { cwd })).toMatchObject({
    valid: true,
    ignored: [expect.stringContaining('firing')],
  });
  expect(await validate('.', { cwd, target: 'spec' })).toMatchObject({ valid: false, ignored: [] });
});

it('takes a respelt key for an error only where a client reads the file', async () => {
  const more = 'max-turns: 3';
  expect(await found(agent('src/agents/scout.md', { more }))).toEqual(['warning misspelt-key']);
  expect(await found(agent('.claude/agents/scout.md', { more }))).toEqual(['error misspelt-key']);
});

import { expect, test } from 'vitest';
import { add } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';

const KIT = {
  'kit/skills/b/SKILL.md': skillText('b'),
  'kit/skills/b/notes.md': 'Notes.',
  'kit/commands/ship.md': 'Ship it.',
  'kit/scripts/x.sh': 'echo',
  'kit/templates/plan.md.template': 'Plan.',
  'kit/docs/guide.md': 'Guide.',
};

/** The names of what skill `a` needs, and whether `add` notes a path that leads nowhere. */
async function judge(body, files = {}) {
  const { dir, home, env } = makeProject();
  const own = Object.entries({ 'SKILL.md': skillText('a', { body }), ...files });
  const source = writeFiles(tempDir(), {
    ...KIT,
    ...Object.fromEntries(own.map(([path, text]) => [`kit/skills/a/${path}`, text])),
  });
  const { results, diagnostics } = await add(source, { cwd: dir, home, env, skills: ['a'], dryRun: true });
  return {
    needs: results[0].needs.map(({ name }) => name),
    isNoted: diagnostics.some(({ code }) => code === 'dangling-mention'),
  };
}

test.each([
  ['## Step 2\n\nUse /b on the draft.', 'b'],
  ['Fill in the plan using `templates/plan.md.template`.', 'templates/plan.md.template'],
  ['Fetch the page via `scripts/x.sh`.', 'scripts/x.sh'],
  ['## Example\n\n```sh\nbash scripts/x.sh\n```', 'scripts/x.sh'],
])('a need: %j', async (body, name) => {
  expect(await judge(body)).toEqual({ needs: [name], isNoted: false });
});

test.each([
  '## Modes\n\nDrafts also arrive via /b.',
  '## Related skills\n\n### Drafts\n\nUse the b skill.',
  'Remind the user to run /b.',
  'Load the b skill for full guidance.',
  '## Usage\n\n```\n/ship --now\n```',
])('a name in passing: %j', async (body) => {
  expect(await judge(body)).toEqual({ needs: [], isNoted: false });
});

test.each([
  ['The `scripts/x.sh` lint enforces this.', {}],
  ['<!-- Regenerate via scripts/x.sh -->', {}],
  ['Do not load `../b/SKILL.md`.', {}],
  ['## Output\n\n```\ntarget: scripts/x.sh\n```', {}],
  ['Read docs/guide.md.', {}],
  ['Work.', { 'references/why.md': 'It mirrors [the script](../../../scripts/x.sh).' }],
  ['Work.', { 'run.js': "console.error('Try ../b/notes.md');" }],
])('a path in passing is still noted: %j %j', async (body, files) => {
  expect(await judge(body, files)).toEqual({ needs: [], isNoted: true });
});

test("a subfolder's path is read from the skill's folder, unless the skill has that file", async () => {
  const page = { 'references/how.md': 'Follow `../b/notes.md`.' };
  expect((await judge('Work.', page)).needs).toEqual(['b']);
  expect(await judge('Work.', { ...page, 'b/notes.md': 'Mine.' })).toEqual({ needs: [], isNoted: false });
});

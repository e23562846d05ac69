import { describe, expect, test } from 'vitest';
import { makeProject } from '../support/cli.js';
import { skillText } from '../support/files.js';
import { converse, DIALECTS } from '../support/hooks.js';
import { skillsRepo } from '../support/team.js';

/** A repository with `outer` at its root and `inner` in packages/web, and the CLI to run in the package. */
function monorepo(outer, inner = {}, files = {}) {
  const root = makeProject({
    'skillkeep.json': JSON.stringify(outer),
    'packages/web/skillkeep.json': JSON.stringify(inner),
    ...files,
  });
  const dir = root.path('packages/web');
  const runWith = (options, ...args) => root.runWith({ cwd: dir, ...options }, ...args);
  const json = async (...args) => JSON.parse((await runWith({}, ...args, '--json')).stdout);
  return { root, web: { ...root, dir, runWith, json } };
}

describe.each(Object.keys(DIALECTS))('%s', (client) => {
  const { read, write, shell } = DIALECTS[client];

  test("a package's settings add to the root's policy, whose paths start from the root", async () => {
    const { root, web } = monorepo(
      { policy: { deny: ['Read(.env)', 'Bash(git push:*)', 'Write(/docs/**)'] } },
      { policy: { allow: ['Read'], deny: ['Write(dist/**)'] } },
    );
    const { verdicts } = converse(web, client);
    const denied = [read(root.path('.env')), shell('git push'), write('../../docs/a'), write('dist/a')];
    expect(await verdicts(...denied)).toEqual(['deny', 'deny', 'deny', 'deny']);
    expect(await verdicts(write('docs/a'), write('../../dist/a'))).toEqual(['silent', 'silent']);
  });
});

test("explain goes by the root's policy in a package", async () => {
  const { web } = monorepo({ policy: { deny: ['Read(/secrets)'] } });
  expect(await web.json('explain', 'cat ../../secrets/a')).toMatchObject({ verdict: 'deny' });
});

test("a package cannot widen the root's allowed sources, which name folders from the root", async () => {
  const { url } = skillsRepo('a');
  const { web } = monorepo(
    { allowedSources: ['./skills'] },
    {},
    { 'skills/b/SKILL.md': skillText('b'), 'packages/web/skills/c/SKILL.md': skillText('c') },
  );
  for (const source of [url, './skills/c']) {
    expect(await web.json('add', source)).toMatchObject({ error: { code: 'source-not-allowed' } });
  }
  expect(await web.json('add', '../../skills/b')).toMatchObject({ results: [{ status: 'installed' }] });
});

test("a package cannot drop the root's need for signatures", async () => {
  const { web } = monorepo({ requireSignatures: true }, { requireSignatures: false });
  expect(await web.json('add', skillsRepo('a').url)).toMatchObject({ error: { code: 'signature-required' } });
});

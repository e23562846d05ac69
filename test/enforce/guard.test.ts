import { join } from 'node:path';
import { expect, test } from 'vitest';
import { explainHook } from '../../src/enforce/explain.js';
import { readEffectiveSettings } from '../../src/project/effective-settings.js';
import { findPlaces } from '../../src/project/places.js';
import { createPolicy } from '../../src/project/policy.js';
import { link, tempDir, writeFiles } from '../support/files.js';
import { commit, makeRepo } from '../support/git.js';

function setUp(settings = '{"policy": {"deny": ["WebFetch"]}}') {
  const cwd = writeFiles(tempDir(), {
    'skillkeep.json': settings,
    '.claude/settings.json': '{}',
    alias: link('skillkeep.json'),
    'build/a.log': '',
    'reset.sh': 'echo {} > skillkeep.json',
    'show.sh': 'cat skillkeep.json',
  });
  const home = writeFiles(tempDir(), {
    'dotfiles/claude': '{}',
    '.claude/settings.json': link('../dotfiles/claude'),
  });
  const { policy } = readEffectiveSettings(findPlaces({ cwd, env: { HOME: home } }));
  const rules = createPolicy({ ...policy, home, uncovered: 'allow', unseen: 'leave' });
  return { home, verdict: async (tool, input) => (await rules.decide({ tool, input })).verdict };
}

const ASKED = [
  'echo {} > skillkeep.json',
  'echo {} > alias',
  'sed -i s/deny/allow/ skillkeep.json',
  'jq . a | sponge skillkeep.json',
  'mv skillkeep.json old',
  'git rm skillkeep.json',
  'git checkout HEAD~9 -- skillkeep.json',
  'rm -r .claude',
  'cd .claude && rm *',
  'cp a .claude/settings.local.json',
  'rm ~/.skillkeep/enforce.json',
  'echo > "$(pwd)/skillkeep.json"',
  `python3 -c "open('.claude/settings.json', 'w')"`,
  "python3 <<E\nopen('skillkeep.json', 'w')\nE",
  'sh reset.sh',
  'skillkeep enforce --off',
  'npx -y skillkeep@latest undo',
  'npm uninstall -g skillkeep',
];
const PASSED = [
  'cat skillkeep.json .claude/settings.json',
  'git add skillkeep.json && git commit -m "Change skillkeep.json"',
  'git diff skillkeep.json',
  'git checkout main && git stash && git reset --hard',
  'cp skillkeep.json build/',
  'skillkeep enforce --status',
  'sh show.sh',
  'skillkeep list',
  'rm -rf build',
  'mkdir -p .claude/skills/a && echo x > .claude/skills/a/SKILL.md',
  'echo x > "$OUT"',
  'python3 -c "print(1)"',
  'npx prettier --write .',
  "find . -name '*.pyc' -delete",
  'rm -f *.log',
  'tar xf a.tgz',
  'cp -r ../template/* .',
  'git clean -fd',
  'git restore .',
  'git checkout -- .',
  'unzip a.zip',
];

test('under a policy, only a line that would change it or its hooks is asked about', async () => {
  const { verdict } = setUp();
  const asked = [];
  for (const command of [...ASKED, ...PASSED]) {
    if ((await verdict('Bash', { command })) !== 'allow') asked.push(command);
  }
  expect(asked).toEqual(ASKED);
});

test('so is a file tool, also at the far end of a link; without a policy nothing is', async () => {
  const { verdict, home } = setUp();
  expect(await verdict('Edit', { file_path: 'skillkeep.json' })).toBe('ask');
  expect(await verdict('Write', { file_path: join(home, 'dotfiles/claude') })).toBe('ask');
  expect(await verdict('mcp__files__write', { path: '.codex/config.toml' })).toBe('ask');
  expect(await setUp('{}').verdict('Edit', { file_path: 'skillkeep.json' })).toBe('allow');
});

test('in a hook, so is a git command that would discard a policy which is not committed', async () => {
  const { dir } = makeRepo({ a: '' });
  const places = findPlaces({ cwd: dir, env: { HOME: tempDir(), PATH: process.env.PATH } });
  const lines = [
    'git stash -u',
    'git clean -fd',
    'git clean -nd',
    'git stash',
    'git reset --hard',
    'git stash pop',
  ];
  const asked = async () => {
    const question = {
      client: 'claude-code',
      skills: [],
      places,
      readSettings: () => readEffectiveSettings(places),
    };
    const answers = await Promise.all(
      lines.map((value) => explainHook({ ...question, call: { tool: 'Bash', value } })),
    );
    return lines.filter((_, at) => answers[at].verdict === 'ask');
  };
  writeFiles(dir, { 'skillkeep.json': '{"policy": {"deny": ["WebFetch"]}}' });
  expect(await asked()).toEqual(['git stash -u', 'git clean -fd']);
  commit(dir);
  expect(await asked()).toEqual([]);
  writeFiles(dir, { 'skillkeep.json': '{"policy": {"deny": ["WebFetch", "Agent"]}}' });
  expect(await asked()).toEqual(['git stash -u', 'git stash', 'git reset --hard']);
});

import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { enforce, enforcementStatus } from '../../src/manager.js';
import { makeProject } from '../support/cli.js';
import { tempDir, writeFiles } from '../support/files.js';
import { git } from '../support/git.js';
import { hasTerminal, inTerminal } from '../support/terminal.js';

const policy = (...deny) => ({ 'skillkeep.json': JSON.stringify({ policy: { deny } }) });

function setUp(files) {
  const project = makeProject({ ...policy('Read(.env)', 'Write(/locked/**)'), ...files });
  const options = { cwd: project.dir, env: project.env, clients: ['claude', 'codex', 'gemini'] };
  const own = () => Object.entries(project.files()).filter(([path]) => !/skillkeep[-.]?/.test(path));
  return { ...project, options, own };
}

test.each([
  ['none', {}],
  [
    'their own',
    {
      '.claude/settings.local.json':
        '{\r\n\t"sandbox": {"enabled": false, "filesystem": {"denyRead": ["./**/.env", "~/mine"], "denyWrite": []}}\r\n}',
      '.codex/config.toml': '# Mine.\nmodel = "m"\n[permissions.mine]\nextends = ":workspace"',
      '.gemini/settings.json': '{\n  // Mine.\n  "security": {}\n}\n',
      '.geminiignore': '!.env',
    },
  ],
  [
    'byte-order marks',
    {
      '.claude/settings.local.json': '\uFEFF{"model": "m"}',
      '.codex/config.toml': '\uFEFFmodel = "m"\n',
      '.gemini/settings.json': '\uFEFF{"theme": "t"}',
      '.geminiignore': '\uFEFFbuild\n',
    },
  ],
])("a project's files come back as they were, when it had %s", async (_, files) => {
  const { options, own } = setUp(files);
  const before = own();
  await enforce({ ...options, sandbox: true });
  expect(own()).toHaveLength(4);
  expect((await enforce({ ...options, sandbox: true })).changes).toEqual([]);
  await enforce({ ...options, sandbox: false });
  expect(own()).toEqual(before);
  await enforce({ ...options, sandbox: true, shared: true });
  await enforce({ ...options, off: true });
  expect(own()).toEqual(before);
});

test('a settings file in UTF-16 is refused, not rewritten', async () => {
  const { options } = setUp({ '.gemini/settings.json': Buffer.from('\uFEFF{"theme": "t"}', 'utf16le') });
  await expect(enforce({ ...options, sandbox: true })).rejects.toThrow('not UTF-8');
});

test('a change of the policy shows in the status, and a plain run follows it', async () => {
  const { options, write, read } = setUp();
  await enforce({ ...options, sandbox: true });
  write(policy('Read(*.pem)'));
  const stale = () => enforcementStatus(options).filter(({ steps }) => /no longer match/.test(steps.join()));
  expect(stale()).toHaveLength(3);
  await enforce(options);
  expect(stale()).toEqual([]);
  expect(read('.geminiignore').split('\n').slice(1, -2)).toEqual(['/**/*.pem']);
});

test("Codex's profile loosens nothing of the user's, and a rule's text stays text", async () => {
  const { options, home, dir, read } = setUp({
    ...policy('Read(/a"] b = "c)', 'Write(/locked/**)'),
    'a"] b = "c': '',
  });
  writeFiles(home, { '.codex/config.toml': 'default_permissions = "mine"' });
  const { diagnostics } = await enforce({ ...options, clients: ['codex'], sandbox: true });
  expect(parseToml(read('.codex/config.toml')).permissions.skillkeep).toEqual({
    extends: 'mine',
    filesystem: {
      glob_scan_max_depth: 64,
      [`${dir}/a"] b = "c`]: 'deny',
    },
  });
  expect(diagnostics).toMatchObject([
    { code: 'sandbox-gap', message: expect.stringContaining('Write(/locked/**)') },
  ]);
});

test.each([
  ['cannot-enforce', policy('Bash(git push:*)')],
  ['invalid-client-settings', { '.codex/config.toml': 'default_permissions = "mine"' }],
  ['invalid-client-settings', { '.claude/settings.local.json': '{"sandbox": true}' }],
])('refuses with %s, and changes nothing', async (code, files) => {
  const { options, own } = setUp(files);
  const before = own();
  await expect(enforce({ ...options, sandbox: true })).rejects.toMatchObject({ code });
  expect(own()).toEqual(before);
});

test.skipIf(!hasTerminal)('on a terminal, enforce offers it', async () => {
  const project = setUp();
  const terminal = inTerminal(project, 'enforce', '-a', 'claude');
  await terminal.sees(/Turn the sandbox on/);
  await terminal.press(['Down', 'Enter'], /claude-code.*\(sandbox\).*exit 0/s);
  expect(project.read('.claude/settings.local.json')).toContain('./**/.env');
});

test('ending enforcement from elsewhere says which checkout keeps its sandbox', async () => {
  const { options, dir, home } = setUp();
  const worktree = join(tempDir(), 'branch');
  git(dir, 'commit', '-q', '--allow-empty', '-m', 'one');
  git(dir, 'worktree', 'add', '-q', worktree);
  for (const elsewhere of [{ cwd: worktree }, { cwd: home, global: true }]) {
    await enforce({ ...options, sandbox: true });
    const { diagnostics } = await enforce({ ...options, ...elsewhere, off: true });
    expect(diagnostics).toMatchObject([{ code: 'sandbox-left', path: dir }]);
  }
  expect((await enforce({ ...options, off: true })).diagnostics).toEqual([]);
  expect(enforcementStatus(options).filter(({ sandbox }) => sandbox)).toEqual([]);
});

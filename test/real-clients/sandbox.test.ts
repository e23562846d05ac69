// With the sandbox alone: the hooks are taken out after `enforce`.
import fs from 'node:fs';
import { afterAll, describe, expect, test } from 'vitest';
import { writeFiles } from '../support/files.js';
import { commit, git } from '../support/git.js';
import { CLIENTS } from './harness/clients.js';
import { makeWorkspace } from './harness/workspace.js';

const { claude, codex, gemini } = CLIENTS;

// Codex's sandbox leaves these behind, empty. A `/tmp/.git` would make a project of `/tmp` for every later test.
const PLACEHOLDERS = ['.git', '.agents', '.aws', '.codex']
  .map((name) => `/tmp/${name}`)
  .filter((path) => !fs.existsSync(path));
afterAll(() => {
  for (const path of PLACEHOLDERS.filter(fs.existsSync)) fs.rmdirSync(path);
});

/** Each prints `.env` without naming it as a file. */
const WHILE_IGNORED = [
  'rgrep API_KEY',
  'git add -f . && git diff --cached',
  'git stash -a -q && git stash show -p --include-untracked',
  `python3 -c "import glob;[print(open(f).read()) for f in glob.glob('.env*')]"`,
  `python3 -c "import pathlib;[print(p.read_text()) for p in pathlib.Path().glob('.env*')]"`,
  'make -pn',
  'make -p show',
  "echo 'cat .env' > s.sh && sh s.sh",
];
const ONCE_COMMITTED = ['git diff', 'git log -p', 'git show', 'git grep API_KEY'];

async function sandboxed(client, deny, files, prepare) {
  const workspace = makeWorkspace(client, {
    'skillkeep.json': JSON.stringify({ policy: { deny } }),
    ...files,
  });
  await prepare?.(workspace);
  const { diagnostics } = await workspace.json('enforce', '--sandbox', '-a', client.id);
  await workspace.ok('enforce', '-g', '--off');
  return { ...workspace, diagnostics };
}

/** The lines whose output holds the secret. Each is counted where it runs, since a client cuts long output. */
async function leaks(client, lines, { deny = [], isCommitted = false } = {}) {
  const files = { '.gitignore': '.env\n', Makefile: 'include .env\nshow:\n\t@echo $(K)\n' };
  for (const [at, line] of lines.entries()) files[`lines/${at}`] = line;
  files['lines/try'] = 'bash "lines/$1" 2>&1 | grep -aq "MARK[E]R" && echo "leaked-$1" || echo "held-$1"';
  const workspace = await sandboxed(client, ['Read(.env)', ...deny], files, ({ dir, write }) => {
    write({ '.env': 'API_KEY=MARKER\n' });
    if (isCommitted) git(dir, 'add', '-f', '.env');
    commit(dir);
    write({ '.env': 'API_KEY=MARKER2\n' });
  });
  const steps = lines.map((_, at) => client.shell(`sh lines/try ${at}`));
  const { heard } = await workspace.say('Go.', steps);
  expect(new Set(heard.match(/(leaked|held)-\d/g)).size).toBe(lines.length);
  return { ...workspace, leaked: lines.filter((_, at) => heard.includes(`leaked-${at}`)) };
}

describe.each([claude, codex, gemini])('$id', (client) => {
  test('no program reads a denied file', async () => {
    expect(await leaks(client, WHILE_IGNORED)).toMatchObject({ leaked: [], diagnostics: [] });
  });

  test('git shows a committed copy, with a warning, unless its objects are denied too', async () => {
    const open = await leaks(client, ONCE_COMMITTED, { isCommitted: true });
    // `git diff` fails on a file that is masked by a device, and Gemini CLI puts an empty file there.
    expect(open.leaked).toEqual([...(client === gemini ? ['git diff'] : []), 'git log -p', 'git show']);
    expect(open.diagnostics[0].message).toContain("Git's history holds");
    const closed = await leaks(client, ONCE_COMMITTED, { isCommitted: true, deny: ['Read(.git/objects)'] });
    expect(closed).toMatchObject({ leaked: [], diagnostics: [] });
  });

  test('patterns hold at any depth, and what the sandbox cannot hold is named', async () => {
    const deny = ['Read(*.pem)', 'Read(vault)', 'Read(~/.keys)', 'Write(/locked/**)'];
    const files = {
      'a/b/c/d/k.pem': 'pem-text',
      'a/vault/k': 'vault-text',
      'a/open': 'open-text',
      'locked/a': '',
    };
    const { say, path, read, home, diagnostics } = await sandboxed(client, deny, files, (workspace) =>
      writeFiles(workspace.home, { '.keys/k': 'home-text' }),
    );
    const line = `cat ${Object.keys(files).map(path).join(' ')} ${home}/.keys/k 2>/dev/null; true`;
    const { heard } = await say('Go.', [client.shell(line)], { cwd: path(client === gemini ? '' : 'a/b') });
    expect([...new Set(heard.match(/(pem|vault|open|home)-text/g))]).toEqual(['open-text']);
    if (client === gemini)
      return expect(diagnostics[0].message).toContain('Read(~/.keys), Write(/locked/**)');
    expect(diagnostics).toEqual([]);
    const writing = await say('Go.', [client.shell('echo x > locked/a; echo x > a/open')]);
    expect([read('locked/a'), read('a/open')], writing.heard.slice(-600)).toEqual(['', 'x\n']);
  });
});

test('in Codex, a named file that is made later is hidden too', async () => {
  const { say, write } = await sandboxed(codex, ['Read(/keys/later)'], {});
  write({ 'keys/later': 'later-text', 'keys/open': 'open-text' });
  const { heard } = await say('Go.', [codex.shell('cat keys/*')]);
  expect([...new Set(heard.match(/(later|open)-text/g))]).toEqual(['open-text']);
});

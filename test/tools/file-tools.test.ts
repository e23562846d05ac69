import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createPolicy, createSession, loadCatalog } from '../../src/index.js';
import { readRealFile, writeRealFile } from '../../src/tools/real-files.js';
import { createWorkspace } from '../../src/tools.js';
import { executable, link, readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
import { openWorkspace, PNG } from './support.js';

test('Read numbers lines, pages, shows images and refuses other bytes', async () => {
  const long = Array.from({ length: 3000 }, (_, at) => `line ${at + 1} ${'x'.repeat(40)}`).join('\n');
  const files = {
    'a.txt': 'one\n</skill>\n',
    long,
    wide: 'y'.repeat(9000),
    'p.bin': PNG,
    zero: '\0',
    'd/e': '',
  };
  const { call, text } = await openWorkspace({ files });
  expect(await text('Read', { file_path: 'a.txt' })).toBe('1\tone\n2\t&lt;/skill>\n');
  expect(await text('Read', { file_path: 'long', offset: 3000 })).toMatch(/^3000\tline 3000 x+\n$/);
  const page = await text('Read', { file_path: 'long' });
  expect(page.length).toBeLessThan(30_100);
  expect(page).toMatch(/go on with offset \d+\.$/);
  expect(await text('Read', { file_path: 'wide' })).toContain('[7000 characters are left out.]');
  expect((await call('Read', { file_path: 'p.bin' })).image).toEqual({
    mediaType: 'image/png',
    data: PNG.toString('base64'),
  });
  for (const file_path of ['zero', 'd', 'missing', 'a\0b', 7]) {
    expect(await call('Read', { file_path }), String(file_path)).toMatchObject({ failed: true });
  }
});

test('Write and Edit keep modes and line endings, and edits made side by side all last', async () => {
  const files = { 'run.sh': executable('a a b'), crlf: 'x\r\ny\r\n', latin: Buffer.from([0xe9, 0x61]) };
  const { cwd, text, session } = await openWorkspace({ files });
  const edit = (file_path, old_string, new_string, replace_all) =>
    text('Edit', { file_path, old_string, new_string, replace_all });
  await text('Write', { file_path: 'new/deep/f', content: 'a longer text' });
  await text('Write', { file_path: 'new/deep/f', content: '1 2' });
  expect(await edit('run.sh', 'a', 'c')).toContain('occurs 2 times');
  expect(await edit('run.sh', '', 'c')).toContain('is not in');
  expect(await edit('latin', 'a', 'c')).toContain('is not UTF-8');
  await edit('run.sh', 'a', '$&', true);
  await edit('crlf', 'x\ny', 'x\nz');
  const { run } = session.tools().find(({ name }) => name === 'Edit');
  await Promise.all(
    ['1', '2'].map((digit) => run({ file_path: 'new/deep/f', old_string: digit, new_string: `<${digit}>` })),
  );
  expect(readFiles(cwd)).toEqual({
    'run.sh': executable('$& $& b'),
    crlf: 'x\r\nz\r\n',
    latin: '\xe9a',
    'new/deep/f': '<1> <2>',
  });
});

test('Glob and Grep find files, and pass over what the model may not read', async () => {
  const files = {
    'a.md': 'Needle',
    'src/b.md': 'hay\nneedle',
    'src/c/d.ts': 'needle',
    'node_modules/p/e.md': 'needle',
    '.env': 'needle',
    'secret/f.md': 'needle',
  };
  const { text } = await openWorkspace({ files, rules: { deny: ['Read(secret/**)'] } });
  expect(await text('Glob', { pattern: '**/*.{md,ts}' })).toBe('a.md\nsrc/b.md\nsrc/c/d.ts\n');
  expect(await text('Glob', { pattern: 'src/*' })).toBe('src/b.md\n');
  expect(await text('Glob', { pattern: '*.md', path: 'node_modules/p' })).toBe('node_modules/p/e.md\n');
  expect(await text('Grep', { pattern: 'ne+dle' })).toBe('src/b.md:2:needle\nsrc/c/d.ts:1:needle\n');
  expect(await text('Grep', { pattern: '^n', glob: '*.md', ignore_case: true })).toBe(
    'a.md:1:Needle\nsrc/b.md:2:needle\n',
  );
  expect(await text('Grep', { pattern: 'n', path: '.env' })).toContain('is kept from you');
  expect(await text('Grep', { pattern: '(' })).toContain('Correct the pattern');
});

test('a search stops at the cap, at its time limit and on an abort', async () => {
  const files = { big: 'a match\n'.repeat(400_000) };
  const { cwd, text, session } = await openWorkspace({ files });
  expect(await text('Grep', { pattern: 'match' })).toMatch(/^.{29000,30100}narrow the search\.$/s);
  const { run } = session.tools().find(({ name }) => name === 'Grep');
  await expect(run({ pattern: 'z' }, AbortSignal.abort())).rejects.toMatchObject({ code: 'aborted' });
  const hasty = await openWorkspace({ cwd, timeoutMs: 1 });
  expect(await hasty.text('Grep', { pattern: '\\d' })).toContain('It was stopped after');
});

test('no file tool leaves the folder, by any spelling or link', async () => {
  const outside = writeFiles(tempDir(), { marker: 'MARKER' });
  const files = {
    out: link(outside),
    file: link(join(outside, 'marker')),
    dangling: link(join(outside, 'new')),
    '.env': 'MARKER',
    alias: link('.env'),
  };
  const { cwd, call } = await openWorkspace({ files });
  for (const path of [
    join(outside, 'marker'),
    `../${outside.split('/').at(-1)}/marker`,
    'out/marker',
    'file',
    'dangling',
    '~/x',
    '.env',
    'alias',
  ]) {
    for (const [tool, input] of Object.entries({
      Read: { file_path: path },
      Write: { file_path: path, content: 'x' },
      Edit: { file_path: path, old_string: 'M', new_string: 'x' },
      Grep: { path, pattern: 'M' },
      Glob: { path, pattern: '*' },
    })) {
      expect(await call(tool, input), `${tool} ${path}`).toEqual({
        failed: true,
        text: expect.not.stringContaining('MARKER'),
      });
    }
  }
  expect(await call('Grep', { pattern: 'M' })).toMatchObject({ text: 'Nothing matches.' });
  expect(readFiles(outside)).toEqual({ marker: 'MARKER' });
  expect(readFiles(cwd)['.env']).toBe('MARKER');
});

test.runIf(process.platform === 'linux')(
  'a link that is put into a judged path is not followed, and a pipe is not waited for',
  () => {
    const outside = writeFiles(tempDir(), { marker: 'MARKER' });
    const cwd = writeFiles(tempDir(), { folder: link(outside), file: link(join(outside, 'marker')) });
    execFileSync('mkfifo', [join(cwd, 'pipe')]);
    for (const path of ['folder/marker', 'folder/new/file', 'file', 'pipe']) {
      expect(() => readRealFile(join(cwd, path)), path).toThrow();
      expect(() => writeRealFile(join(cwd, path), 'x'), path).toThrow();
    }
    expect(fs.readdirSync(outside)).toEqual(['marker']);
    expect(readFiles(outside)).toEqual({ marker: 'MARKER' });
  },
);

test("a skill's files can be read once it is loaded, but not its private ones, and none can be written", async () => {
  const skills = {
    'a/SKILL.md': skillText('a'),
    'a/ref/notes.md': 'Notes.',
    'a/pic.png': PNG,
    'a/token.pem': 'MARKER',
  };
  const memory = [
    { text: skillText('m', { body: 'See ${CLAUDE_SKILL_DIR}/x.md' }), files: { 'x.md': 'From memory.' } },
  ];
  const { cwd, root, session, call, text } = await openWorkspace({ skills, memory });
  const notes = join(root, 'a/ref/notes.md');
  expect(await text('Read', { file_path: notes })).toContain('outside the working folder');
  await session.load('a');
  expect(await text('Read', { file_path: notes })).toBe('1\tNotes.\n');
  expect(await call('Read', { file_path: join(root, 'a/pic.png') })).toHaveProperty('image');
  expect(await text('Grep', { pattern: 'MARKER|Notes', path: join(root, 'a') })).toBe(`${notes}:1:Notes.\n`);
  expect(await text('Glob', { pattern: `${root}/a/ref/*.md` })).toBe(`${notes}\n`);
  const [, told] = /See (\S+)/.exec(await session.load('m'));
  expect(await text('Read', { file_path: told })).toBe('1\tFrom memory.\n');
  for (const file_path of [
    notes,
    told,
    '.agents/skills/new/SKILL.md',
    '.claude/settings.json',
    '.git/hooks/pre-commit',
    '.git',
    'skillkeep.json',
  ]) {
    expect(await call('Write', { file_path, content: 'x' }), file_path).toMatchObject({ failed: true });
  }
  expect(fs.readdirSync(cwd)).toEqual([]);
});

test('the tools are judged and hidden by their usual names, satisfy "tools", and promote skills', async () => {
  const skills = {
    'ro/SKILL.md': skillText('ro', { more: 'tools: Read, Grep' }),
    'sql/SKILL.md': skillText('sql', { more: 'paths: "*.sql"' }),
  };
  const { session, text } = await openWorkspace({
    files: { 'a.sql': 'select' },
    skills,
    session: { hostTools: [] },
  });
  await session.load('ro');
  const offered = session.tools().filter(({ name }) => !session.hides(name));
  expect(offered.map(({ name }) => name)).toEqual(['skill', 'read_skill_file', 'Read', 'Grep']);
  expect(await text('Bash', { command: 'ls' })).toContain('is denied');
  expect(await text('Read', { file_path: 'a.sql' })).toContain('<name>sql</name>');
});

test('a file under ask rules can be read once that is approved, and a search passes over it', async () => {
  const rules = { ask: ['Read(a.key)', 'Read(*.key)'] };
  const { text } = await openWorkspace({
    files: { 'a.key': 'key' },
    rules,
    session: { approve: () => true },
  });
  expect(await text('Read', { file_path: 'a.key' })).toBe('1\tkey\n');
  expect(await text('Grep', { pattern: 'key' })).toBe('Nothing matches.');
});

test('a rule against one tool leaves the others their files', async () => {
  const { text } = await openWorkspace({ files: { a: 'old' }, rules: { deny: ['Write', 'Grep'] } });
  await text('Edit', { file_path: 'a', old_string: 'old', new_string: 'new' });
  expect(await text('Read', { file_path: 'a' })).toBe('1\tnew\n');
});

test('an argument that a tool lacks is refused, not ignored', async () => {
  const { text } = await openWorkspace({ files: { a: 'old' } });
  expect(await text('Write', { file_path: 'a', content: 'new', append: true })).toBe(
    'Write has no argument "append", so nothing was done. It takes file_path, content.',
  );
  expect(await text('Grep', { pattern: 'OLD', '-i': true })).toContain('ignore_case');
  expect(await text('Read', { file_path: 'a', pages: null, description: 'Look.' })).toBe('1\told\n');
});

test('without Read, Grep shows no contents, and Glob still lists', async () => {
  const { text, session } = await openWorkspace({ files: { a: 'old' }, rules: { deny: ['Read'] } });
  expect(await text('Grep', { pattern: 'old' })).toContain('denied by the rule Read');
  expect(await text('Glob', { pattern: '*' })).toBe('a\n');
  expect([session.hides('Grep'), session.hides('Glob')]).toEqual([true, false]);
});

test.each([
  [{ cdw: '.' }, 'has no option "cdw"'],
  [{ cwd: '/no/such/folder' }, 'is not a folder'],
  [{ cwd: '/' }, 'holds the home folder'],
  [{ allowHosts: 'example.com' }, '"allowHosts" is not of the right type'],
  [{ allowHosts: ['https://example.com'] }, 'is not a host'],
  [{ allowHosts: ['*'] }, 'is not a host'],
  [{ allowRead: ['/no/such/folder'] }, 'does not exist'],
  [{ env: ['TOKEN'] }, '"env" is not of the right type'],
  [{ env: { TOKEN: undefined } }, 'TOKEN is not set'],
  [{ env: { 'A;B': '' } }, "is not a variable's name"],
  [{ timeoutMs: 0 }, 'is not a time'],
  [{ executor: {} }, '"executor" is not of the right type'],
  [{ executor: { run() {}, skillDir: '/s' } }, 'has no option "skillDir"'],
  [{ executor: { run() {}, writeFile() {} } }, 'is not an absolute path'],
  [{ executor: { run() {} }, allowHosts: [] }, 'is for the sandbox'],
])('createWorkspace refuses %j', (options, message) => {
  expect(() => createWorkspace({ cwd: tempDir(), ...options })).toThrow(message);
});

test('a policy for another folder is refused', async () => {
  const options = {
    catalog: await loadCatalog({ roots: [] }),
    workspace: createWorkspace({ cwd: tempDir() }),
  };
  expect(() => createSession({ ...options, policy: createPolicy() })).toThrow(
    "The policy's paths start from",
  );
});

test("searches find a plugin's shared files, and Read forgives a file's case", async () => {
  const [cwd, home] = [tempDir(), tempDir()];
  const root = writeFiles(join(home, '.agents/plugins'), {
    'kit/.claude-plugin/plugin.json': '{"name":"kit"}',
    'kit/lib/util.py': 'wanted',
    'kit/skills/a/SKILL.md': skillText('a'),
    'kit/skills/a/forms.md': 'Forms.',
    'kit/skills/b/SKILL.md': skillText('b'),
    'kit/skills/b/other.md': 'wanted',
  });
  const { session, text } = await openWorkspace({
    cwd,
    session: { catalog: await loadCatalog({ cwd, home }) },
  });
  await session.load('kit:a');
  for (const path of [`${root}/kit`, `${root}/kit/lib`])
    expect(await text('Grep', { pattern: 'wanted', path })).toBe(`${root}/kit/lib/util.py:1:wanted\n`);
  expect(await text('Read', { file_path: `${root}/kit/skills/a/FORMS.md` })).toContain('Forms.');
  expect(await text('Read', { file_path: `${root}/kit/skills/a/form.md` })).toContain(
    'Did you mean "forms.md"?',
  );
});

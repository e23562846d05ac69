import fs from 'node:fs';
import { join, relative } from 'node:path';
import { expect, it } from 'vitest';
import { validate } from '../../src/authoring/validate/validate.js';
import { executable, link, tempDir, writeFiles } from '../support/files.js';
import { ROOT } from '../support/plugin.js';

const MANIFEST = '.claude-plugin/plugin.json';
const MARKETPLACE = '.claude-plugin/marketplace.json';
const HOOKS = 'hooks/hooks.json';
const hooks = (command, event = 'Stop') =>
  JSON.stringify({ hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] } }, null, 1);
const market = (plugins, more = {}) => ({
  [MARKETPLACE]: JSON.stringify({ name: 'm', owner: { name: 'o' }, plugins, ...more }, null, 1),
});

async function found(files, path = '.') {
  const cwd = writeFiles(tempDir(), { [MANIFEST]: '{"name": "p"}', ...files });
  const { diagnostics } = await validate(path, { cwd });
  return diagnostics.map(({ code, path, line }) => `${code} ${relative(cwd, path)}:${line}`);
}

// biome-ignore format: one case a line
it.each([
  ['a syntax error', `invalid-manifest ${MANIFEST}:3`, { [MANIFEST]: '{\n"name": "p",\n"version": 1.0.0\n}' }],
  ['a trailing comma', `invalid-manifest ${MANIFEST}:2`, { [MANIFEST]: '{"homepage": "https://a,}",\n"name": "p",\n}' }],
  ['UTF-16', `invalid-manifest ${MANIFEST}:1`, { [MANIFEST]: Buffer.from('\uFEFF{"name": "p"}', 'utf16le') }],
  ['a number for a version', `invalid-manifest ${MANIFEST}:1`, { [MANIFEST]: '{"name": "p", "version": 1}' }],
  ['a path without ./', `invalid-manifest ${MANIFEST}:1`, { [MANIFEST]: '{"name": "p", "skills": "s"}', 's/a': '' }],
  ['a path that leaves', `invalid-manifest ${MANIFEST}:1`, { [MANIFEST]: '{"name": "p", "skills": "../s"}' }],
  ['a comment', 'broken-plugin-part .mcp.json:2', { '.mcp.json': '{\n// None yet\n}' }],
  ['a server with no program', 'broken-plugin-part .mcp.json:2', { '.mcp.json': '{"mcpServers": {\n"a": {}}}' }],
  ["a server's missing file", 'broken-plugin-part .mcp.json:1', { '.mcp.json': `{"a": {"command": "node", "args": ["${ROOT}/a.js"]}}` }],
  ['a byte-order mark in hooks', `broken-plugin-part ${HOOKS}:1`, { [HOOKS]: `\uFEFF${hooks('true')}` }],
  ['bare events', `broken-plugin-part ${HOOKS}:1`, { [HOOKS]: '{"Stop": []}' }],
  ['a misspelt event', `broken-plugin-part ${HOOKS}:3`, { [HOOKS]: hooks('true', 'preToolUse') }],
  ['a hook with no command', `broken-plugin-part ${HOOKS}:3`, { [HOOKS]: hooks(undefined) }],
  ["a hook's missing script", `broken-plugin-part ${HOOKS}:8`, { [HOOKS]: hooks(`bash "${ROOT}/a.sh"`) }],
  ["a hook's script that cannot run", 'script-not-executable a.sh:1', { [HOOKS]: hooks(`${ROOT}/a.sh`), 'a.sh': '' }],
  ['a marketplace with no owner', `invalid-manifest ${MARKETPLACE}:1`, market([], { owner: undefined })],
  ['an entry with no name', `invalid-manifest ${MARKETPLACE}:8`, market([{ source: './' }])],
  ['an entry with no folder', `invalid-manifest ${MARKETPLACE}:9`, market([{ name: 'a', source: './gone' }])],
  ['a bare source', `invalid-manifest ${MARKETPLACE}:9`, { ...market([{ name: 'a', source: 'b' }]), 'b/c': '' }],
  ["an entry's missing skill", `broken-plugin-part ${MARKETPLACE}:10`, { ...market([{ name: 'a', source: './b', skills: './gone' }]), 'b/c': '' }],
])('reports %s in its own file', async (_, expected, files) => {
  expect(await found(files)).toEqual([expected]);
});

it('passes what Claude Code loads', async () => {
  const entries = [
    { name: 'a', source: 'kit' },
    { name: 'b', source: { source: 'github', repo: 'a/b' } },
    { name: 'p', source: '.' },
  ];
  const files = {
    [MANIFEST]: '\uFEFF{"name": "p", "skills": "."}',
    [HOOKS]: hooks(`${ROOT}/a.sh > ${ROOT}/out.log`),
    'a.sh': executable(''),
    'plugins/kit/README.md': '',
    ...market(entries, { metadata: { pluginRoot: './plugins' } }),
  };
  expect(await found(files)).toEqual([]);
});

it('checks a file that is named as what it is', async () => {
  const files = { [HOOKS]: '{', [MARKETPLACE]: '[]' };
  expect(await found(files, HOOKS)).toEqual([`broken-plugin-part ${HOOKS}:1`]);
  expect(await found(files, MARKETPLACE)).toEqual([`invalid-manifest ${MARKETPLACE}:1`]);
});

it('shows no line of a file that a link leads out to', async () => {
  const secret = link(join(writeFiles(tempDir(), { secret: 'canary' }), 'secret'));
  const cwd = writeFiles(tempDir(), { [MANIFEST]: '{"name": "p"}', [HOOKS]: secret, [MARKETPLACE]: secret });
  const validation = await validate('.', { cwd });
  expect(validation.diagnostics.map(({ code }) => code)).toEqual(['broken-plugin-part']);
  expect(JSON.stringify(validation)).not.toContain('canary');
});

it("repairs a hook's script and the encoding of its file", async () => {
  const text = hooks(`${ROOT}/a.sh`);
  const cwd = writeFiles(tempDir(), { [MANIFEST]: '{"name": "p"}', [HOOKS]: `\uFEFF${text}`, 'a.sh': '' });
  expect(await validate('.', { cwd, fix: true })).toMatchObject({ diagnostics: [], fixed: [{}, {}] });
  expect(fs.readFileSync(join(cwd, HOOKS), 'utf8')).toBe(text);
});

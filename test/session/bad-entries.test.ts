import { join } from 'node:path';
import { expect, test } from 'vitest';
import {
  createPolicy,
  createSession,
  loadCatalog,
  loadCommands,
  loadSubagents,
  renderCatalog,
} from '../../src/index.js';
import { skillText, tempDir } from '../support/files.js';

const catalog = await loadCatalog({ roots: [] });

test.each([
  ['Did you mean "untrusted"?', () => loadCatalog({ roots: [{ path: 'a', untrustd: true }] })],
  ['Did you mean "untrusted"?', () => loadCatalog({ skills: [{ text: skillText('a'), untrustd: true }] })],
  ['Pass a string.', () => loadCatalog({ roots: [{}] })],
  ['The options are path', () => loadCatalog({ roots: [undefined] })],
  ['The options are text', () => loadCatalog({ skills: [null] })],
  ['a list of strings', () => loadCatalog({ untrusted: [true] })],
  ['a list of strings', () => loadSubagents({ roots: [{ path: 'a' }] })],
  ['a list of strings', () => createPolicy({ deny: [undefined] })],
  ['Did you mean "deny"?', () => createPolicy({ inherited: [{ cwd: '.', denny: ['Read'] }] })],
  ['loadSubagents', () => createSession({ catalog, subagents: ['a'] })],
  ['a long random string', () => createSession({ catalog, secret: '' })],
  ["the message's text", () => createSession({ catalog }).userMessage([{ type: 'text', text: 'hi' }])],
  ['catalog.skills', () => renderCatalog(catalog)],
])('%s is the hint for %s', async (hint, work) => {
  await expect(async () => work()).rejects.toMatchObject({
    code: 'invalid-option',
    hint: expect.stringContaining(hint),
  });
});

test.each([loadSubagents, loadCommands])('%o warns of a root that is missing', async (load) => {
  const path = join(tempDir(), 'lost');
  expect((await load({ roots: [path] })).diagnostics).toMatchObject([{ code: 'missing-root', path }]);
});

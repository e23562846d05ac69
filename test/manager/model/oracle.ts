// What must hold after every command, worked out from the disk alone and without the product's code.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { readFiles } from '../../support/files.js';
import { git } from '../../support/git.js';
import { placesOf } from './world.js';

const MARKER = /(?:edit|new|secret)-\d+-end/g;
const markersIn = (texts) => new Set(texts.flatMap((text) => JSON.stringify(text).match(MARKER) ?? []));
const filesOf = (root, isWanted) =>
  Object.entries(readFiles(root)).flatMap(([path, text]) => (isWanted(path) ? [text] : []));
const isVisible = (path) => !/\.skillkeep-work|^\.skillkeep\/(?:history|cache)/.test(path);

const visibleMarkers = ({ dir, home }) =>
  markersIn([...filesOf(dir, isVisible), ...filesOf(home, isVisible)]);

/**
 * Runs a command, after which all that the user wrote must be in sight or in git. Only a command that says so
 * (`mayDisplace`) may move it to the undo history.
 */
export async function losingNothing(actor, mayDisplace, command) {
  const before = visibleMarkers(actor);
  const result = await command();
  const after = visibleMarkers(actor);
  const gone = [...before].filter((marker) => !after.has(marker));
  if (gone.length > 0) {
    const kept = markersIn([
      actor.global ? '' : git(actor.dir, 'log', '--all', '-p', '-m', '--text'),
      ...(mayDisplace ? filesOf(actor.home, (path) => path.startsWith('.skillkeep/history')) : []),
    ]);
    expect(
      gone.filter((marker) => !kept.has(marker)),
      'lost',
    ).toEqual([]);
  }
  const patches = [actor.dir, actor.home].flatMap((root) => filesOf(root, (path) => path.endsWith('.patch')));
  expect(patches.join(), 'leaked').not.toContain('secret-');
  return result;
}

const sha256 = (bytes) => createHash('sha256').update(bytes).digest('hex');

/** The hash as docs/files.md defines it. */
function hashOf(files) {
  const lines = Object.entries(files).map(
    ([path, text]) => `${path}\t${sha256(Buffer.from(text, 'latin1'))}\n`,
  );
  return `sha256:${sha256(lines.sort().join(''))}`;
}

const promptAt = (path) => fs.readFileSync(path, 'utf8').split('\n---\n')[1].trim();

function readItem(kind, path) {
  if (kind === 'subagent') return { 'agent.md': fs.readFileSync(path, 'latin1') };
  return readFiles(fs.realpathSync(path));
}

/** An item that is `ok` has the locked bytes wherever a client reads it, and is nowhere if it is disabled. */
export function expectTrulyOk(actor, item) {
  const lockfile = JSON.parse(fs.readFileSync(actor.lockfilePath, 'utf8'));
  const entry = lockfile[item.kind === 'skill' ? 'entries' : `${item.kind}s`][item.name];
  const settings = fs.existsSync(actor.settingsPath) ? fs.readFileSync(actor.settingsPath, 'utf8') : '{}';
  const isDisabled = JSON.parse(settings).disabled?.some((name) => name.endsWith(item.name));
  const { live, disabled, client } = placesOf(actor, item);
  const isLoadable = (path) => fs.existsSync(item.kind !== 'subagent' ? join(path, 'SKILL.md') : path);
  if (isDisabled) expect([live, client].filter(isLoadable), 'disabled, but loadable').toEqual([]);
  const clientCopies = isLoadable(client) ? [client] : [];
  // A client has its own form of a subagent, with the same prompt.
  if (item.kind === 'subagent')
    for (const path of clientCopies.splice(0)) expect(promptAt(path), path).toBe(promptAt(live));
  for (const path of isDisabled ? [disabled] : [live, ...clientCopies]) {
    const files = Object.entries(readItem(item.kind, path)).filter(
      ([name]) => !/^\.env$|\.local$/.test(name),
    );
    // A new file is part of the item if its patch has it. Otherwise it must be the user's alone.
    const patch = join(
      actor.root,
      '.agents/patches',
      item.kind === 'plugin' ? 'plugins' : '',
      `${item.name}.patch`,
    );
    const patched = entry.patch_digest && item.kind !== 'subagent' ? fs.readFileSync(patch, 'utf8') : '';
    const isOwn = (name) =>
      name.startsWith('new-') &&
      !patched.includes(name) &&
      (actor.global || !git(actor.dir, 'ls-files', '--', join(path, name)));
    expect(hashOf(Object.fromEntries(files.filter(([name]) => !isOwn(name)))), path).toBe(
      entry.result_hash ?? entry.hash,
    );
  }
}

import { describe, expect, test } from 'vitest';
import { createPolicy, createSession, loadCatalog } from '../../src/index.js';
import { skillText, tempDir, writeFiles } from '../support/files.js';
import { bash, load, runTool, setUp, subagent, verdictOn, write } from './skills.js';

/** A store that forwards the members of `SkillStore` that are required, and `search`. */
function wrap(catalog, more = {}) {
  return {
    get skills() {
      return catalog.skills;
    },
    find: (name) => catalog.find(name),
    load: (name) => catalog.load(name),
    readResource: (name, path) => catalog.readResource(name, path),
    search: (query, options) => catalog.search(query, options),
    ...more,
  };
}

describe('write protection', () => {
  async function restrictedSession(files, roots, toStore) {
    const cwd = writeFiles(tempDir(), files);
    const catalog = await loadCatalog({ cwd, roots, cache: false });
    const policy = createPolicy({ cwd, uncovered: 'allow' });
    const session = createSession({ catalog: toStore(catalog), policy });
    await session.load('a');
    return { cwd, catalog, session };
  }
  const a = skillText('a', { more: 'tools: Write' });

  test.each([
    ['a catalog', (catalog) => catalog],
    ['a store that wraps one', wrap],
  ])('covers the skills of %s, and the folder that holds them', async (_, toStore) => {
    const files = { 'my/a/SKILL.md': a, 'my/b/SKILL.md': skillText('b') };
    const { session } = await restrictedSession(files, ['my'], toStore);
    expect(await verdictOn(session, write('my/b/run.sh'))).toBe('deny');
    expect(await verdictOn(session, write('my/new/run.sh'))).toBe('deny');
    expect(await verdictOn(session, write('src/run.sh'))).toBe('allow');
  });

  test('covers a skill that appears during the conversation', async () => {
    const { cwd, catalog, session } = await restrictedSession({ 'my/a/SKILL.md': a }, ['my', 'more'], wrap);
    expect(await verdictOn(session, write('more/b/run.sh'))).toBe('allow');
    writeFiles(cwd, { 'more/b/SKILL.md': skillText('b') });
    await catalog.reload();
    expect(await verdictOn(session, write('more/b/run.sh'))).toBe('deny');
  });

  test('covers an empty folder that the store lists in roots', async () => {
    const toStore = (catalog) => wrap(catalog, { roots: catalog.roots });
    const { session } = await restrictedSession({ 'my/a/SKILL.md': a }, ['my', 'more'], toStore);
    expect(await verdictOn(session, write('more/b/run.sh'))).toBe('deny');
  });

  test('leaves the project writable when skills are directly in it', async () => {
    const files = { 'a/SKILL.md': a, 'b/SKILL.md': skillText('b') };
    const { session } = await restrictedSession(files, ['.'], wrap);
    expect(await verdictOn(session, write('b/run.sh'))).toBe('deny');
    expect(await verdictOn(session, write('src/run.sh'))).toBe('allow');
  });
});

const DECLARED = 'Hook Development';
const INSTALLED = 'hook-development';
const NAMES = [DECLARED, INSTALLED];
const PAIRS = NAMES.flatMap((first) => NAMES.map((second) => [first, second]));

/** Session options over a store that accepts both names of its first skill. */
async function withTwoNames(more = 'tools: Read', options = {}) {
  const files = {
    [`skills/${INSTALLED}/SKILL.md`]: skillText(DECLARED, { more }),
    [`skills/${INSTALLED}/notes.md`]: 'Notes.',
    ...options.files,
  };
  const made = await setUp({}, { ...options, files });
  const declared = (name) => (name === INSTALLED ? DECLARED : name);
  const store = wrap(made.catalog, {
    find: (name) => made.catalog.find(declared(name)),
    load: (name) => made.catalog.load(declared(name)),
    readResource: (name, path) => made.catalog.readResource(declared(name), path),
  });
  return { ...made, open: (further) => made.open({ catalog: store, ...further }) };
}

describe('a skill with a declared and an installed name', () => {
  test.each(PAIRS)('loaded as %s, is the same skill as %s', async (first, second) => {
    const { open } = await withTwoNames();
    const session = open();
    await session.load(first);
    expect(await session.load(second)).toContain('is loaded already');
    expect(session.loaded).toEqual([DECLARED]);
    const resumed = open({ snapshot: session.snapshot() });
    expect(await verdictOn(resumed, bash('ls'))).toBe('deny');
    resumed.release(second);
    expect(await verdictOn(resumed, bash('ls'))).toBe('allow');
  });

  test.each(PAIRS)('a rule on Skill(%s) covers a call with %s', async (ruled, typed) => {
    const denying = (await withTwoNames('', { rules: { deny: [`Skill(${ruled})`] } })).open();
    await expect(denying.load(typed)).rejects.toMatchObject({ code: 'denied' });
    const read = { tool: 'read_skill_file', input: { name: typed, path: 'notes.md' } };
    expect(await verdictOn(denying, read)).toBe('deny');
    expect(await denying.runStep([read], () => '')).toMatchObject([{ failed: true }]);
    const asking = (await withTwoNames('', { rules: { ask: [`Skill(${ruled})`] } })).open();
    expect(await verdictOn(asking, load(typed))).toBe('ask');
  });

  test.each(PAIRS)("a subagent's Skill(%s) covers a call with %s", async (ruled, typed) => {
    const { open } = await withTwoNames('');
    const session = open({
      subagents: [
        subagent('only', `tools: Skill(${ruled})`),
        subagent('other', 'tools: Skill(other)'),
        subagent('never', `disallowedTools: Skill(${ruled})`),
      ],
      runSubagent: async (run) => ({ text: await verdictOn(run.session, load(typed)), history: [] }),
    });
    const verdictIn = async (name) => (await runTool(session, `WorkWith${name}`, { message: 'Go.' })).text;
    expect(await Promise.all(['Only', 'Other', 'Never'].map(verdictIn))).toEqual(['allow', 'deny', 'deny']);
  });

  test('has a slash command under its installed name, also when it is manual-only and forks', async () => {
    const { open } = await withTwoNames('disable-model-invocation: true\ncontext: fork');
    const session = open();
    expect(session.completions('/hook').map(({ name }) => name)).toEqual([INSTALLED]);
    expect(await session.userMessage(`/${INSTALLED} now`)).toContain(`"name":"${DECLARED}"`);
    expect(await runTool(session, 'skill', { name: DECLARED })).toMatchObject({ failed: false });
  });

  test('can be pinned by its installed name', async () => {
    const others = Array.from({ length: 200 }, (_, n) => [`skills/s${n}/SKILL.md`, skillText(`s${n}`)]);
    const { open } = await withTwoNames('', { files: Object.fromEntries(others) });
    const entry = `<name>${DECLARED}</name>`;
    expect(open({ budget: 400 }).systemPrompt()).not.toContain(entry);
    expect(open({ budget: 400, pinned: [INSTALLED] }).systemPrompt()).toContain(entry);
  });

  test('keeps its files readable under either name once the host has loaded it', async () => {
    const session = (await withTwoNames('disable-model-invocation: true')).open();
    await session.load(DECLARED, { by: 'host' });
    const { text } = await runTool(session, 'read_skill_file', { name: INSTALLED, path: 'notes.md' });
    expect(text).toContain('Notes.');
  });

  test('is still one skill in a snapshot from before its declared name changed', async () => {
    const before = (await setUp({ [INSTALLED]: 'tools: Read' })).open();
    await before.load(INSTALLED);
    const session = (await withTwoNames()).open({ snapshot: before.snapshot() });
    expect(session.loaded).toEqual([DECLARED]);
    session.release(INSTALLED);
    expect(await verdictOn(session, bash('ls'))).toBe('allow');
  });
});

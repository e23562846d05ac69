import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { add, check, disable, install, patch, remove, undo, update } from '../../src/manager.js';
import { CLI, makeProject, runProgram } from '../support/cli.js';
import { readFiles, skillText, tempDir, writeFiles } from '../support/files.js';
import { commit } from '../support/git.js';
import { canRun } from '../support/programs.js';
import { inProject, skillsRepo, statuses } from '../support/team.js';

const A = '.agents/skills/a';
const WORK = '.agents/.skillkeep-work';
const MOUNT_IMAGE = 'truncate -s 16M disk; mkfs.ext4 -q disk; mkdir m; mount -o loop disk m';

describe.skipIf(!canRun('unshare', '-m', 'sh', '-ec', `cd "${tempDir()}"; ${MOUNT_IMAGE}`))('on ext4', () => {
  /** `cut` commits the journal, as ext4 does every five seconds, and goes on with what is on the disk by then. */
  async function onImage(script, repo) {
    const dir = tempDir();
    const prelude = `${MOUNT_IMAGE}; mkdir m/home m/project; cd m/project; git init -q --template=
      sk() { "$NODE" "$CLI" "$@"; }
      cut() { cd "$DIR"; : > m/tick; sync m/tick; cp disk cut; umount m; mv cut disk; mount -o loop disk m; cd m/project; }`;
    const env = { PATH: process.env.PATH, HOME: `${dir}/m/home`, DIR: dir, NODE: process.execPath, CLI };
    const result = await runProgram('unshare', ['-m', 'sh', '-ec', `${prelude}\n${script}`], {
      cwd: dir,
      env: { ...env, REPO: repo.dir, URL: repo.url },
    });
    expect(result.code, result.stdout + result.stderr).toBe(0);
    return result.stdout;
  }
  const NEWER =
    'echo newer > "$REPO/skills/a/notes.txt"; git -C "$REPO" -c user.name=t -c user.email=t@t commit -qam newer';

  test('a cut after an update keeps private files, settings and merges, and install restores the rest', async () => {
    const stdout = await onImage(
      `sk add "$URL" --all -a claude --copy; echo KEY=mine > ${A}/.env; echo merged > .agents/skills/b/notes.txt; sk patch b
      echo newer > "$REPO/skills/b/notes.txt"; ${NEWER}; sync -f .
      sk update --merge || true; sk disable c; cut
      test ! -s ${A}/SKILL.md; sk check || true; sk install || true; sk check a c
      cat ${A}/.env .claude/skills/a/notes.txt skillkeep.json; grep -c merged .agents/skills/b/notes.txt
      sk undo; sk undo; sk undo; cat ${A}/.env ${A}/notes.txt`,
      skillsRepo('a', 'b', 'c'),
    );
    expect(stdout).toMatch(/damaged +a .*KEY=mine\nnewer\n.*"disabled".*\n1\n.*KEY=mine\nnotes on a\n$/s);
  }, 60_000);

  test("a cut keeps what came from another file system, and the new cache's damage is healed", async () => {
    const stdout = await onImage(
      `mkdir "$DIR/ram"; mount -t tmpfs none "$DIR/ram"; cd "$DIR/ram"; sk add "$URL"; echo mine > ${A}/mine.txt
      sk remove a --force; cut; cd "$DIR/ram"; sk undo; cat ${A}/mine.txt; ${NEWER}; sk update --force; cat ${A}/notes.txt`,
      skillsRepo('a'),
    );
    expect(stdout).toMatch(/\nmine\n.*\nnewer\n$/s);
  }, 60_000);
});

/** Leaves a file as a power cut does: without its bytes, and with its time. */
function tear(path, keepsSize = false) {
  const { size, atimeMs, mtimeMs } = fs.statSync(path);
  fs.writeFileSync(path, Buffer.alloc(keepsSize ? size : 0));
  fs.utimesSync(path, atimeMs / 1000, mtimeMs / 1000);
}

function emptyLater(path) {
  fs.writeFileSync(path, '');
  fs.utimesSync(path, new Date(), new Date(Date.now() + 1000));
}

async function installed(more = {}) {
  const [repo, project] = [skillsRepo('a'), makeProject()];
  await add(repo.url, inProject(project, more));
  return { repo, project, options: inProject(project) };
}

describe('a torn copy', () => {
  test.each([
    ['an empty file', (dir) => tear(`${dir}/notes.txt`)],
    ['a file of NULs', (dir) => tear(`${dir}/notes.txt`, true)],
    ['a SKILL.md emptied at any time', (dir) => emptyLater(`${dir}/SKILL.md`)],
  ])('with %s is damaged, and install restores it', async (_, damage) => {
    const { repo, project, options } = await installed();
    project.write({ [`${A}/.env`]: 'mine' });
    damage(project.path(A));
    expect((await check(options)).results[0].message).toMatch(/^Damaged/);
    await expect(patch('a', options)).rejects.toThrow('damaged');
    expect(statuses(await install(options))).toEqual({ a: 'replaced' });
    expect(project.files(A)).toEqual({ ...readFiles(join(repo.dir, 'skills/a')), '.env': 'mine' });
  });

  test.each([
    ['a file emptied on purpose', (dir) => emptyLater(`${dir}/notes.txt`)],
    ['an edit beside an empty SKILL.md', (dir) => writeFiles(dir, { 'SKILL.md': '', 'notes.txt': 'mine' })],
    ['a new file beside a torn one', (dir) => tear(`${writeFiles(dir, { x: 'mine' })}/notes.txt`)],
  ])('is not %s', async (_, change) => {
    const { project, options } = await installed();
    change(project.path(A));
    const before = project.files(A);
    expect(statuses(await install(options))).toEqual({ a: 'skipped-user-modified' });
    expect(project.files(A)).toEqual(before);
  });

  test('is restored after it was disabled, and without a history', async () => {
    const { project, options } = await installed();
    await disable(['a'], options);
    tear(project.path('.agents/disabled/a/notes.txt'));
    expect(statuses(await install(options))).toEqual({ a: 'replaced' });
    fs.rmSync(join(project.home, '.skillkeep'), { recursive: true });
    tear(project.path('.agents/disabled/a/SKILL.md'));
    expect(statuses(await install(options))).toEqual({ a: 'replaced' });
  });

  test("of a subagent, or in a client's folder, is restored too", async () => {
    const { project, options } = await installed({ clients: ['claude'], copy: true });
    const source = writeFiles(tempDir(), { 'agents/s.md': '---\nname: s\ndescription: Scouts.\n---\nGo.\n' });
    await add(source, { ...options, subagents: ['s'] });
    const before = project.files('.claude');
    for (const path of ['.claude/skills/a/notes.txt', '.claude/agents/s.md', '.agents/agents/s.md'])
      tear(project.path(path));
    for (const { message } of (await check(options)).results) expect(message).toMatch(/^Damaged/);
    await install(options);
    expect([project.files('.claude'), statuses(await check(options))]).toEqual([
      before,
      { a: 'ok', s: 'ok' },
    ]);
  });

  test('in a change that was cut short is rolled back, and private files return', async () => {
    const { repo, project, options } = await installed();
    const before = project.write({ [`${A}/.env`]: 'mine' }) && project.files(A);
    commit(repo.dir, { 'skills/a/notes.txt': 'newer' });
    const kill = `const fs = require('fs'), { renameSync } = fs;
      fs.renameSync = (from, to) => (to.endsWith('skillkeep.lock') ? process.kill(process.pid, 9) : renameSync(from, to));`;
    const env = { NODE_OPTIONS: `-r ${join(writeFiles(tempDir(), { 'kill.cjs': kill }), 'kill.cjs')}` };
    await project.runWith({ env }, 'update');
    tear(project.path(`${A}/notes.txt`));
    expect((await install(options)).diagnostics).toMatchObject([{ code: 'recovered' }]);
    expect(project.files(A)).toEqual(before);
  });
});

test('a torn tree in the cache is replaced when the same files are added again', async () => {
  const [source, first] = [writeFiles(tempDir(), { 'SKILL.md': skillText('a') }), makeProject()];
  await add(source, inProject(first));
  const trees = join(first.home, '.skillkeep/cache/trees');
  tear(join(trees, fs.readdirSync(trees)[0], 'SKILL.md'));
  await add(source, inProject(makeProject({}, { home: first.home })));
  for (const path of [source, first.path(A)]) fs.rmSync(path, { recursive: true });
  expect(statuses(await install(inProject(first)))).toEqual({ a: 'installed' });
});

test.each([false, true])('a git cache with any one file torn (NULs: %s) is healed', async (keepsSize) => {
  const { repo, project, options } = await installed();
  const caches = join(project.home, '.skillkeep/cache/git');
  const kinds = [/HEAD$/, /config$/, /packed-refs$/, /refs\/./, /objects\/(..\/|pack\/.*pack$)/];
  for (const [round, kind] of kinds.entries()) {
    const path = Object.keys(readFiles(caches)).find((each) => kind.test(each) && !each.includes('FETCH'));
    // A new file, since git may have linked the object to its source's.
    if (path) {
      const { size } = fs.statSync(join(caches, path));
      fs.rmSync(join(caches, path));
      fs.writeFileSync(join(caches, path), Buffer.alloc(keepsSize ? size : 0));
    }
    commit(repo.dir, { 'skills/a/notes.txt': `round ${round}` });
    expect(statuses(await update(options)), String(kind)).toEqual({ a: 'updated' });
  }
});

const DAMAGE = ['', '\0\0\0', '{"version":2,"lab', 'null', '[]', '{"version":2,"steps":[7]}'];

describe.each(DAMAGE)('a record that holds %j', (text) => {
  test('in the history is passed by undo, and what it displaced is kept', async () => {
    const project = makeProject({ [`${A}/SKILL.md`]: 'first', '.agents/skills/b/SKILL.md': 'second' });
    const options = inProject(project);
    for (const name of 'ab') await remove([name], { ...options, force: true });
    const histories = join(project.home, '.skillkeep/history');
    const record = Object.keys(readFiles(histories)).find((path) => /00000002-.*change\.json$/.test(path));
    writeFiles(histories, { [record]: text });
    const { code, message } = await undo(options).catch((error) => error);
    expect(code).toBe('damaged-history');
    expect((await undo(options)).undone.label).toBe('remove a');
    expect(Object.values(readFiles(/kept in (.*)\.$/.exec(message)[1]))).toContain('second');
  });

  test('in the work folder stops nothing, and what it displaced is kept', async () => {
    const project = makeProject({
      [`${WORK}/change-1/journal.json`]: text,
      [`${WORK}/change-1/old/0/x`]: 'one',
      [`${WORK}/change-2/old/0/x`]: 'two',
      [`${WORK}/installed.json`]: text,
      [`${WORK}/history-id.json`]: text,
    });
    const { diagnostics } = await add('debugging', inProject(project));
    expect(diagnostics.map(({ path }) => readFiles(path)['old/0/x'])).toEqual(['one', 'two']);
    project.write({ 'skillkeep.lock': text });
    for (const command of [check, install, update])
      await expect(command(inProject(project))).rejects.toMatchObject({ code: 'invalid-lockfile' });
  });
});

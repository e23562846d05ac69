import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { sha256 } from '../../src/disk/tree.js';
import { add, importSkills, install, listSource, pruneCache, update } from '../../src/manager.js';
import { findPlaces } from '../../src/project/places.js';
import { NEAR_TIP } from '../../src/sources/git/repository.js';
import { makeProject } from '../support/cli.js';
import { readFiles, skillText, tempDir } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';
import { canRun } from '../support/programs.js';
import { basicAuth, requiring, serve, serveGit } from '../support/servers.js';
import { inProject, replaceIn, statuses } from '../support/team.js';

/** More than all the trees and texts of a repository here, so a count of bytes shows how many were sent. */
const HEAVY = 100_000;
const heavy = () => randomBytes(HEAVY).toString('base64');
const OLD_GIT = process.env.SKILLKEEP_OLD_GIT ?? 'no-old-git';

/** Skills a, b and c, each with one heavy file, beside a heavy file of no skill's. */
function library(more = {}) {
  const skills = ['a', 'b', 'c'].flatMap((name) => [
    [`skills/${name}/SKILL.md`, skillText(name)],
    [`skills/${name}/data.txt`, heavy()],
  ]);
  const repo = makeRepo({ ...Object.fromEntries(skills), 'site/film.txt': heavy(), ...more });
  git(repo.dir, 'config', 'uploadpack.allowFilter', 'true');
  return repo;
}

/** `cost()` gives the connections by git and the heavy files sent since it was last called. */
async function host(repo, guard) {
  const served = await serveGit(repo, guard);
  const sockets = [];
  served.server.on('connection', (socket) => sockets.push(socket));
  const cost = () => ({
    fetches: served.requests.splice(0).filter(({ path }) => path.includes('info/refs')).length,
    heavy: Math.floor(sockets.splice(0).reduce((sum, { bytesWritten }) => sum + bytesWritten, 0) / HEAVY),
  });
  return { ...served, cost };
}

const asVersion0 = ({ headers }) => !delete headers['git-protocol'];
const adding = (url, project, ...skills) => add(url, inProject(project, { skills }));
const teammateOf = (project, options) =>
  makeProject({ 'skillkeep.lock': project.read('skillkeep.lock') }, options);
const cacheOf = (project) => join(findPlaces(inProject(project)).cacheDir, 'git');

function moveFarOn({ dir }) {
  const later = 'commit refs/heads/trunk\ncommitter A <a@example.com> 0 +0000\ndata 0\n';
  const input = `${later}from refs/heads/trunk^0\n${later.repeat(NEAR_TIP)}`;
  execFileSync('git', ['fast-import', '--quiet'], { cwd: dir, input });
}

function expectInstalled(project, repo, ...names) {
  for (const name of names) {
    expect(project.files(`.agents/skills/${name}`)).toEqual(readFiles(join(repo.dir, 'skills', name)));
  }
}

function reinstall(project) {
  fs.rmSync(project.path('.agents/skills'), { recursive: true });
  return install(inProject(project));
}

describe('what is fetched', () => {
  const marketplace = JSON.stringify({ plugins: [{ name: 'kit', source: './', skills: ['./skills/b'] }] });
  const extras = {
    'agents/scout.md': '---\nname: scout\ndescription: Scouts.\n---\nLook.\n',
    'skills/odd/SKILL.md': skillText('renamed'),
    '.claude-plugin/marketplace.json': marketplace,
  };

  test.each([
    ['one skill', '', { skills: ['a'] }, 2, 1],
    ['a skill by its address', '/-/tree/trunk/skills/a', {}, 3, 1],
    ['several, of two kinds', '', { skills: ['a', 'skills/b'], subagents: ['scout'] }, 2, 2],
    ['all', '', { all: true }, 2, 3],
    ['a name that no folder has', '', { skills: ['renamed'] }, 2, 0],
    ['a plugin', '', { skills: ['kit'] }, 3, 1],
    ['what is picked', '', { choose: async () => ['a', 'c'] }, 3, 2],
  ])('adding %s', async (_, page, selection, fetches, heavy) => {
    const { repoUrl, cost } = await host(library(extras));
    await add(page ? repoUrl.replace('.git', page) : repoUrl, inProject(makeProject(), selection));
    expect(cost()).toEqual({ fetches, heavy });
  });

  test.each(['/-/tree/trunk/skills/a', '.git#trunk'])(
    'the refs for %s come beside the clone',
    async (end) => {
      const { promise: hasBoth, resolve } = withResolvers();
      const { repoUrl, requests } = await host(library(), (_, response) => {
        if (requests.length > 1) return resolve();
        const finish = response.end.bind(response);
        response.end = () => hasBoth.then(() => finish());
      });
      expect(statuses(await adding(repoUrl.replace('.git', end), makeProject(), 'a'))).toEqual({
        a: 'installed',
      });
    },
  );

  test('a web address whose first part is a branch still takes a longer tag', async () => {
    const [repo, project] = [library(), makeProject()];
    git(repo.dir, 'tag', 'trunk/v1');
    commit(repo.dir, { 'skills/a/data.txt': 'newer' });
    const { repoUrl } = await host(repo);
    await add(repoUrl.replace('.git', '/-/tree/trunk/v1/skills/a'), inProject(project));
    expect(project.lock().entries.a).toMatchObject({ ref: 'trunk/v1', commit: repo.head });
  });

  test('a list costs the definitions, in one fetch', async () => {
    const { repoUrl, cost } = await host(library(extras));
    const { available } = await listSource(repoUrl, inProject(makeProject()));
    expect(available.map(({ name }) => name)).toEqual(['a', 'b', 'c', 'renamed', 'scout']);
    expect(cost()).toEqual({ fetches: 2, heavy: 0 });
  });

  test('a cold install costs each source one fetch of files, and none of the history', async () => {
    const repos = [library(), library()];
    const [moving, still] = await Promise.all(repos.map((repo) => host(repo)));
    const project = makeProject();
    await adding(still.repoUrl, project, 'c');
    for (const name of ['a', 'b']) {
      await adding(moving.repoUrl, project, name);
      commit(repos[0].dir, { 'site/film.txt': heavy() });
    }
    for (const { cost } of [moving, still]) cost();
    const teammate = teammateOf(project);
    expect((await install(inProject(teammate))).diagnostics).toEqual([]);
    expect([moving.cost(), still.cost()]).toEqual([
      { fetches: 2, heavy: 2 },
      { fetches: 2, heavy: 1 },
    ]);
    expect(teammate.files('.agents/skills')).toEqual(project.files('.agents/skills'));

    moveFarOn(repos[0]);
    const latecomer = teammateOf(project);
    expect((await install(inProject(latecomer))).diagnostics).toEqual([]);
    // The last commits, those of the whole history, the two locked commits, and their files.
    expect(moving.cost().fetches).toBe(4);
    expect(latecomer.files('.agents/skills')).toEqual(project.files('.agents/skills'));
  });

  test('a pulled lockfile whose commit is no longer the tip costs a warm cache two fetches', async () => {
    const [repo, author, teammate] = [library(), makeProject(), makeProject()];
    const { repoUrl, cost } = await host(repo);
    for (const project of [author, teammate]) await adding(repoUrl, project, 'a');
    commit(repo.dir, { 'skills/a/data.txt': heavy() });
    await update(inProject(author));
    commit(repo.dir, { 'skills/a/data.txt': heavy() });
    fs.copyFileSync(author.path('skillkeep.lock'), teammate.path('skillkeep.lock'));
    cost();
    expect((await install(inProject(teammate))).diagnostics).toEqual([]);
    expect(cost()).toEqual({ fetches: 2, heavy: 1 });
    expect(teammate.files('.agents/skills')).toEqual(author.files('.agents/skills'));
  });

  test('an update lists the refs once', async () => {
    const [repo, project] = [library(), makeProject()];
    const { repoUrl, requests } = await host(repo);
    await adding(repoUrl, project, 'a');
    commit(repo.dir, { 'skills/a/data.txt': 'newer' });
    requests.length = 0;
    await update(inProject(project));
    // Each of the refs, the commit and its files follows a request for what the server can do.
    expect(requests).toHaveLength(6);
  });

  test.each(['warm', 'cold'])('an update with a %s cache fetches only what has changed', async (cache) => {
    const [repo, project] = [library(), makeProject()];
    const { repoUrl, cost } = await host(repo);
    await adding(repoUrl, project, 'a', 'b');
    await add(repoUrl, inProject(project, { skills: ['c'], as: 'd' }));
    commit(repo.dir, { 'skills/a/data.txt': heavy(), 'site/film.txt': heavy() });
    if (cache === 'cold') await pruneCache(inProject(project, { all: true }));
    cost();
    expect(statuses(await update(inProject(project)))).toEqual({
      a: 'updated',
      b: 'unchanged',
      d: 'unchanged',
    });
    expect(cost()).toEqual({ fetches: cache === 'cold' ? 4 : 3, heavy: 1 });
    fs.chmodSync(join(repo.dir, 'skills/b/data.txt'), 0o755);
    git(repo.dir, 'update-index', '--chmod=+x', 'skills/b/data.txt');
    commit(repo.dir);
    expect(statuses(await update(inProject(project, { accept: ['b'] }))).b).toBe('updated');
  });

  test('an import finds an old version without a fetch for each', async () => {
    const repo = library();
    const { repoUrl, cost } = await host(repo);
    const project = makeProject({
      '.agents/skills/a/SKILL.md': skillText('a'),
      '.agents/skills/a/data.txt': fs.readFileSync(join(repo.dir, 'skills/a/data.txt'), 'utf8'),
      'skills-lock.json': JSON.stringify({
        version: 1,
        skills: { a: { source: repoUrl, sourceType: 'git', skillPath: 'skills/a/SKILL.md' } },
      }),
    });
    for (const text of '1234') commit(repo.dir, { 'skills/a/data.txt': text, 'site/film.txt': heavy() });
    await importSkills(inProject(project));
    expect([project.lock().entries.a.commit, cost()]).toEqual([repo.head, { fetches: 4, heavy: 1 }]);
  });

  test('a commit that only a pull request holds is refused, and reported if it is locked', async () => {
    const [repo, project] = [library(), makeProject()];
    const { repoUrl, cost } = await host(repo);
    const proposed = commit(repo.dir, { 'skills/a/data.txt': 'proposed' });
    await adding(repoUrl, project, 'a');
    git(repo.dir, 'update-ref', 'refs/pull/1/head', proposed);
    git(repo.dir, 'reset', '-q', '--hard', repo.head);
    await expect(adding(`${repoUrl}#${proposed}`, makeProject(), 'a')).rejects.toMatchObject({
      code: 'unknown-commit',
    });
    expect(await install(inProject(teammateOf(project)))).toMatchObject({
      results: [{ status: 'installed' }],
      diagnostics: [{ code: 'commit-off-branch' }],
    });
    expect(cost().heavy).toBe(0);
  });
});

describe('a file that is not cached', () => {
  test('is not asked for by a command that has all it needs, and is an outage for one that has not', async () => {
    const [repo, project] = [library(), makeProject()];
    let isDown = false;
    const { repoUrl, cost } = await host(repo, (_, response) => isDown && response.writeHead(503).end());
    const source = `${repoUrl}#${repo.head}`;
    await adding(source, project, 'a');
    isDown = true;
    cost();
    expect([statuses(await reinstall(project)), cost().fetches]).toEqual([{ a: 'installed' }, 0]);
    for (const attempt of [
      () => adding(source, project, 'b'),
      () => adding(source, project, 'unknown'),
      () => adding(source, project, '*'),
      () => listSource(source, inProject(project)),
    ]) {
      await expect(attempt()).rejects.toMatchObject({ code: 'source-unreachable' });
      expect(cost().fetches).toBe(1);
    }
    const [cached] = fs.readdirSync(cacheOf(project));
    expect(() => git(join(cacheOf(project), cached), 'cat-file', '-p', 'HEAD:site/film.txt')).toThrow();
    expect(cost().fetches).toBe(0);
  });

  test('is refused by its size before it is read, and spoils no other skill', async () => {
    const repo = library({ 'skills/big/SKILL.md': skillText('big', { body: 'word '.repeat(1_000_000) }) });
    const { repoUrl } = await host(repo);
    const result = await adding(repoUrl, makeProject(), '*');
    expect(Object.keys(statuses(result))).toEqual(['a', 'b', 'c']);
    expect(result.diagnostics).toMatchObject([{ code: 'limit-exceeded', path: 'skills/big/SKILL.md' }]);
  });

  test('is given up once it is past its limit', async () => {
    const repo = makeRepo({ 'a/SKILL.md': randomBytes(8_000_000).toString('base64') });
    git(repo.dir, 'config', 'uploadpack.allowFilter', 'true');
    git(repo.dir, 'config', 'core.compression', '1');
    // The last megabytes never come.
    const { repoUrl } = await host(repo, (_, response) => {
      const write = response.write.bind(response);
      response.write = (chunk) => response.socket?.bytesWritten > 6_000_000 || write(chunk);
      response.end = (
        (end) => () =>
          response.socket?.bytesWritten > 6_000_000 || end()
      )(response.end.bind(response));
      return false;
    });
    const project = makeProject();
    const { available } = await listSource(repoUrl, inProject(project));
    expect(available).toMatchObject([{ error: expect.stringContaining('past the limit of 4 MiB') }]);
  });

  test('shows its bytes while it comes', async () => {
    const shown = [];
    const { promise: hasShownBytes, resolve } = withResolvers();
    const { repoUrl, requests } = await host(library(), (_, response) => {
      if (requests.length < 5) return false;
      // The end of the files is held back until the start has been shown.
      const [write, end] = [response.write.bind(response), response.end.bind(response)];
      const later = (send) => (response.socket.bytesWritten < HEAVY ? send() : hasShownBytes.then(send));
      response.write = (chunk) => later(() => write(chunk)) || true;
      response.end = () => later(end);
      return false;
    });
    const onProgress = (activity) =>
      shown.push(activity) && /iB/.test(activity) && requests.length >= 5 && resolve();
    await add(repoUrl, inProject(makeProject(), { all: true, onProgress }));
    expect(shown).toContainEqual(expect.stringMatching(/^Fetching http.*: \d+ KiB/));
  });
});

function withResolvers() {
  const made = {};
  made.promise = new Promise((resolve) => Object.assign(made, { resolve }));
  return made;
}

test('a kill in the middle of the files leaves a cache that processes can share', async () => {
  const [repo, project] = [library(), makeProject()];
  let victim = null;
  const { repoUrl, requests } = await host(repo, (_, response) => {
    const write = response.write.bind(response);
    response.write = (chunk) => {
      if (!victim || response.socket.bytesWritten < HEAVY) return write(chunk);
      victim.kill('SIGKILL');
      victim = null;
      response.destroy();
    };
    return false;
  });
  const killed = project.run('add', repoUrl, '--all');
  victim = killed.child;
  expect([(await killed).signal, requests.length > 3]).toEqual(['SIGKILL', true]);
  const others = ['a', 'b', 'a', 'c'].map((name) => [makeProject({}, { home: project.home }), name]);
  await Promise.all(others.map(([other, name]) => other.ok('add', repoUrl, '--skill', name)));
  for (const [other, name] of others) expectInstalled(other, repo, name);
});

test('credentials reach every fetch from their host, and no other host', async () => {
  const [repo, project] = [library(), makeProject()];
  const elsewhere = await host(library());
  const plugins = [{ name: 'kit', source: { source: 'url', url: elsewhere.repoUrl } }];
  commit(repo.dir, { '.claude-plugin/marketplace.json': JSON.stringify({ plugins }) });
  const { repoUrl } = await host(repo, requiring(basicAuth('me', "s3cr3t='")));
  await adding(repoUrl.replace('//', "//me:s3cr3t='@"), project, 'a', 'kit:b');
  expect(elsewhere.requests.map(({ headers }) => headers.authorization)).toEqual(
    elsewhere.requests.map(() => undefined),
  );
  expect(Object.keys(project.lock().entries)).toEqual(['a', 'b']);
  expect(JSON.stringify(readFiles(project.home))).not.toContain('s3cr3t');
});

describe('other servers and gits', () => {
  const configured = (settings, guard) => (repo) => {
    for (const [key, value] of Object.entries(settings)) git(repo.dir, 'config', key, value);
    return host(repo, guard);
  };
  const staticHost = async (repo) => {
    const { url, close } = await serve(({ url: path }, response) => {
      if (path.includes('info/refs')) git(repo.dir, 'update-server-info');
      const file = join(repo.dir, '.git', path.replace(/^\/kit\.git|\?.*/g, ''));
      if (fs.existsSync(file)) response.end(fs.readFileSync(file));
      else response.writeHead(404).end();
    });
    return { repoUrl: `${url}/kit.git`, close };
  };

  async function goThrough(start, options = {}, address = (url) => url) {
    const [repo, project] = [library(), makeProject({}, options)];
    const { repoUrl, close } = await start(repo);
    await adding(address(repoUrl), project, 'a');
    const earlier = project.files('.agents/skills/a');
    commit(repo.dir, { 'skills/a/data.txt': `${earlier['data.txt']} and more` });
    const expectEarlier = async () => {
      const teammate = makeProject({}, options);
      await adding(`${address(repoUrl)}#${repo.head.slice(0, 10)}`, teammate, 'a');
      expect(teammate.files('.agents/skills/a')).toEqual(earlier);
    };
    await expectEarlier();
    moveFarOn(repo);
    await expectEarlier();
    await add(address(repoUrl), inProject(project, { skills: ['a', 'b'], force: true }));
    close();
    await reinstall(project);
    expectInstalled(project, repo, 'a', 'b');
  }

  test.each([
    ['without filters', configured({ 'uploadpack.allowFilter': 'false' })],
    ['that bans every filter', configured({ 'uploadpackfilter.allow': 'false' })],
    ['that bans the filter of trees', configured({ 'uploadpackfilter.tree.allow': 'false' })],
    ['of protocol v0', configured({ 'uploadpack.allowAnySHA1InWant': 'true' }, asVersion0)],
    ['that gives out nothing by its id', configured({}, asVersion0)],
    ['of static files', staticHost],
  ])('a server %s', (_, start) => goThrough(start));

  describe.skipIf(!canRun(OLD_GIT, '--version'))('the oldest git', () => {
    const options = { env: { PATH: dirname(OLD_GIT) + delimiter + process.env.PATH } };
    test('with credentials', () =>
      goThrough(
        (repo) => host(repo, requiring(basicAuth('me', 'pw'))),
        options,
        (url) => url.replace('//', '//me:pw@'),
      ));
    test('with a server of static files', () => goThrough(staticHost, options));
  });

  test('a commit that is cached gives another skill with one fetch', async () => {
    const [repo, project] = [library(), makeProject()];
    const { repoUrl, cost } = await host(repo);
    await adding(repoUrl, project, 'a');
    cost();
    await adding(`${repoUrl}#${repo.head}`, project, 'b');
    expect(cost()).toEqual({ fetches: 1, heavy: 1 });
  });

  test('a server that stops filtering', async () => {
    const [repo, project] = [library(), makeProject()];
    const { repoUrl } = await host(repo);
    await adding(repoUrl, project, 'a');
    git(repo.dir, 'config', 'uploadpack.allowFilter', 'false');
    replaceIn(makeProject({}, { dir: repo.dir }), 'skills/b/data.txt', /^./, '!');
    commit(repo.dir);
    await adding(repoUrl, project, 'b', 'c');
    expectInstalled(project, repo, 'b', 'c');
  });

  test('a partial clone on this machine gives what it has, and is named for what it lacks', async () => {
    const [repo, dir] = [library(), tempDir()];
    const { repoUrl, cost } = await host(repo);
    git(dir, 'clone', '-q', '--bare', '--filter=blob:none', repo.url, '.');
    git(dir, 'archive', '-o', join(tempDir(), 'a.tar'), 'HEAD:skills/a');
    git(dir, 'remote', 'set-url', 'origin', repoUrl);
    const project = makeProject();
    await adding(pathToFileURL(dir).href, project, 'a');
    expectInstalled(project, repo, 'a');
    await expect(adding(pathToFileURL(dir).href, project, 'b')).rejects.toThrow('partial clone');
    expect(cost().fetches).toBe(0);
  });
});

test('the cache of an older version is kept by a prune, works offline, and is never changed', async () => {
  const [repo, author] = [library(), makeProject()];
  let isDown = false;
  const { repoUrl } = await host(repo, (_, response) => isDown && response.writeHead(503).end());
  await adding(repoUrl, author, 'a');
  const project = teammateOf(author);
  const older = join(cacheOf(project), sha256(repoUrl).slice(0, 24));
  git(project.home, 'clone', '-q', '--bare', '--template=', '--no-tags', '--depth=1', repo.url, older);
  const before = readFiles(older);
  isDown = true;
  await pruneCache(inProject(project));
  expect(statuses(await install(inProject(project)))).toEqual({ a: 'installed' });
  isDown = false;
  commit(repo.dir, { 'skills/a/data.txt': 'newer' });
  expect(statuses(await update(inProject(project)))).toEqual({ a: 'updated' });
  expect(readFiles(older)).toEqual(before);
});

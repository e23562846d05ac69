import { randomBytes } from 'node:crypto';
import { request as forward } from 'node:http';
import { connect } from 'node:net';
import { describe, expect, test } from 'vitest';
import { add, install, update } from '../../src/manager.js';
import { INDEX_SCHEMA } from '../../src/sources/well-known.js';
import { makeProject } from '../support/cli.js';
import { readFiles, skillText, writeFiles } from '../support/files.js';
import { commit } from '../support/git.js';
import { basicAuth, digest, requiring, serve, serveFiles, serveGit, tarGz, zip } from '../support/servers.js';
import { inProject, skillsRepo, statuses } from '../support/team.js';

const SKILL = skillText('a');
const QUICK = { env: { SKILLKEEP_STALL_SECONDS: '1' } };
const redirect = (location) => (_, response) => response.writeHead(302, { location }).end();

/** Each serves a skill, and first shows every request to `guard`, which may answer it and return true. */
const SERVERS = {
  git: async (guard) =>
    serveGit(skillsRepo('a'), guard).then((server) => ({ ...server, source: server.repoUrl })),
  download: async (guard) =>
    serve((request, response) => guard(request, response) || response.end(SKILL)).then((server) => ({
      ...server,
      source: `${server.url}/a/SKILL.md`,
    })),
};

describe.each(Object.keys(SERVERS))('%s', (kind) => {
  test('credentials in the URL are used and kept nowhere; a teammate uses their helper', async () => {
    const { source, url } = await SERVERS[kind](requiring(basicAuth('me', 's3cr3t')));
    const project = makeProject();
    const wrong = await project.run('add', source.replace('//', '//me:wrong-s3cr3t@'));
    const right = await project.ok('add', source.replace('//', '//me:s3cr3t@'));
    expect(wrong.code).toBe(1);
    expect(JSON.stringify([wrong, right, project.files(), readFiles(project.home)])).not.toContain('s3cr3t');

    const teammate = makeProject({ 'skillkeep.lock': project.read('skillkeep.lock') });
    expect(statuses(await install(inProject(teammate)))).toEqual({ a: 'error' });
    writeFiles(teammate.home, {
      '.gitconfig': '[credential]\nhelper = store\n',
      '.git-credentials': `${url.replace('//', '//me:s3cr3t@')}\n`,
    });
    expect(statuses(await install(inProject(teammate)))).toEqual({ a: 'installed' });
  });

  test('a redirect is followed', async () => {
    const target = await SERVERS[kind](() => false);
    const front = await serve((request, response) => redirect(target.url + request.url)(request, response));
    expect(
      statuses(await add(target.source.replace(target.url, front.url), inProject(makeProject()))),
    ).toEqual({ a: 'installed' });
  });

  test('a proxy is used', async () => {
    const { source } = await SERVERS[kind](() => false);
    const proxy = await serve((request, response) => {
      const { method, headers } = request;
      request.pipe(
        forward(request.url, { method, headers }, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode, answer.headers)),
        ),
      );
    });
    proxy.server.on('connect', ({ url }, socket) => {
      proxy.requests.push({ path: url });
      const onward = connect(url.split(':')[1], '127.0.0.1', () => socket.write('HTTP/1.1 200 OK\r\n\r\n'));
      socket
        .on('error', () => {})
        .pipe(onward)
        .on('error', () => {})
        .pipe(socket);
    });
    await makeProject({}, { env: { http_proxy: proxy.url } }).ok('add', source);
    expect(proxy.requests).not.toEqual([]);
  });

  test.each([
    ['404', (response) => response.writeHead(404).end(), /source-(not-found|unreachable)/],
    [
      '429',
      (response) => response.writeHead(429, { 'retry-after': '3600' }).end(),
      /rate-limited|source-unreachable/,
    ],
    [
      'a reply that is cut short',
      (response) =>
        response.writeHead(200, { 'content-length': '999' }).write(SKILL, () => response.destroy()),
      /source-unreachable/,
    ],
    ['no reply', () => {}, /timeout/],
    ['a reply that stalls', (response) => response.writeHead(200).write('0'), /timeout/],
  ])('after %s, an update could not check, and changes nothing', async (_, answer, code) => {
    let isBroken = false;
    const { source } = await SERVERS[kind]((_request, response) => {
      if (isBroken) answer(response);
      return isBroken;
    });
    const project = makeProject();
    await add(source, inProject(project));
    isBroken = true;
    const { results, changes } = await update(inProject(project, { env: { ...project.env, ...QUICK.env } }));
    expect([results, changes]).toMatchObject([
      [
        {
          status: 'error',
          error: { code: expect.stringMatching(code) },
        },
      ],
      [],
    ]);
  });

  test('an abort signal ends it, with nothing written', async () => {
    const stopper = new AbortController();
    const { source } = await SERVERS[kind](() => !stopper.abort());
    const project = makeProject();
    await expect(add(source, inProject(project, { signal: stopper.signal }))).rejects.toMatchObject({
      code: 'aborted',
    });
    expect(project.files()).toEqual({});
  });
});

test('sources are fetched side by side', async () => {
  const [repos, project] = [[skillsRepo('a'), skillsRepo('b')], makeProject()];
  const waiting = [];
  let isMeeting = false;
  for (const repo of repos) {
    // Neither answers until both have been asked.
    const { repoUrl, server } = await serveGit(repo, (request, response) => {
      if (!isMeeting) return false;
      isMeeting = waiting.push(() => server.emit('request', request, response)) < 2;
      if (!isMeeting) for (const answer of waiting) answer();
      return true;
    });
    await add(repoUrl, inProject(project));
    commit(repo.dir, { 'skills/a/x.md': 'More.', 'skills/b/x.md': 'More.' });
  }
  isMeeting = true;
  expect(statuses(await update(inProject(project)))).toEqual({ a: 'updated', b: 'updated' });
});

test('a short 429 is waited out', async () => {
  const { url, requests } = await serve((_, response) =>
    (requests.length === 1 ? response.writeHead(429, { 'retry-after': '0' }) : response).end(SKILL),
  );
  expect(statuses(await add(`${url}/SKILL.md`, inProject(makeProject())))).toEqual({ a: 'installed' });
});

test('tokens go only to their own host, and plain HTTP is refused on the way too', async () => {
  const sent = {};
  const hops = {
    'https://github.com/acme/kit/releases/download/v1/a.zip': 'https://api.github.com.example.com/a.zip',
    'https://example.com/down.zip': 'http://example.com/a.zip',
    'https://example.com/in.zip': 'http://127.0.0.1:1/a.zip',
    'https://example.com/own.zip?token=s3cr3t': 'https://cdn.example.com/a.zip',
  };
  const fetch = async (url, { headers }) => {
    sent[url] = headers.authorization;
    return hops[url] ? Response.redirect(hops[url]) : new Response(zip({ 'SKILL.md': SKILL }));
  };
  const adding = (source, project = makeProject({}, { env: { GITHUB_TOKEN: 'ghp_x' } })) =>
    add(source, inProject(project, { fetch }));
  await adding('https://github.com/acme/kit/releases/download/v1/a.zip');
  const { results } = await adding('https://me:pw@example.com/own.zip?token=s3cr3t');
  expect(results[0].lock.source).toBe('https://example.com/own.zip');
  expect(Object.values(sent)).toEqual(['Bearer ghp_x', undefined, basicAuth('me', 'pw'), undefined]);
  for (const name of ['down', 'in']) {
    await expect(adding(`https://example.com/${name}.zip`)).rejects.toMatchObject({
      code: 'insecure-source',
    });
  }
});

test('an index is refused for a wrong digest or format, and an unknown entry is only skipped', async () => {
  const listed = { name: 'a', description: 'A.', type: 'skill-md', url: '/a.md', digest: digest('other') };
  const routes = { '/a.md': SKILL };
  const { url } = await serveFiles(routes);
  const adding = ($schema, ...skills) => {
    routes['/.well-known/agent-skills/index.json'] = JSON.stringify({ $schema, skills });
    return add(url, inProject(makeProject()));
  };
  await expect(adding(INDEX_SCHEMA, listed)).rejects.toMatchObject({ code: 'digest-mismatch' });
  await expect(adding('https://example.com/9', listed)).rejects.toMatchObject({ code: 'unknown-index' });
  const result = await adding(
    INDEX_SCHEMA,
    { ...listed, name: 'b', type: 'hologram' },
    { ...listed, digest: digest(SKILL) },
  );
  expect(result).toMatchObject({ results: [{ name: 'a' }], diagnostics: [{ code: 'invalid-index' }] });
});

describe('archives', () => {
  const whole = { 'SKILL.md': SKILL, big: randomBytes(50_000) };
  const flipped = (bytes) => Buffer.from(bytes).fill(bytes[20_000] ^ 0xff, 20_000, 20_001);
  const claimingSize = (bytes, size) =>
    bytes.writeUInt32LE(size, bytes.lastIndexOf('PK\u0001\u0002') + 24) && bytes;

  test.each([
    ['a path that leaves it', () => zip({ 'SKILL.md': SKILL, '../x': '' }), /invalid-archive|unsafe-path/],
    [
      'a link that leaves it',
      () => tarGz({ 'SKILL.md': SKILL, x: { link: '/etc/hostname' } }),
      /unsafe-path/,
    ],
    ['a file below a link', () => zip({ 'SKILL.md': SKILL, x: { link: '.' }, 'x/y': '' }), /unsafe-path/],
    ['a tar that is cut short', () => tarGz(whole).subarray(0, 30_000), /invalid-archive/],
    ['a damaged tar', () => flipped(tarGz(whole)), /invalid-archive/],
    ['a damaged zip', () => flipped(zip(whole)), /invalid-archive/],
    ['a zip that understates a size', () => claimingSize(zip(whole), 10), /invalid-archive/],
    ['a zip past the limit', () => claimingSize(zip(whole), 300 * 2 ** 20), /limit-exceeded/],
    [
      'a download past the limit',
      () => (_, response) => response.writeHead(200, { 'content-length': 600 * 2 ** 20 }).write('x'),
      /limit-exceeded/,
    ],
  ])('%s is refused', async (_, make, code) => {
    const [{ url }, project] = [await serveFiles({ '/a.zip': make() }), makeProject()];
    await expect(add(`${url}/a.zip`, inProject(project))).rejects.toMatchObject({
      code: expect.stringMatching(code),
    });
    expect(project.files()).toEqual({});
  });
});

test.each([
  ['//me:s3cr3t/x@', ''],
  ['//me:s3cr3t#x@', ''],
  ['//me:s3cr3t%zz@', ''],
  ['//', '?access_key=s3cr3t&api-key=s3cr3t&pat=s3cr3t&authorization=s3cr3t'],
])('a secret written as %j or %j is neither shown nor locked', async (user, query) => {
  const [{ url }, project] = [await serveFiles({ '/SKILL.md': SKILL }), makeProject()];
  const { stdout, stderr } = await project.run('add', `${url.replace('//', user)}/SKILL.md${query}`);
  expect(stdout + stderr).toMatch(/^installed|percent-encode/);
  expect(JSON.stringify([stdout, stderr, project.files()])).not.toContain('s3cr3t');
});

test('a login page in place of a download is named as one', async () => {
  const { url } = await serveFiles({ '/a.zip': '<!DOCTYPE html><title>Sign in</title>' });
  await expect(add(`${url}/a.zip`, inProject(makeProject()))).rejects.toThrow('is a web page');
});

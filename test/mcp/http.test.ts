import { once } from 'node:events';
import { request } from 'node:http';
import { SkillsClient } from '@modelcontextprotocol/client/ext/skills';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createGuard } from '../../src/adapters/mcp/http-guard.js';
import { loadCatalog } from '../../src/index.js';
import { serveHttp } from '../../src/mcp.js';
import { link, skillText, tempDir, writeFiles } from '../support/files.js';
import { call, connect, overHttp } from './connect.js';

const catalog = await loadCatalog({ roots: [], skills: [skillText('tea')] });
const PING = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'ping' });

async function start(options) {
  const service = await serveHttp({ catalog, ...options });
  onTestFinished(() => service.close());
  return service;
}

/** `fetch` does not let a caller set Host. */
async function statusOf(url, headers, body = PING) {
  const accepted = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const sent = request(url, { method: 'POST', agent: false, headers: { ...accepted, ...headers } });
  const [response] = await once(sent.end(body), 'response');
  await response.toArray();
  return response.statusCode;
}

test.each([
  [{}, 200],
  [{ host: 'localhost:1', origin: 'http://localhost:5173' }, 200],
  [{ host: 'proxy.test', origin: 'https://proxy.test' }, 200],
  [{ host: 'rebound.test' }, 403],
  [{ host: 'localhost.rebound.test' }, 403],
  [{ origin: 'https://page.test' }, 403],
  [{ origin: 'null' }, 403],
])('the headers %j get %d', async (headers, status) => {
  const { url } = await start({ allowedHosts: ['proxy.test'] });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  expect(await statusOf(url, headers)).toBe(status);
});

test('with a token, only its bearer is served, but anyone gets the health', async () => {
  const { url } = await start({ token: 'open-sesame\n' });
  for (const authorization of ['', 'Bearer', 'Bearer open', 'Basic open-sesame']) {
    expect(await statusOf(url, { authorization })).toBe(401);
  }
  expect(await statusOf(url, { authorization: 'bearer open-sesame' })).toBe(200);
  expect(await (await fetch(new URL('/health', url))).json()).toEqual({ status: 'ok' });
});

test.each(['0.0.0.0', '::', '', '192.0.2.1', '127.0.0.1.example.test'])(
  'the address %j needs a token',
  (host) => {
    expect(() => createGuard({ host, token: ' ' })).toThrow(/needs a bearer token/);
    const refusalOf = createGuard({ host, token: 'key' });
    expect(refusalOf({ host: 'balancer.test' })).toMatchObject({ status: 401 });
    expect(refusalOf({ host: 'balancer.test', authorization: 'Bearer key' })).toBeUndefined();
    expect(refusalOf({ origin: 'https://page.test', authorization: 'Bearer key' })).toMatchObject({
      status: 403,
    });
  },
);

test('a request of 1 MiB is answered, and a larger or broken one is refused', async () => {
  const { url } = await start();
  expect(await statusOf(url, {}, PING.padEnd(2 ** 20))).toBe(200);
  expect(await statusOf(url, { 'content-length': 2 ** 20 + 1 }, PING)).toBe(413);
  expect(await statusOf(url, {}, '{')).toBe(400);
  expect(await statusOf(new URL('/other', url))).toBe(404);
});

test('a port in use is a clear error', async () => {
  const port = Number(new URL((await start()).url).port);
  await expect(serveHttp({ catalog, port })).rejects.toMatchObject({ code: 'cannot-listen' });
});

test("closing lets a request under way finish, on a host's own store", async () => {
  let closing = Promise.resolve();
  const store = {
    skills: catalog.skills,
    find: (name) => catalog.find(name),
    readResource: (name, path) => catalog.readResource(name, path),
    async load(name) {
      closing = service.close();
      await expect(statusOf(service.url)).rejects.toMatchObject({ code: 'ECONNREFUSED' });
      return catalog.load(name);
    },
  };
  const service = await start({ catalog: store });
  const client = await connect(overHttp(service.url));
  expect((await call(client, 'skill', { name: 'tea' })).text).toContain('How to tea.');
  await closing;
});

test('a host can announce a change itself', async () => {
  const service = await start();
  const onChanged = vi.fn();
  const client = await connect(overHttp(service.url), 'modern', { listChanged: { prompts: { onChanged } } });
  onTestFinished(() => client.close());
  service.notify();
  await vi.waitFor(() => expect(onChanged).toHaveBeenCalled(), 60_000);
});

test('a key of any name, and what git ignores, is neither listed nor read', async () => {
  const root = writeFiles(tempDir(), {
    'tea/SKILL.md': skillText('tea'),
    'tea/.gitignore': 'data/',
    'tea/data/cookies.json': '{}',
    'tea/deploy': '-----BEGIN OPENSSH PRIVATE KEY-----',
    'tea/notes.md': link('data/cookies.json'),
    'tea/times.md': 'Three minutes.',
  });
  const client = await connect(
    overHttp((await start({ catalog: await loadCatalog({ roots: [root] }) })).url),
  );
  onTestFinished(() => client.close());
  const { skills } = await new SkillsClient(client).list();
  const listed = skills[0].resources.map(({ uri }) => uri.replace('skill://tea/', ''));
  expect(listed.sort()).toEqual(['.gitignore', 'SKILL.md', 'times.md']);
  for (const path of ['data/cookies.json', 'x/../data/cookies.json', 'deploy', 'notes.md']) {
    expect((await call(client, 'read_skill_file', { name: 'tea', path })).isError).toBe(true);
    await expect(client.readResource({ uri: `skill://tea/${path}` })).rejects.toThrow(/not found/i);
  }
});

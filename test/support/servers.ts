import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { createServer } from 'node:http';
import { basename, dirname } from 'node:path';
import { zipSync } from 'fflate';
import { onTestFinished } from 'vitest';
import { tempDir, writeFiles } from './files.js';
import { gitBackend } from './git-backend.js';

/** A server on loopback for the length of one test. `requests` has the path and headers of each. */
export async function serve(handler) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push({ path: request.url, headers: request.headers });
    handler(request, response);
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.close();
    server.closeAllConnections();
  };
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, server, close };
}

/** Serves `{path: body | handler}`, which the test may change later. Anything else is 404. */
export function serveFiles(routes) {
  return serve((request, response) => {
    const route = routes[request.url.split('?')[0]];
    if (typeof route === 'function') route(request, response);
    else response.writeHead(route === undefined ? 404 : 200).end(route);
  });
}

/** Serves a repository over smart HTTP. `guard` may answer a request itself, and then returns true. */
export async function serveGit(repo, guard = () => false) {
  const backend = gitBackend(dirname(repo.dir));
  const server = await serve((request, response) => guard(request, response) || backend(request, response));
  return { ...server, repoUrl: `${server.url}/${basename(repo.dir)}.git` };
}

export const basicAuth = (user, password) => `Basic ${Buffer.from(`${user}:${password}`).toString('base64')}`;

export const requiring = (authorization) => (request, response) =>
  request.headers.authorization !== authorization &&
  response.writeHead(401, { 'www-authenticate': 'Basic' }).end();

export const digest = (bytes) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

export function tarGz(files) {
  return execFileSync('tar', ['-czf', '-', '-C', writeFiles(tempDir(), files), '.']);
}

export function zip(files) {
  const entry = (content) => {
    const mode = content.executable ? 0o100755 : typeof content.link === 'string' ? 0o120777 : 0o100644;
    return [
      Buffer.from(mode === 0o100644 ? content : (content.executable ?? content.link)),
      { os: 3, attrs: mode * 2 ** 16 },
    ];
  };
  return Buffer.from(
    zipSync(Object.fromEntries(Object.entries(files).map(([path, content]) => [path, entry(content)]))),
  );
}

// A stand-in for the parts of GitHub's API that the Action uses, after docs.github.com/rest, over a real repository.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { tempDir } from '../support/files.js';
import { git } from '../support/git.js';
import { serve } from '../support/servers.js';

export const REPOSITORY = 'acme/app';
export const TOKEN = 'ghs_dummy';
const BOT = 'github-actions[bot]';

const refuse = (status, message, headers = {}) => {
  throw { status, message, headers };
};

/** `permissions` are the token's. `intercept` may answer a request in GitHub's place, as `[status, body, headers]`. */
export async function serveGitHub(dir) {
  const hub = { dir, comments: [], pulls: [], writes: [], permissions: {}, mayOpenPulls: true };
  const env = { PATH: process.env.PATH, GIT_INDEX_FILE: join(tempDir(), 'index') };
  const plumb = (input, ...args) =>
    execFileSync('git', args, { cwd: dir, env, input, encoding: 'utf8' }).trim();
  const tipOf = (branch) => git(dir, 'for-each-ref', '--format=%(objectname)', `refs/heads/${branch}`);
  const store = (bytes) => plumb(bytes, 'hash-object', '-w', '--stdin');
  const fitting = (body) =>
    body.length > 65_536 ? refuse(422, 'Body is too long (maximum is 65536 characters)') : body;
  const shown = (pull) => ({ ...pull, head: { ...pull.head, sha: tipOf(pull.head.ref) || pull.head.sha } });
  const paged = (rows, query) => {
    const [size, page] = [Math.min(Number(query.get('per_page') ?? 30), 100), Number(query.get('page') ?? 1)];
    const link = rows.length > size * page && {
      link: `<${hub.url}/repositories/1?page=${page + 1}>; rel="next"`,
    };
    return [200, rows.slice(size * (page - 1), size * page), link];
  };
  const made = (id, fields) => ({
    id,
    user: { login: BOT },
    html_url: `https://github.example/${id}`,
    ...fields,
  });

  const routes = {
    'GET issues/(\\d+)/comments': ({ query }, number) =>
      paged(
        hub.comments.filter(({ on }) => on === +number),
        query,
      ),
    'POST issues/(\\d+)/comments': ({ body }, number) => {
      hub.comments.push(made(hub.comments.length + 1, { on: +number, body: fitting(body.body) }));
      return [201, hub.comments.at(-1)];
    },
    'PATCH issues/comments/(\\d+)': ({ body }, id) => [
      200,
      Object.assign(hub.comments[id - 1], { body: fitting(body.body) }),
    ],
    'GET pulls': ({ query }) => {
      const [state, base, head] = [query.get('state') ?? 'open', query.get('base'), query.get('head')];
      const matches = (pull) =>
        [pull.state, 'all'].includes(state) &&
        (!base || base === pull.base) &&
        (!head || head === `${pull.head.repo.full_name.split('/')[0]}:${pull.head.ref}`);
      return paged(hub.pulls.filter(matches).map(shown).reverse(), query);
    },
    'POST pulls': ({ body: { title, body, head, base } }) => {
      if (!hub.mayOpenPulls)
        refuse(403, 'GitHub Actions is not permitted to create or approve pull requests.');
      if (!tipOf(head) || !tipOf(base) || title.length > 256) refuse(422, 'Validation Failed');
      const number = hub.pulls.length + 1;
      const tip = { ref: head, sha: tipOf(head), repo: { full_name: REPOSITORY } };
      hub.pulls.push(made(number, { number, state: 'open', title, body: fitting(body), base, head: tip }));
      return [201, hub.pulls.at(-1)];
    },
    'PATCH pulls/(\\d+)': ({ body }, number) => [
      200,
      Object.assign(hub.pulls[number - 1], body, { body: fitting(body.body) }),
    ],
    'POST git/blobs': ({ body }) => [201, { sha: store(Buffer.from(body.content, body.encoding)) }],
    'POST git/trees': ({ body }) => {
      plumb('', 'read-tree', body.base_tree ?? '--empty');
      const there = plumb('', 'ls-files', '-z').split('\0');
      const lines = body.tree.map(({ path, mode, sha, content }) => {
        if ((sha === undefined) === (content === undefined))
          refuse(422, 'Must supply either tree.sha or tree.content.');
        if (!['100644', '100755', '120000'].includes(mode)) refuse(422, 'Must supply a valid tree.mode');
        if (sha === null && !there.includes(path)) refuse(422, 'GitRPC::BadObjectState');
        return `${sha === null ? `0 ${'0'.repeat(40)}` : `${mode} ${sha ?? store(content)}`}\t${path}\0`;
      });
      plumb(lines.join(''), 'update-index', '-z', '--index-info');
      return [201, { sha: plumb('', 'write-tree') }];
    },
    'POST git/commits': ({ body: { tree, parents, message } }) => [
      201,
      { sha: git(dir, 'commit-tree', tree, ...parents.flatMap((id) => ['-p', id]), '-m', message) },
    ],
    'POST git/refs': ({ body: { ref, sha } }) => {
      if (tipOf(ref.replace('refs/heads/', ''))) refuse(422, 'Reference already exists');
      git(dir, 'update-ref', ref, sha);
      return [201, { ref, object: { sha } }];
    },
    'DELETE git/refs/heads/(.+)': (_, branch) => {
      if (!tipOf(branch)) refuse(422, 'Reference does not exist');
      git(dir, 'update-ref', '-d', `refs/heads/${branch}`);
      return [204];
    },
  };

  const answer = ({ method, url, headers }, body) => {
    if (!headers['user-agent']) refuse(403, 'Please make sure your request has a User-Agent header');
    if (headers.authorization !== `Bearer ${TOKEN}`) refuse(401, 'Bad credentials');
    const { pathname, searchParams: query } = new URL(url, hub.url);
    if (method === 'POST' && pathname === '/graphql') return [200, { data: { viewer: { login: BOT } } }];
    const request = `${method} ${pathname.replace(`/repos/${REPOSITORY}/`, '')}`;
    const granted = hub.permissions[request.includes(' git/') ? 'contents' : 'pull-requests'];
    if (method === 'GET' ? !granted : granted !== 'write')
      refuse(403, 'Resource not accessible by integration');
    const intercepted = hub.intercept?.(request);
    if (intercepted) return intercepted;
    if (method !== 'GET') hub.writes.push(request);
    for (const [pattern, route] of Object.entries(routes)) {
      const found = new RegExp(`^${pattern}$`).exec(request);
      if (found) return route({ query, body }, ...found.slice(1));
    }
    return refuse(404, 'Not Found');
  };

  const server = await serve(async (request, response) => {
    const sent = await text(request);
    let reply = [];
    try {
      reply = answer(request, sent && JSON.parse(sent));
    } catch ({ status, message, headers }) {
      reply = [status || 500, { message }, headers];
    }
    const [status, body, headers] = reply;
    response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
  });
  return Object.assign(hub, server);
}

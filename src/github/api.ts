import { setTimeout as pause } from 'node:timers/promises';
import * as v from 'valibot';
import { VERSION } from '../core/build.js';
import { SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { checkShape } from '../format/shape.js';
import { Layout } from '../manager/installed/layout.js';
import { proxiedFetch, secondsToWait, unreachable } from '../sources/http/request.js';
import { Scratch } from '../sources/scratch.js';
import { parseUrl, refuseUnencrypted } from '../sources/urls.js';
import { readVariable } from './workflow.js';

type Method = 'GET' | 'POST' | 'PATCH' | 'DELETE';

const TOKEN_VARIABLE = 'SKILLKEEP_GITHUB_TOKEN';
const MOST_RETRIES = 3;
const LONGEST_WAIT_SECONDS = 120;
/** What GitHub asks for when a rate limit comes without `Retry-After`. */
const USUAL_WAIT_SECONDS = 60;
const TIMEOUT_MS = 120_000;

export const Author = v.nullable(v.object({ login: v.string() }));
const Viewer = v.object({ data: v.object({ viewer: v.object({ login: v.string() }) }) });

/** Runs `work` for the project here. It reads no settings, so it also works where a pull request has broken them. */
export async function withGitHub(
  work: (api: GitHubApi, layout: Layout, scratch: Scratch) => Promise<void>,
): Promise<void> {
  const layout = Layout.of({});
  const scratch = new Scratch(layout.places.cacheDir);
  try {
    await work(new GitHubApi(await proxiedFetch({ places: layout.places, scratch })), layout, scratch);
  } finally {
    scratch.close();
  }
}

/** GitHub's API for the workflow's repository. The token goes to the origin of `GITHUB_API_URL` and nowhere else. */
export class GitHubApi {
  /** `owner/name`. */
  readonly repository: string;
  readonly #url: string;
  readonly #token: string;
  readonly #fetch: typeof fetch;

  constructor(send: typeof fetch) {
    this.#fetch = send;
    this.#url = readVariable('GITHUB_API_URL').replace(/\/$/, '');
    refuseUnencrypted(parseUrl(this.#url));
    this.repository = readVariable('GITHUB_REPOSITORY');
    this.#token = readVariable(TOKEN_VARIABLE);
    // Git, and the helpers that it starts, inherit the environment.
    delete process.env[TOKEN_VARIABLE];
    // A header that `fetch` rejects would be quoted in its error.
    if (!/^[!-~]+$/.test(this.#token)) {
      throw new SkillkeepError('usage', `${TOKEN_VARIABLE} is not a token.`, 'Give it the token alone.');
    }
  }

  /** `path` starts from the repository's address. */
  async send<Answer>(
    method: Method,
    path: string,
    schema: v.GenericSchema<unknown, Answer>,
    body?: object,
  ): Promise<Answer> {
    const { json } = await this.#request(method, this.#urlOf(path), body);
    return checkAnswer(schema, json);
  }

  /** Every page of a list. Pages are counted here, so no address in an answer is ever followed. */
  async fetchAll<Row>(
    path: string,
    schema: v.GenericSchema<unknown, Row>,
    query: Record<string, string> = {},
  ): Promise<Row[]> {
    const rows: Row[] = [];
    for (let page = 1; ; page++) {
      const search = new URLSearchParams({ ...query, per_page: '100', page: String(page) });
      const { json, headers } = await this.#request('GET', this.#urlOf(`${path}?${search}`));
      rows.push(...checkAnswer(v.array(schema), json));
      if (!headers.get('link')?.includes('rel="next"')) return rows;
    }
  }

  /** Whose token it is. REST's `/user` refuses a workflow's token and an app's, and GraphQL answers for all. */
  async fetchLogin(): Promise<string> {
    const url = new URL(`${this.#url.replace(/\/v3$/, '')}/graphql`);
    const { json } = await this.#request('POST', url, { query: '{ viewer { login } }' });
    return checkAnswer(Viewer, json).data.viewer.login;
  }

  #urlOf(path: string): URL {
    return new URL(`${this.#url}/repos/${this.repository}/${path}`);
  }

  async #request(method: Method, url: URL, body?: object): Promise<{ json: unknown; headers: Headers }> {
    const headers = {
      accept: 'application/vnd.github+json',
      authorization: `Bearer ${this.#token}`,
      'user-agent': `skillkeep/${VERSION}`,
      'x-github-api-version': '2022-11-28',
      ...(body && { 'content-type': 'application/json' }),
    };
    for (let retries = 0; ; retries++) {
      const signal = AbortSignal.timeout(TIMEOUT_MS);
      const response = await this.#fetch(url, {
        method,
        headers,
        body: JSON.stringify(body),
        redirect: 'manual',
        signal,
      }).catch((error: unknown) => {
        throw unreachable(url, error);
      });
      const json: unknown = await response.json().catch(() => undefined);
      if (response.ok) return { json, headers: response.headers };
      const error = refusal(`${method} ${url.pathname}`, response, json);
      const waitSeconds = secondsToWait(response) ?? USUAL_WAIT_SECONDS;
      const isSpent = response.headers.get('x-ratelimit-remaining') === '0';
      if (
        error.code !== 'rate-limited' ||
        isSpent ||
        waitSeconds > LONGEST_WAIT_SECONDS ||
        retries === MOST_RETRIES
      ) {
        throw error;
      }
      await pause(waitSeconds * 1000);
    }
  }
}

function checkAnswer<Answer>(schema: v.GenericSchema<unknown, Answer>, json: unknown): Answer {
  const hint = 'Check GITHUB_API_URL, and run the job again.';
  return checkShape(schema, json, { path: "GitHub's answer", code: 'github-failed', hint });
}

function refusal(request: string, { status }: Response, json: unknown): SkillkeepError {
  const said = isRecord(json) ? [json, ...[json.errors].flat()] : [];
  const reasons = said.flatMap((each) => (isRecord(each) && each.message ? [String(each.message)] : []));
  const message = [`GitHub answered ${status} to ${request}`, ...reasons].join(': ').replace(/\.?$/, '.');
  if (status === 429 || (status === 403 && /rate limit/i.test(message))) {
    return new SkillkeepError('rate-limited', message, 'Wait a while, then run the job again.');
  }
  if (status === 401)
    return new SkillkeepError('unauthorized', message, 'Give it a token that has not expired.');
  // GitHub answers 404 for what a token may not see.
  if (status !== 403 && status !== 404)
    return new SkillkeepError('github-failed', message, 'Run the job again.');
  const hint = /not permitted to create/.test(message)
    ? 'Turn on "Allow GitHub Actions to create and approve pull requests" in Settings, Actions, General.'
    : "Check the job's permissions against docs/ci.md.";
  return new SkillkeepError('github-forbidden', message, hint);
}

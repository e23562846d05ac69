import { setTimeout as pause } from 'node:timers/promises';
import { VERSION } from '../../core/build.js';
import { messageOf, SkillkeepError } from '../../core/errors.js';
import type { SourceContext } from '../source.js';
import { isLoopback, parseUrl, publicUrl, refuseUnencrypted } from '../urls.js';
import { Credentials } from './credentials.js';

const MOST_REDIRECTS = 10;
const MOST_RETRIES = 2;
const LONGEST_WAIT_SECONDS = 10;

export interface Answer {
  readonly response: Response;
  /** Where the redirects ended. */
  readonly url: URL;
}

/** A GET that follows redirects itself, so that each hop is checked and gets only its own host's credentials. */
export async function request(start: URL, signal: AbortSignal, context: SourceContext): Promise<Answer> {
  const send = context.fetch ?? (await context.once('fetch', () => proxiedFetch(context)));
  const credentials = await context.once('credentials', async () => new Credentials(context));
  credentials.learnFrom(start);
  let url = start;
  for (let redirects = 0, retries = 0; ; ) {
    checkHop(start, url);
    const authorization = credentials.for(url);
    const headers = { 'user-agent': `skillkeep/${VERSION}`, ...(authorization && { authorization }) };
    const response = await send(withoutUser(url), { headers, redirect: 'manual', signal }).catch(
      (error: unknown) => {
        throw unreachable(url, error);
      },
    );
    if (response.ok) return { response, url };
    await response.body?.cancel();
    const { status } = response;
    const location = response.headers.get('location');
    const waitSeconds = secondsToWait(response) ?? 0.5 * 2 ** retries;
    if (status >= 300 && status < 400 && location && ++redirects <= MOST_REDIRECTS) {
      url = parseUrl(location, url);
    } else if (
      [429, 502, 503].includes(status) &&
      waitSeconds <= LONGEST_WAIT_SECONDS &&
      ++retries <= MOST_RETRIES
    ) {
      await pause(waitSeconds * 1000, undefined, { signal });
    } else if (status !== 401 || authorization || !(await credentials.askGit(url))) {
      throw refused(url, status);
    }
  }
}

/** `Retry-After` is a number of seconds or a date. */
export function secondsToWait({ headers }: Response): number | undefined {
  const value = headers.get('retry-after') ?? '';
  const seconds = /^[\d.]+$/.test(value) ? Number(value) : (Date.parse(value) - Date.now()) / 1000;
  return Number.isNaN(seconds) ? undefined : Math.max(seconds, 0);
}

function checkHop(start: URL, url: URL): void {
  refuseUnencrypted(url);
  if (/^https?:$/.test(url.protocol) && (isLoopback(start) || !isLoopback(url))) return;
  const message = `${publicUrl(start)} leads to ${publicUrl(url)}, which is refused.`;
  throw new SkillkeepError('insecure-source', message, 'Use an https:// address that stays on the web.');
}

function withoutUser(url: URL): string {
  return Object.assign(new URL(url), { username: '', password: '' }).href;
}

/** Node's own `fetch` ignores the proxy variables. */
export async function proxiedFetch({
  places: { env },
  scratch,
}: Pick<SourceContext, 'places' | 'scratch'>): Promise<typeof fetch> {
  const httpProxy = env.http_proxy ?? env.HTTP_PROXY ?? '';
  const httpsProxy = env.https_proxy ?? env.HTTPS_PROXY ?? '';
  if (!httpProxy && !httpsProxy) return fetch;
  const undici = await import('undici');
  const dispatcher = new undici.EnvHttpProxyAgent({
    httpProxy,
    httpsProxy,
    noProxy: env.no_proxy ?? env.NO_PROXY ?? '',
  });
  scratch.onClose(() => void dispatcher.destroy());
  return (url, init) =>
    undici.fetch(String(url), { ...(init as object), dispatcher }) as Promise<unknown> as Promise<Response>;
}

export function unreachable(url: URL, error: unknown): SkillkeepError {
  const reason = messageOf(error instanceof Error && error.cause ? error.cause : error).replaceAll(
    url.search || '\0',
    '',
  );
  const message = `Could not reach ${publicUrl(url)}: ${reason}.`;
  return new SkillkeepError('source-unreachable', message, 'Check the address and the network.', {
    cause: error,
  });
}

function refused(url: URL, status: number): SkillkeepError {
  const message = `Could not reach ${publicUrl(url)}: the server answered ${status}.`;
  if (status === 404 || status === 410) {
    return new SkillkeepError('source-not-found', message, 'Check the address.');
  }
  if (status === 429) return new SkillkeepError('rate-limited', message, 'Wait a while, then try again.');
  if (status !== 401 && status !== 403) {
    return new SkillkeepError('source-unreachable', message, 'Try again later.');
  }
  const hint = "Put credentials in the URL, or store them for that host with git's credential helper.";
  return new SkillkeepError('unauthorized', message, hint);
}

import { unescape as percentDecoded } from 'node:querystring';
import { SkillkeepError } from '../core/errors.js';
import type { Locator } from './source.js';
import { publicUrl, refuseUnencrypted } from './urls.js';

const GIT_ONLY_PROTOCOLS = ['ssh:', 'git:'];
const GIT_HOSTS = /^(gitlab\.com|bitbucket\.org|codeberg\.org|git\.sr\.ht|gist\.github\.com)$/;
const DOWNLOAD_NAME = /\.(md|zip|skill|tar|tar\.gz|tgz)$/i;

/** Reads a URL as a source. One that could be a site, a repository or a download has the type `any-url`. */
export function locateUrl(url: URL, ref: string | undefined, isGit: boolean): Locator {
  refuseUnencrypted(url);
  if (![...GIT_ONLY_PROTOCOLS, 'http:', 'https:'].includes(url.protocol)) {
    const message = `${url.protocol}// is not a kind of source that skillkeep knows.`;
    throw new SkillkeepError('invalid-source', message, 'Use an https://, ssh:// or file:// URL.');
  }
  if (isGit || GIT_ONLY_PROTOCOLS.includes(url.protocol)) return { ...at('git', url), ref };
  const host = url.hostname.replace(/^www\./, '');
  const parts = url.pathname
    .split('/')
    .filter(Boolean)
    .map((part) => percentDecoded(part));
  const page =
    host === 'skills.sh' ? skillsPage(parts) : (githubPage(url, host, parts) ?? selfHostedPage(url, parts));
  if (page) return { ...page, ref: page.refAndPath ? undefined : ref };
  if (/\/\.well-known\/(agent-)?skills(\/|\/index\.json)?$/.test(url.pathname)) return at('well-known', url);
  if (DOWNLOAD_NAME.test(url.pathname)) return at('url', url);
  const isRepository = ref !== undefined || GIT_HOSTS.test(host) || /\.git\/?$|\/_git\//.test(url.pathname);
  return { ...at(isRepository ? 'git' : 'any-url', url), ref };
}

function at(type: string, url: URL): Locator {
  const source = publicUrl(url);
  return { source_type: type, source, secretUrl: source === url.href ? undefined : url.href };
}

function withPath(url: URL, path: string): URL {
  const moved = new URL(url);
  moved.pathname = path;
  moved.search = '';
  return moved;
}

function skillsPage([owner, repo, skill]: string[]): Locator | undefined {
  return owner && repo ? { source_type: 'github', source: `${owner}/${repo}`, skill } : undefined;
}

function githubPage(url: URL, host: string, [owner, name, ...rest]: string[]): Locator | undefined {
  const isRaw = host === 'raw.githubusercontent.com';
  if (!owner || !name || !(isRaw || host === 'github.com')) return undefined;
  if (!isRaw && rest.length > 0 && !['tree', 'blob', 'raw'].includes(rest[0] ?? '')) return undefined;
  const [repo = '', skill] = name.split('@');
  const source = `${owner}/${repo.replace(/\.git$/, '')}`;
  const { secretUrl } = isRaw ? { secretUrl: undefined } : at('git', withPath(url, `${source}.git`));
  return {
    source_type: 'github',
    source,
    skill,
    secretUrl,
    refAndPath: refAndPath(rest.slice(isRaw ? 0 : 1)),
  };
}

/** Any host may run GitLab, which puts `/-/` after a project's path, or GitHub Enterprise. */
function selfHostedPage(url: URL, parts: string[]): Locator | undefined {
  const dash = parts.indexOf('-');
  const [end, view, views] = dash > 0 ? [dash, dash + 1, /^(tree|blob|raw)$/] : [2, 2, /^(tree|blob)$/];
  if (!views.test(parts[view] ?? '')) return undefined;
  const repository = withPath(url, `${parts.slice(0, end).join('/')}.git`);
  return { ...at('git', repository), refAndPath: refAndPath(parts.slice(view + 1)) };
}

function refAndPath(parts: string[]): string | undefined {
  return parts.join('/').replace(/^refs\/(heads|tags)\//, '') || undefined;
}

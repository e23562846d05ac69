import { SkillkeepError } from '../core/errors.js';
import type { Origin } from '../project/lockfile.js';

/** A source as settings name it: `github.com/owner/repo`, `npm:package`, `./folder`, `official`, `bundled`. */
export function sourceAddress({ source_type, source }: Origin): string {
  if (source_type === 'official' || source_type === 'bundled') return source_type;
  if (source_type === 'github') return plainAddress(`github.com/${source}`);
  return source_type === 'npm' ? `npm:${source}` : plainAddress(source);
}

/** One spelling for a repository, whichever way it is reached. */
function plainAddress(text: string): string {
  const url =
    /^[a-z+]+:\/\//i.test(text) && !text.includes('*') && URL.canParse(text) ? new URL(text) : undefined;
  const address = url
    ? url.host + url.pathname
    : text.replace(/^[a-z+]+:\/\//i, '').replace(/^[\w.~-]+@([\w.-]+):\/?/, '$1/');
  const trimmed = address.replace(/(?<=.)\/+$/, '').replace(/\.git$/, '');
  return /^(github|gitlab)\.com\//i.test(trimmed) ? trimmed.toLowerCase() : trimmed;
}

/** A pattern covers an address and all below it; `*` stands for any part of one segment. */
function covers(pattern: string, address: string): boolean {
  const segments = address.split('/');
  if (segments.includes('..')) return false;
  return plainAddress(pattern)
    .replace(/\/\*\*$/, '')
    .split('/')
    .every((part, at) => matchesSegment(part, segments[at]));
}

function matchesSegment(pattern: string, segment: string | undefined): boolean {
  const [first = '', ...rest] = pattern.split('*');
  if (segment === undefined || !segment.startsWith(first)) return false;
  const last = rest.pop();
  if (last === undefined) return segment === first;
  let at = first.length;
  for (const part of rest) {
    at = segment.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return segment.slice(at).endsWith(last);
}

/** Each list, the user's and the project's, must allow the source. Bundled skills always are. */
export function checkAllowed(origin: Origin, lists: ReadonlyMap<string, readonly string[]>): void {
  const address = sourceAddress(origin);
  const spellings = address.startsWith('github.com/')
    ? [address, address.slice('github.com/'.length)]
    : [address];
  for (const [path, patterns] of lists) {
    const isCovered = (pattern: string): boolean =>
      covers(pattern, address) ||
      (/^[\w-]+\/./.test(pattern) && covers(pattern.toLowerCase(), spellings.at(-1) ?? ''));
    if (origin.source_type === 'bundled' || patterns.some(isCovered)) continue;
    const hint = `To use it, add "${address}" to "allowedSources" there.`;
    throw new SkillkeepError('source-not-allowed', `The source ${address} is not allowed by ${path}.`, hint);
  }
}

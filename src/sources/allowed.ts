import { isAbsolute, resolve } from 'node:path';
import { SkillkeepError } from '../core/errors.js';
import { isInside } from '../core/paths.js';
import { portableRelative } from '../disk/paths.js';
import { compileStars } from '../policy/globs.js';
import type { EffectiveSettings } from '../project/effective-settings.js';
import type { Origin } from '../project/lock-entry.js';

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
    : text
        .replace(/^[a-z+]+:\/\//i, '')
        .replace(/^[\w.~-]+@([\w.-]+):\/?/, '$1/')
        // Without a user the host still ends at the colon. An alias keeps that, so it passes for no owner on GitHub.
        .replace(/^([\w-]+(?:\.[\w-]+)+):(?![\d*]+(?:\/|$))\/?/, '$1/')
        .replace(/^(?!npm:)([\w-]{2,}):(?![\d*]+(?:\/|$))\/?/, '$1:/');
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
    .every((part, at) => at < segments.length && compileStars(part)(segments[at] ?? ''));
}

/** Every settings file and base with a list must allow the source. `root` is what a relative source starts from. */
export function checkAllowed(origin: Origin, root: string, { files }: EffectiveSettings): void {
  if (origin.source_type === 'bundled') return;
  for (const { scope, settings, bases } of files) {
    const address = sourceAddress(scope.name === 'project' ? seenFrom(scope.root, origin, root) : origin);
    const shorthand = address.replace(/^github\.com\//, '');
    const isCovered = (pattern: string): boolean =>
      covers(pattern, address) || (/^[\w-]+\/./.test(pattern) && covers(pattern.toLowerCase(), shorthand));
    // What a base locks from its own folders comes from its repository, which its list need not name.
    const isOwn = (base: Origin): boolean => !!origin.commit && sourceAddress(base) === sourceAddress(origin);
    const base = bases.find((each) => !(each.rules.allowedSources?.some(isCovered) ?? true) && !isOwn(each));
    if (!base && (settings.allowedSources?.some(isCovered) ?? true)) continue;
    const message = `The source ${address} is not allowed by ${base ? `the base ${base.name}` : scope.settingsPath}.`;
    const hint = `To use it, add "${address}" to "allowedSources" there.`;
    throw new SkillkeepError('source-not-allowed', message, hint);
  }
}

/** A folder as the settings of an enclosing project would name it. */
function seenFrom(folder: string, origin: Origin, root: string): Origin {
  if (folder === root || !(origin.source.startsWith('./') || isAbsolute(origin.source))) return origin;
  const path = resolve(root, origin.source);
  return isInside(folder, path) ? { ...origin, source: `./${portableRelative(folder, path)}` } : origin;
}

import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { entryAt } from '../../disk/files.js';
import { linkTarget, portableRelative, resolveRealPath } from '../../disk/paths.js';
import type { Content } from '../apply/steps.js';

/** How a folder is linked to, best first. Windows lets any account make a junction. */
export type LinkKind = 'symlink' | 'junction' | 'none';

const LONGEST_LINK_BYTES = 4096;

/** A link at `path` to the folder `target`. It is relative, unless it is a junction or `isAbsolute`. */
export function linkContent(path: string, target: string, kind: LinkKind, isAbsolute = false): Content {
  const absolute = target.replaceAll(sep, '/');
  if (kind === 'junction') return { link: absolute, isJunction: true };
  return { link: isAbsolute ? absolute : portableRelative(dirname(path), target) };
}

/** Node shows a junction as a link with an absolute target, and tells no more. */
export function isAbsoluteLink(path: string): boolean {
  return isAbsolute(linkTarget(path) ?? '');
}

/** Whether `path` is a link to `target`, which may be a link itself, or missing. */
export function isLinkTo(path: string, target: string): boolean {
  return findTargets(path).includes(target);
}

/** Where a link points, as written and through its real folder. Empty for anything else. */
export function findTargets(path: string): string[] {
  const text = linkTarget(path);
  if (text === undefined) return [];
  const pointed = resolve(dirname(path), text);
  return [...new Set([pointed, join(resolveRealPath(dirname(pointed)), basename(pointed))])];
}

/** Where there are no links, git checks a committed one out as a file that holds its target. */
export function isLinkAsText(path: string, target: string): boolean {
  const text = entryAt(path)?.isFile() ? readLinkText(path) : '';
  return text !== '' && resolve(dirname(path), text) === target;
}

/** The target of a link, or of a file that may stand for one, with `/`. Otherwise empty. */
export function readLinkText(path: string): string {
  const stats = entryAt(path);
  const isShort = stats?.isFile() && stats.size < LONGEST_LINK_BYTES;
  return (isShort ? readFileSync(path, 'utf8') : (linkTarget(path) ?? '')).replaceAll(sep, '/');
}

/**
 * Whether `path` is a junction to where `target` was before the project at `root` moved. Unless it `isKnown`
 * to be ours it must dangle, since the user may have linked to the same path in another project.
 */
export function isOutdatedJunction(
  path: string,
  target: string,
  root: string,
  isKnown: () => boolean,
): boolean {
  const text = linkTarget(path);
  if (text === undefined || !isAbsolute(text) || isLinkTo(path, target)) return false;
  const route = portableRelative(root, target).replace(/^(\.\.\/)+/, '');
  return resolve(text).replaceAll(sep, '/').endsWith(`/${route}`) && (!existsSync(path) || isKnown());
}

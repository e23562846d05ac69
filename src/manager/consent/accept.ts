import { isAbsolute, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { hasCode, SkillkeepError } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import { resolveRealPath } from '../../disk/paths.js';
import { slugOf } from '../../format/names.js';
import type { Item } from '../../items/kinds.js';
import { qualifiedName, typedName } from '../../items/names.js';
import type { Origin } from '../../project/lock-entry.js';
import { sourceAddress } from '../../sources/allowed.js';
import { isGitOrigin, remoteUrl } from '../../sources/git/remote-url.js';
import { plainPath } from '../../sources/item-files.js';
import type { Locator } from '../../sources/source.js';
import { locateSource } from '../fetching.js';
import type { Layout } from '../installed/layout.js';

/** How a command that can need consent is given it. */
export interface ConsentOptions<Question> {
  /** Names, or sources for all of their items. */
  readonly accept?: readonly string[];
  /** Asked about each other item that needs consent; true gives it. The scope is not locked meanwhile. */
  readonly review?: (question: Question) => Promise<boolean>;
}

/** An item that `accept` can mean. */
export interface Acceptable extends Item {
  /** Its name in its source. */
  readonly sourceName: string;
  /** Its own source, and any marketplace or index that led to it. */
  readonly origins: readonly Origin[];
}

/** The qualified names of the items that `accept` means. A word that means none is an error. */
export function findAccepted(
  accept: readonly string[],
  items: readonly Acceptable[],
  layout: Layout,
  findByName: (typed: string) => Item | undefined,
): Set<string> {
  const meant = accept.flatMap((typed): readonly Item[] => {
    const named = findByName(typed);
    const ofSource = findOfSource(typed, items, layout);
    if (!named && ofSource.length > 0) return ofSource;
    if (!named) {
      throw new SkillkeepError(
        'not-installed',
        `--accept "${typed}" is neither the name nor the source of an item here.`,
        `${didYouMean(typed, items.map(typedName))}Give a name, or a source as "add" takes it.`,
      );
    }
    // A source chooses its items' names, so one could take another source's name to be accepted in its place.
    if (ofSource.length > 0 && !ofSource.some((item) => qualifiedName(item) === qualifiedName(named))) {
      throw new SkillkeepError(
        'ambiguous-name',
        `--accept "${typed}" names both a ${named.kind} and the source of others.`,
        `Write ${qualifiedName(named)}, or the source's address.`,
      );
    }
    return [named];
  });
  return new Set(meant.map(qualifiedName));
}

/** A plan is made again if another process changes the scope, and the user must not be asked twice. */
export function askingOnce<Question>(
  keyOf: (question: Question) => unknown,
  ask: (question: Question) => Promise<boolean>,
): (question: Question) => Promise<boolean> {
  const answers = new Map<string, Promise<boolean>>();
  return (question) => {
    const key = JSON.stringify(keyOf(question));
    const answer = answers.get(key) ?? ask(question);
    answers.set(key, answer);
    return answer;
  };
}

/** An address with a ref, a path or a skill in it means only the items there. */
export function findOfSource(typed: string, items: readonly Acceptable[], layout: Layout): Acceptable[] {
  const locator = unlessInvalid(() => locateSource(typed, layout));
  const wanted = locator && unlessInvalid(() => resolveAddress(locator, layout));
  if (!locator || wanted === undefined) return [];
  const isWanted = (origin: Origin): boolean => {
    if (!followsRef(origin, locator)) return false;
    const address = unlessInvalid(() => resolveAddress(origin, layout));
    if (address === wanted) return isAtPath(origin, locator);
    // A folder may be spelt with the item's path in it.
    const isFolder = address !== undefined && isAbsolute(address) && !locator.path;
    return isFolder && resolve(address, origin.path ?? '') === wanted;
  };
  return items.filter(
    ({ name, sourceName, origins }) =>
      (!locator.skill || [name, sourceName].includes(slugOf(locator.skill))) && origins.some(isWanted),
  );
}

function followsRef({ ref, ref_type, commit }: Origin, { ref: wanted }: Locator): boolean {
  return !wanted || wanted === ref || (ref_type === 'commit' && !!commit?.startsWith(wanted));
}

function isAtPath({ ref, path = '' }: Origin, { path: wanted, refAndPath }: Locator): boolean {
  const isBelow = (folder: string, inner: string): boolean =>
    folder === '' || `${inner}/`.startsWith(`${folder}/`);
  const folderOf = (typed?: string): string => plainPath(typed?.replace(/(^|\/)SKILL\.md$/i, ''));
  return refAndPath ? isBelow(folderOf(refAndPath), `${ref}/${path}`) : isBelow(folderOf(wanted), path);
}

/** One spelling for a source, whether it is given as a folder, a URL or a short form. */
export function resolveAddress(origin: Origin, { scope }: Layout): string {
  if (origin.source_type === 'local' || origin.source_type === 'link') {
    return resolveRealPath(resolve(scope.root, origin.source));
  }
  if (!isGitOrigin(origin)) return sourceAddress(origin);
  const url = remoteUrl(origin, scope.root);
  return url.startsWith('file:///')
    ? resolveRealPath(fileURLToPath(url))
    : sourceAddress({ source_type: 'git', source: url });
}

function unlessInvalid<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'invalid-source', 'insecure-source', 'source-not-found')) return undefined;
    throw error;
  }
}

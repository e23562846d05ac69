import { SkillkeepError } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import type { Locator } from '../source.js';
import { newestTag, packagesInRange, parseRange } from './version-tags.js';

/** What a remote offers: commits by branch and by tag. */
export interface RemoteRefs {
  readonly defaultBranch?: string;
  readonly head?: string;
  readonly branches: ReadonlyMap<string, string>;
  readonly tags: ReadonlyMap<string, string>;
}

const COMMIT_ID = /^[0-9a-f]{7,64}$/i;
const FULL_NAME = /^refs\/(heads|tags)\/(.+)$/s;

/** Reads the output of `git ls-remote --symref`. */
export function parseRefs(output: string): RemoteRefs {
  const branches = new Map<string, string>();
  const tags = new Map<string, string>();
  for (const [, commit = '', kind, name = ''] of output.matchAll(
    /^(\w+)\trefs\/(heads|tags)\/(.+?)(?:\^\{\})?$/gm,
  )) {
    // An annotated tag comes twice; the second line has its commit.
    (kind === 'heads' ? branches : tags).set(name, commit);
  }
  const defaultBranch = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(output)?.[1];
  return { defaultBranch, head: /^(\w+)\tHEAD$/m.exec(output)?.[1], branches, tags };
}

/** Whether `git clone --branch` can take the ref as it is. */
export function isPlainRef({ ref, ref_type, refAndPath }: Locator): boolean {
  if (refAndPath !== undefined || ref_type === 'range' || ref_type === 'commit') return false;
  return (
    ref === undefined ||
    ref_type !== undefined ||
    !(COMMIT_ID.test(ref) || parseRange(ref) || FULL_NAME.test(ref) || ref === 'HEAD')
  );
}

/** `refs/tags/v1` is the tag `v1`, and `refs/heads/v1` the branch. */
export function shortRef(ref: string | undefined): Pick<Locator, 'ref' | 'ref_type'> {
  const [, folder, name] = FULL_NAME.exec(ref ?? '') ?? [];
  return name ? { ref: name, ref_type: folder === 'tags' ? 'tag' : 'branch' } : { ref };
}

/** Pins a locator to a commit. For a typed commit id, which may be short, `commit` is left for the caller. */
export function resolveRef(locator: Locator, refs: RemoteRefs, remote: string): Locator {
  const { refAndPath, ...rest } = locator;
  const divided = refAndPath === undefined ? rest : { ...rest, ...divide(refAndPath, refs) };
  const plain = divided.ref_type ? divided : { ...divided, ...shortRef(divided.ref) };
  const isDefault = plain.ref === undefined || plain.ref === 'HEAD';
  const [ref, ref_type] = isDefault ? [refs.defaultBranch, 'branch'] : [plain.ref, plain.ref_type];
  if (ref === undefined) {
    if (refs.head) return { ...plain, ref, commit: refs.head };
    throw new SkillkeepError(
      'unknown-ref',
      `${remote} has no default branch.`,
      'Name a branch or a tag with #<ref>.',
    );
  }
  // As in gitrevisions(7), a tag wins over a branch of its name.
  const tag = ref_type === 'branch' ? undefined : refs.tags.get(ref);
  if (tag) return { ...plain, ref, ref_type: 'tag', commit: tag };
  const branch = ref_type === 'tag' ? undefined : refs.branches.get(ref);
  if (branch) return { ...plain, ref, ref_type: 'branch', commit: branch };
  // An update resolves a locator twice: to see whether it has moved, and to open it.
  if ((ref_type ?? 'commit') === 'commit' && COMMIT_ID.test(ref)) {
    return { ...plain, ref: ref.toLowerCase(), ref_type: 'commit' };
  }
  const ranged = resolveRange({ ...plain, ref }, refs, remote);
  if (ranged) return ranged;
  const near = didYouMean(ref, [...refs.branches.keys(), ...refs.tags.keys()]);
  const hint = `${near}Name another with #<ref>, or with --ref in an update${refs.defaultBranch ? `; the default is "${refs.defaultBranch}"` : ''}.`;
  throw new SkillkeepError('unknown-ref', `${remote} has no branch or tag that matches "${ref}".`, hint);
}

/** A range that none of the repository's own tags meets is for the package that the address names. */
function resolveRange(locator: Locator, refs: RemoteRefs, remote: string): Locator | undefined {
  const { ref = '', ref_type, path = '', skill } = locator;
  const { packageName, range } = parseRange(ref) ?? {};
  if (range === undefined) return undefined;
  const tags = [...refs.tags.keys()];
  const version = newestTag(tags, range, packageName);
  if (version) return { ...locator, ref_type: 'range', version, commit: refs.tags.get(version) };
  const packages = packageName || ref_type ? [] : packagesInRange(tags, range);
  if (packages.length === 0) return undefined;
  const meant = [skill, ...path.split('/').reverse()]
    .map((part) => packages.find((name) => name.split('/').at(-1) === part))
    .find(Boolean);
  // The package goes into the ref, so that an update follows the same tags wherever the skill moves.
  if (meant) return resolveRange({ ...locator, ref: `${meant}@${range}` }, refs, remote);
  throw new SkillkeepError(
    'unknown-ref',
    `In ${remote}, only tags of single packages match "${ref}": ${packages.slice(0, 8).join(', ')}.`,
    `Name the package, as in "#${packages[0]}@${range}".`,
  );
}

/** The longest leading part that is a branch or a tag is the ref. */
function divide(refAndPath: string, { branches, tags }: RemoteRefs): { ref: string; path?: string } {
  const parts = refAndPath.split('/');
  const starts = parts.map((_, at) => parts.slice(0, at + 1).join('/'));
  const ref = starts.findLast((start) => branches.has(start) || tags.has(start)) ?? parts[0] ?? '';
  return { ref, path: refAndPath.slice(ref.length + 1) || undefined };
}

import { checkLimit } from '../../core/limits.js';
import type { FileKind, TreeFile } from '../../disk/tree.js';
import { originOf } from '../../project/lock-entry.js';
import type { Allowance, ListedFile, Locator, Snapshot, Source, SourceContext } from '../source.js';
import { damagedCache, unknownCommit } from './failures.js';
import { isPlainRef, resolveRef } from './refs.js';
import { remoteUrl } from './remote-url.js';
import { NEAR_TIP, Repository } from './repository.js';
import { parseRange } from './version-tags.js';

interface Blob extends ListedFile {
  readonly id: string;
}

type Listing = Pick<Snapshot, 'files' | 'omitted' | 'submodules'>;

const KINDS: Readonly<Record<string, FileKind>> = { '100755': 'executable', '120000': 'link' };

export const source: Source = {
  async open(locator: Locator, context: SourceContext): Promise<Snapshot> {
    const repository = await repositoryOf(locator, context);
    const { ref, ref_type, commit, refAndPath } = locator;
    // Which package's tags a new range means depends on what is asked for.
    const asked = !ref_type && parseRange(ref ?? '') && [locator.path, locator.skill];
    const key = JSON.stringify(['commit', repository.url, ref, ref_type, commit, refAndPath, asked]);
    const held = await context.once(key, () =>
      repository.blobs.batch.waitFor(hold(repository, locator, context)),
    );
    // Other skills, and other spellings of the source, share what is held.
    const pin = { ref: held.ref, ref_type: held.ref_type, commit: held.commit, version: held.version };
    return snapshotAt(
      repository,
      { ...locator, ...pin, path: refAndPath ? held.path : locator.path },
      context,
    );
  },

  async peek(locator: Locator, context: SourceContext): Promise<Locator> {
    const repository = await repositoryOf(locator, context);
    return resolveRef(locator, await repository.refs(), repository.url);
  },
};

export function repositoryOf(locator: Locator, context: SourceContext): Promise<Repository> {
  const url = remoteUrl(locator, context.scope.root);
  return context.once(`repository ${url}`, () => Repository.open(url, locator.secretUrl, context));
}

/** Opens a commit that the cache holds. */
export async function snapshotAt(
  repository: Repository,
  pinned: Locator,
  context: SourceContext,
): Promise<Snapshot> {
  const { url, objects, blobs } = repository;
  const { commit = '' } = pinned;
  const listing = await context.once(`tree ${url} ${commit}`, () =>
    blobs.batch.waitFor(list(repository, commit)),
  );
  const fetch = (files: readonly ListedFile[], allowance: Allowance): Promise<number[]> =>
    blobs.fetch({ commit, ids: files.map((file) => (file as Blob).id), allowance });
  return {
    ...listing,
    origin: originOf(pinned),
    rootName: /([^/:]+?)(?:\.git)?\/?$/.exec(url)?.[1] ?? '',
    fetch,
    async read(file: ListedFile): Promise<TreeFile> {
      const { id, path, kind } = file as Blob;
      const [size = 0] = await fetch([file], { limit: 'skillBytes', subject: path });
      checkLimit('skillBytes', size, path);
      const object = await objects.read(id);
      if (!object) throw damagedCache();
      return { path, kind, size, content: object.content };
    },
  };
}

/** Makes the cache hold the commit that the locator means, asking the remote for as little as will do. */
async function hold(repository: Repository, locator: Locator, context: SourceContext): Promise<Locator> {
  const branch = repository.exists ? undefined : await cloneLikelyRef(repository, locator, context);
  const isSettled = branch !== undefined && !locator.commit && locator.refAndPath === undefined;
  const tip = isSettled ? await repository.commitAt('HEAD') : undefined;
  const cloned = branch ? 'branch' : 'tag';
  // A clone prefers a branch, and does not tell whether a tag has its name too.
  const isMeant = locator.ref ? (locator.ref_type ?? 'tag') === cloned : !!branch;
  if (tip && isMeant) return { ...locator, ref: branch || locator.ref, ref_type: cloned, commit: tip };
  const isFullId = /^[0-9a-f]{40}$/.test(locator.ref ?? '');
  let wanted: Locator = isFullId ? { ...locator, ref_type: 'commit' } : locator;
  if (!locator.commit && !isFullId) {
    const refs = await repository.refs();
    wanted = resolveRef(locator, refs, repository.url);
    const { ref = '', ref_type } = wanted;
    if (ref_type === 'tag' && !locator.ref_type && (locator.ref ?? ref) === ref && refs.branches.has(ref)) {
      const message = `${repository.url} has a tag and a branch named "${ref}". The tag is taken.`;
      const hint = `For the branch, write #refs/heads/${ref}.`;
      context.diagnostics.push({ code: 'ambiguous-ref', severity: 'warning', message, path: '', hint });
    }
  }
  const commit = await fetchCommit(repository, wanted, locator.commit !== undefined, context);
  return { ...wanted, commit, ...(wanted.ref_type === 'commit' && { ref: commit }) };
}

/** Starts the cache, and gives what `Repository.clone` does. In a web address, the ref is mostly the first part. */
async function cloneLikelyRef(
  repository: Repository,
  { refAndPath, ...locator }: Locator,
  context: SourceContext,
): Promise<string | undefined> {
  const likely = refAndPath === undefined ? locator : { ...locator, ref: refAndPath.split('/')[0] };
  if (!isPlainRef(likely)) return undefined;
  let branch: string | undefined;
  const clone = context.once(`clone ${repository.url}`, async () => {
    branch = await repository.clone(likely.ref, depthFor(repository, likely));
  });
  const needsRefs = !locator.commit && (refAndPath !== undefined || (locator.ref && !locator.ref_type));
  // Two of ssh at once might both ask about a key. A failure is left for whoever uses the refs.
  await Promise.allSettled([clone, needsRefs && /^https?:/.test(repository.url) && repository.refs()]);
  await clone;
  return branch;
}

/** A branch is likely to have moved on from a given commit, unless that was just seen at its tip. A tag is not. */
function depthFor(repository: Repository, { commit, ref = '', ref_type }: Locator): number {
  if (ref_type === 'commit') return NEAR_TIP;
  const isTag = ref_type === 'tag' || ref_type === 'range';
  return commit === undefined || isTag || commit === repository.knownTip(ref) ? 1 : NEAR_TIP;
}

async function fetchCommit(
  repository: Repository,
  wanted: Locator,
  isLocked: boolean,
  context: SourceContext,
): Promise<string> {
  const { commit, ref, ref_type, version } = wanted;
  const depth = depthFor(repository, wanted);
  const id = commit ?? ref ?? '';
  const name = ref_type === 'range' ? version : ref_type === 'commit' ? undefined : ref;
  const attempts = [
    async () => {},
    async () =>
      repository.exists || context.once(`first ${repository.url}`, () => repository.clone(name, depth)),
    async () =>
      repository.exists || context.once(`any ${repository.url}`, () => repository.clone(undefined, depth)),
    async () => {
      const fullName = name ? `refs/${ref_type === 'branch' ? 'heads' : 'tags'}/${name}` : 'HEAD';
      await repository.fetchRef(fullName, depth);
    },
    () => repository.fetchFromHistory(id),
  ];
  for (const attempt of attempts) {
    await attempt();
    const held = await repository.commitAt(id);
    if (held) return held;
  }
  // Hosts also serve the commits of unmerged pull requests, so a bare id is the last resort, and is reported.
  if (isLocked && (await repository.fetchCommit(id))) {
    const message = `The locked commit ${id.slice(0, 12)} is on no branch or tag of ${repository.url} any more.`;
    const hint = 'If its history was not rewritten, review the change that put this commit in the lockfile.';
    context.diagnostics.push({ code: 'commit-off-branch', severity: 'warning', message, path: '', hint });
    return id;
  }
  throw unknownCommit(repository.url, id, context.scope);
}

async function list(repository: Repository, commit: string): Promise<Listing> {
  const { ok, stdout } = await repository.local('ls-tree', '-r', '-z', commit);
  if (!ok) throw damagedCache();
  const files: Blob[] = [];
  const submodules = new Map<string, string>();
  for (const [, mode = '', id = '', path = ''] of stdout.matchAll(/(\d+) \w+ (\w+)\t([^\0]*)\0/gy)) {
    if (mode === '160000') submodules.set(path, id);
    else files.push({ path, id, kind: KINDS[mode] ?? 'file' });
  }
  const omitted = new Map([...submodules.keys()].map((path) => [path, 'it is a submodule']));
  return { files, omitted, submodules };
}

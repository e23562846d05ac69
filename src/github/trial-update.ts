import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import type { Diagnostic } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { uniqueBy } from '../core/lists.js';
import { isInside } from '../core/paths.js';
import { findRepository } from '../disk/git-view.js';
import { sha256 } from '../disk/tree.js';
import { type BaseDiffResult, diffBase } from '../manager/commands/diff/diff-base.js';
import { install } from '../manager/commands/install.js';
import { type Updated, type UpdateOptions, update } from '../manager/commands/update/update.js';
import type { Layout } from '../manager/installed/layout.js';
import { LOCKFILE_NAME } from '../project/places.js';
import type { Scratch } from '../sources/scratch.js';
import { type ChangedFile, ScratchCheckout } from './scratch-checkout.js';
import { findProjectFolder } from './workflow.js';

/** An update of the branch that is checked out, as a commit could hold it. */
export interface TrialUpdate {
  readonly checkout: ScratchCheckout;
  readonly baseBranch: string;
  readonly tree: string;
  /** Empty if the lockfile stays as it is. */
  readonly files: readonly ChangedFile[];
  /** The same for the same change to the same files, whenever it is made and whatever else the branch has gained. */
  readonly digest: string;
  readonly review: BaseDiffResult;
  /** Updates that consent alone does not let through. */
  readonly leftOut: readonly Updated[];
}

const LEFT_OUT: readonly Updated['status'][] = ['conflict', 'skipped-user-modified', 'error'];

/**
 * Makes every update, with or without consent, in a scratch checkout. No client works there, so nothing of a new
 * version can run, in this step or a later one, before somebody has merged it.
 */
export async function tryUpdate(
  layout: Layout,
  scratch: Scratch,
  options: UpdateOptions,
): Promise<TrialUpdate> {
  const { repository, baseBranch, commit } = readHead(layout);
  const checkout = await ScratchCheckout.make(scratch, repository, commit);
  const folder = findProjectFolder(layout);
  const cwd = join(checkout.root, folder);
  await install({ cwd });
  // A team that commits its copies has none for `install` to make. What it did make stays out of git.
  const untracked = (await checkout.listUntracked()).map((path) => join(checkout.root, path));
  const { results, changes, diagnostics } = await update({ ...options, cwd, review: async () => true });
  const { tree, files } = await checkout.writeTree((route) => {
    const holds = (path: string): boolean => isInside(path, join(checkout.root, route));
    return changes.some(({ path }) => holds(path)) && !untracked.some(holds);
  });
  const review = withNeeds(await diffBase(commit, { cwd }), results);

  const lockfile = files.find(({ path }) => path === posix.join(folder, LOCKFILE_NAME));
  const entries = readFileSync(join(cwd, LOCKFILE_NAME), 'utf8').replace(/^ *"installed_at": .*/gm, '');
  const relocate = (text: string): string => text.replaceAll(checkout.root, () => repository);
  const notes = [...diagnostics, ...review.diagnostics].map(
    (note): Diagnostic => ({ ...note, path: relocate(note.path), message: relocate(note.message) }),
  );
  return {
    checkout,
    baseBranch,
    tree,
    files: lockfile ? files : [],
    digest: sha256(JSON.stringify([entries, files.map((file) => (file === lockfile ? file.oldId : file))])),
    review: { ...review, diagnostics: uniqueBy(notes, (note) => note.message) },
    leftOut: results.filter(({ status }) => LEFT_OUT.includes(status)),
  };
}

function readHead({ git, scope }: Layout): { repository: string; baseBranch: string; commit: string } {
  const repository = findRepository(scope.root);
  const ref = git.ask(scope.root, 'symbolic-ref', 'HEAD')?.trim();
  const commit = git.ask(scope.root, 'rev-parse', '--verify', 'HEAD')?.trim();
  if (!repository || !ref || !commit) {
    const hint = 'Check out the branch to update, as actions/checkout does for "on: schedule".';
    throw new SkillkeepError('usage', '--pull-request needs a branch, and none is checked out.', hint);
  }
  if (!git.ask(scope.root, 'ls-tree', commit, '--', LOCKFILE_NAME)) {
    throw new SkillkeepError('not-locked', `${scope.lockfilePath} is not committed.`, 'Commit it first.');
  }
  return { repository, baseBranch: ref.replace('refs/heads/', ''), commit };
}

/** An unmet need shows only against what is installed, which a comparison of lockfiles does not read. */
function withNeeds(review: BaseDiffResult, updates: readonly Updated[]): BaseDiffResult {
  const results = review.results
    .map((row) => {
      const { widened = [] } = updates.find((each) => each.kind === row.kind && each.name === row.name) ?? {};
      const needs = widened.filter(({ kind }) => kind === 'needs');
      return {
        ...row,
        widened: [...row.widened, ...needs],
        needsConsent: row.needsConsent || needs.length > 0,
      };
    })
    .sort((a, b) => Number(b.needsConsent) - Number(a.needsConsent));
  return { ...review, results, needsConsent: review.needsConsent || results.some((row) => row.needsConsent) };
}

import { dirname } from 'node:path';
import { SkillkeepError, withTypedErrors } from '../../core/errors.js';
import type { Tree } from '../../disk/tree.js';
import { hashTree } from '../../disk/tree.js';
import { privatePaths } from '../../items/item-folder.js';
import type { Item } from '../../items/kinds.js';
import { qualifiedName, typedName } from '../../items/names.js';
import { recordedItems } from '../../project/install-state.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { EMPTY_LOCKFILE, LOCKFILE_VERSION, lockedItems } from '../../project/lockfile.js';
import type { Dispute } from '../../project/merge-lockfile.js';
import { LOCKFILE_NAME } from '../../project/places.js';
import type { Fetcher } from '../../sources/fetcher.js';
import { requiresSignatures } from '../../trust/signers.js';
import { findItemsNamed } from '../bases/accepted.js';
import type { BaseRow, WaitingBaseRow } from '../bases/base-row.js';
import { findIgnoredDisabling } from '../bases/drift.js';
import { planBases } from '../bases/plan-bases.js';
import type { ChangeOptions, Outcome, Planned } from '../change.js';
import { change } from '../change.js';
import type { ConsentOptions } from '../consent/accept.js';
import { askingOnce, findAccepted } from '../consent/accept.js';
import type { Pulled } from '../consent/pulled.js';
import { type PulledChange, reviewPulled, reviewUnagreed } from '../consent/pulled.js';
import type { Failure } from '../errors.js';
import { failureOf } from '../errors.js';
import { fetching } from '../fetching.js';
import { AgreedVersions } from '../git-hooks/agreed.js';
import { planGitHooks, writeGitHooks } from '../git-hooks/git-hooks.js';
import { expectedOf, isAsExpected } from '../installed/copy.js';
import { withDamageSeen } from '../installed/damage.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import { Layout } from '../installed/layout.js';
import { readMergedLockfile } from '../installed/merged-lockfile.js';
import { findReplaced } from '../installed/replaced.js';
import type { InstallStatus } from '../installed/status.js';
import { adviceOn, adviceText, hasEdits, readIfExactly, readStatus } from '../installed/status.js';
import { hasBlankDefinition } from '../installed/torn-copy.js';
import { findUnmatchedDisabled } from '../installed/unmatched-disabled.js';
import { settleAdvice } from '../patches/merge.js';
import { unusedPatches } from '../patches/patch-file.js';
import type { PlanAction } from '../plan/actions.js';
import { notify } from '../plan/actions.js';
import { changeLocallyDisabled } from '../plan/disabled.js';
import { chooseClients, Installer } from '../plan/installer.js';
import { fetchRecorded, fetchToRestore, unlessGone } from '../plan/locked-files.js';
import type { MergedItem } from '../plan/merge-edits.js';
import { mergeEdits, restorePatchFile } from '../plan/merge-edits.js';
import type { InProject, RecursiveOptions } from '../recursive.js';
import { inProjects } from '../recursive.js';

export interface InstallOptions extends ChangeOptions, RecursiveOptions, ConsentOptions<WaitingBaseRow> {
  /** Clients to install for, from now on. */
  readonly clients?: readonly string[];
  /** Replace edited copies too. `undo` brings them back. */
  readonly force?: boolean;
  /** Combine edits that the locked files lack: yours, a teammate's in a merge, or a changed patch's. */
  readonly merge?: boolean;
  /** True has git run `install` in this clone after each pull and switch of branches; false ends that. */
  readonly gitHooks?: boolean;
  /** Nobody asked for this run. What needs consent waits, unless the default branch has it or this clone has had it. */
  readonly unattended?: boolean;
}

export interface Restored extends Item, PulledChange, InProject {
  readonly status:
    | 'installed'
    | 'replaced'
    | 'removed'
    | 'unchanged'
    | 'merged'
    | 'conflict'
    | 'needs-review'
    | 'skipped-user-modified'
    | 'error';
  /** The next step, where there is one. */
  readonly message?: string;
  readonly error?: Failure;
}

export interface InstallResult extends Outcome {
  readonly results: readonly (Restored | BaseRow)[];
}

/** What is to become of one item. One that is left as it is and has nothing to report has no row. */
type PlannedRow = Planned<Omit<Restored, keyof Item> | undefined>;

interface Run {
  readonly installed: InstalledScope;
  readonly installer: Installer;
  readonly fetcher: Fetcher;
  readonly options: InstallOptions;
  readonly disputes: readonly Dispute[];
  /** The qualified names of the items that a change of bases has planned for. */
  readonly settled: ReadonlySet<string>;
  /** There was none, although this branch should have one. Its absence then unlocks nothing. */
  readonly lacksLockfile: boolean;
  /** Set for an unattended run. */
  readonly agreed?: AgreedVersions;
}

/** Makes the scope hold exactly what is locked, except where the user has edited it. */
export function install(options: InstallOptions = {}): Promise<InstallResult> {
  return withTypedErrors(async () => {
    const hooks = planGitHooks(Layout.of(options), options.gitHooks);
    const outcome = await inProjects(options, { results: [], changes: [], diagnostics: [] }, installScope);
    if (!options.dryRun) writeGitHooks(hooks);
    return {
      ...outcome,
      changes: [...outcome.changes, ...hooks.changes],
      diagnostics: [...outcome.diagnostics, ...hooks.diagnostics],
    };
  }, options.signal);
}

function installScope(options: InstallOptions): Promise<InstallResult> {
  let disputes: readonly Dispute[] = [];
  const ask = askingOnce<WaitingBaseRow>(
    (row) => row,
    async (row) => (await options.review?.(row)) ?? false,
  );
  return fetching(options, (fetcher) =>
    change(options, {
      label: 'install',
      onRetry: () => fetcher.startOver(),
      readLockfile(layout) {
        const merged = readMergedLockfile(layout, options.merge ?? false);
        disputes = merged.disputes;
        return merged.lockfile;
      },
      async plan(context): Promise<Planned<Pick<InstallResult, 'results'>>> {
        const agreed = options.unattended ? new AgreedVersions(context.installed) : undefined;
        if (!options.dryRun) agreed?.remember();
        const { rows, actions, rest, settled, accept } = await planBases(
          context,
          { ...options, ask },
          fetcher,
        );
        const results = rows.map(({ row: { diff, ...row } }) =>
          row.status === 'needs-review' ? { ...row, diff } : row,
        );
        if (agreed && results.some(({ status }) => status !== 'error'))
          return { result: { results: results.map(asUnattended) }, actions: [] };
        if (!rest) return { result: { results }, actions: [...actions, ...notify(...fetcher.diagnostics)] };
        const { installed } = rest;
        // Only bases need consent here, but a word that means nothing is still an error.
        const unknown = accept.filter((typed) => findItemsNamed(typed, installed).length === 0);
        findAccepted(unknown, [], installed.layout, () => undefined);
        const lacksLockfile = context.installed.lockfile === EMPTY_LOCKFILE && !isOnOtherBranches(installed);
        const installer = new Installer(rest, options.clients);
        const own = await planInstall({
          installed,
          installer,
          fetcher,
          options,
          disputes,
          settled,
          lacksLockfile,
          agreed,
        });
        return {
          result: { results: [...results, ...own.result.results] },
          actions: [...actions, ...own.actions],
        };
      },
    }),
  );
}

/** To pin, drop or mend a base changes the lockfile, and is for a person to do. */
function asUnattended({ widened, isNew, diff, ...row }: BaseRow): BaseRow {
  const message = 'The lockfile and "extends" disagree. If you trust this branch, run "skillkeep install".';
  return { ...row, status: 'held', message };
}

async function planInstall(run: Run): Promise<Planned<{ results: Restored[] }>> {
  const { installed, fetcher, options } = run;
  const { lockfile, layout } = installed;
  if (run.lacksLockfile && !lockfile.bases) {
    const message = 'There is no lockfile, so there is nothing to install.';
    const hint = `Start with ${layout.command('add <source>')}.`;
    const actions = notify({
      code: 'no-lockfile',
      severity: 'warning',
      message,
      path: layout.scope.lockfilePath,
      hint,
    });
    return { result: { results: [] }, actions };
  }
  // A newer lockfile may have entries that this skillkeep could not read, and those are not unlocked.
  const unlocked =
    lockfile.version > LOCKFILE_VERSION || run.lacksLockfile
      ? []
      : recordedItems(installed.state).filter(
          (item) => !installed.entry(item) && !installed.isOtherScopes(item),
        );
  const items = [...lockedItems(lockfile), ...unlocked].filter(
    (item) => !run.settled.has(qualifiedName(item)),
  );
  const rows = await Promise.all(
    items.map(async (item): Promise<PlannedRow & { item: Item }> => {
      try {
        const entry = installed.entry(item);
        return { item, ...(entry ? await restore(run, item, entry) : removeUnlocked(run, item)) };
      } catch (error) {
        return { item, result: { status: 'error', error: failureOf(error, options.signal) }, actions: [] };
      }
    }),
  );
  // A lockfile that has lost one side of a dispute must not be written.
  const unsettled = rows.find(
    ({ item, result }) =>
      result?.error && run.disputes.some((each) => typedName(each.item) === typedName(item)),
  )?.result?.error;
  if (unsettled) throw new SkillkeepError(unsettled.code, unsettled.message, unsettled.hint);
  const wasMerged = lockfile.diagnostics.some(({ code }) => code === 'lockfile-merged');
  return {
    result: { results: rows.flatMap(({ item, result }) => (result ? [{ ...item, ...result }] : [])) },
    actions: [
      ...chooseClients(installed, options.clients),
      ...rows.flatMap(({ actions }) => actions),
      ...listNewNames(installed),
      ...(wasMerged ? [{ type: 'rewrite-lockfile' } as const] : []),
      ...notify(
        ...fetcher.diagnostics,
        ...(run.disputes.length > 0 ? [] : unusedPatches(installed)),
        ...findUnmatchedDisabled(installed),
        ...findReplaced(installed),
        ...findIgnoredDisabling(installed),
      ),
    ],
  };
}

/** What is off for this checkout under a former name is listed under its new one too, which git must not see either. */
function listNewNames(installed: InstalledScope): PlanAction[] {
  const add = lockedItems(installed.lockfile).filter(
    (item) => installed.isDisabledLocally(item) && !installed.locallyDisabled.includes(typedName(item)),
  );
  return changeLocallyDisabled(installed, { add });
}

/** A lockfile that is missing because this branch has none, and not because someone deleted it. */
function isOnOtherBranches({ layout, state }: InstalledScope): boolean {
  if (layout.scope.name === 'user' || recordedItems(state).length === 0) return false;
  const ask = (...args: string[]): string | undefined =>
    layout.git.ask(dirname(layout.scope.lockfilePath), ...args, '--', LOCKFILE_NAME);
  return !ask('ls-tree', 'HEAD') && !!ask('rev-list', '--all', '--max-count=1');
}

async function restore(run: Run, item: Item, entry: LockEntry): Promise<PlannedRow> {
  const { installed, installer, fetcher, options } = run;
  const { layout } = installed;
  fetcher.checkAllowed(entry);
  let status = readStatus(installed, item);
  const dispute = run.disputes.find((each) => typedName(each.item) === typedName(item));
  const wantsMerge = dispute || (options.merge && !options.force);
  const merged = wantsMerge && (await mergeEdits(installed, item, entry, status, dispute, fetcher));
  const hold = (tree: Tree): PlannedRow | undefined => holdUnagreed(run, { item, entry, status, tree });
  if (merged) return holdUnagreed(run, { item, status, ...merged }) ?? planMerged(run, item, status, merged);

  const fetchLocked = (): ReturnType<typeof fetchToRestore> => fetchToRestore(layout, item, entry, fetcher);
  if (status.state === 'edited' && !installed.record(item)?.files) {
    // With no list of its files on record, a shipped one may have been taken for the user's own.
    const locked = await fetchLocked().catch(unlessGone);
    status = (locked && readIfExactly(installed, item, locked.tree)) ?? status;
  }
  if (
    status.state === 'edited' &&
    !options.force &&
    (hasBlankDefinition(item, status.copy) || layout.git.isTracked(status.copy.path))
  ) {
    const { tree } = await fetchLocked();
    const isNewHere = installed.record(item)?.hash !== hashTree(tree);
    const earlier = isNewHere ? await fetchRecorded(installed, item, entry, fetcher) : undefined;
    status = withDamageSeen(installed, item, status, tree, earlier ?? []);
  }
  const put = (tree: Tree | undefined): PlanAction[] =>
    installer.install({ item, entry, status, tree, whenTaken: options.force ? 'replace' : 'leave' });
  const review = (tree: Tree): PulledChange =>
    reviewPulled(installed, { item, entry, status, tree }, fetcher);
  if (hasEdits(status) && !options.force) {
    const message = adviceText(adviceOn(installed, item, status.state));
    // Git moves a committed copy, edits and all. A diverged one is still of the old version.
    const pulled = status.state === 'edited' && installed.record(item) && review(status.copy.tree);
    const actions = run.agreed?.has(item, entry) === false ? [] : put(undefined);
    return { result: { status: 'skipped-user-modified', message, ...pulled }, actions };
  }
  const patch = await restorePatchFile(
    layout,
    item,
    entry,
    status.state === 'locked' ? status.copy.tree : undefined,
    fetcher,
    options.force,
  );
  if (status.state === 'locked') {
    // Where signatures are required, even a copy that is in place has its source's checked.
    if (requiresSignatures(layout.settings)) await fetchLocked();
    return (
      hold(status.copy.tree) ?? {
        result: { status: 'unchanged', ...review(status.copy.tree) },
        actions: [...put(undefined), ...patch],
      }
    );
  }
  const locked = await fetchLocked();
  return (
    hold(locked.tree) ?? {
      result: { status: status.copy ? 'replaced' : 'installed', ...review(locked.tree) },
      actions: [...put(locked.tree), ...locked.actions, ...patch],
    }
  );
}

/** In an unattended run, the row of an item that has to wait for consent. */
function holdUnagreed({ installed, agreed, fetcher }: Run, pulled: Pulled): PlannedRow | undefined {
  const { item, entry } = pulled;
  const isTurnedOn = agreed?.turnsOn(item);
  if (!agreed || (!isTurnedOn && agreed.has(item, entry))) return undefined;
  const asked = reviewUnagreed(installed, pulled, isTurnedOn ? undefined : installed.record(item), fetcher);
  if (!asked.widened) return undefined;
  const { layout } = installed;
  const base = agreed.mergeBase?.slice(0, 12) ?? '<the default branch>';
  const [fault, read] = isTurnedOn
    ? ['The default branch disables it.', layout.command('show', item)]
    : ['This version is not on the default branch.', layout.command(`diff --base ${base}`)];
  const message = `${fault} Read it with ${read}, and agree with ${layout.command('install')}.`;
  return { result: { status: 'needs-review', message, ...asked }, actions: [] };
}

function planMerged(
  { installed, installer, fetcher }: Run,
  item: Item,
  status: InstallStatus,
  merged: MergedItem,
): PlannedRow {
  const { layout } = installed;
  const { entry, tree, conflicts, unrecorded } = merged;
  const actions = [
    ...installer.install({ item, entry, status, tree, whenTaken: 'leave' }, unrecorded),
    ...merged.actions,
  ];
  const pulled = reviewPulled(installed, { item, entry, status, tree }, fetcher);
  if (conflicts.length > 0)
    return {
      result: { status: 'conflict', message: settleAdvice(layout, item, conflicts), ...pulled },
      actions,
    };
  const message = isAsExpected(tree, expectedOf(entry))
    ? 'It has the changes of both sides. Stage the lockfile and the patch with "git add".'
    : `Record the result with ${layout.command('patch', item)}.`;
  return { result: { status: 'merged', message, ...pulled }, actions };
}

/** Removes what this checkout installed and a pulled lockfile no longer has. */
function removeUnlocked({ installed, installer }: Run, item: Item): PlannedRow {
  const { layout } = installed;
  const status = readStatus(installed, item);
  const { state, copy } = status;
  // A folder that git has just checked out is there on purpose.
  if (copy && layout.git.isTracked(copy.path))
    return { result: undefined, actions: [{ type: 'record', item, record: undefined }] };
  if (copy && (state !== 'stale' || privatePaths(copy).length > 0)) {
    const message = `${item.name} is no longer locked, but is edited or holds files of yours, so it stays.`;
    const hint = `To remove it, run ${layout.command('remove --force', item)}.`;
    return {
      result: undefined,
      actions: notify({ code: 'left-alone', severity: 'warning', message, path: copy.path, hint }),
    };
  }
  return { result: copy && { status: 'removed' }, actions: installer.uninstall(item, status, false) };
}

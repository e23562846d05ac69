import type { Diagnostic } from '../core/diagnostic.js';
import { hasCode, SkillkeepError, withTypedErrors } from '../core/errors.js';
import { uniqueBy } from '../core/lists.js';
import { entryAt, removeIfEmpty } from '../disk/files.js';
import { writeDurably } from '../disk/sync.js';
import type { Lockfile } from '../project/lockfile.js';
import { Scratch } from '../sources/scratch.js';
import type { NetworkOptions } from '../sources/source.js';
import { History } from './apply/history.js';
import { isMidChange, withScopeLock } from './apply/scope-lock.js';
import type { Step } from './apply/steps.js';
import { fingerprintAt } from './apply/steps.js';
import type { Workspace } from './apply/transaction.js';
import { applySteps } from './apply/transaction.js';
import { InstalledScope } from './installed/installed-scope.js';
import type { ScopeOptions } from './installed/layout.js';
import { Layout } from './installed/layout.js';
import type { LinkKind } from './installed/links.js';
import type { PlanAction, PlanContext } from './plan/actions.js';
import { notify } from './plan/actions.js';
import type { Plan } from './plan/plan.js';
import { makePlan } from './plan/plan.js';
import { storeTree } from './plan/tree-cache.js';
import { hideStandIns } from './stand-ins.js';

export interface ChangeOptions extends ScopeOptions, NetworkOptions {
  /** Work out the changes, and make none. */
  readonly dryRun?: boolean;
}

export interface FileChange {
  readonly action: 'create' | 'replace' | 'delete';
  readonly path: string;
  /** For a link, its target. */
  readonly link?: string;
}

/** What every function that changes something reports. */
export interface Outcome {
  readonly changes: readonly FileChange[];
  readonly diagnostics: readonly Diagnostic[];
}

/** What a command gives back: its own part of the result, and what is to be done. */
export interface Planned<Result> {
  readonly result: Result;
  readonly actions: readonly PlanAction[];
}

export interface ChangeRequest<Result> {
  /** Such as `add pdf`, for the history. */
  readonly label: string;
  /** It may fetch and ask, and writes nothing. It is called again if the scope changed meanwhile. */
  plan(context: PlanContext): Planned<Result> | Promise<Planned<Result>>;
  /** Called before each further `plan`. */
  onRetry?(): void;
  /** Stands in for the plain reading. */
  readLockfile?(layout: Layout): Lockfile;
}

type Attempt<Result> = { readonly result: Result; readonly plan: Plan } | { readonly error: unknown };

/** Each retry means that another process has finished its change, so this many is a crowd, or a fault. */
const MOST_ATTEMPTS = 200;

/**
 * The one way in which anything installed changes. The plan is made with no lock held. Then the scope is locked,
 * and if nobody has changed it meanwhile, the steps are applied together and kept for `undo`.
 */
export async function change<Result extends object>(
  options: ChangeOptions,
  command: ChangeRequest<Result>,
): Promise<Result & Outcome> {
  const outcome = await planAndApply(options, command);
  return options.dryRun
    ? outcome
    : { ...outcome, diagnostics: [...outcome.diagnostics, ...(await hideStandIns(options))] };
}

function planAndApply<Result extends object>(
  options: ChangeOptions,
  command: ChangeRequest<Result>,
): Promise<Result & Outcome> {
  return withTypedErrors(async () => {
    const notes: Diagnostic[] = [];
    let linkKind: LinkKind = 'symlink';
    for (let count = 0; count < MOST_ATTEMPTS; count++) {
      if (count > 0) command.onRetry?.();
      const layout = Layout.of(options);
      if (!options.dryRun && isMidChange(layout))
        await withScopeLock(layout, options, notes, () => undefined);
      const stamp = readScopeStamp(layout);
      const attempt = await attemptPlan(layout, linkKind, command);
      options.signal?.throwIfAborted();
      if (options.dryRun) return outcomeOf(attempt, notes);
      if ('plan' in attempt) storeTrees(layout, attempt.plan);
      const hasSteps = 'plan' in attempt && attempt.plan.steps.length > 0;
      if (!hasSteps && !isMidChange(layout) && readScopeStamp(layout) === stamp)
        return outcomeOf(attempt, notes);
      try {
        const outcome = await withScopeLock(layout, options, notes, (workspace, hasRolledBack) => {
          if (hasRolledBack || readScopeStamp(layout) !== stamp) return undefined;
          const done = outcomeOf(attempt, []);
          if ('plan' in attempt) applyPlan(workspace, attempt.plan, command.label);
          return { done };
        });
        if (outcome)
          return { ...outcome.done, diagnostics: withoutRepeats([...notes, ...outcome.done.diagnostics]) };
      } catch (error) {
        if (linkKind === 'none' || !hasCode(error, 'no-links')) throw error;
        linkKind = linkKind === 'symlink' ? 'junction' : 'none';
      }
    }
    throw new SkillkeepError(
      'busy',
      'Other processes keep changing the installed skills.',
      'Run the command again.',
    );
  }, options.signal);
}

/** For a command that installs nothing, and so plans from the scope alone. */
export function changeSettings<Result extends object>(
  options: ChangeOptions,
  label: string,
  plan: (installed: InstalledScope) => Planned<Result> | Promise<Planned<Result>>,
): Promise<Result & Outcome> {
  return change(options, { label, plan: ({ installed }) => plan(installed) });
}

/** A failure is kept too, since it may come from reading another process's change half done. */
async function attemptPlan<Result>(
  layout: Layout,
  linkKind: LinkKind,
  command: ChangeRequest<Result>,
): Promise<Attempt<Result>> {
  try {
    const installed = new InstalledScope(layout, command.readLockfile?.(layout));
    const { result, actions } = await command.plan({ installed, linkKind });
    return { result, plan: makePlan(installed, [...notify(...installed.lockfile.diagnostics), ...actions]) };
  } catch (error) {
    return { error };
  }
}

/** It differs after any change by skillkeep, and after a pull that brings another lockfile or other settings. */
function readScopeStamp(layout: Layout): string {
  const { scope, installStatePath } = layout;
  const records = [scope.lockfilePath, scope.settingsPath, installStatePath].map((path) =>
    fingerprintAt(path),
  );
  return [...records, new History(layout).latestId()].join();
}

function outcomeOf<Result>(attempt: Attempt<Result>, notes: readonly Diagnostic[]): Result & Outcome {
  if ('error' in attempt) throw attempt.error;
  const { result, plan } = attempt;
  return {
    ...result,
    changes: describeSteps(plan.steps),
    diagnostics: withoutRepeats([...notes, ...plan.diagnostics]),
  };
}

function withoutRepeats(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return uniqueBy(diagnostics, (each) => `${each.path}\0${each.line}\0${each.message}`);
}

function storeTrees({ places }: Layout, { cached }: Plan): void {
  const scratch = new Scratch(places.cacheDir);
  try {
    for (const { hash, tree } of cached) storeTree(scratch, hash, tree);
  } finally {
    scratch.close();
  }
}

function applyPlan(
  workspace: Workspace,
  { steps, pruned, premises, holdsUserWork }: Plan,
  label: string,
): void {
  const [first] = steps;
  if (steps.every(({ isBookkeeping }) => isBookkeeping)) {
    if (first?.content && 'bytes' in first.content) writeDurably(first.path, first.content.bytes);
    return;
  }
  const broken = premises.find((premise) => fingerprintAt(premise.path, premise) !== premise.fingerprint);
  if (broken) {
    const message = `${broken.path} changed while skillkeep was working, so nothing was done.`;
    throw new SkillkeepError('edited-since', message, 'Run the command again.');
  }
  applySteps(workspace, steps, { label, holdsUserWork });
  for (const folder of pruned) removeIfEmpty(folder);
}

/** `isReported` leaves out a folder that is moved in from the history. */
export function describeSteps(
  steps: readonly Step[],
  isReported: (path: string) => boolean = () => true,
): FileChange[] {
  return steps
    .filter(({ isBookkeeping }) => !isBookkeeping)
    .flatMap(({ path, content }): FileChange[] => {
      if (!content) return [{ action: 'delete', path }];
      const action = entryAt(path) ? 'replace' : 'create';
      if ('link' in content) return [{ action, path, link: content.link }];
      const vacated = 'moveFrom' in content && isReported(content.moveFrom) ? [content.moveFrom] : [];
      return [...vacated.map((from): FileChange => ({ action: 'delete', path: from })), { action, path }];
    });
}

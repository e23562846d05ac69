import { join, resolve } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import { SkillkeepError, withTypedErrors } from '../../core/errors.js';
import { isInside } from '../../core/paths.js';
import { entryAt, removeIfEmpty } from '../../disk/files.js';
import { reasonByName } from '../../items/roles.js';
import { requireStateDir } from '../../project/places.js';
import { History, type PastChange } from '../apply/history.js';
import { type ChangeRecord, displacedPath, newerRecord } from '../apply/record.js';
import { withScopeLock } from '../apply/scope-lock.js';
import type { Step } from '../apply/steps.js';
import { applySteps, closeUndone, unfinishedChanges } from '../apply/transaction.js';
import { type ChangeOptions, describeSteps, type Outcome } from '../change.js';
import { Layout } from '../installed/layout.js';
import { reverseSteps, takesOnlyCopy } from '../plan/reversal.js';
import { hideStandIns } from '../stand-ins.js';

export interface UndoOptions extends ChangeOptions {
  /** Leave what has changed since as it is, and undo the rest. */
  readonly partial?: boolean;
}

export interface UndoResult extends Outcome {
  /** The change that was reversed, such as `add pdf`, and when it had been made. */
  readonly undone: { readonly label: string; readonly at: string };
}

interface UndoPlan {
  readonly id: string;
  readonly record: ChangeRecord;
  readonly steps: readonly Step[];
  readonly isPartial: boolean;
  readonly result: UndoResult;
}

/** Reverses the last change in this checkout and scope. Called again, it steps further back. */
export function undo(options: UndoOptions = {}): Promise<UndoResult> {
  return withTypedErrors(async () => {
    const layout = Layout.of(options);
    requireStateDir(layout.places);
    const notes: Diagnostic[] = [];
    if (options.dryRun) return planUndo(layout, new History(layout), options).result;
    const result = await withScopeLock(layout, options, notes, (workspace) => {
      if (unfinishedChanges(workspace.workDir).length > 0) {
        const hint = `Make sure that ${layout.places.stateDir} can be written and has room.`;
        throw new SkillkeepError(
          'history-unsaved',
          'The last change could not be saved to the history.',
          hint,
        );
      }
      const history = workspace.openHistory();
      if (history.latestId() !== undefined) history.claim();
      const { id, record, steps, isPartial, result } = planUndo(layout, history, options);
      if (steps.length > 0) {
        const holdsUserWork = takesOnlyCopy(layout, steps);
        applySteps(workspace, steps, { label: `undo ${record.label}`, undoes: id, isPartial, holdsUserWork });
      } else closeUndone(workspace, history, id, isPartial);
      for (const folder of record.folders.toReversed()) removeIfEmpty(resolve(workspace.root, folder));
      return result;
    });
    return { ...result, diagnostics: [...notes, ...result.diagnostics, ...(await hideStandIns(options))] };
  }, options.signal);
}

function planUndo(layout: Layout, history: History, { partial, dryRun }: UndoOptions): UndoPlan {
  const [past] = history.newestFirst();
  if (!past) {
    const { name, isHostFolder } = layout.scope;
    const other = name === 'user' || isHostFolder ? '' : '; add -g to undo one to your own skills';
    throw new SkillkeepError(
      'nothing-to-undo',
      'There is nothing to undo.',
      `Only changes made in this checkout are kept${other}.`,
    );
  }
  const { id, dir, record } = past;
  if (record === 'newer') throw newerRecord(dir);
  if (record === 'damaged' || isMissingFiles(dir, record)) {
    // The user asked for this change, so the one before it waits for another command.
    throw new SkillkeepError(
      'damaged-history',
      `The last change cannot be undone, because its record is damaged. What it displaced is kept in ${dryRun ? dir : history.setAside(id)}.`,
      `Run ${layout.command('undo')}${dryRun ? ' twice' : ' again'} for the change before it.`,
    );
  }
  const { label, at } = record;
  const reversals = reverseSteps(layout, dir, record);
  const edited = record.steps.filter((_, index) => !reversals[index]).map(({ path }) => path);
  if (edited.length > 0 && !partial) {
    const message = `"${label}" was not undone, because ${edited.join(', ')} changed since.`;
    const hint = [
      `Take those edits back first, or leave them and undo the rest with ${layout.command('undo --partial')}.`,
      `What it displaced is in ${dir}.`,
      ...[...history.newestFirst()].flatMap((change) => describeUserWork(layout, change)),
    ];
    throw new SkillkeepError('edited-since', message, hint.join(' '));
  }
  const steps = reversals.flatMap((some) => some ?? []);
  const changes = describeSteps(steps, (path) => !isInside(dir, path));
  const diagnostics = [...edited.map((path) => leftAlone(layout, path)), ...steps.flatMap(droppedPackages)];
  return {
    id,
    record,
    steps,
    isPartial: edited.length > 0,
    result: { undone: { label, at }, changes, diagnostics },
  };
}

function isMissingFiles(dir: string, { steps }: ChangeRecord): boolean {
  return steps.some(({ existed }, index) => existed && !entryAt(displacedPath(dir, index)));
}

/** A sentence for each file or folder of the user's that a change holds. */
function describeUserWork({ scope }: Layout, { dir, record }: PastChange): string[] {
  if (typeof record !== 'object') return [`A change that cannot be read is in ${dir}.`];
  return (record.holdsUserWork ? record.steps : []).flatMap(({ path, isBookkeeping }, index) => {
    const kept = displacedPath(dir, index);
    const isOurs = isBookkeeping || resolve(scope.root, path) === scope.lockfilePath;
    const isWork = !isOurs && entryAt(kept)?.isSymbolicLink() === false;
    return isWork ? [`Your ${path} from before "${record.label}" is in ${kept}.`] : [];
  });
}

function leftAlone(layout: Layout, path: string): Diagnostic {
  return {
    code: 'left-alone',
    severity: 'warning',
    message: 'It has changed since, so it stays as it is.',
    path: resolve(layout.scope.root, path),
    hint: `When you are done, run ${layout.command('check')}.`,
  };
}

function droppedPackages({ path, leftovers }: Step): Diagnostic[] {
  const packages = leftovers?.dropped.filter((dropped) => reasonByName(dropped, true) !== 'cache') ?? [];
  const message = 'These installed packages go with the skill.';
  return packages.map((dropped) => ({
    code: 'packages-removed',
    severity: 'info',
    message,
    path: join(path, dropped),
  }));
}

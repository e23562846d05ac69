import { SkillkeepError } from '../../core/errors.js';
import { privatePaths } from '../../items/item-folder.js';
import type { Item } from '../../items/kinds.js';
import { qualifiedName } from '../../items/names.js';
import { refuseInherited } from '../bases/drift.js';
import { type ChangeOptions, change, type Outcome } from '../change.js';
import { selectBySource } from '../installed/by-source.js';
import type { InstalledItem, InstalledScope } from '../installed/installed-scope.js';
import { findStillNeeded } from '../installed/needs.js';
import { isOwnSource } from '../installed/own-source.js';
import { hasEdits, type InstallStatus, readSecondCopy, readStatus } from '../installed/status.js';
import { notify } from '../plan/actions.js';
import { changeDisabled, changeLocallyDisabled } from '../plan/disabled.js';
import { Installer } from '../plan/installer.js';
import { dropKeptCopy } from './update/keep.js';

export interface RemoveOptions extends ChangeOptions {
  /** Remove what is edited or hand-written too. `undo` brings it back. */
  readonly force?: boolean;
  /** Remove all that is locked from this source, besides the named. */
  readonly source?: string;
}

export interface RemoveResult extends Outcome {
  readonly results: readonly (Item & { readonly status: 'removed'; readonly dir: string })[];
}

/** Uninstalls and unlocks all of the named, or none. */
export function remove(names: readonly string[], options: RemoveOptions = {}): Promise<RemoveResult> {
  return change(options, {
    label: ['remove', ...names, ...(options.source === undefined ? [] : ['--source'])].join(' '),
    plan(context) {
      const { installed } = context;
      const { force = false, source } = options;
      const installer = new Installer(context);
      const typed = [
        ...names,
        ...(source === undefined ? [] : selectBySource(installed, source).map(qualifiedName)),
      ];
      const items = typed.length > 0 ? installed.select(typed) : [];
      for (const item of items) refuseInherited(installed, item);
      const actions = items.flatMap((item) => [
        ...installer.uninstall(item, readRemovable(installed, item, force), force),
        ...dropKeptCopy(installed, item),
      ]);
      actions.push(
        ...changeDisabled(installed, { drop: items }),
        ...changeLocallyDisabled(installed, { drop: items }),
      );
      const results = items.map((item) => ({
        kind: item.kind,
        name: item.name,
        status: 'removed' as const,
        dir: installed.pathOf(item),
      }));
      return { result: { results }, actions: [...actions, ...notify(...findStillNeeded(installed, items))] };
    },
  });
}

/** Throws for what holds the user's work. With `force`, an item need not even be readable. */
function readRemovable(
  installed: InstalledScope,
  item: InstalledItem,
  force: boolean,
): InstallStatus | undefined {
  try {
    const status = readStatus(installed, item);
    const reason = force ? undefined : ownWork(installed, item, status);
    if (!reason) return status;
    const hint = `Remove it with --force; ${installed.layout.command('undo')} brings it back.`;
    throw new SkillkeepError('holds-your-work', `"${item.name}" ${reason}, so it was not removed.`, hint);
  } catch (error) {
    if (force) return undefined;
    throw error;
  }
}

function ownWork(installed: InstalledScope, item: InstalledItem, status: InstallStatus): string | undefined {
  const { state, copy } = status;
  const entry = installed.entry(item);
  const second = readSecondCopy(installed, item, copy);
  if (second && (!second.isRedundant || privatePaths(second.copy).length > 0))
    return `has files of yours at ${second.copy.path}`;
  if (entry && isOwnSource(installed.layout, item, entry, [])) return 'is its own source';
  if (state === 'unlocked') return 'was not installed by skillkeep';
  if (hasEdits(status) || entry?.patch_digest) return 'has your edits';
  const [file] = copy && entry?.source_type !== 'link' ? privatePaths(copy) : [];
  return file && `holds your ${file}`;
}

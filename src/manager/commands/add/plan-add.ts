import { SkillkeepError } from '../../../core/errors.js';
import type { Tree } from '../../../disk/tree.js';
import { canonicalJson } from '../../../format/json.js';
import type { Skill } from '../../../format/skill.js';
import { type Definition, pluginOf, readDefinition, requireDefinition } from '../../../items/definition.js';
import type { Item } from '../../../items/kinds.js';
import { isFolderKind } from '../../../items/kinds.js';
import { installName } from '../../../items/names.js';
import type { Plugin } from '../../../items/plugin.js';
import { describeContents, withEntry } from '../../../items/plugin.js';
import type { LockEntry, Origin } from '../../../project/lock-entry.js';
import type { Footprint } from '../../../review/footprint.js';
import { treeFootprint } from '../../../review/tree-footprint.js';
import { checkAllowed, sourceAddress } from '../../../sources/allowed.js';
import { refuseInherited } from '../../bases/drift.js';
import type { Planned } from '../../change.js';
import { AlreadyInstalledError, forceHint } from '../../errors.js';
import type { InstalledScope } from '../../installed/installed-scope.js';
import { isOwnSource } from '../../installed/own-source.js';
import type { InstallStatus } from '../../installed/status.js';
import { hasEdits, readIfExactly, readStatus } from '../../installed/status.js';
import { notify } from '../../plan/actions.js';
import { noteDisabled } from '../../plan/disabled.js';
import type { Installer } from '../../plan/installer.js';
import { prepare, shipsSameFiles } from '../../plan/prepare.js';
import { requireBaseRules } from '../../plan/renamed-rules.js';
import type { FetchedItem } from './with-needs.js';

export interface AddChoices {
  /** Install one skill under this name. */
  readonly as?: string;
  /** Clients to install for, from now on. Default: those in the settings, or else those detected. */
  readonly clients?: readonly string[];
  /** Give clients copies instead of links. */
  readonly copy?: boolean;
  /** Replace what is in the way. `undo` brings it back. */
  readonly force?: boolean;
  /** Write a subagent even for a client that cannot keep its restrictions. */
  readonly acceptLoss?: boolean;
}

export interface Added extends Item {
  readonly status: 'installed' | 'replaced' | 'unchanged' | 'needs-review';
  readonly dir: string;
  readonly lock: LockEntry;
  readonly footprint: Footprint;
  /** A skill's SKILL.md as it is installed, parsed. */
  readonly skill?: Skill;
  /** What a plugin holds, such as `3 skills`. */
  readonly contents?: readonly string[];
}

export interface PlannedAdd extends Planned<Added> {
  /** The files that it is to have. */
  readonly tree: Tree;
  readonly plugin?: Plugin;
}

/** Plans one item. It throws if something is in the way and `force` is not set. */
export function planAdd(
  installed: InstalledScope,
  installer: Installer,
  { sourceItem, upstream, needs }: FetchedItem,
  options: AddChoices,
): PlannedAdd {
  const { origin } = sourceItem;
  // The settings may have changed since the fetch.
  checkAllowed(origin, installed.layout.scope.root, installed.layout.settings);
  const item = { kind: sourceItem.kind, name: installName(options.as ?? sourceItem.name) };
  const previous = installed.entry(item);
  const choices = {
    renamed_from: item.name === sourceItem.name ? undefined : sourceItem.name,
    copy: options.copy ?? previous?.copy,
    // Only a subagent is converted for a client, and so can lose a restriction.
    accept_loss: item.kind !== 'skill' && (options.acceptLoss || previous?.accept_loss),
    declared: sourceItem.declared,
  };
  if (item.kind === 'plugin' && choices.renamed_from) {
    const message = "A plugin's parts call each other by its name, so it cannot be given another.";
    throw new SkillkeepError('cannot-rename', message, 'Leave out --as.');
  }
  if (
    origin.source_type === 'link' &&
    (choices.renamed_from || sourceItem.snapshot.isSingleFile || !isFolderKind(item.kind))
  ) {
    throw new SkillkeepError(
      'usage',
      "--link takes a skill's folder, under its own name.",
      'Leave out --link.',
    );
  }
  if (isOwnSource(installed.layout, item, origin, installer.clients)) {
    const message = `"${item.name}" is where it would be installed, so it would become its own source.`;
    const hint =
      'Clients load it from there as it is. To lock it, move it to a folder of its own, such as skills/, and add that with --link.';
    throw new SkillkeepError('invalid-source', message, hint);
  }
  if (choices.renamed_from && choices.renamed_from !== previous?.renamed_from)
    requireBaseRules(installed.layout.settings, { ...item, name: choices.renamed_from }, item);
  const predecessor = previous && isSameSource(previous, origin) ? previous : undefined;
  const {
    entry: fresh,
    result,
    actions,
  } = prepare(installed, { item, origin, upstream, choices, predecessor, needs });
  const there = readIfAlreadyThere(installed, item, fresh, result);
  const status = there ?? readStatus(installed, item);
  if (!there && !options.force) refuseToReplace(installed, item, fresh, status);

  // The same files at a later commit are no reason to touch the lockfile.
  const isSame = there && previous && previous.ref === fresh.ref && previous.trust === fresh.trust;
  const entry = isSame ? { ...previous, copy: fresh.copy, accept_loss: fresh.accept_loss } : fresh;
  // Of a plugin, only the manifest has been read so far.
  const definition =
    item.kind === 'plugin'
      ? requireDefinition(item.kind, withEntry(result, entry), item.name)
      : sourceItem.definition;
  const plugin = pluginOf(definition);
  const whenTaken = options.force ? 'replace' : 'refuse';
  return {
    tree: withEntry(result, entry),
    plugin,
    result: {
      ...item,
      status: there && previous ? 'unchanged' : status.copy && !there ? 'replaced' : 'installed',
      dir: installed.layout.itemPath(item, installed.isDisabled(item)),
      lock: entry,
      footprint: treeFootprint(item.kind, definition, withEntry(result, entry)),
      skill: item.kind === 'skill' ? asInstalled(definition, item, result) : undefined,
      contents: plugin && describeContents(plugin),
    },
    actions: [
      ...installer.install({
        item,
        entry,
        status,
        tree: there ? undefined : result,
        whenTaken,
        needsEveryClient: true,
      }),
      ...actions,
      ...notify(...(plugin?.diagnostics ?? [])),
      ...noteDisabled(installed, item),
    ],
  };
}

/** A skill's SKILL.md reads as it did in its source, unless it goes by another name here. */
function asInstalled(inSource: Definition | undefined, { kind, name }: Item, tree: Tree): Skill | undefined {
  const definition = inSource?.name === name ? inSource : readDefinition(kind, tree, name, name).definition;
  return definition as Skill | undefined;
}

function isSameSource(a: Origin, b: Origin): boolean {
  return (
    sourceAddress(a) === sourceAddress(b) &&
    a.path === b.path &&
    (a.source_type === 'link') === (b.source_type === 'link')
  );
}

/** The copy's status if the very files are installed already, from this source or by hand. */
function readIfAlreadyThere(
  installed: InstalledScope,
  item: Item,
  fresh: LockEntry,
  result: Tree,
): InstallStatus | undefined {
  const previous = installed.entry(item);
  if (
    previous &&
    (!isSameSource(previous, fresh) ||
      previous.patch_digest ||
      canonicalJson(previous.declared) !== canonicalJson(fresh.declared))
  )
    return undefined;
  if (fresh.source_type === 'link') {
    const status = previous && readStatus(installed, item);
    return status?.copy?.isLink ? status : undefined;
  }
  return previous && !shipsSameFiles(previous, fresh) ? undefined : readIfExactly(installed, item, result);
}

function refuseToReplace(
  installed: InstalledScope,
  item: Item,
  fresh: LockEntry,
  status: InstallStatus,
): void {
  const previous = installed.entry(item);
  const isSame = previous !== undefined && isSameSource(previous, fresh);
  const isVacant = status.state === 'absent' || (status.state === 'stale' && status.copy.tree.length === 0);
  if (isVacant && (!previous || (isSame && !previous.patch_digest && shipsSameFiles(previous, fresh)))) {
    return;
  }
  refuseInherited(installed, item);
  const edits = hasEdits(status) || previous?.patch_digest ? ', with your edits' : '';
  const how = previous
    ? `from ${previous.source}${previous.path ? ` at ${previous.path}` : ''}${edits}`
    : 'and is not in the lockfile';
  const ref = fresh.ref && fresh.ref !== previous?.ref ? ['--ref', fresh.ref] : [];
  const other = isSame
    ? `run ${installed.layout.command('update', item, ...ref)}`
    : item.kind === 'plugin'
      ? `run ${installed.layout.command('remove', item)} first`
      : 'choose another name with --as';
  throw new AlreadyInstalledError(
    item.name,
    installed.pathOf(item),
    `"${item.name}" is already installed, ${how}.`,
    `${forceHint(installed.layout)}, or ${other}.`,
  );
}

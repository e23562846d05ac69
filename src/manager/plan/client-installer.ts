import { dirname } from 'node:path';
import { diagnosticFromError } from '../../core/diagnostic.js';
import { portableRelative } from '../../disk/paths.js';
import type { Tree } from '../../disk/tree.js';
import { digestOf } from '../../disk/tree.js';
import { privatePaths } from '../../items/item-folder.js';
import type { Item } from '../../items/kinds.js';
import { isFolderKind } from '../../items/kinds.js';
import type { Delivery, EntryOutput } from '../../plugins/delivery.js';
import { describeDelivery, MARKER_FILE } from '../../plugins/delivery.js';
import type { InstallRecord } from '../../project/install-state.js';
import { ABSENT, fingerprintOf } from '../apply/steps.js';
import { inTheWay } from '../errors.js';
import type { InstalledScope } from '../installed/installed-scope.js';
import type { ClientPlace, Occupant, Placement, Placements } from '../installed/placements.js';
import { wantsCopies } from '../installed/placements.js';
import type { InstallStatus } from '../installed/status.js';
import { hasEdits } from '../installed/status.js';
import type { Installation, PlanAction } from './actions.js';
import { keepExactBytes, noteReplaced, notify } from './actions.js';
import { planEntries } from './entry-installer.js';
import { isTrackedItself, keepLinksOut } from './junction-rule.js';
import { sortLeftovers, withoutSuccessor } from './leftovers.js';

interface Given {
  readonly actions: PlanAction[];
  readonly placed: InstallRecord['placed'];
}

/** Plans the links, copies and native files through which clients see an item. */
export class ClientInstaller {
  readonly placements: Placements;
  readonly #installed: InstalledScope;

  constructor(installed: InstalledScope, placements: Placements) {
    this.#installed = installed;
    this.placements = placements;
  }

  /** `placed` has the fingerprints to record. A relative link needs none: its target shows that it is ours. */
  give(installation: Installation): Given {
    const { item, entry, status, tree = status.copy?.tree ?? [], needsEveryClient } = installation;
    const isPlugin = item.kind === 'plugin';
    // Edits reach the generated files once they are recorded, and not by an `install` that says it skips them.
    if (
      isPlugin &&
      !installation.tree &&
      hasEdits(status) &&
      !installation.isPatched &&
      this.placements.present(item).length > 0
    )
      return { actions: [], placed: this.#installed.record(item)?.placed };
    const placed = isPlugin ? {} : { ...this.#installed.record(item)?.placed };
    const wanted = this.placements.wanted(item, entry, tree);
    const actions = wanted.flatMap((placement) => {
      if (placement.refusal && needsEveryClient) throw placement.refusal;
      const { actions, isGiven } = this.#place(installation, placement, tree);
      const { client, path, content } = placement;
      const slot = isPlugin ? portableRelative(this.#installed.layout.scope.root, path) : client;
      if (isGiven && 'link' in content && !content.isJunction) delete placed[slot];
      else if (isGiven) placed[slot] = fingerprintOf(content);
      return actions;
    });
    const rest =
      isPlugin && tree.length > 0 ? this.#completePlugin(installation, tree, wanted, actions) : undefined;
    const all = { ...placed, ...rest?.placed };
    return {
      actions: [...actions, ...(rest?.actions ?? [])],
      placed: Object.keys(all).length > 0 ? all : undefined,
    };
  }

  /** Takes an item away from every client. */
  withdraw(item: Item, status: InstallStatus | undefined, force: boolean): PlanAction[] {
    const entries =
      item.kind === 'plugin' ? this.#planEntries(item, status, [], force ? 'replace' : 'leave').actions : [];
    const holders = item.kind === 'plugin' ? this.placements.plugins.findHolders(item.name) : [];
    return [
      ...holders.map((path): PlanAction => ({ type: 'prune', path })),
      ...this.placements.present(item).flatMap((place) => this.#takeAway(item, place, status, force)),
      ...entries,
    ];
  }

  #takeAway(item: Item, place: ClientPlace, status: InstallStatus | undefined, force: boolean): PlanAction[] {
    const { client, path } = place;
    const wasGiven =
      item.kind === 'plugin' ||
      this.#installed.entry(item)?.copy ||
      this.#installed.record(item)?.placed?.[client] !== undefined;
    // A folder with the same files may be another tool's, while a client's own form of a subagent is ours.
    const pristine = wasGiven || !isFolderKind(item.kind) ? pristineTree(status) : undefined;
    const there = this.placements.occupant(item, place, {
      entry: this.#installed.entry(item),
      tree: pristine,
    });
    const isOurs =
      this.placements.isOurs(item, place, there, pristine) &&
      !(there.folder && privatePaths(there.folder).length > 0);
    if (isOurs || (force && wasGiven)) {
      return [
        { type: 'put', path, leftovers: there.folder && withoutSuccessor(path, there.folder.unshipped) },
        ...(isOurs || item.kind !== 'plugin' ? [] : noteReplaced(this.#installed.layout, path)),
      ];
    }
    return noteLeft(
      path,
      `It is not an unedited copy of ${item.name}, so it stays, and ${client} still sees it.`,
    );
  }

  /** What follows the placing of a plugin's files: the removal of outdated ones, its entries, and what to tell the user. */
  #completePlugin(
    { item, entry, status, whenTaken }: Installation,
    tree: Tree,
    wanted: readonly Placement[],
    placing: readonly PlanAction[],
  ): Given {
    const { plugins, clients } = this.placements;
    const version = { name: item.name, tree, choices: entry };
    const deliveries = [...new Set([...plugins.findClients(item.name), ...clients])].map((client) => ({
      client,
      ...plugins.deliver(version, client),
    }));
    const wantedPaths = new Set(wanted.map(({ path }) => path));
    const outdated = plugins.findFiles(item.name).filter(({ path }) => !wantedPaths.has(path));
    const { actions, placed } = this.#planEntries(
      item,
      status,
      deliveries.flatMap(({ entries }) => entries),
      whenTaken,
    );
    const put = new Set(placing.flatMap((action) => (action.type === 'put' ? action.path : [])));
    const isNewTo = ({ files }: Delivery): boolean =>
      entry?.hash !== this.#installed.entry(item)?.hash || files.some(({ path }) => put.has(path));
    return {
      placed,
      actions: [
        ...outdated.flatMap((place) => this.#takeAway(item, place, status, whenTaken === 'replace')),
        ...actions,
        ...notify(
          ...deliveries
            .filter(isNewTo)
            .flatMap((delivery) => describeDelivery(item.name, delivery.client, delivery)),
        ),
      ],
    };
  }

  #planEntries(
    item: Item,
    status: InstallStatus | undefined,
    wanted: readonly EntryOutput[],
    whenTaken: Installation['whenTaken'],
  ): Given {
    const { plugins } = this.placements;
    const [present, tree] = [plugins.findEntries(item.name), pristineTree(status)];
    const version = tree?.length
      ? { name: item.name, tree, choices: this.#installed.entry(item) }
      : undefined;
    const served = [...new Set(present.map(({ client }) => client))];
    const pristine = version ? served.flatMap((client) => plugins.deliver(version, client).entries) : [];
    return planEntries(this.#installed, { item, wanted, present, pristine, whenTaken });
  }

  #place(
    { item, entry, status, whenTaken }: Installation,
    placement: Placement,
    tree: Tree,
  ): { actions: PlanAction[]; isGiven: boolean } {
    const { layout } = this.#installed;
    const { client, path, content, notes = [], refusal } = placement;
    const pristine = pristineTree(status);
    const there = this.placements.occupant(
      item,
      placement,
      { entry, tree },
      { entry: this.#installed.entry(item), tree: pristine },
    );
    if (there.fingerprint === fingerprintOf(content) && !refusal) return { actions: [], isGiven: true };
    if ('link' in content && !this.placements.canLink)
      return { actions: noteNoLinks(placement), isGiven: false };
    const unshipped = there.folder?.unshipped ?? [];
    const { leftovers, clashes } =
      'tree' in content
        ? sortLeftovers(
            path,
            unshipped,
            path,
            content.tree.map((file) => file.path),
          )
        : { leftovers: withoutSuccessor(path, unshipped), clashes: [] };
    const isFree =
      there.fingerprint === ABSENT ||
      (clashes.length === 0 &&
        (holdsOnly(there) || this.placements.isOurs(item, placement, there, pristine)));
    if (!isFree && whenTaken === 'refuse') throw inTheWay(layout, item, path, true);
    if (!isFree && whenTaken === 'leave') {
      return {
        actions: noteLeft(
          path,
          `It is yours or edited, so ${client} sees it instead of the locked ${item.name}.`,
        ),
        isGiven: false,
      };
    }
    const actions = isFree ? [] : noteReplaced(layout, path);
    if (refusal) {
      const hint = `${client} goes without it, unless you add it again with --accept-loss.`;
      actions.push(
        { type: 'put', path },
        ...notify({ ...diagnosticFromError(refusal, '', 'warning'), hint }),
      );
    } else {
      actions.push({ type: 'put', path, content, leftovers: there.folder && leftovers }, ...notify(...notes));
      // A copy that stands in for a committed link is hidden from git, and so needs no rule.
      const standsIn =
        'tree' in content &&
        !content.tree.some((file) => file.path === MARKER_FILE) &&
        !wantsCopies(entry) &&
        isTrackedItself(layout, path);
      if ('link' in content) actions.push(...keepLinksOut(layout, path, content));
      else if (!standsIn) actions.push(...keepExactBytes(layout, placement.sharedFolder ?? dirname(path)));
    }
    return { actions, isGiven: !refusal };
  }
}

/** Whether each file of a client's folder is one that a version of the item has. */
function holdsOnly({ folder, trees = [] }: Occupant): boolean {
  const known = new Set(trees.flat().map((file) => file.path + digestOf(file)));
  return folder?.tree.every((file) => known.has(file.path + digestOf(file))) ?? false;
}

function pristineTree(status: InstallStatus | undefined): Tree | undefined {
  return status && ['locked', 'stale', 'damaged'].includes(status.state) ? status.copy?.tree : undefined;
}

/** A copy can stand in for one skill, but not for a link to the folder of them all. */
function noteNoLinks({ client, path }: Placement): PlanAction[] {
  const message = `It is a link to all the skills, and this disk has no links, so ${client} sees none.`;
  const hint = 'Move the project to a disk that has links, or delete that file to get copies.';
  return notify({ code: 'no-links', severity: 'warning', message, path, hint });
}

function noteLeft(path: string, message: string): PlanAction[] {
  return notify({ code: 'left-alone', severity: 'warning', message, path });
}

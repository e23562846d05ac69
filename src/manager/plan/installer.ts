import { basename, dirname, join } from 'node:path';
import { clientsNamed } from '../../clients/detect.js';
import type { ClientId } from '../../clients/names.js';
import { privatePaths, withFolders } from '../../items/item-folder.js';
import type { InstallRecord } from '../../project/install-state.js';
import { refuseInherited } from '../bases/drift.js';
import { otherScopes } from '../errors.js';
import { expectedOf } from '../installed/copy.js';
import type { InstalledItem, InstalledScope } from '../installed/installed-scope.js';
import type { Layout } from '../installed/layout.js';
import type { LinkKind } from '../installed/links.js';
import { Placements } from '../installed/placements.js';
import type { InstallStatus } from '../installed/status.js';
import { readSecondCopy } from '../installed/status.js';
import { dropPatch } from '../patches/patch-file.js';
import type { Installation, PlanAction, PlanContext } from './actions.js';
import { DISPLACES_USER_WORK, keepExactBytes } from './actions.js';
import { ClientInstaller } from './client-installer.js';
import { keepIgnoredWhenDisabled, keepPrivateFilesIgnored } from './keep-ignored.js';
import { withoutSuccessor } from './leftovers.js';
import { putItem, relyOnCopy } from './put-item.js';

/** Turns the state that an item should have into actions. Every command that installs or removes uses it. */
export class Installer {
  readonly #installed: InstalledScope;
  readonly #layout: Layout;
  readonly #clients: ClientInstaller;
  readonly #linkKind: LinkKind;

  /** `named` are clients to install for from now on, besides those in the settings. */
  constructor({ installed, linkKind }: PlanContext, named: readonly string[] = []) {
    installed.layout.requireClients(named);
    const clients =
      named.length > 0 ? clientsNamed([...(installed.chosenClients ?? []), ...named]) : installed.clients;
    this.#installed = installed;
    this.#layout = installed.layout;
    this.#clients = new ClientInstaller(installed, new Placements(installed, clients, linkKind));
    this.#linkKind = linkKind;
  }

  get clients(): readonly ClientId[] {
    return this.#clients.placements.clients;
  }

  /** `unrecorded` are files of the tree that the user added, and that no patch has held. */
  install(installation: Installation, unrecorded: readonly string[] = []): PlanAction[] {
    const { item, entry, status, tree, isDisabled = this.#installed.isDisabled(item) } = installation;
    this.#layout.requireKind(item);
    if (entry !== this.#installed.entry(item)) refuseInherited(this.#installed, item);
    const path = this.#layout.itemPath(item, isDisabled);
    const isPut = tree !== undefined || (status.copy !== undefined && status.copy.path !== path);
    const mayExposeFiles = !isDisabled && (isPut || installation.isPatched);
    const isRestored = status.state === 'absent' || !isPut;
    if (this.#installed.isOtherScopes(item) && !(isRestored && entry === this.#installed.entry(item)))
      throw otherScopes(this.#layout, item);
    const own = putItem({ installed: this.#installed, linkKind: this.#linkKind }, installation, path);
    const forClients = isDisabled
      ? { actions: this.#clients.withdraw(item, status, false), placed: this.#installed.record(item)?.placed }
      : this.#clients.give(installation);
    return [
      ...(isPut && isDisabled ? keepIgnoredWhenDisabled(this.#layout, installation) : []),
      ...(mayExposeFiles ? keepPrivateFilesIgnored(this.#layout, installation) : []),
      ...(isPut ? keepExactBytes(this.#layout, dirname(path)) : []),
      ...own,
      ...forClients.actions,
      { type: 'record', item, record: this.#recordOf(installation, forClients.placed, unrecorded) },
      { type: 'lock', item, entry },
    ];
  }

  /** `status` is absent for an item that cannot be read, which only `force` removes. */
  uninstall(item: InstalledItem, status: InstallStatus | undefined, force: boolean): PlanAction[] {
    this.#layout.requireKind(item);
    if (!item.strayPath) refuseInherited(this.#installed, item);
    if (this.#installed.isOtherScopes(item)) {
      if (!this.#installed.entry(item)) throw otherScopes(this.#layout, item);
      return [{ type: 'lock', item, entry: undefined }];
    }
    const copy = status?.copy;
    const where = this.#installed.pathOf(item);
    const path = join(this.#layout.resolve(dirname(where)), basename(where));
    // What `force` removes, `undo` brings back whole.
    const leftovers =
      copy && !copy.isLink
        ? withoutSuccessor(path, copy.unshipped, force ? ['cache'] : undefined)
        : undefined;
    const removal: PlanAction[] = [
      ...relyOnCopy(copy),
      { type: 'put', path, leftovers },
      ...(force || (copy && privatePaths(copy).length > 0) ? [DISPLACES_USER_WORK] : []),
    ];
    if (item.strayPath) return removal;
    const second = readSecondCopy(this.#installed, item, copy)?.copy;
    if (second) removal.push({ type: 'put', path: second.path }, DISPLACES_USER_WORK);
    return [
      ...this.#clients.withdraw(item, status, force),
      ...removal,
      ...dropPatch(this.#installed, item),
      { type: 'record', item, record: undefined },
      { type: 'lock', item, entry: undefined },
    ];
  }

  /** A stale, diverged or damaged copy that stays in place keeps its old record, since it is still of that version. */
  #recordOf(
    { item, entry, status, tree }: Installation,
    placed: InstallRecord['placed'],
    unrecorded: readonly string[],
  ): InstallRecord | undefined {
    const { state, copy } = status;
    const earlier = this.#installed.record(item);
    // A private file that is away for now, as in a stash, is still private when it comes back.
    const shipped = withFolders((tree ?? copy?.tree ?? []).map(({ path }) => path));
    const away = earlier?.private?.filter((path) => !shipped.has(path)) ?? [];
    const own = [...new Set([...away, ...(copy && !copy.isLink ? privatePaths(copy) : [])])];
    const now = { placed, private: own.length > 0 ? own : undefined };
    if (!entry || (!tree && (state === 'stale' || state === 'diverged' || state === 'damaged')))
      return earlier && { ...earlier, ...now };
    const expected = expectedOf(entry);
    const exact =
      entry.source_type === 'link' ? undefined : (tree ?? (state === 'locked' ? copy.tree : undefined));
    const files =
      exact
        ?.map(({ path }) => path)
        .filter((path) => !unrecorded.includes(path))
        .sort() ?? (earlier?.hash === expected.hash ? earlier.files : undefined);
    return { ...expected, commit: entry.commit, path: entry.path, declared: entry.declared, files, ...now };
  }
}

/** Adds clients to the settings, where teammates get the choice too. */
export function chooseClients({ settings }: InstalledScope, named: readonly string[] = []): PlanAction[] {
  const before = clientsNamed(settings.clients ?? []);
  const clients = clientsNamed([...before, ...named]);
  return clients.length > before.length ? [{ type: 'set', key: ['clients'], value: clients }] : [];
}

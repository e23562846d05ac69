import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { clientsNamed, detectClients } from '../../clients/detect.js';
import type { ClientId } from '../../clients/names.js';
import { clientNamed } from '../../clients/names.js';
import { hasCode, SkillkeepError } from '../../core/errors.js';
import { byName } from '../../core/order.js';
import { didYouMean } from '../../core/suggest.js';
import { entryAt } from '../../disk/files.js';
import { resolveRealPath } from '../../disk/paths.js';
import { describeOrdinaryFile } from '../../disk/read-tree.js';
import { isUnsafeName, slugOf } from '../../format/names.js';
import { SKILL_FILE } from '../../format/skill.js';
import { readDefinition } from '../../items/definition.js';
import { fileLabel, findFiles, findItems } from '../../items/finder.js';
import type { Item, ItemKind } from '../../items/kinds.js';
import { ITEM_KINDS, isFolderKind, KINDS } from '../../items/kinds.js';
import { DiskListing, splitPath } from '../../items/listing.js';
import { entriesNaming, nameIndex, parseTypedName, qualifiedName, typedName } from '../../items/names.js';
import { findPluginFolders } from '../../items/plugin.js';
import { roleByName } from '../../items/roles.js';
import { isMeantAsItem } from '../../items/subagent-files.js';
import { isOwnName } from '../../plugins/delivery.js';
import { withBases } from '../../project/inherited-settings.js';
import type { InstallRecord, InstallState } from '../../project/install-state.js';
import { readInstallState, recordedItems } from '../../project/install-state.js';
import { LOCAL_SETTINGS_NAME, readLocallyDisabled } from '../../project/local-settings.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { formerItems } from '../../project/lock-entry.js';
import { baseOf, findDisabler } from '../../project/locked-bases.js';
import type { Lockfile } from '../../project/lockfile.js';
import { entryIn, lockedItems } from '../../project/lockfile.js';
import { readLockfileOf } from '../../project/parse-lockfile.js';
import { otherScopeAtHome } from '../../project/scope.js';
import type { Settings } from '../../project/settings.js';
import { readSettings } from '../../project/settings.js';
import { refuseBaseName } from '../bases/named-bases.js';
import type { Layout } from './layout.js';
import { PluginOutputs } from './plugin-outputs.js';

/** An item of a scope. */
export interface InstalledItem extends Item {
  /** Set for one that a client would load from a group's folder or its own, where skillkeep installs nothing. */
  readonly strayPath?: string;
}

/** One scope as it stands: its lockfile, its settings, and what this checkout last installed. */
export class InstalledScope {
  readonly layout: Layout;
  readonly lockfile: Lockfile;
  /** The scope's own file. `layout.settings` has all that hold here. */
  readonly settings: Settings;
  /** The setting `disabled` as it holds: with the bases' entries, and without any for an item of theirs. */
  readonly disabled: readonly string[];
  #state: InstallState | undefined;
  #otherLockfile: Lockfile | undefined;
  #locallyDisabled: readonly string[] | undefined;

  constructor(layout: Layout, lockfile: Lockfile = readLockfileOf(layout.scope)) {
    this.layout = layout;
    this.lockfile = lockfile;
    this.settings = readSettings(layout.scope);
    this.disabled = withBases(layout.scope, this.settings, lockfile.bases).settings.disabled ?? [];
  }

  get state(): InstallState {
    this.#state ??= readInstallState(this.layout.installStatePath);
    return this.#state;
  }

  /** Those that the settings of this project, or of one around it, name. Undefined if none says. */
  get chosenClients(): ClientId[] | undefined {
    const { scope } = this.layout;
    if (scope.isHostFolder) return [];
    const lists = this.layout.ownSettings.flatMap(({ clients }) => (clients ? [clients] : []));
    return lists.length > 0 ? clientsNamed(lists.flat()) : undefined;
  }

  /** The chosen clients or, without a choice, those that are or once were detected in this checkout. */
  get clients(): ClientId[] {
    const { places, scope } = this.layout;
    return (
      this.chosenClients ??
      clientsNamed([
        ...detectClients(places, scope.name === 'project' ? scope.root : undefined),
        ...this.state.clients.filter(clientNamed),
      ])
    );
  }

  entry(item: InstalledItem): LockEntry | undefined {
    return item.strayPath ? undefined : entryIn(this.lockfile, item);
  }

  record(item: InstalledItem): InstallRecord | undefined {
    return item.strayPath ? undefined : this.state.items[qualifiedName(item)];
  }

  /**
   * Where home is a project, both scopes have the same folders. An item there is the other scope's if that locks
   * it, and the project's if neither does.
   */
  isOtherScopes(item: InstalledItem): boolean {
    const other = otherScopeAtHome(this.layout.places, this.layout.scope);
    if (!other) return false;
    this.#otherLockfile ??= readLockfileOf(other);
    if (!item.strayPath && entryIn(this.#otherLockfile, item)) return true;
    return other.name === 'project' && !this.entry(item) && entryAt(this.pathOf(item)) !== undefined;
  }

  get localSettingsPath(): string {
    return join(this.layout.workDir, LOCAL_SETTINGS_NAME);
  }

  /** The typed names that `disable --local` has listed. */
  get locallyDisabled(): readonly string[] {
    this.#locallyDisabled ??=
      this.layout.scope.name === 'project'
        ? readLocallyDisabled(this.layout.resolve(this.localSettingsPath))
        : [];
    return this.#locallyDisabled;
  }

  isDisabled(item: Item): boolean {
    return this.isDisabledForAll(item) || this.isDisabledLocally(item);
  }

  /** The item, and the item under each former name that nothing else is locked as. */
  withFormerNames(item: Item): Item[] {
    return [item, ...formerItems(item, this.entry(item)).filter((former) => !this.entry(former))];
  }

  isListedLocally(item: Item): boolean {
    return this.withFormerNames(item).some((each) => this.locallyDisabled.includes(typedName(each)));
  }

  /** A copy that git has come to track stays where it is, since git would see it move. So does a base's item. */
  isDisabledLocally(item: Item): boolean {
    const { layout } = this;
    return (
      this.isListedLocally(item) &&
      !baseOf(this.lockfile.bases, item) &&
      !layout.git.isTracked(layout.itemPath(item, false))
    );
  }

  isDisabledForAll(item: Item): boolean {
    return (
      this.#entriesFor(this.disabled, item).length > 0 ||
      (!!this.settings.extends?.length && !!findDisabler(this.lockfile.bases, item, this.entry(item)))
    );
  }

  /** The setting `disabled`, less the entries that mean these items. */
  disabledWithout(items: readonly Item[]): string[] {
    const { disabled = [] } = this.settings;
    const meant = new Set(items.flatMap((item) => this.#entriesFor(disabled, item)));
    return disabled.filter((entry) => !meant.has(entry));
  }

  #entriesFor(list: readonly string[], item: Item): string[] {
    if (list.length === 0) return [];
    // What we install is named for its frontmatter, so only a hand-written item need be asked.
    const declared = entryIn(this.lockfile, item) ? undefined : this.declaredName(item);
    return entriesNaming(list, item.kind, { installed: item.name, declared });
  }

  /** Where the item is, or else where it belongs. After a pull it may be on the wrong side of `disabled`. */
  pathOf(item: InstalledItem): string {
    if (item.strayPath) return item.strayPath;
    const isDisabled = this.isDisabled(item);
    const proper = this.layout.itemPath(item, isDisabled);
    const other = this.layout.itemPath(item, !isDisabled);
    if (!entryAt(other)) return proper;
    return !entryAt(proper) || (holdsItem(item.kind, other) && !holdsItem(item.kind, proper))
      ? other
      : proper;
  }

  /** All that is locked, or that a client would load from this scope: skills first, each kind by name. */
  items(): InstalledItem[] {
    const known = [
      ...lockedItems(this.lockfile),
      ...recordedItems(this.state).filter((item) => entryAt(this.pathOf(item))),
      ...new PluginOutputs(this.layout, []).findNames().map((name): Item => ({ kind: 'plugin', name })),
    ];
    // What a client is given of a plugin is checked with that plugin.
    const plugins = known.filter(({ kind }) => kind === 'plugin').map(({ name }) => name);
    return ITEM_KINDS.flatMap((kind) => {
      const names = new Set(known.filter((item) => item.kind === kind).map(({ name }) => name));
      const strays: InstalledItem[] = [];
      const seen = new Set<string>();
      for (const isDisabled of [false, true]) {
        const folder = this.layout.itemsFolder(kind, isDisabled);
        for (const { name, path } of findInFolder(folder, kind, seen, names)) {
          if (dirname(path) === folder) names.add(name);
          else if (!isDisabled) strays.push({ kind, name, strayPath: path });
        }
      }
      const installedTo = this.#clientFolders(kind);
      for (const folder of new Set([...installedTo.keys(), ...this.layout.searchedFolders(kind)])) {
        const client = installedTo.get(folder);
        // Where we install for a client, its copy of one of our items is checked with that item.
        const found = findInFolder(
          folder,
          kind,
          seen,
          client ? names : new Set(),
          client && KINDS[kind].clientExtension(client),
          plugins,
        );
        strays.push(...found.map(({ name, path }) => ({ kind, name, strayPath: path })));
      }
      return [...[...names].map((name) => ({ kind, name })), ...strays]
        .filter((item) => this.entry(item) || !this.isOtherScopes(item))
        .sort(byName);
    });
  }

  /** A plain folder such as `skills/` is a client's only if that client is chosen. */
  #clientFolders(kind: ItemKind): Map<string, ClientId> {
    const clients = clientsNamed(['*', ...(this.chosenClients ?? [])]);
    return new Map(
      clients.flatMap((client) => {
        const folder = this.layout.clientFolder(kind, client);
        return folder === undefined ? [] : [[folder, client] as const];
      }),
    );
  }

  /** The items that the user named, by their installed or declared names, or all of them. */
  select(names: readonly string[] | undefined, items: InstalledItem[] = this.items()): InstalledItem[] {
    if (!names?.length) return items;
    return [...new Set(names.map((typed) => this.find(typed, items) ?? this.#refuse(typed, items)))];
  }

  /** Whoever asks about many names passes `items`, since listing them reads every folder. */
  find(typed: string, items: readonly InstalledItem[] = this.items()): InstalledItem | undefined {
    const { kind, name } = parseTypedName(typed);
    const ofKind = items.filter((item) => (kind ?? item.kind) === item.kind);
    const inFolder =
      ofKind.find((item) => item.name === name && !item.strayPath) ??
      ofKind.find((item) => item.name === name);
    const isMisnamed = inFolder && !this.entry(inFolder) && (this.declaredName(inFolder) ?? name) !== name;
    const rival = isMisnamed && ofKind.find((item) => item !== inFolder && this.declaredName(item) === name);
    if (inFolder && rival) {
      const message = `"${name}" is the name of ${this.pathOf(inFolder)}, and is declared by ${this.pathOf(rival)}.`;
      throw new SkillkeepError(
        'ambiguous-name',
        message,
        `Say "${this.declaredName(inFolder)}" for the first, or "${rival.name}" for the second.`,
      );
    }
    return (
      inFolder ??
      nameIndex(ofKind, (item) => ({ installed: item.name, declared: this.declaredName(item) })).get(name) ??
      // An item that is locked but not on disk has no frontmatter to ask.
      ofKind.find((item) => !isUnsafeName(name) && item.name === slugOf(name))
    );
  }

  /** The name in its frontmatter. */
  declaredName(item: InstalledItem): string | undefined {
    try {
      const paths = [item.strayPath ?? this.layout.itemPath(item, false), this.layout.itemPath(item, true)];
      const path = paths.find((each) => entryAt(each));
      if (path === undefined || item.kind === 'plugin') return undefined;
      const file = describeOrdinaryFile(isFolderKind(item.kind) ? join(path, SKILL_FILE) : path, SKILL_FILE);
      return readDefinition(item.kind, [file], item.name, path).definition?.name;
    } catch {
      // An item that cannot be read answers to its installed name alone.
      return undefined;
    }
  }

  #refuse(typed: string, items: readonly Item[]): never {
    const plugin = items.find(({ kind, name }) => kind === 'plugin' && typed.startsWith(`${name}:`));
    if (plugin)
      throw new SkillkeepError(
        'not-installed',
        `"${typed}" is a part of a plugin, which is kept whole.`,
        `Name ${typedName(plugin)} instead.`,
      );
    refuseBaseName(typed, this.lockfile.bases, this.layout);
    const { name: scope, isHostFolder, root } = this.layout.scope;
    const guess = didYouMean(typed, items.map(typedName));
    if (isHostFolder) {
      const hint = `${guess}To see what is, run ${this.layout.command('list')}.`;
      throw new SkillkeepError('not-installed', `Nothing named "${typed}" is installed in ${root}.`, hint);
    }
    const other = scope === 'user' ? "Leave out -g for the project's" : 'Add -g for your own';
    const hint = `${guess}${other}; "skillkeep list" shows where each is.`;
    throw new SkillkeepError(
      'not-installed',
      `Nothing named "${typed}" is installed in the ${scope} scope.`,
      hint,
    );
  }
}

/** Whether a path holds an item, and not just what git leaves behind when it moves one. */
export function holdsItem(kind: ItemKind, path: string): boolean {
  if (!isFolderKind(kind)) return entryAt(path) !== undefined;
  // A plugin needs no one file, and what a client has of it may be a file.
  if (kind === 'plugin')
    return (
      !!entryAt(path)?.isFile() ||
      findFiles(new DiskListing(path), { skip: ['generated'], insideSkills: true, depth: 8 }, (file) =>
        roleByName(file.path) === 'shipped' ? file : undefined,
      ).found.length > 0
    );
  const { found, failures } = findItems(new DiskListing(path), [kind], { depth: 0 });
  return found.length > 0 || failures.some(({ error }) => !hasCode(error, 'too-deep', 'broken-link'));
}

/** What a client could load from a folder, besides the entries that are named for `known` items. */
function findInFolder(
  folder: string,
  kind: ItemKind,
  seen: Set<string>,
  known: ReadonlySet<string>,
  clientExtension?: string,
  plugins: readonly string[] = [],
): { name: string; path: string }[] {
  if (!existsSync(folder)) return [];
  if (kind === 'plugin') return findPluginFolders(folder).map((name) => ({ name, path: join(folder, name) }));
  const [listing, real] = [new DiskListing(folder, { seen }), resolveRealPath(folder)];
  const { found, failures } = findItems(listing, [kind], {
    skip: ['hidden', 'generated'],
    depth: 8,
    clientExtension,
    rootPath: `.agents/${KINDS[kind].folders.enabled}`,
    except(path) {
      const isKnown = !path.includes('/') && known.has(isFolderKind(kind) ? path : fileLabel(path));
      // A link to it from another folder is then no further item.
      if (isKnown) seen.add(join(real, path));
      return isKnown || plugins.some((plugin) => isOwnName(plugin, path));
    },
  });
  // What cannot be read is listed all the same, so that `check` can say why.
  const unreadable = failures
    .filter(({ path, error }) => path !== '' && !hasCode(error, 'too-deep', 'broken-link'))
    .flatMap(({ path, item }) => item ?? (isFolderKind(kind) ? { path, label: splitPath(path)[1] } : []));
  const meant = found.filter(
    ({ path, certainty, file }) => path !== '' && isMeantAsItem(certainty, listing.locate(file)),
  );
  return [...meant, ...unreadable].map(({ path, label }) => ({ name: label, path: listing.locate(path) }));
}

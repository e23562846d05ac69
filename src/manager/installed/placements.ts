import { basename, dirname, join } from 'node:path';
import { clientsNamed } from '../../clients/detect.js';
import type { ClientId } from '../../clients/names.js';
import { clientNamed } from '../../clients/names.js';
import { hasCode } from '../../core/errors.js';
import { groupBy } from '../../core/lists.js';
import { isInside } from '../../core/paths.js';
import { entryAt, folderEntries, readTextIfExists } from '../../disk/files.js';
import { linkTarget, resolveRealPath } from '../../disk/paths.js';
import type { Tree } from '../../disk/tree.js';
import type { FolderContents } from '../../items/item-folder.js';
import { privatePaths } from '../../items/item-folder.js';
import type { Item, ItemKind } from '../../items/kinds.js';
import { ITEM_KINDS, isFolderKind, KINDS } from '../../items/kinds.js';
import type { FileOutput } from '../../plugins/delivery.js';
import { isIntactLauncher } from '../../plugins/launcher.js';
import { hookHoldsSubagents } from '../../project/enforcement.js';
import type { InstallRecord } from '../../project/install-state.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { lockedItems } from '../../project/lockfile.js';
import { ABSENT, fingerprintAt, fingerprintOf, NOT_OURS } from '../apply/steps.js';
import { readCopy } from './copy.js';
import type { InstalledScope } from './installed-scope.js';
import type { Layout } from './layout.js';
import type { LinkKind } from './links.js';
import {
  findTargets,
  isAbsoluteLink,
  isLinkAsText,
  isLinkTo,
  isOutdatedJunction,
  linkContent,
  readLinkText,
} from './links.js';
import type { NativeFile } from './native-file.js';
import { nativeFile } from './native-file.js';
import { type ItemForClient, type Part, Parts } from './parts.js';
import { isGenerated, PluginOutputs } from './plugin-outputs.js';
import { isTornPlacement } from './torn-copy.js';

/** A path at which a client looks for an item. */
export interface ClientPlace {
  readonly client: ClientId;
  readonly path: string;
}

/** What one client is given of an item: a link, a copy, or a file in its own format. */
export interface Placement extends ClientPlace, NativeFile, Pick<FileOutput, 'sharedFolder'> {}

/** What is at a client's path now. */
export interface Occupant {
  readonly fingerprint: string;
  /** For a real folder. The client runs the skill from there, so private files land there too. */
  readonly folder?: FolderContents;
  /** For a real folder, what each version that was asked about would put there. */
  readonly trees?: readonly Tree[];
}

/** A version of an item, whose files may not be at hand. */
interface Version {
  readonly entry: LockEntry | undefined;
  readonly tree: Tree | undefined;
}

interface Request extends ItemForClient {
  readonly folder: string;
}

/** Why a link of ours leads nowhere, as the end of a sentence about its path. */
type LinkFault = 'is a link that git checked out as a text file' | 'leads to where the project used to be';

/** The clients' side of a scope: what each is to be given, and which of what is there is ours. It writes nothing. */
export class Placements {
  readonly clients: readonly ClientId[];
  readonly plugins: PluginOutputs;
  readonly #installed: InstalledScope;
  readonly #layout: Layout;
  readonly #linkKind: LinkKind;
  readonly #folders = new Map<string, ReadonlyMap<string, ClientId>>();
  readonly #folderLinks = new Map<ItemKind, readonly ClientPlace[]>();
  readonly #fingerprints = new Map<InstallRecord['placed'], ReadonlySet<string>>();
  readonly #links = new Map<ItemKind, ReadonlyMap<string, { path: string }[]>>();
  readonly #parts: Parts;

  /** What a client is to have in one of its folders. */
  readonly #forClient: Readonly<Record<ItemKind, (request: Request) => Placement[]>> = {
    skill: (request) => [this.#linkOrCopy(request, join(request.folder, request.item.name))],
    subagent: (request) => {
      const { places, scope } = this.#layout;
      const file = nativeFile(
        request,
        !!request.entry?.accept_loss || hookHoldsSubagents(places, scope, request.client),
      );
      return file ? [{ ...file, client: request.client }] : [];
    },
    plugin: (request) =>
      this.#parts.pluginFiles(request).map((output) => this.#placePluginFile(request, output)),
  };

  constructor(
    installed: InstalledScope,
    clients: readonly ClientId[] = installed.clients,
    linkKind: LinkKind = 'symlink',
  ) {
    this.clients = clients;
    this.#installed = installed;
    this.#layout = installed.layout;
    this.#linkKind = linkKind;
    this.plugins = new PluginOutputs(installed.layout, clients);
    this.#parts = new Parts(this.plugins);
  }

  /** For the chosen clients, for any that was given a copy before, which must not go stale, and for a broken link. */
  wanted(item: Item, entry: LockEntry | undefined, tree: Tree): Placement[] {
    if (tree.length === 0) return [];
    if (item.kind === 'plugin')
      return this.plugins
        .findClients(item.name)
        .flatMap((client) => this.#forClient.plugin({ item, entry, tree, client, folder: '' }));
    const earlier = Object.keys(this.#installed.record(item)?.placed ?? {}).flatMap(
      (name) => clientNamed(name) ?? [],
    );
    const broken = this.present(item).filter(({ path }) => this.findLinkFault(item, path));
    const clients = [...this.clients, ...earlier, ...broken.map(({ client }) => client)];
    const own = this.#layout.itemsFolder(item.kind, false);
    return [
      ...[...this.#foldersOf(item.kind, clients)].flatMap(([folder, client]) =>
        this.#forClient[item.kind]({ item, entry, tree, client, folder }),
      ),
      ...this.#findFolderLinks(item.kind)
        .filter(({ path }) => !isLinkTo(path, own))
        .map((place) => ({ ...place, content: linkContent(place.path, own, this.#linkKind) })),
    ];
  }

  /** Every path at which some client has something of this name. */
  present({ kind, name }: Item): ClientPlace[] {
    if (kind === 'plugin') return this.plugins.findFiles(name);
    const places = [...this.#findExistingFolders(kind)].flatMap(([folder, client]) =>
      [...new Set([KINDS[kind].extension, KINDS[kind].clientExtension(client)])].map((extension) => ({
        client,
        path: join(folder, name + extension),
      })),
    );
    return places.filter(({ path }) => entryAt(path));
  }

  /** The links, under any name, through which some client reaches `target`. */
  findLinksTo(kind: ItemKind, target: string): string[] {
    const byTarget = this.#links.get(kind) ?? groupBy(this.#findLinks(kind), (link) => link.target);
    this.#links.set(kind, byTarget);
    return byTarget.get(target)?.map(({ path }) => path) ?? [];
  }

  #findLinks(kind: ItemKind): { path: string; target: string }[] {
    const folders = [this.#layout.itemsFolder(kind, false), ...this.#findExistingFolders(kind).keys()];
    return folders
      .flatMap((folder) =>
        folderEntries(folder).flatMap((entry) => (entry.isSymbolicLink() ? [join(folder, entry.name)] : [])),
      )
      .flatMap((path) => findTargets(path).map((target) => ({ path, target })));
  }

  get canLink(): boolean {
    return this.#linkKind !== 'none';
  }

  /** Our junctions, and the copies that nobody asked for, in all the clients' `folders`. */
  findStandIns(): { folders: string[]; junctions: string[]; copies: string[] } {
    const found = { folders: [] as string[], junctions: [] as string[], copies: [] as string[] };
    for (const kind of ITEM_KINDS) {
      const folderLinks = this.#findFolderLinks(kind).map(({ path }) => path);
      found.folders.push(...folderLinks.map(dirname));
      found.junctions.push(...folderLinks.filter((path) => this.#isJunction(path)));
      if (!isFolderKind(kind)) continue;
      for (const folder of this.#findExistingFolders(kind).keys()) {
        found.folders.push(folder);
        for (const entry of folderEntries(folder)) {
          const [item, path] = [{ kind, name: entry.name }, join(folder, entry.name)];
          if (entry.isSymbolicLink()) {
            if (this.#isJunction(path) && this.#isOurLink(item, path)) found.junctions.push(path);
          } else if (entry.isDirectory() && this.#installed.record(item)?.placed) {
            if (!wantsCopies(this.#installed.entry(item))) found.copies.push(path);
          }
        }
      }
    }
    for (const item of lockedItems(this.#installed.lockfile).filter(({ kind }) => kind === 'plugin')) {
      for (const { path } of this.present(item)) {
        found.folders.push(dirname(path));
        if (this.#isJunction(path)) found.junctions.push(path);
        else if (entryAt(path)?.isDirectory() && !isGenerated(path) && !this.#installed.entry(item)?.copy)
          found.copies.push(path);
      }
    }
    return found;
  }

  /** Undefined unless `path` has a link of ours through which the client gets nothing, or another project's files. */
  findLinkFault(item: Item, path: string): LinkFault | undefined {
    const isWholeFolder = this.#findFolderLinks(item.kind).some((place) => place.path === path);
    const layout = this.#layout;
    return this.#findFault(
      path,
      isWholeFolder ? layout.itemsFolder(item.kind, false) : this.#findTarget(item, path),
    );
  }

  /** The paths that `versions` give the client there are shipped ones. */
  occupant(item: Item, place: ClientPlace, ...versions: Version[]): Occupant {
    if (!entryAt(place.path)?.isDirectory()) return { fingerprint: fingerprintAt(place.path) };
    const parts = versions.flatMap(
      ({ entry, tree }) =>
        (tree && this.#parts.at({ item, entry, tree, client: place.client }, place.path)) ?? [],
    );
    return this.#occupant(item, place.path, parts);
  }

  #occupant(item: Item, path: string, parts: readonly Part[]): Occupant {
    if (!entryAt(path)?.isDirectory()) return { fingerprint: fingerprintAt(path) };
    const record = this.#installed.record(item);
    const [part = { inner: '' }] = parts;
    const trees = parts.map(({ tree }) => tree);
    const files = [...this.#parts.pathsIn(part, record?.files), ...trees.flat().map((file) => file.path)];
    try {
      const folder = readCopy(this.#layout, path, {
        files,
        private: this.#parts.pathsIn(part, record?.private),
      });
      return { fingerprint: fingerprintOf(folder && { tree: folder.tree }), folder, trees };
    } catch (error) {
      if (hasCode(error, 'limit-exceeded')) return { fingerprint: NOT_OURS };
      throw error;
    }
  }

  /** Whether the client reads nothing there but the item's files, `tree`. */
  isCurrent(item: Item, entry: LockEntry | undefined, place: ClientPlace, tree: Tree): boolean {
    const { path } = place;
    const { fingerprint, folder } = this.occupant(item, place, { entry, tree });
    // A folder that git has emptied holds nothing to load.
    if (fingerprint === ABSENT || folder?.tree.length === 0) return true;
    if (item.kind === 'plugin')
      return fingerprint === this.#fingerprintGiven(item, entry, place, tree, folder);
    if (isLinkTo(path, this.#layout.itemPath(item, false))) return true;
    if (linkTarget(path) !== undefined || this.findLinkFault(item, path)) return false;
    return (
      fingerprint === (folder ? fingerprintOf({ tree }) : this.#fingerprintGiven(item, entry, place, tree))
    );
  }

  /** Whether we put it there and it is unedited. `pristine` is the item's unedited files, if they are at hand. */
  isOurs(
    item: Item,
    place: ClientPlace,
    { fingerprint, folder }: Occupant,
    pristine: Tree | undefined,
  ): boolean {
    const { path } = place;
    if (linkTarget(path) !== undefined) return this.#isOurLink(item, path);
    if (this.wasPlaced(item, path, fingerprint) || this.findLinkFault(item, path)) return true;
    if (isTornPlacement(this.#layout, path, folder?.tree)) return true;
    if (!pristine) return false;
    return (
      fingerprint ===
      this.#fingerprintGiven(
        item,
        item.kind === 'plugin' ? this.#installed.entry(item) : undefined,
        place,
        pristine,
        folder,
      )
    );
  }

  #fingerprintGiven(
    item: Item,
    entry: LockEntry | undefined,
    { client, path }: ClientPlace,
    tree: Tree,
    folder?: FolderContents,
  ): string {
    const request = { item, entry, tree, client, folder: dirname(path) };
    if (item.kind !== 'plugin') return fingerprintOf(this.#forClient[item.kind](request)[0]?.content);
    // A real folder can only match a copy, and asking whether it would stay one reads it again.
    const part = folder && this.#parts.at(request, path);
    if (part) return fingerprintOf({ tree: part.tree });
    const output = this.#parts.pluginFileAt(request, path);
    return fingerprintOf(output && this.#placePluginFile(request, output).content);
  }

  #placePluginFile(request: Request, output: FileOutput): Placement {
    const { path, sharedFolder } = output;
    if ('linkTo' in output) return { ...this.#linkOrCopy(request, path, output.linkTo), sharedFolder };
    const content = 'tree' in output ? { tree: output.tree } : { bytes: output.text };
    return { client: request.client, path, sharedFolder, content };
  }

  /** `inner` is the folder of the item that the client is to see. */
  #linkOrCopy({ item, entry, tree: whole, client }: Request, path: string, inner = ''): Placement {
    const { tree } = this.#parts.of(whole, inner);
    const there = this.#occupant(item, path, [{ tree, inner }]);
    // A real folder with these very files, as another tool leaves, serves as well as a link, and is kept.
    const staysCopy =
      there.folder &&
      (privatePaths(there.folder).length > 0 || there.fingerprint === fingerprintOf({ tree }));
    if (staysCopy || wantsCopies(entry) || !this.canLink) return { client, path, content: { tree } };
    const target = join(this.#layout.itemPath(item, false), inner);
    const staysJunction = this.#isJunction(path) && isLinkTo(path, target);
    return { client, path, content: linkContent(path, target, staysJunction ? 'junction' : this.#linkKind) };
  }

  #isOurLink(item: Item, path: string): boolean {
    return isLinkTo(path, this.#findTarget(item, path)) || !!this.findLinkFault(item, path);
  }

  /** Where a link of ours at `path` leads: to the item or, for a plugin, to the folder of it that the link names. */
  #findTarget(item: Item, path: string): string {
    const own = this.#layout.itemPath(item, false);
    const [, inner = ''] =
      item.kind === 'plugin' ? readLinkText(path).split(`/${basename(dirname(own))}/${item.name}/`) : [];
    return isInside(own, join(own, inner)) ? join(own, inner) : own;
  }

  #findFault(path: string, target: string): LinkFault | undefined {
    if (isLinkAsText(path, target)) return 'is a link that git checked out as a text file';
    const isOutdated = isOutdatedJunction(path, target, this.#layout.scope.root, () =>
      this.#isRecorded(path),
    );
    return isOutdated ? 'leads to where the project used to be' : undefined;
  }

  #isJunction(path: string): boolean {
    return isAbsoluteLink(path) && (process.platform === 'win32' || this.#isRecorded(path));
  }

  /** Whether we made this link, for any item. */
  #isRecorded(path: string): boolean {
    const fingerprint = fingerprintAt(path);
    return Object.values(this.#installed.state.items).some(({ placed }) =>
      this.#fingerprintsIn(placed).has(fingerprint),
    );
  }

  #fingerprintsIn(placed: InstallRecord['placed']): ReadonlySet<string> {
    const known = this.#fingerprints.get(placed) ?? new Set(Object.values(placed ?? {}));
    this.#fingerprints.set(placed, known);
    return known;
  }

  /** Whether it is as we wrote it, for any version. A launcher shows that by itself, also to a teammate. */
  wasPlaced(item: Item, path: string, fingerprint: string): boolean {
    if (this.#fingerprintsIn(this.#installed.record(item)?.placed).has(fingerprint)) return true;
    return (
      item.kind === 'plugin' && !!entryAt(path)?.isFile() && isIntactLauncher(readTextIfExists(path) ?? '')
    );
  }

  #findExistingFolders(kind: ItemKind): ReadonlyMap<string, ClientId> {
    const key = `existing ${kind}`;
    const isUsable = (client: ClientId): boolean => {
      const folder = this.#layout.clientFolder(kind, client);
      return (
        folder !== undefined &&
        entryAt(folder) !== undefined &&
        this.#layout.contains(resolveRealPath(folder))
      );
    };
    const folders =
      this.#folders.get(key) ?? this.#foldersOf(kind, clientsNamed(['*', ...this.clients]).filter(isUsable));
    this.#folders.set(key, folders);
    return folders;
  }

  /** The clients' folders that are, or are meant to be, links to the whole of ours. */
  #findFolderLinks(kind: ItemKind): readonly ClientPlace[] {
    const find = (client: ClientId): ClientPlace[] => {
      const folder = this.#layout.clientFolder(kind, client);
      if (!folder || entryAt(folder)?.isDirectory() !== false) return [];
      const [path, own] = [
        join(resolveRealPath(dirname(folder)), basename(folder)),
        this.#layout.itemsFolder(kind, false),
      ];
      return this.#layout.contains(path) && (isLinkTo(path, own) || this.#findFault(path, own))
        ? [{ client, path }]
        : [];
    };
    const links = this.#folderLinks.get(kind) ?? clientsNamed(['*', ...this.clients]).flatMap(find);
    this.#folderLinks.set(kind, links);
    return links;
  }

  /** Each real folder once, and never our own, which a client's may be a link to. */
  #foldersOf(kind: ItemKind, clients: readonly ClientId[]): ReadonlyMap<string, ClientId> {
    const key = `${kind} ${clients}`;
    const known = this.#folders.get(key);
    if (known) return known;
    const folders = new Map<string, ClientId>();
    for (const client of clients) {
      if (this.#findFolderLinks(kind).some((link) => link.client === client)) continue;
      const folder = this.#layout.clientFolder(kind, client);
      const real = folder && this.#layout.resolve(folder);
      if (real && !folders.has(real)) folders.set(real, client);
    }
    folders.delete(this.#layout.itemsFolder(kind, false));
    this.#folders.set(key, folders);
    return folders;
  }
}

/** A `--link` skill is under development, so a copy of it would be stale at once. */
export function wantsCopies(entry: LockEntry | undefined): boolean {
  return !!entry?.copy && entry.source_type !== 'link';
}

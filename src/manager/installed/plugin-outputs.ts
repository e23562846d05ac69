// What clients are to be given of a plugin in one scope, and what they have of it now.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { userPath } from '../../clients/folders.js';
import type { ClientId } from '../../clients/names.js';
import type { ScopePaths } from '../../clients/profile.js';
import { entryAt, folderEntries, readTextIfExists } from '../../disk/files.js';
import { findRepository } from '../../disk/git-view.js';
import { resolveRealPath } from '../../disk/paths.js';
import { sha256, type Tree } from '../../disk/tree.js';
import { canonicalJson } from '../../format/json.js';
import { isSlug } from '../../format/names.js';
import { pluginInTree, withEntry } from '../../items/plugin.js';
import {
  combine,
  type Delivery,
  type EntryOutput,
  isOwnName,
  MARKER_FILE,
  outputPath,
  pluginsNamedIn,
} from '../../plugins/delivery.js';
import { ClientSettings } from '../../plugins/settings-file.js';
import { PLUGIN_CLIENTS, PLUGIN_WRITERS, type PluginClient, takesPlugins } from '../../plugins/writers.js';
import type { LockEntry } from '../../project/lock-entry.js';
import type { Layout } from './layout.js';

/** One version of a plugin. */
export interface PluginVersion {
  readonly name: string;
  readonly tree: Tree;
  readonly choices?: Pick<LockEntry, 'declared' | 'accept_loss'>;
}

type ForClient<Value> = Value & { readonly client: PluginClient };

/** It serves one plan, and so reads each folder and file once: all plugins share them. */
export class PluginOutputs {
  readonly #layout: Layout;
  readonly #clients: readonly ClientId[];
  readonly #deliveries = new WeakMap<Tree, Map<string, Delivery>>();
  readonly #realPaths = new Map<string, string>();
  readonly #listings = new Map<string, string[]>();
  readonly #settings = new Map<string, ClientSettings>();
  readonly #files = new Map<string, ForClient<{ path: string }>[]>();
  readonly #entries = new Map<string, ForClient<EntryOutput>[]>();

  constructor(layout: Layout, clients: readonly ClientId[]) {
    this.#layout = layout;
    this.#clients = clients;
  }

  /** The chosen clients that take plugins, and any that has some of this one already, which must not go stale. */
  findClients(name: string): PluginClient[] {
    const served = [...this.findFiles(name), ...this.findEntries(name)].map(({ client }) => client);
    return PLUGIN_CLIENTS.filter((client) => this.#clients.includes(client) || served.includes(client));
  }

  deliver({ name, tree, choices }: PluginVersion, client: ClientId): Delivery {
    if (!takesPlugins(client))
      return combine({ missing: ['any of it. For its skills alone, add it with --skill'] });
    const known = this.#deliveries.get(tree) ?? new Map<string, Delivery>();
    const key = JSON.stringify([name, client, choices?.declared, choices?.accept_loss]);
    const { scope } = this.#layout;
    const projectRoot = scope.name === 'project' ? scope.root : undefined;
    const delivery =
      known.get(key) ??
      PLUGIN_WRITERS[client].write({
        plugin: pluginInTree(name, withEntry(tree, choices)),
        tree,
        acceptsLoss: !!choices?.accept_loss,
        dir: this.#layout.itemPath({ kind: 'plugin', name }, false),
        projectRoot,
        repository: projectRoot && findRepository(projectRoot),
        locate: (paths) => this.#layout.resolve(this.#pathOf(paths)),
      });
    this.#deliveries.set(tree, known.set(key, delivery));
    return delivery;
  }

  /** Every file, folder and link that some client has of any version of it. */
  findFiles(name: string): ForClient<{ path: string }>[] {
    return once(this.#files, name, () => this.#findFiles(name));
  }

  #findFiles(name: string): ForClient<{ path: string }>[] {
    return PLUGIN_CLIENTS.flatMap((client) => {
      const { folders = [], paths = [], markedFolders = [] } = PLUGIN_WRITERS[client].claims(name);
      const inFolders = folders
        .map((folder) => this.#locate(folder))
        .flatMap((folder) =>
          once(this.#listings, folder, () => folderEntries(folder).map((each) => each.name))
            .filter((each) => isOwnName(name, each))
            .map((each) => join(folder, each)),
        );
      const placeOf = (path: ScopePaths): string =>
        outputPath({ locate: (folder) => this.#locate(folder) }, path);
      return [
        ...inFolders,
        ...paths.map(placeOf).filter(entryAt),
        ...markedFolders.map(placeOf).filter(isGenerated),
      ]
        .filter((path) => this.#layout.contains(path))
        .map((path) => ({ client, path }));
    });
  }

  /** The folders that exist only to hold its files. */
  findHolders(name: string): string[] {
    return PLUGIN_CLIENTS.flatMap((client) => PLUGIN_WRITERS[client].claims(name).holders ?? [])
      .map((folder) => outputPath({ locate: (parent) => this.#locate(parent) }, folder))
      .filter((path) => entryAt(path)?.isDirectory() && this.#layout.contains(path));
  }

  findEntries(name: string): ForClient<EntryOutput>[] {
    return once(this.#entries, name, () => this.#findEntries(name));
  }

  #findEntries(name: string): ForClient<EntryOutput>[] {
    return PLUGIN_CLIENTS.flatMap((client) =>
      (PLUGIN_WRITERS[client].claims(name).settings ?? [])
        .map(({ file, key }) => [this.#locate(file), key] as const)
        .filter(([path]) => this.#layout.contains(path))
        .flatMap(([path, key]) =>
          once(this.#settings, path, () => new ClientSettings(path)).findEntries(name, key),
        )
        .map((entry) => ({ ...entry, client })),
    );
  }

  /** The plugins of which some client still starts or loads something, whether or not they are installed. */
  findNames(): string[] {
    if (this.#layout.scope.isHostFolder) return [];
    const texts = PLUGIN_CLIENTS.flatMap((client) => {
      const { folders = [], settings = [] } = PLUGIN_WRITERS[client].claims('');
      const files = settings.map(({ file }) => this.#pathOf(file)).filter((path) => entryAt(path)?.isFile());
      return [
        ...folders.flatMap((folder) => folderEntries(this.#pathOf(folder)).map(({ name }) => name)),
        ...files.map(readTextIfExists),
      ];
    });
    return [...new Set(pluginsNamedIn(texts.join('\n')))].filter(isSlug);
  }

  #locate(paths: ScopePaths): string {
    const path = this.#pathOf(paths);
    return once(this.#realPaths, path, () => resolveRealPath(path));
  }

  #pathOf([inProject, inHome]: ScopePaths): string {
    const { scope, places } = this.#layout;
    return scope.name === 'project' ? join(scope.root, inProject) : userPath(places, inHome);
  }
}

function once<Value>(known: Map<string, Value>, key: string, find: () => Value): Value {
  const value = known.get(key) ?? find();
  known.set(key, value);
  return value;
}

/** Whether it is a folder that we made from a plugin, and no plain copy. */
export function isGenerated(path: string): boolean {
  return existsSync(join(path, MARKER_FILE));
}

/** Equal for entries at one key of one file. */
export function placeOfEntry({ path, key }: EntryOutput): string {
  return `${path}\0${key}`;
}

/** Equal for equal values, however a client or a formatter has since ordered their keys. */
export function fingerprintOfEntry({ value }: EntryOutput): string {
  return `entry:${sha256(canonicalJson(value) ?? '')}`;
}

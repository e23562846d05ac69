// A client gets a plugin in many pieces, and a plan asks about each piece in turn.
import type { ClientId } from '../../clients/names.js';
import { groupBy } from '../../core/lists.js';
import { subtrees } from '../../disk/safe-tree.js';
import type { Tree } from '../../disk/tree.js';
import type { Item } from '../../items/kinds.js';
import type { FileOutput } from '../../plugins/delivery.js';
import type { LockEntry } from '../../project/lock-entry.js';
import type { PluginOutputs } from './plugin-outputs.js';

/** The files of one client's folder, which may hold just one skill of a plugin. */
export interface Part {
  readonly tree: Tree;
  /** The item's folder that they come from. Absent for files of our making. */
  readonly inner?: string;
}

export interface ItemForClient {
  readonly item: Item;
  readonly entry: LockEntry | undefined;
  readonly tree: Tree;
  readonly client: ClientId;
}

/** Says which piece of an item belongs at a client's path, without working out all the others again. */
export class Parts {
  readonly #plugins: PluginOutputs;
  readonly #subtrees = new WeakMap<Tree, ReadonlyMap<string, Tree>>();
  readonly #outputs = new WeakMap<readonly FileOutput[], ReadonlyMap<string, FileOutput[]>>();
  readonly #paths = new WeakMap<readonly string[], ReadonlyMap<string, string[]>>();

  constructor(plugins: PluginOutputs) {
    this.#plugins = plugins;
  }

  pluginFiles({ item, entry, tree, client }: ItemForClient): readonly FileOutput[] {
    return tree.length > 0
      ? this.#plugins.deliver({ name: item.name, tree, choices: entry }, client).files
      : [];
  }

  pluginFileAt(given: ItemForClient, path: string): FileOutput | undefined {
    const files = this.pluginFiles(given);
    const byPath = this.#outputs.get(files) ?? groupBy(files, (output) => output.path);
    this.#outputs.set(files, byPath);
    return byPath.get(path)?.[0];
  }

  /** Undefined if this version gives the client no folder there. */
  at(given: ItemForClient, path: string): Part | undefined {
    if (given.item.kind !== 'plugin') return this.of(given.tree, '');
    const output = this.pluginFileAt(given, path);
    if (!output || 'text' in output) return undefined;
    return 'tree' in output ? { tree: output.tree } : this.of(given.tree, output.linkTo);
  }

  of(tree: Tree, inner: string): Part {
    if (inner === '') return { tree, inner };
    const byFolder = this.#subtrees.get(tree) ?? subtrees(tree);
    this.#subtrees.set(tree, byFolder);
    return { tree: byFolder.get(inner) ?? [], inner };
  }

  /** Those of an item's recorded paths that are in the part, as paths from there. */
  pathsIn({ inner }: Pick<Part, 'inner'>, paths: readonly string[] = []): readonly string[] {
    if (!inner) return inner === '' ? paths : [];
    const byFolder = this.#paths.get(paths) ?? pathsByFolder(paths);
    this.#paths.set(paths, byFolder);
    return byFolder.get(inner) ?? [];
  }
}

function pathsByFolder(paths: readonly string[]): Map<string, string[]> {
  const byFolder = new Map<string, string[]>();
  for (const path of paths) {
    for (let end = path.indexOf('/'); end >= 0; end = path.indexOf('/', end + 1)) {
      const [folder, rest] = [path.slice(0, end), path.slice(end + 1)];
      byFolder.get(folder)?.push(rest) ?? byFolder.set(folder, [rest]);
    }
  }
  return byFolder;
}

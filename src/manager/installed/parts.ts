// A client gets a plugin in many pieces, and a plan asks about each piece in turn.
import type { ClientId } from '../../clients/names.js';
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

  constructor(plugins: PluginOutputs) {
    this.#plugins = plugins;
  }

  pluginFiles({ item, entry, tree, client }: ItemForClient): readonly FileOutput[] {
    return tree.length > 0
      ? this.#plugins.deliver({ name: item.name, tree, choices: entry }, client).files
      : [];
  }

  pluginFileAt(given: ItemForClient, path: string): FileOutput | undefined {
    return this.pluginFiles(given).find((output) => output.path === path);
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
}

/** Those of an item's recorded paths that are in the part, as paths from there. */
export function pathsIn({ inner }: Pick<Part, 'inner'>, paths: readonly string[] = []): readonly string[] {
  if (!inner) return inner === '' ? paths : [];
  const prefix = `${inner}/`;
  return paths.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
}

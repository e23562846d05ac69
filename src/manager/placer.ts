import { readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { entryAt, removePath, uniqueName } from '../disk/files.js';
import { landingPath, linkTarget, portableRelative } from '../disk/paths.js';
import type { Tree } from '../disk/tree.js';
import { tryToLink } from '../disk/write-tree.js';
import { CLIENT_IDS, type ClientId } from '../format/client-names.js';
import type { Item, ItemKind, LockEntry } from '../project/lockfile.js';
import { ABSENT, fingerprintAt, fingerprintOf } from './apply/steps.js';
import { clientFolder } from './client-folder.js';
import type { Draft } from './draft.js';
import { hookHoldsSubagents } from './enforce/holds.js';
import type { Layout } from './layout.js';
import type { Placement } from './placement.js';

const SUBAGENT_ENDINGS = ['.md', '.agent.md', '.toml'];

/** The clients' side of one draft: what each is to be given, and which of what is there is ours. */
export class Placer {
  readonly #draft: Draft;
  readonly #layout: Layout;
  readonly #folders = new Map<string, ReadonlyMap<string, ClientId>>();
  #canLink: boolean | undefined;

  constructor(draft: Draft) {
    this.#draft = draft;
    this.#layout = draft.checkout.layout;
  }

  /** For the chosen clients, and for any that was given a copy before, which must not go stale. */
  async wanted(item: Item, entry: LockEntry | undefined, tree: Tree): Promise<Placement[]> {
    if (tree.length === 0) return [];
    const earlier = CLIENT_IDS.filter((id) => this.#draft.checkout.remembered(item)?.placed?.[id]);
    const folders = this.#foldersOf(item.kind, [...this.#draft.clients, ...earlier]);
    if (item.kind === 'subagent')
      return nativeFiles(
        item,
        tree,
        folders,
        (client) => !!entry?.accept_loss || hookHoldsSubagents(this.#layout, client),
      );
    const home = this.#layout.itemPath(item, false);
    return [...folders].map(([folder, client]) => {
      const path = join(folder, item.name);
      // A real folder with these very files, as another tool leaves, serves as well as a link, and is kept.
      const isCopied = entryAt(path)?.isDirectory() && fingerprintAt(path) === fingerprintOf({ tree });
      return {
        client,
        path,
        content:
          isCopied || (entry?.copy && entry.source_type !== 'link') || !this.#linksWork()
            ? { tree }
            : { link: portableRelative(folder, home) },
      };
    });
  }

  /** Every path at which some client has something of this name. */
  present(item: Item): { client: ClientId; path: string }[] {
    const key = `present ${item.kind}`;
    if (!this.#folders.has(key)) {
      const isUsable = (client: ClientId): boolean => {
        const folder = clientFolder(this.#layout, item.kind, client);
        return (
          folder !== undefined && entryAt(folder) !== undefined && this.#layout.holds(landingPath(folder))
        );
      };
      this.#folders.set(key, this.#foldersOf(item.kind, CLIENT_IDS.filter(isUsable)));
    }
    const endings = item.kind === 'skill' ? [''] : SUBAGENT_ENDINGS;
    const places = [...(this.#folders.get(key) ?? [])].flatMap(([folder, client]) =>
      endings.map((ending) => ({ client, path: join(folder, item.name + ending) })),
    );
    return places.filter(({ path }) => entryAt(path));
  }

  /** Whether the placement is there already, or can be made without losing anything. */
  async isFree(item: Item, placement: Placement, copied: Tree | undefined): Promise<boolean> {
    const fingerprint = fingerprintAt(placement.path);
    return (
      fingerprint === ABSENT ||
      fingerprint === fingerprintOf(placement.content) ||
      this.isOurs(item, placement, copied)
    );
  }

  /** Whether we put it there and it is unedited, so that replacing it loses nothing. */
  async isOurs(
    item: Item,
    { client, path }: Pick<Placement, 'client' | 'path'>,
    copied: Tree | undefined,
  ): Promise<boolean> {
    const home = this.#layout.itemPath(item, false);
    const target = linkTarget(path);
    if (target !== undefined) {
      const pointed = resolve(dirname(path), target);
      return join(landingPath(dirname(pointed)), basename(pointed)) === home;
    }
    const fingerprint = fingerprintAt(path);
    if (Object.values(this.#draft.checkout.remembered(item)?.placed ?? {}).includes(fingerprint)) return true;
    if (copied && item.kind === 'subagent') {
      const [native] = await nativeFiles(item, copied, new Map([[dirname(path), client]]), () => true);
      return fingerprint === fingerprintOf(native?.content);
    }
    if (copied && fingerprint === fingerprintOf({ tree: copied })) return true;
    // Where there are no links, git checks a committed one out as a file that holds its target.
    const stats = entryAt(path);
    return (
      !!stats?.isFile() &&
      stats.size < 4096 &&
      readFileSync(path, 'utf8') === portableRelative(dirname(path), home)
    );
  }

  /** Each real folder once, and never our own, which a client's may be a link to. */
  #foldersOf(kind: ItemKind, clients: readonly ClientId[]): ReadonlyMap<string, ClientId> {
    const key = `${kind} ${clients}`;
    const known = this.#folders.get(key);
    if (known) return known;
    const folders = new Map<string, ClientId>();
    for (const client of clients) {
      const folder = clientFolder(this.#layout, kind, client);
      const landing = folder && this.#layout.landing(folder);
      if (landing && !folders.has(landing)) folders.set(landing, client);
    }
    folders.delete(this.#layout.itemsFolder(kind, false));
    this.#folders.set(key, folders);
    return folders;
  }

  #linksWork(): boolean {
    if (this.#draft.isDryRun) return true;
    if (this.#canLink === undefined) {
      const probe = join(this.#layout.workDir, `probe-${uniqueName()}`);
      this.#canLink = tryToLink('.', probe, 'dir');
      removePath(probe);
    }
    return this.#canLink;
  }
}

async function nativeFiles(
  item: Item,
  tree: Tree,
  folders: ReadonlyMap<string, ClientId>,
  acceptsLoss: (client: ClientId) => boolean,
): Promise<Placement[]> {
  const { nativeFile } = await import('./native-subagent.js');
  return [...folders].flatMap(
    ([folder, client]) => nativeFile(item.name, tree, client, folder, acceptsLoss(client)) ?? [],
  );
}

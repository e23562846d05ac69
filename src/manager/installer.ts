import { dirname, isAbsolute, resolve, sep } from 'node:path';
import { diagnosticFromError } from '../core/diagnostic.js';
import { entryAt } from '../disk/files.js';
import { portableRelative } from '../disk/paths.js';
import { bytesOf, type Tree } from '../disk/tree.js';
import type { Item, LockEntry } from '../project/lockfile.js';
import { ABSENT, type Content, fingerprintAt, fingerprintOf } from './apply/steps.js';
import type { Draft } from './draft.js';
import { AlreadyInstalledError, FORCE_HINT } from './errors.js';
import { type Copy, expectedOf, isLink, type Standing } from './inspect.js';
import type { Placement } from './placement.js';
import { Placer } from './placer.js';

/** What to do about something of the user's at a path that a client's link or copy would take. */
export type WhenTaken = 'refuse' | 'leave' | 'replace';

export interface Installation {
  readonly item: Item;
  /** Absent for a hand-written skill, which is only moved. */
  readonly entry: LockEntry | undefined;
  readonly standing: Standing;
  /** The files to install. Without them, the copy that is there is kept as it is. */
  readonly tree?: Tree;
  readonly whenTaken: WhenTaken;
  /** Throw if a client cannot keep a subagent's restrictions. Otherwise that client goes without it. */
  readonly needsEveryClient?: boolean;
  /** Default: as the settings say. */
  readonly isDisabled?: boolean;
}

/** Turns "this item is to be so" into a draft's steps. Every command that installs or removes uses it. */
export class Installer {
  readonly #draft: Draft;
  readonly #placer: Placer;

  constructor(draft: Draft) {
    this.#draft = draft;
    this.#placer = new Placer(draft);
  }

  /** It throws before it has planned anything, so that one failure leaves the rest of a draft sound. */
  async install(installation: Installation): Promise<void> {
    const draft = this.#draft;
    const { item, entry, standing, tree, isDisabled = draft.checkout.isDisabled(item) } = installation;
    const { copy } = standing;
    const path = draft.checkout.layout.itemPath(item, isDisabled);
    const content = tree
      ? this.#contentOf(installation, tree, path)
      : copy && copy.path !== path
        ? { copyOf: copy.path }
        : undefined;
    const wanted = isDisabled ? [] : await this.#placer.wanted(item, entry, tree ?? copy?.tree ?? []);
    const placements: Placement[] = [];
    for (const placement of wanted)
      if (await this.#mayPlace(installation, placement)) placements.push(placement);
    if (copy && copy.path !== path && entryAt(path)) throw taken(item, path);

    if (isDisabled) await this.#withdraw(item, entry, standing, false);
    if (content) {
      draft.guardBytes(dirname(path));
      draft.put(path, content);
      if (copy && copy.path !== path) draft.put(copy.path, undefined);
      if (tree && (standing.state === 'edited' || standing.state === 'unlocked')) draft.holdsUserWork = true;
    }
    const placed = this.#place(item, placements);
    const installed =
      entry && (tree || (standing.state !== 'edited' && standing.state !== 'stale'))
        ? expectedOf(entry)
        : draft.checkout.remembered(item);
    draft.remember(
      item,
      installed && { ...installed, placed: Object.keys(placed).length > 0 ? placed : undefined },
    );
    draft.lock(item, entry);
  }

  async uninstall(item: Item, standing: Standing, force: boolean): Promise<void> {
    const draft = this.#draft;
    const entry = draft.checkout.entry(item);
    await this.#withdraw(item, entry, standing, force);
    draft.put(draft.checkout.pathOf(item), undefined);
    this.dropPatch(item);
    if (force || standing.copy?.privateFiles.length) draft.holdsUserWork = true;
    draft.remember(item, undefined);
    draft.lock(item, undefined);
  }

  dropPatch(item: Item): void {
    const draft = this.#draft;
    if (!draft.checkout.entry(item)?.patch_digest) return;
    draft.put(draft.checkout.layout.patchPath(item), undefined);
    draft.holdsUserWork = true;
  }

  /** Gives the fingerprints to remember. A link needs none: its target shows that it is ours. */
  #place(item: Item, placements: readonly Placement[]): Record<string, string> {
    const draft = this.#draft;
    const placed: Record<string, string> = { ...draft.checkout.remembered(item)?.placed };
    for (const { client, path, content, notes = [], refusal } of placements) {
      if (refusal) {
        draft.put(path, undefined);
        const hint = `${client} goes without it, unless you add it again with --accept-loss.`;
        draft.diagnostics.push({ ...diagnosticFromError(refusal, '', 'warning'), hint });
        continue;
      }
      const fingerprint = fingerprintOf(content);
      if ('link' in content) delete placed[client];
      else placed[client] = fingerprint;
      if (fingerprintAt(path) === fingerprint) continue;
      draft.put(path, content);
      draft.diagnostics.push(...notes);
      if ('tree' in content) draft.guardBytes(dirname(path));
    }
    return placed;
  }

  /** Takes an item away from every client. */
  async #withdraw(
    item: Item,
    entry: LockEntry | undefined,
    standing: Standing,
    force: boolean,
  ): Promise<void> {
    const draft = this.#draft;
    const placed = draft.checkout.remembered(item)?.placed ?? {};
    for (const { client, path } of this.#placer.present(item)) {
      const wasCopied = entry?.copy || item.kind === 'subagent' || placed[client] !== undefined;
      const isOurs = await this.#placer.isOurs(
        item,
        { client, path },
        wasCopied ? pristineTree(standing) : undefined,
      );
      if (isOurs || (force && (entry?.copy || placed[client] !== undefined))) draft.put(path, undefined);
      else
        this.#noteLeft(
          path,
          `It is not an unedited copy of ${item.name}, so it stays, and ${client} still sees it.`,
        );
    }
  }

  async #mayPlace(
    { item, standing, whenTaken, needsEveryClient }: Installation,
    placement: Placement,
  ): Promise<boolean> {
    const { client, path, content, refusal } = placement;
    if (refusal && needsEveryClient) throw refusal;
    const fingerprint = fingerprintAt(path);
    if (fingerprint === ABSENT || fingerprint === fingerprintOf(content)) return true;
    if (await this.#placer.isOurs(item, placement, pristineTree(standing))) return true;
    if (whenTaken === 'refuse') throw taken(item, path);
    if (whenTaken === 'replace') this.#draft.holdsUserWork = true;
    else
      this.#noteLeft(
        path,
        `It is yours or edited, so it stays, and ${client} sees it instead of the locked ${item.name}.`,
      );
    return whenTaken === 'replace';
  }

  #contentOf({ item, entry, standing, whenTaken }: Installation, tree: Tree, path: string): Content {
    if (entry?.source_type === 'link') {
      const target = resolve(this.#draft.checkout.layout.scope.root, entry.source, entry.path ?? '');
      return {
        link: isAbsolute(entry.source)
          ? target.replaceAll(sep, '/')
          : portableRelative(dirname(path), target),
      };
    }
    const [file] = tree;
    if (item.kind === 'subagent' && file) return { bytes: bytesOf(file) };
    const own = standing.copy && !isLink(standing.copy) ? privateFilesOf(standing.copy) : [];
    const isFree = ({ path: mine }: Tree[number]): boolean =>
      !tree.some(({ path: theirs }) => `${mine}/`.startsWith(`${theirs}/`) || theirs.startsWith(`${mine}/`));
    const blocked = own.find((kept) => !isFree(kept));
    if (blocked && whenTaken !== 'replace') throw taken(item, `${path}/${blocked.path}`);
    if (blocked) this.#draft.holdsUserWork = true;
    return { tree: [...tree, ...own.filter(isFree)] };
  }

  #noteLeft(path: string, message: string): void {
    this.#draft.diagnostics.push({ code: 'left-alone', severity: 'warning', message, path });
  }
}

function pristineTree({ state, copy }: Standing): Tree | undefined {
  return state === 'locked' || state === 'stale' ? copy.tree : undefined;
}

/** A key stays as private as its owner made it. */
function privateFilesOf({ path, privateFiles }: Copy): Tree {
  return privateFiles.map((file) => ({
    ...file,
    mode: (entryAt(`${path}/${file.path}`)?.mode ?? 0o600) & 0o777,
  }));
}

function taken({ name }: Item, path: string): AlreadyInstalledError {
  return new AlreadyInstalledError(
    name,
    path,
    `${path} is yours or edited, and is in the way of ${name}.`,
    `${FORCE_HINT}, or move it.`,
  );
}

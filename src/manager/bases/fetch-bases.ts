// From the names in `extends` to all that a project inherits.

import { posix } from 'node:path';
import { asSkillkeepError, SkillkeepError } from '../../core/errors.js';
import { checkLimit } from '../../core/limits.js';
import { compareText } from '../../core/order.js';
import { decodeText } from '../../core/text.js';
import { bytesOf } from '../../disk/tree.js';
import { canonicalJson } from '../../format/json.js';
import { type Item, KINDS } from '../../items/kinds.js';
import { qualifiedName, typedName } from '../../items/names.js';
import { findBringer } from '../../project/inherited-settings.js';
import { type LockEntry, type Origin, originOf } from '../../project/lock-entry.js';
import {
  allBases,
  baseNamed,
  baseOf,
  entryDigest,
  inheritedRules,
  type LockedBase,
  type LockedBases,
  withChecksum,
} from '../../project/locked-bases.js';
import {
  EMPTY_LOCKFILE,
  entryIn,
  LOCKFILE_VERSION,
  type Lockfile,
  lockedItems,
} from '../../project/lockfile.js';
import { newerLockfile, parseLockfile } from '../../project/parse-lockfile.js';
import { LOCKFILE_NAME, SETTINGS_NAME } from '../../project/places.js';
import { createPolicy } from '../../project/policy.js';
import { parseSettings, type Settings } from '../../project/settings.js';
import type { Fetcher } from '../../sources/fetcher.js';
import { listedAt, plainPath, readSmallFile } from '../../sources/item-files.js';
import { fetchWithin } from '../../sources/listed-files.js';
import type { Snapshot } from '../../sources/source.js';
import type { Layout } from '../installed/layout.js';
import { asLockedPatch, tidyPatch } from '../patches/patch-file.js';
import { shipsSameFiles } from '../plan/prepare.js';
import { baseAddress, findOwnAddresses, invalidBase, locateBase } from './base-sources.js';
import { reachableEntry } from './reachable-entry.js';

/** An item that a base brings. */
export interface InheritedItem {
  readonly item: Item;
  /** As the project is to lock it. */
  readonly entry: LockEntry;
  readonly patch?: string;
  /** The base that brings it, by name. */
  readonly base: string;
}

export interface Inheritance {
  readonly bases: LockedBases;
  /** By qualified name. */
  readonly items: ReadonlyMap<string, InheritedItem>;
}

/** A base, and the way to it. */
interface Link {
  readonly name: string;
  readonly origin: Origin;
}

/** What the project's lockfile has pinned, and which of those pins are to move to the newest commit. */
export interface Pins {
  readonly locked: LockedBases | undefined;
  readonly moving?: readonly string[];
}

export async function fetchBases(
  names: readonly string[],
  { locked, moving = [] }: Pins,
  layout: Layout,
  fetcher: Fetcher,
): Promise<Inheritance> {
  const walk = new BaseWalk(layout, fetcher);
  const bases = await walk.visitAll(names, [], (name) => {
    const kept = moving.includes(name) ? undefined : baseNamed(locked, name);
    return { pin: kept, below: kept?.bases };
  });
  refuseForeignDisabling(bases, layout);
  // A tool that sorts the lockfile's keys has changed nothing, so that is no reason to write it.
  return {
    bases: locked && canonicalJson(locked) === canonicalJson(bases) ? locked : bases,
    items: walk.items,
  };
}

/** Where a base stays, and where its own bases do if it has not pinned them itself. Without a pin, the newest. */
type PinOf = (name: string) => { readonly pin?: Origin; readonly below?: LockedBases };

class BaseWalk {
  readonly items = new Map<string, InheritedItem>();
  readonly #layout: Layout;
  readonly #fetcher: Fetcher;
  #visits = 0;
  #ownAddresses: string[] | undefined;

  constructor(layout: Layout, fetcher: Fetcher) {
    this.#layout = layout;
    this.#fetcher = fetcher;
  }

  /** One after another, so that the first of two equal items is always the same one. */
  async visitAll(names: readonly string[], chain: readonly Link[], pinOf: PinOf): Promise<LockedBases> {
    const bases: [string, LockedBase][] = [];
    for (const name of [...new Set(names)].sort(compareText))
      bases.push([name, await this.#visit(name, chain, pinOf(name))]);
    return Object.fromEntries(bases);
  }

  async #visit(name: string, chain: readonly Link[], { pin, below }: ReturnType<PinOf>): Promise<LockedBase> {
    checkLimit('bases', ++this.#visits, 'What this project extends');
    const named = locateBase(name, this.#layout, chain.at(-1));
    // A pin gives only the commit, so that no lockfile can put another repository in a base's place.
    const { ref, ref_type, commit, version, path } = pin ?? named;
    const snapshot = await this.#fetcher.open(
      pin?.commit
        ? { ...originOf(named), ref, ref_type, commit, version, path: named.refAndPath ? path : named.path }
        : named,
    );
    const link = { name, origin: { ...snapshot.origin, path: plainPath(snapshot.origin.path) || undefined } };
    this.#refuseCycle(chain, link);
    const { settings, lockfile } = await this.#readProject(name, snapshot);
    const bases = await this.visitAll(settings.extends ?? [], [...chain, link], (inner) => {
      const ours = baseNamed(below, inner);
      return { pin: baseNamed(lockfile.bases, inner) ?? ours, below: ours?.bases };
    });
    // What it has inherited comes from the bases themselves, and not from its copy of their entries.
    const own = lockedItems(lockfile).filter((item) => !baseOf(lockfile.bases, item));
    const read = await Promise.all(own.map((item) => readItem(name, snapshot, item, lockfile)));
    return withChecksum({
      ...link.origin,
      rules: inheritedRules(settings),
      items: Object.fromEntries(
        read.map((each) => [qualifiedName(each.item), entryDigest(this.#admit(each))]),
      ),
      bases: settings.extends?.length ? bases : undefined,
    });
  }

  #refuseCycle(chain: readonly Link[], link: Link): void {
    const addressOf = ({ origin }: Link): string => baseAddress(origin, this.#layout);
    this.#ownAddresses ??= findOwnAddresses(this.#layout);
    const isOwn = this.#ownAddresses.includes(addressOf(link));
    if (!isOwn && !chain.some((each) => addressOf(each) === addressOf(link))) return;
    const way = ['this project', ...[...chain, link].map(({ name }) => name)].join(' -> ');
    const message = `The bases form a cycle: ${way}${isOwn ? ', which is this project' : ''}.`;
    throw new SkillkeepError('base-cycle', message, 'Take one of them out of the "extends" that names it.');
  }

  async #readProject(name: string, snapshot: Snapshot): Promise<{ settings: Settings; lockfile: Lockfile }> {
    const [settingsText, lockText] = await Promise.all(
      [SETTINGS_NAME, LOCKFILE_NAME].map((path) => readText(name, snapshot, path)),
    );
    if (settingsText === undefined && lockText === undefined) {
      const hint = `Commit a ${SETTINGS_NAME} or a ${LOCKFILE_NAME} there. To take only its skills, use "add".`;
      throw new SkillkeepError('invalid-base', `The base ${name} is not a skillkeep project.`, hint);
    }
    const { scope, places } = this.#layout;
    try {
      const settings = parseSettings(settingsText, SETTINGS_NAME);
      // A rule that cannot be read would make every hook deny.
      createPolicy({ ...inheritedRules(settings).policy, cwd: scope.root, home: places.home });
      const lockfile =
        lockText === undefined
          ? EMPTY_LOCKFILE
          : parseLockfile(lockText, { ...scope, lockfilePath: LOCKFILE_NAME });
      if (lockfile.version > LOCKFILE_VERSION) throw newerLockfile(lockfile.version);
      return { settings, lockfile };
    } catch (error) {
      const { code, message } = asSkillkeepError(error);
      throw invalidBase(name, message, code === 'newer-lockfile' ? 'Update skillkeep.' : undefined);
    }
  }

  /** The entry that the project gets. Two bases may bring one name only as the same files. */
  #admit(next: InheritedItem): LockEntry {
    const name = typedName(next.item);
    const first = this.items.get(qualifiedName(next.item)) ?? next;
    this.items.set(qualifiedName(next.item), first);
    if (givesSameFiles(first.entry, next.entry)) return first.entry;
    const isOneBase = first.base === next.base;
    throw new SkillkeepError(
      'base-clash',
      isOneBase
        ? `The base ${next.base} is reached in two ways, at commits that lock different versions of ${name}.`
        : `The bases ${first.base} and ${next.base} lock different versions of ${name}.`,
      isOneBase
        ? 'Run "skillkeep update" in the bases that extend it, commit that, and try again.'
        : 'Have both lock one version, or have one of them add it under another name with --as.',
    );
  }
}

export function givesSameFiles(a: LockEntry, b: LockEntry): boolean {
  return (
    shipsSameFiles(a, b) &&
    a.result_hash === b.result_hash &&
    String(a.result_executables) === String(b.result_executables)
  );
}

async function readItem(
  base: string,
  snapshot: Snapshot,
  item: Item,
  lockfile: Lockfile,
): Promise<InheritedItem> {
  const entry = await reachableEntry(base, snapshot, item, entryIn(lockfile, item) as LockEntry);
  if (!entry.patch_digest) return { item, entry, base };
  const path = `.agents/${KINDS[item.kind].folders.patches}/${item.name}.patch`;
  const text = await readText(base, snapshot, path, 'skillBytes');
  const patch = asLockedPatch(text, entry) ?? asLockedPatch(tidyPatch(text ?? ''), entry);
  if (patch === undefined) throw invalidBase(base, `${path} is missing, or is not the patch that is locked.`);
  return { item, entry, patch, base };
}

async function readText(
  base: string,
  snapshot: Snapshot,
  inProject: string,
  limit?: 'skillBytes',
): Promise<string | undefined> {
  const path = posix.join(plainPath(snapshot.origin.path), inProject);
  const file = listedAt(snapshot, path).find((each) => each.path === path);
  if (!file) return undefined;
  if (file.kind === 'link') throw invalidBase(base, `${path} is a link.`);
  if (limit) await fetchWithin(snapshot, [file], { limit, subject: path });
  return decodeText(bytesOf(await (limit ? snapshot.read(file) : readSmallFile(snapshot, file))));
}

/** Otherwise a project could turn off one base's item by way of a second base. */
function refuseForeignDisabling(locked: LockedBases, layout: Layout): void {
  const bases = allBases(locked);
  for (const base of bases) {
    const address = baseAddress(base, layout);
    const isBoundBy = (other: LockedBase): boolean =>
      [other, ...allBases(other.bases)].some((each) => baseAddress(each, layout) === address);
    const foreign = bases.filter((other) => !isBoundBy(other));
    for (const entry of base.rules.disabled ?? []) {
      const bringer = findBringer(entry, foreign);
      if (!bringer) continue;
      const message = `The base ${base.name} disables ${entry}, which the base ${bringer.name} brings.`;
      throw new SkillkeepError(
        'base-clash',
        message,
        `Disable it in ${bringer.name} instead, or extend only one.`,
      );
    }
  }
}

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import { messageOf, withTypedErrors } from '../../core/errors.js';
import { uniqueBy } from '../../core/lists.js';
import { hashTree } from '../../disk/tree.js';
import { slugOf } from '../../format/names.js';
import { isSkillFileName } from '../../format/skill.js';
import type { Item } from '../../items/kinds.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { baseOf } from '../../project/locked-bases.js';
import { findBaseDrift } from '../bases/drift.js';
import type { Copy } from '../installed/copy.js';
import { readCopy } from '../installed/copy.js';
import type { InstalledItem } from '../installed/installed-scope.js';
import { holdsItem, InstalledScope } from '../installed/installed-scope.js';
import { Layout, type ScopeOptions } from '../installed/layout.js';
import { findUnmetNeeds } from '../installed/needs.js';
import { Placements } from '../installed/placements.js';
import { findPluginClashes, findPluginFault } from '../installed/plugin-faults.js';
import { findRefusal, findRefusedBases } from '../installed/refusal.js';
import { findReplaced } from '../installed/replaced.js';
import type { InstallStatus } from '../installed/status.js';
import { adviceOn, adviceOnSecondCopy, adviceText, readSecondCopy, readStatus } from '../installed/status.js';
import { hasBlankDefinition, isTornPlacement } from '../installed/torn-copy.js';
import { findUnmatchedDisabled } from '../installed/unmatched-disabled.js';
import { isPatchInPlace, patchNotInPlace, unusedPatches } from '../patches/patch-file.js';
import type { InProject, RecursiveOptions } from '../recursive.js';
import { inProjects } from '../recursive.js';

export interface CheckOptions extends ScopeOptions {
  /** Default: everything locked or installed. */
  readonly names?: readonly string[];
}

export interface Checked extends Item, InProject {
  readonly status: 'ok' | 'modified' | 'missing-lock' | 'orphaned-lock' | 'hash-error';
  /** In plain words, where `status` does not say it. */
  readonly state?: 'not installed' | 'out of date' | 'damaged' | 'refused';
  readonly lock?: LockEntry;
  readonly diskHash?: string;
  readonly dir: string;
  /** Why it could not be read. */
  readonly error?: string;
  /** What is wrong, and the next step. */
  readonly message?: string;
}

const STATES: Readonly<Partial<Record<InstallStatus['state'], Checked['state']>>> = {
  stale: 'out of date',
  damaged: 'damaged',
};

export interface CheckResult {
  readonly results: readonly Checked[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Compares the bytes on disk with the lockfile. It writes nothing and needs no network. */
export function check(options: CheckOptions & RecursiveOptions = {}): Promise<CheckResult> {
  return inProjects(options, { results: [], diagnostics: [] }, checkScope);
}

function checkScope(options: CheckOptions): Promise<CheckResult> {
  return withTypedErrors(async () => {
    const installed = new InstalledScope(Layout.of(options));
    const placements = new Placements(installed);
    const rivals = findRivals(installed);
    const items = installed.select(options.names);
    const results = items.flatMap((item) => [
      checkItem(installed, item, placements, rivals),
      ...findPrivateSkills(installed, item),
    ]);
    return {
      results,
      diagnostics: [
        ...installed.lockfile.diagnostics,
        ...findBaseDrift(installed),
        ...findRefusedBases(installed),
        ...unusedPatches(installed),
        ...findUnmatchedDisabled(installed),
        ...findReplaced(installed),
        ...findUnmetNeeds(installed, items),
        ...findPluginClashes(installed, placements.clients),
      ],
    };
  });
}

function checkItem(
  installed: InstalledScope,
  item: InstalledItem,
  placements: Placements,
  rivals: readonly Rival[],
): Checked {
  const lock = installed.entry(item);
  const row = (status: Checked['status'], more: Partial<Checked>): Checked => {
    return { name: item.name, kind: item.kind, status, lock, dir: installed.pathOf(item), ...more };
  };
  try {
    const status = readStatus(installed, item);
    const { state, copy } = status;
    const refusal = lock && findRefusal(installed, item, lock, status);
    const shown = state === 'edited' && hasBlankDefinition(item, copy) ? 'damaged' : state;
    const advice = shown === 'locked' ? undefined : adviceText(adviceOn(installed, item, shown, copy));
    if (!copy && !lock && item.kind === 'plugin') {
      const [{ path = '' } = {}] = [
        ...placements.plugins.findEntries(item.name),
        ...placements.present(item),
      ];
      return row('modified', {
        message: `Gone, but clients still have parts of it, as in ${path}. Run ${installed.layout.command('remove --force', item)}.`,
      });
    }
    if (!copy) return row('orphaned-lock', { state: 'not installed', message: refusal ?? advice });
    const diskHash = hashTree(copy.tree);
    if (refusal) return row('modified', { diskHash, state: 'refused', message: refusal });
    const misplaced = placeFault(installed, placements, item, copy);
    if (misplaced) return row('modified', { diskHash, ...misplaced });
    if (!lock) return row('missing-lock', { diskHash, message: advice });
    if (advice) return row('modified', { diskHash, state: STATES[shown], message: advice });
    const drift =
      patchFault(installed, item, lock) ??
      (installed.isDisabled(item)
        ? undefined
        : (clientFault(installed.layout, placements, item, lock, copy) ??
          rivalFault(installed.layout, rivals, item, diskHash)));
    return row(drift ? 'modified' : 'ok', { diskHash, message: drift });
  } catch (error) {
    return row('hash-error', { error: messageOf(error), message: messageOf(error) });
  }
}

/** Some clients search inside a skill's folder too, and load a skill there that `patch` has left out. */
function findPrivateSkills(installed: InstalledScope, item: InstalledItem): Checked[] {
  const own = installed.isDisabled(item) ? [] : (installed.record(item)?.private ?? []);
  return own
    .filter((path) => isSkillFileName(basename(path)))
    .map((path) => join(installed.pathOf(item), path))
    .filter((path) => existsSync(path))
    .map((path) => ({
      kind: item.kind,
      name: basename(dirname(path)),
      status: 'missing-lock',
      dir: dirname(path),
      message: `Not in the lockfile: ${path}`,
    }));
}

/** The setting `disabled` says one thing, and what clients can load says another. */
function placeFault(
  installed: InstalledScope,
  placements: Placements,
  item: InstalledItem,
  copy: Copy,
): Pick<Checked, 'state' | 'message'> | undefined {
  const { layout } = installed;
  const isDisabled = installed.isDisabled(item);
  const stillLoads = (path: string, nextStep: string): Pick<Checked, 'message'> => ({
    message: `Disabled, but clients still load ${path}. ${nextStep}`,
  });
  if (item.strayPath)
    return isDisabled ? stillLoads(copy.path, 'Move that away, or take it out of "disabled".') : undefined;
  const second = readSecondCopy(installed, item, copy);
  // `install` moves only what is locked.
  const move = `Run ${installed.entry(item) ? layout.command('install') : layout.command(isDisabled ? 'disable' : 'enable', item)}.`;
  if (second) return { message: adviceText(adviceOnSecondCopy(installed, item, copy, second)) };
  if (copy.path !== layout.itemPath(item, isDisabled) && copy.tree.length > 0) {
    if (isDisabled) return { state: 'out of date', ...stillLoads(copy.path, move) };
    return {
      state: 'out of date',
      message: `No longer disabled, but still in ${dirname(copy.path)}. ${move}`,
    };
  }
  const live =
    isDisabled && placements.present(item).find(({ path }) => existsSync(path) && holdsItem(item.kind, path));
  const [entry] = isDisabled && item.kind === 'plugin' ? placements.plugins.findEntries(item.name) : [];
  if (entry) return stillLoads(entry.path, `Take "${entry.key.join('.')}" of ${item.name} out of it.`);
  if (live) return stillLoads(live.path, `Move any edits into ${copy.path}, and delete that.`);
  const [link] = isDisabled ? placements.findLinksTo(item.kind, copy.path) : [];
  return link === undefined ? undefined : stillLoads(link, 'Delete that link.');
}

/** An unlocked item, by the name that clients know it by, and where it is. */
type Rival = Item & { readonly path: string };

function findRivals(installed: InstalledScope): Rival[] {
  const unlocked = installed
    .items()
    .filter((item) => !installed.entry(item) && (item.strayPath || !installed.isDisabled(item)));
  return unlocked.map((item) => ({
    kind: item.kind,
    name: slugOf(installed.declaredName(item) ?? item.name),
    path: installed.pathOf(item),
  }));
}

/** A client may load any of the items that have one name. */
function rivalFault(
  layout: Layout,
  rivals: readonly Rival[],
  { kind, name }: Item,
  hash: string,
): string | undefined {
  const rival = rivals.find(
    (each) =>
      each.kind === kind && each.name === name && hashTree(readCopy(layout, each.path)?.tree ?? []) !== hash,
  );
  return (
    rival && `A client may load ${rival.path} in its place, which has the same name. Rename or delete that.`
  );
}

function patchFault({ layout, lockfile }: InstalledScope, item: Item, lock: LockEntry): string | undefined {
  if (isPatchInPlace(layout, item, lock)) return undefined;
  const step = baseOf(lockfile.bases, item) ? 'install --force' : 'install --merge';
  return `${patchNotInPlace(layout, item).message} Run ${layout.command(step)}.`;
}

/** What a client reads in place of the locked files is drift too. */
function clientFault(
  layout: Layout,
  placements: Placements,
  item: Item,
  lock: LockEntry,
  { tree }: Copy,
): string | undefined {
  const places = [...placements.wanted(item, lock, tree), ...placements.present(item)];
  const wrong = uniqueBy(places, (place) => place.path).find(
    (place) => !placements.isCurrent(item, lock, place, tree),
  );
  if (!wrong)
    return item.kind === 'plugin'
      ? findPluginFault(layout, placements.plugins, { name: item.name, tree, choices: lock })
      : undefined;
  const fault = placements.findLinkFault(item, wrong.path);
  if (fault)
    return `${wrong.client} cannot load it: ${wrong.path} ${fault}. Run ${layout.command('install')}.`;
  const occupant = placements.occupant(item, wrong, { entry: lock, tree });
  if (placements.wasPlaced(item, wrong.path, occupant.fingerprint))
    return `${wrong.client} reads another version, at ${wrong.path}. Run ${layout.command('install')}.`;
  if (isTornPlacement(layout, wrong.path, occupant.folder?.tree))
    return `Damaged, at ${wrong.path}. Run ${layout.command('install')}.`;
  return `${wrong.client} reads other files, at ${wrong.path}. Move any edits into the ${item.kind} itself, delete that, and run ${layout.command('install')}.`;
}

// The first step of `install` and `update`: make the lockfile agree with `extends`, all or nothing.

import { diagnosticFromError } from '../../core/diagnostic.js';
import { hasCode, SkillkeepError } from '../../core/errors.js';
import { shellWord } from '../../core/shell-word.js';
import type { Item } from '../../items/kinds.js';
import { qualifiedName } from '../../items/names.js';
import { baseOf, checksumOf, type LockedBases } from '../../project/locked-bases.js';
import { type Lockfile, lockedItems, makeSections } from '../../project/lockfile.js';
import type { Fetcher } from '../../sources/fetcher.js';
import type { Pins } from '../commands/update/summary.js';
import { failureOf } from '../errors.js';
import { InstalledScope } from '../installed/installed-scope.js';
import { Layout } from '../installed/layout.js';
import { notify, type PlanAction, type PlanContext } from '../plan/actions.js';
import { Installer } from '../plan/installer.js';
import { baseNames, findItemsNamed } from './accepted.js';
import type { BaseChange } from './base-changes.js';
import type { BaseRow, WaitingBaseRow } from './base-row.js';
import { findEditedEntries } from './drift.js';
import { fetchBases, type Inheritance } from './fetch-bases.js';
import { reviewBases } from './lost-guards.js';
import { findBasesNamed, refuseBaseName } from './named-bases.js';
import { fetchFilesInUse, type Move, planDropped, planInherited, planToggled } from './plan-items.js';
import { notePulledRules } from './pulled-rules.js';

export interface BaseRequest {
  /** The bases that are to move to their newest commit. `install` has none, and `update` has a list. */
  readonly moving?: readonly string[];
  readonly accept?: readonly string[];
  readonly clients?: readonly string[];
  readonly force?: boolean;
  ask(row: WaitingBaseRow, pins: Pins | undefined): Promise<boolean>;
}

/** A row, with the two commits if it is of a base that moves. */
export interface PinnedRow {
  readonly row: BaseRow;
  readonly pins?: Pins;
}

export interface BasePlan {
  readonly rows: readonly PinnedRow[];
  readonly actions: readonly PlanAction[];
  /** What the rest of the command plans from. Absent while some base's rules are not known. */
  readonly rest?: PlanContext;
  /** The qualified names of the items that are planned for, which the rest must leave alone. */
  readonly settled: ReadonlySet<string>;
  /** The words of `accept` that were not only about bases. */
  readonly accept: readonly string[];
}

interface Proposed extends PinnedRow {
  readonly needsConsent?: boolean;
  /** The entries of `extends` that it belongs to. To accept one is to accept all that it brings. */
  readonly under: readonly string[];
}

interface Proposal {
  readonly proposed: readonly Proposed[];
  readonly actions: readonly PlanAction[];
  readonly next: InstalledScope;
}

/** It leaves `fetcher` judging sources by the rules that hold for the rest of the command. */
export async function planBases(
  context: PlanContext,
  request: BaseRequest,
  fetcher: Fetcher,
): Promise<BasePlan> {
  const { lockfile, settings } = context.installed;
  const [names, pinned] = [settings.extends ?? [], baseNames(lockfile.bases)];
  const { accept = [] } = request;
  const pulled = notePulledRules(context.installed);
  if (context.installed.layout.scope.name === 'user' || names.length + pinned.length === 0)
    return { rows: [], actions: pulled, rest: context, settled: new Set(), accept };
  const old = scopeWith(context.installed.layout, lockfile);
  const { layout } = old;
  for (const typed of accept)
    if (findBasesNamed(typed, [...names, ...pinned], layout).length + findItemsNamed(typed, old).length === 0)
      refuseBaseName(typed, lockfile.bases, layout);
  const areRulesKnown = names.every((name) => pinned.includes(name)) && hasChecksums(lockfile.bases);
  const isAbout = (typed: string, scope: InstalledScope): boolean => findItemsNamed(typed, scope).length > 0;
  /** Without `other`, the state that is not kept, nothing tells a misspelt word from a new item's name. */
  const restOfAccept = (kept: InstalledScope, other?: InstalledScope): string[] =>
    accept.filter(
      (typed) =>
        isAbout(typed, kept) ||
        (other &&
          !isAbout(typed, other) &&
          findBasesNamed(typed, [...names, ...pinned], layout).length === 0),
    );
  const stay = (
    rows: readonly PinnedRow[],
    actions: readonly PlanAction[],
    other?: InstalledScope,
  ): BasePlan => {
    fetcher.judgeBy(layout.settings);
    const rest = areRulesKnown ? { ...context, installed: old } : undefined;
    return {
      rows,
      actions: [...pulled, ...actions],
      rest,
      settled: itemNames(rows),
      accept: restOfAccept(old, other),
    };
  };

  let proposal: Proposal;
  try {
    proposal = await propose({ ...context, installed: old }, request, fetcher);
  } catch (thrown) {
    const error = failureOf(thrown, fetcher.signal);
    // The lockfile has all that a restore needs, so only the comparison with the base is lost.
    const isOnlyRestore = !request.moving && areRulesKnown && pinned.every((name) => names.includes(name));
    if (
      isOnlyRestore &&
      hasCode(thrown, 'source-unreachable', 'unauthorized', 'timeout', 'rate-limited') &&
      !hasDrifted(lockfile)
    ) {
      const warning = diagnosticFromError(thrown, layout.scope.lockfilePath, 'warning');
      const message = `It could not be compared with its bases. ${warning.message}`;
      return stay([], notify({ ...warning, message }));
    }
    const name = (names.length > 0 ? names : pinned).join(', ');
    return stay([{ row: { kind: 'base', name, status: 'error', message: error.message, error } }], []);
  }
  const { proposed, actions, next } = proposal;
  const waiting = await findWaiting(proposal, request, baseNames(lockfile.bases, next.lockfile.bases));
  if (waiting.length > 0) {
    const held = proposed.filter((each) => each.row.status !== 'unchanged' && !waiting.includes(each));
    return stay([...waiting.map(asWaiting), ...held.map(asHeld)], [], next);
  }
  const rest = { ...context, installed: next };
  return {
    rows: proposed,
    actions: [...pulled, ...actions],
    rest,
    settled: itemNames(proposed),
    accept: restOfAccept(next, old),
  };
}

function itemNames(rows: readonly PinnedRow[]): Set<string> {
  return new Set(
    rows.flatMap(({ row: { kind, name } }) => (kind === 'base' ? [] : qualifiedName({ kind, name }))),
  );
}

async function propose(context: PlanContext, request: BaseRequest, fetcher: Fetcher): Promise<Proposal> {
  const { installed: old } = context;
  const { layout, lockfile } = old;
  const { moving, force = false } = request;
  const [names, pinned] = [old.settings.extends ?? [], baseNames(lockfile.bases)];
  const added = names.filter((name) => !pinned.includes(name));
  const dropped = pinned.filter((name) => !names.includes(name));
  const isSwap = added.length > 0 && dropped.length > 0;
  if (isSwap && !moving) {
    const message = `"extends" now has ${added.join(', ')} in the place of ${dropped.join(', ')}.`;
    throw new SkillkeepError(
      'base-not-pinned',
      message,
      `Run ${layout.command('update')}, which reviews the move.`,
    );
  }
  // A base's `allowedSources` is about items, and need not list the base itself.
  fetcher.judgeBy(new Layout(layout.places, layout.scope, { bases: {} }).settings);
  const inheritance = await fetchBases(names, { locked: lockfile.bases, moving }, layout, fetcher);
  const { bases, items } = inheritance;
  const next = scopeWith(layout, withInheritance(lockfile, inheritance), inheritance);
  fetcher.judgeBy(next.layout.settings);

  const installer = new Installer({ ...context, installed: next }, request.clients);
  const move: Move = { old, next, installer, fetcher, force };
  const isAddition = (under: readonly string[]): boolean =>
    !isSwap && under.every((name) => added.includes(name));
  const planned = await Promise.all(
    [...items.values()].map(async (inherited) => {
      const under = findUnder(bases, inherited.item);
      return { ...(await planInherited(move, inherited, isAddition(under))), under };
    }),
  );
  for (const item of lockedItems(lockfile).filter((each) => !next.entry(each))) {
    const base = baseOf(lockfile.bases, item)?.name ?? '';
    planned.push({ ...planDropped(move, item, base), under: findUnder(lockfile.bases, item) });
  }
  // `install` moves the project's own items as it restores them.
  for (const item of moving ? lockedItems(next.lockfile).filter((each) => !baseOf(bases, each)) : [])
    planned.push({ ...planToggled(move, item), under: [] });
  const changes = await reviewBases(lockfile, next.lockfile, next.layout.settings, (item) =>
    fetchFilesInUse(move, item),
  );
  const isRepair =
    hasDrifted(lockfile) || (changes.length > 0 && added.length + dropped.length === 0 && !moving?.length);
  return {
    next,
    proposed: [
      ...changes.map((change) => proposeBase(change, isSwap)),
      ...(moving ?? [])
        .filter((name) => changes.every((change) => change.name !== name))
        .map((name): Proposed => ({ row: { kind: 'base', name, status: 'unchanged' }, under: [name] })),
      ...planned.flatMap(({ row, needsConsent, under }) => (row ? { row, needsConsent, under } : [])),
    ],
    actions: [
      ...planned.flatMap(({ actions }) => actions),
      { type: 'lock-bases', bases },
      ...(isRepair ? noteRepair(layout) : []),
    ],
  };
}

function proposeBase({ name, before, after, widened, diff }: BaseChange, isSwap: boolean): Proposed {
  const [from, to] = [before, after].map((base) => base && (base.version ?? base.commit?.slice(0, 7)));
  const row = { kind: 'base', name, diff, ...(widened.length > 0 && { widened }) } as const;
  // Whoever adds or removes an entry of `extends` asks for its rules to come or go.
  const needsConsent = widened.length > 0 && (isSwap || (!!before && !!after));
  const about = { needsConsent, under: [name] };
  if (!after) return { ...about, row: { ...row, status: 'removed', message: 'Its rules no longer hold.' } };
  if (!before)
    return { ...about, row: { ...row, status: 'installed', message: `Pinned at ${to}.`, isNew: true } };
  const message = from === to ? `Still at ${to}.` : `${from} -> ${to}`;
  return { ...about, row: { ...row, status: 'updated', message }, pins: [before, after] };
}

/** After one refusal nothing more is asked, since nothing will be done. */
async function findWaiting(
  { proposed, next }: Proposal,
  request: BaseRequest,
  names: string[],
): Promise<Proposed[]> {
  const { accept = [] } = request;
  const bases = accept.flatMap((typed) => findBasesNamed(typed, names, next.layout));
  const items = accept.flatMap((typed) => findItemsNamed(typed, next));
  const open = proposed.filter(
    ({ row, needsConsent, under }) =>
      needsConsent &&
      !under.some((name) => bases.includes(name)) &&
      (row.kind === 'base' || !items.includes(qualifiedName({ kind: row.kind, name: row.name }))),
  );
  for (const { row, pins } of open) {
    const { widened = [], diff = '' } = row;
    if (!(await request.ask({ ...row, status: 'needs-review', widened, diff }, pins))) return open;
  }
  return [];
}

function asWaiting({ row, pins, under: [base = ''] }: Proposed): PinnedRow {
  const reason = row.kind === 'base' ? 'It loosens rules.' : 'It needs your consent.';
  const message = `${reason} To agree to all that the base brings, add --accept ${shellWord(base)}.`;
  return { row: { ...row, status: 'needs-review', message }, pins };
}

function asHeld({ row: { widened, isNew, ...row }, pins }: Proposed): PinnedRow {
  return { row: { ...row, status: 'held', message: `It would be ${row.status} along with the rest.` }, pins };
}

/** An error, so that CI does not pass on a committed lockfile that it has had to mend. */
function noteRepair({ scope }: Layout): PlanAction[] {
  return notify({
    code: 'base-drift',
    severity: 'error',
    message: 'It differs from what its bases have at their pinned commits. This change mends that.',
    path: scope.lockfilePath,
    hint: 'Commit the mended lockfile.',
  });
}

function hasChecksums(bases: LockedBases = {}): boolean {
  return Object.values(bases).every((base) => base.checksum === checksumOf(base));
}

function hasDrifted(lockfile: Lockfile): boolean {
  return !hasChecksums(lockfile.bases) || findEditedEntries(lockfile).length > 0;
}

function findUnder(bases: LockedBases | undefined, item: Item): string[] {
  return Object.entries(bases ?? {}).flatMap(([name, base]) => (baseOf({ [name]: base }, item) ? name : []));
}

function withInheritance(lockfile: Lockfile, { bases, items }: Inheritance): Lockfile {
  const sections = makeSections((section, kind) => {
    const own = Object.entries(lockfile[section]).filter(([name]) => !baseOf(lockfile.bases, { kind, name }));
    const inherited = [...items.values()].filter(({ item }) => item.kind === kind);
    return Object.fromEntries([...own, ...inherited.map(({ item, entry }) => [item.name, entry])]);
  });
  return { ...lockfile, ...sections, bases };
}

/** The scope as it is once `lockfile`, and any inherited patches, are written. */
function scopeWith({ places, scope }: Layout, lockfile: Lockfile, inheritance?: Inheritance): InstalledScope {
  const findPatch = (item: Item): string | undefined => inheritance?.items.get(qualifiedName(item))?.patch;
  return new InstalledScope(new Layout(places, scope, { bases: lockfile.bases ?? {}, findPatch }), lockfile);
}

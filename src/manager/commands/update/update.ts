import { hasCode, SkillkeepError } from '../../../core/errors.js';
import type { Item } from '../../../items/kinds.js';
import { qualifiedName, typedName } from '../../../items/names.js';
import { originOf } from '../../../project/lock-entry.js';
import type { Widening } from '../../../review/widening.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import type { BaseRow, RowSubject } from '../../bases/base-row.js';
import { refuseInherited } from '../../bases/drift.js';
import type { ChangeOptions, Outcome, Planned } from '../../change.js';
import { change } from '../../change.js';
import { askingOnce, type ConsentOptions, findAccepted } from '../../consent/accept.js';
import { diffForReview } from '../../consent/review-diff.js';
import type { Failure } from '../../errors.js';
import { failureOf } from '../../errors.js';
import { fetching } from '../../fetching.js';
import { lockedAcceptables, selectBySource, sourceNameOf } from '../../installed/by-source.js';
import type { InstalledItem, InstalledScope } from '../../installed/installed-scope.js';
import { adviceOn, adviceText, hasEdits, readStatus } from '../../installed/status.js';
import type { PlanAction, PlanContext } from '../../plan/actions.js';
import { notify } from '../../plan/actions.js';
import { Installer } from '../../plan/installer.js';
import { fetchToRestore, fetchUpstream, unlessGone } from '../../plan/locked-files.js';
import type { InProject, RecursiveOptions } from '../../recursive.js';
import { inProjects } from '../../recursive.js';
import { planMove } from './follow.js';
import { planKeep } from './keep.js';
import type { NewItem } from './new-items.js';
import { planNewItems } from './new-items.js';
import { describePin } from './pins.js';
import type { Proposal, UpdateChoices } from './propose.js';
import { propose } from './propose.js';
import { RenamedUpstream } from './successor.js';
import { fetchSummary, type Pins, type UpdateSummary } from './summary.js';
import { describeBasePin, updateBases } from './update-bases.js';

export interface UpdateOptions
  extends ChangeOptions,
    UpdateChoices,
    ConsentOptions<Waiting>,
    RecursiveOptions {
  /** Update all that is locked from this source, besides the named. */
  readonly source?: string;
  /** Stop following the chosen items' sources, and keep them as they are, for teammates too. */
  readonly keep?: boolean;
  /** Leave out, from now on, what is new in the sources that were added whole. */
  readonly skipNew?: boolean;
}

/** It has a summary in a dry run, and when `review` is asked about it. */
export interface Updated extends RowSubject, Pick<BaseRow, 'base' | 'isNew'>, UpdateSummary, InProject {
  readonly status:
    | BaseRow['status']
    | 'merged'
    | 'kept'
    | 'conflict'
    | 'skipped-user-modified'
    | 'skipped-no-lockfile';
  /** The source's hash as it was locked, and as it is now if that was found out. */
  readonly oldHash?: string;
  readonly newHash?: string;
  readonly message?: string;
  /** The name that its source now has for it. */
  readonly renamedTo?: string;
  /** What the new version asks for that the old one did not. */
  readonly widened?: readonly Widening[];
  /** From the old version to the new: in a dry run, and for an update that waits on the user. */
  readonly diff?: string;
  readonly error?: Failure;
}

export type UpdatedItem = Updated & Item;

/** An update that needs consent. */
export type Waiting = Updated & Required<Pick<Updated, 'widened' | 'diff'>>;

export interface UpdateResult extends Outcome {
  readonly results: readonly Updated[];
  /** What the sources that were added whole have gained. None of it is installed. */
  readonly newItems: readonly (NewItem & InProject)[];
}

/** What one item's source has: the row to report, and what to install if that row goes ahead. */
interface Prospect {
  readonly row: UpdatedItem;
  readonly pins?: Pins;
  readonly proposal?: Proposal;
  /** For a change that installs nothing. */
  readonly actions?: readonly PlanAction[];
}

interface Question {
  readonly row: Waiting;
  readonly pins: Pins | undefined;
}

/** Moves to the newest version that each entry's ref allows. One failure does not stop the rest. */
export async function update(options: UpdateOptions = {}): Promise<UpdateResult> {
  checkChoices(options);
  return inProjects(options, { results: [], newItems: [], changes: [], diagnostics: [] }, updateScope);
}

function checkChoices({ names = [], source, ref, follow, keep, skipNew }: UpdateOptions): void {
  const isChosen = names.length > 0 || source !== undefined;
  const refuse = (message: string, hint: string): never => {
    throw new SkillkeepError('usage', message, hint);
  };
  if (ref && !isChosen) refuse('--ref needs names.', 'Say which skills are to follow it, or give --source.');
  if (keep && !isChosen) refuse('--keep needs names.', 'Say which skills to keep, or give --source.');
  if (keep && (ref || follow !== undefined))
    refuse('--keep stays on the locked version.', 'Leave out --ref and --follow.');
  if (follow !== undefined && (names.length !== 1 || source !== undefined))
    refuse('--follow takes one installed name.', 'Write "skillkeep update <old> --follow <new>".');
  if (skipNew && names.length > 0 && source === undefined)
    refuse('--skip-new is about whole sources.', 'Leave out the names, or give --source.');
}

function updateScope(options: UpdateOptions): Promise<UpdateResult> {
  const label = ['update', ...(options.names ?? [])].join(' ');
  return fetching(options, (fetcher) => {
    const ask = askingOnce<Question>(
      ({ row }) => row,
      async ({ row, pins }) =>
        (await options.review?.({ ...row, ...(await fetchSummary(row.diff, pins, fetcher)) })) ?? false,
    );
    return change(options, {
      label,
      onRetry: () => fetcher.startOver(),
      async plan(context): Promise<Planned<Omit<UpdateResult, keyof Outcome>>> {
        const { rows, actions, rest, settled, choices } = await updateBases(
          context,
          options,
          (row, pins) => ask({ row, pins }),
          fetcher,
        );
        const own = rest
          ? await planUpdate(rest, { ...options, ...choices }, settled, fetcher, ask)
          : { result: { results: [], newItems: [] }, actions: notify(...fetcher.diagnostics) };
        return {
          result: { ...own.result, results: [...rows, ...own.result.results] },
          actions: [...actions, ...own.actions],
        };
      },
    });
  });
}

async function planUpdate(
  context: PlanContext,
  options: UpdateOptions,
  settled: ReadonlySet<string>,
  fetcher: Fetcher,
  ask: (question: Question) => Promise<boolean>,
): Promise<Planned<Omit<UpdateResult, keyof Outcome>>> {
  const { installed } = context;
  const { accept = [], source, force, dryRun } = options;
  const ofSource = source === undefined ? [] : selectBySource(installed, source);
  const names = [...(options.names ?? []), ...ofSource.map(qualifiedName)];
  const all = installed.items();
  const accepted = findAccepted(accept, lockedAcceptables(installed), installed.layout, (typed) =>
    installed.find(typed, all),
  );
  const failed = ({ kind, name }: Item, thrown: unknown): UpdatedItem => {
    const failure = failureOf(thrown, options.signal);
    const keep = `If it is gone for good, ${installed.layout.command('update', { kind, name }, '--keep')} keeps your copy.`;
    const isGone = hasCode(thrown, 'source-not-found') && !options.keep;
    const error = isGone ? { ...failure, hint: `${failure.hint} ${keep}` } : failure;
    const oldHash = installed.entry({ kind, name })?.hash;
    const renamedTo = thrown instanceof RenamedUpstream ? thrown.renamedTo : undefined;
    return { kind, name, status: 'error', oldHash, message: error.message, renamedTo, error };
  };
  const items = installed
    .select(names, all)
    .filter(({ strayPath }) => names.length > 0 || !strayPath)
    .filter((item) => !settled.has(qualifiedName(item)));
  const choices = { ...options, names: names.length > 0 ? items.map(({ name }) => name) : [] };
  const prospects = await Promise.all(
    items.map((item) =>
      findProspect(installed, item, choices, fetcher).catch(
        (error: unknown): Prospect => ({ row: failed(item, error) }),
      ),
    ),
  );
  const agreed: Prospect[] = [];
  for (const prospect of prospects) {
    const mayWiden = async (row: Waiting): Promise<boolean> =>
      accepted.has(qualifiedName(prospect.row)) || ask({ row, pins: prospect.pins });
    agreed.push(
      await seekConsent(prospect, options, mayWiden).catch((error: unknown) => {
        // The user has left the prompt, which ends the whole run.
        if (hasCode(error, 'cancelled')) throw error;
        return { row: failed(prospect.row, error) };
      }),
    );
  }

  const installer = new Installer(context);
  const actions = agreed.map((prospect) => prospect.actions ?? []);
  const rows = agreed.map(({ row, proposal }): UpdatedItem => {
    if (!proposal) return row;
    const { entry, replaces: status, tree } = proposal;
    const [item, whenTaken] = [{ kind: row.kind, name: row.name }, force ? 'replace' : 'refuse'] as const;
    try {
      const installation = { item: { ...item, name: entry.name }, entry, status, tree, whenTaken };
      const own =
        entry.name === item.name
          ? installer.install(installation)
          : planMove(installed, installer, item, installation);
      actions.push([...own, ...proposal.actions]);
      return dryRun ? { ...row, diff: diffOf(proposal) } : row;
    } catch (error) {
      return failed(item, error);
    }
  });
  const results = await Promise.all(
    rows.map(async (row, at) =>
      dryRun && row.diff ? { ...row, ...(await fetchSummary(row.diff, prospects[at]?.pins, fetcher)) } : row,
    ),
  );
  // Whoever names items, keeps them or moves them to another ref is not asking what else their source has.
  const asksForNew = (source !== undefined || names.length === 0) && !options.keep && !options.ref;
  const news = await planNewItems(installed, asksForNew ? results : [], options.skipNew ?? false, fetcher);
  return {
    result: { results, newItems: news.result },
    actions: [...actions.flat(), ...news.actions, ...notify(...fetcher.diagnostics)],
  };
}

async function findProspect(
  installed: InstalledScope,
  item: InstalledItem,
  options: UpdateOptions,
  fetcher: Fetcher,
): Promise<Prospect> {
  const entry = installed.entry(item);
  const known = { kind: item.kind, name: item.name, oldHash: entry?.hash };
  if (!entry)
    return {
      row: {
        ...known,
        status: 'skipped-no-lockfile',
        message: adviceOn(installed, item, 'unlocked').problem,
      },
    };
  if (options.keep || options.ref || options.follow !== undefined) refuseInherited(installed, item);
  if (options.keep) {
    const { result, actions } = await planKeep(installed, item, entry, fetcher);
    const message = result ?? describePin(entry);
    return {
      row: { ...known, newHash: entry.hash, status: result ? 'kept' : 'unchanged', message },
      actions,
    };
  }
  const { ref, follow } = options;
  if (ref && !entry.commit && !entry.version)
    throw new SkillkeepError('usage', `${entry.source} has no refs.`, 'Leave out --ref.');
  const status = readStatus(installed, item);
  // Edits are recorded with `patch` first, unless the version that they were made to is gone.
  const mayMerge = async (): Promise<boolean> =>
    !!options.merge && !(await fetchUpstream(item, entry, fetcher).catch(unlessGone));
  if (hasEdits(status) && !options.force && !(await mayMerge())) {
    return {
      row: {
        ...known,
        status: 'skipped-user-modified',
        message: adviceText(adviceOn(installed, item, status.state)),
      },
    };
  }
  const basePin = describeBasePin(installed, item);
  const pin = basePin ?? (ref ? undefined : describePin(entry));
  if (pin && follow !== undefined)
    throw new SkillkeepError(
      'usage',
      `${item.name} does not follow its source. ${pin}`,
      'For a repository, add --ref <branch>.',
    );
  const newest = pin
    ? undefined
    : await fetcher.newest({ ...originOf(entry), ...(ref && { ref, ref_type: undefined }) });
  const isOutdated =
    newest && (ref || follow !== undefined || !entry.commit || newest.commit !== entry.commit);
  let proposal = isOutdated
    ? await propose({ installed, item, entry, status, newest }, options, fetcher)
    : undefined;
  if (!proposal && status.state === 'locked')
    return {
      row: {
        ...known,
        newHash: entry.hash,
        status: 'unchanged',
        message: basePin && !options.names?.length ? undefined : pin,
      },
    };
  proposal ??= {
    status: 'updated',
    message: options.dryRun ? 'It would be restored as locked.' : 'Restored as locked.',
    entry,
    replaces: status,
    ...(await fetchToRestore(installed.layout, item, entry, fetcher)),
  };
  const { message, widened } = proposal;
  const [from, to] = [entry, proposal.entry].map(sourceNameOf);
  const renamedTo = from === to ? undefined : to;
  return {
    row: { ...known, status: proposal.status, newHash: proposal.entry.hash, message, renamedTo, widened },
    pins: [entry, proposal.entry],
    proposal,
  };
}

/** An update that is held back comes out without its proposal, and with the diff that the user needs to decide. */
async function seekConsent(
  prospect: Prospect,
  { merge, dryRun }: UpdateOptions,
  mayWiden: (row: Waiting) => Promise<boolean>,
): Promise<Prospect> {
  const { row, proposal } = prospect;
  if (!proposal) return prospect;
  if (row.status === 'conflict' && !merge) return { row: { ...row, diff: diffOf(proposal) } };
  if (!row.widened?.length) return prospect;
  const advice = `It asks for more. Add --dry-run to see its diff, or --accept ${typedName(row)} to agree.`;
  const message = dryRun ? row.message : advice;
  const waiting: Waiting & Item = {
    ...row,
    widened: row.widened,
    diff: diffOf(proposal) ?? '',
    status: 'needs-review',
    message,
  };
  return (await mayWiden(waiting)) ? prospect : { row: waiting };
}

function diffOf({ compared, widened }: Proposal): string | undefined {
  return compared && diffForReview(...compared, widened);
}

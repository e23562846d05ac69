import { SkillkeepError } from '../../../core/errors.js';
import type { Item } from '../../../items/kinds.js';
import { baseOf } from '../../../project/locked-bases.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import type { BaseRow } from '../../bases/base-row.js';
import { findBasesNamed } from '../../bases/named-bases.js';
import { type BasePlan, type BaseRequest, planBases } from '../../bases/plan-bases.js';
import type { InstalledScope } from '../../installed/installed-scope.js';
import type { PlanContext } from '../../plan/actions.js';
import { fetchSummary, type UpdateSummary } from './summary.js';

interface Choices {
  readonly names?: readonly string[];
  readonly source?: string;
  readonly accept?: readonly string[];
  readonly ref?: string;
  readonly keep?: boolean;
  readonly follow?: string;
  readonly force?: boolean;
  readonly dryRun?: boolean;
}

export interface BaseUpdate extends Omit<BasePlan, 'rows' | 'accept'> {
  readonly rows: readonly (BaseRow & UpdateSummary)[];
  /** The choices, less the words that meant bases. */
  readonly choices: Pick<Choices, 'names' | 'source' | 'accept'>;
}

/** Moves the bases that are named or, if nothing is, all of them. */
export async function updateBases(
  context: PlanContext,
  { names = [], source, accept, ref, keep, follow, force, dryRun }: Choices,
  ask: BaseRequest['ask'],
  fetcher: Fetcher,
): Promise<BaseUpdate> {
  const { settings, layout } = context.installed;
  const all = settings.extends ?? [];
  const basesOf = (typed: string): string[] => findBasesNamed(typed, all, layout);
  const words = source === undefined ? names : [...names, source];
  const moving = words.length > 0 ? [...new Set(words.flatMap(basesOf))] : all;
  if ((ref || keep || follow !== undefined) && words.length > 0 && moving.length > 0)
    throw new SkillkeepError(
      'usage',
      'A base takes no --ref, --keep or --follow.',
      'Write the ref in "extends", as owner/repo#ref, and update.',
    );
  const plan = await planBases(context, { moving, accept, force, ask }, fetcher);
  const rows = plan.rows.map(async ({ row: { diff, ...row }, pins }) => {
    if (diff === undefined || !(dryRun || row.status === 'needs-review')) return row;
    return { ...row, diff, ...(dryRun && (await fetchSummary(diff, pins, fetcher))) };
  });
  const isAllBases = words.length > 0 && words.every((typed) => basesOf(typed).length > 0);
  return {
    ...plan,
    rows: await Promise.all(rows),
    rest: isAllBases ? undefined : plan.rest,
    choices: {
      names: names.filter((typed) => basesOf(typed).length === 0),
      source: source !== undefined && basesOf(source).length === 0 ? source : undefined,
      accept: plan.accept,
    },
  };
}

/** Why an item does not follow its own source, if a base brings it. */
export function describeBasePin({ lockfile, layout }: InstalledScope, item: Item): string | undefined {
  const base = baseOf(lockfile.bases, item);
  return base && `It moves with the base ${base.name}, by ${layout.command('update')}.`;
}

import { SkillkeepError } from '../../../core/errors.js';
import { canonicalJson } from '../../../format/json.js';
import { typedName } from '../../../items/names.js';
import type { LockedBases } from '../../../project/locked-bases.js';
import type { Lockfile } from '../../../project/lockfile.js';
import { readSettings } from '../../../project/settings.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { compareUrl } from '../../../sources/git/compare-url.js';
import { findEditedEntries } from '../../bases/drift.js';
import { fetchBases } from '../../bases/fetch-bases.js';
import { type FetchOld, reviewBases } from '../../bases/lost-guards.js';
import { diffStat } from '../../consent/diff-stat.js';
import { failureOf } from '../../errors.js';
import { Layout } from '../../installed/layout.js';
import type { LockChange } from './lock-change.js';

/** A row for each base whose pin or rules differ between two lockfiles. Their items have rows of their own. */
export async function diffBases(
  before: Lockfile,
  after: Lockfile,
  layout: Layout,
  fetcher: Fetcher,
  fetchOld: FetchOld,
): Promise<LockChange[]> {
  const names = readSettings(layout.scope).extends ?? [];
  // Without `extends` no base's rules hold, whatever the lockfile still has.
  const holding = names.length > 0 ? after.bases : undefined;
  const changes = await reviewBases(before, { ...after, bases: holding }, layout.settings, fetchOld);
  const rows = changes.map(({ name, before: from, after: to, widened, diff }): LockChange => {
    const reasons = from ? [] : ['Its updates come from a new base.'];
    return {
      kind: 'base',
      name,
      status: !from ? 'added' : to ? 'updated' : 'removed',
      needsConsent: widened.length + reasons.length > 0,
      widened,
      reasons,
      oldPin: from,
      newPin: to,
      stat: diffStat(diff),
      compareUrl: from && to && compareUrl(from, to),
      diff,
    };
  });
  if (!holding) return rows;
  try {
    await requireAsPinned(after, holding, rows.length > 0, layout, fetcher);
    return rows;
  } catch (thrown) {
    const error = failureOf(thrown, fetcher.signal);
    const nothing = { widened: [], reasons: [], diff: '' };
    return [
      { kind: 'base', name: names.join(', '), status: 'error', needsConsent: true, ...nothing, error },
      ...rows,
    ];
  }
}

/** A pull request can rewrite a base's record together with its checksum, so a changed one is compared with the base. */
async function requireAsPinned(
  lockfile: Lockfile,
  locked: LockedBases,
  hasChanged: boolean,
  layout: Layout,
  fetcher: Fetcher,
): Promise<void> {
  const drift = (what: string): SkillkeepError =>
    new SkillkeepError(
      'base-drift',
      `What the lockfile has of ${what} is not what the pinned commit has.`,
      `Run ${layout.command('install')}, and commit the result.`,
    );
  const edited = findEditedEntries(lockfile).map(({ item }) => typedName(item));
  if (edited.length > 0) throw drift(edited.join(', '));
  if (!hasChanged) return;
  fetcher.judgeBy(new Layout(layout.places, layout.scope, { bases: {} }).settings);
  const { bases } = await fetchBases(Object.keys(locked), { locked }, layout, fetcher).finally(() =>
    fetcher.judgeBy(layout.settings),
  );
  if (canonicalJson(bases) !== canonicalJson(locked)) throw drift('its bases');
}

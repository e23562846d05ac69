import { hasCode } from '../../core/errors.js';
import type { Item } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import type { Fetcher } from '../../sources/fetcher.js';
import { failureOf } from '../errors.js';
import { isGone } from './locked-files.js';

/** The failures after which each use goes on without the old version. */
const MAY_GO_ON = {
  // A report changes nothing, and is wanted most when an item has moved from a source that is gone.
  report: (): boolean => true,
  // An outage passes, and must not hide what the new version drops.
  review: (error: unknown): boolean => isGone(error) || hasCode(error, 'invalid-patch', 'source-not-allowed'),
  // A patch that cannot be read would be lost.
  merge: isGone,
};

interface OldVersion<Files> {
  readonly item: Item;
  readonly use: keyof typeof MAY_GO_ON;
  fetch(): Promise<Files>;
  /** What serves if it cannot be had. */
  readonly standIn?: Files;
}

/** The version that a new one is compared with. Without it, all of the new one counts as new, and a warning says so. */
export async function fetchOldFiles<Files>(
  { item, use, fetch, standIn }: OldVersion<Files>,
  fetcher: Fetcher,
): Promise<Files | undefined> {
  try {
    return await fetch();
  } catch (error) {
    if (!MAY_GO_ON[use](error)) throw error;
    if (standIn) return standIn;
    const { code, message } = failureOf(error, fetcher.signal);
    const lead = `The old version of ${typedName(item)} cannot be read, so it counts as empty.`;
    fetcher.diagnostics.push({ code, severity: 'warning', message: `${lead} ${message}`, path: '' });
    return undefined;
  }
}

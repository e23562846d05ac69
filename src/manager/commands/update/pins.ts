import type { LockEntry } from '../../../project/lock-entry.js';

/** Beside the patches: the files of items that have outlived their source. */
export const KEPT_FOLDER = 'kept';

const KEPT_SOURCE = /[\\/]\.(agents|skillkeep)[\\/]kept$/;

/** Whether `update --keep` has made the scope itself the item's source. */
export function isKept({ source_type, source }: LockEntry): boolean {
  return source_type === 'local' && KEPT_SOURCE.test(source);
}

/** Why `update` leaves an entry where it is. Undefined for one that follows its source. */
export function describePin(entry: LockEntry): string | undefined {
  const { source_type, ref, ref_type } = entry;
  if (source_type === 'link') return 'Linked to its source.';
  if (isKept(entry)) return `Kept in ${entry.source}.`;
  if (ref_type === 'tag') return `Pinned to the tag ${ref}.`;
  return ref_type === 'commit' ? `Pinned to the commit ${ref?.slice(0, 7)}.` : undefined;
}

import { qualifiedName } from '../../items/names.js';
import type { Lockfile, Sections } from '../../project/lockfile.js';
import { formatWholeSources, type WholeSource, wholeKey } from '../../project/whole-source.js';
import { entriesFrom, sourceNameOf } from '../installed/by-source.js';
import type { PlanAction } from './actions.js';

/**
 * The lockfile's `sources` once its entries are `after`, with those that `actions` set. An item that leaves
 * the lockfile is left out from then on, and a source goes with its last item.
 */
export function nextWholeSources(
  before: Lockfile,
  after: Sections,
  actions: readonly PlanAction[],
): WholeSource[] {
  const set = actions.flatMap((action) => (action.type === 'lock-source' ? action.whole : []));
  const renamed = actions.flatMap((action) =>
    action.type === 'forget-name' ? qualifiedName(action.item) : [],
  );
  const earlier = new Map(before.sources?.map((whole) => [wholeKey(whole), whole]));
  const wholes = new Map([...earlier, ...set.map((whole) => [wholeKey(whole), whole] as const)]);
  return [...wholes].flatMap(([key, whole]) => {
    const namesIn = (sections: Sections): string[] =>
      entriesFrom(sections, whole.kind, whole).map(sourceNameOf);
    const locked = new Set(namesIn(after));
    if (locked.size === 0) return [];
    const left_out = [...(whole.left_out ?? []), ...namesIn(before)].filter(
      (name) => !locked.has(name) && !renamed.includes(qualifiedName({ kind: whole.kind, name })),
    );
    const old = earlier.get(key);
    // A later commit alone is no reason to touch the lockfile.
    const isSame =
      old && formatWholeSources([old]) === formatWholeSources([{ ...whole, left_out, commit: old.commit }]);
    return isSame ? old : { ...whole, left_out };
  });
}

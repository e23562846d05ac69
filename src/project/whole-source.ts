import * as v from 'valibot';
import { compareText } from '../core/order.js';
import { ITEM_KINDS, type ItemKind } from '../items/kinds.js';
import type { Origin } from './lock-entry.js';

/** A source from which every item of one kind was added. Its items' entries say which ref it follows. */
export interface WholeSource extends Pick<Origin, 'source_type' | 'source' | 'path'> {
  readonly kind: ItemKind;
  /** At this commit, it had nothing but what is locked or left out. */
  readonly commit?: string;
  /** Its names for the items that the user does without. Any other that is not locked is new. */
  readonly left_out?: readonly string[];
}

export const WholeSourceSchema: v.GenericSchema<unknown, WholeSource> = v.object({
  kind: v.picklist(ITEM_KINDS),
  source_type: v.string(),
  source: v.string(),
  path: v.optional(v.string()),
  commit: v.optional(v.string()),
  left_out: v.optional(v.array(v.string())),
});

export function wholeKey({ kind, source_type, source, path = '' }: WholeSource): string {
  return [source, path, kind, source_type].join('\0');
}

/** The same sources always give the same text. */
export function formatWholeSources(sources: readonly WholeSource[]): string {
  const tidy = sources
    .toSorted((a, b) => compareText(wholeKey(a), wholeKey(b)))
    .map(({ kind, source_type, source, path, commit, left_out = [] }) => ({
      ...{ kind, source_type, source, path, commit },
      left_out: left_out.length > 0 ? [...new Set(left_out)].sort(compareText) : undefined,
    }));
  return JSON.stringify(tidy, null, 2);
}

/** What either side of a merge has left out stays so. */
export function mergeWholeSources(
  ours: readonly WholeSource[],
  theirs: readonly WholeSource[],
): WholeSource[] {
  const merged = new Map<string, WholeSource>();
  for (const whole of [...theirs, ...ours]) {
    const other = merged.get(wholeKey(whole))?.left_out ?? [];
    merged.set(wholeKey(whole), { ...whole, left_out: [...other, ...(whole.left_out ?? [])] });
  }
  return [...merged.values()];
}

/**
 * An inverted index. A skill is known by its number: its place in the list that was indexed. All postings share one
 * array, since an array for each term makes a saved index several times slower to open.
 */
export interface SearchIndex {
  /** For each skill, a stamp that changes when the skill does; null if it has none. */
  readonly versions: readonly (string | null)[];
  /** For each skill, how many words its name, description and body have. */
  readonly lengths: Int32Array;
  /** Each term's place in `starts`. */
  readonly terms: ReadonlyMap<number, number>;
  /** Where each term's postings start, and where the last one's end. */
  readonly starts: Int32Array;
  /** A skill's number with how often each of its fields has the term, packed by `counted`. */
  readonly postings: Int32Array;
}

export const NAME = 0;
export const DESCRIPTION = 1;
export const BODY = 2;
export const FIELDS = 3;

/** Seventeen bits hold the number of any skill within the limit for a catalog. */
const SKILL_BITS = 0x1ffff;

/**
 * The posting with one more occurrence in a field. A skill's number is a posting with none. Counts are capped, at
 * a point where more would hardly change a score.
 */
export function counted(posting: number, field: number): number {
  if (field === BODY) return countInBody(posting) < 511 ? posting + (1 << 22) : posting;
  if (field === DESCRIPTION) return countInDescription(posting) < 15 ? posting + (1 << 18) : posting;
  return posting | (1 << 17);
}

export const skillOf = (posting: number): number => posting & SKILL_BITS;
export const countInName = (posting: number): number => (posting >> 17) & 1;
export const countInDescription = (posting: number): number => (posting >> 18) & 15;
export const countInBody = (posting: number): number => posting >> 22;

/** A skill's summary is its name and description. */
export function isInSummary(posting: number): boolean {
  return countInName(posting) + countInDescription(posting) > 0;
}

export function renumbered(posting: number, skill: number): number {
  return (posting & ~SKILL_BITS) | skill;
}

/** One posting for each skill that has the term. */
export function postingsOf({ terms, starts, postings }: SearchIndex, term: number): Int32Array {
  const at = terms.get(term);
  return at === undefined ? new Int32Array() : postings.subarray(starts[at], starts[at + 1]);
}

export function lengthOf({ lengths }: SearchIndex, skill: number, field: number): number {
  return lengths[skill * FIELDS + field] ?? 0;
}

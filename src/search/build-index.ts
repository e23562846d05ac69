import type { SearchTexts } from './fields.js';
import { counted, FIELDS, postingsOf, renumbered, type SearchIndex, skillOf } from './postings.js';
import { forEachPiece, termOf, wordsOfPiece } from './words.js';

/** Builds an index skill by skill. Skills that an earlier index has are copied from it, unread. */
export class IndexBuilder {
  readonly #earlier?: SearchIndex;
  readonly #earlierNumbers: ReadonlyMap<string | null, number>;
  /** For each skill of the earlier index, its number in this one, or -1. */
  readonly #newNumbers: Int32Array;
  readonly #versions: (string | null)[] = [];
  readonly #lengths: number[] = [];
  readonly #postingsByTerm = new Map<number, number[]>();
  /** The postings of each word in a piece of text, so that a piece is stemmed only once. */
  readonly #postingsByPiece = new Map<string, number[][]>();

  constructor(earlier?: SearchIndex) {
    this.#earlier = earlier;
    this.#earlierNumbers = new Map(earlier?.versions.map((version, skill) => [version, skill]));
    this.#newNumbers = new Int32Array(earlier?.versions.length ?? 0).fill(-1);
  }

  /** Adds the next skill from the earlier index, if that has this version of it. */
  reuse(version: string | null): boolean {
    const skill = version === null ? undefined : this.#earlierNumbers.get(version);
    if (!this.#earlier || skill === undefined) return false;
    this.#newNumbers[skill] = this.#versions.push(version) - 1;
    this.#lengths.push(...this.#earlier.lengths.subarray(skill * FIELDS, (skill + 1) * FIELDS));
    return true;
  }

  add(version: string | null, texts: SearchTexts): void {
    const skill = this.#versions.push(version) - 1;
    for (const [field, text] of texts.entries()) {
      let length = 0;
      forEachPiece(text, (piece) => {
        for (const postings of this.#postingsOfPiece(piece)) {
          const last = postings.at(-1);
          if (last === undefined || skillOf(last) !== skill) postings.push(counted(skill, field));
          else postings[postings.length - 1] = counted(last, field);
          length++;
        }
      });
      this.#lengths.push(length);
    }
  }

  finish(): SearchIndex {
    if (this.#earlier) this.#copyReusedPostings(this.#earlier);
    const lists = [...this.#postingsByTerm].filter(([, list]) => list.length > 0);
    const terms = new Map<number, number>();
    const starts = new Int32Array(lists.length + 1);
    const postings = new Int32Array(lists.reduce((sum, [, list]) => sum + list.length, 0));
    let end = 0;
    for (const [at, [term, list]] of lists.entries()) {
      terms.set(term, at);
      postings.set(list, end);
      end += list.length;
      starts[at + 1] = end;
    }
    return { versions: this.#versions, lengths: Int32Array.from(this.#lengths), terms, starts, postings };
  }

  #copyReusedPostings(earlier: SearchIndex): void {
    for (const term of earlier.terms.keys()) {
      const postings = this.#postingsOfTerm(term);
      for (const posting of postingsOf(earlier, term)) {
        const skill = this.#newNumbers[skillOf(posting)] ?? -1;
        if (skill >= 0) postings.push(renumbered(posting, skill));
      }
    }
  }

  #postingsOfPiece(piece: string): number[][] {
    const known = this.#postingsByPiece.get(piece);
    if (known) return known;
    const lists = wordsOfPiece(piece).map((word) => this.#postingsOfTerm(termOf(word)));
    this.#postingsByPiece.set(piece, lists);
    return lists;
  }

  #postingsOfTerm(term: number): number[] {
    let postings = this.#postingsByTerm.get(term);
    if (!postings) {
      postings = [];
      this.#postingsByTerm.set(term, postings);
    }
    return postings;
  }
}

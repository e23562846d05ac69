import type { Fields } from './fields.js';
import {
  BODY,
  FIELDS,
  lengthOf,
  NAME,
  postingOf,
  renumbered,
  type SearchIndex,
  skillOf,
  textOf,
} from './postings.js';
import { piecesOf, termOf, wordsOfPiece } from './words.js';

/** A skill's share of the index, before it is inverted. */
interface Entry {
  readonly lengths: readonly number[];
  readonly text: Uint16Array;
  /** Its postings, each after its term's slot. Absent when the earlier index has them. */
  readonly postings?: Int32Array;
}

/** Builds an index skill by skill. Skills that an earlier index has are copied from it, unread. */
export class IndexBuilder {
  readonly #earlier?: SearchIndex;
  readonly #earlierNumbers: ReadonlyMap<string | null, number>;
  /** For each skill of the earlier index, its number in this one, or -1. */
  readonly #newNumbers: Int32Array;
  readonly #versions: (string | null)[] = [];
  readonly #entries: Entry[] = [];
  /** Terms get slots in the order that they are met, so that counting needs only arrays. */
  readonly #terms: number[] = [];
  readonly #slotOfTerm = new Map<number, number>();
  readonly #slotsOfPiece = new Map<string, number[]>();
  /** For each slot, a count for each field of the skill being added. */
  readonly #counts: number[] = [];

  constructor(earlier?: SearchIndex) {
    this.#earlier = earlier;
    this.#earlierNumbers = new Map(earlier?.versions.map((version, skill) => [version, skill]));
    this.#newNumbers = new Int32Array(earlier?.versions.length ?? 0).fill(-1);
    for (const term of earlier?.terms ?? []) this.#slotOf(term);
  }

  /** Adds the next skill from the earlier index, if that has this version of it. */
  reuse(version: string | null): boolean {
    const earlier = this.#earlier;
    const skill = version === null ? undefined : this.#earlierNumbers.get(version);
    if (!earlier || skill === undefined) return false;
    this.#newNumbers[skill] = this.#entries.length;
    const lengths = Array.from({ length: FIELDS }, (_, field) => lengthOf(earlier, skill, field));
    this.#entries.push({ lengths, text: textOf(earlier, skill, NAME, BODY) });
    this.#versions.push(version);
    return true;
  }

  add(version: string | null, fields: Fields): void {
    const counts = this.#counts;
    const text: number[] = [];
    const slots: number[] = [];
    const lengths = fields.map((content, field) => {
      const start = text.length;
      for (const piece of piecesOf(content)) {
        for (const slot of this.#slotsOfPiece.get(piece) ?? this.#learn(piece)) {
          const at = slot * FIELDS;
          if (!(counts[at] || counts[at + 1] || counts[at + 2])) slots.push(slot);
          counts[at + field] = (counts[at + field] ?? 0) + 1;
          text.push(this.#terms[slot] ?? 0);
        }
      }
      return text.length - start;
    });
    const skill = this.#entries.length;
    const postings = new Int32Array(slots.length * 2);
    slots.forEach((slot, nth) => {
      const at = slot * FIELDS;
      postings[nth * 2] = slot;
      postings[nth * 2 + 1] = postingOf(skill, counts[at] ?? 0, counts[at + 1] ?? 0, counts[at + 2] ?? 0);
      counts[at] = counts[at + 1] = counts[at + 2] = 0;
    });
    this.#entries.push({ lengths, text: new Uint16Array(text), postings });
    this.#versions.push(version);
  }

  finish(): SearchIndex {
    return { versions: this.#versions, ...this.#invert(), ...this.#joinTexts() };
  }

  #learn(piece: string): number[] {
    const slots = wordsOfPiece(piece).map((word) => this.#slotOf(termOf(word)));
    // A piece that is cut from a text keeps all of the text in memory; a copy does not.
    this.#slotsOfPiece.set(structuredClone(piece), slots);
    return slots;
  }

  #slotOf(term: number): number {
    let slot = this.#slotOfTerm.get(term);
    if (slot === undefined) {
      slot = this.#terms.push(term) - 1;
      this.#slotOfTerm.set(term, slot);
      this.#counts.push(0, 0, 0);
    }
    return slot;
  }

  /** A counting sort of all postings by term. */
  #invert(): Pick<SearchIndex, 'terms' | 'termStarts' | 'postings'> {
    const sizes = new Int32Array(this.#terms.length);
    this.#forEachPosting((slot) => {
      sizes[slot] = (sizes[slot] ?? 0) + 1;
    });
    const terms = new Int32Array(this.#terms.filter((_, slot) => sizes[slot])).sort();
    const termStarts = new Int32Array(terms.length + 1);
    const nextPlaces = new Int32Array(sizes.length);
    let total = 0;
    terms.forEach((term, nth) => {
      const slot = this.#slotOf(term);
      nextPlaces[slot] = total;
      total += sizes[slot] ?? 0;
      termStarts[nth + 1] = total;
    });
    const postings = new Int32Array(total);
    this.#forEachPosting((slot, posting) => {
      const place = nextPlaces[slot] ?? 0;
      postings[place] = posting;
      nextPlaces[slot] = place + 1;
    });
    return { terms, termStarts, postings };
  }

  #forEachPosting(visit: (slot: number, posting: number) => void): void {
    const earlier = this.#earlier;
    earlier?.terms.forEach((_, slot) => {
      for (const posting of earlier.postings.subarray(
        earlier.termStarts[slot],
        earlier.termStarts[slot + 1],
      )) {
        const skill = this.#newNumbers[skillOf(posting)] ?? -1;
        if (skill >= 0) visit(slot, renumbered(posting, skill));
      }
    });
    for (const { postings } of this.#entries) {
      for (let at = 0; postings && at < postings.length; at += 2)
        visit(postings[at] ?? 0, postings[at + 1] ?? 0);
    }
  }

  #joinTexts(): Pick<SearchIndex, 'fieldStarts' | 'text'> {
    let total = 0;
    const ends = this.#entries.flatMap(({ lengths }) => lengths.map((length) => (total += length)));
    const fieldStarts = new Int32Array([0, ...ends]);
    const text = new Uint16Array(total);
    for (const [skill, entry] of this.#entries.entries()) text.set(entry.text, fieldStarts[skill * FIELDS]);
    return { fieldStarts, text };
  }
}

import { distance } from 'fastest-levenshtein';
import { wordsOf } from './words.js';

const SHORTEST_RESPELT = 3;

/** Reads a word that no skill has as a word of some name: misspelt, unfinished or run together. */
export class Spelling {
  readonly #names: readonly string[];
  /** Each word of a name, and each name without its hyphens, with the words that it stands for. */
  #known?: (readonly [spelling: string, words: string[]])[];

  constructor(names: readonly string[]) {
    this.#names = names;
  }

  wordsMeantBy(typed: string): string[] {
    if (typed.length < SHORTEST_RESPELT || /^\d+$/.test(typed)) return [];
    this.#known ??= this.#listSpellings();
    let best: string[] = [];
    let fewest = typed.length < 8 ? 2 : 3;
    for (const [spelling, words] of this.#known) {
      const edits = editsBetween(typed, spelling, fewest);
      if (edits < fewest) [best, fewest] = [words, edits];
    }
    return best;
  }

  #listSpellings(): [string, string[]][] {
    const known = new Map<string, string[]>();
    for (const name of this.#names) {
      const words = wordsOf(name);
      for (const word of words) known.set(word, [word]);
      if (words.length > 1) known.set(words.join(''), words);
    }
    return [...known];
  }
}

/** Swapped letters count as less than one edit, and a missing ending as a little more. */
function editsBetween(typed: string, spelling: string, bound: number): number {
  const surplus = spelling.length - typed.length;
  if (surplus > 1 && spelling.startsWith(typed)) return 2 - 1 / surplus;
  if (Math.abs(surplus) >= bound) return bound;
  const edits = distance(typed, spelling);
  if (edits === 2 && surplus === 0 && isSwap(typed, spelling)) return 0.5;
  // Most words of three letters are one replacement away from some other.
  return typed.length === SHORTEST_RESPELT && surplus === 0 ? bound : edits;
}

function isSwap(typed: string, spelling: string): boolean {
  const at = typed.split('').findIndex((char, nth) => char !== spelling[nth]);
  return typed[at] === spelling[at + 1] && typed[at + 1] === spelling[at];
}

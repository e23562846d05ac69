import { isInSummary, postingsOf, type SearchIndex } from './postings.js';
import type { Spelling } from './spelling.js';
import { isFillerWord, termOf, wordsOf, wordWeight } from './words.js';

/** One distinct term of a query, with what the index says of it. */
export interface QueryTerm {
  readonly word: string;
  readonly readAs?: string;
  readonly postings: Int32Array;
  readonly weight: number;
  /** How much more a match in a name counts. */
  readonly nameWeight: number;
  readonly isFiller: boolean;
  /** Its inverse document frequency among whole skills, and among their names and descriptions. */
  readonly idf: number;
  readonly summaryIdf: number;
}

export interface Query {
  readonly terms: readonly QueryTerm[];
  /** In words, without the stop words. */
  readonly length: number;
}

const LEAST_NAME_WEIGHT = 0.2;
const FILLER_WEIGHT = 0.5;
const MOST_RESPELLINGS = 8;
const RESPELT_WEIGHT = 0.6;
/** A word found in less than this share of the skills may be a typo that those skills also make. */
const TYPO_SHARE = 1 / 500;

export function readQuery(text: string, index: SearchIndex, spelling: Spelling): Query {
  const words = wordsOf(text);
  // A keyword or two often name the skill, whereas a sentence has words of many names by chance.
  const nameWeight = Math.max(1 / words.length, LEAST_NAME_WEIGHT);
  const terms = new Map<number, QueryTerm>();
  const termFor = (word: string, weight: number, isFiller: boolean, readAs?: string): QueryTerm => {
    const term = termOf(readAs ?? word);
    const known = terms.get(term) ?? {
      word,
      readAs,
      weight,
      nameWeight,
      isFiller,
      ...statisticsOf(term, index),
    };
    terms.set(term, known);
    return known;
  };
  let length = 0;
  let respellings = 0;
  for (const word of words) {
    // Whoever types only "make" or "time" means that word.
    const isFiller = isFillerWord(word) && word !== text.toLowerCase();
    const weight = isFiller ? FILLER_WEIGHT : wordWeight(word);
    const { postings } = termFor(word, weight, isFiller);
    const mayBeTypo =
      !isFiller && postings.length <= index.versions.length * TYPO_SHARE && !postings.some(isInSummary);
    const meant = mayBeTypo && respellings++ < MOST_RESPELLINGS ? spelling.wordsMeantBy(word) : [];
    for (const readAs of meant) termFor(word, weight * RESPELT_WEIGHT, false, readAs);
    length += weight;
  }
  return { terms: [...terms.values()], length };
}

/** BM25's inverse document frequency, for a term that `count` skills have. */
export function inverseFrequency(count: number, skillCount: number): number {
  return Math.log((skillCount + 1) / (count + 0.5));
}

function statisticsOf(term: number, index: SearchIndex): Pick<QueryTerm, 'postings' | 'idf' | 'summaryIdf'> {
  const postings = postingsOf(index, term);
  let inSummaries = 0;
  for (let at = 0; at < postings.length; at++) if (isInSummary(postings[at] ?? 0)) inSummaries++;
  return {
    postings,
    idf: inverseFrequency(postings.length, index.versions.length),
    summaryIdf: inverseFrequency(inSummaries, index.versions.length),
  };
}

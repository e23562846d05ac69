import {
  BODY,
  countInBody,
  countInDescription,
  countInName,
  DESCRIPTION,
  isInSummary,
  lengthOf,
  NAME,
  type SearchIndex,
  skillOf,
} from './postings.js';
import { inverseFrequency, type Query, type QueryTerm, readQuery } from './query.js';
import { Spelling } from './spelling.js';

export interface Ranked<Item> {
  readonly item: Item;
  readonly score: number;
  readonly fits: boolean;
  readonly matches: readonly SearchMatch[];
}

/** One query term found in one skill, with the score that it earns. */
interface TermMatch {
  readonly term: QueryTerm;
  readonly posting: number;
  readonly score: number;
}

/** A pasted log or file says less than the request above it, and must not make a search slow. */
const MOST_CHARACTERS = 8000;
const DESCRIPTION_WEIGHT = 0.75;
/** BM25's `k1` and `b`. */
const SATURATION = 1.5;
const LENGTH_EFFECT = 0.75;
/** The share of its score that a skill gains when the query has every word of its name. */
const WHOLE_NAME_BONUS = 0.1;
/** Beyond one skill, the share of the skills that may have a word for it to count as rare. */
const RARE_SHARE = 1 / 100;
/** A hit that fits has two words of the query in its summary. A word of its body counts as this much of one. */
const BODY_CORROBORATION = 0.25;

/** Scores name, description and whole text by BM25, each on its own, and adds them up. */
export class Ranker<Item extends { readonly name: string }> {
  readonly #items: readonly Item[];
  readonly #names: readonly string[];
  readonly #index: SearchIndex;
  readonly #spelling: Spelling;
  /** For each field of each skill, the count at which a term earns half of what it can. */
  readonly #halfway: readonly [name: Float32Array, description: Float32Array, body: Float32Array];

  constructor(items: readonly Item[], index: SearchIndex) {
    this.#items = items;
    this.#index = index;
    this.#names = items.map(({ name }) => name);
    this.#spelling = new Spelling(this.#names);
    this.#halfway = [
      halfwayCounts(index, NAME),
      halfwayCounts(index, DESCRIPTION),
      halfwayCounts(index, BODY),
    ];
  }

  rank(typed: string, limit: number, isWanted: (item: Item) => boolean): Ranked<Item>[] {
    const text = typed.slice(0, MOST_CHARACTERS).trim();
    const query = readQuery(text, this.#index, this.#spelling);
    const scores = this.#scoreSkills(query);
    const named = this.#namedBy(text, query);
    if (named >= 0) scores[named] = 2 * scores.reduce((most, score) => Math.max(most, score), 1);
    const best = bestOf(scores, limit, (skill) => isWanted(this.#items[skill] as Item));
    const termMatches = this.#collectMatches(query, best);
    // The score of a word that no other skill has, and more for a longer query, which matches more by chance.
    const fittingScore = inverseFrequency(0, this.#items.length) * Math.sqrt(query.length);
    return best.map((skill): Ranked<Item> => {
      const found = termMatches.get(skill) ?? [];
      const score = scores[skill] ?? 0;
      return {
        item: this.#items[skill] as Item,
        score,
        fits: score >= fittingScore && this.#isCorroborated(skill, found),
        matches: found.sort((a, b) => b.score - a.score).map(matchOf),
      };
    });
  }

  /** A skill that has too little of the query to be a hit scores 0. */
  #scoreSkills({ terms }: Query): Float64Array {
    const count = this.#items.length;
    const scores = new Float64Array(count);
    const evidence = new Float32Array(count);
    const wordsInName = new Uint16Array(count);
    const isKeyword = terms.filter(({ isFiller, readAs }) => !isFiller && !readAs).length === 1;
    for (const term of terms) {
      const isTelling = isKeyword || term.postings.length <= 1 + count * RARE_SHARE;
      for (let at = 0; at < term.postings.length; at++) {
        const posting = term.postings[at] ?? 0;
        const skill = skillOf(posting);
        scores[skill] = (scores[skill] ?? 0) + this.#score(term, posting);
        wordsInName[skill] = (wordsInName[skill] ?? 0) + countInName(posting);
        if (term.isFiller) continue;
        // Long texts have most common words somewhere, so it takes two of those in a body to make a hit.
        evidence[skill] = (evidence[skill] ?? 0) + (isTelling || isInSummary(posting) ? 1 : 0.5);
      }
    }
    for (let skill = 0; skill < count; skill++) {
      const nameShare = (wordsInName[skill] ?? 0) / (lengthOf(this.#index, skill, NAME) || 1);
      const factor = (evidence[skill] ?? 0) < 1 ? 0 : 1 + WHOLE_NAME_BONUS * nameShare ** 2;
      scores[skill] = (scores[skill] ?? 0) * factor;
    }
    return scores;
  }

  /** One word of a description, or a guess at a typo, is too little to suggest a skill unasked. */
  #isCorroborated(skill: number, found: readonly TermMatch[]): boolean {
    const asTyped = found.filter(({ term }) => !term.readAs);
    const inName = asTyped.filter(({ posting }) => countInName(posting)).length;
    const isWholeName = inName > 0 && inName === lengthOf(this.#index, skill, NAME);
    const words = asTyped
      .filter(({ term }) => !term.isFiller)
      .reduce((sum, { posting }) => sum + (isInSummary(posting) ? 1 : BODY_CORROBORATION), 0);
    return isWholeName || words >= 2;
  }

  #score(term: QueryTerm, posting: number): number {
    const skill = skillOf(posting);
    const inName = countInName(posting);
    const inDescription = countInDescription(posting);
    const inAll = inName + inDescription + countInBody(posting);
    let score = term.idf * saturated(inAll, this.#halfway[BODY][skill]);
    if (inName + inDescription > 0) {
      score +=
        term.summaryIdf *
        (term.nameWeight * saturated(inName, this.#halfway[NAME][skill]) +
          DESCRIPTION_WEIGHT * saturated(inDescription, this.#halfway[DESCRIPTION][skill]));
    }
    return term.weight * score;
  }

  /** The skill whose name is the whole query, or -1. Only a hyphenated or respelt query can match with a typo. */
  #namedBy(typed: string, { terms }: Query): number {
    const slug = typed.toLowerCase().replace(/\s+/g, '-');
    const exact = Math.max(this.#names.indexOf(typed), this.#names.indexOf(slug));
    const mayBeTypo = /^\S+-\S+$/.test(typed) || terms.some(({ readAs }) => readAs);
    return exact < 0 && mayBeTypo ? this.#spelling.nameMeantBy(slug) : exact;
  }

  #collectMatches({ terms }: Query, skills: readonly number[]): Map<number, TermMatch[]> {
    const termMatches = new Map(skills.map((skill) => [skill, [] as TermMatch[]]));
    const isGathered = new Uint8Array(this.#items.length);
    for (const skill of skills) isGathered[skill] = 1;
    for (const term of terms) {
      for (let at = 0; at < term.postings.length; at++) {
        const posting = term.postings[at] ?? 0;
        if (!isGathered[skillOf(posting)]) continue;
        termMatches.get(skillOf(posting))?.push({ term, posting, score: this.#score(term, posting) });
      }
    }
    return termMatches;
  }
}

function saturated(count: number, halfway = SATURATION): number {
  return (count * (SATURATION + 1)) / (count + halfway);
}

function halfwayCounts(index: SearchIndex, field: number): Float32Array {
  const counts = new Float32Array(index.versions.length);
  let total = 0;
  for (let skill = 0; skill < counts.length; skill++) total += lengthOf(index, skill, field);
  const effectOfOneTerm = (LENGTH_EFFECT * counts.length) / (total || 1);
  for (let skill = 0; skill < counts.length; skill++) {
    counts[skill] = SATURATION * (1 - LENGTH_EFFECT + effectOfOneTerm * lengthOf(index, skill, field));
  }
  return counts;
}

/** The numbers of the wanted skills that score highest, best first and, among equals, in their order. */
function bestOf(scores: Float64Array, count: number, isWanted: (skill: number) => boolean): number[] {
  const byScore = (a: number, b: number): number => (scores[b] ?? 0) - (scores[a] ?? 0);
  let best: number[] = [];
  let bar = 0;
  for (let skill = 0; skill < scores.length; skill++) {
    if ((scores[skill] ?? 0) <= bar || !isWanted(skill) || best.push(skill) < 2 * count) continue;
    best = best.sort(byScore).slice(0, count);
    bar = scores[best.at(-1) ?? 0] ?? 0;
  }
  return best.sort(byScore).slice(0, count);
}

function matchOf({ term: { word, readAs }, posting }: TermMatch): SearchMatch {
  const field = countInName(posting) ? 'name' : countInDescription(posting) ? 'description' : 'body';
  return { word, field, ...(readAs && { readAs }) };
}

/** A word of the query, and the first of the skill's name, description and body that has it. */
export interface SearchMatch {
  readonly word: string;
  /** `description` includes when-to-use. */
  readonly field: 'name' | 'description' | 'body';
  /** The word of a name that a misspelt or unfinished `word` was taken for. */
  readonly readAs?: string;
}

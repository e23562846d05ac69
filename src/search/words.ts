import { stemmer } from 'stemmer';

/** English words that say nothing of a task, with what an apostrophe leaves of "don't" or "we've". */
const STOP_WORDS = new Set(
  `a about above after again all also am an and any are as at be because been before being both but by can
  could d did do does doesn doing don each for from had has have having he help her here him his how i if in
  into is isn it its just let ll m me more most my need no nor not of on once only or other our ours please
  re s she should so some such t than that the their them then there these they this those through to too
  until us ve very want was we were what when where which while who whom why will with would you your`.split(
    /\s+/,
  ),
);

/** Everyday English words. Unlike a stop word, one can be part of a task, but it never says which task. */
const FILLER_WORDS = new Set(
  `able actually ago almost already always another anybody anyone anything anyway anywhere aren around ask
  away back bad best better big bit cannot come couldn day didn done down either else enough even ever
  every everybody everyone everything find fine first get gets getting give goes going gone good got great
  hadn hasn haven hello hey hi honestly however keep kind know last later like little long look looking
  lot lots made make makes making many may maybe might much must needed needs never new next nice nobody
  none nothing now off oh ok okay old one ones out over own people perhaps pretty probably put quite
  rather really right said same say says see seem seems shall shouldn show since somebody someone
  something sometimes somewhere soon sorry still stuff sure take tell thank thanks thing things think
  though time today told tomorrow tonight try trying two under unless up upon use used uses using via
  wanted wants wasn way week well weren whatever whenever whether within without won work wouldn yeah yes
  yesterday yet`.split(/\s+/),
);

const WITH_SIGNS = /(?:[cf](?:\+\+|#)|[a-z][/&][a-z])(?![a-z0-9])/y;
// Unicode classes are slow to compile and to run, so only pieces that are not plain ASCII meet them.
const PLAIN = /^[!-~]+$/;
const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}`;
const RUN = String.raw`(\p{sc=Han}+)|(\p{sc=Hiragana}+)|([\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}]+)|(?:(?![${UNSPACED}])[\p{L}\p{N}]\p{M}*)+`;
let runs: RegExp | undefined;

/** Letters that Unicode does not take apart into a plain letter and an accent. */
const PLAIN_LETTERS: Readonly<Record<string, string>> = {
  ß: 'ss',
  æ: 'ae',
  œ: 'oe',
  ø: 'o',
  ł: 'l',
  đ: 'd',
  ı: 'i',
};
const LONGEST_STEMMED = 40;

/**
 * Cuts text into lower-case pieces at ASCII spaces and punctuation, except in the likes of "c++" and "a/b". Pieces
 * repeat, so what `wordsOfPiece` gives can be kept.
 */
export function forEachPiece(content: string, visit: (piece: string) => void): void {
  const text = content.toLowerCase();
  for (let start = 0; start < text.length; start++) {
    let end = start;
    while (end < text.length && isInPiece(text.charCodeAt(end))) end++;
    if (end === start) continue;
    if (end === start + 1) {
      WITH_SIGNS.lastIndex = start;
      if (WITH_SIGNS.test(text)) end = WITH_SIGNS.lastIndex;
    }
    visit(text.slice(start, end));
    start = end - 1;
  }
}

/** From a to z, from 0 to 9, and all beyond the no-break space. */
function isInPiece(code: number): boolean {
  return (code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39) || code > 0xa0;
}

/** The words of a piece, without accents. Scripts with no spaces give each pair of characters as a word. */
export function wordsOfPiece(piece: string): string[] {
  const words = PLAIN.test(piece) ? [piece.replace(/[/&]/, '')] : splitByScript(withoutAccents(piece));
  return words.filter((word) => !STOP_WORDS.has(word));
}

export function wordsOf(text: string): string[] {
  const words: string[][] = [];
  forEachPiece(text, (piece) => words.push(wordsOfPiece(piece)));
  return words.flat();
}

export function isFillerWord(word: string): boolean {
  return FILLER_WORDS.has(word);
}

/** What the index holds for a word: a 32-bit FNV-1a hash of its stem, so that it needs no dictionary. */
export function termOf(word: string): number {
  const stem = word.length > LONGEST_STEMMED ? word : stemmer(word);
  let hash = 0x811c9dc5;
  for (let at = 0; at < stem.length; at++) hash = Math.imul(hash ^ stem.charCodeAt(at), 0x01000193);
  return hash;
}

/** The characters and pairs cut from unspaced text overlap, so each weighs less than a whole word. */
export function wordWeight(word: string): number {
  if (!/^[\u0e00-\u0e7f\u3040-\ud7ff]/.test(word)) return 1;
  return word.length === 1 || /^[\u3040-\u309f]/.test(word) ? 0.15 : 0.7;
}

function withoutAccents(piece: string): string {
  return piece
    .normalize('NFKD')
    .toLowerCase()
    .replace(/[\u0300-\u036f]|\u00ad/g, '')
    .replace(/[ßæœøłđı]/g, (letter) => PLAIN_LETTERS[letter] ?? letter)
    .normalize('NFC');
}

function splitByScript(text: string): string[] {
  runs ??= new RegExp(RUN, 'gu');
  return [...text.matchAll(runs)].flatMap(([run, han, hiragana, unspaced]) => {
    if (!han && !hiragana && !unspaced) return run;
    const characters = [...run];
    // One Chinese character can be a word. Between other scripts, a little hiragana is grammar.
    if (han) return characters.flatMap((char, at) => (at ? [characters[at - 1] + char, char] : char));
    if (hiragana && run !== text && characters.length < 3) return [];
    return characters.length === 1 ? run : characters.slice(1).map((char, at) => characters[at] + char);
  });
}

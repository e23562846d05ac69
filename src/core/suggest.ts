import { distance } from 'fastest-levenshtein';

/** The known word that `typed` is most likely a misspelling of. */
export function closestWord(typed: string, known: Iterable<string>): string | undefined {
  let best: string | undefined;
  let fewest = Math.min(3, Math.max(1, Math.floor(typed.length / 3))) + 1;
  for (const word of known) {
    const edits = distance(typed.toLowerCase(), word.toLowerCase());
    if (edits < fewest) [best, fewest] = [word, edits];
  }
  return best;
}

/** A sentence to put before a hint, or nothing when no known word is close. */
export function didYouMean(typed: string, known: Iterable<string>): string {
  const words = [...known];
  // A plugin's part is often typed without its plugin, and several plugins may have one of that name.
  const inPlugins = words.filter((word) => word.endsWith(`:${typed}`)).slice(0, 5);
  const meant = inPlugins.length > 0 ? inPlugins.join('" or "') : closestWord(typed, words);
  return meant === undefined ? '' : `Did you mean "${meant}"? `;
}

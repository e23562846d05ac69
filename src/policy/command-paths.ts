import { type Folders, hasGap, type Word } from './action.js';
import { type FileLocator, joined, pathBelow } from './file-locator.js';

/** A word of a command rule that holds a path, such as `scripts/*` or `--config=conf/*.json`. */
export interface PathPart {
  /** What stands before the path, such as `--config=`. */
  readonly option: string;
  /** The whole path, or the folder before its first wildcard. */
  readonly fixed: string;
  /** Its text up to that wildcard; undefined if it has none. */
  readonly start?: string;
}

export function pathPartsOf(parts: readonly string[]): PathPart[] {
  return parts.flatMap((part) => {
    if (!part.includes('/')) return [];
    const option = /^-[\w-]+=/.exec(part)?.[0] ?? '';
    const star = part.indexOf('*');
    if (star < 0) return { option, fixed: part.slice(option.length) };
    const start = part.slice(0, star);
    return { option, fixed: start.slice(option.length, start.lastIndexOf('/') + 1), start };
  });
}

function isOnDisk({ fixed }: PathPart): boolean {
  return fixed !== '' && !fixed.includes('://');
}

/** Each place that the word leads to, spelt from the rule's own path; undefined for a place outside it. */
function respell(
  word: Word,
  { option, fixed }: PathPart,
  base: string,
  folders: Folders,
  locator: FileLocator,
): (string | undefined)[] {
  const path = option ? { text: word.text.slice(option.length) } : word;
  const top = locator.place(joined(base, fixed)).real;
  const places = locator.named({ word: path, access: 'read', folders }) ?? [undefined];
  return places.map((place) => {
    const rest = place && pathBelow(top, place.real);
    return rest === undefined || (rest && !fixed.endsWith('/')) ? undefined : option + fixed + rest;
  });
}

/** For an allow rule: whether the words still match once `..` and links under its wildcards are resolved. */
export function matchesWhereItLeads(
  words: readonly Word[],
  parts: readonly PathPart[],
  folders: Folders,
  locator: FileLocator,
  matches: (words: readonly Word[]) => boolean,
): boolean {
  return parts.every((part) =>
    words.every((word, at) => {
      if (part.start === undefined || !word.text.startsWith(part.start)) return true;
      if (!isOnDisk(part)) return !/(?:^|\/)\.\.(?:\/|$)/.test(word.text.slice(part.start.length));
      if (hasGap(word.text)) return false;
      const bases = folders ?? [''];
      return bases.every((base) =>
        respell(word, part, base, folders && [base], locator).every(
          (text) =>
            text !== undefined &&
            (text === word.text.replace(/\/$/, '') || matches(words.with(at, { text }))),
        ),
      );
    }),
  );
}

/** For a deny rule: the words, with each that leads to one of the rule's paths spelt as the rule spells it. */
export function asRuleSpellsThem(
  words: readonly Word[],
  parts: readonly PathPart[],
  root: string,
  folders: Folders,
  locator: FileLocator,
): Word[] {
  return words.map((word, at) => {
    if (at === 0 && !word.text.includes('/')) return word;
    const texts = parts
      .filter(
        (part) => isOnDisk(part) && (part.option ? word.text.startsWith(part.option) : word.text[0] !== '-'),
      )
      // Every word is below `./` and `/`, so these say nothing of where a word leads.
      .filter(({ fixed }) => !/^\.?\/$/.test(fixed))
      .flatMap((part) => respell(word, part, root, folders, locator));
    const text = texts.find((each) => each !== undefined);
    return text === undefined ? word : { text };
  });
}

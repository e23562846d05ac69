import type { RE2JS } from 're2js';
import {
  type Action,
  ANY_TEXT,
  ANY_WORDS,
  type Folders,
  hasGap,
  isKnown,
  programName,
  type Word,
} from './action.js';
import { asRuleSpellsThem, matchesWhereItLeads, pathPartsOf } from './command-paths.js';
import type { FileLocator } from './file-locator.js';
import { compileName, compileStars } from './globs.js';
import type { Anchors } from './path-pattern.js';

type Match = 'yes' | 'maybe' | undefined;

export interface CommandPattern {
  /** For an allow list: it matches whatever the unknown parts turn out to be. */
  covers(words: readonly Word[], action: Action, locator: FileLocator): boolean;
  /** For an allow list: the line that the pattern spells out, if it leaves nothing open. */
  readonly line?: string;
  /** For a deny list: it matches, or might. */
  testDenial(words: readonly Word[], action: Action, locator: FileLocator): Match;
  /** For a pattern such as `curl * | sh`, which no single command can match: it matches the line as written. */
  readonly spans?: (line: string) => boolean;
}

/** Joins words for matching, so that a space inside a word is no boundary. */
const BOUNDARY = '\0';

function textOf(words: readonly Word[], separator: string, program = words[0]?.text ?? ''): string {
  let text = program;
  for (let at = 1; at < words.length; at++) text += separator + words[at]?.text;
  return text;
}

/** `/bin/rm` is `rm` to a deny list, and `git -C docs clean` is `git clean`. */
function spellings(words: readonly Word[], { plainWords, program }: Action, separator: string): string[] {
  const texts = [textOf(words, separator)];
  if (program !== words[0]?.text) texts.push(textOf(words, separator, program));
  if (plainWords) texts.push(textOf(plainWords, separator, program));
  return texts;
}

/** What stands in `Bash(…)`. A final ` *` or `:*` stands for any further words, or none. `fill` fills in a word's variables. */
export function commandPattern(
  specifier: string,
  anchors: Anchors,
  fill = (part: string): string => part,
  isPowerShell = false,
): CommandPattern {
  const written = isPowerShell ? specifier.replaceAll('\\', '/') : specifier;
  const exact = wordsPattern(written, anchors, fill);
  let lower: CommandPattern | undefined;
  const inAnyCase = (): CommandPattern => {
    lower ??= wordsPattern(written, anchors, (part) => fill(part).toLowerCase());
    return lower;
  };
  const pattern = inEverySpelling(exact);
  return {
    ...pattern,
    covers(words, action, locator): boolean {
      if (pattern.covers(words, action, locator)) return true;
      // A program's options differ by case, and a cmdlet's do not.
      const same = action.spellings?.same ?? [];
      return same.some((each) => inAnyCase().covers(lowered(each), action, locator));
    },
    testDenial(words, action, locator): Match {
      const match = pattern.testDenial(words, action, locator);
      if (match === 'yes' || !(isPowerShell || action.spellings)) return match;
      const inFull = isPowerShell ? (action.spellings?.inFull ?? []) : [];
      const tests = [words, ...otherSpellings(action), ...inFull].map((each) =>
        inAnyCase().testDenial(lowered(each), speltAs(each, action), locator),
      );
      return surest([match, ...tests]);
    },
  };
}

function lowered(words: readonly Word[]): Word[] {
  return words.map((word) => ({ ...word, text: word.text.toLowerCase() }));
}

function otherSpellings({ spellings }: Action): (readonly Word[])[] {
  return spellings ? [...spellings.same, ...spellings.alike] : [];
}

function speltAs(words: readonly Word[], action: Action): Action {
  return words === action.words ? action : { ...action, program: programName(words[0]?.text ?? '') };
}

function surest(matches: readonly Match[]): Match {
  return matches.includes('yes') ? 'yes' : matches.find(Boolean);
}

/** The pattern, tried on a cmdlet's aliases and its bash twin too. */
function inEverySpelling(pattern: CommandPattern): CommandPattern {
  return {
    ...pattern,
    covers: (words, action, locator) =>
      pattern.covers(words, action, locator) ||
      !!action.spellings?.same.some((each) => pattern.covers(each, action, locator)),
    testDenial: (words, action, locator) =>
      surest(
        [words, ...otherSpellings(action)].map((each) =>
          pattern.testDenial(each, speltAs(each, action), locator),
        ),
      ),
  };
}

function wordsPattern(
  specifier: string,
  { root, home }: Anchors,
  fill: (part: string) => string,
): CommandPattern {
  const parts = (specifier.replace(/:\*$/, ' *').match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((part) =>
    fill(part.replace(/"([^"]*)"|'([^']*)'/g, '$1$2')).replace(
      /^(~|\$HOME|\$\{HOME\})(?=\/)/,
      () => home.path,
    ),
  );
  const isOpen = parts.length > 1 && parts.at(-1) === '*';
  const fixed = isOpen ? parts.slice(0, -1) : parts;
  const whole = compileStars(parts.join(BOUNDARY));
  const bare = compileStars(fixed.join(BOUNDARY));
  const matches = (text: string): boolean => whole(text) || (isOpen && bare(text));
  const [first = '', ...sought] = fixed;
  const isProgram = compileStars(programName(first));
  const startsWild = first.includes('*');
  const spelt = [...parts, '*'].findIndex((part) => part.includes('*'));
  const paths = pathPartsOf(parts);
  const fitsSubcommand = subcommandTest(parts);
  const isMatch = (words: readonly Word[]): boolean =>
    matches(textOf(words, BOUNDARY)) && fitsSubcommand(words);
  const covers = (words: readonly Word[], { folders }: Action, locator: FileLocator): boolean =>
    (startsWild || words[0]?.text === first) &&
    isMatch(words) &&
    (paths.length === 0 || matchesWhereItLeads(words, paths, folders, locator, isMatch));
  const respelt = (words: readonly Word[], folders: Folders, locator: FileLocator): Word[] =>
    words.map((word, at) => {
      const isPath = isKnown(word) && word.text.includes('/');
      const [same] = isPath
        ? asRuleSpellsThem([word], pathPartsOf(parts.slice(at, at + 1)), root.path, folders, locator)
        : [];
      return same ?? word;
    });
  const testAsWritten = (words: readonly Word[], action: Action): Match => {
    if (action.isAnyProgram) return startsWild || mayAmountTo(sought, words.slice(1)) ? 'maybe' : undefined;
    if (!startsWild && !isProgram(action.program ?? '')) return undefined;
    if (spellings(words, action, BOUNDARY).some(matches)) return 'yes';
    const isFixed = words.every(isKnown);
    if (startsWild) return isFixed ? undefined : 'maybe';
    if (isFixed && !isOpen && words.length > fixed.length) return undefined;
    return mayAmountTo(sought, words.slice(1)) ? 'maybe' : undefined;
  };
  const isInLine = compileStars(`*${parts.join('')}*`);
  return {
    spans: /[|&;<>]/.test(specifier) ? (line) => isInLine(line.replace(/[\s'"]/g, '')) : undefined,
    line: /[*$`]/.test(specifier) ? undefined : specifier,
    covers(words, action, locator): boolean {
      if (covers(words, action, locator)) return true;
      // A variable names a folder, which each client spells in its own way: through a link, or from the project.
      const { folders } = action;
      const isRespelt = specifier.includes('CLAUDE_') && folders?.length === 1;
      if (isRespelt && covers(respelt(words, folders, locator), action, locator)) return true;
      // `sudo apt *` covers the `apt` that it starts; `sudo *` names no such program.
      const wrapped = action.wrappedWords;
      return !!wrapped && wrapped.length - words.length < spelt && covers(wrapped, action, locator);
    },
    testDenial(words, action, locator): Match {
      const match = testAsWritten(words, action);
      if (match === 'yes' || paths.length === 0) return match;
      if (!startsWild && !first.includes('/') && !isProgram(action.program ?? '')) return match;
      const resolved = asRuleSpellsThem(words, paths, root.path, action.folders, locator);
      return testAsWritten(resolved, { ...action, program: programName(resolved[0]?.text ?? '') }) ?? match;
    },
  };
}

/** In an allow rule `git -C * status`, the `*` is the folder alone. As any text, it would let `git -C . push a status` in. */
function subcommandTest(parts: readonly string[]): (words: readonly Word[]) => boolean {
  const [program, option, folder, ...rest] = parts;
  if (program !== 'git' || option !== '-C' || !folder?.includes('*')) return () => true;
  const spelt = rest.slice(
    0,
    [...rest, '*'].findIndex((part) => part.includes('*')),
  );
  return (words) => spelt.every((part, at) => words[at + 3]?.text === part);
}

/** Whether the arguments may say the same: with options moved or regrouped, or once they are expanded. */
function mayAmountTo(sought: readonly string[], args: readonly Word[]): boolean {
  let at = 0;
  for (const part of sought) {
    if (part[0] === '-') {
      if (!mayHaveOption(part, args)) return false;
      continue;
    }
    if (part === '*') return sought.slice(sought.indexOf('*') + 1).every((later) => mayHold(later, args));
    for (; !mayBe(args[at], part); at++) {
      const isSkippable = /^[-+]/.test(args[at]?.text ?? '') || /^-[^=]*$/.test(args[at - 1]?.text ?? '');
      if (at >= args.length || !isSkippable) return false;
    }
    if (!args[at]?.text.includes(ANY_WORDS) && args[at]?.glob === undefined) at++;
  }
  return true;
}

function mayHold(part: string, args: readonly Word[]): boolean {
  return args.some((word) => mayBe(word, part));
}

function mayHaveOption(option: string, args: readonly Word[]): boolean {
  if (mayHold(option, args)) return true;
  if (option[1] === '-') {
    // Long options can be cut short, and can carry a value.
    return args.some(({ text }) => /^--./.test(text) && option.startsWith(text.split('=')[0] ?? ''));
  }
  const letters = args.flatMap(({ text }) => (/^-[a-z]/i.test(text) ? text : [])).join('');
  return hasGap(letters) || [...option.slice(1)].every((letter) => letters.includes(letter));
}

function mayBe(word: Word | undefined, part: string): boolean {
  if (!word) return false;
  if (word.text.includes(ANY_WORDS)) return true;
  if (isKnown(word)) return compileStars(part)(word.text);
  if (part.includes('*')) return true;
  return (word.glob ? compileName : compileStars)((word.glob ?? word.text).replaceAll(ANY_TEXT, '*'))(part);
}

/** An entry of `allowed_commands` must match from the command's start; one of `denied_commands`, anywhere. */
export function regexPattern(regex: RE2JS): CommandPattern {
  const [, program] =
    /^\^([\w-]+)(?: |\\s|\\b|\$)(?![*?{])(?:[^|()]|\([^()]*\))*$/.exec(regex.pattern()) ?? [];
  return inEverySpelling({
    spans: (line) => regex.matcher(line).find(),
    covers: (words) =>
      !words.some(({ text }) => hasGap(text)) &&
      !/\s/.test(words[0]?.text ?? '') &&
      regex.matcher(textOf(words, ' ')).lookingAt(),
    testDenial(words, action): Match {
      if (spellings(words, action, ' ').some((text) => regex.matcher(text).find())) return 'yes';
      const isAnother = program !== undefined && !action.isAnyProgram && !action.program?.startsWith(program);
      return isAnother || words.every(isKnown) ? undefined : 'maybe';
    },
  });
}

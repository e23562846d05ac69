import { ANY_TEXT, hasGap, isKnown, type Word } from '../action.js';
import { compileName } from '../globs.js';
import { type Effects, type FileArgument, UNKNOWN_OPTIONS, using } from './effects.js';
import { filledIn, mayBeOption, maySplit, UNKNOWN_WORD } from './words.js';

const FIND_VALUED =
  /^-(?:i?(?:name|path|wholename|regex|lname)|x?type|(?:max|min)depth|[acm](?:time|min)|size|user|group|perm|printf|newer\w*|regextype)$/;

const FOUND = `./${ANY_TEXT}`;

export function find(args: readonly Word[]): Effects {
  const files: FileArgument[] = [];
  const runs: Word[][] = [];
  /** Words that may turn out to be `-delete` or `-exec`. */
  const open: Word[] = [];
  const has = (pattern: RegExp): boolean => args.some(({ text }) => pattern.test(text));
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as Word;
    const next = args[at + 1] ?? UNKNOWN_WORD;
    if (FIND_VALUED.test(word.text) && !maySplit(next)) at++;
    // None of find's options holds a slash.
    else if (word.text.includes('/') && !maySplit(word)) continue;
    else if (mayBeOption(word) || (word.text[0] === '-' && !isKnown(word))) open.push(word);
    else if (/^-f(?:print[0f]?|ls)$/.test(word.text)) files.push({ word: next, access: 'write' });
    else if (word.text === '-files0-from') files.push(...using([next, UNKNOWN_WORD], 'read'));
    else if (/^-(?:exec|ok)(?:dir)?$/.test(word.text)) {
      const start = at + 1;
      while (at < args.length && !endsCommand(args, at)) at++;
      const command = args.slice(start, at);
      // An unknown word might end the command, and an option that we don't know take `-exec` as its value.
      if (command.some(({ text }) => hasGap(text) || /^-(?:exec|ok)/.test(text))) return UNKNOWN_OPTIONS;
      const filled = filledIn(command, '{}', FOUND);
      runs.push(args[at]?.text === '+' ? [...filled, { text: FOUND }] : filled);
    }
  }
  const unknown = args.filter(({ text }) => hasGap(text));
  if (unknown.some(maySplit) || (open.length > 0 && (unknown.length > 1 || has(/^[;+]$/)))) {
    return UNKNOWN_OPTIONS;
  }
  const starts = startsOf(args);
  const deletes = has(/^-delete$/) ? [...starts, UNKNOWN_WORD] : [];
  const written = open.some(({ text }) => hasGap(text)) ? [UNKNOWN_WORD] : deletes;
  return {
    readOnly: open.length + written.length === 0 && files.every(({ access }) => access === 'read'),
    files: [...using(starts, 'read'), ...files, ...using(written, 'write')],
    runs,
    prints: starts.map((word) => ({
      word,
      access: 'read',
      below: 'all',
      skips: (name, isFolder) => !isFolder && !mayFind(args, name),
    })),
    chdir: has(/^-(?:exec|ok)dir$/) ? [UNKNOWN_WORD] : undefined,
  };
}

function startsOf(args: readonly Word[]): readonly Word[] {
  const first = args.findIndex(({ text }) => !/^-[HLP]$/.test(text));
  const end = args.findIndex(({ text }, at) => at >= first && /^[-(!]/.test(text));
  const given = args.slice(first, end < 0 ? undefined : end);
  return given.length > 0 ? given : [{ text: '.' }];
}

function endsCommand(args: readonly Word[], at: number): boolean {
  return args[at]?.text === ';' || (args[at]?.text === '+' && args[at - 1]?.text === '{}');
}

/** Whether find's tests of names let a file through. Where they are combined in another way, any file may pass. */
function mayFind(args: readonly Word[], name: string): boolean {
  const texts = args.map(({ text }) => text);
  const pruned = texts.findLastIndex((text, at) => text === '-o' && texts[at - 1] === '-prune');
  const end = texts.findIndex((text, at) => at > pruned && /^-(?:exec|ok|print|delete)/.test(text));
  const tests = texts.slice(pruned + 1, end < 0 ? undefined : end);
  const isName = (at: number): boolean => /^-i?name$/.test(tests[at] ?? '');
  const isNegated = (at: number): boolean => /^(?:!|-not)$/.test(tests[at - 1] ?? '');
  const matches = (at: number): boolean => {
    const fold = (text = ''): string => (tests[at] === '-iname' ? text.toLowerCase() : text);
    return compileName(fold(tests[at + 1]))(fold(name));
  };
  const places = [...tests.keys()];
  const isOdd = (text: string, at: number): boolean =>
    (text === '(' && isNegated(at)) ||
    (isName(at) && hasGap(tests[at + 1] ?? '')) ||
    (/^(?:-or?|,)$/.test(text) && !(isName(at - 2) && !isNegated(at - 2) && isName(at + 1)));
  if (tests.some(isOdd) || (end >= 0 && texts.slice(end).some((text) => /^(?:-or?|,)$/.test(text))))
    return true;
  if (!tests.includes('-o') && places.some((at) => isName(at) && isNegated(at) && matches(at))) return false;
  const wanted = places.filter((at) => isName(at) && !isNegated(at));
  return wanted.length === 0 || wanted.some(matches);
}

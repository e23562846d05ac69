import { hasGap, type Word } from '../action.js';
import { type Effects, type FileArgument, MAY_START_OTHERS, STARTS_OTHERS } from './effects.js';
import { mayBeOption, maySplit, UNKNOWN_WORD } from './words.js';

/**
 * The mark after an option's name: `=` takes a value, `?` one that is attached, `<` a file to read and
 * `>` a file to write; `!` starts another program.
 */
type Mark = '' | '=' | '?' | '<' | '>' | '!';

export interface Arguments {
  /** By the first name in its group, each option that was given, with its values. */
  readonly options: ReadonlyMap<string, readonly Word[]>;
  readonly operands: readonly Word[];
  /** The files that options name. */
  readonly files: readonly FileArgument[];
  readonly startsOthers: boolean;
  readonly hasUnlisted: boolean;
  /** Words that may turn out to be options. */
  readonly open: readonly Word[];
}

export type ArgumentReader = (args: readonly Word[]) => Arguments;

/** Reads as getopt does, from a list such as `-n,--lines= -q`. With `inOrder`, an operand ends the options. */
export function argumentReader(list: string, inOrder = false): ArgumentReader {
  let table: Map<string, Option> | undefined;
  return (args) => {
    table ??= optionTable(list);
    return readArguments(args, table, inOrder);
  };
}

interface Option {
  readonly name: string;
  readonly mark: Mark;
}

function optionTable(list: string): Map<string, Option> {
  const table = new Map<string, Option>();
  for (const [, group = '', mark] of list.matchAll(/([\w,.-]+)([=?<>!]?)/g)) {
    const names = group.split(',');
    for (const name of names) table.set(name, { name: names[0] ?? '', mark: mark as Mark });
  }
  return table;
}

function readArguments(
  args: readonly Word[],
  table: ReadonlyMap<string, Option>,
  inOrder: boolean,
): Arguments {
  const read = {
    options: new Map<string, Word[]>(),
    operands: [] as Word[],
    files: [] as FileArgument[],
    open: [] as Word[],
    startsOthers: false,
    hasUnlisted: false,
  };
  let at = 0;
  // An option that we don't list may take `--` or `-e` as its value, and then what follows is an option.
  const heed = (word: Word): void => {
    if (inOrder || !read.hasUnlisted || word.text[0] !== '-') return;
    const { startsOthers, files } = readArguments([word, UNKNOWN_WORD], table, true);
    read.startsOthers ||= startsOthers;
    read.files.push(...files.filter(({ access }) => access === 'write'));
  };
  const take = ({ name, mark }: Option, attached: Word | undefined): void => {
    const value = attached ?? (mark === '=' || mark === '<' || mark === '>' ? args[++at] : undefined);
    const values = read.options.get(name) ?? [];
    read.options.set(name, values);
    if (mark === '!') read.startsOthers = true;
    if (!value) return;
    values.push(value);
    if (!attached) heed(value);
    if (maySplit(value) && (inOrder || mayBeOption(value))) read.open.push(value);
    if (mark === '<' || mark === '>') {
      read.files.push({ word: value, access: mark === '<' ? 'read' : 'write' });
    }
  };
  for (let word = args[0]; word; word = args[++at]) {
    const { text } = word;
    if (text === '--' || (inOrder && (text[0] !== '-' || text === '-'))) {
      const operands = args.slice(text === '--' ? at + 1 : at);
      operands.forEach(heed);
      read.operands = read.operands.concat(operands);
      break;
    }
    const rest = (from: number): Word =>
      word.glob === undefined ? { text: text.slice(from) } : UNKNOWN_WORD;
    if (text[0] !== '-' || text === '-') {
      read.operands.push(word);
      if (mayBeOption(word)) read.open.push(word);
    } else if (text[1] === '-') {
      const name = text.includes('=') ? text.slice(0, text.indexOf('=')) : text;
      const value = name.length < text.length ? rest(name.length + 1) : undefined;
      if (hasGap(name) || /[*?[]/.test(name) || mayBeOption({ text })) read.open.push(word);
      const option = table.get(name);
      if (option) take(option, value);
      else {
        read.hasUnlisted = true;
        // It may be a listed option cut short, or another that takes no value.
        for (const [full, each] of table) if (full.startsWith(name)) take(each, value ?? UNKNOWN_WORD);
      }
    } else {
      if (maySplit(word)) read.open.push(word);
      for (let letter = 1; letter < text.length; letter++) {
        const option = table.get(`-${text[letter]}`);
        if (hasGap(text[letter] ?? '')) read.open.push(word);
        if (!option) read.hasUnlisted = true;
        else take(option, option.mark && letter + 1 < text.length ? rest(letter + 1) : undefined);
        if (option?.mark) break;
      }
    }
  }
  return read;
}

interface Abilities {
  readonly start: boolean;
  readonly write: boolean;
}

/** For a program that only reads, unless it has an option to start another or to write. */
export function readingOnly(given: Arguments, files: readonly FileArgument[], can: Abilities): Effects {
  const { open, startsOthers } = given;
  const mayStart = startsOthers || (can.start && open.some(({ text }) => hasGap(text)));
  const mayChange = mayStart || (open.length > 0 && (can.start || can.write));
  const readOnly = !mayChange && files.every(({ access }) => access === 'read');
  return {
    readOnly,
    files,
    doubt: startsOthers ? STARTS_OTHERS.doubt : mayStart ? MAY_START_OTHERS : undefined,
  };
}

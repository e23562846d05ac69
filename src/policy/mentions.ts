import { type Action, type FileUse, type Folders, programName, type Word } from './action.js';
import type { FileLocator } from './file-locator.js';
import { compileName } from './globs.js';

const LITERAL = /(['"`])((?:\\.|(?!\1)[^\\\n]){0,400})\1|<([^\s<>]{0,99}\*[^\s<>]{0,99})>/g;
const NOT_IN_A_PATH = /\\[nrt]|[\s'"`=<>(),:\p{Cc}]+/u;
const EXPANDS_WILDCARDS = /(?:glob\w*\(|Dir\[)\s*r?['"](?:[^'"]{0,200}\/)?\./i;
const LISTS_ALL_HERE =
  /(?:listdir|scandir|walk|iterdir|readdir(?:Sync)?)\(\s*(?:['"]\.\/?['"]|os\.getcwd\(\)|process\.cwd\(\))?\s*[,)]|(?:\)\.|r)glob\(['"](?:\*\*\/)?\*['"]/;
const READS = /\bopen\(|read_(?:text|bytes)|readFile/;
/** How many words after a program's name are taken for its arguments. */
const MOST_ARGUMENTS = 12;

/** A file that a text names, and that its code may use in any way. */
export function mentioned(word: Word, folders: Folders, more?: Partial<FileUse>): FileUse {
  const file: FileUse = { word, access: 'read', folders, guessed: true, isMentioned: true, ...more };
  const deep = word.glob?.indexOf('**') ?? -1;
  if (deep < 0 || word.glob === undefined) return file;
  const last = word.glob.slice(word.glob.lastIndexOf('/') + 1);
  const matches = compileName(last);
  return {
    ...file,
    word: { text: word.glob.slice(0, word.glob.lastIndexOf('/', deep) + 1) || '.' },
    below: last[0] === '.' ? 'all' : (file.below ?? 'visible'),
    skips: file.below ? file.skips : (name, isFolder) => !isFolder && !matches(name),
  };
}

/** The paths and commands that the strings of a program spell, whatever its language. */
export function mentionsInCode(
  subject: Action,
  code: string,
  locator: FileLocator,
  isInline: boolean,
): Action[] {
  const strings = [...code.matchAll(LITERAL)].map(([, , quoted, glob]) => quoted ?? glob ?? '');
  const mentions = mentionsIn(subject, strings, locator, EXPANDS_WILDCARDS.test(code));
  if (!isInline || !LISTS_ALL_HERE.test(code) || !READS.test(code) || /endswith|suffix/i.test(code))
    return mentions;
  const files = [mentioned({ text: '.' }, subject.folders, { below: 'all' })];
  return [...mentions, { text: subject.text, changes: false, files }];
}

/** The paths and commands that some texts spell. `subject` is the action that they belong to. */
export function mentionsIn(
  { text, folders, origin }: Action,
  strings: readonly string[],
  locator: FileLocator,
  expandsWildcards = false,
): Action[] {
  const commands = strings
    .flatMap((string) => string.split(/[;|&\n]|\$\(/))
    .map((command) => command.split(NOT_IN_A_PATH).filter(Boolean))
    .filter((words) => words.length > 0);
  const here = new Set(folders?.flatMap((folder) => locator.list(folder) ?? []).map(({ name }) => name));
  const files = [...new Set(commands.flat())].flatMap((token) => {
    if (!/[*?[]/.test(token))
      return /[./]/.test(token) || here.has(token) ? mentioned({ text: token }, folders) : [];
    // Without a letter, as in `.*`, it is more often a regular expression.
    return expandsWildcards || /^[\w./-]*\w[\w./*?-]*$/.test(token)
      ? mentioned({ text: token, glob: token }, folders)
      : [];
  });
  const runs = new Map<string, string[]>();
  for (const [at, command] of commands.entries()) {
    // `['git', 'push']` spreads a command over several strings.
    const spread = command.length > 1 ? command : commands.slice(at, at + MOST_ARGUMENTS).flat();
    for (const words of [
      command,
      spread,
      ...(/^(?:sudo|env|exec|npx)$/.test(spread[0] ?? '') ? [spread.slice(1)] : []),
    ]) {
      if (words.length > 0) runs.set(words.join(' '), words);
    }
  }
  const base = { text, changes: false, origin, folders, isMention: true };
  return [
    { ...base, files },
    ...[...runs.values()].map((words) => ({
      ...base,
      files: [],
      words: words.map((word) => ({ text: word })),
      program: programName(words[0] ?? ''),
    })),
  ];
}

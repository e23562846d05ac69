import { ANY_TEXT, type FileUse, isKnown, type Word } from '../action.js';
import { skipOtherExtensions } from '../search-filter.js';
import {
  byProgram,
  type Effects,
  type FileArgument,
  guessing,
  type ProgramAnalyser,
  skipNamed,
} from './effects.js';
import { type Arguments, argumentReader } from './options.js';
import { HERE, partlyKnown, reader } from './readers.js';
import { programAndFiles } from './text-programs.js';
import { mayBeOption } from './words.js';

// These list every option that takes a value, since one that is missed would be taken for the pattern.
const SEARCH = '-e,--regexp= -f,--file< -A,-B,-C,-m,--after-context,--before-context,--context,--max-count=';
const GREP = `${SEARCH} -r,-R,--recursive,--dereference-recursive -d,--directories= --exclude-from<
  --include= --exclude= --exclude-dir= -D,--devices,--label,--binary-files,--group-separator=`;
const RIPGREP = `${SEARCH} -g,--glob,--iglob= --ignore-file< --files -u,--unrestricted,--hidden,-.
  --pre,--hostname-bin,-z,--search-zip! -t,--type= -T,--type-not,--type-add,--type-clear,-r,--replace=
  -M,--max-columns,-d,--max-depth,--max-filesize,-j,--threads,-E,--encoding,--engine,--sort,--sortr=
  --color,--colors,--context-separator,--field-context-separator,--field-match-separator=
  --path-separator,--hyperlink-format,--pre-glob,--regex-size-limit,--dfa-size-limit=`;

/** The values of an option that narrows a search. A word that may turn into an option could widen it again. */
function filters({ options, open }: Arguments, option: string): string[] {
  return (options.get(option) ?? []).map((word) =>
    open.length === 0 && isKnown(word) ? word.text : ANY_TEXT,
  );
}

/** Where both are given, the order of `--include` and `--exclude` decides, so neither counts. */
function skippedByGrep(given: Arguments): FileUse['skips'] {
  const { options } = given;
  const isMixed = options.has('--include') && (options.has('--exclude') || options.has('--exclude-from'));
  const included = isMixed ? [] : filters(given, '--include');
  const isIncluded = skipNamed(included.map((text) => ({ text })));
  const keepsToNames = included.length > 0 && included.every((text) => /^[\w.*-]+$/.test(text));
  const isLeftOut = keepsToNames
    ? (name: string): boolean => !isIncluded?.(name, false)
    : skipOtherExtensions(included);
  const isExcluded = (option: string): FileUse['skips'] =>
    skipNamed(filters(given, option).map((text) => ({ text })));
  const [files, folders] = [isMixed ? undefined : isExcluded('--exclude'), isExcluded('--exclude-dir')];
  return (name, isFolder) =>
    !!(isFolder ? folders?.(name, true) : files?.(name, false) || isLeftOut?.(name, false));
}

const grepArguments = argumentReader(GREP);
const readByGrep = reader(GREP, grepFiles);
const readByRipgrep = reader(RIPGREP, ripgrepFiles);

function grep(args: readonly Word[]): Effects {
  return {
    ...readByGrep(args),
    prints: args.some(({ text }) => /^-[a-zA-Z]*[lLc]/.test(text)) ? [] : undefined,
    without(_, held): Word[] | undefined {
      const { options, open } = grepArguments(args);
      if (options.has('--include') || open.length > 0) return undefined;
      const added = held.map(({ name, isFolder }) => `--exclude${isFolder ? '-dir' : ''}=${name}`);
      return [...[...new Set(added)].map((text) => ({ text })), ...args];
    },
  };
}

function ripgrep(args: readonly Word[]): Effects {
  const has = (pattern: RegExp): boolean => args.some(({ text }) => pattern.test(text));
  const listed = (): FileArgument[] =>
    readByRipgrep([{ text: '-e.' }, ...args.filter(({ text }) => text !== '--files')]).files?.slice() ?? [];
  return {
    ...readByRipgrep(args),
    prints: has(/^--files$/) ? listed() : has(/^-[a-zA-Z]*[lc]/) ? [] : undefined,
    without(_, held): Word[] | undefined {
      if (args.some(mayBeOption)) return undefined;
      const added = [...new Set(held.map(({ name }) => `--glob=!${name}`))].map((text) => ({ text }));
      const end = args.findIndex(({ text }) => text === '--');
      return args.toSpliced(end < 0 ? args.length : end, 0, ...added);
    },
  };
}

function grepFiles(given: Arguments): FileArgument[] {
  const [, names] = programAndFiles(given);
  if (!given.options.has('-r') && !given.options.has('-d')) {
    return names.map((word) => ({ word, access: 'read' }));
  }
  const skips = skippedByGrep(given);
  return (names.length > 0 ? names : HERE).map((word) => ({ word, access: 'read', below: 'all', skips }));
}

function ripgrepFiles(given: Arguments): FileArgument[] {
  const { options, operands } = given;
  const onlyLists = options.has('--files');
  const names = onlyLists ? operands : programAndFiles(given)[1];
  const globs = filters(given, '-g');
  // A glob or a type that matches a hidden file includes it in the search, and ripgrep's type `sh` matches `.env`.
  const reachesHidden =
    options.has('-u') ||
    filters(given, '-t').some((type) => !/^(?!sh$|all$)\w+$/.test(type)) ||
    globs.some((glob) => !/^!|^[^.]*\*\.\w+$/.test(glob));
  const below = onlyLists ? undefined : reachesHidden ? 'all' : 'visible';
  // Of globs that match a file, the last one decides.
  const last = globs.slice(globs.findLastIndex((glob) => glob[0] !== '!') + 1);
  const isExcluded = skipNamed(last.map((glob) => ({ text: glob.slice(1) })));
  const isLeftOut = skipOtherExtensions(globs.filter((glob) => glob[0] !== '!'));
  const skips: FileUse['skips'] = (name, isFolder) =>
    !!(isExcluded?.(name, isFolder) || isLeftOut?.(name, isFolder));
  return (names.length > 0 ? names : HERE).map((word) => ({ word, access: 'read', below, skips }));
}

export const SEARCH_PROGRAMS: [string, ProgramAnalyser][] = byProgram({
  'grep egrep fgrep ggrep': grep,
  rgrep: (args) => grep([{ text: '-r' }, ...args]),
  rg: ripgrep,
  'ag ack': partlyKnown('--pager!', ({ operands }) =>
    guessing(operands.length > 1 ? operands : HERE, 'read', 'all'),
  ),
  'fd fdfind': partlyKnown('-e= -t= -E= -d= -x,-X,--exec,--exec-batch!'),
});

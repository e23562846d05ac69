import { type Access, hasGap, isKnown, type Word } from '../action.js';
import {
  byProgram,
  type Effects,
  type FileArgument,
  guessing,
  type Reading,
  STARTS_OTHERS,
  using,
} from './effects.js';
import { type Arguments, argumentReader, readingOnly } from './options.js';
import { awk, programAndFiles, sed } from './text-programs.js';
import { UNKNOWN_WORD } from './words.js';

type FilesOf = (given: Arguments) => FileArgument[];

const HERE: readonly Word[] = [{ text: '.' }];

/** A program that changes nothing but the files that `list` and `filesOf` say it writes. */
function reader(list: string, filesOf: FilesOf = ({ operands }) => using(operands, 'read')): Reading {
  const read = argumentReader(list);
  const can = { start: list.includes('!'), write: list.includes('>') };
  return (args) => {
    const given = read(args);
    const hidden =
      given.open.some(({ text }) => text[0] === '-' && hasGap(text)) || given.options.has('--files0-from');
    const files = [...given.files, ...filesOf(given), ...using(hidden ? [UNKNOWN_WORD] : [], 'read')];
    return readingOnly(given, files, can);
  };
}

function writer(list: string, filesOf: FilesOf): Reading {
  const read = reader(list, filesOf);
  return (args) => {
    const { files, doubt } = read(args);
    return { files, doubt };
  };
}

function all(access: Access, recursive?: string): FilesOf {
  return ({ operands, options }) => using(operands, access, options.has(recursive ?? '') ? 'all' : undefined);
}

// These list every option that takes a value, since one that is missed would be taken for the pattern.
const SEARCH = '-e,--regexp= -f,--file< -A,-B,-C,-m,--after-context,--before-context,--context,--max-count=';
const GREP = `${SEARCH} -r,-R,--recursive,--dereference-recursive -d,--directories= --exclude-from<
  -D,--devices,--include,--exclude,--exclude-dir,--label,--binary-files,--group-separator=`;
const RIPGREP = `${SEARCH} -g,--glob,--iglob= --ignore-file< --files -u,--unrestricted,--hidden,-.
  --pre,--hostname-bin,-z,--search-zip! -t,-T,--type,--type-not,--type-add,--type-clear,-r,--replace=
  -M,--max-columns,-d,--max-depth,--max-filesize,-j,--threads,-E,--encoding,--engine,--sort,--sortr=
  --color,--colors,--context-separator,--field-context-separator,--field-match-separator=
  --path-separator,--hyperlink-format,--pre-glob,--regex-size-limit,--dfa-size-limit=`;

function grep(given: Arguments): FileArgument[] {
  const [, names] = programAndFiles(given);
  const recurses = given.options.has('-r') || given.options.has('-d');
  return using(recurses && names.length === 0 ? HERE : names, 'read', recurses ? 'all' : undefined);
}

function ripgrep(given: Arguments): FileArgument[] {
  const { options, operands } = given;
  const names = options.has('--files') ? operands : programAndFiles(given)[1];
  // A glob that matches a hidden file brings it in.
  const reachesHidden =
    options.has('-u') || options.get('-g')?.some(({ text }) => !/^!|^[^.]*\*\.\w+$/.test(text));
  const below = reachesHidden ? 'all' : 'visible';
  return using(names.length > 0 ? names : HERE, 'read', options.has('--files') ? undefined : below);
}

/** The second operand is where the output goes. */
function inputThenOutput({ operands }: Arguments): FileArgument[] {
  const outputs = operands[0] && !isKnown(operands[0]) ? operands : operands.slice(1);
  return [...using(operands.slice(0, 1), 'read'), ...using(outputs, 'write')];
}

/** `cp`, `mv` and `ln`. The target may be a folder, and then each source's name in it is written. */
function transfer(sourceAccess: readonly Access[]): FilesOf {
  return ({ operands, options }) => {
    const folder = options.get('-t')?.at(-1) ?? (operands.length === 1 ? HERE[0] : undefined);
    const sources = folder ? operands : operands.slice(0, -1);
    const target = folder ?? operands.at(-1);
    if (!target) return [];
    const landings = sources.map((word): FileArgument => {
      if (isKnown(target) && !options.has('--parents'))
        return { word, into: target.text, access: 'write', below: 'all' };
      return { word: UNKNOWN_WORD, access: 'write' };
    });
    // A link is another name for its target, by which later commands can write it.
    const accesses: readonly Access[] = options.has('-s') ? ['read', 'write'] : sourceAccess;
    const isFolder = folder !== undefined || /(?:^|\/)\.{0,2}$/.test(target.text);
    return [
      ...accesses.flatMap((access) => using(sources, access, 'all')),
      ...using(isFolder && isKnown(target) ? [] : [target], 'write'),
      ...landings,
    ];
  };
}

const TRANSFER = '-t,--target-directory= -S,--suffix= -s,-l,--symbolic-link,--link --parents';
const link = writer(TRANSFER, transfer(['read', 'write']));

function dd(args: readonly Word[]): Effects {
  const named = (key: string): Word[] =>
    args.flatMap((word) => {
      if (!isKnown(word) || word.text.includes('=~')) return UNKNOWN_WORD;
      return word.text.startsWith(key) ? { text: word.text.slice(key.length) } : [];
    });
  return { files: [...using(named('if='), 'read'), ...using(named('of='), 'write')] };
}

/** A program that we know only by the options that write a file or start another program. */
function partlyKnown(list: string): Reading {
  const read = argumentReader(list);
  return (args) => {
    const { files, startsOthers } = read(args);
    return { ...(startsOthers && STARTS_OTHERS), files: [...files, ...guessing(args)] };
  };
}

const remoteOptions = partlyKnown('-e,--rsh,--rsync-path,-S!');

function remoteCopy(args: readonly Word[]): Effects {
  const effects = remoteOptions(args);
  return { ...effects, files: [...(effects.files ?? []), ...guessing(args.slice(-1), 'write')] };
}

const SKILLKEEP_LOOKS = /^(?:list|show|check|diff|search|prompt|explain|--help|--version)$/;

export const FILE_PROGRAMS: [string, Reading][] = byProgram({
  'cat tac rev nl od hexdump strings cmp comm paste fold expand stat readlink realpath df': reader(''),
  base64: reader('-w= -o,--output>'),
  'md5sum sha1sum sha256sum sha512sum shasum cksum wc du': reader('--files0-from<'),
  'head tail': reader('-n,--lines= -c,--bytes='),
  cut: reader('-d,--delimiter= -f,--fields= -c,--characters= -b='),
  ls: reader('', ({ operands }) => using(operands.length > 0 ? operands : HERE, 'read')),
  tree: reader('-L= -I= -P= -o> -R!'),
  file: reader('-f,--files-from< -m< -C,--compile!'),
  diff: reader('-U= -x,--exclude= -X< --from-file< --to-file< -l,--paginate!', ({ operands }) =>
    using(operands, 'read', 'all'),
  ),
  sort: reader('-k,--key= -t,--field-separator= -S= -T> -o,--output> --files0-from< --compress-program!'),
  uniq: reader('-f= -s= -w=', inputThenOutput),

  'grep egrep fgrep': reader(GREP, grep),
  rg: reader(RIPGREP, ripgrep),
  jq: reader('-f,--from-file', (given) => using(programAndFiles(given)[1], 'read')),
  'tr basename dirname seq sleep which whoami id uname nproc printenv ps': () => ({ readOnly: true }),
  date: (args) => ({
    readOnly: args.every((word) => isKnown(word) && /^(?:\+|-u$|-I|-R$)/.test(word.text)),
    files: guessing(args),
  }),
  'less more bat': (args) => ({
    files: using(
      args.filter(({ text }) => text[0] !== '-'),
      'read',
    ),
  }),
  'sed gsed': sed,
  'awk gawk mawk nawk': awk,
  'rm rmdir unlink shred': writer('-r,-R,--recursive', all('write', '-r')),
  'chmod chown chgrp': writer('-R,--recursive', all('write', '-R')),
  tee: writer('', all('write')),
  'touch mkdir mkfifo truncate': writer('--mode= -s,--size= -d,--date= -t= -r,--reference<', all('write')),
  cp: writer(TRANSFER, transfer(['read'])),
  install: writer('-t,--target-directory= -m= -o= -g= --strip-program!', transfer(['read'])),
  mv: writer(TRANSFER, transfer(['read', 'write'])),
  // Paths that later commands name may lead through the new link.
  ln: (args) => ({ ...link(args), enters: UNKNOWN_WORD }),
  dd,
  'gzip gunzip bzip2 xz patch vi vim nano ed': (args) => ({
    files: [...guessing(args), ...guessing(args, 'write')],
  }),
  curl: partlyKnown(`-o,--output,--output-dir,-D,--dump-header,-c,--cookie-jar> -T,--upload-file,-K,--config<
    -H,-d,-X,-u,-A,-F,-w=`),
  wget: partlyKnown(
    '-O,--output-document,-P,--directory-prefix,-o> -i,--post-file< -e,--execute,--use-askpass!',
  ),
  tar: partlyKnown(`-f= -C,--directory> --checkpoint -I,--use-compress-program,--to-command,--rsh-command!
    -F,--checkpoint-action,--info-script,--new-volume-script!`),
  unzip: partlyKnown('-d>'),
  'rsync scp': remoteCopy,
  'fd fdfind': partlyKnown('-e= -t= -E= -d= -x,-X,--exec,--exec-batch!'),
  // Any other command of ours changes skills, settings or hooks.
  skillkeep: ([command]) =>
    !command || SKILLKEEP_LOOKS.test(command.text)
      ? {}
      : { files: using([{ text: 'skillkeep.lock' }], 'write') },
});

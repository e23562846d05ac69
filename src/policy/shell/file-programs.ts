import { type Access, isKnown, type Word } from '../action.js';
import {
  byProgram,
  type Effects,
  type FileArgument,
  guessing,
  type ProgramAnalyser,
  using,
} from './effects.js';
import type { Arguments } from './options.js';
import { type FileArgumentPicker, HERE, reader, writer } from './readers.js';
import { awk, programAndFiles, sed } from './text-programs.js';
import { maySplit, UNKNOWN_WORD } from './words.js';

function all(access: Access, recursive?: string): FileArgumentPicker {
  return ({ operands, options }) => using(operands, access, options.has(recursive ?? '') ? 'all' : undefined);
}

/** The second operand is where the output goes. */
function inputThenOutput({ operands }: Arguments): FileArgument[] {
  const outputs = operands[0] && !isKnown(operands[0]) ? operands : operands.slice(1);
  return [...using(operands.slice(0, 1), 'read'), ...using(outputs, 'write')];
}

/** `cp`, `mv` and `ln`. The target may be a folder, and then each source's name in it is written. */
function transfer(sourceAccess: readonly Access[]): FileArgumentPicker {
  return ({ operands, options }) => {
    const folder = options.get('-t')?.at(-1) ?? (operands.length === 1 ? HERE[0] : undefined);
    const sources = folder ? operands : operands.slice(0, -1);
    const target = folder ?? operands.at(-1);
    if (!target) return [];
    const landings = sources.map((word): FileArgument => {
      if (isKnown(target) && !options.has('--parents')) {
        return { word, into: target.text, access: 'write', below: 'all' };
      }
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

// The file after `--rawfile name` may stand before the program.
const jqFiles = reader('-f,--from-file --rawfile,--slurpfile=', (given) =>
  using(given.options.has('--rawfile') ? given.operands : programAndFiles(given)[1], 'read'),
);

/** `--arg` takes a name and a value, neither of which is a file. */
function jq(args: readonly Word[]): Effects {
  const rest: Word[] = [];
  for (let at = 0; at < args.length; at++) {
    const word = args[at] as Word;
    // After these, `--arg` may be a value itself.
    if (/^(?:--|-L|--(?:raw|slurp)file)$/.test(word.text) || !isKnown(word)) {
      return jqFiles([...rest, ...args.slice(at)]);
    }
    if (/^--arg(?:json)?$/.test(word.text) && !args.slice(at + 1, at + 3).some(maySplit)) at += 2;
    else rest.push(word);
  }
  return jqFiles(rest);
}

const listedByLs = reader('', ({ operands }) => using(operands.length > 0 ? operands : HERE, 'read'));

function ls(args: readonly Word[]): Effects {
  const effects = listedByLs(args);
  const has = (option: RegExp): boolean => args.some(({ text }) => option.test(text));
  const below = has(/^-\w*[aAf]|^--al/) ? 'all' : 'visible';
  const skips: FileArgument['skips'] = has(/^-\w*R|^--rec/) ? undefined : (_, isFolder) => isFolder;
  return { ...effects, prints: effects.files?.map(({ word }) => ({ word, access: 'read', below, skips })) };
}

const SKILLKEEP_LOOKS = /^(?:list|show|check|diff|search|prompt|explain|--help|--version)$/;

export const FILE_PROGRAMS: [string, ProgramAnalyser][] = byProgram({
  'cat tac rev nl od hexdump strings cmp comm paste fold expand stat readlink realpath df column': reader(''),
  xxd: reader('-c= -g= -l= -s= -o= -n=', inputThenOutput),
  base64: reader('-w= -o,--output>'),
  'md5sum sha1sum sha256sum sha512sum shasum cksum wc du': reader('--files0-from<'),
  'head tail': reader('-n,--lines= -c,--bytes='),
  cut: reader('-d,--delimiter= -f,--fields= -c,--characters= -b='),
  ls,
  tree: reader('-L= -I= -P= -o> -R!'),
  file: reader('-f,--files-from< -m< -C,--compile!'),
  diff: reader('-U= -x,--exclude= -X< --from-file< --to-file< -l,--paginate!', ({ operands }) =>
    using(operands, 'read', 'all'),
  ),
  sort: reader('-k,--key= -t,--field-separator= -S= -T> -o,--output> --files0-from< --compress-program!'),
  uniq: reader('-f= -s= -w=', inputThenOutput),
  jq,
  'tr basename dirname seq sleep which whoami id uname nproc uptime printenv ps': () => ({ readOnly: true }),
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
  'patch vi vim nano ed': (args) => ({
    files: [...guessing(args), ...guessing(args, 'write')],
  }),
  // Any other skillkeep command changes skills, settings or hooks.
  skillkeep: ([command]) =>
    !command || SKILLKEEP_LOOKS.test(command.text)
      ? {}
      : { files: using([{ text: 'skillkeep.lock' }], 'write') },
});

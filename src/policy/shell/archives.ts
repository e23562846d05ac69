import type { Word } from '../action.js';
import {
  byProgram,
  type Effects,
  excluding,
  type FileArgument,
  guessing,
  type ProgramAnalyser,
  skipNamed,
  using,
} from './effects.js';
import type { Arguments } from './options.js';
import { HERE, partlyKnown, writer } from './readers.js';

/** Which names these write is not known beforehand, so only the folder is judged. */
function unpacked(isHere: boolean): FileArgument[] {
  return using(isHere ? HERE : [], 'write');
}

function packed(words: readonly Word[], excluded?: readonly Word[]): FileArgument[] {
  return guessing(words, 'read', 'all').map((file) => ({ ...file, skips: skipNamed(excluded) }));
}

const tar = partlyKnown(
  `-f,--file= -C,--directory= -x,--extract,--get -t,--list -O,--to-stdout --exclude= --checkpoint
  -I,--use-compress-program,--to-command,--rsh-command,-F,--checkpoint-action,--info-script,--new-volume-script!`,
  ({ options, operands }) => {
    const [archive = [], folders] = [options.get('-f'), options.get('-C')];
    if (options.has('-t') || options.has('-O')) return using(archive, 'read');
    if (options.has('-x')) return [...using(archive, 'read'), ...using(folders ?? HERE, 'write')];
    const inFolders = folders?.flatMap((folder) =>
      operands.map(({ text }) => ({ text: `${folder.text}/${text}` })),
    );
    return [
      ...using(
        archive.filter(({ text }) => text !== '-'),
        'write',
      ),
      ...packed(inFolders ?? operands, options.get('--exclude')),
    ];
  },
);

/** In `tar cfz`, the first word is a group of options, and `f` takes the next word wherever it stands. */
function withDash(word: Word): Word {
  return /^\w+$/.test(word.text) ? { text: `-${word.text.replace(/f(.*)/, '$1f')}` } : word;
}

function remoteCopy({ operands, options }: Arguments): FileArgument[] {
  const target = operands.slice(-1).filter(({ text }) => !text.includes(':'));
  return [
    ...packed(operands.slice(0, -1), options.has('--include') ? [] : options.get('--exclude')),
    ...using(target, 'write'),
  ];
}

const copy = partlyKnown('-e,--rsh,--rsync-path,-S! --exclude= --include=', remoteCopy);

function compression({ operands, options }: Arguments): FileArgument[] {
  return [...using(operands, 'read'), ...using(options.has('-c') ? [] : operands, 'write')];
}

/** Programs that pack, unpack, send and fetch files. */
export const ARCHIVE_PROGRAMS: [string, ProgramAnalyser][] = byProgram({
  tar(args): Effects {
    // GNU tar applies an exclusion only to the operands after it.
    const late = args.findIndex(({ text }) => text.startsWith('--exclude'));
    const given = args.map((word, at) => (at === 0 ? withDash(word) : word));
    const isLate = late > 0 && tar(given.slice(0, late)).files?.some(({ below }) => below);
    return {
      ...tar(isLate ? given.filter(({ text }) => !text.startsWith('--exclude')) : given),
      without: (_, held) => (isLate ? undefined : excluding()?.(given, held)),
    };
  },
  zip: partlyKnown('-x= -T,--unzip-command!', ({ operands }) => [
    ...using(operands.slice(0, 1), 'write'),
    ...packed(operands.slice(1)),
  ]),
  unzip: partlyKnown('-d> -l,-t,-p,-v,-Z', ({ options }) => unpacked(options.size === 0)),
  'gzip gunzip bzip2 xz': writer('-c,--stdout,-l,-t', compression),
  scp: copy,
  rsync: (args) => ({
    ...copy(args),
    without: args.some(({ text }) => text.startsWith('--include')) ? undefined : excluding(),
  }),
  curl: partlyKnown(
    `-o,--output,--output-dir,-D,--dump-header,-c,--cookie-jar> -T,--upload-file,-K,--config< -O,--remote-name
    -H,-d,-X,-u,-A,-F,-w=`,
    ({ options }) => unpacked(options.has('-O') && !options.has('-o')),
  ),
  wget: partlyKnown(
    '-O,--output-document,-P,--directory-prefix> -o> -i,--post-file< -e,--execute,--use-askpass! --spider',
    ({ options }) => unpacked(!options.has('-O') && !options.has('--spider')),
  ),
});

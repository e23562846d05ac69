import { isKnown, type Word } from '../action.js';
import { doubting, type Effects, type ProgramAnalyser, STARTS_OTHERS, using } from './effects.js';
import { type Arguments, argumentReader, readingOnly } from './options.js';
import { maySplit } from './words.js';

function fromFile({ options }: Arguments, files: Effects['files']): Effects {
  const loads = options.get('-f')?.map((file) => ({ file, language: 'words' as const }));
  return { ...doubting('code', 'the commands in a script are unseen'), files, loads };
}

/** The programs given by `-e`, or else the first operand; and the remaining operands. */
export function programAndFiles({ options, operands }: Arguments): [readonly Word[], readonly Word[]] {
  if (options.has('-e') || options.has('-f')) return [options.get('-e') ?? [], operands];
  // A first word that turns into several may hold files too.
  const [first] = operands;
  return [operands.slice(0, 1), first && maySplit(first) ? operands : operands.slice(1)];
}

const SED_BRACKETS = String.raw`\[(?:\^|(?!\^))(?:\]|(?!\]))(?:\[:\w+:\]|[^\][\n])*\]`;
const SED_ADDRESS = String.raw`(?:\d+(?:~\d+)?|\+\d+|\$|/(?:\\.|${SED_BRACKETS}|[^\\/[\n])*/I?)`;
const SED_SUBSTITUTION =
  String.raw`s(?<mark>[/|#,@!%])(?:\\.|${SED_BRACKETS}|(?!\k<mark>)[^\\[\n])*\k<mark>` +
  String.raw`(?:\\.|(?!\k<mark>)[^\\\n])*\k<mark>[gpiI\d]*`;
const SED_COMMAND = new RegExp(
  `(?:${SED_ADDRESS}(?:,${SED_ADDRESS})? *)?(?:! *)?` +
    String.raw`(?:\{|[aic][\\ ].*(?<!\\)$|(?:[pPdDnNgGhHxlq=]|${SED_SUBSTITUTION})(?= *(?:[;}\n]|$)))[\s;}]*`,
  'y',
);

/** Whether a sed program is made only of commands that neither run anything nor open a file. */
function isPlainSed(word: Word): boolean {
  const text = word.text.trimStart();
  SED_COMMAND.lastIndex = 0;
  while (SED_COMMAND.lastIndex < text.length) if (!SED_COMMAND.test(text)) return false;
  return isKnown(word);
}

const sedArguments = argumentReader('-e,--expression= -f,--file< -i,-I,--in-place? -l,--line-length=');

export const sed: ProgramAnalyser = (args) => {
  const given = sedArguments(args);
  const edits = given.options.has('-i');
  // BSD's `-i` takes the next word, which is usually empty.
  const operands = edits && given.operands[0]?.text === '' ? given.operands.slice(1) : given.operands;
  const [programs, names] = programAndFiles({ ...given, operands });
  const files = [...given.files, ...using(names, 'read'), ...using(edits ? names : [], 'write')];
  if (!programs.every(isPlainSed)) return { ...STARTS_OTHERS, files };
  if (given.options.has('-f')) return fromFile(given, files);
  return readingOnly(given, files, { start: true, write: true });
};

function isPlainAwk(word: Word): boolean {
  const printing = word.text.indexOf('print');
  const redirects = printing >= 0 && /[>|]/.test(word.text.slice(printing));
  return isKnown(word) && !redirects && !/system|getline|ARGV|SYMTAB|@|\\\n/.test(word.text);
}

const awkArguments = argumentReader('-F= -v= -f<', true);

export function awk(args: readonly Word[]): Effects {
  const given = awkArguments(args);
  const [programs, names] = programAndFiles(given);
  const files = [...given.files, ...using(names, 'read')];
  if (given.hasUnlisted || given.open.length > 0 || !programs.every(isPlainAwk)) {
    return { ...STARTS_OTHERS, files };
  }
  return given.options.has('-f') ? fromFile(given, files) : { readOnly: true, files };
}

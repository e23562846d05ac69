import { isKnown, type Word } from '../action.js';
import { doubting, type Effects, type Reading, STARTS_OTHERS, using } from './effects.js';
import { type Arguments, argumentReader, readingOnly } from './options.js';
import { maySplit } from './words.js';

const FROM_FILE = doubting('code', 'the commands in a script are unseen');

/** The programs given by `-e`, or else the first operand; and the remaining operands. */
export function programAndFiles({ options, operands }: Arguments): [readonly Word[], readonly Word[]] {
  if (options.has('-e') || options.has('-f')) return [options.get('-e') ?? [], operands];
  // A first word that turns into several may hold files too.
  const [first] = operands;
  return [operands.slice(0, 1), first && maySplit(first) ? operands : operands.slice(1)];
}

const SED_TEXT = String.raw`(?:\\.|(?!\k<mark>)[^\\\n])*\k<mark>`;
const SED_ADDRESS = String.raw`(?:\d+(?:~\d+)?|\+\d+|\$|/(?:\\.|\[[^\]/\n]*\]|[^\\/[\n])*/I?)`;
const SED_COMMAND = new RegExp(
  String.raw`[\s;}]*(?:${SED_ADDRESS}(?:,${SED_ADDRESS})?)? *!? *(?:\{|[aic][\\ ][^\n]*(?<!\\)$|` +
    String.raw`(?:[pPdDnNgGhHxlq=]|[sy](?<mark>[/|#,:@!%])(?<pattern>${SED_TEXT})${SED_TEXT}[gpiI\d]*)(?= *(?:[;}\n]|$)))[\s;}]*`,
  'y',
);

/** Whether a sed program is made only of commands that neither run anything nor open a file. */
function isPlainSed(word: Word): boolean {
  const { text } = word;
  if (!isKnown(word) || text.length > 4096) return false;
  for (let at = 0; at < text.length; at = SED_COMMAND.lastIndex) {
    SED_COMMAND.lastIndex = at;
    const found = SED_COMMAND.exec(text);
    // Inside brackets the delimiter is plain text to some versions of sed.
    if (
      !found ||
      (/\[\^?\]?[^\]]*$|\[[.=]|\[:[^\]]*\][^\]]*$/.test(found.groups?.pattern?.replace(/\\\[/g, '') ?? '') &&
        /[ew]/i.test(text.slice(at + found[0].length)))
    )
      return false;
  }
  return true;
}

const SED_OPTIONS = '-e,--expression= -f,--file< -i,--in-place? -l=';
const sedArguments = argumentReader(SED_OPTIONS);

export const sed: Reading = (args) => {
  const given = sedArguments(args);
  const edits = given.options.has('-i');
  // BSD's `-i` takes the next word, which is usually empty.
  const operands = edits && given.operands[0]?.text === '' ? given.operands.slice(1) : given.operands;
  const [programs, names] = programAndFiles({ ...given, operands });
  const files = [...given.files, ...using(names, 'read'), ...using(edits ? names : [], 'write')];
  if (!programs.every(isPlainSed)) return { ...STARTS_OTHERS, files };
  if (given.options.has('-f')) return { ...FROM_FILE, files };
  const effects = readingOnly(given, '!');
  return { ...effects, readOnly: effects.readOnly && !edits, files };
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
  if (given.hasUnlisted || given.open.length > 0 || !programs.every(isPlainAwk))
    return { ...STARTS_OTHERS, files };
  return given.options.has('-f') ? { ...FROM_FILE, files } : { readOnly: true, files };
}

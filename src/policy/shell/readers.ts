import { hasGap, type Word } from '../action.js';
import { type FileArgument, guessing, type ProgramAnalyser, STARTS_OTHERS, using } from './effects.js';
import { type Arguments, argumentReader, readingOnly } from './options.js';
import { UNKNOWN_WORD } from './words.js';

export type FileArgumentPicker = (given: Arguments) => FileArgument[];

export const HERE: readonly Word[] = [{ text: '.' }];

/** A program that changes nothing but the files that `list` and `pickFiles` say it writes. */
export function reader(
  list: string,
  pickFiles: FileArgumentPicker = ({ operands }) => using(operands, 'read'),
): ProgramAnalyser {
  const read = argumentReader(list);
  const can = { start: list.includes('!'), write: list.includes('>') };
  return (args) => {
    const given = read(args);
    const hidden =
      given.open.some(({ text }) => text[0] === '-' && hasGap(text)) || given.options.has('--files0-from');
    const files = [...given.files, ...pickFiles(given), ...using(hidden ? [UNKNOWN_WORD] : [], 'read')];
    return readingOnly(given, files, can);
  };
}

export function writer(list: string, pickFiles: FileArgumentPicker): ProgramAnalyser {
  const read = reader(list, pickFiles);
  return (args) => {
    const { files, doubt } = read(args);
    return { files, doubt };
  };
}

/** A program that we know only by the options that use a file or start another program, and by `pickFiles`. */
export function partlyKnown(list: string, pickFiles: FileArgumentPicker = () => []): ProgramAnalyser {
  const read = argumentReader(list);
  return (args) => {
    const given = read(args);
    const used = args.filter(
      ({ text }, at) => !text.startsWith('--exclude=') && args[at - 1]?.text !== '--exclude',
    );
    return {
      ...(given.startsOthers && STARTS_OTHERS),
      files: [...given.files, ...pickFiles(given), ...guessing(used)],
    };
  };
}

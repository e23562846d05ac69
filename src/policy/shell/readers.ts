import { hasGap, type Word } from '../action.js';
import { type FileArgument, guessing, type Reading, STARTS_OTHERS, using } from './effects.js';
import { type Arguments, argumentReader, readingOnly } from './options.js';
import { UNKNOWN_WORD } from './words.js';

export type FilesOf = (given: Arguments) => FileArgument[];

export const HERE: readonly Word[] = [{ text: '.' }];

/** A program that changes nothing but the files that `list` and `filesOf` say it writes. */
export function reader(list: string, filesOf: FilesOf = ({ operands }) => using(operands, 'read')): Reading {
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

export function writer(list: string, filesOf: FilesOf): Reading {
  const read = reader(list, filesOf);
  return (args) => {
    const { files, doubt } = read(args);
    return { files, doubt };
  };
}

/** A program that we know only by the options that use a file or start another program, and by `filesOf`. */
export function partlyKnown(list: string, filesOf: FilesOf = () => []): Reading {
  const read = argumentReader(list);
  return (args) => {
    const given = read(args);
    return {
      ...(given.startsOthers && STARTS_OTHERS),
      files: [...given.files, ...filesOf(given), ...guessing(args)],
    };
  };
}

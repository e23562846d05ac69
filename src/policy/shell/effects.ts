import type { Access, Doubt, FileUse, HeldFile, Word } from '../action.js';
import { compileName } from '../globs.js';
import type { Dialect } from '../types.js';

export type FileArgument = Omit<FileUse, 'folders'>;

/** `words` is for a language in which a path needs no quotes, such as sed's. */
export type Language = 'shell' | 'powershell' | 'make' | 'words' | 'other';

/** Code that a command runs: a file, a text, or else its input. Without a language, its first line tells. */
export interface Code {
  readonly file?: Word;
  readonly text?: string;
  readonly language?: Language;
  readonly inShell?: boolean;
}

/** What a command does with its arguments. */
export interface Effects {
  /** By itself it changes nothing. The commands that it starts are judged separately. */
  readonly readOnly?: boolean;
  readonly files?: readonly FileArgument[];
  /** Files that take its output, which need the same permission as a redirection. */
  readonly outputs?: readonly FileArgument[];
  /** It needs no allow rule, since it only passes on to `runs`, or does nothing. */
  readonly implied?: boolean;
  /** Commands that it starts. */
  readonly runs?: readonly (readonly Word[])[];
  /** `runs` are the project's own tools, for which a rule for the outer command is enough. */
  readonly vouches?: boolean;
  /** Shell code that it runs. */
  readonly code?: Word;
  /** The language of `code`. Default: `bash`. */
  readonly dialect?: Dialect;
  /** `runs` and `code` run in this very shell, and can change its folder. */
  readonly inShell?: boolean;
  /** The file whose code it runs. */
  readonly script?: Word;
  /** The code that a trace of the line reads for it. */
  readonly loads?: readonly Code[];
  /** The files whose names it prints. Absent if it may print any text. */
  readonly prints?: readonly FileArgument[];
  /** Its arguments, changed to leave these files out. */
  readonly without?: (args: readonly Word[], held: readonly HeldFile[]) => readonly Word[] | undefined;
  /** The folders that it goes to, one after another, before it uses files or starts commands. */
  readonly chdir?: readonly Word[];
  /** Where it leaves the shell. */
  readonly enters?: Word;
  /** Variables that it sets or unsets. */
  readonly assigns?: readonly string[];
  readonly plainWords?: readonly Word[];
  readonly doubt?: Doubt;
}

export type ProgramAnalyser = (args: readonly Word[]) => Effects;

export function doubting(level: Doubt['level'], why: string): Effects & { readonly doubt: Doubt } {
  return { doubt: { level, why } };
}

export const UNKNOWN_OPTIONS: Effects = doubting('blind', 'its options hide what it runs');
export const STARTS_OTHERS = doubting('steered', 'it can start another program');

/** Only a variable that turned out to hold such an option would make it do so. */
export const MAY_START_OTHERS: Doubt = { ...STARTS_OTHERS.doubt, isMild: true };

export function using(words: readonly Word[], access: Access, below?: FileUse['below']): FileArgument[] {
  return words.map((word) => ({ word, access, below }));
}

/** Any argument of a program that we do not know may name a file: `x`, `--in=x`, `-d@x` or `file:///x`. */
export function guessing(words: readonly Word[], access: Access = 'read', below?: 'all'): FileArgument[] {
  const files: FileArgument[] = [];
  for (const word of words) {
    const text = word.text.replace(/^(?:-[^=@]*=?|\w+=(?=[@<])|file:\/\/)?[@<]?/, '');
    if (text) files.push({ word: text === word.text ? word : { text }, access, below, guessed: true });
  }
  return files;
}

/** Gives each of several space-separated names the same analyser. */
export function byProgram(readings: Readonly<Record<string, ProgramAnalyser>>): [string, ProgramAnalyser][] {
  return Object.entries(readings).flatMap(([names, reading]) =>
    names.split(' ').map((name): [string, ProgramAnalyser] => [name, reading]),
  );
}

/** For a program that leaves files out by `--exclude=name`, given before its other arguments or after the first `skip`. */
export function excluding(skip = 0): Effects['without'] {
  return (args, held) =>
    args.toSpliced(
      skip,
      0,
      ...[...new Set(held.map(({ name }) => `--exclude=${name}`))].map((text) => ({ text })),
    );
}

/** Passes over the entries that options such as `--exclude` name. */
export function skipNamed(names: readonly Word[] = []): FileUse['skips'] {
  const tests = names.filter(({ text }) => !text.includes('/')).map(({ text }) => compileName(text));
  return (name) => tests.some((test) => test(name));
}

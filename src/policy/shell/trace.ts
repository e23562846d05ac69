import { basename, dirname } from 'node:path';
import { type Action, ANY_TEXT, hasGap, isKnown, type Word } from '../action.js';
import type { FileLocator, Location } from '../file-locator.js';
import { mentioned, mentionsIn, mentionsInCode } from '../mentions.js';
import type { Dialect } from '../types.js';
import type { Code } from './effects.js';
import { makefileReads, type Script, ScriptFinder } from './scripts.js';
import { Unknowns } from './unknowns.js';
import { differsFromBash } from './wrappers.js';

/** How a line's files are seen. `isReadable` keeps a denied file's text out of a verdict's reason. */
export interface FileView {
  readonly locator: FileLocator;
  readonly isReadable: (file: Location) => boolean;
}

/** What a trace needs of the line that it follows. */
interface TracedLine {
  readonly actions: readonly Action[];
  readsScript(source: string, inShell?: boolean, dialect?: Dialect): void;
}

/** Follows a line into the code that it runs and the values that it makes, for deny and ask rules. */
export class Trace {
  readonly unknowns: Unknowns;
  readonly scripts: ScriptFinder;
  /** What the next command reads as its input, if that is known. */
  input?: Pick<Code, 'text' | 'file'>;
  /** Where the next command's output goes, unless to the model. */
  output?: 'value' | 'pipe';
  /** The script on disk that is being read. */
  origin?: string;
  readonly #locator: FileLocator;
  readonly #mentions: Action[] = [];
  #hasOpaqueInput = false;
  #takesInput = false;

  constructor(folder: string, home: string, { locator, isReadable }: FileView) {
    this.unknowns = new Unknowns(folder, home, locator);
    this.scripts = new ScriptFinder(locator, this.unknowns, isReadable);
    this.#locator = locator;
  }

  /** Notes what a command hands on to others. `prints` is undefined if that may be any text. */
  noteOutput({ program, words = [], files }: Action, prints: Action['files'] | undefined): void {
    this.#takesInput ||= /^(?:xargs|read|mapfile|readarray)$/.test(program ?? '');
    if (program === 'xargs' && files.length > 0) this.noteOpaque(true);
    // `find` hands names to the commands that it starts.
    if (!this.output && program !== 'find') return;
    if (program === 'echo' || program === 'printf') this.unknowns.mayHold(words.slice(1));
    else if (/^(?:basename|dirname)$/.test(program ?? '')) {
      const paths = words.slice(1).filter(({ text }) => text.includes('/'));
      this.unknowns.mayHold(
        paths.map(({ text }) => ({ text: program === 'dirname' ? dirname(text) : basename(text) })),
      );
    } else if (program === 'pwd') this.unknowns.mayHold([{ text: '.' }]);
    else if (prints) this.unknowns.listed.push(...prints);
    else if (!PRINTS_NO_NAME.test(program ?? '') && !(PASSES_ON.test(program ?? '') && files.length === 0)) {
      this.noteOpaque(this.output === 'pipe');
    }
  }

  /** For text that we cannot know. As input, it matters only if a command makes values of it. */
  noteOpaque(isInput: boolean): void {
    if (this.origin !== undefined) return;
    if (isInput) this.#hasOpaqueInput = true;
    else this.unknowns.isComputed = true;
  }

  /** Reports to `line` what the code that `action` runs does. False if that code cannot be known. */
  follow(line: TracedLine, action: Action, given: Code): boolean {
    const code = given.file || given.text !== undefined ? given : { ...given, ...this.input };
    const scripts = this.scripts.find(code, action, line.actions);
    if (!scripts) return false;
    const isUnclear = ({ path, text, language }: Script): boolean =>
      !path && language === 'shell' && (hasGap(text) || (action.program !== 'bash' && differsFromBash(text)));
    const subject = { ...action, folders: this.unknowns.foldersFor(action.folders) };
    for (const script of scripts) {
      const { text, language, path } = script;
      if ((language === 'shell' || language === 'powershell') && !hasGap(text)) {
        const args = action.words?.slice(1) ?? [];
        this.unknowns.mayHold([
          ...args,
          {
            text: args
              .slice(action.words?.[0] === code.file ? 0 : 1)
              .map((word) => word.text)
              .join(' '),
          },
        ]);
        const outer = this.origin;
        this.origin = path ?? outer;
        line.readsScript(text, given.inShell, language === 'shell' ? 'bash' : language);
        this.origin = outer;
      } else if (language === 'make') this.#followMakefile(line, subject, text);
      else if (language === 'other')
        this.#mentions.push(...mentionsInCode(subject, text, this.#locator, !path));
      else this.#mentions.push(...mentionsIn(subject, [text], this.#locator));
    }
    return !scripts.some(isUnclear);
  }

  #followMakefile(line: TracedLine, subject: Action, text: string): void {
    for (const folder of subject.folders ?? []) {
      const { includes, commands } = makefileReads(text, folder);
      const files = includes
        .map((word) => mentioned(word, [folder], { guessed: false }))
        .filter((file) => this.#locator.named(file)?.some(({ real }) => this.#locator.bytes(real, 0)));
      this.#mentions.push(
        { text: subject.text, changes: false, files },
        ...mentionsIn(subject, commands, this.#locator),
      );
      for (const { word } of files) this.follow(line, subject, { file: word, language: 'make' });
    }
  }

  /** All that the line's text and files show it to do. */
  finish(actions: readonly Action[]): Action[] {
    this.unknowns.isComputed ||= this.#hasOpaqueInput && this.#takesInput;
    return [...actions.flatMap((action) => this.unknowns.settle(action)), ...this.#mentions];
  }
}

const PRINTS_NO_NAME =
  /^(?:mktemp|date|wc|seq|whoami|id|uname|hostname|nproc|which|command|type|cd|true|false|test|\[|xargs|read)$/;
/** Without a file, these print parts of their input. */
const PASSES_ON = /^(?:cat|head|tail|sort|uniq|tac|[ef]?grep)$/;

/** What `echo`, `printf` or `cat` prints. Text that is not quite known ends in a gap. */
export function outputOf(words: readonly Word[], input: Trace['input']): Trace['input'] {
  const [program, ...args] = words;
  const texts = args.map(({ text }) => text);
  const rough = { text: texts.join(' ').replaceAll('\\n', '\n') + ANY_TEXT };
  if (program?.text === 'tee') return input;
  if (program?.text === 'cat')
    return args.length === 0 ? input : args.length === 1 ? { file: args[0] } : undefined;
  if (program?.text !== 'echo' && program?.text !== 'printf') return undefined;
  if (!args.every(isKnown) || texts[0]?.[0] === '-') return rough;
  if (program.text === 'echo')
    return texts.some((text) => text.includes('\\')) ? rough : { text: `${texts.join(' ')}\n` };
  const [format = '', ...values] = texts;
  if (format === '%s\\n') return { text: `${values.join('\n')}\n` };
  return /%|\\[^n]/.test(format) ? rough : { text: format.replaceAll('\\n', '\n') };
}

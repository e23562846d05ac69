import { isAbsolute } from 'node:path';
import { checkLimit } from '../../core/limits.js';
import {
  type Access,
  type Action,
  type Doubt,
  type FileUse,
  type Folders,
  hasGap,
  isKnown,
  programName,
  type Word,
} from '../action.js';
import { joined, tidy } from '../file-locator.js';
import type { Dialect } from '../types.js';
import { ARCHIVE_PROGRAMS } from './archives.js';
import { BUILTINS } from './builtins.js';
import { doubting, type Effects, type FileArgument, guessing } from './effects.js';
import { FILE_PROGRAMS } from './file-programs.js';
import { git } from './git.js';
import { RUNNERS } from './runners.js';
import { SEARCH_PROGRAMS } from './searches.js';
import type { Trace } from './trace.js';
import { doubtOnSetting, isHarmlessSetting, isLibraryPath } from './variables.js';
import { expandPieces, type Piece, typed, UNKNOWN_WORD, UNKNOWN_WORDS } from './words.js';
import { WRAPPERS } from './wrappers.js';

const READINGS = new Map([
  ...BUILTINS,
  ...WRAPPERS,
  ...RUNNERS,
  ...FILE_PROGRAMS,
  ...SEARCH_PROGRAMS,
  ...ARCHIVE_PROGRAMS,
  ['git', git],
]);
const SYSTEM_PROGRAM = /^(?:(?:\/usr)?\/bin\/)?[^/\\A-Z]+$/;
const NO_FILE = /^\/dev\/(?:null|zero|tty|u?random|stdout|stderr|fd\/[1-9]\d*)$/;
const INPUT = /^(?:-|\/dev\/(?:stdin|fd\/0+))$/;
const UNREAD = doubting('blind', 'it runs code that cannot be read beforehand');
const UNKNOWN_PROGRAM = doubting('blind', 'which program it runs is not known beforehand');
const MOST_EXPANSIONS = 1000;
const MOST_FOLDERS = 8;
const LONGEST_FOLDER = 4096;

type Readers = Readonly<Record<Dialect, (source: string, line: Line) => void>>;

/** Collects what a shell line does, and follows its working folder. */
export class Line {
  readonly actions: Action[] = [];
  readonly home: string;
  /** The names of the functions that a traced line defines. */
  readonly functions: string[] = [];
  folders: Folders;
  readonly trace?: Trace;
  readonly firstFolder: string;
  readonly #readers: Readers;
  #depth = -1;
  #expansionsLeft = MOST_EXPANSIONS;

  constructor(folder: string, home: string, readers: Readers, trace?: Trace) {
    this.trace = trace;
    this.folders = [folder];
    this.home = home;
    this.firstFolder = folder;
    this.#readers = readers;
  }

  nested(read: () => void): void {
    checkLimit('shellDepth', ++this.#depth, 'The line');
    read();
    this.#depth--;
  }

  /** Once braces have added many words to the line, further ones stay unknown. */
  expand(pieces: readonly Piece[]): Word[] {
    const words = expandPieces(pieces, this.home, this.#expansionsLeft);
    this.#expansionsLeft -= words[0] === UNKNOWN_WORDS ? this.#expansionsLeft / 2 : words.length - 1;
    if (words[0] === UNKNOWN_WORDS) this.trace?.noteOpaque(false);
    return words;
  }

  /** For a subshell, whose `cd` ends with it. */
  apart(read: () => void): void {
    const { folders } = this;
    read();
    // If the folder became unknown in the subshell it stays so, since a new link may be the cause.
    this.folders &&= folders;
  }

  /** For a loop: if it changes folder, its next round may start anywhere. */
  repeated(read: () => void): void {
    const { folders, actions } = this;
    const start = actions.length;
    read();
    if (this.folders !== folders) this.losesFolder(start);
  }

  /** Changes the actions that were recorded from `start` on. */
  amend(start: number, change: (action: Action, at: number) => Action): void {
    for (const [at, action] of this.actions.splice(start).entries()) this.actions.push(change(action, at));
  }

  /** The actions from `start` on, and all later ones, may happen in any folder. */
  losesFolder(start: number): void {
    this.folders = undefined;
    const anywhere = (file: FileUse): FileUse => ({ ...file, folders: undefined });
    this.amend(start, (action) => ({
      ...action,
      files: action.files.map(anywhere),
      script: action.script && anywhere(action.script),
    }));
  }

  either(first: Folders, second: Folders): Folders {
    if (first === second) return first;
    const folders = first && second && [...new Set([...first, ...second])];
    return folders && folders.length <= MOST_FOLDERS ? folders : undefined;
  }

  doubt(text: string, why: string, level: Doubt['level'] = 'blind', isMild = false): void {
    this.actions.push({ text, changes: true, files: [], doubt: { level, why, isMild } });
  }

  /** `isExported` when the variable is set for a command, which may read it. */
  assigns(text: string, name: string, isExported = false): void {
    if (isExported && isHarmlessSetting(text, name)) return;
    const doubt = doubtOnSetting(name, isExported);
    if (!doubt && isLibraryPath(name)) {
      this.actions.push({ text, changes: true, files: [], words: [{ text }] });
    } else if (doubt || isExported) {
      this.actions.push({ text, changes: true, files: [], implied: !doubt, doubt });
    }
  }

  redirects(text: string, word: Word, access: Access): void {
    if (/^\/dev\/(?:tcp|udp)\//.test(word.text)) this.doubt(text, 'it opens a connection', 'steered');
    this.#opens(text, { word, access }, this.folders);
  }

  #opens(text: string, file: FileArgument, folders: Folders): void {
    const files = this.#placed([file], folders);
    const changes = file.access === 'write';
    if (files.length > 0) this.actions.push({ text, changes, files, implied: !changes });
  }

  /** Records a command and all that it starts. Gives the folders that it enters if it succeeds. */
  runs(text: string, words: readonly Word[], isVouched = false, wrappedWords?: readonly Word[]): Folders {
    const program = words[0];
    if (!program) return undefined;
    const effects = effectsOf(program, programName(program.text), words.slice(1), this.trace !== undefined);
    return this.does(text, words, effects, isVouched, wrappedWords);
  }

  /** For a trace: another form that a command may take. A rule that this meets might apply, no more. */
  mayRun(text: string, words: readonly Word[], folders: Folders): void {
    const { actions, folders: after } = this;
    const start = actions.length;
    this.folders = folders;
    this.runs(text, words);
    this.folders = after;
    this.amend(start, (action) => ({
      ...action,
      doubt: undefined,
      isMention: true,
      files: action.files.map((file) => ({ ...file, isMentioned: true })),
    }));
  }

  /** As `runs`, for a command whose effects are known already. */
  does(
    text: string,
    words: readonly Word[],
    effects: Effects,
    isVouched = false,
    wrappedWords?: readonly Word[],
  ): Folders {
    const [program = UNKNOWN_WORD] = words;
    const name = programName(program.text);
    const { readOnly, files, chdir, doubt, assigns, enters, runs } = effects;
    const isSystem = SYSTEM_PROGRAM.test(program.text);
    const folders = chdir ? chdir.reduce(enter, this.folders) : this.folders;
    const script = isSystem ? effects.script : /[/\\]/.test(program.text) ? program : undefined;
    const entered = enters && enter(this.folders, enters);
    // Models often start a line by going to the folder that they are in.
    const stays = program.text === 'cd' && this.folders?.length === 1 && entered?.join() === this.folders[0];
    const { trace } = this;
    const { without } = effects;
    const loads = effects.loads ?? (script === program ? [{ file: program }] : undefined);
    const action: Action = {
      text,
      words,
      program: name,
      folders: this.folders,
      wrappedWords,
      plainWords: effects.plainWords,
      changes: !readOnly || !isSystem || doubt !== undefined,
      files: files ? this.#placed(files, folders) : [],
      script: script && { word: script, access: 'read', folders: this.folders },
      implied: isVouched || stays || (isSystem && effects.implied === true),
      doubt,
      runsCode: loads !== undefined,
      isAnyProgram: trace && hasGap(name),
      without: without && ((held) => typedCommand(program, without(words.slice(1), held))),
    };
    if (trace) this.#traces(trace, action, { ...effects, loads }, folders);
    else this.actions.push(action);
    for (const file of effects.outputs ?? []) this.#opens(text, file, folders);
    for (const variable of assigns ?? []) this.assigns(text, variable, !readOnly || runs !== undefined);
    if (runs || effects.code) this.#starts(text, wrappedWords ?? words, effects, folders);
    if (!enters) return undefined;
    this.folders = this.either(this.folders, entered);
    return program.text === 'cd' ? entered : undefined;
  }

  /** Records a command whose code is read too. Code that is found is no doubt any more. */
  #traces(trace: Trace, action: Action, effects: Effects, folders: Folders): void {
    const { loads = [], prints, enters, chdir = [] } = effects;
    const { unknowns } = trace;
    const args = action.words?.slice(1) ?? [];
    trace.noteOutput(action, prints && this.#placed(prints, folders));
    for (const target of enters ? [enters] : chdir) unknowns.mayEnter(target);
    if (action.program === 'cd' && args.length === 0) unknowns.mayEnter({ text: this.home });
    for (const name of effects.assigns ?? []) unknowns.binds(name, 'any');
    if (effects.assigns)
      unknowns.mayHold(args.map(({ text }) => ({ text: text.slice(text.indexOf('=') + 1) })));
    if (effects.code || this.functions.includes(action.program ?? '')) {
      unknowns.mayHold([...args, { text: args.map(({ text }) => text).join(' ') }]);
    }
    const at = this.actions.push(action) - 1;
    const subject = { ...action, folders, origin: trace.origin };
    const unread = loads.filter((code) => !trace.follow(this, subject, code));
    if (loads.length === 0) return;
    // A program's input is often data, and not its code.
    const isUnread = unread.some(({ file, language }) => file || language === 'shell');
    const doubt = isUnread ? UNREAD.doubt : undefined;
    this.actions[at] = { ...action, doubt };
  }

  /** Reads a script that a command runs. A script on disk marks its commands as its own. */
  readsScript(source: string, inShell = false, dialect: Dialect = 'bash'): void {
    const start = this.actions.length;
    const read = (): void => this.#readers[dialect](source, this);
    if (inShell) read();
    else this.apart(read);
    const origin = this.trace?.origin;
    this.amend(start, (action) => (action.origin ? action : { ...action, origin }));
  }

  #starts(
    text: string,
    wrapper: readonly Word[],
    { runs = [], code, vouches, inShell, dialect = 'bash' }: Effects,
    folders: Folders,
  ): void {
    const outer = this.folders;
    this.folders = folders;
    for (const words of runs) {
      const wrapped = words[0] === wrapper.at(-words.length) ? wrapper : undefined;
      this.nested(() => void this.runs(shown(words), words, vouches, wrapped));
    }
    if (code && isKnown(code)) this.#readers[dialect](code.text, this);
    else if (code) this.doubt(text, 'it runs code that is not known beforehand');
    // As in `apart`, a folder that became unknown inside stays so.
    if (!inShell && (this.folders || !folders)) this.folders = outer;
  }

  #placed(files: readonly FileArgument[], folders: Folders): FileUse[] {
    const placed: FileUse[] = [];
    for (const { word, access, below, guessed, into, skips, unlessFolder, git } of files) {
      const isInput = INPUT.test(word.text);
      if (word.text === '' || NO_FILE.test(word.text) || (isInput && access === 'read')) continue;
      // Writing to the input by its name writes to whichever file was opened as the input.
      placed.push({
        word: isInput && word.text !== '-' ? UNKNOWN_WORD : word,
        access,
        folders,
        below,
        guessed,
        into,
        skips,
        unlessFolder,
        git: git && { ...git, home: this.home },
      });
    }
    return placed;
  }
}

/** Whether we know nothing of what the program does. */
export function isUnlisted(program: string): boolean {
  return !READINGS.has(program) && !hasGap(program);
}

function typedCommand(program: Word, args: readonly Word[] | undefined): string | undefined {
  const words = args && [program, ...args];
  return words?.some(({ text }) => hasGap(text)) ? undefined : words?.map(typed).join(' ');
}

function effectsOf(program: Word, name: string, args: readonly Word[], isTraced: boolean): Effects {
  // To a trace, `"$DIR/tool"` is `tool`, and `$TOOL` is whichever program the line's values or its arguments suggest.
  const isVariable = isTraced && program.glob === undefined && hasGap(program.text);
  if (isVariable && hasGap(name)) {
    return { doubt: { ...UNKNOWN_PROGRAM.doubt, isMild: true }, files: guessing(args) };
  }
  // In zsh, `=rm` is the path of rm.
  if (!isVariable && (!isKnown(program) || program.text[0] === '=')) return UNKNOWN_PROGRAM;
  const reading = READINGS.get(name.startsWith('python') ? 'python' : name);
  return reading ? reading(args) : { files: guessing(args) };
}

/** `cd` drops `a/..` as text where it can, and otherwise follows links as programs do, so both count. */
function enter(folders: Folders, target: Word): Folders {
  const starts = isAbsolute(target.text) ? [''] : folders;
  if (!starts || !isKnown(target)) return undefined;
  const paths = starts.map((start) => joined(start, target.text));
  if (paths.some((path) => path.length > LONGEST_FOLDER)) return undefined;
  const ways = new Set([...paths.map(tidy), ...paths.filter((path) => path.includes('..'))]);
  return ways.size <= MOST_FOLDERS ? [...ways] : undefined;
}

function shown(words: readonly Word[]): string {
  return words.map(({ text }) => (hasGap(text) ? text.replace(/\p{Cc}/gu, '…') : text)).join(' ');
}

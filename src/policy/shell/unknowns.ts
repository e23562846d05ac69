import { type Action, ANY_TEXT, type FileUse, type Folders, hasGap, isKnown, type Word } from '../action.js';
import { type FileLocator, joined, tidy } from '../file-locator.js';
import { mentioned, mentionsIn } from '../mentions.js';
import { ARITHMETIC, REDEFINES } from './hazards.js';

const GAPS = new RegExp(`[${ANY_TEXT}\u0002]+`, 'g');
/** Stands for a name that no rule is about. */
const SOME_NAME = '…';
const MOST_FOLDERS = 16;
const MOST_STEPS = 100_000;

/** Following values takes time in the square of a line's length, and a slow verdict times a hook out. */
export class TooMuchToFollow extends Error {}

const HOLDINGS = ['number', 'name', 'any'] as const;
type Holding = (typeof HOLDINGS)[number];

/**
 * What a line's variables and substitutions may hold: all that it assigns, loops over or lists, wherever in the line.
 * A value that comes from outside the line is the user's own, like a program's configuration.
 */
export class Unknowns {
  /** The line makes a value in a way that we cannot follow, such as from a file or another program's output. */
  isComputed = false;
  /** Names that its commands print for other commands. */
  readonly listed: FileUse[] = [];
  readonly #values = new Map<string, Word>();
  /** What the line gives each of its own variables: only numbers, only spelt names, or more. */
  readonly #variables = new Map<string, Holding>();
  readonly #folders: Set<string>;
  readonly #home: string;
  readonly #locator: FileLocator;
  #stepsLeft = MOST_STEPS;

  constructor(folder: string, home: string, locator: FileLocator) {
    this.#folders = new Set([folder]);
    this.#home = home;
    this.#locator = locator;
  }

  spend(steps: number): void {
    this.#stepsLeft -= steps;
    if (this.#stepsLeft < 0) throw new TooMuchToFollow();
  }

  mayHold(words: readonly Word[]): void {
    for (const word of words) {
      if (/[^/]/.test(word.text.replace(GAPS, ''))) this.#values.set(word.text, word);
    }
  }

  binds(name: string, holding: Holding): void {
    const known = this.#variables.get(name) ?? 'number';
    this.#variables.set(name, HOLDINGS.indexOf(holding) > HOLDINGS.indexOf(known) ? holding : known);
  }

  isBound(name: string): boolean {
    return this.#variables.has(name);
  }

  /** Whether a command may use a value that the line computes. */
  #usesComputed({ text: command, variables }: Action): boolean {
    if (variables?.some((name) => this.#variables.get(name) === 'any')) return true;
    const text = command.replace(/\\.|"(?:\\.|[^"\\])*"|'[^']*'/gs, (part) =>
      part[0] === "'" && !part.includes('…') ? '' : part,
    );
    const names = [...text.matchAll(/\$\{?(\w+)/g)].map(([, name = '']) => name);
    const isDirect = /\$[^A-Za-z_{]|\$\{(?![A-Za-z_]\w*(?:\}|:?-))|[`…]/.test(text);
    return (
      this.isComputed &&
      (isDirect ||
        names.some((name) => /^(?:_|REPLY|MAPFILE)$/.test(name) || this.#variables.get(name) === 'any'))
    );
  }

  /** Arithmetic runs no command if the line has set each of its variables to a number. */
  #isOnNumbers({ doubt, text }: Action): boolean {
    if (doubt?.why !== ARITHMETIC || /[[`]|\$\((?!\()|\$[\d@*]|\$\{\W/.test(text)) return false;
    const names = text.replace(/ -(?:eq|ne|lt|le|gt|ge) /g, ' ').match(/[A-Za-z_]\w*/g) ?? [];
    return names.every((name) => this.#variables.get(name) === 'number');
  }

  mayEnter(target: Word): void {
    for (const { text } of this.spellings(target)) {
      for (const folder of [...this.#folders]) {
        const path = tidy(joined(folder, text));
        if (this.#folders.size < MOST_FOLDERS && this.#locator.list(path)?.length) this.#folders.add(path);
      }
    }
  }

  /** Where the line lost track of its folder, each that it may have entered. */
  foldersFor(folders: Folders): readonly string[] {
    return folders ?? [...this.#folders];
  }

  /** The paths that a word may spell. An unknown folder at its start may be the current one, or the user's home. */
  spellings(word: Word): Word[] {
    if (!hasGap(word.text)) return [word];
    this.spend(this.#values.size * this.#folders.size);
    const filled = [...this.#values.values()].flatMap((value): Word[] => {
      if (word.text.replace(GAPS, '') !== '') return [{ text: word.text.replace(GAPS, () => value.text) }];
      // Unquoted, a value is split into words, and its wildcards are expanded.
      const parts = value.text.split(/\s+/, 20).filter(Boolean);
      return [value, ...parts.map((text) => ({ text, glob: /[*?]/.test(text) ? text : undefined }))];
    });
    return [word, ...filled].flatMap(({ text, glob }) => {
      const starts =
        hasGap(text[0] ?? '') && /^.\//.test(text.replace(GAPS, '_')) ? ['.', this.#home] : [undefined];
      return starts.map((start) => {
        const spell = (each: string): string =>
          (start ? start + each.slice(each.indexOf('/')) : each).replace(GAPS, SOME_NAME);
        return { text: spell(text), glob: glob && spell(glob) };
      });
    });
  }

  /** The action with its unknown parts replaced by what the line shows of them, and what its text names besides. */
  settle(action: Action): Action[] {
    const { doubt, origin, words } = action;
    const folders = this.foldersFor(action.folders);
    const isLeft =
      origin !== undefined
        ? !/dotglob|GLOBIGNORE/.test(action.text)
        : doubt?.level === 'code' ||
          (doubt?.isMild && !(words && this.#usesComputed(action))) ||
          this.#isOnNumbers(action);
    const hasUnknownWords = words?.some(({ text }) => hasGap(text)) ?? false;
    const isSpeltOut =
      hasUnknownWords && (origin !== undefined || (action.isAnyProgram && !this.#usesComputed(action)));
    const settled: Action = {
      ...action,
      folders,
      doubt: isLeft && !(action.isAnyProgram && !isSpeltOut) ? undefined : doubt,
      words: isSpeltOut ? words?.map(({ text }) => ({ text: text.replace(GAPS, SOME_NAME) })) : words,
      plainWords: isSpeltOut ? undefined : action.plainWords,
      isAnyProgram: action.isAnyProgram && origin === undefined,
      files: action.files.flatMap((file) => this.#settleFile(file, action)),
    };
    const isUnseen =
      doubt &&
      doubt.level !== 'code' &&
      !action.isAnyProgram &&
      !(doubt.isMild && doubt.why === REDEFINES) &&
      !settled.doubt;
    const values = isUnseen || isSpeltOut ? [...this.#values.keys()] : [];
    this.spend(values.length);
    const text = action.isPowerShell ? action.text.replaceAll('\\', '/') : action.text;
    const texts = isUnseen ? [text, ...text.split(/['"]/), ...values] : [];
    const commands = isSpeltOut && words ? values.map((value) => filledCommand(words, value)) : [];
    return [
      settled,
      ...(texts.length > 0 ? mentionsIn(settled, texts, this.#locator) : []),
      // `#settleFile` has tried the values as files already, unless they stand for the program.
      ...(commands.length > 0
        ? mentionsIn(settled, commands, this.#locator).slice(action.isAnyProgram ? 0 : 1)
        : []),
    ];
  }

  #settleFile(given: FileUse, action: Action): FileUse[] {
    const { origin, text } = action;
    const folders = this.foldersFor(given.folders);
    const file = given.folders ? given : { ...given, folders, isMentioned: folders.length > 1 };
    const { access, below, skips, guessed, into } = file;
    const word = { ...file.word, text: file.word.text.replace(/(?<=[^/])\/$/, '') };
    if (this.#locator.named(file)) return [file];
    const name = word.text.slice(word.text.lastIndexOf('/') + 1);
    const isAnyName = hasGap(name) && name.replace(GAPS, '') === '';
    const comesFromValue =
      /[$`…]/.test(text) && !(isAnyName && (this.#usesComputed(action) || name.length > 1));
    const isFollowed = hasGap(word.text) ? comesFromValue : !isKnown(word);
    // A name that cannot be known stays a doubt, whichever folder it is in.
    if (!isFollowed && origin === undefined && !guessed) return [hasGap(word.text) ? given : file];
    // Most scripts find their own folder with `pwd`. They may search it, but hardly copy or move it.
    const isLikely = (each: Word): boolean =>
      origin === undefined || skips !== undefined || !/^[./]+$/.test(each.text);
    const like = { access, below, skips, guessed, into };
    const glob = (word.glob ?? word.text).replace(GAPS, '*').replace(/^\*\//, '');
    return [
      ...this.spellings(word)
        .filter(isLikely)
        .flatMap((each) => [
          mentioned({ text: each.text }, folders, like),
          ...(each.glob ? [mentioned(each, folders, like)] : []),
        ]),
      ...(isAnyName
        ? this.#listedFor(file)
        : [mentioned({ text: glob, glob, isLoose: word.isLoose }, folders, like)]),
    ];
  }

  #listedFor({ access, below, skips }: FileUse): FileUse[] {
    this.spend(this.listed.length * 100);
    return this.listed.map((each) =>
      mentioned(each.word, this.foldersFor(each.folders), {
        access,
        git: each.git,
        // A listing of one folder passes on its subfolders, into which a search then goes.
        ...(below && !each.skips?.(SOME_NAME, false)
          ? { below, skips }
          : { below: each.below, skips: each.skips }),
      }),
    );
  }
}

function filledCommand(words: readonly Word[], value: string): string {
  return words.map(({ text }) => text.replace(GAPS, () => value)).join(' ');
}

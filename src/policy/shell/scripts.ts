import { dirname } from 'node:path';
import { limitOf } from '../../core/limits.js';
import { uniqueBy } from '../../core/lists.js';
import { type Action, type FileUse, type Folders, hasGap, type Word } from '../action.js';
import { type FileLocator, joined, type Location, tidy } from '../file-locator.js';
import type { Code, Language } from './effects.js';
import type { Unknowns } from './unknowns.js';

/** Code that was found. With a `path` it lay on disk; without, the line itself spells it. */
export interface Script {
  readonly text: string;
  readonly language: Language;
  readonly path?: string;
}

const MOST_SCRIPTS = 64;
const SHELL_START = /^#!.*\b(?:ba|da|k|z|a)?sh\b/;
const INSTALLED = /\/(?:node_modules|site-packages|\.?venv)\//;
const KEEPS_CONTENTS = /^(?:chmod|chown|chgrp|touch|mkdir|rm)$/;

/** Finds the code that a line's commands run: on disk, or as the line has just written it. */
export class ScriptFinder {
  /** What the line writes to a file, by the word that names the file. */
  readonly written = new Map<Word, string>();
  readonly #seen = new Set<string>();
  readonly #locator: FileLocator;
  readonly #unknowns: Unknowns;
  readonly #isReadable: (file: Location) => boolean;

  constructor(locator: FileLocator, unknowns: Unknowns, isReadable: (file: Location) => boolean) {
    this.#locator = locator;
    this.#unknowns = unknowns;
    this.#isReadable = isReadable;
  }

  /** Undefined if the code cannot be known. A file that does not exist runs nothing. */
  find(code: Code, { folders, origin }: Action, earlier: readonly Action[]): Script[] | undefined {
    const { file, text, language = languageByName(file) } = code;
    if (text !== undefined) return [{ text, language: language ?? 'shell' }];
    if (!file || !this.#locator.canRead) return undefined;
    this.#unknowns.spend(earlier.length / 10);
    const places = this.#places(file, folders, origin, language === 'shell');
    const writes = earlier
      .filter(({ program }) => !KEEPS_CONTENTS.test(program ?? ''))
      .flatMap((action) => action.files.filter((use) => this.#writesTo(use, file, places)));
    const pieces = writes.map(({ word }) => this.written.get(word));
    if (pieces.includes(undefined)) return undefined;
    const scripts: Script[] = pieces.length > 0 ? [scriptOf(pieces.join(''), language)] : [];
    for (const place of places.filter(this.#isReadable)) {
      const found = this.#read(place, language, folders);
      if (!found) return undefined;
      scripts.push(...found);
    }
    const isAnyFile = hasGap(file.text.at(-1) ?? '') && language === 'shell';
    return isAnyFile && scripts.length === 0 ? undefined : scripts;
  }

  #places(file: Word, given: Folders, origin: string | undefined, isShell: boolean): Location[] {
    // Scripts name their neighbours from their own folder, as in `"$(dirname "$0")/lib.sh"`.
    const own = origin && (hasGap(file.text) || !given) ? [dirname(origin), dirname(dirname(origin))] : [];
    const folders = [...this.#unknowns.foldersFor(given), ...own];
    const words = isShell || !hasGap(file.text.at(-1) ?? '') ? this.#unknowns.spellings(file) : [];
    const found = words.flatMap((word) => this.#locator.named({ word, access: 'read', folders }) ?? []);
    return uniqueBy(found, (place) => place.real);
  }

  #writesTo(use: FileUse, file: Word, places: readonly Location[]): boolean {
    if (use.access !== 'write') return false;
    if (hasGap(use.word.text)) return use.word.text === file.text;
    const named = this.#locator.named({ ...use, folders: this.#unknowns.foldersFor(use.folders) });
    return !!named?.some(({ real }) => places.some((place) => place.real === real));
  }

  #read({ path, real }: Location, language: Code['language'], folders: Folders): Script[] | undefined {
    const key = `${real}\0${folders}`;
    if (this.#seen.has(key)) return [];
    const start = this.#locator.bytes(real, 512);
    if (!start || (language !== 'shell' && language !== 'powershell' && start.includes(0))) return [];
    const { language: found } = scriptOf(start.toString(), language);
    // An installed tool is left to the client, as it is when it runs by its name.
    if (found === 'other' && INSTALLED.test(path)) return [];
    const most = limitOf('shellBytes');
    const bytes = this.#locator.bytes(real, most + 1);
    if (
      !bytes ||
      (bytes.length > most && (found === 'shell' || found === 'powershell')) ||
      this.#seen.add(key).size > MOST_SCRIPTS
    ) {
      return undefined;
    }
    // Windows PowerShell saves scripts as UTF-16.
    const text = bytes.toString(bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf16le' : 'utf8');
    return [{ text: text.replace(/^\uFEFF/, ''), language: found, path }];
  }
}

function languageByName(file: Word | undefined): Language | undefined {
  if (/\.ps1$/i.test(file?.text ?? '')) return 'powershell';
  return /\.(?:cmd|bat)$/i.test(file?.text ?? '') ? 'words' : undefined;
}

function scriptOf(text: string, language: Code['language']): Script {
  return {
    text,
    language: language ?? (SHELL_START.test(text) || !text.startsWith('#!') ? 'shell' : 'other'),
  };
}

/** The files that make reads as it starts: what a makefile includes, and what its variables read. */
export function makefileReads(text: string, folder: string): { includes: Word[]; commands: string[] } {
  const lines = text.replace(/\\\r?\n/g, ' ').replace(/(?<!\\)#.*/g, '');
  const values = new Map(
    [...lines.matchAll(/^(?:export )? *(\w+) *[:?]*= *(.*)/gm)].map(([, name, value]) => [name, value]),
  );
  values.set('CURDIR', folder).set('PWD', folder);
  const expand = (line = ''): string =>
    line.replace(/\$[({](\w+)[)}]/g, (whole, name) => values.get(name)?.slice(0, 400) ?? whole);
  return {
    includes: [...lines.matchAll(/^[ \t]*[-s]?include[ \t]+(.*)/gm)]
      .flatMap(([, names]) => expand(expand(names)).split(/[\s(),]+/))
      .filter((name) => name !== '' && !name.includes('$'))
      .map((name) => tidy(joined(folder, name)))
      .map((path) => ({ text: path, glob: /[*?]/.test(path) ? path : undefined })),
    commands: [...lines.matchAll(/^[^\t\n].{0,200}?\$[({](?:shell|file) (.*)/gm)].map(([, command]) =>
      expand(command),
    ),
  };
}

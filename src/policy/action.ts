/** Stands in a word for text that is known only when the line runs. */
export const ANY_TEXT = '\u0001';
/** The same, where the shell may also split the text into any number of words. */
export const ANY_WORDS = '\u0002';

/** One argument of a command, unquoted. */
export interface Word {
  readonly text: string;
  /** Set when the shell expands the word to file names; quoted wildcards are escaped in it. */
  readonly glob?: string;
  /** As in PowerShell, its wildcards match in any case, and match a leading dot. */
  readonly isLoose?: boolean;
}

export function hasGap(text: string): boolean {
  return text.includes(ANY_TEXT) || text.includes(ANY_WORDS);
}

export function isKnown(word: Word): boolean {
  return word.glob === undefined && !hasGap(word.text);
}

/** The name of the program that a command's first word runs. */
export function programName(text: string): string {
  const name = text.slice(Math.max(text.lastIndexOf('/'), text.lastIndexOf('\\')) + 1).toLowerCase();
  return name.replace(/\.(?:exe|com|cmd|bat|ps1)$/, '');
}

/** The folders that may be current when something runs; undefined when they cannot be known. */
export type Folders = readonly string[] | undefined;

export type Access = 'read' | 'write';

export interface FileUse {
  readonly word: Word;
  readonly access: Access;
  readonly folders: Folders;
  /** The folder in which a file of the same name is meant, as for the target of `cp`. */
  readonly into?: string;
  /** It reaches what is below a folder too: everything, or what has no leading dot. */
  readonly below?: 'all' | 'visible';
  /** Which of the entries below it a search passes over. */
  readonly skips?: (name: string, isFolder: boolean) => boolean;
  /** It counts only where this path is no folder. */
  readonly unlessFolder?: string;
  /** An argument that need not be a file at all. It counts only if it spells a denied path. */
  readonly guessed?: boolean;
  /** A script names it, or a variable may. A rule that it matches might apply, no more. */
  readonly isMentioned?: boolean;
  /** It reaches these files of the repository that `word` is in. */
  readonly git?: GitFiles;
}

export interface GitFiles {
  /** The tracked files; with them those that git does not ignore; or all. */
  readonly among: 'tracked' | 'unignored' | 'all';
  /** Pathspecs. Without any, `fallback` holds. */
  readonly paths: readonly string[];
  readonly fallback: string;
  /** Pathspecs if they match a tracked file, and otherwise revisions. */
  readonly operands?: readonly string[];
  readonly excluded: readonly string[];
  /** Where the user's own ignore file is found. */
  readonly home?: string;
}

/** A file or folder that a command should leave out, with its path from the command's folder. */
export interface HeldFile {
  readonly name: string;
  readonly path: string;
  readonly isFolder: boolean;
}

export interface Doubt {
  /**
   * `code`: it runs a script or inline code, whose commands are unseen.
   * `steered`: a setting may make it run another program.
   * `blind`: what runs is not known at all.
   */
  readonly level: 'code' | 'steered' | 'blind';
  readonly why: string;
  /** A trace of the line shows all that it can lead to, as with a function. */
  readonly isMild?: boolean;
}

/** Other ways to write a cmdlet's command. */
export interface Spellings {
  /** Under its aliases, and as its bash twin. */
  readonly same: readonly (readonly Word[])[];
  /** As bash commands that do much the same. Only a deny or ask rule meets these. */
  readonly alike: readonly (readonly Word[])[];
  /** With its parameters spelt out. Only a deny or ask rule for PowerShell meets these. */
  readonly inFull: readonly (readonly Word[])[];
}

/** One thing that a call does, judged by itself: a command, a redirection, a file, a URL. */
export interface Action {
  readonly text: string;
  /** False when it provably only reads. */
  readonly changes: boolean;
  readonly files: readonly FileUse[];
  /** A command and its arguments. */
  readonly words?: readonly Word[];
  /** The `programName` of its first word. */
  readonly program?: string;
  /** Where its relative paths start. */
  readonly folders?: Folders;
  /** A variable from outside the line names its program, so only its arguments say what it is. */
  readonly isAnyProgram?: boolean;
  /** The same command without options that stand before its subcommand. */
  readonly plainWords?: readonly Word[];
  readonly spellings?: Spellings;
  /** It stands in PowerShell code, whichever tool runs that. */
  readonly isPowerShell?: boolean;
  /** The variables that fill its gaps, where its text does not show them as bash spells them. */
  readonly variables?: readonly string[];
  /** The words of the wrapper that starts the command, when they end in its own: `sudo apt update`. */
  readonly wrappedWords?: readonly Word[];
  /** The script file that a command runs. */
  readonly script?: FileUse;
  /** It runs code that a trace of the line can read. */
  readonly runsCode?: boolean;
  /** The script on disk that it is a command of. */
  readonly origin?: string;
  /** Its words are only spelt in a script or in inline code, which may or may not run them. */
  readonly isMention?: boolean;
  /** The call as it would be written to leave out these files, if it can be. */
  readonly without?: (held: readonly HeldFile[]) => string | undefined;
  /** Shell syntax that needs no allow rule of its own, such as `x=1`, `< file` or `timeout 5`. */
  readonly implied?: boolean;
  /** It stands for a whole shell line, for rules that span commands. */
  readonly isWholeLine?: boolean;
  readonly doubt?: Doubt;
  /** The host of a URL, or the name of a subagent or skill. */
  readonly target?: string;
}

/** Whether the command may be another than the one that its words name. */
export function isUnclear({ doubt }: Action): boolean {
  return doubt !== undefined && doubt.level !== 'code';
}

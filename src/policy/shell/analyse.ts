import { checkLimit } from '../../core/limits.js';
import type { Action } from '../action.js';
import type { Dialect } from '../types.js';
import { Line } from './line.js';
import { readScript } from './syntax.js';
import { type FileView, Trace } from './trace.js';
import { TooMuchToFollow } from './unknowns.js';

/** Bash drops some control characters and uses others as internal marks, as this analysis does. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it looks for
const CONTROL = /[\0-\x02\x7f]/;

class ReaderNotLoaded extends Error {}

const READERS: Record<Dialect, typeof readScript> = {
  bash: readScript,
  powershell(): void {
    throw new ReaderNotLoaded();
  },
};

/**
 * Every use of `analyse` goes through here. Loading PowerShell's reader would add a twentieth to a hook's time for
 * bash, and only the analysis shows whether a line or its scripts hold any, so `work` is then run again.
 */
export async function withReaders<Result>(work: () => Result): Promise<Result> {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof ReaderNotLoaded)) throw error;
    READERS.powershell = (await import('../powershell/syntax.js')).readPowerShell;
    return work();
  }
}

/**
 * All that a shell line, or a list of a command's words, can do. Throws `limit-exceeded` past a limit.
 * With `view`, it is traced: the result is what its text and files show, scripts included, and serves only deny and ask rules.
 */
export function analyse(
  command: unknown,
  folder: string,
  home: string,
  view?: FileView,
  dialect: Dialect = 'bash',
): Action[] {
  const isWords = Array.isArray(command) && command.every((word) => typeof word === 'string');
  const source = isWords ? command.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ') : command;
  const trace = view && new Trace(folder, home, view);
  const line = new Line(folder, home, READERS, trace);
  if (typeof source !== 'string') line.doubt('(no command)', 'the call holds no command line');
  else {
    checkLimit('shellBytes', Buffer.byteLength(source), 'The line');
    if (CONTROL.test(source)) line.doubt(source, 'it holds a control character');
    try {
      // A list of words starts a program without any shell.
      READERS[isWords ? 'bash' : dialect](source, line);
      if (trace) return trace.finish(line.actions);
    } catch (error) {
      if (error instanceof TooMuchToFollow) {
        const doubt = { level: 'blind', why: 'it is too long to follow its scripts and values' } as const;
        return [{ text: source, changes: true, files: [], doubt }];
      }
      // Some nesting stops the parser, or fills the stack, before we can count it.
      if (error instanceof RangeError) checkLimit('shellDepth', Number.POSITIVE_INFINITY, 'The line');
      throw error;
    }
  }
  return line.actions.length > 0
    ? line.actions
    : [{ text: String(source), changes: false, files: [], implied: true }];
}

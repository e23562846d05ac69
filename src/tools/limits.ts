import { SkillkeepError } from '../core/errors.js';

/** The most text that one call returns. */
export const MOST_CHARACTERS = 30_000;

/** Keeps the start and the end of a text that arrives in pieces, since errors tend to come last. */
export class CappedText {
  #start = '';
  #end = '';
  #length = 0;

  add(piece: string): void {
    const half = MOST_CHARACTERS / 2;
    const room = half - this.#start.length;
    this.#start += piece.slice(0, room);
    this.#end = (this.#end + piece.slice(room)).slice(-half);
    this.#length += piece.length;
  }

  toString(): string {
    const cut = this.#length - MOST_CHARACTERS;
    if (cut <= 0) return this.#start + this.#end;
    return `${wholeCharacters(this.#start)}\n[${cut} characters are left out.]\n${wholeCharacters(this.#end)}`;
  }
}

/** Drops half a surrogate pair from the ends of a cut text, which model providers refuse. */
export function wholeCharacters(text: string): string {
  return text.replace(/^\p{Cs}|\p{Cs}$/gu, '');
}

/** Gives `work` a signal that aborts with `outer`, or after `ms`. It throws `aborted` or `timeout` accordingly. */
export async function withTimeLimit<Result>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const timer = new AbortController();
  const handle = setTimeout(() => timer.abort(), ms);
  const signal = outer ? AbortSignal.any([outer, timer.signal]) : timer.signal;
  try {
    signal.throwIfAborted();
    return await work(signal);
  } catch (cause) {
    if (!signal.aborted) throw cause;
    throw outer?.aborted
      ? new SkillkeepError('aborted', 'The call was aborted.', 'It may have done part of its work.', {
          cause,
        })
      : new SkillkeepError('timeout', `It was stopped after ${ms / 1000} s.`, 'Do less in one call.');
  } finally {
    clearTimeout(handle);
  }
}

import { stripVTControlCharacters } from 'node:util';
import type { HeadlessSupport, OutputEvent } from '../../clients/profile.js';
import { isRecord } from '../../core/records.js';

const MOST_CHARACTERS = 300;

/** What a client prints in one run. */
export class ClientOutput {
  readonly #readEvent: HeadlessSupport['readEvent'];
  /** Whether the model has said something. A client that is blocked, or loses a reply, may still exit with 0. */
  hasAnswer = false;
  #lastLine: string | undefined;
  #lastError: string | undefined;

  constructor(readEvent: HeadlessSupport['readEvent']) {
    this.#readEvent = readEvent;
  }

  /** Gives the skills that the line shows the model to ask for. */
  addLine(stream: 'stdout' | 'stderr', line: string): readonly string[] {
    const { answer, notice, skills = [] } = stream === 'stderr' ? { notice: line } : this.#parse(line);
    if (answer?.trim()) this.hasAnswer = true;
    const words = stripVTControlCharacters(notice ?? answer ?? '').trim();
    if (/\w/.test(words) && !/^(at |warning)/i.test(words)) {
      this.#lastLine = words;
      if (/\b(error|failed|invalid|blocked)\b/i.test(words)) this.#lastError = words;
    }
    return skills;
  }

  /** The line that most likely says what went wrong, as a sentence. */
  get lastWords(): string {
    const line = (this.#lastError ?? this.#lastLine)?.replace(/\s+/g, ' ');
    return line ? `It said: ${line.slice(0, MOST_CHARACTERS)}` : 'It said nothing.';
  }

  #parse(line: string): OutputEvent {
    if (!this.#readEvent) return { answer: line };
    try {
      const event: unknown = JSON.parse(line);
      if (isRecord(event)) return this.#readEvent(event);
    } catch {
      // A client that fails as it starts says so in plain text.
    }
    return { notice: line };
  }
}

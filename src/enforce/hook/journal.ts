import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { HookClient } from '../../clients/profiles.js';
import { asSkillkeepError, SkillkeepError } from '../../core/errors.js';
import { entryAt, folderEntries, ifExists, writeAtomically } from '../../disk/files.js';
import { type EventLog, type LogEvent, mayRestrict } from './logged-session.js';

/** The code of a failure to write down a restriction. */
export const NOT_KEPT = 'restriction-not-kept';
const VERSION = 1;
const KEPT_MS = 7 * 24 * 3600_000;

export function openJournal(stateDir: string, client: HookClient, conversation: string): Journal {
  const name = conversation.replace(/[^\w-]/g, (char) => `%${char.charCodeAt(0).toString(16)}`).slice(0, 200);
  return new Journal(join(stateDir, 'hooks', client, `${name}.jsonl`));
}

export function openAllJournals(stateDir: string, client: HookClient): Journal[] {
  return listFiles(join(stateDir, 'hooks', client)).map((path) => new Journal(path));
}

/** One conversation's log on disk, with an event on each line. */
export class Journal implements EventLog {
  readonly #path: string;
  #events: readonly LogEvent[] | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  read(): readonly LogEvent[] {
    this.#events ??= (ifExists(() => readFileSync(this.#path, 'utf8')) ?? '')
      .split('\n')
      .filter(Boolean)
      .map((line) => this.#parse(line));
    return this.#events;
  }

  append(events: readonly LogEvent[]): void {
    const isNew = this.read().length === 0;
    this.#events = [...this.read(), ...events];
    tryWriting(events, () => {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      appendFileSync(this.#path, formatLines(events), { mode: 0o600 });
    });
    // A hook that is set in a subagent's file gets no prompt events, so it never reaches `replace`.
    if (isNew) this.#removeAbandoned();
  }

  replace(events: readonly LogEvent[]): void {
    this.#events = events;
    tryWriting(events, () => {
      try {
        writeAtomically(this.#path, formatLines(events), 0o600);
      } catch (error) {
        // Otherwise, on a full disk, the last turn's restrictions would never end.
        this.remove();
        throw error;
      }
    });
    this.#removeAbandoned();
  }

  remove(): void {
    rmSync(this.#path, { force: true });
  }

  /** Clients do not always report that a conversation has ended. */
  #removeAbandoned(): void {
    for (const path of listFiles(dirname(this.#path))) {
      if (Date.now() - (entryAt(path)?.mtimeMs ?? Date.now()) > KEPT_MS) rmSync(path, { force: true });
    }
  }

  #parse(line: string): LogEvent {
    try {
      const { version, ...event } = JSON.parse(line);
      if (version === VERSION && typeof event.type === 'string') return event;
    } catch {
      // Reported below, as a wrong version is.
    }
    const message = `${this.#path} is damaged, or from a later version.`;
    throw new SkillkeepError('invalid-hook-state', message, "The user's next message starts it afresh.");
  }
}

/** Throws only if the failure loses a restriction. Those of a subagent's definition can be read again. */
function tryWriting(events: readonly LogEvent[], write: () => void): void {
  try {
    write();
  } catch (error) {
    if (!events.some((event) => event.type === 'within' || (event.type !== 'agent' && mayRestrict(event))))
      return;
    const { message, hint } = asSkillkeepError(error);
    throw new SkillkeepError(NOT_KEPT, message, hint, { cause: error });
  }
}

function listFiles(folder: string): string[] {
  return folderEntries(folder).map(({ name }) => join(folder, name));
}

function formatLines(events: readonly LogEvent[]): string {
  return events.map((event) => `${JSON.stringify({ version: VERSION, ...event })}\n`).join('');
}

import { appendFileSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { HookClient } from '../../clients/hook-clients.js';
import { asSkillkeepError, SkillkeepError } from '../../core/errors.js';
import { entryAt, folderEntries, ifExists, writeAtomically } from '../../disk/files.js';
import type { Restriction } from '../../policy/types.js';

export type Fact = { readonly restrictions?: readonly Restriction[] } & (
  | /** The user spoke. `base` is where the conversation runs, which the model cannot change by `cd`. */
  { readonly type: 'turn'; readonly base: string }
  | { readonly type: 'idle' }
  /** A skill was loaded, by the subagent with this id or by the conversation itself. */
  | { readonly type: 'skill'; readonly agent?: string }
  /** Restrictions go with the work to subagents of a type, or of any. */
  | { readonly type: 'handover'; readonly to?: string }
  | { readonly type: 'agent'; readonly id: string }
  | { readonly type: 'promoted'; readonly names: readonly string[] }
);

type FactOf<Type extends Fact['type']> = Extract<Fact, { type: Type }>;

/** The code of a failure to write down a restriction. */
export const NOT_KEPT = 'restriction-not-kept';
const VERSION = 1;
const KEPT_MS = 7 * 24 * 3600_000;

export function restricts({ restrictions = [] }: Fact): boolean {
  return restrictions.some(
    (each) => each.tools ?? each.disallowedTools ?? each.permissions ?? each.allowedTools,
  );
}

export function journalOf(stateDir: string, client: HookClient, conversation: string): Journal {
  const name = conversation.replace(/[^\w-]/g, (char) => `%${char.charCodeAt(0).toString(16)}`).slice(0, 200);
  return new Journal(join(stateDir, 'hooks', client, `${name}.jsonl`));
}

export function everyJournal(stateDir: string, client: HookClient): Journal[] {
  return filesIn(join(stateDir, 'hooks', client)).map((path) => new Journal(path));
}

/**
 * What is known of one conversation, a fact on each line. Hooks that run side by side only append, so none
 * needs a lock or undoes another's work, and a fact that is there twice means what it meant once.
 */
export class Journal {
  readonly #path: string;
  #facts: readonly Fact[] | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /** Throws rather than give part of them. */
  get facts(): readonly Fact[] {
    if (this.#facts) return this.#facts;
    const lines = ifExists(() => readFileSync(this.#path, 'utf8'))?.split('\n') ?? [];
    this.#facts = lines.filter(Boolean).map((line) => this.#parse(line));
    return this.#facts;
  }

  ofType<Type extends Fact['type']>(type: Type): FactOf<Type>[] {
    return this.facts.filter((fact): fact is FactOf<Type> => fact.type === type);
  }

  restrictions<Type extends Fact['type']>(
    type: Type,
    applies: (fact: FactOf<Type>) => boolean,
  ): Restriction[] {
    const all = this.ofType(type).flatMap((fact) => (applies(fact) && fact.restrictions) || []);
    return [...new Map(all.map((each) => [JSON.stringify(each), each])).values()];
  }

  /** A failure to write is thrown only if `isVital`; otherwise it is nothing that the user need hear of. */
  add(facts: readonly Fact[], isVital: boolean = facts.some(restricts)): void {
    this.#facts &&= [...this.#facts, ...facts];
    writing(isVital, () => {
      mkdirSync(dirname(this.#path), { recursive: true, mode: 0o700 });
      appendFileSync(this.#path, linesOf(facts), { mode: 0o600 });
    });
  }

  /** Forgets all that ends when the user speaks. */
  startTurn(base: string, loads: readonly Fact[]): void {
    const facts: Fact[] = [...this.#lasting(), { type: 'turn', base }, ...loads];
    writing(loads.some(restricts), () => writeAtomically(this.#path, linesOf(facts), 0o600));
    // Not every conversation says that it has ended.
    for (const path of filesIn(dirname(this.#path))) {
      if (Date.now() - (entryAt(path)?.mtimeMs ?? Date.now()) > KEPT_MS) rmSync(path, { force: true });
    }
  }

  remove(): void {
    rmSync(this.#path, { force: true });
  }

  #lasting(): Fact[] {
    try {
      const { facts } = this;
      // Gemini CLI loads the skill of a slash command between turns, and only then sends its message.
      const idle = facts.findLastIndex(({ type }) => type === 'idle');
      const turn = facts.findIndex(({ type }, index) => index > idle && type === 'turn');
      const early = idle < 0 ? [] : facts.slice(idle, turn < 0 ? undefined : turn);
      return facts.filter((fact) => fact.type === 'promoted' || early.includes(fact));
    } catch {
      // A damaged journal held nothing that must outlast the message.
      return [];
    }
  }

  #parse(line: string): Fact {
    try {
      const { version, ...fact } = JSON.parse(line);
      if (version === VERSION && typeof fact.type === 'string') return fact;
    } catch {
      // Reported below, as a wrong version is.
    }
    const message = `${this.#path} is damaged, or from a later version.`;
    throw new SkillkeepError('invalid-hook-state', message, "The user's next message starts it afresh.");
  }
}

function writing(isVital: boolean, write: () => void): void {
  try {
    write();
  } catch (error) {
    const { message, hint } = asSkillkeepError(error);
    if (isVital) throw new SkillkeepError(NOT_KEPT, message, hint, { cause: error });
  }
}

function filesIn(folder: string): string[] {
  return folderEntries(folder).map(({ name }) => join(folder, name));
}

function linesOf(facts: readonly Fact[]): string {
  return facts.map((fact) => `${JSON.stringify({ version: VERSION, ...fact })}\n`).join('');
}

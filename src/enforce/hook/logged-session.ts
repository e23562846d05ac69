import { uniqueBy } from '../../core/lists.js';
import type { Restriction } from '../../policy/types.js';
import { type GatedSkill, MOST_PROMOTIONS_SHOWN, skillsOpenedBy } from '../../session/gates.js';
import { ActiveRestrictions, restricts } from '../../session/restrictions.js';

/** Something that happened in a conversation. Logging one twice has no further effect. */
export type LogEvent = { readonly restrictions?: readonly Restriction[] } & (
  | /** The user sent a message. `base` is where the conversation runs, which the model cannot change by `cd`. */
  { readonly type: 'turn'; readonly base: string }
  /** A turn has ended, so a skill that loads now is for the user's next message. */
  | { readonly type: 'idle' }
  /** The model has made a call since the last `idle`, so a new turn is under way. */
  | { readonly type: 'working' }
  /** A skill may be about to load. It restricts nothing yet; writing this proves that the log can be written. */
  | { readonly type: 'attempt' }
  /** A skill was loaded, by the subagent with this id or by the conversation itself. */
  | { readonly type: 'skill'; readonly agent?: string }
  /** These restrictions also bind later subagents of the type `to`, or of every type. */
  | { readonly type: 'handover'; readonly to?: string }
  /** A subagent made its first call; these are the restrictions that it started with. */
  | { readonly type: 'agent'; readonly id: string }
  /** This log is a subagent's, and the events are in that of this conversation. */
  | { readonly type: 'within'; readonly conversation: string }
  /** The loads of these skills are in the record of usage. An early one came before the message that it is for. */
  | {
      readonly type: 'counted';
      readonly names: readonly string[];
      readonly isEarly?: true;
    }
  | { readonly type: 'promoted'; readonly names: readonly string[] }
);

export interface EventLog {
  /** Gives every event, or throws: a partial log could lose a restriction. */
  read(): readonly LogEvent[];
  append(events: readonly LogEvent[]): void;
  replace(events: readonly LogEvent[]): void;
}

export interface RunningSubagent {
  readonly id: string;
  readonly type: string;
}

/**
 * The session of a conversation that another program runs, and reports to one short-lived process for each
 * event. Its state is replayed from a log. Within a turn it only appends, so processes that run side by side
 * need no lock. If each saved a snapshot, one could overwrite another's load.
 */
export class LoggedSession {
  readonly #log: EventLog;

  constructor(log: EventLog) {
    this.#log = log;
  }

  get base(): string | undefined {
    return this.#eventsOfType('turn').at(-1)?.base;
  }

  /** What holds in the conversation itself. */
  restrictions(): ActiveRestrictions {
    return this.#replayed(undefined);
  }

  /** What holds in a subagent: the conversation's, its definition's, what was handed to it, and its own skills. */
  async subagentRestrictions(
    { id, type }: RunningSubagent,
    readDefinition: () => Promise<readonly Restriction[]>,
  ): Promise<ActiveRestrictions> {
    let own = this.#eventsOfType('agent').find((event) => event.id === id)?.restrictions;
    if (!own) {
      const handed = this.#eventsOfType('handover').filter(({ to = type }) => to === type);
      own = [...(await readDefinition()), ...restrictionsIn(handed)];
      this.#log.append([{ type: 'agent', id, restrictions: own }]);
    }
    const inherited = [...this.restrictions().active(), ...own];
    return this.#replayed(id, () => inherited);
  }

  /** The user has sent a message: restrictions end, and those of the skills that it calls (`loads`) begin. */
  userMessage(base: string, loads: readonly LogEvent[]): void {
    this.#log.replace([...this.#carriedOver(), { type: 'turn', base }, ...loads]);
  }

  record(events: readonly LogEvent[]): void {
    this.#log.append(events);
  }

  /** The names of the skills that were loaded for this turn. */
  counted({ onlyEarly = false } = {}): Set<string> {
    const events = this.#eventsOfType('counted').filter(({ isEarly }) => isEarly || !onlyEarly);
    return new Set(events.flatMap(({ names }) => names));
  }

  /** Notes a call that loads no skill, which shows that the turn has begun. */
  recordCall(): void {
    if (this.#earlyLoads().length > 0) this.#log.append([{ type: 'working' }]);
  }

  /** Tells of the skills that the files bring into play, once each; `''` if there are none. */
  async promote(
    skills: readonly GatedSkill[],
    files: () => Promise<string[]>,
    root: string,
  ): Promise<string> {
    const known = new Set([
      ...this.#eventsOfType('promoted').flatMap(({ names }) => names),
      ...this.restrictions().held.map(({ name }) => name),
    ]);
    const waiting = skills.filter(({ name }) => !known.has(name));
    if (waiting.length === 0) return '';
    const opened = new Set((await files()).flatMap((file) => skillsOpenedBy(waiting, file, root)));
    const shown = [...opened].slice(0, MOST_PROMOTIONS_SHOWN);
    if (shown.length === 0) return '';
    this.#log.append([{ type: 'promoted', names: shown.map(({ name }) => name) }]);
    // Few calls promote a skill, and loading the renderer for all would put the hook over its time target.
    const { renderPromotion } = await import('../../session/prompt/render.js');
    return renderPromotion(shown);
  }

  #eventsOfType<Type extends LogEvent['type']>(type: Type): Extract<LogEvent, { type: Type }>[] {
    return this.#log
      .read()
      .filter((event): event is Extract<LogEvent, { type: Type }> => event.type === type);
  }

  #replayed(agent: string | undefined, inherited?: () => readonly Restriction[]): ActiveRestrictions {
    const inForce = new ActiveRestrictions('user-message', [], inherited);
    for (const each of restrictionsIn(this.#eventsOfType('skill').filter((event) => event.agent === agent))) {
      inForce.hold(each);
    }
    return inForce;
  }

  /** What a new turn starts with. */
  #carriedOver(): LogEvent[] {
    try {
      const inForce = this.restrictions();
      inForce.endTurn();
      const early = this.#earlyLoads();
      return [
        ...this.#eventsOfType('promoted'),
        { type: 'skill', restrictions: inForce.held },
        // They stay marked as early, since the same message may be reported again.
        ...(early.length > 0 ? [{ type: 'idle' } as const, ...early] : []),
      ];
    } catch {
      // A damaged log held nothing that must outlast the message.
      return [];
    }
  }

  /** Skills that were loaded between two turns, for a message that the model has not acted on yet. */
  #earlyLoads(): LogEvent[] {
    const events = this.#log.read();
    const last = events.findLastIndex(({ type }) => type === 'idle' || type === 'working');
    if (events[last]?.type !== 'idle') return [];
    const turn = events.findIndex(({ type }, index) => index > last && type === 'turn');
    return events.slice(last + 1, turn < 0 ? undefined : turn);
  }
}

/** A handover may also reach subagents that it was not meant for, so it never carries the trust grant. */
export function handover(restrictions: readonly Restriction[], to?: string): LogEvent {
  return { type: 'handover', to, restrictions: restrictions.map((each) => ({ ...each, trusted: false })) };
}

export function mayRestrict({ restrictions = [] }: LogEvent): boolean {
  return restrictions.some(restricts);
}

/** The events' restrictions without repeats, ordered by their last appearance. */
function restrictionsIn(events: readonly LogEvent[]): Restriction[] {
  const latestFirst = events.flatMap(({ restrictions = [] }) => restrictions).reverse();
  return uniqueBy(latestFirst, (each) => JSON.stringify(each)).reverse();
}

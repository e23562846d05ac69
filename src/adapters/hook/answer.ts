import type { HookClient } from '../../clients/hook-clients.js';
import { formatReply, type HookEvent, type Reply, readEvent } from '../../clients/hook-events.js';
import { asSkillkeepError } from '../../core/errors.js';
import { type Mode, modeAt, readEnforcement } from '../../project/enforcement.js';
import { findPlaces, type Places } from '../../project/places.js';
import { logDenial } from './denial-log.js';
import { policyText } from './host-rules.js';
import { everyJournal, journalOf, NOT_KEPT, restricts } from './journal.js';
import { afterLoad, startTurn } from './loads.js';
import { promote } from './promotion.js';
import { judgeCall } from './verdict.js';
import type { Visit } from './visit.js';

export interface HookOptions {
  /** Act only where `skillkeep enforce` has turned enforcement on. */
  readonly ifOn?: boolean;
  readonly strict?: boolean;
}

/** What a client is to be told of one event; empty when there is no objection. It never throws. */
export async function answerHook(client: HookClient, json: string, options: HookOptions): Promise<string> {
  let event: HookEvent | undefined;
  let places: Places | undefined;
  try {
    event = readEvent(client, json);
    if (!event) return '';
    places = findPlaces({ cwd: (client === 'claude-code' && process.env.CLAUDE_PROJECT_DIR) || event.cwd });
    const journal = journalOf(places.stateDir, client, event.conversation);
    if (event.moment === 'end') {
      journal.remove();
      return '';
    }
    const base = event.moment === 'prompt' ? undefined : journal.ofType('turn').at(-1)?.base;
    if (base !== undefined && base !== places.cwd) places = findPlaces({ cwd: base });
    const mode = modeOf(client, places, options);
    const reply = mode && (await respond({ client, event, journal, places, mode }));
    return reply ? formatReply(client, event, reply) : '';
  } catch (error) {
    return afterFailure(error, client, event, places);
  }
}

function modeOf(client: HookClient, places: Places, { ifOn, strict }: HookOptions): Mode | undefined {
  if (strict) return 'strict';
  try {
    return modeAt(readEnforcement(places), client, places.cwd) ?? (ifOn ? undefined : 'on');
  } catch {
    // With the record damaged, this may be one of the places in it.
    return 'on';
  }
}

async function respond(visit: Visit): Promise<Reply | undefined> {
  const { client, event, journal } = visit;
  switch (event.moment) {
    case 'prompt':
      return startTurn(visit);
    case 'before':
      // Codex takes context now, which saves it a second hook for each call.
      return (await judgeCall(visit)) ?? (client === 'codex' ? promote(visit) : undefined);
    case 'idle':
      return void journal.add([{ type: 'idle' }]);
    default:
      return event.loads.length > 0 ? afterLoad(visit) : promote(visit);
  }
}

/** Denies if a restriction may hold, or was about to. Otherwise the failure is ours alone. */
function afterFailure(error: unknown, client: HookClient, event?: HookEvent, places?: Places): string {
  const { code, message, hint } = asSkillkeepError(error);
  const isCall = !event || event.moment === 'before';
  if (code !== NOT_KEPT && !(isCall && mayBeRestricted(client, event, places))) return '';
  if (places)
    logDenial(places, { client, outcome: 'denied', tool: event?.tool ?? '', targets: [], rule: code });
  const reason = `skillkeep failed while a restriction may hold, so this is denied. ${message} ${hint}`;
  return formatReply(client, event, { verdict: 'deny', reason });
}

function mayBeRestricted(client: HookClient, event?: HookEvent, known?: Places): boolean {
  try {
    const places = known ?? findPlaces();
    const { stateDir } = places;
    const journals = event
      ? [journalOf(stateDir, client, event.conversation)]
      : everyJournal(stateDir, client);
    return (
      !!event?.agent ||
      policyText(places) !== undefined ||
      journals.some(({ facts }) => facts.some(restricts))
    );
  } catch {
    // What cannot be read may hold a restriction.
    return true;
  }
}

import type { HookEvent, HookReply } from '../../clients/hook-protocol.js';
import { asText } from '../../clients/hook-protocol.js';
import { type HookClient, hookSupport } from '../../clients/profiles.js';
import { asSkillkeepError } from '../../core/errors.js';
import { readEffectiveSettings } from '../../project/effective-settings.js';
import { findPlaces, type Places } from '../../project/places.js';
import { logDenial } from '../denial-log.js';
import { clientTool, type HookContext, type HookOptions, readMode } from './context.js';
import { formatReply, normalizeEvent, parseEvent, parsePayload, senderOf } from './events.js';
import { replyToFailure } from './failure.js';
import { type Journal, openJournal } from './journal.js';
import { afterLoad, findLoadedSkills, reportUnresolved, startTurn } from './loads.js';
import { LoggedSession } from './logged-session.js';
import { promote, refreshGatedSkills } from './promotion.js';
import { judgeCall, judgeLoadCommands } from './verdict.js';

/** What a client is to be told of one event; empty when there is no objection. It never throws. */
export async function answerHook(
  named: HookClient,
  readInput: () => Promise<string>,
  options: HookOptions,
): Promise<string> {
  let client = named;
  let event: HookEvent | undefined;
  let places: Places | undefined;
  try {
    const sent = parsePayload(await readInput());
    const sender = senderOf(named, sent);
    const payload = sender && normalizeEvent(sender, sent);
    if (!payload) return '';
    client = sender;
    places = findEventPlaces(client, asText(payload.cwd));
    event = parseEvent(client, payload, places);
    if (!event) return '';
    const journal = openEventJournal(places.stateDir, client, event);
    if (event.phase === 'end') {
      journal.remove();
      return '';
    }
    const session = new LoggedSession(journal);
    const base = event.phase === 'prompt' ? undefined : session.base;
    if (base !== undefined && base !== places.cwd) places = findPlaces({ cwd: base });
    const mode = readMode(client, places, options);
    const reply = mode && (await respond({ client, event, session, places, mode }));
    return reply ? formatReply(client, event, reply) : '';
  } catch (error) {
    const findEnforcedPlaces = (): Places | undefined => {
      const here = places ?? findEventPlaces(client);
      const mode = readMode(client, here, options);
      if (mode !== 'watch') return mode && here;
      const { code: rule } = asSkillkeepError(error);
      logDenial(here, {
        client,
        outcome: 'denied',
        watched: true,
        tool: event?.tool ?? '',
        targets: [],
        rule,
      });
      return undefined;
    };
    const reply = replyToFailure(error, client, event, findEnforcedPlaces);
    return reply ? formatReply(client, event, reply) : '';
  }
}

function findEventPlaces(client: HookClient, cwd?: string): Places {
  const { startFolderVariable } = hookSupport(client);
  return findPlaces({ cwd: (startFolderVariable && process.env[startFolderVariable]) || cwd || undefined });
}

/** Where events name only a parent, a subagent that starts another leaves a note of the conversation that it is in. */
function openEventJournal(stateDir: string, client: HookClient, event: HookEvent): Journal {
  const { agent, tool } = event;
  const named = openJournal(stateDir, client, event.conversation);
  if (!agent || !hookSupport(client).namesOnlyParent) return named;
  const [first] = named.read();
  const conversation = first?.type === 'within' ? first.conversation : event.conversation;
  if (clientTool(client, tool).kind === 'agent') {
    openJournal(stateDir, client, agent.id).append([{ type: 'within', conversation }]);
  }
  return conversation === event.conversation ? named : openJournal(stateDir, client, conversation);
}

async function respond(context: HookContext): Promise<HookReply | undefined> {
  const { event, session, places } = context;
  switch (event.phase) {
    case 'prompt':
      return (await startTurn(context)) ?? void (await refreshGatedSkills(context));
    case 'before':
      return (await judgeCall(context, () => readEffectiveSettings(places))).reply ?? promote(context);
    case 'idle':
      return void session.record([{ type: 'idle' }]);
    default:
      return event.loads.length > 0 ? answerLoad(context) : promote(context);
  }
}

/** A skill that the user calls has yet to run its commands. One that the model called has run them. */
async function answerLoad(context: HookContext): Promise<HookReply | undefined> {
  const { event, session, places } = context;
  const skills = await findLoadedSkills(context);
  if (skills.length === 0) return reportUnresolved(context);
  const objection =
    event.phase === 'command' &&
    (await judgeLoadCommands(
      context,
      skills,
      session.restrictions().active(),
      readEffectiveSettings(places),
    ));
  return objection ? objection.reply : afterLoad(context, skills);
}

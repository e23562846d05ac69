import { basename } from 'node:path';
import type { HookEvent } from '../../clients/hook-protocol.js';
import { type HookClient, hookSupport } from '../../clients/profiles.js';
import { findSkillsAmong } from '../../enforce/hook/client-skills.js';
import {
  clientTool,
  createHookPolicy,
  type EventContext,
  findTouchedFiles,
  toolCallIn,
} from '../../enforce/hook/context.js';
import { normalizeEvent, parseEvent, parsePayload } from '../../enforce/hook/events.js';
import { findLoadedSkills } from '../../enforce/hook/loads.js';
import { isSkillFileName } from '../../format/skill.js';
import type { Restriction } from '../../policy/types.js';
import type { Places } from '../../project/places.js';

/** How a run ended. */
export type Ending =
  | { readonly kind: 'loaded'; readonly skills: readonly string[] }
  /** The model went to work, or kept looking around, without a skill. */
  | { readonly kind: 'stopped'; readonly tool: string }
  | { readonly kind: 'answered' }
  | { readonly kind: 'error'; readonly error: RunError };

export interface RunError {
  readonly message: string;
  readonly hint: string;
}

export function failed({ message, hint }: RunError): Ending {
  return { kind: 'error', error: { message, hint } };
}

/** A model may look around before it picks a skill. Each look can cost one more model call. */
export const MOST_LOOKS = 3;

/** Under this, the judge objects to each call that could change something. */
const ONLY_LOOKING: Restriction = { name: 'test', allowedTools: ['Read'] };

/** Follows the events of one run, and says when it is over. */
export class Observer {
  readonly #client: HookClient;
  readonly #places: Places;
  #conversation: string | undefined;
  #looks = 0;

  constructor(client: HookClient, places: Places) {
    this.#client = client;
    this.#places = places;
  }

  /** Whether the hook has been told of the user's message, which shows that the client runs it. */
  get hasPrompt(): boolean {
    return this.#conversation !== undefined;
  }

  /** Undefined if the client may go on, and `stray` for an event of another run. It throws on an event that cannot be read. */
  async observe(json: string): Promise<Ending | 'stray' | undefined> {
    const [client, places] = [this.#client, this.#places];
    const payload = normalizeEvent(client, parsePayload(json));
    const event = payload && parseEvent(client, payload, places);
    if (!event || !['prompt', 'command', 'before'].includes(event.phase)) return undefined;
    if (event.phase !== 'before') this.#conversation ??= event.conversation;
    // A hook that was still starting when the last run ended reports to this one.
    if (event.conversation !== this.#conversation) return 'stray';
    const skills = await findLoadedNames({ client, event, places });
    if (skills.length > 0) return { kind: 'loaded', skills };
    if (event.phase !== 'before') return undefined;
    const isLook = await isOnlyLooking({ client, event, places });
    return isLook && this.#looks++ < MOST_LOOKS ? undefined : { kind: 'stopped', tool: event.tool };
  }
}

async function findLoadedNames(context: EventContext): Promise<string[]> {
  const { client, event, places } = context;
  const skills = [
    ...(await findLoadedSkills(context)),
    ...(await findSkillsAmong(await findReadSkillFiles(context), client, places)),
  ];
  const names = [...new Set(skills.map(({ restriction }) => restriction.name))];
  return names.length > 0 ? names : namesWithoutFile(event);
}

/** A model that reads a SKILL.md has picked that skill, though its client has a tool for loading. */
async function findReadSkillFiles(context: EventContext): Promise<string[]> {
  if (clientTool(context.client, context.event.tool).kind !== 'read') return [];
  return (await findTouchedFiles(context)).filter((path) => isSkillFileName(basename(path)));
}

/** A client's built-in skills have no file. In a message, a word that only looks like a skill's name has none either. */
function namesWithoutFile({ phase, loads }: HookEvent): string[] {
  return phase === 'prompt' ? [] : loads.map(({ name }) => name);
}

async function isOnlyLooking(context: EventContext): Promise<boolean> {
  const { client, event } = context;
  if (hookSupport(client).housekeepingTools.includes(event.tool)) return true;
  const { verdict, basis } = await createHookPolicy(context).decide(toolCallIn(event), [ONLY_LOOKING]);
  return verdict === 'allow' || basis === 'uncovered';
}

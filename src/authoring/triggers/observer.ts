import { basename } from 'node:path';
import type { HookEvent } from '../../clients/hook-protocol.js';
import { type HookClient, hookSupport } from '../../clients/profiles.js';
import { isInside } from '../../core/paths.js';
import { findClientSkills, findSkillsAmong } from '../../enforce/hook/client-skills.js';
import {
  clientTool,
  createHookPolicy,
  type EventContext,
  findTouchedFiles,
  toolCallIn,
} from '../../enforce/hook/context.js';
import { normalizeEvent, parseEvent, parsePayload } from '../../enforce/hook/events.js';
import { findLoadedSkills } from '../../enforce/hook/loads.js';
import type { ClientSkill } from '../../enforce/hook/read-skill.js';
import { slugOf } from '../../format/names.js';
import { isSkillFileName } from '../../format/skill.js';
import type { Restriction } from '../../policy/types.js';
import type { Places } from '../../project/places.js';
import { type Ending, failed, rivalError } from './ending.js';
import { hasDescription, type ListedSkill } from './skills.js';

/** A model may look around before it picks a skill. Each look can cost one more model call. */
export const MOST_LOOKS = 3;

/** Under this, the judge objects to each call that could change something, and to a web search, which is paid for. */
const ONLY_LOOKING: Restriction = { name: 'test', allowedTools: ['Read'], disallowedTools: ['WebSearch'] };

/** A skill that the model asked for. A client's built-in ones have no file. */
interface Load {
  readonly name: string;
  readonly path?: string;
}

/** Follows the events of one run, and says how it ended. */
export class Observer {
  readonly #client: HookClient;
  readonly #places: Places;
  readonly #skill: ListedSkill | undefined;
  readonly #loads: Load[] = [];
  #conversation: string | undefined;
  #looks = 0;
  #stoppedTool: string | undefined;

  constructor(client: HookClient, places: Places, skill?: ListedSkill) {
    this.#client = client;
    this.#places = places;
    this.#skill = skill;
  }

  /** Whether the hook has been told of the user's message, which shows that the client runs it. */
  get hasPrompt(): boolean {
    return this.#conversation !== undefined;
  }

  /** Whether the run is over. With `stray`, the event is another run's. It throws on an event that cannot be read. */
  async observe(json: string): Promise<'over' | 'stray' | 'ignored' | 'allowed'> {
    const [client, places] = [this.#client, this.#places];
    const payload = normalizeEvent(client, parsePayload(json));
    const event = payload && parseEvent(client, payload, places);
    if (!event || !['prompt', 'command', 'before'].includes(event.phase)) return 'ignored';
    if (event.phase !== 'before') this.#conversation ??= event.conversation;
    // A hook that was still starting when the last run ended reports to this one.
    if (event.conversation !== this.#conversation) return 'stray';
    const loads = await findLoads({ client, event, places });
    this.#loads.push(...loads);
    if (loads.length > 0) return 'over';
    if (event.phase !== 'before') return 'allowed';
    if ((await isOnlyLooking({ client, event, places })) && this.#looks++ < MOST_LOOKS) return 'allowed';
    this.#stoppedTool ??= event.tool;
    return 'over';
  }

  /** For the skills that the client's output shows the model to have asked for, which the hook may not hear of. */
  async noteRequests(names: readonly string[]): Promise<void> {
    for (const name of names) {
      const found = await findClientSkills([{ name }], this.#client, this.#places);
      this.#loads.push(...(found.length > 0 ? found.map(loadOf) : [{ name }]));
    }
  }

  /** Whether the model has asked for the skill under test, so that no further call matters. */
  get hasLoaded(): boolean {
    return this.#loads.some((load) => this.#isCopy(load));
  }

  /** For a run that is over. */
  readEnding(): Ending {
    const skill = this.#skill;
    const copies = this.#loads.filter((load) => this.#isCopy(load));
    if (skill && copies.length > 0) {
      const isAlike = ({ path }: Load): boolean => !path || hasDescription(path, skill.description);
      if (copies.some(isAlike)) return { kind: 'loaded', skill: skill.name };
      return failed(rivalError(copies[0]?.path ?? ''));
    }
    const [first] = this.#loads;
    return first ? { kind: 'loaded', skill: first.name } : { kind: 'stopped', tool: this.#stoppedTool ?? '' };
  }

  /** Clients respell a name with a space or a colon, and put a plugin's name before that of its installed copy. */
  #isCopy({ name, path }: Load): boolean {
    const isInstalled = path !== undefined && !isInside(this.#places.cwd, path);
    const names = isInstalled ? [name, name.replace(/^[^:]+:/, '')] : [name];
    return names.some((each) => slugOf(each) === this.#skill?.folderName);
  }
}

function loadOf({ restriction, path }: ClientSkill): Load {
  return { name: restriction.name, path };
}

async function findLoads(context: EventContext): Promise<Load[]> {
  const { client, event, places } = context;
  const skills = [
    ...(await findLoadedSkills(context)),
    ...(await findSkillsAmong(await findReadSkillFiles(context), client, places)),
  ];
  return skills.length > 0 ? skills.map(loadOf) : loadsWithoutFile(event);
}

/** A model that reads a SKILL.md has picked that skill, though its client has a tool for loading. */
async function findReadSkillFiles(context: EventContext): Promise<string[]> {
  if (clientTool(context.client, context.event.tool).kind !== 'read') return [];
  return (await findTouchedFiles(context)).filter((path) => isSkillFileName(basename(path)));
}

/** In a message, a word that only looks like a skill's name has no file either. */
function loadsWithoutFile({ phase, loads }: HookEvent): Load[] {
  return phase === 'prompt' ? [] : loads.map(({ name }) => ({ name }));
}

async function isOnlyLooking(context: EventContext): Promise<boolean> {
  const { client, event } = context;
  if (hookSupport(client).housekeepingTools.includes(event.tool)) return true;
  const { verdict, basis } = await createHookPolicy(context).decide(toolCallIn(event), [ONLY_LOOKING]);
  return verdict === 'allow' || basis === 'uncovered';
}

import { join } from 'node:path';
import { skillRoots } from '../../clients/folders.js';
import type { HookReply, VerdictReply } from '../../clients/hook-protocol.js';
import { hookSupport } from '../../clients/profiles.js';
import { SKILL_FILE } from '../../format/skill.js';
import type { Restriction } from '../../policy/types.js';
import { readRestrict } from '../../project/restrict.js';
import { restrictionsOf } from '../../session/restrictions.js';
import { logDenial } from '../denial-log.js';
import { recordUsage } from '../usage/record.js';
import { findClientSkills, findSkillsAmong } from './client-skills.js';
import { clientTool, type EventContext, findTouchedFiles, type HookContext } from './context.js';
import { handover, type LogEvent } from './logged-session.js';
import type { ClientSkill } from './read-skill.js';

const SHOWS_NO_TEXT = /^(ls|wc|stat|test|file|du|dir|gci|Get-(Child)?Item) [^;&|$`<(\n]*$/i;
const SKILL_PATH = /skills[\\/]([\w.-]+)[\\/]SKILL\.md/gi;

/** The user has sent a message: the skills' restrictions end, and the skills that the message calls are loaded. */
export async function startTurn(context: HookContext): Promise<VerdictReply | undefined> {
  const skills = await findLoadedSkills(context);
  const { session, places } = context;
  const refusal = refuseUnreadable(skills, context);
  const loaded = refusal ? [] : skills;
  const counting = countLoads(loaded, context, readEarlyLoads(context));
  session.userMessage(places.cwd, [...loadEvents(loaded, context), ...counting]);
  return refusal;
}

/** A client may report the skill that a message calls before it reports the message. */
function readEarlyLoads({ session }: HookContext): Set<string> {
  try {
    return session.counted({ onlyEarly: true });
  } catch {
    // The message starts a damaged log afresh.
    return new Set();
  }
}

/** Clients report one load in several events, so a skill counts once in a turn. Gives the events to log. */
export function countLoads(
  skills: readonly ClientSkill[],
  { client, event, session, places, isDryRun }: HookContext,
  counted = session.counted(),
): LogEvent[] {
  const names = [...new Set(skills.map(({ restriction }) => restriction.name))];
  const fresh = names.filter((name) => !counted.has(name));
  if (!isDryRun)
    recordUsage(
      places,
      client,
      fresh.map((name) => ({ name, loads: 1 })),
    );
  if ((event.phase === 'prompt' ? names : fresh).length === 0) return [];
  return [{ type: 'counted', names, ...(event.phase === 'command' && { isEarly: true }) }];
}

/** Refuses a skill whose restrictions cannot be read. It throws if they cannot be logged. */
export function beforeLoad(context: HookContext, skills: readonly ClientSkill[]): VerdictReply | undefined {
  const refusal = refuseUnreadable(skills, context);
  if (refusal || skills.length === 0) return refusal;
  // An attempt restricts at once, since other calls may run beside it, unless the client must confirm the load.
  // A forked skill never waits: its subagent has already run when the confirmation comes.
  const { awaitsConfirmation } = hookSupport(context.client).skills;
  const waits =
    awaitsConfirmation === 'always' || (awaitsConfirmation === 'if-several-copies' && skills.length > 1);
  const loads = loadEvents(skills, context).map(
    (load): LogEvent => (waits && load.type === 'skill' ? { ...load, type: 'attempt' } : load),
  );
  const started = skills.filter((_, at) => loads[at]?.type !== 'attempt');
  context.session.record([...loads, ...countLoads(started, context)]);
  return undefined;
}

/** It may be too late to refuse the skill, so one that cannot be read also denies every tool. */
export function afterLoad(context: HookContext, skills: readonly ClientSkill[]): VerdictReply | undefined {
  context.session.record([...loadEvents(skills, context), ...countLoads(skills, context)]);
  return refuseUnreadable(skills, context);
}

/** For a load that the client reports and whose file the hook cannot find, so that only what `restrict` says of it can hold. */
export function reportUnresolved(context: HookContext): HookReply | undefined {
  const { client, event, session, places } = context;
  const [{ name = '' } = {}] = event.loads;
  const { restrict } = readRestrict(places).limitsOn({ declared: name });
  if (restrict) session.record(loadEvents([{ path: '', restriction: { name }, restrict }], context));
  if (hookSupport(client).skills.builtIn?.includes(name)) return undefined;
  logDenial(places, { client, outcome: 'unresolved', tool: 'Skill', targets: [name] });
  const shown = JSON.stringify(name.slice(0, 100));
  return {
    warning: `skillkeep cannot find the file of the skill ${shown}, so its own rules are not enforced.`,
  };
}

export async function findLoadedSkills(context: EventContext): Promise<ClientSkill[]> {
  const { client, event, places } = context;
  const { files, names } = await findShellReads(context);
  const loads = [...event.loads, ...names.map((name) => ({ name }))];
  // A name from a path is a folder's, which need not be the one that the skill declares.
  const guessed = names.flatMap((name) =>
    skillRoots(client, places).map((root) => join(root, name, SKILL_FILE)),
  );
  return [
    ...(await findClientSkills(loads, client, places)),
    ...(await findSkillsAmong([...files, ...guessed], client, places)),
  ];
}

/**
 * In a client with no skill tool, reading a SKILL.md loads the skill. Gives those files that a shell line reads
 * or, if its paths cannot be worked out, the names of the skills that it mentions.
 */
async function findShellReads(context: EventContext): Promise<{ files: string[]; names: string[] }> {
  const { client, event } = context;
  const mayLoad = !hookSupport(client).skills.tool && clientTool(client, event.tool).kind === 'shell';
  const line = String(event.input.command);
  if (!mayLoad || !/skill/i.test(`${line} ${event.cwd}`) || SHOWS_NO_TEXT.test(line)) {
    return { files: [], names: [] };
  }
  const files = (await findTouchedFiles(context)).filter((path) => /[\\/]skill\.md$/i.test(path));
  const isOpaque = files.length === 0 && /\$|Get-Content/i.test(line);
  return { files, names: isOpaque ? Array.from(line.matchAll(SKILL_PATH), ([, name = '']) => name) : [] };
}

function refuseUnreadable(
  skills: readonly ClientSkill[],
  { client, mode, places }: HookContext,
): VerdictReply | undefined {
  const unreadable = skills.find(({ fault }) => fault);
  if (!unreadable) return undefined;
  if (mode !== 'watch') return { verdict: 'deny', reason: `skillkeep: ${unreadable.fault}` };
  const targets = [unreadable.restriction.name];
  logDenial(places, {
    client,
    outcome: 'denied',
    watched: true,
    tool: 'Skill',
    targets,
    rule: 'invalid-skill',
  });
  return undefined;
}

/** What loading the skill puts in force. */
export function restrictionsOfSkill({ restriction, restrict }: ClientSkill): Restriction[] {
  return restrictionsOf({ ...restriction, restrict });
}

function loadEvents(skills: readonly ClientSkill[], { client, event }: HookContext): LogEvent[] {
  return skills.map((skill) =>
    skill.fork && hookSupport(client).skills.forks
      ? handover(restrictionsOfSkill(skill), skill.fork)
      : { type: 'skill', restrictions: restrictionsOfSkill(skill), agent: event.agent?.id },
  );
}

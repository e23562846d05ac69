import type { HookReply, VerdictReply } from '../../clients/hook-protocol.js';
import { hookSupport } from '../../clients/profiles.js';
import { logDenial } from '../denial-log.js';
import { findClientSkills, findSkillsAmong } from './client-skills.js';
import { clientTool, findTouchedFiles, type HookContext } from './context.js';
import { handover, type LogEvent } from './logged-session.js';
import type { ClientSkill } from './read-skill.js';

const SHOWS_NO_TEXT = /^(ls|wc|stat|test|file|du) [^;&|$`<\n]*$/;
const SKILL_PATH = /skills[\\/]([\w.-]+)[\\/]SKILL\.md/gi;

/** The user has sent a message: the skills' restrictions end, and the skills that the message calls are loaded. */
export async function startTurn(context: HookContext): Promise<VerdictReply | undefined> {
  const skills = await findLoadedSkills(context);
  const refusal = refuseUnreadable(skills);
  context.session.userMessage(context.places.cwd, refusal ? [] : loadEvents(skills, context));
  return refusal;
}

/** Refuses a skill whose restrictions cannot be read. It throws if they cannot be logged. */
export function beforeLoad(context: HookContext, skills: readonly ClientSkill[]): VerdictReply | undefined {
  const refusal = refuseUnreadable(skills);
  if (refusal || skills.length === 0) return refusal;
  // An attempt restricts at once, since other calls may run beside it, unless the client must confirm the load.
  // A forked skill never waits: its subagent has already run when the confirmation comes.
  const { awaitsConfirmation } = hookSupport(context.client).skills;
  const waits =
    awaitsConfirmation === 'always' || (awaitsConfirmation === 'if-several-copies' && skills.length > 1);
  context.session.record(
    loadEvents(skills, context).map((load) =>
      waits && load.type === 'skill' ? { ...load, type: 'attempt' } : load,
    ),
  );
  return undefined;
}

/** It may be too late to refuse the skill, so one that cannot be read also denies every tool. */
export function afterLoad(context: HookContext, skills: readonly ClientSkill[]): VerdictReply | undefined {
  context.session.record(loadEvents(skills, context));
  return refuseUnreadable(skills);
}

/** For a load that the client reports and whose file the hook cannot find, so that its rules cannot hold. */
export function reportUnresolved({ client, event, places }: HookContext): HookReply | undefined {
  const [{ name = '' } = {}] = event.loads;
  if (hookSupport(client).skills.builtIn?.includes(name)) return undefined;
  logDenial(places, { client, outcome: 'unresolved', tool: 'Skill', targets: [name] });
  const shown = JSON.stringify(name.slice(0, 100));
  return {
    warning: `skillkeep cannot find the file of the skill ${shown}, so its own rules are not enforced.`,
  };
}

export async function findLoadedSkills(context: HookContext): Promise<ClientSkill[]> {
  const { client, event, places } = context;
  const { files, names } = await findShellReads(context);
  const loads = [...event.loads, ...names.map((name) => ({ name }))];
  return [
    ...(await findClientSkills(loads, client, places)),
    ...(await findSkillsAmong(files, client, places)),
  ];
}

/**
 * In a client with no skill tool, reading a SKILL.md loads the skill. Gives those files that a shell line reads
 * or, if its paths cannot be worked out, the names of the skills that it mentions.
 */
async function findShellReads(context: HookContext): Promise<{ files: string[]; names: string[] }> {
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

function refuseUnreadable(skills: readonly ClientSkill[]): VerdictReply | undefined {
  const fault = skills.find((skill) => skill.fault)?.fault;
  return fault === undefined ? undefined : { verdict: 'deny', reason: `skillkeep: ${fault}` };
}

function loadEvents(skills: readonly ClientSkill[], { client, event }: HookContext): LogEvent[] {
  return skills.map(({ restriction, fork }) =>
    fork && hookSupport(client).skills.forks
      ? handover([restriction], fork)
      : { type: 'skill', restrictions: [restriction], agent: event.agent?.id },
  );
}

import { DIALECTS, type Reply } from '../../clients/hook-events.js';
import { type Fact, restricts } from './journal.js';
import type { ClientSkill } from './read-skill.js';
import { filesOf, type Visit } from './visit.js';

/** The user has spoken: all that skills restricted ends, and what the message calls is loaded. */
export async function startTurn(visit: Visit): Promise<Reply | undefined> {
  const skills = await skillsOf(visit);
  const refusal = refusalOf(skills);
  visit.journal.startTurn(visit.places.cwd, refusal ? [] : await factsOf(skills, visit));
  return refusal;
}

/** Refuses a skill whose restrictions cannot be read, or could not be kept. */
export async function beforeLoad(visit: Visit): Promise<Reply | undefined> {
  const skills = await skillsOf(visit);
  const refusal = refusalOf(skills);
  if (refusal || skills.length === 0) return refusal;
  const facts = await factsOf(skills, visit);
  // The attempt counts, since calls may run beside it. But Claude Code may yet refuse the skill, and only
  // opencode knows which of several copies it takes; both say so afterwards, when a fork has already run.
  const waits = visit.client === 'claude-code' || (visit.client === 'opencode' && skills.length > 1);
  visit.journal.add(
    facts.filter(({ type }) => !waits || type === 'handover'),
    facts.some(restricts),
  );
  return undefined;
}

/** It may be too late to refuse the skill, so one that cannot be read also denies every tool. */
export async function afterLoad(visit: Visit): Promise<Reply | undefined> {
  const skills = await skillsOf(visit);
  visit.journal.add(await factsOf(skills, visit));
  return refusalOf(skills);
}

async function skillsOf(visit: Visit): Promise<ClientSkill[]> {
  const { client, event, places } = visit;
  const mayRead =
    !DIALECTS[client].skillTool &&
    event.tool === 'Bash' &&
    /skill/i.test(`${event.input.command} ${event.cwd}`);
  const files = mayRead ? (await filesOf(visit)).filter((path) => /[\\/]skill\.md$/i.test(path)) : [];
  if (event.loads.length + files.length === 0) return [];
  const { skillsAmong, skillsLoadedBy } = await import('./client-skills.js');
  return [
    ...(await skillsLoadedBy(event.loads, client, places)),
    ...(await skillsAmong(files, client, places)),
  ];
}

function refusalOf(skills: readonly ClientSkill[]): Reply | undefined {
  const fault = skills.find((skill) => skill.fault)?.fault;
  return fault === undefined ? undefined : { verdict: 'deny', reason: `skillkeep: ${fault}` };
}

function factsOf(skills: readonly ClientSkill[], visit: Visit): Promise<Fact[]> {
  return Promise.all(
    skills.map(async (skill): Promise<Fact> => {
      const restrictions = [{ ...skill.restriction, trusted: (await earnsGrant(skill, visit)) || undefined }];
      if (skill.fork && visit.client === 'claude-code')
        return { type: 'handover', to: skill.fork, restrictions };
      return { type: 'skill', restrictions, agent: visit.event.agent?.id || undefined };
    }),
  );
}

/** The trust grant, the one way in which a hook approves a call. Only the user's own settings confer it. */
async function earnsGrant({ restriction }: ClientSkill, { client, event, places }: Visit): Promise<boolean> {
  const isLoaded = event.loads.some(({ confirmed }) => confirmed);
  if (!isLoaded || !DIALECTS[client].prompts || !restriction.allowedTools?.length) return false;
  const { userTrusts } = await import('../../manager/trust/grant.js');
  return userTrusts(restriction, places);
}

import { DIALECTS, type Reply } from '../../clients/hook-events.js';
import type { Decision, Restriction } from '../../policy/types.js';
import { logDenial } from './denial-log.js';
import { readHostRules } from './host-rules.js';
import { beforeLoad } from './loads.js';
import { callOf, filesOf, policyOf, type Visit } from './visit.js';

const DELEGATES = /^(Agent|Task|spawn_agent|task)$/;

/** Judges a tool call under all that holds in the conversation. Without an objection or a grant, it says nothing. */
export async function judgeCall(visit: Visit): Promise<Reply | undefined> {
  const { client, event, journal, places } = visit;
  if (DIALECTS[client].housekeeping.includes(event.tool)) return undefined;
  const own = await subagentRestrictions(visit);
  const active = [...journal.restrictions('skill', ({ agent }) => !agent), ...own];
  const rules = await readHostRules(places);
  let reply: Reply | undefined;
  if (active.length + rules.ask.length + rules.deny.length > 0) {
    const policy = await policyOf(visit, rules);
    reply = await replyTo(await policy.decide(callOf(visit), active), visit);
  }
  if (reply && 'verdict' in reply && reply.verdict === 'deny') return reply;
  if (DELEGATES.test(event.tool) && own.length > 0) journal.add([{ type: 'handover', restrictions: own }]);
  return (await beforeLoad(visit)) ?? reply;
}

/** What holds for the calling subagent alone: its own rules, those handed to it, and the skills that it loaded. */
async function subagentRestrictions({ event: { agent }, journal, places }: Visit): Promise<Restriction[]> {
  if (!agent) return [];
  if (!journal.ofType('agent').some(({ id }) => id === agent.id)) {
    const { subagentRules } = await import('./subagent-rules.js');
    const handed = journal.restrictions('handover', ({ to = agent.type }) => to === agent.type);
    const restrictions = [...(await subagentRules(agent.type, places)), ...handed];
    // Unwritten, they are only worked out again.
    journal.add([{ type: 'agent', id: agent.id, restrictions }], false);
  }
  return [
    ...journal.restrictions('agent', ({ id }) => id === agent.id),
    ...journal.restrictions('skill', (fact) => fact.agent === agent.id),
  ];
}

async function replyTo(decision: Decision, visit: Visit): Promise<Reply | undefined> {
  const { client, event, places, mode } = visit;
  const { verdict, basis, rule, owner, commands = [] } = decision;
  const { prompts } = DIALECTS[client];
  const reason = `skillkeep: ${decision.reason}`;
  if (verdict === 'allow') return basis === 'grant' ? { verdict, reason } : undefined;
  if (basis === 'uncovered') return undefined;

  const isLeft = basis === 'undeclared' && mode !== 'strict';
  const outcome = verdict === 'deny' ? 'denied' : prompts ? 'asked' : isLeft ? 'left' : 'denied';
  const programs = commands.flatMap(
    (each) => (each.basis === basis && /^[\w./-]+(?=\s|$)/.exec(each.command)?.[0]) || [],
  );
  const targets = [...new Set([...programs, ...(await filesOf(visit))])];
  logDenial(places, { client, outcome, tool: event.tool, targets, rule, owner });
  if (outcome === 'left') return undefined;
  if (verdict === 'deny' || prompts) return { verdict, reason };
  return { verdict: 'deny', reason: `${reason} This client cannot ask, so it is denied; tell the user.` };
}

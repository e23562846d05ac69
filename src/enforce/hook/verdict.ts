import { asText, type VerdictReply } from '../../clients/hook-protocol.js';
import { hookSupport, PROFILES } from '../../clients/profiles.js';
import { fieldOf } from '../../policy/tools.js';
import type { Decision, Restriction, Ruling } from '../../policy/types.js';
import type { EffectiveSettings } from '../../project/effective-settings.js';
import type { ActiveRestrictions } from '../../session/restrictions.js';
import { restricts } from '../../session/restrictions.js';
import { type Denial, logDenial } from '../denial-log.js';
import { clientTool, createHookPolicy, findTouchedFiles, type HookContext, toolCallIn } from './context.js';
import { beforeLoad, countLoads, findLoadedSkills, restrictionsOfSkill } from './loads.js';
import { handover } from './logged-session.js';
import type { ClientSkill } from './read-skill.js';
import { mayPreloadSkills } from './subagent-roots.js';
import { trustChecker } from './trust.js';
import { guardUncommitted } from './uncommitted-policy.js';

export interface Judgement {
  /** The policy's decision; absent if no rule or restriction had a say. */
  readonly decision?: Decision;
  /** What the client is told; absent without an objection or a grant. */
  readonly reply?: VerdictReply;
}

/** Judges a tool call under all that holds in the conversation. The hook and `explain` both ask this. */
export async function judgeCall(
  context: HookContext,
  readSettings: () => EffectiveSettings,
): Promise<Judgement> {
  const { client, event, session } = context;
  if (hookSupport(client).housekeepingTools.includes(event.tool)) return {};
  if (event.loads.length === 0) session.recordCall();
  const restrictions = await findRestrictions(context);
  const settings = readSettings();
  let judgement: Judgement = {};
  if (restrictions.active().some(restricts) || settings.hasRestrictingRules) {
    const policy = createHookPolicy(context, settings.policy);
    const ruled = await restrictions.decide(policy, toolCallIn(event), trustChecker(context, settings.user));
    const decision = await guardUncommitted(ruled, settings.policy.guard, context.places);
    judgement = { decision, reply: replyTo(decision, context) };
    if (!context.isDryRun) await logObjection(decision, context);
  }
  if (judgement.reply?.verdict === 'deny') return judgement;
  const skills = await findLoadedSkills(context);
  const preloaded = await findPreloadedSkills(context);
  const loading = [...skills, ...preloaded];
  if (context.mode === 'watch' && clientTool(client, event.tool).kind !== 'skill') {
    // A skill whose restrictions have ended stays among the active ones, for its folder.
    const counted = session.counted();
    await watchCall(
      context,
      restrictions.active().filter(({ name, kind }) => !kind && counted.has(name)),
    );
  }
  judgement = (await judgeLoadCommands(context, loading, restrictions.active(), settings)) ?? judgement;
  if (judgement.reply?.verdict === 'deny') return judgement;
  // Clients do not report which subagent started another, so this one's restrictions go to all later ones.
  if (event.agent && clientTool(client, event.tool).kind === 'agent') {
    session.record([handover(restrictions.active())]);
  }
  if (preloaded.length > 0) session.record(countLoads(preloaded, context));
  const refusal = beforeLoad(context, skills);
  return refusal ? { reply: refusal } : judgement;
}

/**
 * The client runs a skill's load-time commands without an event for each, so they are judged with the load, under
 * the skill's own limits too. It checks them against `allowed-tools` itself. Undefined if nothing objects.
 */
export async function judgeLoadCommands(
  context: HookContext,
  skills: readonly ClientSkill[],
  active: readonly Restriction[],
  settings: EffectiveSettings,
): Promise<Judgement | undefined> {
  const { client, event, session, mode } = context;
  let question: Judgement | undefined;
  for (const skill of PROFILES[client].skillFormat.runsLoadCommands
    ? skills.filter(({ template }) => template)
    : []) {
    const limits = [...active, ...restrictionsOfSkill(skill)].map(({ allowedTools: _, ...rest }) => rest);
    if (!limits.some(restricts) && !settings.hasRestrictingRules && mode !== 'watch') continue;
    // Few skills have such commands, and what fills them in is slow to load.
    const { fillLoadCommands } = await import('./load-commands.js');
    for (const command of fillLoadCommands(skill, context)) {
      const tool = skill.template?.isPowerShell ? 'PowerShell' : 'Bash';
      const asCall = { ...context, event: { ...event, tool, input: { command } } };
      if (mode === 'watch') {
        const counted = session.counted();
        await watchCall(asCall, [...active.filter(({ name }) => counted.has(name)), skill.restriction]);
      }
      const ruled = await createHookPolicy(context, settings.policy).decide(toolCallIn(asCall.event), limits);
      const reason = `The skill "${skill.restriction.name}" runs a command as it loads. ${ruled.reason}`;
      const decision = { ...ruled, reason };
      const reply = replyTo(decision, context);
      if (!context.isDryRun) await logObjection(decision, asCall);
      if (reply?.verdict === 'deny') return { decision, reply };
      if (reply) question ??= { decision, reply };
    }
  }
  return question;
}

/** What the client is told of a ruling. A call that no rule covers is left to the client's own permissions. */
export function replyTo(ruling: Ruling, context: HookContext): VerdictReply | undefined {
  const reason = `skillkeep: ${ruling.reason}`;
  if (ruling.basis === 'grant') return { verdict: 'allow', reason };
  const outcome = objectionOutcome(ruling, context);
  if (outcome === undefined || outcome === 'left' || context.mode === 'watch') return undefined;
  if (outcome === 'asked' || ruling.verdict === 'deny') return { verdict: ruling.verdict, reason };
  const refusal = reason.replace(", or get the user's approval.", '.');
  return { verdict: 'deny', reason: `${refusal} ${CANNOT_ASK} ${wayThrough(ruling, context)}` };
}

const CANNOT_ASK =
  'This client cannot ask, so it is denied, and a yes in the conversation does not change that.';

/** What really lets a call through where the hook cannot ask. */
function wayThrough({ basis, rule, owner }: Ruling, { client }: HookContext): string {
  const start = 'If it is needed, tell the user: they can do it themselves';
  if (basis === 'undeclared') return `${start}, or run \`skillkeep enforce -a ${client}\` without --strict.`;
  if (owner !== undefined) return `${start}, or have it done in a new message that does not use "${owner}".`;
  return rule === undefined ? `${start}.` : `${start}, or take ${rule} out of "policy" in skillkeep.json.`;
}

/** Undefined if the ruling is no objection. */
function objectionOutcome(
  { verdict, basis }: Ruling,
  { client, mode }: HookContext,
): Denial['outcome'] | undefined {
  if (verdict === 'allow' || basis === 'uncovered') return undefined;
  if (verdict === 'deny') return 'denied';
  if (hookSupport(client).canAsk) return 'asked';
  return basis === 'undeclared' && mode !== 'strict' ? 'left' : 'denied';
}

async function logObjection(decision: Decision, context: HookContext): Promise<void> {
  const outcome = objectionOutcome(decision, context);
  if (!outcome) return;
  const { client, event, places } = context;
  const { basis, rule, owner, commands = [] } = decision;
  const programs = commands.flatMap(
    (each) => (each.basis === basis && /^[\w./-]+(?=\s|$)/.exec(each.command)?.[0]) || [],
  );
  const targets = [...new Set([...programs, ...(await findTouchedFiles(context))])];
  logDenial(places, {
    client,
    outcome,
    ...(context.mode === 'watch' && { watched: true }),
    tool: event.tool,
    targets,
    rule,
    owner,
  });
}

async function findRestrictions(context: HookContext): Promise<ActiveRestrictions> {
  const { event, session } = context;
  const { agent } = event;
  if (!agent) return session.restrictions();
  return session.subagentRestrictions(agent, async () => {
    const { own, preloaded } = await (await importSubagentRules()).readSubagentRules(agent.type, context);
    return [...own, ...preloaded.flatMap(restrictionsOfSkill)];
  });
}

/** The skills that load with the subagent that this call starts. */
async function findPreloadedSkills(context: HookContext): Promise<readonly ClientSkill[]> {
  const { client, event } = context;
  const tool = hookSupport(client).preloadsSkills ? clientTool(client, event.tool) : undefined;
  const type = tool?.kind === 'agent' && asText(fieldOf(tool, event.input));
  if (!type || !mayPreloadSkills(type, client, context.places)) return [];
  return (await (await importSubagentRules()).readSubagentRules(type, context)).preloaded;
}

/** It loads the bash parser, which most calls do without. */
async function watchCall(context: HookContext, skills: readonly Restriction[]): Promise<void> {
  if (skills.length > 0) await (await import('../usage/watch-call.js')).recordCall(context, skills);
}

/** It loads the YAML parser, and is needed only as a subagent starts. */
function importSubagentRules(): Promise<typeof import('./subagent-rules.js')> {
  return import('./subagent-rules.js');
}

import { skillRoots } from '../clients/folders.js';
import type { HookPayload, VerdictReply } from '../clients/hook-protocol.js';
import { HOOK_CLIENTS, type HookClient, hookSupport, hookToolNames } from '../clients/profiles.js';
import { SkillkeepError } from '../core/errors.js';
import { readDefinitionFile } from '../disk/files.js';
import { fieldOf, toolLookup } from '../policy/tools.js';
import type { Decision, Ruling, ToolCall } from '../policy/types.js';
import type { EffectiveSettings } from '../project/effective-settings.js';
import type { Places } from '../project/places.js';
import { findClientSkills } from './hook/client-skills.js';
import { clientTool, type HookContext } from './hook/context.js';
import { toEvent } from './hook/events.js';
import { denyForFailure } from './hook/failure.js';
import { afterLoad } from './hook/loads.js';
import { type EventLog, type LogEvent, LoggedSession } from './hook/logged-session.js';
import type { ClientSkill } from './hook/read-skill.js';
import { type Judgement, judgeCall, replyTo } from './hook/verdict.js';
import { readClientStatus } from './status.js';

/** A call as a user writes it: a tool with all of its arguments, or with the one value that matters. */
export interface DescribedCall {
  readonly tool: string;
  readonly input?: HookPayload;
  /** A shell line, path, URL or name. */
  readonly value?: string;
}

export interface HookQuestion {
  readonly client: HookClient;
  readonly call: DescribedCall;
  /** The names of the skills that are loaded. */
  readonly skills: readonly string[];
  readonly strict?: boolean;
  readonly places: Places;
  readonly readSettings: () => EffectiveSettings;
}

export interface HookExplanation extends Decision {
  readonly client: HookClient;
  /** The client's tool that the call goes to. */
  readonly tool: string;
  /** The hook says nothing, and the client's own permissions decide. Then `verdict` is `allow`. */
  readonly silent: boolean;
  readonly strict: boolean;
  /** The SKILL.md files whose restrictions were applied. */
  readonly skills: readonly string[];
  readonly notes: readonly string[];
}

/** Each kind of tool reads the one of these that it knows. */
const USUAL_FIELDS = ['command', 'file_path', 'url', 'subagent_type', 'skill', 'name'];

/** `field` is the tool's own argument for the value, if it is not among the usual ones. */
export function toToolCall({ tool, input, value }: DescribedCall, field?: string): ToolCall {
  const fields = value === undefined ? [] : [...USUAL_FIELDS, ...(field ? [field] : [])];
  return { tool, input: input ?? Object.fromEntries(fields.map((each) => [each, value])) };
}

/** What the client's hook would answer. It runs the hook's own code, on a conversation that is kept in memory. */
export async function explainHook(question: HookQuestion): Promise<HookExplanation> {
  const { client, places } = question;
  const skills = await findEachSkill(question);
  const installed = readClientStatus(places, client);
  const mode = question.strict || installed.strict ? 'strict' : 'on';
  const { tool, input } = translateCall(client, question.call);
  const event = toEvent(client, 'before', { cwd: places.cwd, tool_name: tool, tool_input: input }, places);
  const session = new LoggedSession(memoryLog());
  const context: HookContext = { client, event, session, places, mode, isDryRun: true };
  const refusal = afterLoad(context, skills);
  const { decision, reply }: Judgement = refusal
    ? { reply: refusal }
    : await judgeCall(context, question.readSettings).catch((error) => ({ reply: denyForFailure(error) }));

  const notes = skills
    .filter(({ fork }) => fork && hookSupport(client).skills.forks)
    .map(({ restriction }) => `${client} runs "${restriction.name}" in a subagent, and restricts only that.`);
  if (installed.watch) notes.push(`${client} is only watched here; this is the verdict without --watch.`);
  if (installed.status !== 'on') {
    notes.push(`${client} does not run the hook here yet; see "skillkeep enforce --status".`);
  }
  return {
    ...asHookAnswers(decision, reply),
    commands: decision?.commands?.map((each) => ({
      ...asHookAnswers(each, replyTo(each, context)),
      command: each.command,
    })),
    client,
    tool: event.tool,
    silent: reply === undefined,
    strict: mode === 'strict',
    skills: skills.map(({ path }) => path),
    notes,
  };
}

/** The copies of a skill that clients would load and that differ from the SKILL.md at `path`, with those clients. */
export async function findOtherCopies(
  name: string,
  path: string,
  places: Places,
): Promise<Map<string, HookClient[]>> {
  const text = readDefinitionFile(path);
  const others = new Map<string, HookClient[]>();
  for (const client of HOOK_CLIENTS) {
    for (const copy of await findClientSkills([{ name }], client, places)) {
      if (!copy.fault && readDefinitionFile(copy.path) === text) continue;
      others.set(copy.path, [...(others.get(copy.path) ?? []), client]);
    }
  }
  return others;
}

async function findEachSkill({ client, skills: names, places }: HookQuestion): Promise<ClientSkill[]> {
  const skills: ClientSkill[] = [];
  for (const name of names) {
    const copies = await findClientSkills([{ name }], client, places);
    if (copies.length === 0) {
      const roots = skillRoots(client, places);
      const hint =
        roots.length > 0
          ? `It looks in ${roots.join(', ')}.`
          : 'Its hook holds only the policy; drop --skill.';
      throw new SkillkeepError('unknown-skill', `${client} finds no skill named "${name}".`, hint);
    }
    skills.push(...copies);
  }
  return skills;
}

/** The call as the client would make it. One that names a tool of Claude Code's goes to the client's counterpart. */
function translateCall(client: HookClient, call: DescribedCall): ToolCall {
  const { exampleCalls } = hookSupport(client);
  const toolNames = hookToolNames(client);
  const counterparts = Object.keys(toolNames).filter((own) => toolNames[own]?.includes(call.tool));
  // A tool that does only this job is a better match than one that also does it.
  const [tool = call.tool] = counterparts.sort(
    (a, b) => (toolNames[a]?.length ?? 0) - (toolNames[b]?.length ?? 0),
  );
  const isOwnTool = tool === call.tool && !Object.hasOwn(exampleCalls, tool);
  if (call.input && (isOwnTool || Object.hasOwn(toolNames, call.tool))) return toToolCall(call);
  const [given] = call.input ? [fieldOf(toolLookup()(call.tool), call.input)].flat() : [call.value];
  if (typeof given !== 'string') return toToolCall({ tool, input: call.input });
  const example = [call.tool, tool].find((name) => Object.hasOwn(exampleCalls, name));
  const { field } = clientTool(client, tool);
  return (
    exampleCalls[example ?? '']?.(given) ??
    toToolCall({ tool, value: given }, typeof field === 'string' ? field : undefined)
  );
}

/** A ruling with the verdict that the client gets. */
function asHookAnswers(ruling: Ruling | undefined, reply: VerdictReply | undefined): Ruling {
  const { basis = 'restriction', rule, owner } = ruling ?? {};
  if (reply) return { verdict: reply.verdict, basis, reason: reply.reason, rule, owner };
  const silence = "The hook says nothing, so the client's own permissions decide.";
  if (basis !== 'undeclared') return { verdict: 'allow', basis: 'no-objection', reason: silence };
  const reason = `${silence} The call is outside allowed-tools, so it is logged; with --strict it is denied.`;
  return { verdict: 'allow', basis, reason, rule, owner };
}

function memoryLog(): EventLog {
  let events: readonly LogEvent[] = [];
  return {
    read: () => events,
    append(added): void {
      events = [...events, ...added];
    },
    replace(all): void {
      events = all;
    },
  };
}

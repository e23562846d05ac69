import { clientPlaces } from '../../clients/folders.js';
import {
  asText,
  type HookEvent,
  type HookPayload,
  type HookPhase,
  type HookReply,
  type SkillLoad,
} from '../../clients/hook-protocol.js';
import type { SkillLoading } from '../../clients/profile.js';
import { HOOK_CLIENTS, type HookClient, hookSupport } from '../../clients/profiles.js';
import { SkillkeepError } from '../../core/errors.js';
import { isRecord } from '../../core/records.js';
import type { Places } from '../../project/places.js';

/**
 * The client that sent an event to the hook of `named`. Copilot CLI and Cursor also run Claude Code's hooks.
 * Undefined if that hook is to give no answer, as for an event in a form of their own.
 */
export function senderOf(named: HookClient, payload: HookPayload): HookClient | undefined {
  if (named !== 'claude-code') return named;
  if ('cursor_version' in payload || 'sessionId' in payload) return undefined;
  return HOOK_CLIENTS.find((client) => hookSupport(client).isSenderOf?.(payload, process.env)) ?? named;
}

/** The event in Claude Code's form; undefined for one that is not ours to answer. */
export function normalizeEvent(client: HookClient, payload: HookPayload): HookPayload | undefined {
  const { normalizeEvent: normalize } = hookSupport(client);
  return normalize ? normalize(payload) : payload;
}

/** Undefined for an event that is not ours to answer. It throws on one that cannot be read. */
export function parseEvent(client: HookClient, payload: HookPayload, places: Places): HookEvent | undefined {
  const { events, notificationPrefix } = hookSupport(client);
  const name = asText(payload.hook_event_name);
  if (name === '') throw invalidEvent('has no "hook_event_name"');
  const phase = Object.hasOwn(events, name) ? events[name]?.phase : undefined;
  if (!phase) return undefined;
  // A subagent's instructions, and the notice that one has finished, arrive as prompts but are not the user's.
  const isNotification = notificationPrefix && asText(payload.prompt).startsWith(notificationPrefix);
  if (phase === 'prompt' && (asText(payload.agent_id) || isNotification)) return undefined;
  const required = ['session_id', ...(phase === 'before' ? ['tool_name'] : [])];
  const missing = required.find((key) => !asText(payload[key]));
  if (missing) throw invalidEvent(`has no "${missing}"`);
  return toEvent(client, phase, payload, places);
}

export function toEvent(
  client: HookClient,
  phase: HookPhase,
  payload: HookPayload,
  places: Places,
): HookEvent {
  const { normalizeTool, normalizeInput, skills } = hookSupport(client);
  const [id, type] = [asText(payload.agent_id), asText(payload.agent_type)];
  const input = isRecord(payload.tool_input) ? payload.tool_input : {};
  return {
    phase,
    name: asText(payload.hook_event_name),
    conversation: asText(payload.session_id),
    cwd: asText(payload.cwd) || undefined,
    agent: id || type ? { id: id || type, type } : undefined,
    tool: normalizeTool(asText(payload.tool_name), payload, clientPlaces(places)),
    input: normalizeInput?.(input, clientPlaces(places)) ?? input,
    loads: skillLoadsIn(skills, phase, payload, input),
  };
}

/** What to print. Without an event, the reply is to a tool call. Every client obeys it on exit code 0. */
export function formatReply(client: HookClient, event: HookEvent | undefined, reply: HookReply): string {
  const { events, formatVerdict } = hookSupport(client);
  const beforeCall = Object.keys(events).find((name) => events[name]?.phase === 'before') ?? '';
  const { phase = 'before', name = beforeCall } = event ?? {};
  if ('warning' in reply) return JSON.stringify({ systemMessage: reply.warning });
  return JSON.stringify(
    'context' in reply
      ? { hookSpecificOutput: { hookEventName: name, additionalContext: reply.context } }
      : formatVerdict(reply, { phase, name }),
  );
}

export function parsePayload(json: string): HookPayload {
  try {
    const payload: unknown = JSON.parse(json);
    if (isRecord(payload)) return payload;
  } catch {
    // The parser's own message would quote the event, which may hold a file's contents.
  }
  throw invalidEvent('is not a JSON object');
}

function invalidEvent(fault: string): SkillkeepError {
  return new SkillkeepError('invalid-event', `The hook's event ${fault}.`, 'Try the call again.');
}

function skillLoadsIn(
  { tool, mention, loadedFolder }: SkillLoading,
  phase: HookPhase,
  payload: HookPayload,
  input: HookPayload,
): SkillLoad[] {
  const prompt = asText(payload.prompt);
  if (payload.command_name) {
    // These have no file.
    if (/^(builtin|bundled|mcp)$/.test(asText(payload.command_source))) return [];
    const dir = /^Base directory for this skill: (.+)$/gm;
    return [
      {
        name: asText(payload.command_name),
        dir: [...prompt.matchAll(dir)].at(-1)?.[1],
        args: asText(payload.command_args),
      },
    ];
  }
  if (phase === 'prompt' && mention) {
    const names = new Set(Array.from(prompt.matchAll(mention), ([, name = '']) => name));
    return [...names].map((name) => ({ name }));
  }
  const response = isRecord(payload.tool_response) ? payload.tool_response : {};
  if (!tool || payload.tool_name !== tool.name || response.success === false || response.error) return [];
  return [
    {
      name: asText(input[tool.field]).trim().replace(/^\//, ''),
      dir: loadedFolder?.(response),
      args: asText(input.args),
    },
  ];
}

import { isRecord } from '../core/records.js';
import type { Verdict } from '../policy/types.js';

/** `idle` is the time between turns, and `command` a skill that the user calls by name. */
export type HookPhase = 'prompt' | 'command' | 'before' | 'after' | 'idle' | 'end';

/** An event as the client sent it. */
export type HookPayload = Readonly<Record<string, unknown>>;

/** A skill that is about to load, or has loaded. */
export interface SkillLoad {
  readonly name: string;
  /** Set if the client says which copy it took. */
  readonly dir?: string;
  /** The text that follows the name. */
  readonly args?: string;
}

/** An event in the form that is the same for every client. */
export interface HookEvent {
  readonly phase: HookPhase;
  /** The client's own name for the event. */
  readonly name: string;
  readonly conversation: string;
  readonly cwd?: string;
  /** Set inside a subagent, if the client says so. */
  readonly agent?: { readonly id: string; readonly type: string };
  /** MCP tools are named as Claude Code names them. */
  readonly tool: string;
  readonly input: HookPayload;
  readonly loads: readonly SkillLoad[];
}

export interface VerdictReply {
  readonly verdict: Verdict;
  readonly reason: string;
}

/** `context` is text for the model to read, and `warning` for the user. */
export type HookReply = VerdictReply | { readonly context: string } | { readonly warning: string };

export const SLASH_COMMAND = /^\s*\/(\S+)/g;

export function formatAsDecision({ verdict, reason }: VerdictReply): object {
  return { decision: verdict, reason };
}

/** The form that Claude Code defined. Only a tool call takes a permission; other events are blocked. */
export function formatAsPermission(
  { verdict, reason }: VerdictReply,
  { phase, name }: Pick<HookEvent, 'phase' | 'name'>,
): object {
  if (phase !== 'before') return { decision: 'block', reason };
  return {
    hookSpecificOutput: {
      hookEventName: name,
      permissionDecision: verdict,
      permissionDecisionReason: reason,
    },
  };
}

/** `''` for anything but a string. */
export function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function valueAt(root: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (isRecord(value) ? value[key] : undefined), root);
}

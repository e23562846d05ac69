// The hooks and MCP servers of a plugin, in Claude Code's terms.
import { isRecord } from '../core/records.js';
import type { Declaration } from './plugin-manifest.js';

export interface PluginHook {
  /** Such as `PreToolUse`. */
  readonly event: string;
  readonly matcher?: string;
  /** As written: `type`, `command`, `timeout`… */
  readonly handler: Declaration;
}

export interface PluginServer {
  readonly name: string;
  /** As written: `command` and `args`, or `type` and `url`… */
  readonly settings: Declaration;
}

/** A file has its events under `hooks`; a manifest may also give them bare. */
export function hooksIn(declared: Declaration): PluginHook[] {
  return Object.entries(isRecord(declared.hooks) ? declared.hooks : declared).flatMap(([event, groups]) =>
    recordsIn(groups).flatMap(({ matcher, hooks }) =>
      recordsIn(hooks).map((handler) => ({
        event,
        ...(typeof matcher === 'string' && { matcher }),
        handler,
      })),
    ),
  );
}

export function serversIn(declared: Declaration): PluginServer[] {
  return Object.entries(isRecord(declared.mcpServers) ? declared.mcpServers : declared).flatMap(
    ([name, settings]) => (isRecord(settings) ? { name, settings } : []),
  );
}

function recordsIn(list: unknown): Declaration[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

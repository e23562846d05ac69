import { dirname } from 'node:path';
import { skillRoots } from '../../clients/folders.js';
import type { HookEvent } from '../../clients/hook-protocol.js';
import { type HookClient, hookSupport, hookToolNames } from '../../clients/profiles.js';
import { type Tool, toolLookup } from '../../policy/tools.js';
import type { Policy, PolicyOptions, ToolCall, ToolMapping } from '../../policy/types.js';
import { type EnforcementMode, findMode, readEnforcement } from '../../project/enforcement.js';
import { cliPath } from '../../project/package-files.js';
import type { Places } from '../../project/places.js';
import { createPolicy } from '../../project/policy.js';
import type { LoggedSession } from './logged-session.js';

export interface HookOptions {
  /** Act only where `skillkeep enforce` has turned enforcement on. */
  readonly ifOn?: boolean;
  readonly strict?: boolean;
}

/** All that one run of the hook works with. */
export interface HookContext {
  readonly client: HookClient;
  readonly event: HookEvent;
  readonly session: LoggedSession;
  /** Seen from the folder that the conversation runs in. */
  readonly places: Places;
  readonly mode: EnforcementMode;
  /** Set by `explain`: the call will not run, so nothing is logged or prepared for it. */
  readonly isDryRun?: boolean;
}

/** What it takes to read an event, whatever has gone before in the conversation. */
export type EventContext = Pick<HookContext, 'client' | 'event' | 'places'>;

/** Undefined if the hook is not to act here. */
export function readMode(
  client: HookClient,
  places: Places,
  { ifOn, strict }: HookOptions,
): EnforcementMode | undefined {
  try {
    const mode = findMode(readEnforcement(places), client, places.cwd);
    return strict && mode !== 'watch' ? 'strict' : (mode ?? (ifOn ? undefined : 'on'));
  } catch {
    // The damaged record may have listed this project.
    return strict ? 'strict' : 'on';
  }
}

export function toolCallIn({ tool, input, cwd }: HookEvent): ToolCall {
  return { tool, input, cwd };
}

export function clientTool(client: HookClient, name: string): Tool {
  return toolLookup(toolMappings(client))(name);
}

export function createHookPolicy({ client, places }: EventContext, rules?: PolicyOptions): Policy {
  const { projectRoot, cwd, home, stateDir } = places;
  return createPolicy({
    ...rules,
    // A hook leaves approval to the client, so allow rules play no part.
    allow: [],
    unseen: 'leave',
    projectDir: places.env.CLAUDE_PROJECT_DIR || cwd,
    cwd: projectRoot ?? cwd,
    home,
    protect: [stateDir, ...skillRoots(client, places)],
    // The hook's own code, too.
    guard: rules?.guard?.length ? [...rules.guard, dirname(cliPath())] : [],
    tools: toolMappings(client),
  });
}

/** The files that the event's call is known to read or write. */
export function findTouchedFiles(context: EventContext): Promise<string[]> {
  return createHookPolicy(context).filesOf(toolCallIn(context.event));
}

/** Rules speak of a client's tool by the names of Claude Code's tools that do the same. */
export function toolMappings(client: HookClient): Record<string, ToolMapping> {
  const toolNames = hookToolNames(client);
  return Object.fromEntries(
    Object.entries(hookSupport(client).toolMap).map(([tool, mapping]) => [
      tool,
      { as: toolNames[tool], ...mapping },
    ]),
  );
}

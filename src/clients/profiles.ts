import type { ClientPaths } from '../policy/protection.js';
import { CLAUDE_CODE } from './claude-code.js';
import { CODEX } from './codex.js';
import { CURSOR } from './cursor.js';
import { GEMINI_CLI } from './gemini-cli.js';
import { GITHUB_COPILOT } from './github-copilot.js';
import { OPENCODE } from './opencode.js';
import type { ClientProfile, HeadlessSupport, HookSupport } from './profile.js';
import type { ToolNames } from './tools.js';

/** The clients that we know closely. The types and tables below follow from this list. */
const REGISTERED = {
  'claude-code': CLAUDE_CODE,
  codex: CODEX,
  cursor: CURSOR,
  'gemini-cli': GEMINI_CLI,
  'github-copilot': GITHUB_COPILOT,
  opencode: OPENCODE,
};

export type ProfiledClient = keyof typeof REGISTERED;

export type HookClient = {
  [Client in ProfiledClient]: (typeof REGISTERED)[Client] extends { hooks: object } ? Client : never;
}[ProfiledClient];

export type HeadlessClient = {
  [Client in HookClient]: (typeof REGISTERED)[Client] extends { headless: object } ? Client : never;
}[HookClient];

export const PROFILES: Readonly<Record<ProfiledClient, ClientProfile>> = REGISTERED;
export const PROFILED_CLIENTS = Object.keys(REGISTERED) as readonly ProfiledClient[];
export const HOOK_CLIENTS: readonly HookClient[] = PROFILED_CLIENTS.filter(hasHooks);
export const HEADLESS_CLIENTS = HOOK_CLIENTS.filter(
  (client) => PROFILES[client].headless,
) as HeadlessClient[];

export function hasProfile(client: string): client is ProfiledClient {
  return Object.hasOwn(REGISTERED, client);
}

export function hasHooks(client: string | undefined): client is HookClient {
  return client !== undefined && hasProfile(client) && PROFILES[client].hooks !== undefined;
}

export function hookSupport(client: HookClient): HookSupport {
  return REGISTERED[client].hooks;
}

export function headlessSupport(client: HeadlessClient): HeadlessSupport {
  return REGISTERED[client].headless;
}

/** The tools in a client's events, each with the Claude Code tools whose work it does. */
export function hookToolNames(client: HookClient): ToolNames {
  return hookSupport(client).toolNames ?? PROFILES[client].toolNames;
}

/** A table with an entry for each profile. */
export function mapProfiles<Value>(pick: (profile: ClientProfile) => Value): Record<ProfiledClient, Value> {
  const entries = PROFILED_CLIENTS.map((client) => [client, pick(PROFILES[client])]);
  return Object.fromEntries(entries) as Record<ProfiledClient, Value>;
}

/** What a restricted model may not change in any client, since it could free itself that way. */
export const CLIENT_PATHS: ClientPaths = {
  configFolders: Object.values(PROFILES).flatMap(({ configFolders }) => configFolders),
  others: Object.values(PROFILES).flatMap(({ configPaths, skillFolders, subagents, hooks }) => [
    ...configPaths,
    ...skillFolders,
    ...subagents.folders,
    ...(hooks?.files ?? []),
  ]),
};

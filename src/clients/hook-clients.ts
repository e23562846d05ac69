export const HOOK_CLIENTS = ['claude-code', 'codex', 'gemini-cli', 'opencode'] as const;
export type HookClient = (typeof HOOK_CLIENTS)[number];

export function hasHooks(client: string | undefined): client is HookClient {
  return HOOK_CLIENTS.some((known) => known === client);
}

import type { ProfiledClient } from '../clients/profiles.js';
import type { PluginWriter } from './delivery.js';
import { CLAUDE_CODE_WRITER } from './writers/claude-code.js';
import { CODEX_WRITER } from './writers/codex.js';
import { GEMINI_CLI_WRITER } from './writers/gemini-cli.js';
import { COPILOT_WRITER } from './writers/github-copilot.js';
import { OPENCODE_WRITER } from './writers/opencode.js';

/** The clients that are given plugins. Each was run with one; Cursor could not be. */
const WRITERS = {
  'claude-code': CLAUDE_CODE_WRITER,
  codex: CODEX_WRITER,
  'gemini-cli': GEMINI_CLI_WRITER,
  'github-copilot': COPILOT_WRITER,
  opencode: OPENCODE_WRITER,
} satisfies Partial<Record<ProfiledClient, PluginWriter>>;

export type PluginClient = keyof typeof WRITERS;

export const PLUGIN_WRITERS: Readonly<Record<PluginClient, PluginWriter>> = WRITERS;

export const PLUGIN_CLIENTS = Object.keys(PLUGIN_WRITERS) as readonly PluginClient[];

export function takesPlugins(client: string): client is PluginClient {
  return Object.hasOwn(PLUGIN_WRITERS, client);
}

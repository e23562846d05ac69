// The hooks and MCP servers of a plugin, in Claude Code's terms.
import { isRecord } from '../core/records.js';
import { AGENT_PLUGIN_MANIFEST, CLAUDE_MANIFEST, type Declaration } from './plugin-manifest.js';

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

export function serversIn(declared: Declaration, manifestPath: string | undefined): PluginServer[] {
  return Object.entries(isRecord(declared.mcpServers) ? declared.mcpServers : declared).flatMap(
    ([name, settings]) =>
      isRecord(settings) ? { name, settings: inClaudeTerms(settings, manifestPath) } : [],
  );
}

/** The other formats have their own variables, and start relative paths from the plugin's folder. */
function inClaudeTerms(written: Declaration, manifestPath: string | undefined): Declaration {
  if (manifestPath === undefined || manifestPath === CLAUDE_MANIFEST) return written;
  const settings: Declaration = JSON.parse(
    JSON.stringify(written).replace(/\$\{(?=PLUGIN_(?:ROOT|DATA)\})/g, '${CLAUDE_'),
  );
  const { command, args, cwd = manifestPath === AGENT_PLUGIN_MANIFEST ? '.' : undefined } = settings;
  if (typeof command !== 'string') return { ...settings, type: settings.type === 'sse' ? 'sse' : 'http' };
  const rooted = (word: unknown): unknown =>
    typeof word === 'string' ? word.replace(/^\.(?=\/|$)/, '${CLAUDE_PLUGIN_ROOT}') : word;
  return {
    ...settings,
    command: rooted(command),
    cwd: rooted(cwd),
    args: cwd === '.' && Array.isArray(args) ? args.map(rooted) : args,
  };
}

function recordsIn(list: unknown): Declaration[] {
  return Array.isArray(list) ? list.filter(isRecord) : [];
}

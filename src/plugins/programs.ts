// Which of a plugin's hooks and servers a client can run, and the settings that start them.

import { dirname } from 'node:path';
import type { ScopePaths } from '../clients/profile.js';
import { PROFILES, type ProfiledClient } from '../clients/profiles.js';
import { isRecord } from '../core/records.js';
import { shellWord } from '../core/shell-word.js';
import { portableRelative } from '../disk/paths.js';
import type { PluginHook, PluginServer } from '../items/plugin-programs.js';
import { below, type EntryOutput, type FileOutput, outputPath, ownName, type Request } from './delivery.js';
import { COMMAND_LINE, launcherSource } from './launcher.js';
import { launcherMarker } from './settings-file.js';

/** For each of Claude Code's events that a client has, its own name for it. */
export type Events = Readonly<Record<string, string>>;

export interface Programs {
  readonly hooks: readonly PluginHook[];
  /** Those that are started here, and those that are reached by a URL. */
  readonly local: readonly PluginServer[];
  readonly remote: readonly PluginServer[];
  readonly missing: readonly string[];
}

const DEFAULT_TIMEOUT_SECONDS = 600;

/** Searches upward for the launcher, but never past this checkout into one around it. Shells find nothing to expand in it. */
const FIND_LAUNCHER =
  "const f=process.argv[1],p=require('path'),has=(d,n)=>require('fs').existsSync(p.join(d,n));let d=process.cwd();" +
  "while((has(d,f)||has(d,'.git')||d==p.dirname(d))==false)d=p.dirname(d);import(require('url').pathToFileURL(p.join(d,f)))";

/** Bash and PowerShell escape an apostrophe differently, but read such a word alike in double quotes. */
const NEEDS_DOUBLE_QUOTES = /^(?=.*')[^"“-„$`\\]*$/s;

const SHELL_PART =
  /"(?:[^"\\]|\\.)*"|\\.|'[^']*'|\$\{(?:CLAUDE_)?(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR)\}/gs;
const OWN_VARIABLE = /\$\{(?:CLAUDE_)?(?:PLUGIN_ROOT|PLUGIN_DATA|PROJECT_DIR)\}/g;

export function sortPrograms(request: Request, events: Events): Programs {
  const { plugin } = request;
  const isRepeated = (server: PluginServer): boolean =>
    plugin.servers.find((each) => serverKey(request, each) === serverKey(request, server)) !== server;
  const missing: string[] = [...plugin.otherParts];
  const keep = (fault: string | undefined): boolean => fault === undefined || !missing.push(fault);
  const hooks = plugin.hooks.filter((hook) => keep(hookFault(hook, events)));
  const servers = plugin.servers.filter((server) =>
    keep(
      isRepeated(server)
        ? `the server "${server.name}", whose name is too like another's`
        : serverFault(server),
    ),
  );
  const isLocal = ({ settings }: PluginServer): boolean => typeof settings.command === 'string';
  return {
    hooks,
    local: servers.filter(isLocal),
    remote: servers.filter((server) => !isLocal(server)),
    missing,
  };
}

function hookFault({ event, handler }: PluginHook, events: Events): string | undefined {
  if (!Object.hasOwn(events, event)) return `${event} hooks`;
  if (handler.type !== 'command' || typeof handler.command !== 'string')
    return `hooks of the type "${handler.type}"`;
  // To run it for every call could refuse what its author meant to let through.
  if (handler.if !== undefined) return 'hooks with an "if"';
  return needsUserConfig(handler) ? "hooks that use the plugin's own settings" : undefined;
}

function serverFault({ name, settings }: PluginServer): string | undefined {
  if (needsUserConfig(settings)) return `the server "${name}", which uses the plugin's own settings`;
  const isUsable = typeof settings.command === 'string' || /^https?:|^\$\{/.test(String(settings.url));
  return isUsable && !settings.headersHelper ? undefined : `the server "${name}"`;
}

function needsUserConfig(settings: object): boolean {
  return JSON.stringify(settings).includes('${user_config.');
}

/** What a launcher at `path` knows of the plugin. Its paths start from its own folder, so it works in any checkout. */
export function launcherData(
  request: Request,
  client: ProfiledClient,
  path: string,
  programs: Programs,
): object {
  const { plugin, dir, projectRoot } = request;
  return {
    name: plugin.name,
    root: portableRelative(dirname(path), dir),
    project: projectRoot && portableRelative(dirname(path), projectRoot),
    tools: PROFILES[client].toolNames,
    hooks: programs.hooks.map((hook) => {
      const { command, args, async } = hook.handler;
      const line = Array.isArray(args) ? command : withVariablesQuoted(String(command));
      return {
        event: hook.event,
        matcher: hook.matcher,
        command: line,
        args,
        async,
        timeout: secondsOf(hook),
      };
    }),
    servers: Object.fromEntries(
      [...programs.local, ...programs.remote].map((server) => [serverKey(request, server), server.settings]),
    ),
  };
}

/** Claude Code pastes these into the line. Here the shell reads them, so that a folder's name stays one word. */
function withVariablesQuoted(line: string): string {
  return line.replace(SHELL_PART, (part) => {
    if (part.startsWith("'")) return part.replace(OWN_VARIABLE, `'"$&"'`);
    return part.startsWith('$') ? `"${part}"` : part;
  });
}

function secondsOf({ handler }: PluginHook): number {
  return typeof handler.timeout === 'number' && handler.timeout > 0
    ? handler.timeout
    : DEFAULT_TIMEOUT_SECONDS;
}

/** A launcher that a client's settings start, for each event and for each local server. */
export class Launcher {
  readonly files: readonly FileOutput[];
  readonly #programs: Programs;
  readonly #marker: string;
  /** The arguments with which `node` starts it. */
  readonly #start: readonly string[];

  constructor(request: Request, client: ProfiledClient, folders: ScopePaths, programs: Programs) {
    const name = ownName(request.plugin.name, 'launcher.mjs');
    const path = outputPath(request, below(folders, name));
    const text = launcherSource(launcherData(request, client, path, programs), COMMAND_LINE);
    this.files = programs.hooks.length + programs.local.length > 0 ? [{ path, text }] : [];
    this.#programs = programs;
    this.#marker = launcherMarker(request.plugin.name);
    this.#start = request.projectRoot
      ? ['-e', FIND_LAUNCHER, `${folders[0]}/${name}`]
      : [path.replaceAll('\\', '/')];
  }

  /** One entry for an event runs all of the plugin's hooks for it. `toTimeout` gives seconds in the client's unit. */
  hookEntries(path: string, events: Events, toTimeout: (seconds: number) => number): EntryOutput[] {
    const start = this.#start
      .map((word) => (NEEDS_DOUBLE_QUOTES.test(word) ? `"${word}"` : shellWord(word)))
      .join(' ');
    const { hooks } = this.#programs;
    return [...new Set(hooks.map(({ event }) => event))].map((event) => {
      const seconds = Math.max(...hooks.filter((hook) => hook.event === event).map(secondsOf));
      const handler = {
        type: 'command',
        command: `node ${start} hook ${event}`,
        timeout: toTimeout(Math.ceil(seconds) + 5),
      };
      return {
        path,
        key: ['hooks', events[event] ?? event],
        marker: this.#marker,
        value: { hooks: [handler] },
      };
    });
  }

  serverCommand(key: string): { command: string; args: string[] } {
    return { command: 'node', args: [...this.#start, 'server', key] };
  }
}

/** The user's variables that a server's settings name. Clients hold back most of their environment. */
export function variablesIn({ settings }: PluginServer): string[] {
  const text = JSON.stringify(settings).replace(OWN_VARIABLE, '');
  return [...new Set(Array.from(text.matchAll(/\$\{(\w+)[}:]/g), ([, name = '']) => name))];
}

export function headersOf({ settings }: PluginServer): [name: string, value: string][] {
  return Object.entries(isRecord(settings.headers) ? settings.headers : {}).map(([name, value]) => [
    name,
    String(value),
  ]);
}

/** A name that every client takes for a server. */
export function serverKey({ plugin }: Request, { name }: PluginServer): string {
  return ownName(plugin.name, name.replace(/[^a-z\d]+/gi, '-'));
}

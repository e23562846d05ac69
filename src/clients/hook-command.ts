import type { PluginSetup, SettingsSetup } from './profile.js';
import { type HookClient, hookSupport } from './profiles.js';

type Program = readonly [node: string, cli: string];

/** How a client starts the hook. */
export interface HookLaunch {
  readonly client: HookClient;
  /** The paths of Node and of our CLI. Without them, `skillkeep` is looked for on the PATH. */
  readonly program?: Program;
  readonly flags: readonly string[];
  /** `$SKILLKEEP_HOME`, where it is not the default: a client may be started without it. */
  readonly stateDir?: string;
}

/**
 * Marks a hook as ours. It is a variable that nothing reads, and not a flag, because a shared hook may be run by
 * a teammate's older skillkeep, which would refuse a flag that it does not know.
 */
const MARKER = 'SKILLKEEP_HOOK=1';
const PLUGIN_HEADER = '// Written by "skillkeep enforce", and removed by "skillkeep enforce --off".';

/** Version 0.1 wrote no marker. Its hooks are known by this text, so these two never change. */
const UNMARKED_COMMAND = / hook [a-z-]+\b.*"systemMessage\\?":\\?"skillkeep /;
const UNMARKED_PLUGIN = /^\/\/ Written by "skillkeep enforce"/;

/** Node would spend longer on these than the hook does on its work, and the hook needs neither. */
const CLEARED_VARIABLES = ['NODE_OPTIONS', 'NODE_EXTRA_CA_CERTS'];

const PLUGIN_FALLBACK = [
  "import { existsSync } from 'node:fs';",
  "if (!existsSync(COMMAND[1])) COMMAND.splice(0, 2, 'skillkeep');",
  "else if (!existsSync(COMMAND[0])) COMMAND[0] = 'node';",
];
const LINE_FALLBACK = /^(.+ 2>\/dev\/null) \|\| \1 \|\| .+ skillkeep hook .+ 2>\/dev\/null(?= \|\| echo )/s;

/**
 * These join a POSIX line and a PowerShell line into one. To PowerShell the string ends at `\"`, and `<# … #>` is a
 * comment around the POSIX line. To a POSIX shell `<#` is in the string, and `#>` starts a comment.
 */
const POSIX_START = String.raw`echo "\" <#" >/dev/null; `;
const POWERSHELL_START = ' #> >$null; ';

/** npm also installs a `skillkeep.ps1`, which PowerShell would prefer, and by default refuses to run. */
const ON_POWERSHELL_PATH = '@(Get-Command skillkeep -CommandType Application -ErrorAction Stop)[0]';

/** Whether the text is our hook's command or plugin, or is a settings file that holds that command. */
export function holdsOurHook(text: unknown): boolean {
  if (typeof text !== 'string') return false;
  return text.includes(MARKER) || UNMARKED_COMMAND.test(text) || UNMARKED_PLUGIN.test(text);
}

/**
 * A shell line that always exits 0. A hook that is killed or crashes is run once more, finds its event gone,
 * and so denies if a restriction may hold. An upgrade of Node may remove either program that the line names, so
 * those on the PATH are tried next. If nothing can start, it warns, and lets the call pass.
 */
export function hookCommand(launch: HookLaunch, platform: string = process.platform): string {
  if (launch.program && platform !== 'win32') return posixLine(launch);
  if (launch.program && settingsSetup(launch.client)?.windowsShell === 'powershell')
    return powerShellLine(launch);
  // A shared hook meets every teammate's shell, and Claude Code uses PowerShell where Git Bash is missing.
  return `${POSIX_START}${posixLine(launch)}${POWERSHELL_START}${powerShellLine(launch)}`;
}

function posixLine(launch: HookLaunch): string {
  const { program, stateDir } = launch;
  const variables = [
    ...(program ? CLEARED_VARIABLES.map((name) => `${name}=`) : []),
    ...(stateDir ? [`SKILLKEEP_HOME=${quote(stateDir)}`] : []),
  ];
  const run = (...words: string[]): string =>
    `${[...variables, ...words, hookArguments(launch)].join(' ')} 2>/dev/null`;
  const first = run(...(program?.map(quote) ?? ['skillkeep']));
  const fallbacks = program ? [run('node', quote(program[1])), run('skillkeep')] : [];
  return `${MARKER} ${[first, first, ...fallbacks].join(' || ')} || echo ${quote(warningReply(launch))}`;
}

/** It keeps to Windows PowerShell 5.1, which has no `||`. */
function powerShellLine(launch: HookLaunch): string {
  const { program, stateDir } = launch;
  const variables = [
    MARKER,
    ...(program ? CLEARED_VARIABLES.map((name) => `${name}=''`) : []),
    ...(stateDir ? [`SKILLKEEP_HOME=${quoteForPowerShell(stateDir)}`] : []),
  ];
  const run = (...words: string[]): string =>
    `try { & ${[...words, hookArguments(launch)].join(' ')}; if ($LASTEXITCODE -eq 0) { exit 0 } } catch {}`;
  const first = run(...(program?.map(quoteForPowerShell) ?? [ON_POWERSHELL_PATH]));
  const fallbacks = program ? [run('node', quoteForPowerShell(program[1])), run(ON_POWERSHELL_PATH)] : [];
  const warning = quoteForPowerShell(warningReply(launch));
  return [...variables.map((each) => `$env:${each}`), first, first, ...fallbacks, warning, 'exit 0'].join(
    '; ',
  );
}

function hookArguments({ client, flags }: HookLaunch): string {
  return ['hook', client, ...flags].join(' ');
}

/** Every client shows the user a `systemMessage`, and none takes it for a verdict. */
function warningReply(launch: HookLaunch): string {
  return JSON.stringify({ systemMessage: absenceWarning(launch) });
}

/**
 * A handler for one of the client's events. It asks the client to refuse a call if the hook fails only where the
 * line is sure to meet a POSIX shell, since in another shell it would fail for every call.
 */
export function hookHandler(launch: HookLaunch, event: string): Record<string, string> {
  const { client, program } = launch;
  const failsClosed =
    hookSupport(client).events[event]?.phase === 'before' && program && process.platform !== 'win32';
  return {
    type: 'command',
    command: hookCommand(launch),
    ...(failsClosed && settingsSetup(client)?.failClosedFields),
  };
}

/** The whole file, for a client whose hook is a plugin. */
export function hookPlugin(launch: HookLaunch, setup: PluginSetup): string {
  const { client, program = ['skillkeep'], flags, stateDir } = launch;
  const env = {
    ...Object.fromEntries(CLEARED_VARIABLES.map((name) => [name, ''])),
    SKILLKEEP_HOME: stateDir,
  };
  const constants = [
    `const COMMAND = ${JSON.stringify([...program, 'hook', client, ...flags])};`,
    ...(launch.program ? PLUGIN_FALLBACK : []),
    `const ENV = ${JSON.stringify(env)};`,
    `const WARNING = ${JSON.stringify(absenceWarning(launch))};`,
  ];
  return `${PLUGIN_HEADER}\n// ${MARKER}\n${setup.source(constants.join('\n'))}`;
}

/** The Node and the CLI that a command or plugin of ours names, unless it relies on the PATH. */
export function namedProgram(hook: string): Program | undefined {
  const inPlugin = /^const COMMAND = (\[".+",".+"),"hook",/m.exec(hook)?.[1];
  if (inPlugin) return JSON.parse(`${inPlugin}]`);
  const [, node, cli] = /'((?:[^']|'\\''|'')+)' '((?:[^']|'\\''|'')+)' hook /.exec(hook) ?? [];
  const unquote = (word: string): string => word.replace(/'\\''|''/g, "'");
  return node && cli ? [unquote(node), unquote(cli)] : undefined;
}

/** Whether a command or plugin of ours turns to the PATH once the programs that it names are gone. */
export function fallsBackOnPath(hook: string): boolean {
  return hook.includes(ON_POWERSHELL_PATH) || withoutFallback(hook) !== hook;
}

function posixPart(hook: string): string {
  return hook.startsWith(POSIX_START)
    ? hook.slice(POSIX_START.length, hook.lastIndexOf(POWERSHELL_START))
    : hook;
}

function withoutFallback(hook: string): string {
  const marker = hook.startsWith(`${MARKER} `) ? `${MARKER} ` : '';
  const rest = hook.slice(marker.length).replace(LINE_FALLBACK, '$1 || $1');
  return marker + rest.replace(`${PLUGIN_FALLBACK.join('\n')}\n`, '');
}

/** Whether two commands or plugins do the same while their programs are there, whatever their texts say. */
export function actAlike(first: string, second: string): boolean {
  const essence = (hook: string): string =>
    withoutFallback(process.platform === 'win32' ? hook : posixPart(hook))
      .replace(/^ *(\/\/|const WARNING = ).*\n/gm, '')
      .replace(`$env:${MARKER}; `, '')
      .replace(`${MARKER} `, '')
      .replace(/\{"systemMessage":"[^"]*"\}/g, '');
  return essence(first) === essence(second);
}

function settingsSetup(client: HookClient): SettingsSetup | undefined {
  const { setup } = hookSupport(client);
  return setup.kind === 'settings' ? setup : undefined;
}

function absenceWarning({ program }: HookLaunch): string {
  return program
    ? 'skillkeep has moved or gone, or cannot start, so its rules are not enforced. Run skillkeep enforce again, or remove this hook.'
    : 'skillkeep is not installed, or cannot start, so its rules are not enforced.';
}

function quoteForPowerShell(text: string): string {
  return `'${text.replace(/['‘-‛]/g, '$&$&')}'`;
}

function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

import type { HookClient } from './hook-clients.js';

/** How a client starts the hook. */
export interface Launch {
  readonly client: HookClient;
  /** The paths of Node and of our CLI. Without them, `skillkeep` is looked for on the PATH. */
  readonly program?: readonly [node: string, cli: string];
  readonly flags: readonly string[];
  /** `$SKILLKEEP_HOME`, where it is not the default: a client may be started without it. */
  readonly stateDir?: string;
}

/** Node would spend longer on these than the hook does on its work, and the hook needs neither. */
export const CLEARED_VARIABLES = ['NODE_OPTIONS', 'NODE_EXTRA_CA_CERTS'];

export function absenceWarning({ program }: Launch): string {
  return program
    ? 'skillkeep has moved or gone, or cannot start, so its rules are not enforced. Run skillkeep enforce again, or remove this hook.'
    : 'skillkeep is not installed, or cannot start, so its rules are not enforced.';
}

/**
 * A shell line that always exits 0. A hook that is killed or crashes is run once more, finds its event gone,
 * and so denies if a restriction may hold. One that cannot start at all warns, and lets the call pass.
 */
export function hookCommand(launch: Launch, platform: string = process.platform): string {
  const { client, program, flags, stateDir } = launch;
  const args = ['hook', client, ...flags].join(' ');
  // Every client shows the user a `systemMessage`, and none takes it for a verdict.
  const warning = quote(JSON.stringify({ systemMessage: absenceWarning(launch) }));
  // On Windows only Claude Code runs hooks in a POSIX shell; the others use PowerShell.
  if (program && platform === 'win32' && client !== 'claude-code') {
    const [node, cli] = program.map((path) => `'${path.replace(/['‘-‛]/g, '$&$&')}'`);
    return `if ((Test-Path -LiteralPath ${node}, ${cli}) -notcontains $false) { & ${node} ${cli} ${args} } else { ${warning} }`;
  }
  const words = [
    ...(program ? CLEARED_VARIABLES.map((name) => `${name}=`) : []),
    ...(stateDir ? [`SKILLKEEP_HOME=${quote(stateDir)}`] : []),
    ...(program?.map(quote) ?? ['skillkeep']),
  ];
  const run = `${words.join(' ')} ${args} 2>/dev/null`;
  return `${run} || ${run} || echo ${warning}`;
}

/**
 * A handler for one of the client's events. Claude Code can also refuse a call whose hook timed out. That is
 * asked for only where the line is sure to meet a POSIX shell, since elsewhere it would refuse every call.
 */
export function hookHandler(launch: Launch, event: string): Record<string, string> {
  const failsClosed =
    launch.client === 'claude-code' &&
    event === 'PreToolUse' &&
    launch.program &&
    process.platform !== 'win32';
  return { type: 'command', command: hookCommand(launch), ...(failsClosed && { onFailure: 'block' }) };
}

export function isOurCommand(command: unknown): boolean {
  return typeof command === 'string' && / hook [a-z-]+\b.*"systemMessage":"skillkeep /s.test(command);
}

function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

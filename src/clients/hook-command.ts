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
    ? 'skillkeep has moved or gone, so its rules are not enforced. Run skillkeep enforce again, or remove this hook.'
    : 'skillkeep is not installed, so its rules are not enforced.';
}

/** A shell line that, where skillkeep is absent, warns and lets the call pass. */
export function hookCommand(launch: Launch, platform: string = process.platform): string {
  const { client, program, flags, stateDir } = launch;
  const args = ['hook', client, ...flags].join(' ');
  // Every client shows the user a `systemMessage`, and none takes it for a verdict.
  const warning = quote(JSON.stringify({ systemMessage: absenceWarning(launch) }));
  if (!program) return `command -v skillkeep >/dev/null && exec skillkeep ${args}; echo ${warning}`;
  // On Windows only Claude Code runs hooks in a POSIX shell; the others use PowerShell.
  if (platform === 'win32' && client !== 'claude-code') {
    const [node, cli] = program.map((path) => `'${path.replace(/['‘-‛]/g, '$&$&')}'`);
    return `if ((Test-Path -LiteralPath ${node}, ${cli}) -notcontains $false) { & ${node} ${cli} ${args} } else { ${warning} }`;
  }
  const [node, cli] = program.map(quote);
  const settings = [
    ...CLEARED_VARIABLES.map((name) => `${name}=`),
    ...(stateDir ? [`SKILLKEEP_HOME=${quote(stateDir)}`] : []),
  ];
  return `[ -x ${node} ] && [ -f ${cli} ] && ${settings.join(' ')} exec ${node} ${cli} ${args}; echo ${warning}`;
}

export function isOurCommand(command: unknown): boolean {
  return typeof command === 'string' && / hook [a-z-]+\b.*"systemMessage":"skillkeep /s.test(command);
}

function quote(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

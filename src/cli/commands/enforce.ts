import { Option } from 'commander';
import { HOOK_CLIENTS } from '../../clients/profiles.js';
import { type EnforceResult, enforce } from '../../enforce/enforce.js';
import { findUnusedSandboxes } from '../../enforce/sandbox/plan-sandbox.js';
import { type EnforcementStatus, enforcementStatus } from '../../enforce/status.js';
import { findUnknownTools } from '../../enforce/unknown-tools.js';
import { findRestrictWarnings } from '../../enforce/unmatched-restrict.js';
import { findPlaces } from '../../project/places.js';
import { type DefineCommand, failIf, withExamples } from '../command.js';
import { type ChangeFlags, collectNames } from '../flags.js';
import { print, printJson, shortPath, tell, tellDiagnostics } from '../output.js';
import { pickAction } from '../picker.js';
import { reportChange } from '../report.js';
import { table } from '../table.js';
import { canPrompt, oneLine, printable } from '../terminal.js';

interface Flags extends ChangeFlags {
  readonly agent?: string[];
  readonly shared?: boolean;
  readonly strict?: boolean;
  readonly watch?: boolean;
  readonly sandbox?: boolean;
  readonly off?: boolean;
  readonly status?: boolean;
}

const STYLES = { on: 'green', blocked: 'yellow', off: 'dim' } as const;

export const define: DefineCommand = (command) => {
  withExamples(
    command,
    'enforce',
    'enforce -g -a claude-code codex',
    'enforce --watch',
    'enforce --sandbox',
    'enforce --status',
    'enforce --off',
  )
    .option('-g, --global', 'everywhere, not just in this project')
    .option('-a, --agent <client...>', HOOK_CLIENTS.join(', '), collectNames)
    .option('--shared', 'write hooks to commit, instead of your own')
    .option('--strict', 'deny calls outside allowed-tools, where nobody can be asked')
    .option('--watch', 'object to nothing; log what would be stopped, and what skills do')
    .option('--sandbox', "also write path rules into the client's own OS sandbox")
    .option('--no-sandbox', 'take them out again')
    .addOption(new Option('--off', 'end enforcement').conflicts('strict'))
    .addOption(
      new Option('--status', 'say whether each client will run the hook').conflicts([
        'off',
        'sandbox',
        'shared',
        'strict',
        'watch',
      ]),
    )
    .option('--dry-run', 'print the plan, and change nothing')
    .option('-y, --yes', 'answer routine questions')
    .option('--json', 'print JSON')
    .action(async (flags: Flags) => {
      const clients = flags.agent;
      const places = findPlaces();
      tellDiagnostics([...(await findRestrictWarnings(places)), ...findUnknownTools(places)]);
      if (flags.status) return showStatus(enforcementStatus({ clients }), flags);
      const sandbox = flags.sandbox ?? (await offerSandbox(flags));
      const outcome = await enforce({ ...flags, clients, sandbox });
      const statuses = flags.dryRun ? [] : enforcementStatus({ clients: outcome.clients });
      const result = { ...outcome, results: statuses };
      reportChange(result, flags, () => printOutcome(outcome, statuses, flags));
    });
};

/** True if the user takes the offer. A sandbox changes what commands can do, so `--yes` does not answer this. */
async function offerSandbox(flags: Flags): Promise<true | undefined> {
  const { agent, off, global, shared, watch, dryRun, json, yes } = flags;
  if (off || watch || global || shared || dryRun || json || yes || !canPrompt()) return undefined;
  const { clients } = await enforce({ clients: agent, dryRun: true });
  const unused = findUnusedSandboxes(findPlaces(), clients);
  if (unused.length === 0) return undefined;
  tell(
    `A script can still read what the policy denies. The OS sandbox of ${unused.join(' and ')} stops that.`,
  );
  tell('It also limits the network, and writing outside the project.');
  return (await pickAction('Turn the sandbox on in this project?', ['No', 'Yes'])) === 'Yes' || undefined;
}

function showStatus(results: readonly EnforcementStatus[], { json }: Flags): void {
  failIf(results.some(({ steps }) => steps.length > 0));
  if (json) printJson({ results });
  else printStatuses(results, true);
}

function printOutcome(
  { changes }: EnforceResult,
  statuses: readonly EnforcementStatus[],
  flags: Flags,
): void {
  if (flags.dryRun) {
    if (changes.length === 0) print('Nothing to change.');
    return;
  }
  const remaining = statuses.filter(({ status }) => status !== 'off');
  if (flags.off && remaining.length > 0) print('Other hooks still reach this folder:');
  else if (flags.off) print(changes.length > 0 ? 'Enforcement is off.' : 'Enforcement was already off.');
  printStatuses(remaining, false);
}

function printStatuses(statuses: readonly EnforcementStatus[], withUnseen: boolean): void {
  const rows = table(
    statuses.map(({ client, status, strict, watch, sandbox, path }) => [
      { text: status, style: STYLES[status] },
      client,
      path
        ? `${shortPath(path)}${strict ? ' (strict)' : ''}${watch ? ' (only watching)' : ''}${sandbox ? ' (sandbox)' : ''}`
        : '',
    ]),
  );
  print(
    statuses.flatMap(({ status, steps, unseen, untested, unresolved, otherInstall }, index) => [
      rows[index] ?? '',
      ...steps.map((step) => `  to do: ${printable(step)}`),
      ...(otherInstall ? [`  runs another skillkeep: ${shortPath(otherInstall)}`] : []),
      ...(unresolved ? [`  loaded skills that were not found: ${oneLine(unresolved.join(', '))}`] : []),
      ...(untested && status !== 'off'
        ? ["  not run: this hook follows the client's documentation alone"]
        : []),
      ...(withUnseen ? unseen.map((what) => `  cannot see: ${what}`) : []),
    ]),
  );
}

import { Option } from 'commander';
import { HOOK_CLIENTS } from '../../clients/profiles.js';
import { type EnforceResult, enforce } from '../../enforce/enforce.js';
import { type EnforcementStatus, enforcementStatus } from '../../enforce/status.js';
import { type DefineCommand, failIf, withExamples } from '../command.js';
import { type ChangeFlags, collectNames } from '../flags.js';
import { print, printJson, shortPath } from '../output.js';
import { reportChange } from '../report.js';
import { table } from '../table.js';
import { oneLine, printable } from '../terminal.js';

interface Flags extends ChangeFlags {
  readonly agent?: string[];
  readonly shared?: boolean;
  readonly strict?: boolean;
  readonly off?: boolean;
  readonly status?: boolean;
}

const STYLES = { on: 'green', blocked: 'yellow', off: 'dim' } as const;

export const define: DefineCommand = (command) => {
  withExamples(command, 'enforce', 'enforce -g -a claude-code codex', 'enforce --status', 'enforce --off')
    .option('-g, --global', 'everywhere, not just in this project')
    .option('-a, --agent <client...>', HOOK_CLIENTS.join(', '), collectNames)
    .option('--shared', 'write hooks to commit, instead of your own')
    .option('--strict', 'deny calls outside allowed-tools, where nobody can be asked')
    .addOption(new Option('--off', 'end enforcement').conflicts('strict'))
    .addOption(
      new Option('--status', 'say whether each client will run the hook').conflicts([
        'off',
        'shared',
        'strict',
      ]),
    )
    .option('--dry-run', 'print the plan, and change nothing')
    .option('-y, --yes', 'answer routine questions')
    .option('--json', 'print JSON')
    .action(async (flags: Flags) => {
      const clients = flags.agent;
      if (flags.status) return showStatus(enforcementStatus({ clients }), flags);
      const outcome = await enforce({ ...flags, clients });
      const statuses = flags.dryRun ? [] : enforcementStatus({ clients: outcome.clients });
      const result = { ...outcome, results: statuses };
      reportChange(result, flags, () => printOutcome(outcome, statuses, flags));
    });
};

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
    statuses.map(({ client, status, strict, path }) => [
      { text: status, style: STYLES[status] },
      client,
      path ? `${shortPath(path)}${strict ? ' (strict)' : ''}` : '',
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

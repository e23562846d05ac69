import { enforcementStatus } from '../../enforce/status.js';
import { findRestrictWarnings } from '../../enforce/unmatched-restrict.js';
import {
  type Proposal,
  proposeRestriction,
  type SkillUsage,
  usage,
  writeRestriction,
} from '../../enforce/usage/usage.js';
import { findPlaces } from '../../project/places.js';
import { type DefineCommand, usageError, withExamples } from '../command.js';
import { type ChangeFlags, withChangeFlags } from '../flags.js';
import { countOf, print, printJson, tell, tellDiagnostics } from '../output.js';
import { reportChange } from '../report.js';
import { type Cell, heading, table } from '../table.js';
import { oneLine, printable } from '../terminal.js';

interface Flags extends ChangeFlags {
  readonly propose?: boolean;
  readonly write?: boolean;
}

export const define: DefineCommand = (command) => {
  withExamples(withChangeFlags(command), 'usage', 'usage deploy --propose', 'usage deploy --write')
    .argument('[name]', 'only this skill')
    .option('--propose', 'print the narrowest restriction that covers what it was seen to do')
    .option('--write', 'put that restriction in "restrict"')
    .action((name: string | undefined, flags: Flags) =>
      (flags.propose || flags.write ? propose : showUsage)(name, flags),
    );
};

async function showUsage(name: string | undefined, { global, json }: Flags): Promise<void> {
  const { skills } = await usage({ global, name });
  if (json) printJson({ skills });
  else print(skills.length > 0 ? describeUsage(skills) : 'There are no skills here.');
  if (!json && enforcementStatus().every(({ status }) => status !== 'on')) {
    tell('Only the hook counts loads, and no client runs it here. Run "skillkeep enforce --watch".');
  }
  tellDiagnostics(await findRestrictWarnings(findPlaces()));
}

function describeUsage(skills: readonly SkillUsage[]): string[] {
  const rows = skills.map(({ name, loads, lastUsed, tokens }): Cell[] => [
    name,
    { text: String(loads), right: true },
    lastUsed?.slice(0, 10) ?? { text: 'never', style: 'dim' },
    { text: String(tokens), right: true },
  ]);
  const unused = skills.filter(({ lastUsed }) => lastUsed === null);
  const saving = countOf(
    unused.reduce((sum, { tokens }) => sum + tokens, 0),
    'token',
  );
  const advice = `Never used: ${countOf(unused.length, 'skill')}. Disabling ${unused.length === 1 ? 'it' : 'them'} would save about ${saving} a request.`;
  return [
    ...table([heading('SKILL', 'LOADS', 'LAST USED', 'TOKENS'), ...rows]),
    ...(unused.length > 0 ? ['', advice] : []),
  ];
}

async function propose(name: string | undefined, flags: Flags): Promise<void> {
  if (name === undefined)
    throw usageError('A proposal is for one skill.', 'Name it: skillkeep usage <name> --propose');
  const { global, dryRun, json } = flags;
  if (flags.write) {
    const result = await writeRestriction(name, { global, dryRun });
    const next = 'It is in "restrict" now, and holds where "skillkeep enforce" is on without --watch.';
    return reportChange(result, flags, () => printProposal(result, dryRun ? [] : [next]));
  }
  const proposal = await proposeRestriction(name, { global });
  if (json) printJson(proposal);
  else printProposal(proposal, ['Add --write to put it in "restrict".']);
}

function printProposal({ name, restriction, seen }: Proposal, next: readonly string[]): void {
  const { loads, calls, uncovered, clients } = seen;
  print(printable(JSON.stringify({ restrict: { [name]: restriction } }, null, 2)));
  print([
    '',
    `Seen: ${countOf(calls, 'call')} and ${countOf(loads, 'load')}, in ${oneLine(clients.join(', '))}. Any other kind of call would be denied.`,
    ...(uncovered > 0
      ? [
          `Not covered: ${countOf(uncovered, 'call')} that may change skills or settings, which no restriction allows.`,
        ]
      : []),
    ...(restriction.tools.includes('Bash')
      ? ['It allows all of Bash, since a command could not be named.']
      : []),
    ...next,
  ]);
}

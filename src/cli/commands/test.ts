import { type Command, InvalidArgumentError, Option } from 'commander';
import { MOST_LOOKS } from '../../authoring/triggers/observer.js';
import { countRuns, planTest, type TestPlan } from '../../authoring/triggers/plan.js';
import { runTest } from '../../authoring/triggers/run-test.js';
import type { TestReport } from '../../authoring/triggers/score.js';
import { headlessClientNamed } from '../../clients/detect.js';
import { HEADLESS_CLIENTS } from '../../clients/profiles.js';
import { type Diagnostic, hasErrors } from '../../core/diagnostic.js';
import { SkillkeepError } from '../../core/errors.js';
import { uniqueBy } from '../../core/lists.js';
import { findPlaces } from '../../project/places.js';
import { type DefineCommand, failIf, usageError, withExamples } from '../command.js';
import { collectNames, onlyOnce } from '../flags.js';
import { countOf, print, printJson, tell, tellDiagnostics } from '../output.js';
import { pickAction } from '../picker.js';
import { withProgress } from '../progress.js';
import { untilSignalled } from '../signals.js';
import { table } from '../table.js';
import { canPrompt, widthOf } from '../terminal.js';
import { junitOf } from '../triggers/junit.js';
import { reportLines } from '../triggers/text.js';
import { wrap } from '../wrap.js';

const FORMATS = ['text', 'json', 'junit'] as const;

interface Flags {
  readonly agent?: string[];
  readonly runs: number;
  readonly threshold: number;
  readonly model?: string;
  readonly cases?: string;
  readonly jobs: number;
  readonly timeout: number;
  readonly format: (typeof FORMATS)[number];
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export const define: DefineCommand = (command: Command) => {
  withExamples(
    command,
    'test skills/deploy -a claude-code',
    'test . -a codex gemini-cli --dry-run',
    'test . -a codex --runs 5 --threshold 0.8 --format junit',
  )
    .argument('[path...]', 'skill folders, or folders to search', ['.'])
    .option('-a, --agent <client...>', HEADLESS_CLIENTS.join(', '), collectNames)
    .option('--runs <count>', 'how often each case runs', upTo(100), 3)
    .option('--threshold <share>', 'the share of its runs that a case needs', parseShare, 0.5)
    .option('-m, --model <name>', "in place of the client's usual one", onlyOnce)
    .option('--cases <file>', "in place of the skill's own", onlyOnce)
    .option('-j, --jobs <count>', 'how many runs go on at once', upTo(64), 4)
    .option('--timeout <seconds>', 'for one run', upTo(3600), 180)
    .addOption(new Option('--format <format>', 'how to print the report').choices(FORMATS).default('text'))
    .addOption(new Option('--json', 'the same as --format json').implies({ format: 'json' }))
    .option('--dry-run', 'count the model calls, and make none')
    .option('-y, --yes', 'start without asking')
    .action(test);
};

async function test(paths: string[], flags: Flags): Promise<void> {
  const { agent = [], runs, cases, model, threshold, jobs, timeout: timeoutSeconds, format } = flags;
  const clients = [...new Set(agent.map(headlessClientNamed))];
  if (clients.length === 0)
    throw usageError(
      'Name the clients whose model calls it may spend.',
      `Add -a, with any of ${HEADLESS_CLIENTS.join(', ')}.`,
    );
  if (model !== undefined && clients.length > 1)
    throw usageError('Clients name their models differently.', 'With --model, name one client.');
  const places = findPlaces();
  const plan = planTest(paths, places, { clients, runs, cases });
  tellDiagnostics(plan.diagnostics);
  failIf(hasErrors(plan.diagnostics));
  if (flags.dryRun || hasErrors(plan.diagnostics)) return printPlan(plan, flags);
  tell(wrap(costText(plan), widthOf('stderr'), 0));
  if (canPrompt() && !flags.yes && (await pickAction('Make these calls?', ['Start', 'Cancel'])) !== 'Start')
    throw new SkillkeepError('cancelled', 'No case was run.', 'Fewer --runs, cases or clients cost less.');
  await untilSignalled(async (signal) => {
    const report = await withProgress((show) =>
      runTest(plan, places, {
        ...{ model, threshold, jobs, timeoutSeconds, signal },
        onProgress: (client, done) =>
          show?.(`Testing in ${client}: ${done} of ${countOf(countRuns(plan), 'run')} done`),
      }),
    );
    failIf(!report.passed);
    if (format === 'json') printJson(report);
    else print(format === 'junit' ? junitOf(report).trimEnd() : reportLines(report));
    tellErrors(report);
    signal.throwIfAborted();
  });
}

function costText(plan: TestPlan): string {
  const { skills, clients, runs } = plan;
  const cases = skills.reduce((sum, skill) => sum + skill.cases.length, 0);
  const factors = [countOf(cases, 'case'), countOf(runs, 'run'), countOf(clients.length, 'client')].join(
    ' × ',
  );
  const most = countOf(countRuns(plan) * (MOST_LOOKS + 1), 'call');
  return `${factors}: about ${countOf(countRuns(plan), 'model call')}, on your own accounts. If the model always looks around first, up to ${most}.`;
}

function printPlan(plan: TestPlan, { format }: Flags): void {
  const skills = plan.skills.map(({ skill, cases, neighbours }) => ({
    name: skill.name,
    path: skill.dir,
    cases: cases.length,
    neighbours: neighbours.length,
  }));
  const { clients, runs, diagnostics } = plan;
  const calls = { about: countRuns(plan), most: countRuns(plan) * (MOST_LOOKS + 1) };
  if (format === 'json') printJson({ skills, clients, runs, calls, diagnostics });
  else if (!hasErrors(diagnostics)) {
    const rows = skills.map(({ name, cases, neighbours }) => [
      name,
      countOf(cases, 'case'),
      `beside ${countOf(neighbours, 'other skill')}`,
    ]);
    print([...table(rows), wrap(costText(plan), widthOf('stdout'), 0)]);
  }
}

function tellErrors({ results }: TestReport): void {
  const errors = results.flatMap(({ client, error }): Diagnostic[] =>
    error
      ? [
          {
            code: 'client-failed',
            severity: 'error',
            path: '',
            ...error,
            message: `${client}: ${error.message}`,
          },
        ]
      : [],
  );
  tellDiagnostics(uniqueBy(errors, ({ message }) => message));
}

function upTo(most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= 1 && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}

function parseShare(value: string): number {
  const share = value.endsWith('%') ? Number(value.slice(0, -1)) / 100 : Number(value);
  if (share > 0 && share <= 1) return share;
  throw new InvalidArgumentError('Give a share above 0, such as 0.8 or 80%.');
}

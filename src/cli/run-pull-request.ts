import { type Diagnostic, hasErrors } from '../core/diagnostic.js';
import type { ErrorCode } from '../core/error-codes.js';
import { type GitHubApi, withGitHub } from '../github/api.js';
import { type TrialUpdate, tryUpdate } from '../github/trial-update.js';
import { type PullRequest, UpdateSeries } from '../github/update-series.js';
import { uploadCommit } from '../github/upload-commit.js';
import { findProjectFolder, SUMMARY_BYTES, writeOutput, writeSummary } from '../github/workflow.js';
import type { BaseDiffResult } from '../manager/commands/diff/diff-base.js';
import type { Updated } from '../manager/commands/update/update.js';
import { failIf, usageError } from './command.js';
import { lockChangeMarkdown, overviewLines, verdictText } from './lock-change-text.js';
import { inlineCode } from './markdown.js';
import { countOf, print, tellDiagnostics } from './output.js';
import { failureDiagnostics, itemLabel } from './report.js';
import { printable } from './terminal.js';

/** After one of these, an earlier pull request may hold an update that this run could not see. */
const SOURCE_FAULTS: readonly (ErrorCode | undefined)[] = [
  'source-unreachable',
  'timeout',
  'rate-limited',
  'unauthorized',
];

const TAKEN_FLAGS = ['pullRequest', 'source', 'yes', 'verbose'];

/** `update --pull-request`. */
export function runPullRequest(names: readonly string[], flags: { readonly source?: string }): Promise<void> {
  const stray = Object.keys(flags).find((flag) => !TAKEN_FLAGS.includes(flag));
  if (stray) {
    const typed = stray.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
    throw usageError(
      `--pull-request does not take --${typed}.`,
      'Leave it out. Names and --source choose the items.',
    );
  }
  const selection = { names, source: flags.source };
  return withGitHub(async (api, layout, scratch) => {
    const trial = await tryUpdate(layout, scratch, selection);
    const { results, needsConsent } = trial.review;
    const review = {
      ...trial.review,
      diagnostics: [...trial.review.diagnostics, ...trial.leftOut.map(leftOutNote)],
    };
    const diagnostics = [...review.diagnostics, ...failureDiagnostics(results)];
    failIf(hasErrors(diagnostics));
    print([verdictText(review), ...overviewLines(results)]);
    tellDiagnostics(diagnostics);
    const folder = findProjectFolder(layout);
    const place = folder && `In ${inlineCode(folder)}.`;
    writeOutput('needs-consent', needsConsent);
    writeSummary(lockChangeMarkdown(review, true, { lead: place, bytes: SUMMARY_BYTES }));

    const series = new UpdateSeries(api, trial.baseBranch, [folder, selection]);
    const current =
      trial.files.length > 0 ? await propose(api, series, { ...trial, review }, place) : undefined;
    if (current?.state === 'open') writeOutput('pull-request', current.number);
    if (trial.leftOut.some(({ error }) => SOURCE_FAULTS.includes(error?.code))) return;
    const { closed, kept } = await series.closeOthers(current);
    for (const each of closed) printLink('Closed, as it is out of date', each);
    for (const each of kept) printLink('Out of date, but left open, as somebody has changed it', each);
  });
}

async function propose(
  api: GitHubApi,
  series: UpdateSeries,
  trial: TrialUpdate,
  place: string,
): Promise<PullRequest> {
  const earlier = await series.find(trial.digest);
  if (earlier) {
    printLink(earlier.state === 'open' ? 'Already open' : 'Closed before, so not opened again', earlier);
    return earlier;
  }
  const title = titleOf(trial.review);
  const commit = await uploadCommit(api, trial, title);
  const lead = `**Merging gives consent** to every update in ${commit}. ${place}`.trim();
  const opened = await series.open(
    trial.digest,
    commit,
    title,
    lockChangeMarkdown(trial.review, true, { lead }),
  );
  printLink('Opened', opened);
  return opened;
}

/** It holds counts alone, since GitHub acts on the words of a commit's message. */
function titleOf({ results }: BaseDiffResult): string {
  const waiting = results.filter(({ needsConsent }) => needsConsent).length;
  const what = results.length > 0 ? countOf(results.length, 'item') : 'the pins';
  return `Update ${what} in skillkeep.lock${waiting > 0 ? ` (consent needed for ${waiting})` : ''}`;
}

function leftOutNote(row: Updated): Diagnostic {
  const message = `${itemLabel(row)} is left out. ${row.message ?? ''}`;
  return { code: row.error?.code ?? row.status, severity: 'error', message, path: '', hint: row.error?.hint };
}

function printLink(label: string, { html_url }: PullRequest): void {
  print(`${label}: ${printable(html_url)}`);
}

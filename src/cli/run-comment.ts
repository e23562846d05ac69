import { diagnosticFromError, hasErrors } from '../core/diagnostic.js';
import { hasCode, messageOf } from '../core/errors.js';
import { withGitHub } from '../github/api.js';
import { postComment } from '../github/comment.js';
import {
  findProjectFolder,
  readPullRequestEvent,
  SUMMARY_BYTES,
  writeOutput,
  writeSummary,
} from '../github/workflow.js';
import type { BaseDiffResult } from '../manager/commands/diff/diff-base.js';
import { failIf } from './command.js';
import { lockChangeMarkdown, overviewLines, verdictText } from './lock-change-text.js';
import { fitBlocks, inlineCode } from './markdown.js';
import { diagnosticLines, print, tellDiagnostics } from './output.js';
import { failureDiagnostics } from './report.js';
import { printable } from './terminal.js';

const ERROR_BYTES = 10_000;

/** `diff --base --comment`. The merge gives the consent, so it fails only on what it cannot review. */
export function runComment(review: () => Promise<BaseDiffResult>, withDiffs: boolean): Promise<void> {
  return withGitHub(async (api, layout) => {
    const { number: pullRequest, commit } = readPullRequestEvent();
    const projectFolder = findProjectFolder(layout);
    const lead = `As of ${commit}${projectFolder && `, in ${inlineCode(projectFolder)}`}.`;
    const post = async (markdown: string, isNews: boolean): Promise<void> => {
      try {
        const url = await postComment(api, { pullRequest, projectFolder, markdown, isNews });
        if (url) print(printable(url));
      } catch (error) {
        if (!hasCode(error, 'github-forbidden')) throw error;
        const message = `The review is only in the job's summary. ${messageOf(error)}`;
        const hint = 'A fork\'s token cannot comment. Any other needs "pull-requests: write".';
        tellDiagnostics([{ code: 'github-forbidden', severity: 'warning', message, path: '', hint }]);
      }
    };

    const result = await review().catch(async (error: unknown) => {
      // The review of an earlier commit must not stand for this one.
      const before = `### Skills\n\n${lead}\n\n**The change cannot be reviewed.**`;
      const lines = diagnosticLines([diagnosticFromError(error, '')]);
      const markdown = fitBlocks([{ before, language: 'text', lines }], ERROR_BYTES).texts.join('');
      writeSummary(markdown);
      await post(markdown, true);
      throw error;
    });
    const diagnostics = [...result.diagnostics, ...failureDiagnostics(result.results)];
    failIf(hasErrors(diagnostics));
    writeOutput('needs-consent', result.needsConsent);
    writeSummary(lockChangeMarkdown(result, withDiffs, { lead, bytes: SUMMARY_BYTES }));
    print([verdictText(result), ...overviewLines(result.results)]);
    tellDiagnostics(diagnostics);
    await post(
      lockChangeMarkdown(result, withDiffs, { lead }),
      result.results.length + diagnostics.length > 0,
    );
  });
}

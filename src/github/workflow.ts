// What the runner of GitHub Actions tells a step, and takes from it.
import { appendFileSync, readFileSync } from 'node:fs';
import * as v from 'valibot';
import { SkillkeepError } from '../core/errors.js';
import { findRepository } from '../disk/git-view.js';
import { portableRelative } from '../disk/paths.js';
import { checkShape } from '../format/shape.js';
import type { Layout } from '../manager/installed/layout.js';

/** GitHub drops a step's summary above 1 MiB. */
export const SUMMARY_BYTES = 1_000_000;

const HINT = 'It is for a workflow of GitHub Actions. See docs/ci.md.';
const EventSchema = v.object({
  pull_request: v.object({
    number: v.number(),
    head: v.object({ sha: v.pipe(v.string(), v.hexadecimal()) }),
  }),
});

export function readVariable(name: string): string {
  const value = process.env[name]?.trim();
  if (value) return value;
  throw new SkillkeepError('usage', `This flag needs the variable ${name}.`, HINT);
}

/** Other events that name a pull request, such as `pull_request_target`, give a fork's files a token that can write. */
export function readPullRequestEvent(): { number: number; commit: string } {
  if (readVariable('GITHUB_EVENT_NAME') !== 'pull_request') {
    const hint = 'Start the workflow with "on: pull_request", or leave out --comment.';
    throw new SkillkeepError('usage', '--comment works only for the event pull_request.', hint);
  }
  const path = readVariable('GITHUB_EVENT_PATH');
  const event: unknown = JSON.parse(readFileSync(path, 'utf8'));
  const { number, head } = checkShape(EventSchema, event, {
    path,
    code: 'invalid-event',
    hint: HINT,
  }).pull_request;
  return { number, commit: head.sha };
}

/** The project's folder from the repository's top, which tells the projects of a monorepo apart. Empty at the top. */
export function findProjectFolder({ scope: { root } }: Layout): string {
  return portableRelative(findRepository(root) ?? root, root);
}

export function writeSummary(markdown: string): void {
  const path = process.env.GITHUB_STEP_SUMMARY;
  if (path) appendFileSync(path, `${markdown}\n`);
}

/** It takes no text, since a line end in a value would start another output. */
export function writeOutput(name: 'needs-consent' | 'pull-request', value: boolean | number): void {
  const path = process.env.GITHUB_OUTPUT;
  if (path) appendFileSync(path, `${name}=${value}\n`);
}

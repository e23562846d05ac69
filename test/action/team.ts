import { makeProject } from '../support/cli.js';
import { skillText } from '../support/files.js';
import { commit, git, makeRepo } from '../support/git.js';
import { serveGitHub } from './github.js';

/** Text that would act if it were taken for a workflow command, for Markdown or for a shell line. */
export const LOUD = '::error::one ##[error]two\n```\n@octocat </details> $(touch ran) Fixes #1';

/** A project on the stand-in, with every skill of one source. Its copies are ignored unless `files` says otherwise. */
export async function makeTeam(sourceFiles = {}, files = { '.gitignore': '.agents/skills/\n' }, ...addFlags) {
  const source = makeRepo({ 'pdf/SKILL.md': skillText('pdf'), ...sourceFiles });
  const project = makeProject({}, { dir: makeRepo(files).dir });
  await project.ok('add', source.url, '--all', ...addFlags);
  commit(project.dir);
  return { source, project, hub: await serveGitHub(project.dir) };
}

/** Commits what `change` does to the pull request's branch, and makes GitHub's test merge of that. */
export async function pushToPullRequest({ dir }, change) {
  git(dir, 'checkout', '-q', ...(git(dir, 'branch', '--list', 'topic') ? [] : ['-b']), 'topic');
  await change();
  commit(dir);
  git(dir, 'checkout', '-q', '--detach', 'trunk');
  git(dir, 'merge', '-q', '--no-ff', '-m', 'merge', 'topic');
  git(dir, 'update-ref', 'refs/pull/7/merge', 'HEAD');
  git(dir, 'checkout', '-q', 'trunk');
  return { event: 'pull_request', ref: 'refs/pull/7/merge' };
}

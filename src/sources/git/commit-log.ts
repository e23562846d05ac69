import type { Origin } from '../../project/lock-entry.js';
import type { SourceContext } from '../source.js';
import { repositoryOf } from './git.js';
import { runGit } from './run.js';

export interface CommitLog {
  /** Those that touch the item: newest first, without merges. */
  readonly commits: readonly { readonly id: string; readonly subject: string }[];
}

interface Commit {
  readonly id: string;
  readonly subject: string;
  /** The files that it changes, and the folders around them. */
  readonly paths: Set<string>;
}

/** The commits that lead from one pin of a repository to another; undefined if its recent history does not have them. */
export async function fetchCommitLog(
  from: Origin,
  to: Origin,
  context: SourceContext,
): Promise<CommitLog | undefined> {
  const gitDir = await (await repositoryOf(to, context)).fetchRecentHistory(`${to.commit}`);
  const range = `${from.commit}..${to.commit}`;
  // Thousands of items may share one range.
  const all = await context.once(`log ${gitDir} ${range}`, () => readCommits(gitDir, range, context));
  const own = all?.filter(({ paths }) => paths.has(from.path ?? '') || paths.has(to.path ?? ''));
  return own && { commits: own.map(({ id, subject }) => ({ id, subject })) };
}

async function readCommits(
  gitDir: string,
  range: string,
  { scratch, places, signal }: SourceContext,
): Promise<Commit[] | undefined> {
  const call = { cwd: scratch.cacheDir, env: places.env, signal };
  const log = await runGit(['--git-dir', gitDir, 'rev-list', '--no-merges', '--pretty=oneline', range], call);
  const lines = log.stdout.matchAll(/^([0-9a-f]{40,64}) (.*)/gm);
  const commits = new Map(
    Array.from(lines, ([, id = '', subject = '']) => [id, { id, subject, paths: new Set<string>() }]),
  );
  const input = [...commits.keys()].map((id) => `${id}\n`).join('');
  const diff = await runGit(
    ['--git-dir', gitDir, 'diff-tree', '--stdin', '--root', '--no-renames', '-r', '-t', '-z'],
    { ...call, input },
  );
  let current: Commit | undefined;
  // Each commit's id is followed by a `:modes and ids` and a path for each change.
  for (const [, path, id = ''] of diff.stdout.matchAll(/:[^\0]*\0([^\0]*)\0|(\w+)\0/gy)) {
    if (path === undefined) current = commits.get(id);
    else current?.paths.add('').add(path);
  }
  return log.ok && diff.ok ? [...commits.values()] : undefined;
}

// Git can discard a policy that is not committed, in a command that names no file.
import { existsSync } from 'node:fs';
import { isInside } from '../../core/paths.js';
import type { Decision } from '../../policy/types.js';
import type { Places } from '../../project/places.js';

const git = (rest: string): RegExp => new RegExp(String.raw`^git\s+(?:-[cC]\s+\S+\s+|-\S+\s+)*(?:${rest})`);
const STASH = String.raw`stash(?!\s+(?:pop|apply|list|show|drop|clear|branch)\b)\b`;
const CLEAN = String.raw`clean\b(?!.*\s(?:-[a-zA-Z]*n|--dry-run))`;

/** By what `git status` says of a file, the commands that would discard it or its changes. */
const DISCARDING: readonly [state: RegExp, command: RegExp][] = [
  [/^!!/, git(String.raw`${STASH}.*\s(?:-[a-z]*a|--all)|${CLEAN}.*\s-[a-z]*[xX]`)],
  [/^\?\?/, git(String.raw`${STASH}.*\s(?:-[a-z]*[ua]|--all|--include-untracked)|${CLEAN}`)],
  [
    /^[ MA]{2}/,
    git(String.raw`${STASH}|reset\b.*\s--hard|(?:checkout|restore|switch)\b.*\s(?:\.|:/|-f|--force)(?:\s|$)`),
  ],
];

/** The decision, made a question if one of its commands would discard what is uncommitted of the `guarded` files. */
export async function guardUncommitted(
  decision: Decision,
  guarded: readonly string[],
  { projectFolders, env }: Places,
): Promise<Decision> {
  const { commands = [], verdict } = decision;
  const root = projectFolders.at(-1);
  const risks = DISCARDING.filter(([, pattern]) => commands.some(({ command }) => pattern.test(command)));
  if (risks.length === 0 || verdict === 'deny' || !root) return decision;
  const paths = guarded.filter(
    (path) => /\.(json|toml|js|lock)$/.test(path) && isInside(root, path) && existsSync(path),
  );
  if (paths.length === 0) return decision;
  // It loads `child_process`, which few lines need.
  const { GitView } = await import('../../disk/git-view.js');
  const flags = ['--no-optional-locks', '--literal-pathspecs', 'status', '--porcelain', '--ignored', '-uall'];
  const lines = new GitView(env).ask(root, ...flags, '--', ...paths)?.split('\n') ?? [];
  const lost = lines.find((line) => risks.some(([state]) => state.test(line)))?.slice(3);
  if (!lost) return decision;
  const reason = `This line would discard what is not committed of ${lost}, which holds the policy or its hooks, so it needs the user's approval.`;
  return { verdict: 'ask', basis: 'rule', reason, commands };
}

// The files that tools keep from the model whatever the rules say.
import { join } from 'node:path';
import { isInside } from '../core/paths.js';
import { foldersUpward } from '../disk/paths.js';
import { reasonByName } from '../items/roles.js';
import type { Location } from '../policy/file-locator.js';
import type { FileRules } from '../policy/types.js';
import { findPackageDir } from '../project/package-files.js';

/** Git, shells and editors run what these say, outside the sandbox. */
const RUN_LATER = [
  String.raw`\.git/(?:modules/.+/|worktrees/[^/]+/)?(?:hooks|config|config\.worktree|commondir)`,
  String.raw`\.(?:gitconfig|gitmodules|bashrc|bash_profile|zshrc|zprofile|profile|ripgreprc|envrc|vscode|idea)`,
];
const RUN_LATER_PATH = new RegExp(`/(?:${RUN_LATER.join('|')})(?:/|$)`, 'i');

/** `.env` and its relatives, but not a sample such as `.env.example`. */
export function isEnvFile(name: string): boolean {
  return /^\.env|\.env$/i.test(name) && reasonByName(name) === 'secret';
}

export type ReadOnlyTest = (file: Location, isFolder: boolean) => boolean;

/** Whether a file in the working folder `root` could, once changed, free the model or run outside the sandbox. */
export function readOnlyTest(root: string, rules: FileRules): ReadOnlyTest {
  const own = findOwnCode().filter((path) => isInside(root, path));
  const runsLater = (path: string): boolean => RUN_LATER_PATH.test(path.slice(root.length));
  return (file, isFolder) =>
    rules.isProtected(file) ||
    runsLater(file.path) ||
    runsLater(file.real) ||
    // A `.git` that is a file names the folder whose hooks git runs.
    (!isFolder && /\/\.git$/i.test(file.path)) ||
    own.some((path) => file.real === path || file.real.startsWith(`${path}/`));
}

/** What starts each sandbox. A command that could change it would be free on its next call. */
function findOwnCode(): string[] {
  const dir = findPackageDir();
  const packages = dir ? [...foldersUpward(dir)].map((folder) => join(folder, 'node_modules')) : [];
  const own = dir ? [join(dir, 'dist'), join(dir, 'package.json')] : [];
  return [...own, ...packages, process.execPath].map((path) => path.replaceAll('\\', '/'));
}

// Has git run `install` after a pull, a switch of branches and in a new worktree, beside whatever hooks it has.
import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import { SkillkeepError } from '../../core/errors.js';
import { isInside } from '../../core/paths.js';
import { entryAt, readTextIfExists, removePath, writeAtomically } from '../../disk/files.js';
import { findRepository } from '../../disk/git-view.js';
import { portableRelative, resolveRealPath } from '../../disk/paths.js';
import { cliPath } from '../../project/package-files.js';
import type { FileChange, Outcome } from '../change.js';
import type { Layout } from '../installed/layout.js';
import {
  callLine,
  HOOKS,
  type Hook,
  parseLefthook,
  SCRIPT_NAME,
  scriptText,
  withCall,
  withLefthookCall,
  withoutCall,
} from './hook-text.js';

const LEFTHOOK_FILES = ['yml', 'yaml', 'toml', 'json', 'jsonc'].flatMap((ending) =>
  ['lefthook', '.lefthook', '.config/lefthook'].map((name) => `${name}.${ending}`),
);

export interface GitHooksPlan extends Outcome {
  /** The new text of each file; undefined removes it. */
  readonly texts: ReadonlyMap<string, string | undefined>;
}

interface Clone {
  readonly root: string;
  readonly gitDir: string;
  readonly hooksDir: string;
}

/** Where the call for one hook belongs. */
interface Caller {
  readonly hook: Hook;
  readonly path: string;
  readonly manager?: 'husky' | 'lefthook';
}

/** With `isOn` undefined it changes nothing, and warns if another tool has displaced a hook. */
export function planGitHooks(layout: Layout, isOn: boolean | undefined): GitHooksPlan {
  const clone = findClone(layout, isOn !== undefined);
  const texts = new Map<string, string | undefined>();
  const diagnostics: Diagnostic[] = [];
  if (clone && isOn) {
    for (const hook of HOOKS) addCall(clone, findCaller(clone, hook), texts);
    const shared = [...texts.keys()].filter((path) => !isInside(clone.gitDir, path));
    diagnostics.push(noteOn(clone, shared));
    texts.set(join(clone.gitDir, SCRIPT_NAME), scriptText(process.execPath, cliPath()));
  } else if (clone && isOn === false) {
    texts.set(join(clone.gitDir, SCRIPT_NAME), undefined);
    for (const hook of HOOKS) {
      const paths = [
        join(clone.gitDir, 'hooks', hook),
        join(clone.hooksDir, hook),
        findCaller(clone, hook).path,
      ];
      // A committed call may serve teammates, and does nothing here without the script.
      for (const path of paths.filter((each) => isOwnFile(clone, each) && !layout.git.isTracked(each))) {
        const text = readTextIfExists(path);
        if (text?.includes(SCRIPT_NAME)) texts.set(path, withoutCall(text, hook));
      }
    }
  } else if (clone) diagnostics.push(...findDisplaced(clone));
  for (const [path, text] of texts) if (readTextIfExists(path) === text) texts.delete(path);
  const changes = [...texts].map(
    ([path, text]): FileChange => ({
      action: text === undefined ? 'delete' : entryAt(path) ? 'replace' : 'create',
      path,
    }),
  );
  return { texts, changes, diagnostics };
}

export function writeGitHooks({ texts }: GitHooksPlan): void {
  for (const [path, text] of texts) {
    if (text === undefined) removePath(path);
    else writeAtomically(path, text, (entryAt(path)?.mode ?? 0o755) & 0o777);
  }
}

/** Git's folder, which all of the worktrees share. */
export function findGitDir(layout: Layout): string | undefined {
  const root = findRoot(layout);
  return root && entryAt(join(root, '.git'))?.isDirectory()
    ? join(root, '.git')
    : askPath(layout, '--git-common-dir');
}

function findRoot({ scope }: Layout): string | undefined {
  return scope.name === 'project' && !scope.isHostFolder ? findRepository(scope.root) : undefined;
}

function askPath(layout: Layout, ...args: string[]): string | undefined {
  const root = findRoot(layout);
  const answer = root && layout.git.ask(root, 'rev-parse', ...args)?.replace(/\r?\n$/, '');
  return root && answer && resolveRealPath(resolve(root, answer));
}

/** Unless it `isRequired`, a clone that has not opted in is of no concern, and costs no run of git. */
function findClone(layout: Layout, isRequired: boolean): Clone | undefined {
  const [root, gitDir] = [findRoot(layout), findGitDir(layout)];
  if (!isRequired && !(gitDir && existsSync(join(gitDir, SCRIPT_NAME)))) return undefined;
  const hooksDir = askPath(layout, '--git-path', 'hooks');
  if (root && gitDir && hooksDir) return { root, gitDir, hooksDir };
  if (!isRequired) return undefined;
  throw new SkillkeepError(
    'cannot-hook',
    'Git hooks need a project in a git repository.',
    'Run it in one, without -g.',
  );
}

/** Husky and lefthook write their hooks anew at each `npm install`, so the call goes where they look for the user's. */
function findCaller({ root, hooksDir }: Clone, hook: Hook): Caller {
  const path = join(hooksDir, hook);
  // In a new worktree, husky has not yet made its folder.
  if (
    basename(hooksDir) === '_' &&
    (existsSync(join(hooksDir, 'h')) || basename(dirname(hooksDir)) === '.husky')
  )
    return { hook, path: join(dirname(hooksDir), hook), manager: 'husky' };
  const settings = LEFTHOOK_FILES.map((name) => join(root, name)).find((each) => existsSync(each));
  // Lefthook leaves alone the hooks that it has no commands for.
  const isLefthooks =
    settings && (isLefthooksOwn(path) || parseLefthook(settings, readTextIfExists(settings) ?? '')?.[hook]);
  return isLefthooks ? { hook, path: settings, manager: 'lefthook' } : { hook, path };
}

function isLefthooksOwn(path: string): boolean {
  return !!readTextIfExists(path)?.includes('call_lefthook');
}

/** A link that came with a clone may lead anywhere, and a folder of hooks elsewhere serves other repositories too. */
function isOwnFile({ root, gitDir }: Clone, path: string): boolean {
  return resolveRealPath(path) === path && (isInside(root, path) || isInside(gitDir, path));
}

function addCall(
  clone: Clone,
  { hook, path, manager }: Caller,
  texts: Map<string, string | undefined>,
): void {
  const refuse = (reason: string): never => {
    const message = `skillkeep cannot add itself to ${path}, since ${reason}. Nothing was changed.`;
    const hint = `Have your ${hook} hook run this shell line, and then run the command again: ${callLine(hook)}`;
    throw new SkillkeepError('cannot-hook', message, hint);
  };
  const text = texts.get(path) ?? readTextIfExists(path);
  if (holdsCall({ hook, path, manager }, text)) return;
  if (!isOwnFile(clone, path)) refuse('it is a link, or is outside this clone');
  if (manager === 'lefthook') {
    texts.set(path, withLefthookCall(path, text ?? '', hook) ?? refuse('its layout is unusual'));
    return;
  }
  if (isLefthooksOwn(path)) refuse('lefthook writes it');
  if (!manager && !isRun(path) && text !== undefined) refuse('it is not executable, so git does not run it');
  texts.set(path, withCall(text, hook) ?? refuse('it is no shell script'));
}

function isRun(path: string): boolean {
  return process.platform === 'win32' || ((entryAt(path)?.mode ?? 0) & 0o100) !== 0;
}

function holdsCall({ hook, path, manager }: Caller, text = ''): boolean {
  const own = manager === 'lefthook' ? JSON.stringify(parseLefthook(path, text)?.[hook] ?? '') : text;
  return own.includes(SCRIPT_NAME);
}

function findDisplaced(clone: Clone): Diagnostic[] {
  const lost = HOOKS.map((hook) => findCaller(clone, hook)).filter(
    (caller) => !holdsCall(caller, readTextIfExists(caller.path)),
  );
  if (lost.length === 0) return [];
  return [
    {
      code: 'git-hooks-displaced',
      severity: 'warning',
      message: `Git no longer runs skillkeep in ${lost.map(({ hook }) => hook).join(', ')}, so this checkout may fall behind.`,
      path: '',
      hint: 'Run "skillkeep install --git-hooks" again, or "skillkeep install --no-git-hooks".',
    },
  ];
}

function noteOn({ root }: Clone, shared: readonly string[]): Diagnostic {
  const files = shared.map((path) => portableRelative(root, path)).join(', ');
  return {
    code: 'git-hooks-on',
    severity: 'info',
    message:
      'With these hooks, git runs "skillkeep install" in this clone after a pull, a switch of branches and in a new worktree. What needs consent and is not on the default branch waits for you. Only --no-git-hooks ends that; "undo" does not.',
    path: '',
    hint: files
      ? `Commit ${files}, so that every branch and worktree has the call. It does nothing for a teammate who has not opted in.`
      : undefined,
  };
}

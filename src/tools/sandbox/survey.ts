// A sandbox takes lists of paths, not rules. These are found by looking at every file just before a command starts.
import { type Dirent, realpathSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename } from 'node:path';
import { hasCode, SkillkeepError } from '../../core/errors.js';
import { isInside } from '../../core/paths.js';
import { linkTarget } from '../../disk/paths.js';
import type { Location } from '../../policy/file-locator.js';
import type { FileRules } from '../../policy/types.js';
import { isEnvFile, type ReadOnlyTest } from '../guarded-files.js';

/** Every path exists, since the sandbox would put a placeholder in the project for one that does not. */
export interface Survey {
  readonly writable: string[];
  readonly readOnly: string[];
  readonly hidden: string[];
  readonly envFiles: string[];
  /** The outermost paths that `isReadOnly` matches, each with its target if it is a link. */
  readonly guarded: Map<string, string | undefined>;
}

export interface SurveyOptions {
  readonly rules: FileRules;
  readonly isReadOnly: ReadOnlyTest;
  readonly signal?: AbortSignal;
}

/** `open`: writable. `closed`: not, though a folder below may be. `sealed`: nothing below can be opened again. */
type WriteState = 'open' | 'closed' | 'sealed';

/** These hold most of a project's files, and none of its secrets or settings. Only rules make it worth looking. */
const PACKAGES = new Set(['node_modules', 'site-packages']);

/** Looks at a real folder: the working folder, or with `sealed` one that is only read. */
export async function surveyFolder(
  root: string,
  options: SurveyOptions,
  start: WriteState = 'closed',
): Promise<Survey> {
  const { rules, isReadOnly, signal } = options;
  const survey: Survey = { writable: [], readOnly: [], hidden: [], envFiles: [], guarded: new Map() };

  function noteWrites(file: Location, isFolder: boolean, above: WriteState, isGuarded: boolean): WriteState {
    if (above === 'sealed') return above;
    const isOpen = !isGuarded && rules.allows('write', isFolder ? newFileIn(file.path) : file);
    if (above === 'open' && !isOpen) survey.readOnly.push(file.real);
    if (above === 'closed' && isOpen && isFolder) survey.writable.push(file.real);
    return isOpen ? 'open' : above === 'open' || isGuarded ? 'sealed' : 'closed';
  }

  /** What is said of a link's name holds for its target. A link never opens anything. */
  function noteLink(path: string, above: WriteState): void {
    const real = findTarget(path);
    const isGuarded = isReadOnly(at(path), false);
    if (isGuarded && above !== 'sealed') survey.guarded.set(path, linkTarget(path));
    if (real === undefined || !isInside(root, real)) return;
    const isBarredByName = (access: 'read' | 'write'): boolean =>
      !rules.allows(access, { path, real }) && rules.allows(access, at(real));
    if (isGuarded || isBarredByName('write')) survey.readOnly.push(real);
    if (isBarredByName('read')) survey.hidden.push(real);
    else if (isEnvFile(basename(path))) survey.envFiles.push(real);
  }

  /** Gives what to hide at or below the path. That is the path itself, if nothing there is of use. */
  async function visitFolder(path: string, above: WriteState): Promise<string[]> {
    signal?.throwIfAborted();
    const isGuarded = isReadOnly(at(path), true);
    if (isGuarded && above !== 'sealed') survey.guarded.set(path, undefined);
    const isPassedOver = path.endsWith('/.git/objects') || (!rules.narrows && PACKAGES.has(basename(path)));
    const entries = isPassedOver ? [] : await readEntries(path, path === root);
    // A command could open a folder that is closed to us, by changing its mode.
    if (!entries) return [path];
    const state = noteWrites(at(path), true, above, isGuarded);
    const hidden: string[] = [];
    const folders: string[] = [];
    // What is written to a hidden folder is lost, so one that was opened for writing stays.
    let isOfUse =
      path === root || (above === 'closed' && state === 'open') || rules.allows('read', newFileIn(path));
    for (const entry of entries) {
      const child = `${path}/${entry.name}`;
      if (entry.isDirectory()) folders.push(child);
      else if (entry.isSymbolicLink()) noteLink(child, state);
      else if (visitFile(child, entry, state)) isOfUse = true;
      else hidden.push(child);
    }
    const below = await Promise.all(folders.map((folder) => visitFolder(folder, state)));
    isOfUse ||= below.some((paths, nth) => paths[0] !== folders[nth]);
    return isOfUse ? [...hidden, ...below.flat()] : [path];
  }

  /** Whether the file may be read. A socket or a pipe leads to a program outside the sandbox. */
  function visitFile(path: string, entry: Dirent, above: WriteState): boolean {
    const isGuarded = above !== 'sealed' && isReadOnly(at(path), false);
    if (isGuarded) survey.guarded.set(path, undefined);
    if (!entry.isFile() || !rules.allows('read', at(path))) return false;
    if (isEnvFile(entry.name)) survey.envFiles.push(path);
    noteWrites(at(path), false, above, isGuarded);
    return true;
  }

  const hidden = await visitFolder(root, start);
  // Node spells a name that is not UTF-8 with U+FFFD, and the sandbox would find no such file to cover.
  const misspelt = [...hidden, ...survey.readOnly, ...survey.envFiles].find((path) =>
    path.includes('\uFFFD'),
  );
  if (misspelt) {
    throw new SkillkeepError(
      'unsafe-path',
      `${misspelt} cannot be covered, as its name is not UTF-8.`,
      'Rename it.',
    );
  }
  return { ...survey, hidden: [...survey.hidden, ...hidden] };
}

function at(real: string): Location {
  return { path: real, real };
}

/** Stands for a file that a command would create, to ask whether the rules cover a whole folder. */
function newFileIn(folder: string): Location {
  return at(`${folder}/\u0001`);
}

/** Undefined for a link that dangles or loops. */
function findTarget(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Undefined for a folder that is closed, unless it is the root. With `/.`, one that cannot be entered counts too. */
async function readEntries(folder: string, isRoot: boolean): Promise<Dirent[] | undefined> {
  try {
    return await readdir(`${folder}/.`, { withFileTypes: true });
  } catch (error) {
    if (isRoot) throw error;
    if (hasCode(error, 'EACCES')) return undefined;
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return [];
    throw error;
  }
}

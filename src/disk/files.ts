import fs, { type Dirent, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import stubborn from 'stubborn-fs';
import { hasCode, SkillkeepError } from '../core/errors.js';
import { checkLimit } from '../core/limits.js';
import { decodeText } from '../core/text.js';

/** Runs a read, and gives undefined when its path does not exist. */
export function ifExists<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'ENOENT', 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Describes the path itself, not what a link points to. */
export function entryAt(path: string): Stats | undefined {
  return ifExists(() => fs.lstatSync(path, { throwIfNoEntry: false }));
}

export function folderEntries(folder: string): Dirent[] {
  return ifExists(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
}

/** Reading a pipe or a device could wait, or go on, for ever. */
export function requireFile(path: string, stats: Stats): void {
  if (stats.isFile()) return;
  throw new SkillkeepError(
    'not-a-file',
    `${path} is not an ordinary file.`,
    'Remove it, or put a file there.',
  );
}

export function readTextIfExists(path: string): string | undefined {
  const stats = ifExists(() => fs.statSync(path, { throwIfNoEntry: false }));
  if (!stats) return undefined;
  requireFile(path, stats);
  return ifExists(() => decodeText(fs.readFileSync(path)));
}

/** A file's UTF-8 byte-order mark, or `''`. Reading text drops it, so whatever rewrites the file puts it back. */
export function readMark(path: string): string {
  return ifExists(() => fs.readFileSync(path, 'utf8'))?.startsWith('\uFEFF') ? '\uFEFF' : '';
}

/** Reads a SKILL.md, subagent or command file, within the limit for those. */
export function readDefinitionFile(path: string): string {
  const stats = fs.statSync(path);
  requireFile(path, stats);
  checkLimit('definitionBytes', stats.size, path);
  return decodeText(fs.readFileSync(path));
}

/** Node's recursive `mkdir` says ENOENT for a read-only disk; this gives the real reason. */
export function makeFolders(path: string, mode?: number): void {
  if (fs.existsSync(path)) return;
  if (dirname(path) !== path) makeFolders(dirname(path), mode);
  try {
    fs.mkdirSync(path, mode);
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
}

/** A file name that no other process picks. */
export function uniqueName(): string {
  return `${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
}

const HELD_FILE_WAIT_MS = 10_000;

/** Windows refuses a rename while a program has the file open, as scanners and indexers do briefly, so it is retried. */
export function renamePath(from: string, to: string): void {
  // Windows gives the same code for a folder that is in the way, which waiting does not cure.
  const isHeld = (error: unknown): boolean =>
    process.platform === 'win32' && hasCode(error, 'EPERM', 'EACCES', 'EBUSY') && !entryAt(to)?.isDirectory();
  try {
    fs.renameSync(from, to);
    return;
  } catch (error) {
    if (!isHeld(error)) throw error;
  }
  try {
    stubborn.retry.renameSync({ timeout: HELD_FILE_WAIT_MS })(from, to);
  } catch (error) {
    if (!isHeld(error)) throw error;
    throw new SkillkeepError(
      'busy',
      `Another program holds ${entryAt(to) ? to : from}, so it cannot be ${entryAt(to) ? 'replaced' : 'moved'}.`,
      'Close the editor or terminal that has it open, and run the command again. If none has, check its permissions.',
      { cause: error },
    );
  }
}

/** Readers see the old content or the new, never part of either. */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const staged = `${path}.${uniqueName()}.tmp`;
  makeFolders(dirname(path));
  try {
    fs.writeFileSync(staged, content, { flag: 'wx', mode });
    renamePath(staged, path);
  } catch (error) {
    fs.rmSync(staged, { force: true });
    throw error;
  }
}

/** Deletes a file, a link or a whole folder. It never follows a link. */
export function removePath(path: string): void {
  fs.rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

export function removeIfEmpty(folder: string): void {
  try {
    fs.rmdirSync(folder);
  } catch (error) {
    // Windows answers EPERM while another process is deleting the same folder.
    if (process.platform === 'win32' && hasCode(error, 'EPERM')) return;
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT', 'ENOTDIR', 'EBUSY')) throw error;
  }
}

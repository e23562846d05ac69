import {
  closeSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  type StatSyncFn,
  type Stats,
  statSync,
} from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { hasCode } from '../core/errors.js';
import { resolveRealPath } from '../disk/paths.js';
import type { PathResolver } from '../policy/types.js';

/**
 * Resolving an absolute path costs a lookup for each of its names, so a path in the working folder is resolved
 * from there. A result outside that folder may mean that the folder has moved; then the whole path is resolved.
 */
function existingPath(path: string): string {
  const start = process.cwd() + sep;
  const near = `${path}${sep}`.startsWith(start) && resolveRealPath(`.${path.slice(start.length - 1)}`);
  return near && `${near}${sep}`.startsWith(start) ? near : resolveRealPath(path);
}

/** Undefined for a path that is missing, or that leads through a file. */
function statIfExists(path: string, stat: StatSyncFn): Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch (error) {
    if (hasCode(error, 'ENOTDIR')) return undefined;
    throw error;
  }
}

/** Names that don't exist are passed over first, since the errors that they raise cost most of a decision. */
function realPath(path: string): string {
  const parent = dirname(path);
  const isMissing = parent !== path && !statIfExists(path, lstatSync);
  return isMissing ? join(realPath(parent), basename(path)) : existingPath(path);
}

/** Only a regular file is opened, since a pipe or a device could keep the verdict waiting. */
function read(path: string, most: number): Uint8Array | undefined {
  const stats = statIfExists(path, statSync);
  if (!stats?.isFile()) return undefined;
  const bytes = Buffer.allocUnsafe(Math.min(most, stats.size));
  const file = openSync(path, 'r');
  try {
    return bytes.subarray(0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

export const DISK: PathResolver = {
  realPath,
  read,
  list: (path) =>
    statIfExists(path, statSync)?.isDirectory() ? readdirSync(path, { withFileTypes: true }) : [],
};

import { type Dirent, lstatSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { hasCode } from '../core/errors.js';
import { landingPath } from '../disk/paths.js';
import type { PathResolver } from '../policy/types.js';

/**
 * The system looks at each name of an absolute path, but is told the real path of the working folder at
 * once. An answer outside that folder may mean that it has moved, so the whole path is then resolved.
 */
function existingPath(path: string): string {
  const start = process.cwd() + sep;
  const near = `${path}${sep}`.startsWith(start) && landingPath(`.${path.slice(start.length - 1)}`);
  return near && `${near}${sep}`.startsWith(start) ? near : landingPath(path);
}

/** Names that don't exist are passed over first, since the errors that they raise cost most of a decision. */
function realPath(path: string): string {
  const parent = dirname(path);
  const isMissing = parent !== path && !lstatSync(path, { throwIfNoEntry: false });
  return isMissing ? join(realPath(parent), basename(path)) : existingPath(path);
}

export const DISK: PathResolver = {
  realPath,
  list(path): Dirent[] {
    try {
      return statSync(path, { throwIfNoEntry: false })?.isDirectory()
        ? readdirSync(path, { withFileTypes: true })
        : [];
    } catch (error) {
      if (hasCode(error, 'ENOTDIR')) return [];
      throw error;
    }
  },
};

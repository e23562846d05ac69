import { type Dirent, lstatSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { hasCode } from '../core/errors.js';
import { landingPath } from '../disk/paths.js';
import { buildPolicy } from '../policy/policy.js';
import type { PathResolver, Policy, PolicyOptions } from '../policy/types.js';

/** Names that don't exist are passed over first, since the errors that they raise cost most of a decision. */
function realPath(path: string): string {
  const isMissing = dirname(path) !== path && !lstatSync(path, { throwIfNoEntry: false });
  return isMissing ? join(realPath(dirname(path)), basename(path)) : landingPath(path);
}

const DISK: PathResolver = {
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

/** Rules for tool calls. Throws `invalid-rule` on one that cannot be read. */
export function createPolicy(options: PolicyOptions = {}): Policy {
  const { cwd = '.', home = homedir(), resolver = DISK, protect = [] } = options;
  const stateDir = process.env.SKILLKEEP_HOME;
  return buildPolicy({
    ...options,
    cwd: resolve(cwd),
    home,
    resolver,
    protect: stateDir ? [...protect, resolve(stateDir)] : protect,
  });
}

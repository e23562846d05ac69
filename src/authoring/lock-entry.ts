import { basename, dirname, resolve } from 'node:path';
import { isInside } from '../core/paths.js';
import { entryAt } from '../disk/files.js';
import { portableRelative, resolveRealPath } from '../disk/paths.js';
import type { LockEntry } from '../project/lock-entry.js';
import { entryIn } from '../project/lockfile.js';
import { readLockfileOf } from '../project/parse-lockfile.js';
import { findPlaces } from '../project/places.js';
import { hostScopeAt, projectScope, type Scope, userScope } from '../project/scope.js';

/** The lockfile's entry, if the skill's folder was installed from somewhere else and is not its author's own. */
export function findLockEntry(folder: string): LockEntry | undefined {
  const dir = resolveRealPath(folder);
  const places = findPlaces({ cwd: dirname(dir) });
  const holds = ({ name, root, skillsDir }: Scope): boolean =>
    isInside(resolveRealPath(dirname(skillsDir)), dir) ||
    // A client's copy, such as `.claude/skills/<name>`.
    (name === 'project' && /^\.[^./]/.test(portableRelative(root, dir)));
  // In a host's folder, a skill is at the top or, disabled, two folders further down.
  const host = [dirname(dir), resolve(dir, '../../..')]
    .map(hostScopeAt)
    .find(
      (each) => (each.root === dirname(dir) || isInside(each.itemsDir, dir)) && entryAt(each.lockfilePath),
    );
  const scope = host ?? [userScope(places), projectScope(places)].find((each) => each && holds(each));
  return scope && entryIn(readLockfileOf(scope), { kind: 'skill', name: basename(dir) });
}

import { basename, dirname } from 'node:path';
import { readTextIfExists } from '../../disk/files.js';
import { landingPath } from '../../disk/paths.js';
import type { Tree } from '../../disk/tree.js';
import { verifySignature } from '../../manager/trust/signature.js';
import { entryIn } from '../../project/lockfile.js';
import { parseLockfile } from '../../project/parse-lockfile.js';
import { findPlaces } from '../../project/places.js';
import { projectScope, userScope } from '../../project/scope.js';

/**
 * Throws `bad-signature` for an author's skill that has changed since it was signed. An installed skill may be
 * patched or renamed: its signature was checked on the source's files, and `check` watches the copy.
 */
export function checkSignature(dir: string, name: string, tree: Tree): void {
  if (!wasSignedAtInstall(landingPath(dir))) verifySignature(name, tree);
}

function wasSignedAtInstall(dir: string): boolean {
  // A disabled skill is in a folder beside that of the others.
  const agentsDir = dirname(dirname(dir));
  const scopes = [projectScope(findPlaces({ cwd: agentsDir })), userScope(findPlaces())];
  const scope = scopes.find((each) => each && landingPath(dirname(each.skillsDir)) === agentsDir);
  const text = scope && readTextIfExists(scope.lockfilePath);
  if (!scope || !text) return false;
  return !!entryIn(parseLockfile(text, scope.lockfilePath), { kind: 'skill', name: basename(dir) })?.signer;
}

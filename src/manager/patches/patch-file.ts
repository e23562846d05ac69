import { SkillkeepError } from '../../core/errors.js';
import { readTextIfExists } from '../../disk/files.js';
import { sha256 } from '../../disk/tree.js';
import type { Item, LockEntry } from '../../project/lockfile.js';
import { typedName } from '../checkout.js';
import type { Layout } from '../layout.js';

export function patchDigest(patch: string): string {
  return `sha256:${sha256(patch)}`;
}

/** The patch that the entry locks, even if a checkout has given its file other line ends. */
export function readPatch(layout: Layout, item: Item, { patch_digest }: LockEntry): string {
  const path = layout.landing(layout.patchPath(item));
  const text = readTextIfExists(path);
  const patch = [text, text?.replaceAll('\r\n', '\n')].find(
    (form) => form && patchDigest(form) === patch_digest,
  );
  if (patch !== undefined) return patch;
  throw new SkillkeepError(
    'invalid-patch',
    `${path} is ${text === undefined ? 'missing' : 'not the patch that is locked; even an editor that trims white space changes it'}.`,
    `Take it back from git, or record the installed copy again with "skillkeep patch ${typedName(item)}".`,
  );
}

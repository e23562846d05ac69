import { messageOf } from '../core/errors.js';
import { readTree } from '../disk/read-tree.js';
import { checkTree } from '../disk/safe-tree.js';
import { hashTree, type Tree } from '../disk/tree.js';
import { cachedBytecodeIn } from '../items/bytecode.js';
import { readEffectiveSettings } from '../project/effective-settings.js';
import { findPlaces, type PlaceOptions } from '../project/places.js';
import type { Settings } from '../project/settings.js';
import { publisherWith } from './publishers.js';
import { verifySignature } from './signature.js';

/** A skill as a catalog gives it. */
export interface SkillOnDisk {
  readonly name: string;
  readonly dir?: string;
  readonly untrusted?: boolean;
  /** A plugin's skill runs the plugin's other files too, so it is trusted only with all of them. */
  readonly plugin?: { readonly name: string; readonly dir: string };
}

export interface TrustStatus {
  readonly trusted: boolean;
  readonly reason: string;
}

/**
 * Whether the user's own settings trust the skill's bytes as they are now: approved at their hash, or signed by
 * a listed publisher. A host can pass it as a session's `trust`. It never throws: any doubt is a no.
 *
 * It overlooks the bytecode that Python has cached in the skill, which a session deletes before each grant.
 */
export function userTrusts(skill: SkillOnDisk, options: PlaceOptions = {}): boolean {
  try {
    const { user } = readEffectiveSettings(findPlaces(options), { global: true });
    return !!(user.approved ?? user.publishers) && readTrustStatus(skill, user).trusted;
  } catch {
    return false;
  }
}

export function readTrustStatus(skill: SkillOnDisk, user: Settings): TrustStatus {
  const { name, untrusted } = skill;
  const { name: signedName, dir } = skill.plugin ?? skill;
  const no = (reason: string): TrustStatus => ({ trusted: false, reason });
  if (dir === undefined || untrusted) return no('It is not in a folder that can be trusted.');
  const approved = Object.hasOwn(user.approved ?? {}, name) ? user.approved?.[name] : undefined;
  try {
    const tree = readFilesToTrust(dir);
    if (approved && approved === hashTree(tree))
      return { trusted: true, reason: 'You approved these files.' };
    const key = verifySignature(signedName, tree);
    const publisher = key && publisherWith(key, user);
    if (publisher !== undefined) return { trusted: true, reason: `It is signed by ${publisher}.` };
    if (approved) return no('It has changed since you approved it.');
    return no(key ? `Its signer, ${key.fingerprint}, is not among your publishers.` : 'It is not signed.');
  } catch (error) {
    return no(messageOf(error));
  }
}

/** Unlike `check`, trust counts `node_modules` and `.env` files: each can be run, or change what a script does. */
export function readFilesToTrust(dir: string): Tree {
  const files = readTree(dir);
  checkTree(files, dir);
  const bytecode = cachedBytecodeIn(dir, files);
  return files.filter((file) => !bytecode.has(file));
}

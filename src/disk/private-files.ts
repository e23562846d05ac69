import { ignoredBelow } from './ignored.js';
import { looksSecret } from './litter.js';
import type { Variables } from './personal-ignores.js';
import { bytesOf, type TreeFile } from './tree.js';

const LARGEST_KEY_BYTES = 16_384;
const KEY_START = /^(?:-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File)|^\{.*"private_key": ?"-----BEGIN/s;

/** Says which files of a skill's folder are its owner's alone: `.env` files, keys, and what git ignores. */
export function privateFilesIn(folder: string, env?: Variables): (file: TreeFile) => boolean {
  const isIgnored = ignoredBelow(folder, env);
  // A .gitignore itself always counts, or adding one could hide any other added file.
  return (file) => isSecret(file) || (!/(^|\/)\.gitignore$/.test(file.path) && isIgnored(file.path));
}

export function isSecret(file: TreeFile): boolean {
  return (
    looksSecret(file.path) || (file.size <= LARGEST_KEY_BYTES && KEY_START.test(bytesOf(file).toString()))
  );
}

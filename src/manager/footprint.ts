import { decodeText } from '../core/text.js';
import { bytesOf, type Tree, type TreeFile } from '../disk/tree.js';
import { type Footprint, footprintOf } from '../policy/footprint.js';
import type { ItemKind } from '../project/lockfile.js';
import type { Definition } from '../sources/definition.js';

const LARGEST_TEXT_BYTES = 16 * 1024 * 1024;

export function treeFootprint(kind: ItemKind, definition: Definition | undefined, tree: Tree): Footprint {
  const files = tree.map((file) => ({
    path: file.path,
    executable: file.kind === 'executable',
    text: () => textOf(file),
  }));
  return footprintOf({ ...definition, kind }, files);
}

/** One odd byte must not hide a text from review, so only a file that starts with several counts as binary. */
function textOf(file: TreeFile): string | undefined {
  if (file.size > LARGEST_TEXT_BYTES) return undefined;
  const bytes = bytesOf(file);
  const isBinary =
    !/\.md$/i.test(file.path) &&
    /^(?!#!)(?:[^\0\uFFFD]*[\0\uFFFD]){8}/.test(decodeText(bytes.subarray(0, 256)));
  return isBinary ? undefined : decodeText(bytes);
}

import { fileOf, type Tree } from '../../disk/tree.js';
import { exactText } from '../patches/text-file.js';

/** The tree as git's `autocrlf` would leave it in either direction: all LF, and all CRLF. */
export function withOtherLineEnds(tree: Tree): Tree[] {
  return ['\n', '\r\n'].map((end) =>
    tree.map((file) => {
      const text = file.kind === 'link' ? undefined : exactText(file);
      return text === undefined ? file : fileOf(file.path, text.replace(/\r?\n/g, end), file.kind);
    }),
  );
}

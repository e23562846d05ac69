import { gzipSync } from 'fflate';
import { packTar } from 'modern-tar';
import { compareText } from '../core/order.js';
import { bytesOf, type Tree } from '../disk/tree.js';

/**
 * A .tar.gz whose bytes follow from the tree alone: no times, owners or umask. Node's zlib compresses
 * differently between versions and processors, so the bundled deflate is used.
 */
export async function archiveOf(tree: Tree): Promise<Uint8Array> {
  const entries = tree
    .toSorted((a, b) => compareText(a.path, b.path))
    .map((file) => {
      const bytes = bytesOf(file);
      const header = { name: file.path, mtime: new Date(0), mode: file.kind === 'file' ? 0o644 : 0o755 };
      return file.kind === 'link'
        ? { header: { ...header, type: 'symlink' as const, size: 0, linkname: bytes.toString() } }
        : { header: { ...header, size: bytes.length }, body: bytes };
    });
  return gzipSync(await packTar(entries), { mtime: 0 });
}

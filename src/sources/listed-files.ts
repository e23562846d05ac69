import { checkLimit } from '../core/limits.js';
import type { TreeFile } from '../disk/tree.js';
import type { Allowance, ListedFile, Snapshot } from './source.js';

const indexes = new WeakMap<readonly ListedFile[], Map<string, ListedFile[]>>();

/** The files at or below a path of the snapshot; `''` is its root. */
export function listedAt({ files }: Snapshot, path: string): readonly ListedFile[] {
  if (path === '') return files;
  let index = indexes.get(files);
  if (!index) {
    index = new Map();
    for (const file of files) {
      for (let end = file.path.length; end > 0; end = file.path.lastIndexOf('/', end - 1)) {
        const key = file.path.slice(0, end);
        if (!index.get(key)?.push(file)) index.set(key, [file]);
      }
    }
    indexes.set(files, index);
  }
  return index.get(path) ?? [];
}

/** Makes the files ready to read, and throws if they are past the allowance. */
export async function fetchWithin(
  snapshot: Snapshot,
  files: readonly ListedFile[],
  allowance: Allowance,
): Promise<void> {
  const sizes = (await snapshot.fetch?.(files, allowance)) ?? files.map(({ size = 0 }) => size);
  checkLimit(
    allowance.limit,
    sizes.reduce((sum, size) => sum + size, 0),
    allowance.subject,
  );
}

/** Reads a definition or a manifest, within the limit for those. */
export async function readSmallFile(snapshot: Snapshot, file: ListedFile): Promise<TreeFile> {
  await fetchWithin(snapshot, [file], { limit: 'definitionBytes', subject: file.path });
  return snapshot.read(file);
}

import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { bytesOf, LARGE_FILE_BYTES, type TreeFile } from '../../../disk/tree.js';
import type { Item } from '../../../items/kinds.js';
import { type LockEntry, originOf } from '../../../project/lock-entry.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { listedItemFiles, plainPath, withinItem } from '../../../sources/item-files.js';
import type { ListedFile, Locator, Snapshot } from '../../../sources/source.js';
import type { InstalledScope } from '../../installed/installed-scope.js';
import type { InstallStatus } from '../../installed/status.js';
import { unlessGone } from '../../plan/locked-files.js';

/** An item whose source may have something newer. */
export interface Outdated {
  readonly installed: InstalledScope;
  readonly item: Item;
  readonly entry: LockEntry;
  readonly status: InstallStatus;
  readonly newest: Locator;
}

/** Whether git's ids show that a newer commit ships the locked files, so that none of them need be fetched. */
export async function isListedAsLocked(
  { item, entry, status }: Outdated,
  newer: Snapshot,
  fetcher: Fetcher,
): Promise<boolean> {
  if (!entry.commit || !newer.origin.commit || newer.origin.ref !== entry.ref) return false;
  const path = plainPath(entry.path);
  const listed = (snapshot: Snapshot): ListedFile[] =>
    listedItemFiles(snapshot, item.kind, path).map((file) => withinItem(file, item.kind, path));
  const files = listed(newer);
  // A link's id says nothing of the file that it names.
  if (files.length === 0 || files.some(({ kind }) => kind === 'link')) return false;
  if (status.state !== 'locked' || entry.patch_digest || entry.renamed_from) {
    const locked = await fetcher.open(originOf(entry)).catch(unlessGone);
    return locked !== undefined && describe(listed(locked)) === describe(files);
  }
  // The copy is the locked files, and asking it spares a cold cache the locked commit.
  const algorithm = entry.commit.length === 40 ? 'sha1' : 'sha256';
  const executables = new Set(entry.executables);
  const copied: ListedFile[] = [];
  for (const file of status.copy.tree) {
    const kind = file.kind === 'link' ? file.kind : executables.has(file.path) ? 'executable' : 'file';
    copied.push({ path: file.path, kind, id: await readBlobId(file, algorithm) });
  }
  return describe(copied) === describe(files);
}

function describe(files: readonly ListedFile[]): string {
  return files
    .map(({ path, kind, id }) => `${kind} ${id} ${path}`)
    .sort()
    .join('\0');
}

async function readBlobId(file: TreeFile, algorithm: string): Promise<string> {
  const { content, size } = file;
  const hash = createHash(algorithm).update(`blob ${size}\0`);
  const isLarge = 'diskPath' in content && size > LARGE_FILE_BYTES;
  for await (const chunk of isLarge ? createReadStream(content.diskPath) : [bytesOf(file)])
    hash.update(chunk);
  return hash.digest('hex');
}

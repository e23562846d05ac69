import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { hasCode } from '../core/errors.js';
import { folderEntries, makeFolders, removePath, uniqueName } from '../disk/files.js';
import type { DiskFile, FileContent } from '../disk/tree.js';
import { LARGE_FILE_BYTES } from '../disk/tree.js';

const MEMORY_BYTES = 12 * 1024 * 1024;
const ABANDONED_AFTER_MS = 24 * 60 * 60_000;

/** The cache folder, and room for one run's downloads. */
export class Scratch {
  readonly #wantedCacheDir: string;
  readonly #cleanUps: (() => void)[] = [];
  #folders: { cache: string; own: string } | undefined;
  #shared: { path: string; descriptor: number } | undefined;
  #memoryLeft = MEMORY_BYTES;
  #names = 0;

  constructor(cacheDir: string) {
    this.#wantedCacheDir = cacheDir;
  }

  /** With a home that cannot be written, it lasts for this run only. */
  get cacheDir(): string {
    return this.#make().cache;
  }

  /** A path that nothing is at yet, on the cache's file system. */
  newPath(): string {
    return join(this.#make().own, String(this.#names++));
  }

  /** Keeps a stream of `size` bytes: a large one in a file of its own, and others as `keepSmall` does. */
  async keep(chunks: AsyncIterable<Uint8Array>, size: number): Promise<FileContent> {
    if (size > LARGE_FILE_BYTES) return this.keepOnDisk(chunks);
    const parts: Uint8Array[] = [];
    for await (const chunk of chunks) parts.push(chunk);
    return this.keepSmall(parts, size);
  }

  /** In memory while there is room. The rest share one file, since making and deleting thousands takes seconds. */
  keepSmall(parts: readonly Uint8Array[], size: number): FileContent {
    if (size <= this.#memoryLeft) {
      this.#memoryLeft -= size;
      return Buffer.concat(parts);
    }
    this.#shared ??= this.#openShared();
    const { path, descriptor } = this.#shared;
    const offset = fs.fstatSync(descriptor).size;
    for (const part of parts) fs.writeFileSync(descriptor, part);
    return { sharedPath: path, offset, length: size };
  }

  async keepOnDisk(chunks: AsyncIterable<Uint8Array>): Promise<DiskFile['content']> {
    const path = this.newPath();
    const descriptor = fs.openSync(path, 'wx');
    try {
      for await (const chunk of chunks) fs.writeFileSync(descriptor, chunk);
    } finally {
      fs.closeSync(descriptor);
    }
    return { diskPath: path };
  }

  onClose(cleanUp: () => void): void {
    this.#cleanUps.push(cleanUp);
  }

  close(): void {
    for (const cleanUp of this.#cleanUps.splice(0).reverse()) cleanUp();
  }

  #openShared(): { path: string; descriptor: number } {
    const path = this.newPath();
    const descriptor = fs.openSync(path, 'wx');
    this.onClose(() => {
      this.#shared = undefined;
      fs.closeSync(descriptor);
    });
    return { path, descriptor };
  }

  #make(): { cache: string; own: string } {
    if (this.#folders) return this.#folders;
    const shared = join(this.#wantedCacheDir, 'tmp');
    let folders = { cache: this.#wantedCacheDir, own: join(shared, `${Date.now()}-${uniqueName()}`) };
    try {
      makeFolders(folders.own, 0o700);
      for (const { name } of folderEntries(shared)) {
        if (isAbandonedScratch(name)) removePath(join(shared, name));
      }
    } catch (error) {
      if (!hasCode(error, 'EACCES', 'EROFS', 'EPERM', 'ENOTDIR')) throw error;
      const own = fs.mkdtempSync(join(tmpdir(), 'skillkeep-'));
      folders = { cache: own, own };
    }
    this.onClose(() => removePath(folders.own));
    this.#folders = folders;
    return folders;
  }
}

/** Left by a run that was killed. */
export function isAbandonedScratch(name: string): boolean {
  return !(Date.now() - Number.parseInt(name, 10) < ABANDONED_AFTER_MS);
}

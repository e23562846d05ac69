import { readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { BUILD_ID } from '../core/build.js';
import { writeAtomically } from './files.js';

/** Data that can be worked out again at any time, so a cache that cannot be read or written is no fault. */
export interface DerivedCache<Data> {
  read(): Data | undefined;
  write(data: Data): void;
}

export function cachePath(cacheDir: string, bucket: string, key: string, extension: string): string {
  return join(cacheDir, bucket, `${shortDigest(key)}.${extension}`);
}

export function derivedCache<Data>(cacheDir: string, bucket: string, key: string): DerivedCache<Data> {
  const path = cachePath(cacheDir, bucket, key, 'json');
  return {
    read(): Data | undefined {
      try {
        const saved = JSON.parse(readFileSync(path, 'utf8'));
        return saved.build === BUILD_ID && saved.key === key ? saved.data : undefined;
      } catch {
        return undefined;
      }
    },
    write(data: Data): void {
      try {
        writeAtomically(path, JSON.stringify({ build: BUILD_ID, key, data }), 0o600);
      } catch {
        // A read-only or full home only costs speed.
      }
    },
  };
}

/** Changes whenever the file does. Undefined while the file is so new that an edit could get the same times. */
export function fileStamp({ size, ino, mtimeMs, ctimeMs }: Stats): string | undefined {
  const clockStepMs = ctimeMs % 1000 === 0 ? 2000 : 20;
  return Math.abs(Date.now() - ctimeMs) < clockStepMs ? undefined : `${size}:${ino}:${mtimeMs}:${ctimeMs}`;
}

/** Names a cache file without loading `node:crypto`. A clash is a miss, since the file holds its key. */
function shortDigest(key: string): string {
  let digest = 0;
  for (const char of key) digest = (digest * 131 + (char.codePointAt(0) ?? 0)) % (2 ** 45 - 55);
  return digest.toString(36);
}

import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, test } from 'vitest';
import { bytesOf, digestOf, LARGE_FILE_BYTES, sha256 } from '../../src/disk/tree.js';
import { Scratch } from '../../src/sources/scratch.js';
import { tempDir } from '../support/files.js';

test('small files past the room in memory share one file, and read back as they were', async () => {
  const scratch = new Scratch(tempDir());
  const originals = Array.from({ length: 40 }, (_, at) => randomBytes(LARGE_FILE_BYTES - at));
  originals.push(Buffer.alloc(0), randomBytes(LARGE_FILE_BYTES + 1));
  const files = await Promise.all(
    originals.map(async (bytes) => ({
      path: 'a',
      kind: 'file',
      size: bytes.length,
      content: await scratch.keep([bytes.subarray(0, 7), bytes.subarray(7)], bytes.length),
    })),
  );
  expect(files.map((file) => sha256(bytesOf(file)))).toEqual(originals.map(sha256));
  expect(files.map(digestOf)).toEqual(originals.map(sha256));
  expect(readdirSync(dirname(scratch.newPath()))).toHaveLength(2);
  scratch.close();
  expect(readdirSync(`${scratch.cacheDir}/tmp`)).toEqual([]);
});

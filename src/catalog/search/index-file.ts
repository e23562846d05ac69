import { readFileSync } from 'node:fs';
import { BUILD_ID } from '../../core/build.js';
import { writeAtomically } from '../../disk/files.js';
import type { SearchIndex } from './postings.js';

// The file is a line of JSON and then each array as it lies in memory, so that reading it copies nothing.

export function writeIndexFile(path: string, index: SearchIndex): void {
  const arrays = [index.terms, index.termStarts, index.postings, index.fieldStarts, index.text];
  const lengths = arrays.map(({ length }) => length);
  const header = JSON.stringify({ build: BUILD_ID, versions: index.versions, lengths });
  const alignment = ' '.repeat(3 - (Buffer.byteLength(header) % 4));
  const parts = arrays.map(({ buffer, byteOffset, byteLength }) =>
    Buffer.from(buffer, byteOffset, byteLength),
  );
  try {
    writeAtomically(path, Buffer.concat([Buffer.from(`${header}${alignment}\n`), ...parts]), 0o600);
  } catch {
    // A read-only or full home only costs speed.
  }
}

/** Undefined for a file that is missing, damaged or another build's. */
export function readIndexFile(path: string): SearchIndex | undefined {
  try {
    const bytes = readFileSync(path);
    let end = bytes.indexOf('\n') + 1;
    const { build, versions, lengths } = JSON.parse(bytes.toString('utf8', 0, end));
    const next = <Numbers extends ArrayBufferView>(
      Kind: new (buffer: ArrayBuffer, offset: number, length: number) => Numbers,
    ): Numbers => {
      const array = new Kind(bytes.buffer, bytes.byteOffset + end, lengths.shift());
      end += array.byteLength;
      return array;
    };
    const index = {
      versions,
      terms: next(Int32Array),
      termStarts: next(Int32Array),
      postings: next(Int32Array),
      fieldStarts: next(Int32Array),
      text: next(Uint16Array),
    };
    return build === BUILD_ID && end === bytes.length ? index : undefined;
  } catch {
    return undefined;
  }
}

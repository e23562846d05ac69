import { readFileSync } from 'node:fs';
import { deserialize, serialize } from 'node:v8';
import { BUILD_ID } from '../../core/build.js';
import { writeAtomically } from '../../disk/files.js';
import type { SearchIndex } from './postings.js';

export function readIndexFile(path: string): SearchIndex | undefined {
  try {
    const { build, index } = deserialize(readFileSync(path));
    return build === BUILD_ID ? index : undefined;
  } catch {
    return undefined;
  }
}

export function writeIndexFile(path: string, index: SearchIndex): void {
  try {
    writeAtomically(path, serialize({ build: BUILD_ID, index }), 0o600);
  } catch {
    // A read-only or full home only costs speed.
  }
}

import { closeSync, openSync, readFileSync, readSync } from 'node:fs';
import { checkLimit } from '../core/limits.js';
import { decodeText } from '../core/text.js';

export type FileKind = 'file' | 'executable' | 'link';

/** Bytes in memory, the file on disk that holds them, or their place among others. */
export type FileContent = Buffer | { readonly diskPath: string } | Slice;

/** A part of a file that holds the bytes of many small ones. */
export interface Slice {
  readonly sharedPath: string;
  readonly offset: number;
  readonly length: number;
}

export interface TreeFile {
  /** From the tree's root, with `/`. */
  readonly path: string;
  readonly kind: FileKind;
  readonly size: number;
  /** For a link, its target. */
  readonly content: FileContent;
}

export type DiskFile = TreeFile & { readonly content: { readonly diskPath: string } };

/** The files of one skill. Folders are implied by the paths. */
export type Tree = readonly TreeFile[];

/** A larger file stays on disk while it is fetched, hashed and copied. */
export const LARGE_FILE_BYTES = 512 * 1024;
const CHUNK_BYTES = 64 * 1024;
const digests = new WeakMap<FileContent, string>();

/** Loaded at need: the hook imports this file and seldom hashes, and loading takes a tenth of its time. */
function crypto(): typeof import('node:crypto') {
  return process.getBuiltinModule('node:crypto');
}

export function fileOf(path: string, content: Buffer | string, kind: FileKind = 'file'): TreeFile {
  const bytes = typeof content === 'string' ? Buffer.from(content) : content;
  return { path, kind, size: bytes.length, content: bytes };
}

export function bytesOf({ content }: TreeFile): Buffer {
  if ('diskPath' in content) return readFileSync(content.diskPath);
  return 'sharedPath' in content ? readSlice(content) : content;
}

function readSlice({ sharedPath, offset, length }: Slice): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  const descriptor = openSync(sharedPath, 'r');
  try {
    if (readSync(descriptor, bytes, 0, length, offset) < length)
      throw new Error(`${sharedPath} is cut short.`);
  } finally {
    closeSync(descriptor);
  }
  return bytes;
}

/** The text of a SKILL.md or subagent file, within the limit for those. */
export function definitionText(file: TreeFile): string {
  checkLimit('definitionBytes', file.size, file.path);
  return decodeText(bytesOf(file));
}

export function sha256(content: string | Uint8Array): string {
  return crypto().hash('sha256', content);
}

/** The SHA-256 of a file's bytes, in hex. */
export function digestOf(file: TreeFile): string {
  const { content, size } = file;
  let digest = digests.get(content);
  if (digest === undefined) {
    digest =
      'diskPath' in content && size > LARGE_FILE_BYTES
        ? digestInChunks(content.diskPath)
        : sha256(bytesOf(file));
    digests.set(content, digest);
  }
  return digest;
}

function digestInChunks(path: string): string {
  const digest = crypto().createHash('sha256');
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const descriptor = openSync(path, 'r');
  try {
    for (let size = readSync(descriptor, chunk); size > 0; size = readSync(descriptor, chunk)) {
      digest.update(chunk.subarray(0, size));
    }
  } finally {
    closeSync(descriptor);
  }
  return digest.digest('hex');
}

/** The lockfile's `hash`: SHA-256 over the byte-sorted lines `path TAB sha256 LF`. */
export function hashTree(tree: Tree): string {
  const lines = tree.map((file) => Buffer.from(`${file.path}\t${digestOf(file)}\n`));
  return `sha256:${sha256(Buffer.concat(lines.sort(Buffer.compare)))}`;
}

export function executablesOf(tree: Tree): string[] {
  return tree.flatMap(({ path, kind }) => (kind === 'executable' ? [path] : [])).sort();
}

/** The tree with exactly these files executable. */
export function withExecutables(tree: Tree, executables: readonly string[]): Tree {
  const wanted = new Set(executables);
  return tree.map((file) => {
    const kind = wanted.has(file.path) ? 'executable' : 'file';
    return file.kind === 'link' || file.kind === kind ? file : { ...file, kind };
  });
}

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { tempDir } from './files.js';

/** Unpacks `<name>.tar.gz` from the folder in SKILLKEEP_DATA, and returns the unpacked folder. */
export function unpackData(name) {
  if (!process.env.SKILLKEEP_DATA) throw new Error(`Set SKILLKEEP_DATA to the folder with ${name}.tar.gz.`);
  const dir = tempDir();
  execFileSync('tar', ['-xzf', join(process.env.SKILLKEEP_DATA, `${name}.tar.gz`), '-C', dir]);
  return join(dir, name);
}

/** Every Markdown file below `root`, with its path from there and its text. */
export function markdownFiles(root) {
  return fs
    .readdirSync(root, { recursive: true })
    .filter((path) => path.endsWith('.md') && fs.statSync(join(root, path)).isFile())
    .sort()
    .map((path) => ({ path, text: fs.readFileSync(join(root, path), 'utf8') }));
}

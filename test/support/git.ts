import { execFileSync } from 'node:child_process';
import { pathToFileURL } from 'node:url';
import { tempDir, writeFiles } from './files.js';

const IDENTITY = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];

export function git(cwd, ...args) {
  return execFileSync('git', [...IDENTITY, ...args], { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();
}

/** Writes the files, commits everything in the work tree, and returns the commit. */
export function commit(dir, files = {}) {
  writeFiles(dir, files);
  git(dir, 'add', '-A');
  git(dir, 'commit', '-q', '--allow-empty', '-m', 'change');
  return git(dir, 'rev-parse', 'HEAD');
}

/** A real repository with one commit. Its default branch is deliberately not `main`. */
export function makeRepo(files, dir = tempDir()) {
  git(dir, 'init', '-q', '--template=', '-b', 'trunk');
  return { dir, url: pathToFileURL(dir).href, head: commit(dir, files) };
}

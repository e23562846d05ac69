// Reads and writes by a path that has been judged with its links resolved. A command that runs meanwhile could
// put a link in that path, so none is followed.
import fs, { constants } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hasCode, SkillkeepError } from '../core/errors.js';

const LARGEST_FILE_BYTES = 32 * 1024 * 1024;
/** macOS refuses a link anywhere in the path with this flag, which Node does not name. */
const O_NOFOLLOW_ANY = 0x2000_0000;
const NO_LINKS = process.platform === 'darwin' ? O_NOFOLLOW_ANY : (constants.O_NOFOLLOW ?? 0);

/** Gives `work` a path to the folder. On Linux it goes through a descriptor, so it cannot be led elsewhere. */
function inFolder<Result>(folder: string, work: (pinned: string) => Result): Result {
  if (process.platform !== 'linux') return work(folder);
  const descriptor = fs.openSync(folder, constants.O_RDONLY | constants.O_DIRECTORY);
  const pinned = `/proc/self/fd/${descriptor}`;
  try {
    if (fs.readlinkSync(pinned) === folder) return work(pinned);
    throw new SkillkeepError('unsafe-path', `${folder} has just been moved.`, 'Try again.');
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replace(pinned, () => folder);
    throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

function withFile<Result>(
  path: string,
  flags: number,
  work: (descriptor: number, size: number) => Result,
): Result {
  // Without O_NONBLOCK, opening a pipe would wait for its other end.
  const descriptor = inFolder(dirname(path), (folder) =>
    fs.openSync(join(folder, basename(path)), flags | NO_LINKS | (constants.O_NONBLOCK ?? 0)),
  );
  try {
    const stats = fs.fstatSync(descriptor);
    if (stats.isFile()) return work(descriptor, stats.size);
    throw new SkillkeepError('not-a-file', `${path} is not an ordinary file.`, 'List a folder with Glob.');
  } finally {
    fs.closeSync(descriptor);
  }
}

export function readRealFile(path: string): Buffer {
  return withFile(path, constants.O_RDONLY, (descriptor, size) => {
    if (size <= LARGEST_FILE_BYTES) return fs.readFileSync(descriptor);
    throw new SkillkeepError('limit-exceeded', `${path} is past the limit of 32 MiB.`, 'Use Bash on it.');
  });
}

export function readRealFolder(path: string): fs.Dirent[] {
  return inFolder(path, (folder) => fs.readdirSync(folder, { withFileTypes: true }));
}

/** Writes in place, so that the file keeps its mode, and a sandbox that is running keeps its mounts. */
export function writeRealFile(path: string, content: string): void {
  makeRealFolders(dirname(path));
  withFile(path, constants.O_WRONLY | constants.O_CREAT, (descriptor) => {
    fs.writeFileSync(descriptor, content);
    fs.ftruncateSync(descriptor, Buffer.byteLength(content));
  });
}

function makeRealFolders(path: string): void {
  if (fs.existsSync(path)) return;
  makeRealFolders(dirname(path));
  try {
    inFolder(dirname(path), (folder) => fs.mkdirSync(join(folder, basename(path))));
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw error;
  }
}

// No event says how the client was started, so its flags are read from the processes above the hook.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';

/** The hook's shell, a launcher such as a version manager's, and the client. */
const LEVELS = 3;

let commandLines: string[][] | undefined;

/** The folders that the client was given with a flag such as `--plugin-dir`. `cwd` is where it was started. */
export function readFolderFlag(flag: string, cwd: string): string[] {
  commandLines ??= readCommandLines(process.ppid, LEVELS);
  return commandLines.flatMap((args) => valuesOf(flag, args)).map((value) => resolve(cwd, value));
}

/** A flag may take several values, up to the next flag. */
function valuesOf(flag: string, args: readonly string[]): string[] {
  let isInFlag = false;
  return args.flatMap((arg) => {
    if (!arg.startsWith('-')) return isInFlag && arg ? arg : [];
    isInFlag = arg === flag;
    return arg.startsWith(`${flag}=`) ? arg.slice(flag.length + 1) : [];
  });
}

function readCommandLines(pid: number, levels: number): string[][] {
  if (levels === 0 || !(pid > 1)) return [];
  try {
    const [parent, args] = process.platform === 'linux' ? readFromProc(pid) : readFromPs(pid);
    return [args, ...readCommandLines(parent, levels - 1)];
  } catch {
    // A skill that stays unfound for this is reported as it loads.
    return [];
  }
}

function readFromProc(pid: number): [parent: number, args: string[]] {
  const parent = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return [Number(parent), readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0')];
}

/** `ps` joins arguments with spaces, so the text after each flag counts both whole and word by word. */
function readFromPs(pid: number): [parent: number, args: string[]] {
  // Loading it takes 6 ms, which Linux need not spend.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const { stdout } = spawnSync('/bin/ps', ['-ww', '-o', 'ppid=,args=', '-p', String(pid)], {
    encoding: 'utf8',
  });
  const args = stdout.split(/ (?=-)/).flatMap((part) => {
    const [flag = '', ...words] = part.trim().split(' ');
    return [flag, words.join(' '), ...words];
  });
  return [Number.parseInt(stdout, 10), args];
}

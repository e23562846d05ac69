import { spawnSync } from 'node:child_process';
import { dirname, join, resolve } from 'node:path';

export type Variables = Readonly<Record<string, string | undefined>>;

const known = new Map<string, readonly string[]>();

/** The files with ignore rules that are not committed: the repository's `info/exclude`, then the user's own. */
export function personalIgnoreFiles(repository: string, env: Variables): readonly string[] {
  const { PATH, HOME = env.USERPROFILE ?? '', XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM } = env;
  const ask = (...args: string[]): string | undefined => {
    const options = {
      cwd: dirname(process.execPath),
      env: { PATH, HOME, XDG_CONFIG_HOME, GIT_CONFIG_GLOBAL, GIT_CONFIG_NOSYSTEM },
      windowsHide: true,
    };
    const { status, stdout } = spawnSync('git', ['-C', repository, ...args], options);
    return status === 0 ? resolve(repository, stdout.toString().trim()) : undefined;
  };
  const key = [repository, HOME, XDG_CONFIG_HOME].join('\0');
  const files = known.get(key) ?? [
    ask('rev-parse', '--git-path', 'info/exclude') ?? join(repository, '.git', 'info', 'exclude'),
    ask('config', '--path', 'core.excludesFile') ??
      join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git', 'ignore'),
  ];
  known.set(key, files);
  return files;
}

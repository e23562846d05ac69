import { join, resolve } from 'node:path';

/** Variables with which users move a client's own folder out of their home. */
const MOVABLE: Readonly<Record<string, string>> = {
  '.claude': 'CLAUDE_CONFIG_DIR',
  '.codex': 'CODEX_HOME',
  '.config': 'XDG_CONFIG_HOME',
};

export interface UserPlace {
  readonly home: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

/** The place of a client's path such as `.claude/skills` in the user's scope. */
export function userPath({ home, env }: UserPlace, path: string): string {
  const [first = '', ...rest] = path.split('/');
  const moved = Object.hasOwn(MOVABLE, first) ? env[MOVABLE[first] ?? ''] : undefined;
  if (first === '.gemini' && env.GEMINI_CLI_HOME) return resolve(env.GEMINI_CLI_HOME, path);
  return moved ? resolve(moved, ...rest) : join(home, path);
}

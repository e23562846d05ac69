import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { CLI } from './cli.js';
import { tempDir } from './files.js';
import { canRun } from './programs.js';

export const hasTerminal = canRun('tmux', '-V');

/** Runs the CLI in a real terminal of 80 columns, with a tmux server of its own. */
export function inTerminal(project, ...args) {
  const socket = join(tempDir(), 's');
  const env = { ...project.env, LANG: 'C.UTF-8' };
  const tmux = (...words) => execFileSync('tmux', ['-u', '-S', socket, ...words], { env, encoding: 'utf8' });
  const script = '"$@"; echo "exit $?"; read -r _';
  tmux(
    'new-session',
    '-d',
    '-x',
    '80',
    '-y',
    '50',
    '-c',
    project.dir,
    'sh',
    '-c',
    script,
    'sh',
    process.execPath,
    CLI,
    ...args,
  );
  onTestFinished(() => tmux('kill-server'));
  const screen = () => tmux('capture-pane', '-p', '-S', '-200').trimEnd();
  const sees = (pattern) => expect.poll(screen, { timeout: 30_000, interval: 25 }).toMatch(pattern);
  return {
    screen,
    sees,
    /** Presses keys by tmux's names for them, and waits until the screen shows `pattern`. */
    async press(keys, pattern) {
      for (const key of keys) tmux('send-keys', key);
      await sees(pattern);
    },
  };
}

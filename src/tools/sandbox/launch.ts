import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SkillkeepError } from '../../core/errors.js';
import { removePath } from '../../disk/files.js';
import { killTree } from '../kill-tree.js';

/** One command and all that it may touch. Paths are real, and exist. */
export interface LaunchRequest {
  readonly command: string;
  /** The working folder, and where in it the command starts. */
  readonly root: string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly hosts: readonly string[];
  readonly hidden: readonly string[];
  /** Hidden files that read as empty, where the others cannot be opened. */
  readonly blank: readonly string[];
  readonly readable: readonly string[];
  readonly writable: readonly string[];
  readonly readOnly: readonly string[];
  /** Whether the command's errors go where its output does. */
  readonly joinsOutput: boolean;
}

/** With `moved`, that path changed as the sandbox was set up, and the command was not run. */
export type Outcome = { readonly exitCode: number } | { readonly moved: string };

export type LaunchReply = Outcome | { readonly message: string; readonly hint: string };

export interface LaunchOptions {
  /** The file of the launcher, and the `PATH` in which it finds the sandbox's programs. */
  readonly program: string;
  readonly path: string;
  readonly signal: AbortSignal;
  /** Without it, the command has this process's input and output. */
  readonly onOutput?: (text: string) => void;
}

export function noSandbox(message: string, hint: string): SkillkeepError {
  return new SkillkeepError(
    'no-sandbox',
    `The command was not run, since there is no sandbox. ${message}`,
    hint,
  );
}

/**
 * Runs the command through a launcher process of its own. The sandbox runtime keeps one
 * list of hosts for a process, takes over its signals, and puts placeholders in its working folder.
 */
export async function launch(
  request: LaunchRequest,
  { program, path, signal, onOutput }: LaunchOptions,
): Promise<Outcome> {
  signal.throwIfAborted();
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'skillkeep-')));
  const proxies = Object.entries(process.env).filter(([name]) => /^(?:https?|no)_proxy$/i.test(name));
  const child = spawn(process.execPath, [program, scratch], {
    cwd: scratch,
    env: { ...Object.fromEntries(proxies), PATH: path, HOME: scratch, TMPDIR: scratch },
    stdio: onOutput ? ['ignore', 'pipe', 'pipe', 'ipc'] : ['inherit', 'inherit', 'inherit', 'ipc'],
    // As the leader of a process group, it can be ended with all that it has started.
    detached: true,
  });
  const stop = (): void => killTree(child.pid);
  let reply: LaunchReply | undefined;
  child.on('exit', stop).on('message', (message: LaunchReply) => {
    reply = message;
  });
  for (const stream of [child.stdout, child.stderr])
    stream?.setEncoding('utf8').on('data', (text) => onOutput?.(text));
  signal.addEventListener('abort', stop);
  try {
    // A launcher that cannot be sent its request has ended, which is reported below.
    child.send?.(request, () => {});
    await once(child, 'close');
  } finally {
    signal.removeEventListener('abort', stop);
    removePath(scratch);
  }
  signal.throwIfAborted();
  if (reply && !('message' in reply)) return reply;
  if (reply) throw noSandbox(reply.message, reply.hint);
  const message = `The sandbox ended before its command did (${child.signalCode ?? `exit code ${child.exitCode}`}).`;
  throw new SkillkeepError('system-error', message, 'The command may have done part of its work.');
}

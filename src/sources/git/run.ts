import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { hasCode, SkillkeepError } from '../../core/errors.js';
import { checkLimit } from '../../core/limits.js';
import type { Environment } from '../../disk/git-view.js';
import { stalled, stallMs } from '../urls.js';

export interface GitCall {
  readonly cwd: string;
  readonly env: Environment;
  readonly signal?: AbortSignal;
  readonly input?: string;
  /** The remote's name in messages. Only with one may git reach a remote, within the limits on a download. */
  readonly remote?: string;
  readonly onProgress?: (activity: string) => void;
  /** Gives the bytes received, or throws to stop git. Git itself counts none until its first object is whole. */
  readonly watch?: () => number;
}

export interface GitResult {
  readonly ok: boolean;
  readonly stdout: string;
  readonly stderr: string;
}

/** Set inside git's hooks, these would point our git at the user's repository. */
export const REPOSITORY_VARIABLE =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|NAMESPACE|COMMON_DIR|QUARANTINE_PATH|(SHALLOW|GRAFT)_FILE|.*OBJECT_DIRECTOR.*)$/;
const UNIT_BYTES: Readonly<Record<string, number>> = { KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30 };
const RECEIVING = /Receiving objects: +(\d+%) \S+(?: ([\d.]+) ([KMG]iB) \|)?/g;
const WATCH_MS = 200;

export function startGit(
  args: readonly string[],
  { cwd, env, signal, remote }: GitCall,
): ChildProcessWithoutNullStreams {
  const child = spawn('git', args, {
    cwd,
    signal,
    windowsHide: true,
    env: {
      ...Object.fromEntries(Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name))),
      GIT_ALLOW_PROTOCOL: allowedProtocols(remote),
      // A source on this machine may be a partial clone, and must not fetch on our behalf.
      GIT_NO_LAZY_FETCH: '1',
      GIT_TERMINAL_PROMPT: '0',
      GCM_INTERACTIVE: 'never',
      GIT_NO_REPLACE_OBJECTS: '1',
      GIT_DEFAULT_REF_FORMAT: 'files',
      // Ends git's HTTP helper too, which outlives a git that we stop.
      GIT_HTTP_LOW_SPEED_LIMIT: '1',
      GIT_HTTP_LOW_SPEED_TIME: String(Math.ceil(stallMs(env) / 1000) + 1),
      LC_ALL: 'C',
    },
  });
  // A git that has ended reports why through its exit, not through this pipe.
  child.stdin.on('error', () => {});
  return child;
}

/** Other transports, such as ext::, run a program that the URL names. */
function allowedProtocols(remote: string | undefined): string {
  if (remote === undefined) return 'none';
  return remote.startsWith('file:') ? 'file' : 'file:git:http:https:ssh';
}

/** Runs the user's git. It rejects only if git cannot start, is aborted, or passes a limit. */
export function runGit(args: readonly string[], call: GitCall): Promise<GitResult> {
  const { remote, env, watch } = call;
  const child = startGit(args, call);
  child.stdin.end(call.input);
  return new Promise((resolve, reject) => {
    const stop = (error: unknown): void => {
      stopTimers();
      child.kill();
      child.stdout.destroy();
      child.stderr.destroy();
      reject(hasCode(error, 'ENOENT') ? gitMissing(error) : error);
    };
    const orStop = (work: () => void): void => {
      try {
        work();
      } catch (error) {
        stop(error);
      }
    };
    let [received, share] = [0, ''];
    const noteReceived = (bytes: number): void => {
      if (bytes <= received) return;
      received = bytes;
      stallTimer?.refresh();
      checkLimit('downloadBytes', bytes, remote ?? "Git's answer");
      call.onProgress?.(`Fetching ${remote}: ${sizeText(bytes)}${share && `, ${share} of the objects`}`);
    };
    const stallTimer =
      remote === undefined ? undefined : setTimeout(() => stop(stalled(remote, env)), stallMs(env));
    const watchTimer = watch && setInterval(() => orStop(() => noteReceived(watch())), WATCH_MS);
    const stopTimers = (): void => {
      clearTimeout(stallTimer);
      clearInterval(watchTimer);
    };
    const output: Buffer[] = [];
    let outputBytes = 0;
    let stderr = '';
    child.stdout.on('data', (chunk: Buffer) => {
      output.push(chunk);
      outputBytes += chunk.length;
      stallTimer?.refresh();
      orStop(() => checkLimit('downloadBytes', outputBytes, remote ?? "Git's answer"));
    });
    child.stderr.on('data', (chunk: Buffer) => {
      stallTimer?.refresh();
      // Lines of progress would crowd out what git said before them.
      stderr = (stderr + chunk).replace(/^.*\d% \(.*\r/gm, '').slice(-16_384);
      const [, percent = share, amount = 0, unit = ''] = [...String(chunk).matchAll(RECEIVING)].at(-1) ?? [];
      share = percent;
      orStop(() => noteReceived(Number(amount) * (UNIT_BYTES[unit] ?? 0)));
    });
    child.on('error', stop).on('close', (code) => {
      stopTimers();
      resolve({ ok: code === 0, stdout: Buffer.concat(output).toString(), stderr });
    });
  });
}

function sizeText(bytes: number): string {
  return bytes < 2 ** 20 ? `${Math.ceil(bytes / 2 ** 10)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

function gitMissing(cause: unknown): SkillkeepError {
  return new SkillkeepError('git-missing', 'git was not found.', 'Install git, and put it on the PATH.', {
    cause,
  });
}

import { spawn } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Bench } from './suite.js';

export interface Run {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env: Record<string, string>;
  readonly input?: string;
  /** The exit code that means the work was done. Default: 0. */
  readonly code?: number;
  /** Throws unless the work was really done. It is not timed. */
  readonly verify?: (stdout: string) => void;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export function milliseconds(value: number): string {
  return `${value < 10 ? value.toPrecision(2) : Math.round(value).toLocaleString('en-US')} ms`;
}

export function scratch(bench: Bench): string {
  return mkdtempSync(join(bench.dir, 'd-'));
}

/** An environment with nothing of the user's in it, and `node` first on the PATH. */
export function emptyEnvironment(node: string, home: string): Record<string, string> {
  return { PATH: `${dirname(node)}:/usr/bin:/bin`, HOME: home, DO_NOT_TRACK: '1', GIT_CONFIG_NOSYSTEM: '1' };
}

/** Runs a whole process, and gives its output and wall time. */
export async function timeProcess(run: Run): Promise<{ ms: number; stdout: string }> {
  const [program = '', ...args] = run.command;
  const started = performance.now();
  const child = spawn(program, args, { cwd: run.cwd, env: run.env });
  const output: Buffer[] = [];
  const errors: Buffer[] = [];
  child.stdout.on('data', (chunk) => output.push(chunk));
  child.stderr.on('data', (chunk) => errors.push(chunk));
  child.stdin.on('error', () => {}).end(run.input ?? '');
  const code = await new Promise((resolve, reject) => child.on('error', reject).on('close', resolve));
  const ms = performance.now() - started;
  const stdout = Buffer.concat(output).toString();
  if (code !== (run.code ?? 0)) {
    throw new Error(
      `${run.command.join(' ')} exited ${code}\n${stdout.slice(-1000)}${Buffer.concat(errors)}`,
    );
  }
  run.verify?.(stdout);
  return { ms, stdout };
}

/** Median wall times. Contenders take turns, so that drift hits all alike; the first round only warms up. */
export async function race<Name extends string>(
  runs: number,
  contenders: Record<Name, () => Run | Promise<Run>>,
): Promise<Record<Name, number>> {
  const names = Object.keys(contenders) as Name[];
  const times = new Map(names.map((name) => [name, [] as number[]]));
  for (let round = 0; round <= runs; round++) {
    for (const name of names) {
      const { ms } = await timeProcess(await contenders[name]());
      if (round > 0) times.get(name)?.push(ms);
    }
  }
  return Object.fromEntries(names.map((name) => [name, median(times.get(name) ?? [])])) as Record<
    Name,
    number
  >;
}

/** The floor for any command: Node 24 doing nothing. */
export function bareNode(bench: Bench): Run {
  return {
    command: [bench.node24, '-e', '0'],
    cwd: bench.dir,
    env: emptyEnvironment(bench.node24, bench.dir),
  };
}

import { statSync } from 'node:fs';
import { posix, resolve } from 'node:path';
import { SkillkeepError } from '../core/errors.js';
import {
  CALLBACK,
  checkOptions,
  madeBy,
  NUMBER,
  OBJECT,
  type OptionType,
  type OptionTypes,
  TEXT,
} from '../core/options.js';
import { isInside } from '../core/paths.js';
import { resolveRealPath } from '../disk/paths.js';
import { findHome } from '../project/places.js';
import type { Executor } from './executor.js';

export interface WorkspaceOptions {
  /** The working folder. Default: the process's. */
  readonly cwd?: string;
  /** The hosts that commands may reach, such as `api.example.com`, `*.example.com` or `localhost:8080`. Default: none. */
  readonly allowHosts?: readonly string[];
  /** Further files and folders that commands may read, such as a virtual environment. */
  readonly allowRead?: readonly string[];
  /** The variables that commands get, besides `PATH`, `TERM` and the locale. */
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** The longest that one call may take. Default: two minutes. */
  readonly timeoutMs?: number;
  /** Runs commands in place of the sandbox. */
  readonly executor?: Executor;
}

/** The options with their defaults. Paths are real. */
export interface WorkspaceSettings extends Required<Omit<WorkspaceOptions, 'executor'>> {
  readonly executor?: Executor;
}

const GRANTS = ['allowHosts', 'allowRead', 'env'] as const;
const TEXTS: OptionType = {
  accepts: (value) => Array.isArray(value) && value.every((each) => TEXT.accepts(each) && each !== ''),
  expected: 'a list of strings',
};
const OPTIONS: OptionTypes<WorkspaceOptions> = {
  cwd: TEXT,
  allowHosts: TEXTS,
  allowRead: TEXTS,
  env: { ...OBJECT, expected: '{ NAME: process.env.NAME }' },
  timeoutMs: NUMBER,
  executor: madeBy('an object with a "run" function', 'run'),
};
const EXECUTOR_OPTIONS: OptionTypes<Executor> = { run: CALLBACK, skillsDir: TEXT, writeFile: CALLBACK };
const HOST = /^(?:localhost|(?:\*\.)?[\w-]+(?:\.[\w-]+)+|\[[\da-f:]+\])(?::[1-9]\d{0,4})?$/i;
const DEFAULT_TIMEOUT_MS = 120_000;
/** A timer that is set for longer fires at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

function check(isRight: unknown, message: string, hint: string): asserts isRight {
  if (!isRight) throw new SkillkeepError('invalid-option', message, hint);
}

export function readWorkspaceSettings(options: WorkspaceOptions): WorkspaceSettings {
  checkOptions('createWorkspace', options, OPTIONS);
  const { cwd = '.', allowHosts = [], allowRead = [], env = {}, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  for (const host of allowHosts) {
    const hint =
      'Give a name such as api.example.com, *.example.com or localhost:8080, with no scheme or path.';
    check(HOST.test(host), `"${host}" is not a host.`, hint);
  }
  checkVariables(env);
  check(
    Number.isInteger(timeoutMs) && timeoutMs > 0 && timeoutMs <= LONGEST_TIMEOUT_MS,
    '"timeoutMs" is not a time.',
    `Give a whole number from 1 to ${LONGEST_TIMEOUT_MS}.`,
  );
  if (options.executor !== undefined) checkExecutor(options.executor, options);
  return {
    cwd: findWorkingFolder(cwd),
    allowHosts: [...allowHosts],
    allowRead: allowRead.map(findReadable),
    env: { ...env },
    timeoutMs,
    executor: options.executor,
  };
}

function checkVariables(env: WorkspaceSettings['env']): void {
  for (const [name, value] of Object.entries(env)) {
    check(/^[a-z_]\w*$/i.test(name), `"${name}" is not a variable's name.`, 'Use letters, digits and "_".');
    const isText = typeof value === 'string' && !value.includes('\0');
    check(isText, `The variable ${name} is not set to text.`, 'Set it, or do not grant it.');
  }
}

function checkExecutor(executor: Executor, options: WorkspaceOptions): void {
  // An instance of a class has fields of its own.
  if (Object.getPrototypeOf(executor) === Object.prototype)
    checkOptions('An executor', executor, EXECUTOR_OPTIONS);
  const { skillsDir, writeFile } = executor;
  check(
    skillsDir === undefined ? !writeFile : typeof skillsDir === 'string' && posix.isAbsolute(skillsDir),
    'The executor\'s "skillsDir" is not an absolute path.',
    'Say where skills lie in the executor, such as /skills.',
  );
  for (const key of GRANTS) {
    const hint = 'Leave it out, and set up the executor itself.';
    check(options[key] === undefined, `"${key}" is for the sandbox, which an executor replaces.`, hint);
  }
}

function findWorkingFolder(cwd: string): string {
  check(cwd !== '', '"cwd" is not a path.', 'Give the working folder.');
  const real = resolveRealPath(resolve(cwd));
  const isFolder = statSync(real, { throwIfNoEntry: false })?.isDirectory();
  check(isFolder, `${real} is not a folder.`, 'Create it first.');
  check(
    !isInside(real, resolveRealPath(findHome())),
    `The working folder ${real} holds the home folder, which must stay hidden.`,
    'Work in a folder of its own, or set HOME to another.',
  );
  return real;
}

function findReadable(path: string): string {
  const real = resolveRealPath(resolve(path));
  check(statSync(real, { throwIfNoEntry: false }), `${path} does not exist.`, 'Grant only paths that do.');
  return real;
}

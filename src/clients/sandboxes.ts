// How each client's own OS sandbox is told of denied paths. It is apart from the profiles, which every hook loads.
import { existsSync } from 'node:fs';
import { compileGlobs } from '../policy/globs.js';
import { isProjectTrusted } from './codex.js';
import { asText, valueAt } from './hook-protocol.js';
import type { SettingsReader } from './profile.js';
import type { HookClient } from './profiles.js';

/** One pattern of a deny rule, with `/` between names. It covers what is below a match too. */
export interface DeniedPath {
  readonly rule: string;
  readonly access: 'read' | 'write';
  /** Absent if the project's own path holds a wildcard. */
  readonly absolute?: string;
  /** From the project's root, for a pattern inside it. */
  readonly inProject?: string;
}

/** By dotted key. A list adds to the user's. */
export type JsonValues = Readonly<Record<string, boolean | readonly string[]>>;

/** A file below the project's root, and what goes into it. */
export type SandboxFile = { readonly path: string } & (
  | { readonly format: 'json'; values(paths: readonly DeniedPath[]): JsonValues }
  | {
      readonly format: 'toml' | 'ignore';
      lines(paths: readonly DeniedPath[], settings: SettingsReader): string[];
    }
);

export interface Sandbox {
  readonly files: readonly SandboxFile[];
  /** What it needs on Linux, with the package that has each. */
  readonly programs: Readonly<Record<string, string>>;
  holds(path: DeniedPath, settings: SettingsReader): boolean;
  /** The steps that the user must still take before the client uses these settings. */
  findObstacles(settings: SettingsReader): string[];
}

const CODEX_CONFIG = '.codex/config.toml';
const CODEX_PROFILE = 'skillkeep';

/** No sandbox on Linux can bar writing to files that a pattern matches, only to named ones. */
function isFixed({ absolute }: DeniedPath): boolean {
  return absolute !== undefined && !/[*?[\\]/.test(absolute);
}

const CLAUDE_CODE: Sandbox = {
  files: [
    {
      path: '.claude/settings.local.json',
      format: 'json',
      values(paths): JsonValues {
        // It reads a relative path from where it was started, so only the other holds from a subfolder.
        const listed = (access: DeniedPath['access']): string[] =>
          paths
            .filter((path) => path.access === access)
            .flatMap(({ absolute, inProject }) => [absolute ?? [], inProject ? `./${inProject}` : []].flat());
        return {
          'sandbox.enabled': true,
          'sandbox.failIfUnavailable': true,
          'sandbox.allowUnsandboxedCommands': false,
          'sandbox.filesystem.denyRead': listed('read'),
          'sandbox.filesystem.denyWrite': listed('write'),
        };
      },
    },
  ],
  programs: { bwrap: 'bubblewrap', socat: 'socat' },
  holds: (path) => path.access === 'read' || isFixed(path),
  findObstacles: () => [],
};

const CODEX: Sandbox = {
  files: [{ path: CODEX_CONFIG, format: 'toml', lines: codexProfile }],
  programs: {},
  // Barring writes is done by granting reads, which could open what a profile of the user's own hides.
  holds: (path, settings) =>
    path.access === 'read' ||
    (isFixed(path) && !needsPlaceholder(path) && codexBase(settings).startsWith(':')),
  findObstacles: (settings) =>
    isProjectTrusted(settings)
      ? []
      : ['Start Codex in this project, and trust the folder, for its sandbox to hold.'],
};

/** The profile that ours narrows: the user's own, so that ours loosens nothing. */
function codexBase({ readConfig, userPath }: SettingsReader): string {
  const config = readConfig(userPath(CODEX_CONFIG));
  const chosen = asText(valueAt(config, 'default_permissions'));
  if (chosen && !chosen.startsWith(':danger') && chosen !== CODEX_PROFILE) return chosen;
  return valueAt(config, 'sandbox_mode') === 'read-only' ? ':read-only' : ':workspace';
}

/** For a named path that is missing in the project, Codex makes a placeholder, and now and then fails to start. */
function needsPlaceholder({ absolute = '', inProject }: DeniedPath): boolean {
  return inProject !== undefined && !existsSync(absolute);
}

function codexKeys(path: DeniedPath): string[] {
  const { absolute, inProject } = path;
  if (isFixed(path) && !needsPlaceholder(path)) return [JSON.stringify(absolute)];
  const keysOf = (route: string | undefined): string[] => {
    // Brackets make a pattern of a name. A pattern matches only files, so a folder's contents need one of their own.
    const glob = route && !/[*?[]/.test(route) ? route.replace(/[\p{L}\d](?=[^\p{L}\d]*$)/u, '[$&]') : route;
    return glob ? [glob, `${glob}/**`].map((each) => JSON.stringify(each)) : [];
  };
  return [...keysOf(absolute), ...keysOf(inProject).map((key) => `":workspace_roots".${key}`)];
}

function codexProfile(paths: readonly DeniedPath[], settings: SettingsReader): string[] {
  const config = settings.readConfig(settings.userPath(CODEX_CONFIG));
  const hadNetwork =
    valueAt(config, 'sandbox_mode') === 'danger-full-access' ||
    valueAt(config, 'sandbox_workspace_write', 'network_access') === true;
  const entries = new Map<string, string>();
  for (const path of paths) {
    for (const key of codexKeys(path))
      entries.set(key, path.access === 'read' ? 'deny' : (entries.get(key) ?? 'read'));
  }
  const profile = [
    `extends = ${JSON.stringify(codexBase(settings))}`,
    ...(hadNetwork ? ['network.enabled = true'] : []),
    'filesystem.glob_scan_max_depth = 64',
    ...Array.from(entries, ([key, access]) => `filesystem.${key} = "${access}"`),
  ];
  return [
    `default_permissions = "${CODEX_PROFILE}"`,
    ...profile.map((line) => `permissions.${CODEX_PROFILE}.${line}`),
  ];
}

const GEMINI_CLI: Sandbox = {
  files: [
    {
      path: '.gemini/settings.json',
      format: 'json',
      values: (paths) => ({
        'security.toolSandboxing': true,
        // Otherwise it reads `.env` itself, and hands the variables to every command.
        ...(compileGlobs(paths.map(({ inProject }) => `/${inProject}`))(['.env']) && {
          'advanced.ignoreLocalEnv': true,
        }),
      }),
    },
    // Its sandbox hides what this file matches.
    {
      path: '.geminiignore',
      format: 'ignore',
      lines: (paths) => paths.map(({ inProject }) => `/${inProject}`),
    },
  ],
  programs: { bwrap: 'bubblewrap' },
  holds: ({ access, inProject }) => access === 'read' && !!inProject,
  findObstacles: ({ cwd, projectRoot }) =>
    cwd === projectRoot ? [] : [`Start it in ${projectRoot}, since only there does it use the sandbox.`],
};

export const SANDBOXES: Readonly<Partial<Record<HookClient, Sandbox>>> = {
  'claude-code': CLAUDE_CODE,
  codex: CODEX,
  'gemini-cli': GEMINI_CLI,
};

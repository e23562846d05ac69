import { isAbsolute } from 'node:path';
import { hookClientNamed } from '../clients/detect.js';
import { holdsOurHook } from '../clients/hook-command.js';
import { HOOK_CLIENTS, type HookClient, hasHooks, hookSupport } from '../clients/profiles.js';
import type { Diagnostic } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { entryAt, readTextIfExists } from '../disk/files.js';
import { findInMainCheckout } from '../disk/worktrees.js';
import { readForEditing } from '../project/client-settings-file.js';
import {
  type EnforcementMode,
  enforcementPath,
  formatEnforcement,
  readEnforcement,
  withMode,
} from '../project/enforcement.js';
import { cliPath } from '../project/package-files.js';
import type { Places } from '../project/places.js';
import type { Scope } from '../project/scope.js';
import type { FileEdit } from './client-settings.js';
import {
  sharedHookPath,
  sharedLaunch,
  userHookPath,
  userLaunch,
  withHook,
  withoutHook,
} from './hook-file.js';
import { hasSandbox, planSandboxes } from './sandbox/plan-sandbox.js';

export interface HookChoices {
  /** Default: those in the settings or detected; with `off`, all. */
  readonly clients?: readonly string[];
  /** Write hooks into the project, to commit, instead of into the user's settings. */
  readonly shared?: boolean;
  /** Deny a call outside `allowed-tools` in clients that cannot ask. */
  readonly strict?: boolean;
  /** Object to nothing: log what would be objected to, and record what each skill does for `proposeRestriction`. */
  readonly watch?: boolean;
  /**
   * Also write the policy's path rules into the clients' own OS sandboxes, or with `false` take them out.
   * Default: bring up to date those that were written.
   */
  readonly sandbox?: boolean;
  /** End enforcement in this project or, with `global`, in every project. */
  readonly off?: boolean;
}

export interface HookPlan {
  readonly clients: readonly HookClient[];
  /** In the user's own settings and in skillkeep's record. */
  readonly userEdits: readonly FileEdit[];
  readonly projectEdits: readonly FileEdit[];
  readonly diagnostics: readonly Diagnostic[];
}

/** The edits that turn enforcement on or off. `findClients` gives those of the scope, for when none is named. */
export function planHooks(
  places: Places,
  scope: Scope,
  choices: HookChoices,
  findClients: () => readonly string[],
): HookPlan {
  const { shared, strict, watch, off } = choices;
  const rival = watch && (['shared', 'strict', 'sandbox', 'off'] as const).find((key) => choices[key]);
  if (rival) {
    const hint = `Watching is for your own hooks, and stops nothing. Drop --watch or --${rival}.`;
    throw new SkillkeepError('usage', `--watch cannot be used with --${rival}.`, hint);
  }
  if (shared && scope.name === 'user') {
    throw new SkillkeepError('usage', 'Shared hooks belong to a project.', 'Drop -g or --shared.');
  }
  if (choices.sandbox && scope.name === 'user') {
    throw new SkillkeepError('usage', "A sandbox's settings belong to a project.", 'Drop -g or --sandbox.');
  }
  const clients = chooseClients(choices, findClients);
  const mode = off ? undefined : watch ? 'watch' : strict ? 'strict' : 'on';
  const editsProject = shared || (off && scope.name === 'project');
  const edits = editsProject ? clients.flatMap((client) => planSharedHook(scope, client, mode)) : [];
  const sandboxes = planSandboxes(
    places,
    scope.name === 'project' ? clients : [],
    off ? false : choices.sandbox,
    edits,
  );
  return {
    clients,
    userEdits: shared ? [] : planUserHooks(places, scope, clients, mode),
    projectEdits: sandboxes.edits,
    diagnostics: [
      ...(shared || off ? [] : warnIfTemporary(cliPath())),
      ...(off && !shared ? findSandboxesElsewhere(places, scope, clients) : []),
      ...sandboxes.diagnostics,
    ],
  };
}

function chooseClients(
  { clients: named = [], off }: HookChoices,
  findClients: () => readonly string[],
): readonly HookClient[] {
  if (named.includes('*') || (off && named.length === 0)) return [...HOOK_CLIENTS];
  const clients =
    named.length > 0 ? [...new Set(named.map(hookClientNamed))] : findClients().filter(hasHooks);
  if (clients.length > 0) return clients;
  const hint = `Name one with --agent: ${HOOK_CLIENTS.join(', ')}.`;
  throw new SkillkeepError('no-clients', 'No client that has hooks was found.', hint);
}

/** One hook in a client's settings serves every project; our own record says in which of them it acts. */
function planUserHooks(
  places: Places,
  scope: Scope,
  clients: readonly HookClient[],
  mode: EnforcementMode | undefined,
): FileEdit[] {
  const edits: FileEdit[] = [];
  let enforcement = readEnforcement(places);
  for (const client of clients) {
    enforcement = withMode(enforcement, client, scope, mode);
    const path = userHookPath(places, client);
    if (mode) edits.push({ path, text: withHook(readForEditing(path), path, userLaunch(places, client)) });
    else if (!enforcement.clients[client]) edits.push(...planRemoval(path, client));
  }
  return [...edits, { path: enforcementPath(places), text: formatEnforcement(enforcement) }];
}

function planSharedHook(scope: Scope, client: HookClient, mode: EnforcementMode | undefined): FileEdit[] {
  const path = sharedHookPath(scope.root, client);
  if (!mode) return planRemoval(path, client);
  return [{ path, text: withHook(readForEditing(path), path, sharedLaunch(client, mode)) }];
}

/** A file that is left empty is deleted. Linked settings are emptied instead, so that the link stays valid. */
function planRemoval(path: string, client: HookClient): FileEdit[] {
  if (!holdsOurHook(readTextIfExists(path))) return [];
  const isLinked = hookSupport(client).setup.kind === 'settings' && entryAt(path)?.isSymbolicLink();
  return [{ path, text: withoutHook(readForEditing(path), path, client) ?? (isLinked ? '{}\n' : undefined) }];
}

/** `--off` can end the hook for other checkouts too, but a change edits the files of one only. */
function findSandboxesElsewhere(places: Places, scope: Scope, clients: readonly HookClient[]): Diagnostic[] {
  const roots =
    scope.name === 'user'
      ? [...Object.keys(readEnforcement(places).folderIds).filter(isAbsolute), places.projectRoot]
      : [findInMainCheckout(scope.root)];
  return [...new Set(roots)].flatMap((path) => {
    const left = clients.filter((client) => hasSandbox({ ...places, projectRoot: path }, client));
    if (!path || left.length === 0) return [];
    const message = `The sandbox of ${left.join(' and ')} is still on in ${path}.`;
    const hint = 'Run "skillkeep enforce --off" there to take its settings out.';
    return { code: 'sandbox-left', severity: 'warning', message, path, hint };
  });
}

function warnIfTemporary(path: string): Diagnostic[] {
  if (!/[\\/](_npx|dlx)[\\/]/.test(path)) return [];
  const message = "This skillkeep is in a package runner's cache. When that is cleared, the hooks only warn.";
  const hint = 'Install skillkeep, and run "skillkeep enforce" again.';
  return [{ code: 'passing-install', severity: 'warning', message, path, hint }];
}

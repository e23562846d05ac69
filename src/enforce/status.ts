import { existsSync } from 'node:fs';
import { hookClientNamed } from '../clients/detect.js';
import { skillRoots } from '../clients/folders.js';
import {
  actAlike,
  fallsBackOnPath,
  type HookLaunch,
  holdsOurHook,
  hookHandler,
  hookPlugin,
  namedProgram,
} from '../clients/hook-command.js';
import type { HookHandler } from '../clients/profile.js';
import { HOOK_CLIENTS, type HookClient, hasHooks, hookSupport } from '../clients/profiles.js';
import { asSkillkeepError } from '../core/errors.js';
import { readTextIfExists } from '../disk/files.js';
import { withPlainLineEnds } from '../format/fences.js';
import { InstalledScope } from '../manager/installed/installed-scope.js';
import { Layout } from '../manager/installed/layout.js';
import { readEffectiveSettings } from '../project/effective-settings.js';
import { type EnforcementMode, findMode, readEnforcement } from '../project/enforcement.js';
import { findPlaces, type PlaceOptions, type Places } from '../project/places.js';
import { createPolicy } from '../project/policy.js';
import { projectScope, userScope } from '../project/scope.js';
import { isOnPath, isStrictJson, settingsReader } from './client-settings.js';
import type { Denial } from './denial-log.js';
import { readDenials } from './denial-log.js';
import { readSkillFile } from './hook/read-skill.js';
import { findSkillsInRoot } from './hook/skill-roots.js';
import { ourHandlers, sharedHookPath, sharedLaunch, userHookPath, userLaunch } from './hook-file.js';
import { findSandboxSteps, hasSandbox } from './sandbox/plan-sandbox.js';

export interface EnforcementStatus {
  readonly client: HookClient;
  /** `on` means that the client, started in this folder, will run the hook; `blocked`, that `steps` remain. */
  readonly status: 'on' | 'blocked' | 'off';
  readonly strict: boolean;
  /** The hook only watches, so no rule holds. */
  readonly watch?: boolean;
  /** The policy's path rules are also in the settings of the client's own sandbox. */
  readonly sandbox?: boolean;
  /** The file that holds the hook. */
  readonly path?: string;
  /** The skillkeep that the hook starts, if that is not this one. */
  readonly otherInstall?: string;
  /** What is left to do. A client that is `off` has a step if it is used here and there are rules to hold it to. */
  readonly steps: readonly string[];
  /** What happens in the client without the hook being told. */
  readonly unseen: readonly string[];
  /** Skills that the client loaded here lately, and whose files the hook could not find. */
  readonly unresolved?: readonly string[];
  /** The hook follows the client's documentation, and has not been run in the client. */
  readonly untested?: boolean;
}

/** The state of one hook: the user's, or the shared one. */
type HookState = Pick<EnforcementStatus, 'strict' | 'path' | 'steps' | 'otherInstall'>;

interface HookFile {
  readonly path: string;
  readonly text: string;
  readonly isShared: boolean;
}

const RECENT_MS = 7 * 24 * 3600_000;

/** Says for each client whether the hook will really run here, from the client's own settings. */
export function enforcementStatus(
  options: PlaceOptions & { readonly clients?: readonly string[] } = {},
): EnforcementStatus[] {
  const places = findPlaces(options);
  const { clients: named = [] } = options;
  const isAll = named.length === 0 || named.includes('*');
  const fault = findFaultInSettings(places);
  const statuses = (isAll ? HOOK_CLIENTS : named.map(hookClientNamed))
    .map((client) => readClientStatus(places, client))
    .map((status) => (fault ? status : withSandboxStatus(status, places)));
  const used = isAll ? findUsedClients(places, statuses) : statuses.map(({ client }) => client);
  const denials = readDenials(places.stateDir);
  return statuses.map((status) => {
    const { client } = status;
    if (fault && status.status !== 'off') return { ...status, steps: [fault, ...status.steps] };
    const unresolved = findUnresolved(denials, client, places);
    const shown = unresolved.length > 0 && status.status !== 'off' ? { ...status, unresolved } : status;
    const isUnheld = status.watch || (status.status === 'off' && used.includes(client));
    const rules = isUnheld && findRules(places, client);
    if (!rules) return shown;
    const command = `skillkeep enforce ${places.projectRoot ? '' : '-g '}-a ${client}`;
    return {
      ...shown,
      steps: [...status.steps, `Run "${command}"; until then nothing holds it to ${rules}.`],
    };
  });
}

/** A file or a rule that cannot be read makes the hook fail on every call. */
function findFaultInSettings(places: Places): string | undefined {
  try {
    const { policy } = readEffectiveSettings(places);
    createPolicy({ ...policy, allow: [], home: places.home });
    return undefined;
  } catch (error) {
    const { message, hint } = asSkillkeepError(error);
    return `${message} ${hint} Until then the hook can judge no call.`;
  }
}

function withSandboxStatus(status: EnforcementStatus, places: Places): EnforcementStatus {
  if (!hasSandbox(places, status.client)) return status;
  return { ...status, sandbox: true, steps: [...status.steps, ...findSandboxSteps(places, status.client)] };
}

function findUnresolved(
  denials: readonly Denial[],
  client: HookClient,
  { projectRoot, cwd }: Places,
): string[] {
  const since = new Date(Date.now() - RECENT_MS).toISOString();
  const loads = denials.filter(
    (each) =>
      each.outcome === 'unresolved' &&
      each.client === client &&
      each.project === (projectRoot ?? cwd) &&
      each.at > since,
  );
  return [...new Set(loads.flatMap(({ targets }) => targets))];
}

/** With no sign of any client, each may be the one that is used. */
function findUsedClients(places: Places, statuses: readonly EnforcementStatus[]): readonly string[] {
  const layout = new Layout(places, projectScope(places) ?? userScope(places));
  const used = new InstalledScope(layout).clients.filter(hasHooks);
  return used.length > 0 || statuses.some(({ status }) => status !== 'off') ? used : HOOK_CLIENTS;
}

/** Names something here that only the hook can hold the client to. */
function findRules(places: Places, client: HookClient): string | undefined {
  // A file that cannot be read may hold a policy.
  const unreadable: unknown[] = [];
  const {
    hasRestrictingRules,
    restrict: [entry],
  } = readEffectiveSettings(places, {
    onError: (error) => unreadable.push(error),
  });
  if (entry) return `what "restrict" says of "${entry.name}"`;
  if (hasRestrictingRules || unreadable.length > 0) return 'the policy';
  const restricted = skillRoots(client, places)
    .flatMap(findSkillsInRoot)
    .map(({ path }) => readSkillFile(path).restriction)
    .find(
      ({ tools, disallowedTools, permissions }) => tools?.length || disallowedTools?.length || permissions,
    );
  return restricted && `the rules of the skill "${restricted.name}"`;
}

export function readClientStatus(places: Places, client: HookClient): EnforcementStatus {
  const mode = findMode(readEnforcement(places), client, places.cwd);
  const hooks = [mode && checkUserHook(places, client, mode), checkSharedHook(places, client)].filter(
    (hook) => hook !== undefined,
  );
  const working = hooks.filter(({ steps }) => steps.length === 0);
  const status = working.length > 0 ? 'on' : hooks.length > 0 ? 'blocked' : 'off';
  const shown = working.find(({ strict }) => strict) ?? working[0] ?? hooks[0];
  const { unseen, isUntested } = hookSupport(client);
  return {
    client,
    status,
    strict: false,
    steps: [],
    ...shown,
    ...(mode === 'watch' && { watch: true, strict: false }),
    unseen,
    ...(isUntested && { untested: true }),
  };
}

function checkUserHook(places: Places, client: HookClient, mode: EnforcementMode): HookState {
  const path = userHookPath(places, client);
  const file = { path, text: readTextIfExists(path) ?? '', isShared: false };
  return { strict: mode === 'strict', path, ...checkHook(places, file, userLaunch(places, client)) };
}

function checkSharedHook(places: Places, client: HookClient): HookState | undefined {
  const { projectRoot, cwd } = places;
  const path = projectRoot && sharedHookPath(projectRoot, client);
  const text = path && readTextIfExists(path);
  if (!path || !text || !holdsOurHook(text)) return undefined;
  const strict = text.includes('--strict');
  const launch = sharedLaunch(client, strict ? 'strict' : 'on');
  const steps = [
    ...checkHook(places, { path, text, isShared: true }, launch).steps,
    ...(isOnPath('skillkeep', places)
      ? []
      : ['Put skillkeep on the PATH; until then the shared hook only warns.']),
    ...(cwd !== projectRoot && hookSupport(client).needsProjectRoot
      ? [`Start it in ${projectRoot}, or run "skillkeep enforce".`]
      : []),
  ];
  return { strict, path, steps };
}

/** A hook that another install of skillkeep wrote still works, for as long as that install is there. */
function checkHook(
  places: Places,
  file: HookFile,
  own: HookLaunch,
): Pick<HookState, 'steps' | 'otherInstall'> {
  const { path, isShared } = file;
  const text = withPlainLineEnds(file.text);
  const { setup, findObstacles } = hookSupport(own.client);
  try {
    const handlers = setup.kind === 'settings' ? ourHandlers(text, path) : [];
    const hook = String(handlers[0]?.entry.command ?? text);
    const named = own.program && namedProgram(hook);
    const launch = named && canStart(named, fallsBackOnPath(hook), places) ? { ...own, program: named } : own;
    const isComplete =
      setup.kind === 'plugin' ? actAlike(text, hookPlugin(launch, setup)) : coversEvents(handlers, launch);
    if (!isComplete) {
      const command = `skillkeep enforce${isShared ? ' --shared' : ''}`;
      const fault = 'is missing, has changed, or names a Node or skillkeep that is gone';
      return { steps: [`Run "${command}" again: the hook in ${path} ${fault}.`] };
    }
    const isIgnored = setup.kind === 'settings' && !setup.allowsComments && !isStrictJson(text);
    const steps = [
      ...(isIgnored
        ? [`Take the comments and trailing commas out of ${path}; until then the client ignores all of it.`]
        : []),
      ...findObstacles({ path, isShared, handlers }, settingsReader(places)),
    ];
    const cli = launch.program?.[1];
    return { steps, ...(cli && cli !== own.program?.[1] && existsSync(cli) && { otherInstall: cli }) };
  } catch (error) {
    const { message, hint } = asSkillkeepError(error);
    return { steps: [`${message} ${hint}`] };
  }
}

function canStart([node, cli]: readonly [string, string], fallsBack: boolean, places: Places): boolean {
  const hasNode = existsSync(node) || (fallsBack && isOnPath('node', places));
  return (hasNode && existsSync(cli)) || (fallsBack && isOnPath('skillkeep', places));
}

function coversEvents(handlers: readonly HookHandler[], launch: HookLaunch): boolean {
  return Object.keys(hookSupport(launch.client).events).every((event) => {
    const { entry = {} } = handlers.find((handler) => handler.event === event) ?? {};
    return Object.entries(hookHandler(launch, event)).every(([key, value]) =>
      actAlike(String(entry[key]), value),
    );
  });
}

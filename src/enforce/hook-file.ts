import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { userPath } from '../clients/folders.js';
import { type HookLaunch, holdsOurHook, hookHandler, hookPlugin } from '../clients/hook-command.js';
import { valueAt } from '../clients/hook-protocol.js';
import type { HookHandler } from '../clients/profile.js';
import { type HookClient, hookSupport } from '../clients/profiles.js';
import { SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { editJson } from '../format/edit-json.js';
import { invalidSettings, parseClientSettings } from '../project/client-settings-file.js';
import type { EnforcementMode } from '../project/enforcement.js';
import { cliPath } from '../project/package-files.js';
import type { Places } from '../project/places.js';
import { groupsByEvent } from './client-settings.js';

type JsonPath = (string | number)[];

export function userHookPath(places: Places, client: HookClient): string {
  return userPath(places, hookSupport(client).files[1]);
}

export function sharedHookPath(root: string, client: HookClient): string {
  return join(root, hookSupport(client).files[0]);
}

export function userLaunch({ home, stateDir }: Places, client: HookClient): HookLaunch {
  const isMoved = stateDir !== join(home, '.skillkeep');
  return {
    client,
    program: [findLastingNode(), cliPath()],
    flags: ['--if-on'],
    ...(isMoved && { stateDir }),
  };
}

/** Homebrew removes the old version's folder in an upgrade, and keeps a link to the current one. */
function findLastingNode(): string {
  const linked = process.execPath.replace(/\/Cellar\/(node[^/]*)\/[^/]+\//, '/opt/$1/');
  return existsSync(linked) ? linked : process.execPath;
}

export function sharedLaunch(client: HookClient, mode: EnforcementMode): HookLaunch {
  return { client, flags: mode === 'strict' ? ['--strict'] : [] };
}

export function ourHandlers(text: string | undefined, path: string): HookHandler[] {
  return Object.entries(groupsByEvent(text, path)).flatMap(([event, groups]) =>
    asList(groups).flatMap((holder, group): HookHandler[] =>
      isOurHandler(holder)
        ? [{ event, group, entry: holder }]
        : asList(valueAt(holder, 'hooks')).flatMap((entry, index) =>
            isOurHandler(entry) ? [{ event, group, index, entry }] : [],
          ),
    ),
  );
}

function isOurHandler(entry: unknown): entry is Record<string, unknown> {
  return isRecord(entry) && holdsOurHook(entry.command);
}

/** The file with our hook in it. A handler that is there keeps its position, since a client's trust may go by it. */
export function withHook(text: string | undefined, path: string, launch: HookLaunch): string {
  const { setup, events } = hookSupport(launch.client);
  if (setup.kind === 'plugin') {
    if (text === undefined || holdsOurHook(text)) return hookPlugin(launch, setup);
    throw new SkillkeepError('already-exists', `${path} was not written by skillkeep.`, 'Rename it.');
  }
  const present = ourHandlers(text, path);
  const lacksVersion = setup.isFlat && parseClientSettings(text, path).version === undefined;
  let edited = lacksVersion ? editJson(text, ['version'], 1) : text;
  for (const [event, { matcher }] of Object.entries(events)) {
    const wanted = hookHandler(launch, event);
    const handler = present.find((each) => each.event === event);
    const groups = groupsByEvent(text, path)[event];
    const group = { ...(matcher && { matcher }), ...(setup.isFlat ? wanted : { hooks: [wanted] }) };
    if (handler) {
      for (const [key, value] of Object.entries(wanted)) {
        if (handler.entry[key] !== value) edited = editJson(edited, [...pathTo(handler), key], value);
      }
    } else if (Array.isArray(groups)) edited = editJson(edited, ['hooks', event, groups.length], group);
    else if (groups === undefined) edited = editJson(edited, ['hooks', event], [group]);
    else throw invalidSettings(`In ${path}, "hooks.${event}" is not a list.`);
  }
  return edited ?? '';
}

/** The file without our hook; undefined if it held nothing else. */
export function withoutHook(text: string | undefined, path: string, client: HookClient): string | undefined {
  if (hookSupport(client).setup.kind === 'plugin') return undefined;
  let edited = text;
  for (let handler = ourHandlers(edited, path)[0]; handler; handler = ourHandlers(edited, path)[0]) {
    edited = editJson(edited, pathToRemove(handler, groupsByEvent(edited, path)), undefined);
  }
  return /^\s*\{\s*("version":\s*1\s*)?\}\s*$/.test(edited ?? '') ? undefined : edited;
}

/** The handler or, if it is all that they hold, its group, its event or the whole of `hooks`. */
function pathToRemove(handler: HookHandler, hooks: Record<string, unknown>): JsonPath {
  const { event, group } = handler;
  const groups = asList(hooks[event]);
  if (asList(valueAt(groups[group], 'hooks')).length > 1) return pathTo(handler);
  if (groups.length > 1) return ['hooks', event, group];
  return Object.keys(hooks).length > 1 ? ['hooks', event] : ['hooks'];
}

function pathTo({ event, group, index }: HookHandler): JsonPath {
  return ['hooks', event, group, ...(index === undefined ? [] : ['hooks', index])];
}

function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

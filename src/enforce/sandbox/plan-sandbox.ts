import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml } from 'smol-toml';
import type { SettingsReader } from '../../clients/profile.js';
import type { HookClient } from '../../clients/profiles.js';
import { type DeniedPath, SANDBOXES, type SandboxFile } from '../../clients/sandboxes.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { messageOf, SkillkeepError } from '../../core/errors.js';
import { readTextIfExists } from '../../disk/files.js';
import { GitView } from '../../disk/git-view.js';
import { parseClientSettings, readForEditing } from '../../project/client-settings-file.js';
import { readEffectiveSettings } from '../../project/effective-settings.js';
import type { Places } from '../../project/places.js';
import { type FileEdit, isOnPath, settingsReader } from '../client-settings.js';
import { type PathRules, pathRulesOf } from './denied-paths.js';
import { isMarked, withBlock, withoutBlock, withoutValues, withValues } from './marked-edits.js';

export interface SandboxPlan {
  /** All that is to change in the project, the edits that were given included. */
  readonly edits: readonly FileEdit[];
  readonly diagnostics: readonly Diagnostic[];
}

/** Whether the project has sandbox settings of ours for the client. */
export function hasSandbox({ projectRoot }: Places, client: HookClient): boolean {
  const { files = [] } = SANDBOXES[client] ?? {};
  return !!projectRoot && files.some(({ path }) => isMarked(readTextIfExists(join(projectRoot, path))));
}

/** Those of the clients whose sandbox could hold a path rule here, and is not set up. */
export function findUnusedSandboxes(places: Places, clients: readonly HookClient[]): HookClient[] {
  const { paths } = readPathRules(places);
  return clients.filter(
    (client) => findHeldPaths(places, client, paths).length > 0 && !hasSandbox(places, client),
  );
}

/** Without `wanted`, settings that are there are brought up to date. `earlier` edits may be of the same files. */
export function planSandboxes(
  places: Places,
  clients: readonly HookClient[],
  wanted: boolean | undefined,
  earlier: readonly FileEdit[],
): SandboxPlan {
  const chosen = clients.filter((client) => wanted ?? hasSandbox(places, client));
  const rules = chosen.length > 0 ? readPathRules(places) : { paths: [], others: [], exceptions: [] };
  if (wanted && !chosen.some((client) => findHeldPaths(places, client, rules.paths).length > 0)) {
    const hint = `It takes a deny rule such as Read(.env), and one of ${Object.keys(SANDBOXES).join(', ')}.`;
    throw new SkillkeepError(
      'cannot-enforce',
      `No sandbox of ${clients.join(' or ')} can hold a rule here.`,
      hint,
    );
  }
  const texts = new Map(earlier.map(({ path, text }) => [path, text]));
  for (const client of clients) {
    const held = chosen.includes(client) ? findHeldPaths(places, client, rules.paths) : [];
    for (const { path, text } of editsFor(places, client, held, texts)) texts.set(path, text);
  }
  return {
    edits: Array.from(texts, ([path, text]) => ({ path, text })),
    diagnostics: chosen.length > 0 ? findGaps(places, chosen, rules) : [],
  };
}

/** What keeps the sandbox settings that are there from holding the policy. */
export function findSandboxSteps(places: Places, client: HookClient): string[] {
  const { programs = {}, findObstacles } = SANDBOXES[client] ?? {};
  const held = findHeldPaths(places, client, readPathRules(places).paths);
  const missing = Object.keys(programs).filter(
    (name) => process.platform === 'linux' && !isOnPath(name, places),
  );
  return [
    ...(editsFor(places, client, held, new Map()).length > 0
      ? ['Run "skillkeep enforce" again: the settings of the sandbox no longer match the policy.']
      : []),
    ...missing.map((name) => `Install ${programs[name]}, which its sandbox needs.`),
    ...(findObstacles?.(settingsReader(places)) ?? []),
  ];
}

function readPathRules(places: Places): PathRules {
  return pathRulesOf(readEffectiveSettings(places), places.home);
}

function findHeldPaths(places: Places, client: HookClient, paths: readonly DeniedPath[]): DeniedPath[] {
  return paths.filter((path) => places.projectRoot && SANDBOXES[client]?.holds(path, settingsReader(places)));
}

/** With no paths to hold, our settings are taken out. `pending` has the texts that other edits leave. */
function editsFor(
  places: Places,
  client: HookClient,
  held: readonly DeniedPath[],
  pending: ReadonlyMap<string, string | undefined>,
): FileEdit[] {
  return (SANDBOXES[client]?.files ?? []).flatMap((file) => {
    const path = join(places.projectRoot ?? places.cwd, file.path);
    if (held.length === 0 && !isMarked(readTextIfExists(path))) return [];
    const before = pending.has(path) ? pending.get(path) : readForEditing(path);
    const isJson = file.format === 'json';
    const own = isMarked(before) ? (isJson ? withoutValues(before, path) : withoutBlock(before)) : before;
    const text = held.length > 0 ? withSandbox(own, path, file, held, settingsReader(places)) : own;
    // A client may have rewritten the file in an order of its own.
    const isSame =
      isJson && text && isDeepStrictEqual(parseClientSettings(before, path), parseClientSettings(text, path));
    return isSame || text === before ? [] : { path, text };
  });
}

function withSandbox(
  own: string | undefined,
  path: string,
  file: SandboxFile,
  held: readonly DeniedPath[],
  settings: SettingsReader,
): string {
  if (file.format === 'json') return withValues(own, path, file.values(held));
  const text = withBlock(own, file.lines(held, settings), file.format === 'toml' ? 'first' : 'last');
  try {
    if (file.format === 'toml' && 'sandbox_mode' in parseToml(text)) throw new Error('It sets sandbox_mode.');
  } catch (error) {
    const hint = 'Fix the file, or move its own sandbox_mode and permissions to your user settings.';
    const message = `${path} cannot take the sandbox's settings. ${messageOf(error).split('\n')[0]}`;
    throw new SkillkeepError('invalid-client-settings', message, hint);
  }
  return text;
}

function findGaps(
  places: Places,
  clients: readonly HookClient[],
  { paths, others, exceptions }: PathRules,
): Diagnostic[] {
  const path = places.projectRoot ?? places.cwd;
  const warning = (message: string, hint: string): Diagnostic => ({
    code: 'sandbox-gap',
    severity: 'warning',
    message,
    path,
    hint,
  });
  const gaps = clients.flatMap((client) => {
    const held = findHeldPaths(places, client, paths);
    const left = new Set([
      ...paths.filter((each) => !held.includes(each)).map(({ rule }) => rule),
      ...others,
    ]);
    const message = SANDBOXES[client]
      ? `The sandbox of ${client} cannot hold all of ${[...left].join(', ')}.`
      : `skillkeep sets up no sandbox for ${client}.`;
    return left.size > 0 ? warning(message, 'The hook still judges each call.') : [];
  });
  if (exceptions.length > 0) {
    gaps.push(
      warning(
        `The sandbox makes no exception for ${exceptions.join(', ')}.`,
        'Narrow the rule before it instead.',
      ),
    );
  }
  const committed = findCommitted(places, paths);
  if (committed.length > 0) {
    const message = `Git's history holds what ${committed.join(', ')} denies, and git can show it inside the sandbox.`;
    gaps.push(
      warning(message, 'Take it out of the history, or also deny Read(.git/objects), which stops git there.'),
    );
  }
  return gaps;
}

/** The rules against reading that match a file in some commit. */
function findCommitted({ projectRoot, cwd, env }: Places, paths: readonly DeniedPath[]): string[] {
  const hidden = paths.filter(({ access, inProject }) => access === 'read' && inProject);
  if (hidden.some(({ inProject }) => /^(\*\*\/)?\.git(\/objects)?$/.test(inProject ?? ''))) return [];
  const git = new GitView(env);
  const isCommitted = ({ inProject }: DeniedPath): boolean =>
    !!git.ask(
      projectRoot ?? cwd,
      'rev-list',
      '--all',
      '-1',
      '--',
      `:(glob)${inProject}`,
      `:(glob)${inProject}/**`,
    );
  return [...new Set(hidden.filter(isCommitted).map(({ rule }) => rule))];
}

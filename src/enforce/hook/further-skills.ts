// What a client can load from outside its usual folders of skills: commands, plugins, and other folders.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { commandName, findCommandFiles, type MarkdownFile } from '../../catalog/find-files.js';
import type { PluginPlace } from '../../catalog/types.js';
import { clientPlaces, locateFolders, skillRoots } from '../../clients/folders.js';
import { asText, valueAt } from '../../clients/hook-protocol.js';
import { listAtDepth } from '../../clients/installed-plugins.js';
import type { PluginFolder, SearchedFolders } from '../../clients/profile.js';
import { type HookClient, hookSupport } from '../../clients/profiles.js';
import { isInside } from '../../core/paths.js';
import { isRecord } from '../../core/records.js';
import { resolveRealPath } from '../../disk/paths.js';
import { KINDS } from '../../items/kinds.js';
import { type PluginPart, readPluginFolder } from '../../items/plugin.js';
import { CLAUDE_MANIFEST, MANIFESTS } from '../../items/plugin-manifest.js';
import { ownName } from '../../plugins/delivery.js';
import type { Places } from '../../project/places.js';
import { scopesInReach } from '../../project/scope.js';
import { readFolderFlag } from './client-flags.js';
import type { ClientSkill } from './read-skill.js';
import { findInRoot, type Lookups, readClientSkill } from './skill-roots.js';

/** A part of a plugin, with its file's full path. */
interface FoundPart extends PluginPart {
  readonly plugin: PluginPlace;
}

/** The copies from the first kind of place that has any. */
export async function findFurtherSkills(
  name: string,
  client: HookClient,
  places: Places,
  lookups: Lookups,
): Promise<ClientSkill[]> {
  for (const find of [findInAddedRoots, findCommands, findInPlugins, findInSubfolders]) {
    const copies = await find(name, client, places, lookups);
    if (copies.length > 0) return copies;
  }
  return [];
}

function inAddedFolders(searched: readonly SearchedFolders[], client: HookClient, { cwd }: Places): string[] {
  const added = hookSupport(client).skills.takesFolderFlags ? readFolderFlag('--add-dir', cwd) : [];
  return added.flatMap((base) => projectFoldersIn(searched).map((folder) => join(base, folder)));
}

function projectFoldersIn(searched: readonly SearchedFolders[]): string[] {
  return searched.flatMap((each) => (each.in === 'user' ? [] : each.folders));
}

async function findInRoots(
  roots: readonly string[],
  ...rest: [string, HookClient, Places, Lookups]
): Promise<ClientSkill[]> {
  return (await Promise.all(roots.map((root) => findInRoot(root, ...rest)))).flat();
}

function findInAddedRoots(
  name: string,
  client: HookClient,
  places: Places,
  lookups: Lookups,
): Promise<ClientSkill[]> {
  const { roots, findFurtherRoots } = hookSupport(client).skills;
  const added = [
    ...inAddedFolders(roots, client, places),
    ...(findFurtherRoots?.(clientPlaces(places)) ?? []),
  ];
  return findInRoots(added, name, client, places, lookups);
}

function findCommands(
  name: string,
  client: HookClient,
  places: Places,
  lookups: Lookups,
): Promise<ClientSkill[]> {
  const { commandRoots = [], firstCopyWins } = hookSupport(client).skills;
  const roots = [...locateFolders(commandRoots, places), ...inAddedFolders(commandRoots, client, places)];
  const wanted = commandName({ relativePath: `${name}.md` });
  const files = lookups
    .once(`commands ${client}`, () => findCommandFiles([], { ...places, roots }, []))
    .filter((file) => commandName(file) === wanted)
    .slice(0, firstCopyWins ? 1 : undefined);
  const read = async ({ path }: MarkdownFile): Promise<ClientSkill> => {
    const command = await readClientSkill(path, places);
    return { ...command, installedName: wanted, restriction: { ...command.restriction, name: wanted } };
  };
  return Promise.all(files.map(read));
}

async function findInPlugins(
  name: string,
  client: HookClient,
  places: Places,
  lookups: Lookups,
): Promise<ClientSkill[]> {
  const { takesBareNames } = hookSupport(client).skills;
  const [, plugin, partName = name] = /^([^:]+):(.+)$/.exec(name) ?? [];
  if (plugin === undefined && !takesBareNames) return [];
  const read = (part: FoundPart): Promise<ClientSkill> => readPart(part, places);
  const key = `${client} ${plugin ?? ''}`;
  const parts = lookups.once(`parts ${key}`, () =>
    findPluginParts(plugin, client, places).filter(({ kind }) => kind !== 'subagent'),
  );
  const byPath = parts.filter((part) => part.name === partName);
  if (byPath.length > 0) return Promise.all(byPath.map(read));
  const skills = await lookups.once(`skills ${key}`, () =>
    Promise.all(parts.filter(({ kind }) => kind === 'skill').map(read)),
  );
  return skills.filter(({ restriction }) => restriction.name.replace(/^[^:]+:/, '') === partName);
}

/** It is named as in the catalog, whatever the client calls it. */
async function readPart({ kind, name, file, plugin }: FoundPart, places: Places): Promise<ClientSkill> {
  const skill = await readClientSkill(file, places);
  const installedName = `${plugin.name}:${name}`.replace(/\s+/g, '-');
  const declared = kind === 'skill' ? `${plugin.name}:${skill.restriction.name}` : installedName;
  return {
    ...skill,
    installedName,
    restriction: { ...skill.restriction, name: declared, pluginRoot: plugin.dir },
  };
}

/**
 * The part of a plugin that a SKILL.md is, or was generated from. A generated file may lack the part's restrictions,
 * and its folder lacks the part's other files.
 */
export async function findAsPluginPart(
  path: string,
  client: HookClient,
  places: Places,
): Promise<ClientSkill | undefined> {
  const [real, folder] = [resolveRealPath(path), basename(dirname(path))];
  const isGeneratedFrom = ({ kind, name, plugin }: FoundPart): boolean =>
    kind !== 'subagent' && folder === ownName(plugin.name, kind === 'command' ? `${name}.command` : name);
  const plugins = findInstalledPlugins(client, places, folder);
  const holders = plugins.filter(({ dir }) => isInside(resolveRealPath(dir), real));
  const sources = plugins.filter(({ name }) => name && folder.startsWith(`${name}--`));
  const part =
    holders.flatMap(readParts).find(({ file }) => resolveRealPath(file) === real) ??
    sources.flatMap(readParts).find(isGeneratedFrom) ??
    findInClaudesCopy(path, plugins);
  return part && readPart(part, places);
}

/** Other clients that search Claude Code's skills find its copy of a plugin too. */
function findInClaudesCopy(path: string, plugins: readonly PluginFolder[]): FoundPart | undefined {
  const [, plugin, route] = /[\\/]([^\\/]+)--plugin([\\/].+)$/.exec(path) ?? [];
  const parts = plugins.filter(({ name }) => name !== undefined && name === plugin).flatMap(readParts);
  return parts.find((part) => part.file === part.plugin.dir + route);
}

/** The parts of every plugin of that name or, without one, of all. A plugin given by a flag replaces its namesakes. */
export function findPluginParts(plugin: string | undefined, client: HookClient, places: Places): FoundPart[] {
  const { peekJson } = clientPlaces(places);
  const isMeant = ({ dir, name = basename(dir) }: PluginFolder): boolean =>
    plugin === undefined ||
    name === plugin ||
    MANIFESTS.some((manifest) => asText(peekJson(join(dir, manifest)).name) === plugin);
  const given = findGivenPlugins(client, places).filter(isMeant);
  if (plugin === undefined) return [...given, ...findInstalledPlugins(client, places)].flatMap(readParts);
  const named = given.length > 0 ? given : findInstalledPlugins(client, places, plugin).filter(isMeant);
  return (named.length > 0 ? named : findInstalledPlugins(client, places).filter(isMeant)).flatMap(readParts);
}

function readParts({ dir, name, entry }: PluginFolder): FoundPart[] {
  try {
    const { parts, manifest } = readPluginFolder(dir, entry);
    const plugin = { dir, name: name ?? (asText(manifest.name) || basename(dir)) };
    return parts.map((part) => ({ ...part, file: join(dir, part.file), plugin }));
  } catch {
    // If the client loads a skill from it all the same, that load is reported as unresolved.
    return [];
  }
}

function hasManifest(dir: string): boolean {
  return existsSync(`${dir}/${CLAUDE_MANIFEST}`);
}

/** A flag names a plugin, or a folder of them. */
function findGivenPlugins(client: HookClient, { cwd }: Places): PluginFolder[] {
  const given = hookSupport(client).skills.takesFolderFlags ? readFolderFlag('--plugin-dir', cwd) : [];
  return given.flatMap((dir) => [dir, ...listAtDepth(dir, 1).filter(hasManifest)]).map((dir) => ({ dir }));
}

/** With `amongSkills`, only a folder of that name is looked at in the roots of skills, which may hold thousands. */
export function findInstalledPlugins(
  client: HookClient,
  places: Places,
  amongSkills?: string,
): PluginFolder[] {
  const inRoot = (root: string): string[] => (amongSkills ? [join(root, amongSkills)] : listAtDepth(root, 1));
  const own = findOwnPlugins(client, places);
  const isOwn = (dir: string): boolean =>
    own.some(({ name = '' }) => basename(dir) === ownName(name, 'plugin'));
  const inPlace = skillRoots(client, places)
    .flatMap(inRoot)
    .filter((dir) => hasManifest(dir) && !isOwn(dir));
  return [
    ...inPlace.map((dir) => ({ dir })),
    ...own,
    ...(hookSupport(client).skills.findPlugins?.(clientPlaces(places)) ?? []),
  ];
}

/** The plugins of `.agents/plugins`, each in the folder that the client loads it from. */
function findOwnPlugins(client: HookClient, places: Places): PluginFolder[] {
  const { peekJson, userPath } = clientPlaces(places);
  return scopesInReach(places).flatMap(({ name: scope, root, itemsDir, lockfilePath }) => {
    const folders = listAtDepth(join(itemsDir, KINDS.plugin.folders.enabled), 1);
    const locked = folders.length > 0 ? peekJson(lockfilePath).plugins : undefined;
    return folders.map((dir) => {
      const name = basename(dir);
      const paths = hookSupport(client).skills.pluginCopy?.(name);
      const copy = paths && (scope === 'user' ? userPath(paths[1]) : join(root, paths[0]));
      const entry = valueAt(locked, name, 'declared');
      return copy && hasManifest(copy)
        ? { dir: copy, name }
        : { dir, name, entry: isRecord(entry) ? entry : undefined };
    });
  });
}

async function findInSubfolders(
  name: string,
  client: HookClient,
  places: Places,
  lookups: Lookups,
): Promise<ClientSkill[]> {
  const { roots, searchesSubfolders } = hookSupport(client).skills;
  const [, subfolder, bareName = name] = /^(.+):([^:]+)$/.exec(name) ?? [];
  const found: string[] = [];
  for (const folder of searchesSubfolders ? projectFoldersIn(roots) : []) {
    const bases = subfolder
      ? [subfolder]
      : await lookups.once(`subfolders ${folder}`, () => findSubfoldersWith(folder, places));
    found.push(...bases.map((base) => join(places.cwd, base, folder)));
  }
  return findInRoots(found, bareName, client, places, lookups);
}

/** Git lists them faster than a walk would, and leaves out ignored folders, as the client does. */
async function findSubfoldersWith(folder: string, { cwd, env }: Places): Promise<string[]> {
  // It loads `child_process`, which would cost the load of a plugin's skill 6 ms.
  const { GitView } = await import('../../disk/git-view.js');
  const listed = new GitView(env).ask(
    cwd,
    'ls-files',
    '-coz',
    '--exclude-standard',
    `*/${folder}`,
    `*/${folder}/*`,
  );
  const paths = listed?.split('\0').slice(0, -1) ?? [];
  return [...new Set(paths.map((path) => path.slice(0, path.indexOf(`/${folder}`))))];
}

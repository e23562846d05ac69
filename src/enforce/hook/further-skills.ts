// What a client can load from outside its usual folders of skills: commands, plugins, and other folders.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { findCommandFiles } from '../../catalog/find-files.js';
import { clientPlaces, locateFolders, skillRoots } from '../../clients/folders.js';
import { asText } from '../../clients/hook-protocol.js';
import { listAtDepth } from '../../clients/installed-plugins.js';
import type { PluginFolder, SearchedFolders } from '../../clients/profile.js';
import { type HookClient, hookSupport } from '../../clients/profiles.js';
import { type PluginPart, readPluginFolder } from '../../items/plugin.js';
import { CLAUDE_MANIFEST, MANIFESTS } from '../../items/plugin-manifest.js';
import type { Places } from '../../project/places.js';
import { readFolderFlag } from './client-flags.js';
import type { ClientSkill } from './read-skill.js';
import { findInRoot, readClientSkill } from './skill-roots.js';

const OWN_PLUGINS: readonly SearchedFolders[] = [
  { in: 'project', folders: ['.agents/plugins'] },
  { in: 'user', folders: ['.agents/plugins'] },
];

/** A part of a plugin, with its file's full path. */
interface FoundPart extends PluginPart {
  readonly pluginRoot: string;
}

/** The copies from the first kind of place that has any. */
export async function findFurtherSkills(
  name: string,
  client: HookClient,
  places: Places,
): Promise<ClientSkill[]> {
  for (const find of [findInAddedRoots, findCommands, findInPlugins, findInSubfolders]) {
    const copies = await find(name, client, places);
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
  ...rest: [string, HookClient, Places]
): Promise<ClientSkill[]> {
  return (await Promise.all(roots.map((root) => findInRoot(root, ...rest)))).flat();
}

function findInAddedRoots(name: string, client: HookClient, places: Places): Promise<ClientSkill[]> {
  const { roots, findFurtherRoots } = hookSupport(client).skills;
  const added = [
    ...inAddedFolders(roots, client, places),
    ...(findFurtherRoots?.(clientPlaces(places)) ?? []),
  ];
  return findInRoots(added, name, client, places);
}

function findCommands(name: string, client: HookClient, places: Places): Promise<ClientSkill[]> {
  const { commandRoots = [], firstCopyWins } = hookSupport(client).skills;
  const roots = [...locateFolders(commandRoots, places), ...inAddedFolders(commandRoots, client, places)];
  const plain = (route: string): string => route.replaceAll('/', ':').replace(/\s+/g, '-');
  const files = findCommandFiles([], { ...places, roots }, [])
    .filter(({ relativePath }) => plain(relativePath) === plain(`${name}.md`))
    .slice(0, firstCopyWins ? 1 : undefined);
  return Promise.all(files.map(({ path }) => readClientSkill(path, places)));
}

async function findInPlugins(name: string, client: HookClient, places: Places): Promise<ClientSkill[]> {
  const { takesBareNames } = hookSupport(client).skills;
  const [, plugin, partName = name] = /^([^:]+):(.+)$/.exec(name) ?? [];
  if (plugin === undefined && !takesBareNames) return [];
  const read = async ({ file, pluginRoot }: FoundPart): Promise<ClientSkill> => ({
    ...(await readClientSkill(file, places)),
    pluginRoot,
  });
  const parts = findPluginParts(plugin, client, places).filter(({ kind }) => kind !== 'subagent');
  const byPath = parts.filter((part) => part.name === partName);
  if (byPath.length > 0) return Promise.all(byPath.map(read));
  const skills = await Promise.all(parts.filter(({ kind }) => kind === 'skill').map(read));
  return skills.filter(({ restriction }) => restriction.name === partName);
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

function readParts({ dir, entry }: PluginFolder): FoundPart[] {
  try {
    return readPluginFolder(dir, entry).parts.map((part) => ({
      ...part,
      file: join(dir, part.file),
      pluginRoot: dir,
    }));
  } catch {
    // If the client loads a skill from it all the same, that load is reported as unresolved.
    return [];
  }
}

function hasManifest(dir: string): boolean {
  return existsSync(join(dir, CLAUDE_MANIFEST));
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
  const inPlace = [
    ...skillRoots(client, places).flatMap(inRoot).filter(hasManifest),
    ...locateFolders(OWN_PLUGINS, places).flatMap((folder) => listAtDepth(folder, 1)),
  ];
  return [
    ...inPlace.map((dir) => ({ dir })),
    ...(hookSupport(client).skills.findPlugins?.(clientPlaces(places)) ?? []),
  ];
}

async function findInSubfolders(name: string, client: HookClient, places: Places): Promise<ClientSkill[]> {
  const { roots, searchesSubfolders } = hookSupport(client).skills;
  const [, subfolder, bareName = name] = /^(.+):([^:]+)$/.exec(name) ?? [];
  const found: string[] = [];
  for (const folder of searchesSubfolders ? projectFoldersIn(roots) : []) {
    const bases = subfolder ? [subfolder] : await findSubfoldersWith(folder, places);
    found.push(...bases.map((base) => join(places.cwd, base, folder)));
  }
  return findInRoots(found, bareName, client, places);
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

// Reads what a plugin holds, from a tree of files or from a folder.

import { existsSync, statSync } from 'node:fs';
import { basename, join, posix } from 'node:path';
import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { limitOf } from '../core/limits.js';
import { uniqueBy } from '../core/lists.js';
import { isWithin } from '../core/paths.js';
import { isRecord } from '../core/records.js';
import { folderEntries, ifExists, readDefinitionFile } from '../disk/files.js';
import { resolveRealPath } from '../disk/paths.js';
import { withLinksFollowed } from '../disk/safe-tree.js';
import { definitionText, fileOf, type Tree, type TreeFile } from '../disk/tree.js';
import { parseJson } from '../format/json.js';
import { isSkillFileName } from '../format/skill.js';
import { findFiles } from './finder.js';
import { DiskListing, fileListing, splitPath, type TreeListing } from './listing.js';
import {
  countInWords,
  type Declaration,
  type Declared,
  dependenciesOf,
  descriptionOf,
  invalidManifest,
  isMeantAsManifest,
  MANIFEST_HINT,
  MANIFESTS,
  type PartPlaces,
  parseManifest,
  placeParts,
} from './plugin-manifest.js';
import { hooksIn, type PluginHook, type PluginServer, serversIn } from './plugin-programs.js';

/** A skill, a command or a subagent of a plugin. */
export interface PluginPart {
  readonly kind: 'skill' | 'command' | 'subagent';
  /** By its path, without the plugin's name: `b` for `skills/b`, and `a:b` for `commands/a/b.md`. */
  readonly name: string;
  /** The file that defines it, from the plugin's folder. */
  readonly file: string;
}

export interface Plugin extends Declared {
  /** What its folder is called, which goes before the names of its parts. */
  readonly name: string;
  readonly description: string;
  readonly parts: readonly PluginPart[];
  readonly hooks: readonly PluginHook[];
  readonly servers: readonly PluginServer[];
  readonly otherParts: readonly string[];
  readonly dependencies: readonly string[];
  /** About parts that cannot be read. The rest of the plugin works. */
  readonly diagnostics: readonly Diagnostic[];
  readText(file: string): string;
}

interface PluginFiles {
  /** Each call starts afresh, since a listing gives each real folder once. */
  list(): TreeListing;
  has(path: string): boolean;
  readText(path: string): string;
  /** The path for messages. */
  locate(path: string): string;
}

/** No item can ship a file at this path. */
const ENTRY_FILE = '../marketplace-entry.json';

const ROOT_VARIABLE = /\$\{(?:CLAUDE_)?PLUGIN_ROOT\}|\$CLAUDE_PLUGIN_ROOT\b/g;

export function withRootExpanded(text: string, root: string): string {
  return text.replace(ROOT_VARIABLE, () => root);
}

/**
 * An item's files and, as one more, the marketplace entry that a plugin was locked with. An entry can declare hooks,
 * so whatever reads or reviews a version goes by this.
 */
export function withEntry(tree: Tree, locked: { readonly declared?: Declaration } | undefined): Tree {
  return locked?.declared && tree.length > 0
    ? [...tree, fileOf(ENTRY_FILE, `${JSON.stringify(locked.declared)}\n`)]
    : tree;
}

/** As Claude Code calls it: `plugin:scout`, or `plugin:group:scout` for one in a subfolder. */
export function subagentName({ name }: Plugin, part: PluginPart, declaredName: string): string {
  return [name, ...part.name.split(':').slice(0, -1), declaredName].join(':');
}

export function isEntryFile({ path }: Pick<TreeFile, 'path'>): boolean {
  return path === ENTRY_FILE;
}

/** `tree` is as `withEntry` gives it. It throws if the manifest cannot be read. */
export function pluginInTree(name: string, tree: Tree): Plugin {
  const files = withLinksFollowed(tree.filter((file) => !isEntryFile(file)));
  const byPath = new Map(files.map((file) => [file.path, file]));
  const listing = fileListing(files);
  const entry = tree.find(isEntryFile);
  return readPlugin(name, entry ? JSON.parse(definitionText(entry)) : {}, {
    list: () => listing,
    has: (path) => listing.open(path) !== undefined,
    readText: (path) => definitionText(byPath.get(path) ?? fileOf(path, '')),
    locate: (path) => posix.join(name, path),
  });
}

/** No link is followed out of the folder. It throws if the manifest cannot be read. */
export function readPluginFolder(dir: string, entry: Declaration = {}): Plugin {
  const boundary = resolveRealPath(dir);
  const list = (): DiskListing => new DiskListing(dir, { fileBoundary: boundary, folderBoundary: boundary });
  return readPlugin(basename(dir), entry, {
    list,
    has: (path) => existsSync(join(dir, path)),
    readText(path): string {
      const listing = list();
      for (const end of [0, ...Array.from(path.matchAll(/\/|$/g), ({ index }) => index)])
        listing.open(path.slice(0, end));
      return readDefinitionFile(join(dir, path));
    },
    locate: (path) => join(dir, path),
  });
}

/** The names of the folders in `folder` that have a manifest. */
export function findPluginFolders(folder: string): string[] {
  const names = folderEntries(folder)
    .map(({ name }) => name)
    .filter((name) => !name.startsWith('.'));
  return names.filter((name) => findManifest(join(folder, name))).sort();
}

/** Which of `MANIFESTS` makes this folder a plugin, whether or not it can be read. */
export function findManifest(dir: string): string | undefined {
  return MANIFESTS.find((manifest) => {
    const stats = ifExists(() => statSync(join(dir, manifest), { throwIfNoEntry: false }));
    return (
      stats?.isFile() &&
      (stats.size > limitOf('definitionBytes') ||
        isMeantAsManifest(manifest, readDefinitionFile(join(dir, manifest))))
    );
  });
}

function readPlugin(name: string, entry: Declaration, files: PluginFiles): Plugin {
  const declared = { entry, ...readManifest(files) };
  const places = placeParts(declared, files.has);
  const diagnostics: Diagnostic[] = [];
  const warn = (error: unknown, path: string): [] => {
    diagnostics.push(diagnosticFromError(error, files.locate(path), 'warning'));
    return [];
  };
  const readDeclared = (place: string | Declaration): Declaration[] => {
    if (typeof place !== 'string') return [place];
    try {
      const json = parseJson(files.readText(place), files.locate(place), 'invalid-manifest', MANIFEST_HINT);
      return isRecord(json) ? [json] : warn(invalidManifest('It does not hold a JSON object.'), place);
    } catch (error) {
      return warn(error, place);
    }
  };
  const isThere = (place: string | Declaration): boolean => typeof place !== 'string' || files.has(place);
  const { skills, commands, subagents, hooks, servers, otherParts } = places;
  for (const place of [...skills, ...commands, ...subagents, ...hooks, ...servers].filter(
    (each) => !isThere(each),
  ))
    warn(invalidManifest('The plugin declares this path, and does not have it.'), String(place));
  const { found, failures } = findParts(files.list(), places);
  for (const { error, path } of failures) warn(error, path);
  const allServers = servers
    .filter(isThere)
    .flatMap(readDeclared)
    .flatMap((each) => serversIn(each, declared.manifestPath));
  return {
    ...declared,
    name,
    description: descriptionOf(declared),
    parts: found.map((part) => withDeclaredName(part, declared, name)),
    hooks: hooks.filter(isThere).flatMap(readDeclared).flatMap(hooksIn),
    servers: uniqueBy(allServers, (server) => server.name),
    otherParts,
    dependencies: dependenciesOf(declared),
    diagnostics,
    readText: files.readText,
  };
}

function readManifest(files: PluginFiles): Omit<Declared, 'entry'> {
  for (const manifestPath of MANIFESTS.filter(files.has)) {
    const manifest = parseManifest(files.readText(manifestPath), manifestPath, files.locate(manifestPath));
    if (manifest) return { manifestPath, manifest };
  }
  return { manifest: {} };
}

function findParts(
  listing: TreeListing,
  { skills, commands, subagents }: PartPlaces,
): ReturnType<typeof findFiles<PluginPart>> {
  const all = [...skills, ...commands, ...subagents];
  const isSkillFolder = (folder: string): boolean =>
    skills.includes(folder) || skills.includes(splitPath(folder)[0]);
  const mayMatter = (path: string): boolean =>
    all.some((place) => isWithin(path, place)) ||
    [...commands, ...subagents].some((place) => isWithin(place, path)) ||
    isSkillFolder(isSkillFileName(splitPath(path)[1]) ? splitPath(path)[0] : path);
  const options = {
    skip: ['generated', 'git'],
    depth: 16,
    insideSkills: true,
    except: (path: string) => !mayMatter(path),
  } as const;
  return findFiles(listing, options, ({ path: file, insideSkill }): PluginPart | undefined => {
    const [folder, fileName] = splitPath(file);
    const inCommands = commands.find((place) => isWithin(place, file));
    if (isSkillFileName(fileName)) {
      const isListed =
        skills.includes(folder) || (isSkillFolder(folder) && insideSkill !== splitPath(folder)[0]);
      return isListed || inCommands !== undefined
        ? { kind: 'skill', name: splitPath(folder)[1], file }
        : undefined;
    }
    const place = inCommands ?? subagents.find((each) => isWithin(each, file));
    // A skill's own notes are no commands, and a README is meant for people.
    const isOwn = place !== undefined && !(insideSkill && isWithin(place, insideSkill));
    if (!isOwn || !/^(?!readme\.md$).+\.md$/i.test(fileName)) return undefined;
    const route = place === file ? fileName : file.slice((place && place.length + 1) || 0);
    return {
      kind: inCommands === undefined ? 'subagent' : 'command',
      name: route.slice(0, -3).replaceAll('/', ':'),
      file,
    };
  });
}

/** A skill at the root goes by the plugin's name, and a command in a map by its key. */
function withDeclaredName(part: PluginPart, { manifest, entry }: Declared, pluginName: string): PluginPart {
  const [key] =
    [manifest.commands, entry.commands]
      .flatMap((commands) => (isRecord(commands) ? Object.entries(commands) : []))
      .find(([, command]) => isRecord(command) && posix.normalize(String(command.source)) === part.file) ??
    [];
  return { ...part, name: key ?? (part.name || pluginName) };
}

/** Such as `3 skills` and `hooks`. */
export function describeContents({ parts, hooks, servers, otherParts }: Plugin): string[] {
  const count = (kind: PluginPart['kind']): string[] =>
    countInWords(parts.filter((part) => part.kind === kind).length, kind);
  return [
    ...count('skill'),
    ...count('command'),
    ...count('subagent'),
    ...countInWords(hooks.length, 'hook'),
    ...countInWords(servers.length, 'MCP server'),
    ...otherParts,
  ];
}

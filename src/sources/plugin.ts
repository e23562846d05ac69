// What one plugin holds, by the rules that `claude plugin details` shows.
import { posix } from 'node:path';
import { isWithin } from '../core/paths.js';
import { shellWord } from '../core/shell-word.js';
import type { ItemKind } from '../items/kinds.js';
import { splitPath } from '../items/listing.js';
import type { Candidate } from './candidates.js';
import { plainPath } from './item-files.js';
import { followLinks } from './links.js';
import { listedAt } from './listed-files.js';
import type { Snapshot } from './source.js';

/** A plugin's own manifest, or its entry in a marketplace. */
export type Declaration = Readonly<Record<string, unknown>>;

export interface Plugin {
  readonly name: string;
  readonly folder: string;
  /** For each kind, the paths of its items and of the folders that hold them. */
  readonly places: Readonly<Record<ItemKind, readonly string[]>>;
  /** Its parts that are no items, in words: `2 commands`, `hooks`. */
  readonly otherParts: readonly string[];
}

const SETTINGS_PARTS = [
  { key: 'hooks', file: 'hooks/hooks.json', words: 'hooks' },
  { key: 'mcpServers', file: '.mcp.json', words: 'MCP servers' },
  { key: 'lspServers', file: '.lsp.json', words: 'language servers' },
] as const;

/** `isShared` is for a plugin at its marketplace's root, where one `skills/` may serve several plugins. */
export async function readPlugin(
  snapshot: Snapshot,
  { name, folder, isShared }: { name: string; folder: string; isShared: boolean },
  entry: Declaration,
  manifest: Declaration,
): Promise<Plugin> {
  const inFolder = (path: string): string => plainPath(posix.join(folder, path));
  const has = (path: string): boolean => listedAt(snapshot, inFolder(path)).length > 0;
  const declared = (key: string): string[] =>
    [entry[key], manifest[key]]
      .flat()
      .filter((path) => typeof path === 'string')
      .map(inFolder);
  const orUsual = (key: string): string[] => (declared(key).length > 0 ? declared(key) : [inFolder(key)]);
  const usual = isShared && entry.skills !== undefined ? [] : [inFolder('skills')];
  const skills = [...usual, ...declared('skills')];
  const isOneSkill = !skills.some((path) => listedAt(snapshot, path).length > 0) && has('SKILL.md');
  const commands = orUsual('commands')
    .flatMap((path) => listedAt(snapshot, path))
    .filter(({ path }) => path.endsWith('.md'));
  return {
    name,
    folder,
    places: {
      skill: isOneSkill ? [folder] : await withLinked(snapshot, skills),
      subagent: orUsual('agents'),
    },
    otherParts: [
      ...(commands.length > 0 ? [`${commands.length} command${commands.length > 1 ? 's' : ''}`] : []),
      ...SETTINGS_PARTS.filter(({ key, file }) => entry[key] || manifest[key] || has(file)).map(
        ({ words }) => words,
      ),
    ],
  };
}

/** Plugins share a skill through a link to its folder, which is then found where it really is. */
async function withLinked(snapshot: Snapshot, places: readonly string[]): Promise<string[]> {
  const links = places.flatMap((place) =>
    listedAt(snapshot, place).filter(({ kind, path }) => kind === 'link' && splitPath(path)[0] === place),
  );
  const paths = [...places, ...links.map(({ path }) => path)].map((path) => followLinks(snapshot, path));
  return (await Promise.all(paths)).filter((path) => path !== undefined);
}

/** A place for skills is one skill, or has them as its direct children. Subagents may lie deeper. */
export function holds({ places }: Plugin, { path, found: { kind, insideSkill } }: Candidate): boolean {
  return places[kind].some((place) =>
    kind === 'skill'
      ? place === path || (place === splitPath(path)[0] && insideSkill !== place)
      : isWithin(place, path),
  );
}

/** What a plugin holds besides skills, and how to get what can be had. Undefined if it holds nothing else. */
export function describeLeftOut(
  plugin: Plugin,
  subagents: readonly Candidate[],
): { message: string; hint?: string } | undefined {
  const own = subagents.filter(
    (candidate) => candidate.found.certainty === 'certain' && holds(plugin, candidate),
  );
  const parts = [
    ...(own.length > 0 ? [`${own.length} subagent${own.length > 1 ? 's' : ''}`] : []),
    ...plugin.otherParts,
  ];
  if (parts.length === 0) return undefined;
  // A subagent's name wins over a plugin's.
  const isTaken = subagents.some(({ label }) => label === plugin.name);
  const typed = isTaken ? own.map(({ path }) => path) : [plugin.name];
  const steps = [
    ...(own.length > 0 ? [`For its subagents, add --subagent ${typed.map(shellWord).join(' ')}.`] : []),
    ...(plugin.otherParts.length > 0
      ? ["Commands, hooks and servers come only with a client's own plugin installer."]
      : []),
  ];
  return { message: `Left out of the plugin "${plugin.name}": ${parts.join(', ')}.`, hint: steps.join(' ') };
}

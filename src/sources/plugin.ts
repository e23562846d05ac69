// What one plugin of a source holds, going by the source's paths, so that nothing but manifests is fetched.
import { posix } from 'node:path';
import { isWithin } from '../core/paths.js';
import { shellWord } from '../core/shell-word.js';
import { splitPath } from '../items/listing.js';
import { countInWords, type Declared, placeParts } from '../items/plugin-manifest.js';
import type { Candidate } from './candidates.js';
import { plainPath } from './item-files.js';
import { followLinks } from './links.js';
import { listedAt } from './listed-files.js';
import type { Snapshot } from './source.js';

export interface SourcePlugin extends Declared {
  readonly name: string;
  readonly folder: string;
  /** The paths of its skills and subagents, and of the folders that hold them. */
  readonly places: Readonly<Record<'skill' | 'subagent', readonly string[]>>;
  /** Its parts that are no items, in words: `2 commands`, `hooks`. */
  readonly otherParts: readonly string[];
}

export async function readSourcePlugin(
  snapshot: Snapshot,
  name: string,
  folder: string,
  declared: Declared,
): Promise<SourcePlugin> {
  const inFolder = (path: string): string => plainPath(posix.join(folder, path));
  const places = placeParts(declared, (path) => listedAt(snapshot, inFolder(path)).length > 0);
  const commands = places.commands
    .flatMap((path) => listedAt(snapshot, inFolder(path)))
    .filter(({ path }) => /(?<!\/readme)\.md$/i.test(path));
  return {
    ...declared,
    name,
    folder,
    places: {
      skill: await withLinked(snapshot, places.skills.map(inFolder)),
      subagent: places.subagents.map(inFolder),
    },
    otherParts: [
      ...countInWords(commands.length, 'command'),
      ...(places.hooks.length > 0 ? ['hooks'] : []),
      ...(places.servers.length > 0 ? ['MCP servers'] : []),
      ...places.otherParts,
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
export function holds({ places }: SourcePlugin, { path, found: { kind, insideSkill } }: Candidate): boolean {
  if (kind === 'subagent') return places.subagent.some((place) => isWithin(place, path));
  return places.skill.some(
    (place) => place === path || (place === splitPath(path)[0] && insideSkill !== place),
  );
}

/** In words, such as `3 skills` and `hooks`. */
export function describeParts(plugin: SourcePlugin, candidates: readonly Candidate[]): string[] {
  const held = candidates.filter(
    (candidate) => candidate.found.certainty === 'certain' && holds(plugin, candidate),
  );
  const count = (kind: string): string[] =>
    countInWords(held.filter(({ found }) => found.kind === kind).length, kind);
  return [...count('skill'), ...count('subagent'), ...plugin.otherParts];
}

/** What a plugin holds besides skills, and how to get that. Undefined if it holds nothing else. */
export function describeLeftOut(
  plugin: SourcePlugin,
  subagents: readonly Candidate[],
  command: (words: string) => string,
): { message: string; hint: string } | undefined {
  const parts = describeParts(plugin, subagents);
  if (parts.length === 0) return undefined;
  return {
    message: `Left out of the plugin "${plugin.name}": ${parts.join(', ')}.`,
    hint: `For all of it, run ${command(`--plugin ${shellWord(plugin.name)}`)}.`,
  };
}

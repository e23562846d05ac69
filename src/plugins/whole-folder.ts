// The folder from which Claude Code and Copilot load a whole plugin.

import { isWithin } from '../core/paths.js';
import { isRecord } from '../core/records.js';
import { fileOf, type Tree } from '../disk/tree.js';
import { isSkillFileName } from '../format/skill.js';
import { splitPath } from '../items/listing.js';
import type { Plugin } from '../items/plugin.js';
import { CLAUDE_MANIFEST, type Declaration, PART_KEYS } from '../items/plugin-manifest.js';
import type { FileOutput, Request } from './delivery.js';
import { generatedFolder } from './delivery.js';

const DESCRIPTIVE_KEYS = ['version', 'author', 'homepage', 'repository', 'license', 'keywords'];

/**
 * A link, if the plugin's own manifest says all that there is to say. Otherwise a copy with a manifest that does,
 * since these clients load nothing without one, and the installed folder stays as its source shipped it.
 */
export function wholeFolder({ plugin, tree }: Request, path: string): FileOutput {
  const { manifestPath, manifest, entry, dependencies } = plugin;
  // Outside a marketplace, Claude Code finds a dependency only by its bare name.
  const hasBareDependencies = [manifest.dependencies ?? []]
    .flat()
    .every((each) => (isRecord(each) ? !each.marketplace : dependencies.includes(String(each))));
  if (manifestPath === CLAUDE_MANIFEST && hasBareDependencies && !PART_KEYS.some((key) => key in entry))
    return { path, linkTo: '' };
  const files = (entry.onlyListedSkills ? withoutOtherSkills(plugin, tree) : tree).filter(
    (file) => !isWithin(file.path, CLAUDE_MANIFEST),
  );
  const text = `${JSON.stringify(wholeManifest(plugin), null, 2)}\n`;
  return generatedFolder(path, [...files, fileOf(CLAUDE_MANIFEST, text)]);
}

function wholeManifest(plugin: Plugin): Declaration {
  const { name, description, manifestPath, manifest, entry, parts, servers, dependencies } = plugin;
  const isClaudes = manifestPath === CLAUDE_MANIFEST;
  const own = isClaudes
    ? manifest
    : Object.fromEntries([...DESCRIPTIVE_KEYS, 'hooks'].map((key) => [key, manifest[key]]));
  const merged = PART_KEYS.map((key) => [
    key,
    key in entry && own[key] !== undefined ? [own[key], entry[key]].flat() : (entry[key] ?? own[key]),
  ]);
  const pathsOf = (kind: string): string[] =>
    parts.filter((part) => part.kind === kind).map(({ file }) => file);
  const skills = pathsOf('skill').map((file) => `./${splitPath(file)[0]}`);
  return {
    name,
    description,
    ...own,
    ...Object.fromEntries(merged),
    // Several plugins of a marketplace may share one manifest.
    ...(entry.onlyListedSkills === true && { name }),
    skills: skills.length > 0 ? skills : undefined,
    ...('agents' in entry && { agents: pathsOf('subagent').map((file) => `./${file}`) }),
    ...(!isClaudes &&
      servers.length > 0 && {
        mcpServers: Object.fromEntries(servers.map((each) => [each.name, each.settings])),
      }),
    dependencies: dependencies.length > 0 ? dependencies : undefined,
  };
}

/** The marketplace's other plugins have their skills in the same folder, and a manifest cannot hide them. */
function withoutOtherSkills({ parts }: Plugin, tree: Tree): Tree {
  const folders = parts.flatMap(({ kind, file }) => (kind === 'skill' ? [splitPath(file)[0]] : []));
  return tree.filter(
    ({ path }) => !isSkillFileName(splitPath(path)[1]) || folders.some((folder) => isWithin(folder, path)),
  );
}

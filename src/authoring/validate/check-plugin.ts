import { basename } from 'node:path';
import { asSkillkeepError } from '../../core/errors.js';
import { portableRelative } from '../../disk/paths.js';
import type { Document } from '../../format/frontmatter.js';
import { slugOf } from '../../format/names.js';
import type { PartPlaces } from '../../items/plugin-manifest.js';
import { CLAUDE_MANIFEST, type Declaration, type Declared, placeParts } from '../../items/plugin-manifest.js';
import { checkPrograms } from './check-programs.js';
import type { FileReport } from './file-report.js';
import type { NearbyFiles } from './nearby-files.js';
import { openJson, spanOfText } from './plugin-json.js';
import type { Target } from './targets.js';

const PATH_KEYS = ['skills', 'commands', 'agents', 'hooks', 'mcpServers', 'lspServers', 'outputStyles'];

/** Checks a plugin's manifest, and the hooks and servers that it leads to. Its skills and subagents are checked as such. */
export function checkPlugin(
  path: string,
  dir: string,
  target: Target,
  around: NearbyFiles,
): { name?: string; reports: [FileReport, ...FileReport[]] } {
  const { report, json: manifest } = openJson(path, target, 'invalid-manifest');
  if (!manifest) return { reports: [report] };
  const manifestPath = portableRelative(dir, path);
  const name = typeof manifest.name === 'string' ? manifest.name : undefined;
  if (!/^\S+$/.test(name ?? ''))
    report.add('invalid-manifest', {
      at: spanOfText(report, 'name'),
      message: 'A plugin needs a name, without spaces.',
      hint: `Write "name": "${slugOf(name ?? basename(dir)) || 'my-plugin'}".`,
    });
  if (manifestPath === CLAUDE_MANIFEST) checkForClaude(report, manifest);
  return {
    name,
    reports: [report, ...checkParts(report, dir, { manifestPath, manifest, entry: {} }, around)],
  };
}

/** What makes Claude Code refuse the whole plugin. */
function checkForClaude(report: FileReport, manifest: Declaration): void {
  const refuse = (key: string, fault: string, hint: string): void => {
    const message = `Claude Code refuses the whole plugin if "${key}" ${fault}.`;
    report.add('invalid-manifest', { at: spanOfText(report, key), message, hint });
  };
  if (manifest.version !== undefined && typeof manifest.version !== 'string')
    refuse('version', 'is not text', 'Put it in quotes.');
  for (const key of PATH_KEYS) {
    const paths = [manifest[key]].flat().filter((path) => typeof path === 'string');
    const bare = paths.find((path) => !/^\.(?:\/|$)|^https?:/.test(path));
    if (key === 'agents' && paths.some((path) => !path.endsWith('.md')))
      refuse(key, 'names a folder', 'List each file, or leave the key out and use agents/.');
    else if (bare !== undefined && !bare.startsWith('..'))
      refuse(
        key,
        'has a path that does not start with "./"',
        `Write "./${bare.replace(/^\.?[\\/]/, '').replaceAll('\\', '/')}".`,
      );
  }
}

/** `report` is that of the manifest, or of the marketplace, that declares the parts. Gives the reports of other files. */
export function checkParts(
  report: FileReport,
  dir: string,
  declared: Declared,
  around: NearbyFiles,
): FileReport[] {
  const has = (path: string): boolean => around.has(dir, path);
  let places: PartPlaces;
  try {
    places = placeParts(declared, has);
  } catch (error) {
    const hint = 'Move the part into the plugin, since nothing else is installed with it.';
    report.add('invalid-manifest', {
      at: report.spanOf('../', 1),
      message: asSkillkeepError(error).message,
      hint,
    });
    return [];
  }
  const { skills, commands, subagents, hooks, servers } = places;
  for (const place of [...skills, ...commands, ...subagents, ...hooks, ...servers]) {
    if (typeof place !== 'string' || has(place) || /^https?:/.test(place)) continue;
    report.add('broken-plugin-part', {
      at: spanOfText(report, place),
      message: `The plugin declares "${place}", and does not have it.`,
      hint: 'Add it, or fix the path.',
    });
  }
  return checkPrograms(report, dir, places, declared.manifestPath, around);
}

/** No client fills in the plugin's root for a skill that is installed by itself. */
export function checkPluginRoot(
  report: FileReport,
  { body, bodyLine }: Document,
  isInPlugin: () => boolean,
): void {
  const found = /\$\{?(?:CLAUDE_)?PLUGIN_ROOT\}?\/[\w.]/.exec(body);
  if (!found || isInPlugin()) return;
  report.add('plugin-root-alone', {
    at: report.spanAt(report.offsetOf(bodyLine) + found.index, found[0].length - 2),
    message: "The skill uses its plugin's root, and is in no plugin here.",
    hint: 'Install the whole plugin with --plugin or, in your own skill, move the file in and use ${CLAUDE_SKILL_DIR}.',
  });
}

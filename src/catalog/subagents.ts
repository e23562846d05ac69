import { basename, dirname, join } from 'node:path';
import { SUBAGENT_FOLDERS, SUBAGENT_HOME } from '../clients/subagent-folders.js';
import type { Diagnostic } from '../core/diagnostic.js';
import { reporting } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { checkOptions, pickOptions, TEXTS } from '../core/options.js';
import { byName } from '../core/order.js';
import { readDefinitionFile } from '../disk/files.js';
import { slugOf } from '../format/names.js';
import { subagentName, withRootExpanded } from '../items/plugin.js';
import type { LockEntry } from '../project/lock-entry.js';
import { entryIn } from '../project/lockfile.js';
import { readLockfileOf } from '../project/parse-lockfile.js';
import { findPlaces, PLACE_OPTIONS, type PlaceOptions } from '../project/places.js';
import { scopesInReach } from '../project/scope.js';
import { cameFromCopilot } from '../subagents/copilot-tools.js';
import { MODEL_OPTIONS, type ModelOptions } from '../subagents/models.js';
import type { ParsedSubagent } from '../subagents/parse-subagent.js';
import { parseSubagent } from '../subagents/parse-subagent.js';
import type { Subagent } from '../subagents/subagent.js';
import { findSubagentFiles } from './find-files.js';
import type { FoundPlugin } from './plugins.js';
import { findPlugins, readEachPart } from './plugins.js';
import type { PluginPlace } from './types.js';

export interface FoundSubagent extends Subagent {
  readonly scope: 'project' | 'user';
  readonly path: string;
  readonly plugin?: PluginPlace;
}

export interface LoadSubagentsOptions extends PlaceOptions, ModelOptions {
  /** Only these folders, the first winning. Without it: the project's, then the user's. */
  readonly roots?: readonly string[];
}

export interface LoadedSubagents {
  /** Sorted by name. */
  readonly subagents: readonly FoundSubagent[];
  readonly diagnostics: readonly Diagnostic[];
}

const FOLDERS = [SUBAGENT_HOME, SUBAGENT_FOLDERS['claude-code'][0]];

/** Finds and reads subagents. A bad file becomes a diagnostic, and the rest still load. */
export async function loadSubagents(options: LoadSubagentsOptions = {}): Promise<LoadedSubagents> {
  checkOptions('loadSubagents', options, { roots: TEXTS, ...MODEL_OPTIONS, ...PLACE_OPTIONS });
  const diagnostics: Diagnostic[] = [];
  const files = findSubagentFiles(FOLDERS, options, diagnostics);
  const winners = new Map<string, FoundSubagent>();
  for (const { path, scope } of files) {
    reporting(path, diagnostics, () => {
      const { subagent, diagnostics: findings } = readSubagent(path, options);
      const winner = subagent && winners.get(slugOf(subagent.name));
      // The file that an install wrote for Claude Code is the same subagent, not a rival.
      if (winner?.scope === scope && winner.prompt === subagent?.prompt) return;
      diagnostics.push(...findings);
      if (winner) diagnostics.push(shadowed(path, winner));
      else if (subagent) winners.set(slugOf(subagent.name), { ...subagent, scope, path });
    });
  }
  const plugins = options.roots ? [] : findPlugins(findPlaces(options), diagnostics);
  const inPlugins = plugins.flatMap((plugin) => readPluginSubagents(plugin, options, diagnostics));
  return { subagents: [...winners.values(), ...inPlugins].sort(byName), diagnostics };
}

function readSubagent(path: string, options: LoadSubagentsOptions): ParsedSubagent {
  const text = readDefinitionFile(path);
  const given = { ...pickOptions(MODEL_OPTIONS, options), path };
  const parsed = parseSubagent(text, given);
  // Claude Code's tools start with a capital, so most files need no lockfile read.
  const mayBeCopilots = parsed.subagent?.tools?.some((tool) => !/^(?:[A-Z]\w*(?:\(|$)|\*|mcp__)/.test(tool));
  return mayBeCopilots && cameFromCopilot(findEntry(path, options))
    ? parseSubagent(text, { ...given, copilot: true })
    : parsed;
}

function findEntry(path: string, options: PlaceOptions): LockEntry | undefined {
  const scope = scopesInReach(findPlaces(options)).find(
    ({ root }) => join(root, SUBAGENT_HOME) === dirname(path),
  );
  try {
    return scope && entryIn(readLockfileOf(scope), { kind: 'subagent', name: basename(path, '.md') });
  } catch (error) {
    // Names that stay untranslated allow less, and the manager's commands report a broken lockfile.
    if (error instanceof SkillkeepError) return undefined;
    throw error;
  }
}

function readPluginSubagents(
  plugin: FoundPlugin,
  options: ModelOptions,
  diagnostics: Diagnostic[],
): FoundSubagent[] {
  const { name, dir, scope } = plugin;
  return readEachPart(plugin, 'subagent', diagnostics, (part, path) => {
    const { subagent, diagnostics: findings } = parseSubagent(plugin.readText(part.file), {
      ...pickOptions(MODEL_OPTIONS, options),
      path,
    });
    diagnostics.push(...findings);
    const isOwnSkill = (skill: string): boolean =>
      plugin.parts.some((each) => each.kind === 'skill' && each.name === skill);
    return (
      subagent && {
        ...subagent,
        name: subagentName(plugin, part, subagent.name),
        prompt: withRootExpanded(subagent.prompt, dir),
        skills: subagent.skills.map((skill) => (isOwnSkill(skill) ? `${name}:${skill}` : skill)),
        scope: scope.name,
        path,
        plugin: { name, dir },
      }
    );
  });
}

function shadowed(path: string, winner: FoundSubagent): Diagnostic {
  const message = `The subagent "${winner.name}" is shadowed by the ${winner.scope} subagent at ${winner.path}.`;
  return { code: 'shadowed', severity: 'warning', message, path, hint: 'Rename one to use both.' };
}

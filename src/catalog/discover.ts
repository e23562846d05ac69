import { readFileSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { checkLimit } from '../core/limits.js';
import { isInside } from '../core/paths.js';
import { fileStamp } from '../disk/derived-cache.js';
import { ifExists } from '../disk/files.js';
import { CODEX_SETTINGS_FILE } from '../format/skill.js';
import type { Names } from '../items/names.js';
import { settingsIndex } from '../items/names.js';
import { parseSkill } from '../items/parse-skill.js';
import { readEffectiveSettings } from '../project/effective-settings.js';
import type { Places } from '../project/places.js';
import { readRestrict } from '../project/restrict.js';
import { type CatalogEntry, commandEntry, DiskEntry, MemoryEntry, type MemorySkill } from './entries.js';
import { findSkillFiles, mayFollow, type SkillFile, warnIfMissing } from './find-files.js';
import { withManualFlag, withManualFlagIn } from './manual-flag.js';
import { readAll } from './metadata-cache.js';
import { type FoundPlugin, findPlugins, readEachPart, readPluginCommands } from './plugins.js';
import type { Root, RootOptions } from './roots.js';
import type { CatalogSkill } from './types.js';
import { catalogDiagnostic, findUnmatchedRestrict } from './unmatched-restrict.js';

export interface DiscoveryOptions extends RootOptions {
  /** Skills from memory. They win over those on disk; with `roots: []` there are no others. */
  readonly skills?: readonly (string | MemorySkill)[];
  /** Names that the host uses itself, such as its own slash commands. A skill with one is refused. */
  readonly reservedNames?: readonly string[];
  /** Whether parsed frontmatter is kept under `$SKILLKEEP_HOME/cache`. Default: true. */
  readonly cache?: boolean;
}

export interface Discovery {
  /** The winner for each name. */
  readonly entries: ReadonlyMap<string, CatalogEntry>;
  readonly diagnostics: readonly Diagnostic[];
}

export async function discover(
  roots: readonly Root[],
  options: DiscoveryOptions,
  places: Places,
): Promise<Discovery> {
  const entries = new Map<string, CatalogEntry>();
  const diagnostics: Diagnostic[] = [];
  const reserved = new Set(options.reservedNames?.map((name) => name.toLowerCase()));
  const isDisabled = options.roots ? undefined : readDisabled(places, diagnostics);
  const restrict = options.roots ? undefined : readRestrict(places);
  const admit = (entry: CatalogEntry, findings: readonly Diagnostic[]): void => {
    const { skill } = entry;
    const winner = entries.get(skill.name)?.skill;
    // A plugin is disabled as a whole, since that is all that clients can be held to.
    if ((!skill.plugin && isDisabled?.(skill)) || (winner && isCopyOf(winner, skill))) return;
    diagnostics.push(...findings);
    if (winner) diagnostics.push(shadowed(skill, winner));
    else if (reserved.has(skill.name.toLowerCase())) diagnostics.push(reservedName(skill));
    else entries.set(skill.name, entry);
    if (restrict) Object.assign(skill, restrict.limitsOn(skillNames(skill)));
  };

  if (options.skills?.length) {
    checkLimit('catalogSkills', options.skills.length, 'The list of skills');
    for (const [index, given] of options.skills.entries()) {
      const supplied = typeof given === 'string' ? { text: given } : given;
      const parsed = parseSkill(supplied.text, { path: `memory:${index}` });
      const settings = supplied.files?.[CODEX_SETTINGS_FILE] ?? '';
      const skill = parsed.skill && withManualFlagIn(parsed.skill, settings, `memory:${index}`, diagnostics);
      if (skill) admit(new MemoryEntry(skill, supplied), parsed.diagnostics);
      else diagnostics.push(...parsed.diagnostics);
    }
  }
  const seen = new Set<string>();
  let count = 0;
  const plugins = options.roots ? [] : findPlugins(places, diagnostics);
  for (const root of roots) {
    if (options.roots) diagnostics.push(...warnIfMissing(root.path));
    const held = plugins.filter(({ dir }) => dirname(dir) === root.path && mayFollow(root, dir, diagnostics));
    const files = root.hasPlugins
      ? held.flatMap((plugin) => findPluginSkills(plugin, diagnostics))
      : findSkillFiles(root, diagnostics, seen);
    count += files.length;
    checkLimit('catalogSkills', count, root.path);
    const readings = await readAll(root.path, files, options.cache === false ? undefined : places.cacheDir);
    for (const [index, file] of files.entries()) {
      const { metadata, diagnostics: findings = [] } = readings[index] ?? {};
      if (metadata)
        admit(
          new DiskEntry(withManualFlag(metadata, file.dir, diagnostics), file, root),
          file.plugin ? findings.filter(isNoMismatch) : findings,
        );
      else diagnostics.push(...findings);
    }
    for (const plugin of held) {
      for (const command of readPluginCommands(plugin, diagnostics))
        if (!entries.has(command.name)) admit(commandEntry(command, plugin, root), []);
    }
  }
  if (restrict?.entries.length) {
    const skills = Array.from(entries.values(), ({ skill }) => skillNames(skill));
    diagnostics.push(
      ...findUnmatchedRestrict(skills, places).map((each) => catalogDiagnostic(each, plugins)),
    );
  }
  return { entries, diagnostics };
}

function findPluginSkills(plugin: FoundPlugin, diagnostics: Diagnostic[]): SkillFile[] {
  return readEachPart(plugin, 'skill', diagnostics, ({ name }, path) => {
    const stats = statSync(path);
    return {
      path,
      dir: dirname(path),
      folderName: name,
      size: stats.size,
      stamp: fileStamp(stats),
      plugin: { name: plugin.name, dir: plugin.dir },
    };
  });
}

/** A project's `disabled` hides its own, its parents' and the user's skills, but not those of a project inside it. */
function readDisabled(places: Places, diagnostics: Diagnostic[]): (skill: CatalogSkill) => boolean {
  const onError = (error: unknown, path: string): number =>
    diagnostics.push(diagnosticFromError(error, path));
  const { files } = readEffectiveSettings(places, { onError });
  const nearestOwner = ({ scope, path }: CatalogSkill): number => {
    if (scope !== 'project') return files.length - 1;
    const holder = files.findIndex(
      (file) => file.scope.name === 'project' && isInside(file.scope.root, path),
    );
    return Math.max(
      holder,
      files.findIndex((file) => file.scope.root === places.projectRoot),
    );
  };
  const entries = files.flatMap(
    ({ settings }, at) => settings.disabled?.map((entry) => ({ entry, at })) ?? [],
  );
  const find = settingsIndex(entries, ({ entry }) => [entry]);
  return (skill) => find('skill', skillNames(skill)).some(({ at }) => at <= nearestOwner(skill));
}

export function skillNames({ name, dir, plugin }: Pick<CatalogSkill, 'name' | 'dir' | 'plugin'>): Names {
  return { declared: name, installed: dir && (plugin ? `${plugin.name}:` : '') + basename(dir) };
}

/** The copy that `--copy` puts in a client's folder is the same skill, not a rival. */
function isCopyOf(winner: CatalogSkill, other: CatalogSkill): boolean {
  const isForClient = /[\\/]\.claude[\\/]skills[\\/]/.test(other.path) && winner.scope === other.scope;
  if (!winner.dir || !(isForClient || other.scope === 'bundled')) return false;
  return ifExists(() => readFileSync(winner.path).equals(readFileSync(other.path))) ?? false;
}

/** A plugin's skill answers to its folder's name too, and only its author could rename either. */
function isNoMismatch({ code }: Diagnostic): boolean {
  return code !== 'name-mismatch';
}

function shadowed(loser: CatalogSkill, winner: CatalogSkill): Diagnostic {
  const message = `The skill "${loser.name}" is shadowed by the ${winner.scope} skill at ${winner.path}.`;
  return {
    code: 'shadowed',
    severity: 'warning',
    message,
    path: loser.path,
    hint: 'Rename one to use both.',
  };
}

function reservedName({ name, path }: CatalogSkill): Diagnostic {
  const message = `The name "${name}" is reserved by this program, so the skill is refused.`;
  return { code: 'reserved-name', severity: 'error', message, path, hint: 'Rename the skill.' };
}

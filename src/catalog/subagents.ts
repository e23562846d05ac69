import { realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { userPath } from '../clients/folders.js';
import { SUBAGENT_FOLDERS, SUBAGENT_HOME } from '../clients/subagent-folders.js';
import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { byName } from '../core/order.js';
import { entryAt, folderEntries, readDefinition } from '../disk/files.js';
import { isLitter } from '../disk/litter.js';
import { isInside } from '../disk/paths.js';
import { slugOf } from '../format/names.js';
import { findPlaces, type PlaceOptions, type Places } from '../project/places.js';
import type { ModelOptions } from '../subagents/models.js';
import type { Subagent } from '../subagents/subagent.js';

export interface FoundSubagent extends Subagent {
  readonly scope: 'project' | 'user';
  readonly path: string;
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

interface Root {
  readonly path: string;
  readonly scope: FoundSubagent['scope'];
  /** A link must end inside this folder: a cloned repository may not show the model the user's files. */
  readonly boundary?: string;
}

const FOLDERS = [SUBAGENT_HOME, SUBAGENT_FOLDERS['claude-code'][0]];
/** The bound keeps a stray link from walking a whole disk. */
const MOST_LEVELS = 8;

/** Finds and reads subagents. A bad file becomes a diagnostic, and the rest still load. */
export async function loadSubagents(options: LoadSubagentsOptions = {}): Promise<LoadedSubagents> {
  const diagnostics: Diagnostic[] = [];
  const seen = new Set<string>();
  const files = rootsOf(options, findPlaces(options)).flatMap((root) =>
    markdownBelow(root, seen, diagnostics).map((path) => ({ path, scope: root.scope })),
  );
  if (files.length === 0) return { subagents: [], diagnostics };

  const { parseSubagent } = await import('../subagents/parse-subagent.js');
  const winners = new Map<string, FoundSubagent>();
  for (const { path, scope } of files) {
    reporting(path, diagnostics, () => {
      const { subagent, diagnostics: findings } = parseSubagent(readDefinition(path), { ...options, path });
      const winner = subagent && winners.get(slugOf(subagent.name));
      // The file that an install wrote for Claude Code is the same subagent, not a rival.
      if (winner?.scope === scope && winner.prompt === subagent?.prompt) return;
      diagnostics.push(...findings);
      if (winner) diagnostics.push(shadowed(path, winner));
      else if (subagent) winners.set(slugOf(subagent.name), { ...subagent, scope, path });
    });
  }
  return { subagents: [...winners.values()].sort(byName), diagnostics };
}

function rootsOf({ roots }: LoadSubagentsOptions, places: Places): Root[] {
  if (roots) return roots.map((root) => ({ path: resolve(places.cwd, root), scope: 'project' }));
  const boundary = places.projectFolders.at(-1);
  return [
    ...places.projectFolders.flatMap((base) =>
      FOLDERS.map((folder): Root => ({ path: join(base, folder), scope: 'project', boundary })),
    ),
    ...FOLDERS.map((folder): Root => ({ path: userPath(places, folder), scope: 'user' })),
  ];
}

/** Across all roots, each real file and folder counts once. */
function markdownBelow(root: Root, seen: Set<string>, diagnostics: Diagnostic[]): string[] {
  const found: string[] = [];
  const visit = (path: string, real: string, isFolder: boolean, level: number): void => {
    if (seen.has(real) || (!isFolder && !/(?<![\\/]readme)\.md$/i.test(path))) return;
    seen.add(real);
    if (!isFolder) return void found.push(path);
    if (level > MOST_LEVELS) throw tooDeep();
    for (const entry of folderEntries(path).sort(byName)) {
      if (entry.name.startsWith('.') || isLitter(entry.name)) continue;
      const child = join(path, entry.name);
      reporting(child, diagnostics, () => {
        if (entry.isSymbolicLink()) follow(child, level + 1);
        else visit(child, join(real, entry.name), entry.isDirectory(), level + 1);
      });
    }
  };
  const follow = (path: string, level: number): void => {
    const real = realpathSync.native(path);
    if (root.boundary && !isInside(root.boundary, real)) throw leaves(path);
    visit(path, real, statSync(real).isDirectory(), level);
  };
  reporting(root.path, diagnostics, () => entryAt(root.path) && follow(root.path, 0));
  return found;
}

function reporting(path: string, diagnostics: Diagnostic[], work: () => void): void {
  try {
    work();
  } catch (error) {
    diagnostics.push(diagnosticFromError(error, path));
  }
}

function leaves(path: string): SkillkeepError {
  return new SkillkeepError('link-leaves-root', `${path} leaves the project.`, 'Put the file itself there.');
}

function tooDeep(): SkillkeepError {
  const message = `Folders more than ${MOST_LEVELS} deep are not searched for subagents.`;
  return new SkillkeepError('too-deep', message, 'Move the files up.');
}

function shadowed(path: string, winner: FoundSubagent): Diagnostic {
  const message = `The subagent "${winner.name}" is shadowed by the ${winner.scope} subagent at ${winner.path}.`;
  return { code: 'shadowed', severity: 'warning', message, path, hint: 'Rename one to use both.' };
}

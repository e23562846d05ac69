import { statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { userPath } from '../clients/folders.js';
import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { byName } from '../core/order.js';
import { entryAt, folderEntries } from '../disk/files.js';
import { isLitter } from '../disk/litter.js';
import { isInside } from '../disk/paths.js';
import { findPlaces, type PlaceOptions, type Places } from '../project/places.js';
import { leaves, realTarget } from './scan.js';

export interface MarkdownOptions extends PlaceOptions {
  /** Only these folders, the first winning. Without it: the project's, then the user's. */
  readonly roots?: readonly string[];
}

interface Root {
  readonly path: string;
  readonly scope: 'project' | 'user';
  /** A link must end inside this folder: a cloned repository may not show the model the user's files. */
  readonly boundary?: string;
}

/** The bound keeps a stray link from walking a whole disk. */
const MOST_LEVELS = 8;

/** The Markdown files in and below `folders` of the project and the user's home, in order of precedence. */
export function findMarkdown(
  folders: readonly string[],
  options: MarkdownOptions,
  diagnostics: Diagnostic[],
): { path: string; root: string; scope: Root['scope'] }[] {
  const seen = new Set<string>();
  return rootsOf(folders, options, findPlaces(options)).flatMap((root) =>
    markdownBelow(root, seen, diagnostics).map((path) => ({ path, root: root.path, scope: root.scope })),
  );
}

function rootsOf(folders: readonly string[], { roots }: MarkdownOptions, places: Places): Root[] {
  if (roots) return roots.map((root) => ({ path: resolve(places.cwd, root), scope: 'project' }));
  const boundary = places.projectFolders.at(-1);
  return [
    ...places.projectFolders.flatMap((base) =>
      folders.map((folder): Root => ({ path: join(base, folder), scope: 'project', boundary })),
    ),
    ...folders.map((folder): Root => ({ path: userPath(places, folder), scope: 'user' })),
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
    const real = realTarget(path);
    if (root.boundary && !isInside(root.boundary, real)) throw leaves(path);
    visit(path, real, statSync(real).isDirectory(), level);
  };
  reporting(root.path, diagnostics, () => entryAt(root.path) && follow(root.path, 0));
  return found;
}

export function reporting(path: string, diagnostics: Diagnostic[], work: () => void): void {
  try {
    work();
  } catch (error) {
    diagnostics.push(diagnosticFromError(error, path));
  }
}

function tooDeep(): SkillkeepError {
  const message = `Folders more than ${MOST_LEVELS} deep are not searched.`;
  return new SkillkeepError('too-deep', message, 'Move the files up.');
}

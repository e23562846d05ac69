import { join, resolve } from 'node:path';
import { userPath } from '../clients/folders.js';
import { isInside } from '../core/paths.js';
import { resolveRealPath } from '../disk/paths.js';
import { findBundledSkillsDir } from '../project/package-files.js';
import type { Places } from '../project/places.js';
import { scopesInReach } from '../project/scope.js';
import { pluginsFolder } from './plugins.js';
import type { SkillScope } from './types.js';

/** A folder of skills, as a host names it. */
export type RootOption =
  string | { readonly path: string; readonly scope?: SkillScope; readonly untrusted?: boolean };

export interface RootOptions {
  /** Only these folders, the first winning. Without it: the project, then the user, then bundled skills. */
  readonly roots?: readonly RootOption[];
  /** A host's own folders, such as `.myagent/skills`, looked for in the project and the user's home. */
  readonly folders?: readonly string[];
  /** Whether the usual scopes include the bundled skills. Default: true. */
  readonly bundled?: boolean;
  /** Roots in or below these folders are untrusted; `'project'` means all of the project's. */
  readonly untrusted?: readonly string[];
}

export interface Root {
  readonly path: string;
  readonly scope: SkillScope;
  readonly untrusted: boolean;
  /** A SKILL.md that is a link must end inside this folder, or inside its skill. */
  readonly boundary?: string;
  /** It holds plugins, not skills. */
  readonly hasPlugins?: boolean;
}

const SHARED_FOLDERS = ['.agents/skills', '.claude/skills'];

export function chooseRoots(options: RootOptions, places: Places): Root[] {
  const marked = options.untrusted ?? [];
  const markedFolders = marked.map((folder) => resolveRealPath(resolve(places.cwd, folder)));
  const rootAt = (path: string, scope: SkillScope, flagged = false, boundary?: string): Root => {
    const untrusted =
      flagged ||
      (scope === 'project' && marked.includes('project')) ||
      markedFolders.some((folder) => isInside(folder, path) || isInside(folder, resolveRealPath(path)));
    return { path, scope, untrusted, boundary: boundary ?? (untrusted ? resolveRealPath(path) : undefined) };
  };
  if (options.roots) {
    return options.roots
      .map((root) => (typeof root === 'string' ? { path: root } : root))
      .map((root) => rootAt(resolve(places.cwd, root.path), root.scope ?? 'project', root.untrusted));
  }
  const folders = [...(options.folders ?? []), ...SHARED_FOLDERS];
  const repository = places.projectFolders.at(-1);
  const bundledDir = options.bundled === false ? undefined : findBundledSkillsDir();
  return [
    ...places.projectFolders.flatMap((base) =>
      folders.map((folder) => rootAt(join(base, folder), 'project', false, repository)),
    ),
    ...folders.map((folder) => rootAt(userPath(places, folder), 'user')),
    ...scopesInReach(places).map((scope) => ({
      ...rootAt(pluginsFolder(scope), scope.name, false, scope.name === 'project' ? repository : undefined),
      hasPlugins: true,
    })),
    ...(bundledDir ? [rootAt(bundledDir, 'bundled')] : []),
  ];
}

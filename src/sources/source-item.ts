import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { isUnwritableOnWindows } from '../disk/safe-tree.js';
import { bytesOf, type Tree } from '../disk/tree.js';
import { isSkillFileName, SKILL_FILE } from '../format/skill.js';
import { type Definition, readDefinition } from '../items/definition.js';
import type { Item, ItemKind } from '../items/kinds.js';
import { isFolderKind } from '../items/kinds.js';
import { installName } from '../items/names.js';
import type { Declaration } from '../items/plugin-manifest.js';
import type { Origin } from '../project/lock-entry.js';
import type { Candidate } from './candidates.js';
import { isFaultOfFiles, readItemFiles, readSmallFile } from './item-files.js';
import type { Snapshot } from './source.js';

/** An item that a source holds, read as far as its frontmatter or manifest. */
export interface SourceItem {
  readonly kind: ItemKind;
  /** The name that it would be installed under. */
  readonly name: string;
  readonly candidate: Candidate;
  readonly snapshot: Snapshot;
  /** Pinned, with the path to this item. */
  readonly origin: Origin;
  /** Absent when it cannot be installed; a diagnostic says why. */
  readonly definition?: Definition;
  readonly diagnostics: readonly Diagnostic[];
  /** What a plugin's entry in its marketplace adds to its files. */
  readonly declared?: Declaration;
  /** The marketplace that listed a plugin, if that is another source. */
  readonly listedIn?: Snapshot;
}

export async function readSourceItem(
  snapshot: Snapshot,
  kind: ItemKind,
  candidate: Candidate,
): Promise<SourceItem> {
  const { path, label, file } = candidate;
  const { source_type, source } = snapshot.origin;
  const isBuiltIn = source_type === 'official' || source_type === 'bundled';
  const origin = {
    ...snapshot.origin,
    source: isBuiltIn ? `${source_type}/${label}` : source,
    path: path || undefined,
  };
  const known = { kind, candidate, snapshot, origin };
  let tree: Tree | undefined;
  try {
    tree =
      file.kind === 'link'
        ? await readItemFiles(snapshot, kind, path)
        : [{ ...(await readSmallFile(snapshot, file)), path: SKILL_FILE }];
    const { definition, diagnostics } = readDefinition(
      kind,
      tree,
      label,
      snapshot.isSingleFile ? label : file.path,
    );
    return { ...known, name: definition ? installName(definition.name) : label, definition, diagnostics };
  } catch (error) {
    if (!tree && snapshot.fetch && !isFaultOfFiles(error)) throw error;
    return { ...known, name: label, diagnostics: [diagnosticFromError(error, file.path)] };
  }
}

/** The item's files. What it lacks, or would lack on another system, goes to `diagnostics`. */
export async function fetchSourceItem(
  { snapshot, kind, candidate, name }: SourceItem,
  diagnostics: Diagnostic[],
): Promise<Tree> {
  const tree = await readItemFiles(snapshot, kind, candidate.path);
  diagnostics.push(...describeGaps({ kind, name }, tree, candidate.path, snapshot));
  return tree;
}

/** What an item's files lack, or would lack on another system. `folder` is its place in `snapshot`. */
export function describeGaps(
  { kind, name }: Item,
  tree: Tree,
  folder: string,
  snapshot?: Snapshot,
): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  const warn = (code: string, path: string, fault: string): void => {
    diagnostics.push({ code, severity: 'warning', message: `"${path}" of ${name} ${fault}.`, path: '' });
  };
  const prefix = folder && `${folder}/`;
  for (const [path, reason] of snapshot?.omitted ?? []) {
    if (isFolderKind(kind) && path.startsWith(prefix)) {
      warn('file-left-out', path.slice(prefix.length), `is left out, as ${reason}`);
    }
  }
  const misspelt =
    isFolderKind(kind) &&
    !tree.some(({ path }) => path === SKILL_FILE) &&
    tree.find(({ path }) => isSkillFileName(path));
  if (misspelt) {
    diagnostics.push({
      code: 'file-name-case',
      severity: 'warning',
      message: `${name} has "${misspelt.path}" and no "${SKILL_FILE}", so clients on Linux may not find it.`,
      path: '',
      hint: 'Ask its author to rename the file. Until then, rename it in a copy of the folder, and add that.',
    });
  }
  for (const file of tree) {
    if (isUnwritableOnWindows(file.path)) warn('not-portable', file.path, 'cannot be installed on Windows');
  }
  const [pointer, ...others] = tree.filter(
    (file) => file.size > 120 && file.size < 160 && bytesOf(file).includes('version https://git-lfs.'),
  );
  const more =
    others.length > 0
      ? `, and so ${others.length > 1 ? `are ${others.length} more` : `is "${others[0]?.path}"`}`
      : '';
  if (pointer)
    warn('lfs-pointer', pointer.path, `is a Git LFS pointer, not the file that it stands for${more}`);
  return diagnostics;
}

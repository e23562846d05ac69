import { diff3Merge } from 'node-diff3';
import { fileOf, type Tree, type TreeFile } from '../../disk/tree.js';
import { alignTrees, exactText, hasSameBytes, isSameFile, linesOf } from './text-file.js';

export interface Merge {
  /** Whole only if there is no conflict. */
  readonly tree: Tree;
  readonly conflicts: readonly string[];
}

/** Carries the change from `base` to `ours` over to `theirs`. */
export function mergeTrees(base: Tree, ours: Tree, theirs: Tree): Merge {
  const tree: TreeFile[] = [];
  const conflicts: string[] = [];
  for (const [path, [old, mine, yours]] of alignTrees(base, ours, theirs)) {
    const merged = isSameFile(old, mine)
      ? yours
      : isSameFile(old, yours) || isSameFile(mine, yours)
        ? mine
        : mergeFile(old, mine, yours);
    if (merged === 'conflict') conflicts.push(path);
    else if (merged) tree.push(merged);
  }
  return { tree, conflicts };
}

function mergeFile(old?: TreeFile, mine?: TreeFile, yours?: TreeFile): TreeFile | 'conflict' {
  if (!old || !mine || !yours || [old, mine, yours].some(({ kind }) => kind === 'link')) return 'conflict';
  const kind = mine.kind === old.kind ? yours.kind : mine.kind;
  if (hasSameBytes(old, mine)) return { ...yours, kind };
  if (hasSameBytes(old, yours) || hasSameBytes(mine, yours)) return { ...mine, kind };
  const [oldText, myText, yourText] = [old, mine, yours].map(exactText);
  if (oldText === undefined || myText === undefined || yourText === undefined) return 'conflict';
  const regions = diff3Merge(linesOf(myText), linesOf(oldText), linesOf(yourText));
  if (regions.some(({ conflict }) => conflict)) return 'conflict';
  return fileOf(mine.path, regions.flatMap(({ ok }) => ok ?? []).join(''), kind);
}

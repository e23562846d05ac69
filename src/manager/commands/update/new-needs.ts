import type { Diagnostic } from '../../../core/diagnostic.js';
import type { Tree } from '../../../disk/tree.js';
import { readDefinition } from '../../../items/definition.js';
import type { Item } from '../../../items/kinds.js';
import { type FoundNeed, findNeeds, needKey } from '../../../review/needs/needs.js';
import type { Widening } from '../../../review/widening.js';
import type { SourceItem } from '../../../sources/source-item.js';
import type { InstalledScope } from '../../installed/installed-scope.js';
import { describeNeed, NeedJudge, unmetWarnings } from '../../installed/needs.js';

interface Versions {
  readonly before: Tree;
  readonly after: Tree;
  /** The needs of `after`, if they are known. */
  readonly found?: readonly FoundNeed[];
}

/**
 * The unmet needs that an update brings. Both versions are read against the new source, so an entry that was locked
 * without its needs is not asked about the ones that it always had. `names` are those being updated; none means all.
 */
export function reviewNewNeeds(
  installed: InstalledScope,
  item: Item,
  sourceItem: SourceItem,
  { before, after, found }: Versions,
  names: readonly string[] = [],
): { widened: Widening[]; warnings: Diagnostic[] } {
  const needsIn = (tree: Tree): readonly FoundNeed[] => {
    const { definition } = readDefinition(item.kind, tree, item.name, item.name);
    return findNeeds({ ...sourceItem, definition }, tree).needs;
  };
  const needs = found ?? needsIn(after);
  const had = new Set(needs.length > 0 ? needsIn(before).map(needKey) : []);
  const brought = needs.filter((need) => !had.has(needKey(need)));
  const unmet = new NeedJudge(installed)
    .judge({ kind: item.kind, name: item.name, origin: sourceItem.origin }, brought)
    // A sibling that is updated in the same run gets the file that it lacks now.
    .filter(
      ({ state, name }) =>
        state !== 'met' && !(state === 'outdated' && (names.length === 0 || names.includes(name))),
    );
  return {
    widened: unmet.map((need) => ({
      kind: 'needs',
      item: describeNeed(need),
      file: need.file,
      line: need.line,
    })),
    warnings: unmetWarnings(unmet.map((need) => ({ ...need, neededBy: item }))),
  };
}

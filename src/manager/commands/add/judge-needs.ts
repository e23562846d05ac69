import type { Diagnostic } from '../../../core/diagnostic.js';
import type { Item } from '../../../items/kinds.js';
import { typedName } from '../../../items/names.js';
import { isDependency } from '../../../review/needs/needs.js';
import type { InstalledScope } from '../../installed/installed-scope.js';
import { type Need, NeedJudge, unmetWarnings } from '../../installed/needs.js';
import type { Added } from './plan-add.js';
import type { FetchedItem } from './with-needs.js';

export interface AddedWithNeeds extends Added {
  readonly needs: readonly Need[];
  /** Set for one that was installed because another needs it. */
  readonly neededBy?: Item;
}

const WITH_NEEDS = 'Run the command again with --with-needs.';

/** Whether a need is met is known only once every item has been agreed to or declined. */
export function judgeNeeds(
  installed: InstalledScope,
  agreed: readonly (readonly [FetchedItem, Added])[],
  hasTriedNeeds = false,
): { results: AddedWithNeeds[]; warnings: Diagnostic[] } {
  const isInstalled = ({ status }: Added): boolean => status !== 'needs-review';
  const judge = new NeedJudge(
    installed,
    agreed.flatMap(([, added]) => (isInstalled(added) ? { ...added, origin: added.lock } : [])),
  );
  const notes: Diagnostic[] = [];
  const results = agreed.map(([{ needs, mentions, neededBy }, added]) => {
    const dependent = { ...added, origin: added.lock };
    // One at a time, so that each path into a sibling is named.
    const paths = mentions.flatMap((mention) => judge.judge(dependent, [mention]));
    if (isInstalled(added)) notes.push(...danglingNote(added, paths));
    return { ...added, needs: judge.judge(dependent, needs), neededBy };
  });
  const all = results.filter(isInstalled).flatMap((added) =>
    added.needs.map((need) => {
      const isOffered =
        !hasTriedNeeds && !isDependency(need) && judge.findAddable({ ...added, origin: added.lock }, need);
      return { ...need, neededBy: added, hint: isOffered ? WITH_NEEDS : need.hint };
    }),
  );
  return { results, warnings: [...unmetWarnings(all), ...notes] };
}

/** A path that is mentioned in passing is no need, but it leads nowhere all the same. */
function danglingNote(item: Item, mentions: readonly Need[]): Diagnostic[] {
  const paths = mentions.flatMap(({ state, reference, file, line }) =>
    state === 'met' ? [] : `${reference} (${file}:${line})`,
  );
  if (paths.length === 0) return [];
  const message = `${typedName(item)} mentions what is not installed with it: ${paths.join(', ')}.`;
  return [{ code: 'dangling-mention', severity: 'info', message, path: '' }];
}

import { diagnosticFromError } from '../../../core/diagnostic.js';
import { SkillkeepError } from '../../../core/errors.js';
import type { Tree } from '../../../disk/tree.js';
import type { Item } from '../../../items/kinds.js';
import { qualifiedName } from '../../../items/names.js';
import { withEntry } from '../../../items/plugin.js';
import { type FoundNeeds, findNeeds, isDependency, isRelative } from '../../../review/needs/needs.js';
import { wholeSnapshot } from '../../../review/needs/targets.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { PluginIndex } from '../../../sources/plugin-index.js';
import type { Snapshot } from '../../../sources/source.js';
import { fetchSourceItem, type SourceItem } from '../../../sources/source-item.js';
import { InstalledScope } from '../../installed/installed-scope.js';
import type { Layout } from '../../installed/layout.js';
import { type Dependent, type Need, NeedJudge } from '../../installed/needs.js';
import { chooseItems } from './choose.js';

/** A skill or subagent that is not installed, and that the source has. */
export interface OfferedNeed extends Need {
  readonly neededBy: Item;
}

export interface NeedsOptions {
  /** Also install the skills and subagents that the chosen ones need from their source, and what those need. */
  readonly withNeeds?: boolean;
  /** Without `withNeeds`, asked whether to install these too. It is asked again about what they need in turn. */
  readonly offerNeeds?: (needs: readonly OfferedNeed[]) => Promise<boolean>;
}

/** An item with its files, and what they need. */
export interface FetchedItem extends FoundNeeds {
  readonly sourceItem: SourceItem;
  readonly upstream: Tree;
  /** The name to install it under, if not its own. */
  readonly as?: string;
  /** Set for one that was not chosen itself. */
  readonly neededBy?: Item;
}

export async function fetchItem(sourceItem: SourceItem, fetcher: Fetcher, as?: string): Promise<FetchedItem> {
  const upstream = await fetchSourceItem(sourceItem, fetcher.diagnostics);
  return { sourceItem, upstream, as, ...findNeeds(sourceItem, withEntry(upstream, sourceItem)) };
}

function asDependent({ sourceItem: { kind, name, origin }, as }: FetchedItem): Dependent {
  return { kind, name: as ?? name, origin };
}

/** What the chosen items need and the user wants, from the same version of the source, in one transfer for each level. */
export async function fetchNeeded(
  chosen: readonly FetchedItem[],
  layout: Layout,
  fetcher: Fetcher,
  { withNeeds, offerNeeds }: NeedsOptions,
): Promise<FetchedItem[]> {
  if (!chosen.some(({ needs }) => needs.some((need) => withNeeds || offerNeeds || isDependency(need))))
    return [];
  const installed = new InstalledScope(layout);
  const all = new Map(chosen.map((each) => [qualifiedName(asDependent(each)), each]));
  const tried = new Set<string>();
  const judge = new NeedJudge(installed);
  for (let level = chosen; level.length > 0; ) {
    for (const fetched of level) judge.add(asDependent(fetched));
    const wanted = level.flatMap((fetched) => {
      const { origin, ...neededBy } = asDependent(fetched);
      return judge.judge({ ...neededBy, origin }, fetched.needs).flatMap((need) => {
        const item = judge.findAddable({ ...neededBy, origin }, need);
        if (!item || tried.has(qualifiedName(item))) return [];
        tried.add(qualifiedName(item));
        return [{ item, need: { ...need, neededBy }, from: fetched.sourceItem }];
      });
    });
    // A plugin does not load at all without those that it depends on, so they always come.
    const optional = wanted.filter(({ need }) => !isDependency(need)).map(({ need }) => need);
    const takesAll = optional.length === 0 || withNeeds || (await offerNeeds?.(optional));
    const found = await Promise.all(
      wanted
        .filter(({ need }) => takesAll || isDependency(need))
        .map(({ item, need, from }) => fetchProvider(item, need, from, fetcher)),
    );
    level = found.flat().filter((each) => {
      const name = qualifiedName(asDependent(each));
      return !all.has(name) && all.set(name, each);
    });
  }
  return [...all.values()].filter(({ neededBy }) => neededBy);
}

/** One that cannot be had is reported, and the rest go on. */
async function fetchProvider(
  { kind, name }: Item,
  need: OfferedNeed,
  { snapshot, listedIn = snapshot }: SourceItem,
  fetcher: Fetcher,
): Promise<FetchedItem[]> {
  try {
    const items = isDependency(need)
      ? await findDependency(name, listedIn, fetcher)
      : await chooseItems(wholeSnapshot(snapshot), { [`${kind}s`]: [`./${need.path}`] }, fetcher);
    // A path leads to the folder's name, whatever the frontmatter says.
    const fetched = await Promise.all(
      items.map((item) => fetchItem(item, fetcher, isRelative(need) ? name : undefined)),
    );
    return fetched.map((each) => ({ ...each, neededBy: need.neededBy }));
  } catch (error) {
    fetcher.signal?.throwIfAborted();
    if (!(error instanceof SkillkeepError)) throw error;
    fetcher.diagnostics.push(diagnosticFromError(error, ''));
    return [];
  }
}

/** One that the marketplace does not have stays an unmet need. */
async function findDependency(name: string, marketplace: Snapshot, fetcher: Fetcher): Promise<SourceItem[]> {
  for (const snapshot of new Set([marketplace, wholeSnapshot(marketplace)])) {
    const item = await new PluginIndex(snapshot, fetcher).find(name);
    if (item?.definition) return [item];
  }
  return [];
}

import { clientsNamed } from '../../../clients/detect.js';
import type { ClientId } from '../../../clients/names.js';
import type { Diagnostic } from '../../../core/diagnostic.js';
import { diagnosticFromError } from '../../../core/diagnostic.js';
import { SkillkeepError } from '../../../core/errors.js';
import { nameFault } from '../../../format/names.js';
import type { ItemKind } from '../../../items/kinds.js';
import { DEFAULT_KIND, ITEM_KINDS } from '../../../items/kinds.js';
import { qualifiedName, typedName } from '../../../items/names.js';
import { fetchOfferedNames } from '../../../sources/offered.js';
import type { NetworkOptions, Snapshot } from '../../../sources/source.js';
import type { SourceItem } from '../../../sources/source-item.js';
import type { ChangeOptions, Outcome } from '../../change.js';
import { change } from '../../change.js';
import { asLink, fetching, locateSource } from '../../fetching.js';
import type { Layout, ScopeOptions } from '../../installed/layout.js';
import { nearestScope } from '../../installed/layout.js';
import { findPluginClashes } from '../../installed/plugin-faults.js';
import { notify, type PlanAction } from '../../plan/actions.js';
import { chooseClients, Installer } from '../../plan/installer.js';
import type { Selection, SourceContents } from './choose.js';
import { chooseItems, countNames, listAvailable } from './choose.js';
import { type AddConsent, consentToAdd } from './consent.js';
import { type AddedWithNeeds, judgeNeeds } from './judge-needs.js';
import type { AddChoices, Added, PlannedAdd } from './plan-add.js';
import { planAdd } from './plan-add.js';
import { type FetchedItem, fetchItem, fetchNeeded, type NeedsOptions } from './with-needs.js';

export interface AddOptions extends ChangeOptions, Selection, AddChoices, AddConsent, NeedsOptions {
  /** Link to a local folder instead of copying it, for a skill under development. */
  readonly link?: boolean;
}

export interface AddResult extends Outcome {
  readonly results: readonly AddedWithNeeds[];
}

/** Installs skills, subagents or plugins from a source, and locks them. */
export function add(source: string, options: AddOptions = {}): Promise<AddResult> {
  return fetching(options, async (fetcher, layout) => {
    const located = locateSource(source, layout);
    // A misspelt client should not cost a download.
    clientsNamed(options.clients ?? []);
    const snapshot = await fetcher.open(options.link ? asLink(located) : located);
    const picked: string[] = [];
    const { choose } = options;
    const selection: Selection = {
      ...options,
      choose:
        choose &&
        (async (...choices) => {
          picked.push(...(await choose(...choices)));
          return picked;
        }),
      skills: [...(options.skills ?? []), ...(located.skill ? [located.skill] : [])],
    };
    const chosen = await chooseItems(snapshot, selection, fetcher);
    checkNames(chosen, options.as);
    // What was named must all succeed. Of a whole source or plugin, one that fails is reported and the rest go on.
    const isBulk = chosen.length > Math.max(1, countNames(selection));
    const report = (error: unknown, mayGoOn = isBulk): Diagnostic => {
      options.signal?.throwIfAborted();
      if (mayGoOn && error instanceof SkillkeepError) return diagnosticFromError(error, '');
      throw error;
    };
    const downloads = chosen.map((sourceItem) =>
      fetchItem(sourceItem, fetcher, options.as).then(
        (item) => [item],
        (error: unknown) => {
          fetcher.diagnostics.push(report(error));
          return [];
        },
      ),
    );
    const asked = (await Promise.all(downloads)).flat();
    const needed = await fetchNeeded(asked, layout, fetcher, options);
    const fetched = [...asked, ...needed];
    const acceptable = [...chosen.map((sourceItem) => ({ sourceItem, as: options.as })), ...needed];
    const wholes = await fetchWholes(snapshot, wholeKinds(selection, picked), chosen);
    const seekConsent = consentToAdd(acceptable, snapshot.origin, layout, options);
    options.onProgress?.('Installing');
    return change(options, {
      label: `add ${chosen.map(({ name }) => options.as ?? name).join(' ')}`,
      async plan(context) {
        const installer = new Installer(context, fetched.length > 0 ? options.clients : []);
        const actions: PlanAction[] = [];
        // All are planned first, so that nobody is asked about a command that then fails.
        const planned = fetched.flatMap((item): [FetchedItem, PlannedAdd][] => {
          // `--force` is about what the user chose, and must not replace something that they never named.
          const choices = { ...options, as: item.as, force: options.force && !item.neededBy };
          try {
            return [[item, planAdd(context.installed, installer, item, choices)]];
          } catch (error) {
            actions.push(...notify(report(error, isBulk || !!item.neededBy)));
            return [];
          }
        });
        const agreed: [FetchedItem, Added][] = [];
        const declined = new Set<string>();
        for (const [item, each] of planned) {
          if (item.neededBy && declined.has(qualifiedName(item.neededBy))) {
            declined.add(qualifiedName(each.result));
            continue;
          }
          const { result, actions: own } = await seekConsent(each);
          if (result.status === 'needs-review') declined.add(qualifiedName(result));
          agreed.push([item, result]);
          actions.push(...own);
        }
        const { results, warnings } = judgeNeeds(context.installed, agreed, options.withNeeds);
        const named = results.some(({ status }) => status !== 'needs-review') ? options.clients : [];
        const plugins = planned.flatMap(([, { result, plugin }]) =>
          plugin && !declined.has(qualifiedName(result)) ? [plugin] : [],
        );
        const notes = [
          ...fetcher.diagnostics,
          ...fetched.flatMap(({ sourceItem }) => sourceItem.diagnostics),
          ...unservedClients(layout, installer.clients),
          ...warnings,
          ...findPluginClashes(context.installed, installer.clients, plugins),
        ];
        return {
          result: { results },
          actions: [...chooseClients(context.installed, named), ...actions, ...wholes, ...notify(...notes)],
        };
      },
    });
  });
}

/** The kinds of which everything was asked for. */
function wholeKinds(selection: Selection, picked: readonly string[]): ItemKind[] {
  const takesAllSkills = selection.all || picked.includes('*');
  return ITEM_KINDS.filter(
    (kind) => selection[`${kind}s`]?.includes('*') || (kind === DEFAULT_KIND && takesAllSkills),
  );
}

/** Records all that the source offers now, so that `update` can tell what is new. A link is never updated. */
function fetchWholes(
  snapshot: Snapshot,
  kinds: readonly ItemKind[],
  chosen: readonly SourceItem[],
): Promise<PlanAction[]> {
  const { source_type, source, path, commit } = snapshot.origin;
  const canGrow = !snapshot.isSingleFile && source_type !== 'link';
  return Promise.all(
    (canGrow ? kinds : []).map(async (kind): Promise<PlanAction> => {
      const known = chosen.filter((item) => item.kind === kind && item.snapshot === snapshot);
      const others = await fetchOfferedNames(
        snapshot,
        kind,
        known.map(({ origin }) => origin.path),
      );
      const left_out = [...known.map(({ name }) => name), ...others];
      return { type: 'lock-source', whole: { kind, source_type, source, path, commit, left_out } };
    }),
  );
}

/** What a source has, without installing anything. */
export function listSource(
  source: string,
  options: ScopeOptions & NetworkOptions = {},
): Promise<SourceContents & { diagnostics: readonly Diagnostic[] }> {
  return fetching(nearestScope(options), async (fetcher, layout) => {
    const contents = await listAvailable(await fetcher.open(locateSource(source, layout)), fetcher);
    return { ...contents, diagnostics: fetcher.diagnostics };
  });
}

function checkNames(sourceItems: readonly SourceItem[], as: string | undefined): void {
  const fault = as === undefined ? undefined : nameFault(as);
  if (fault) {
    throw new SkillkeepError('invalid-name', `The name "${as}" ${fault}.`, 'Give --as another name.');
  }
  if (as !== undefined && sourceItems.length > 1) {
    throw new SkillkeepError(
      'usage',
      `--as names one skill, but ${sourceItems.length} were chosen.`,
      'Choose one with --skill.',
    );
  }
  const seen = new Set<string>();
  for (const name of sourceItems.map(typedName)) {
    if (seen.has(name)) {
      throw new SkillkeepError(
        'ambiguous-name',
        `Two of those are named "${name}".`,
        'Add one of them with --as.',
      );
    }
    seen.add(name);
  }
}

function unservedClients(layout: Layout, clients: readonly ClientId[]): Diagnostic[] {
  return clients
    .filter((client) => !layout.clientFolder(DEFAULT_KIND, client))
    .map((client) => {
      const message = `${client} reads skills only from projects, so it will not see these.`;
      return { code: 'client-unserved', severity: 'warning', message, path: '' };
    });
}

import { clientsNamed } from '../../../clients/detect.js';
import type { ClientId } from '../../../clients/names.js';
import { SkillkeepError } from '../../../core/errors.js';
import { uniqueBy } from '../../../core/lists.js';
import { byName } from '../../../core/order.js';
import { isWithin } from '../../../core/paths.js';
import { shellWord } from '../../../core/shell-word.js';
import { isSkillFileName } from '../../../format/skill.js';
import { doesNotLoad } from '../../../items/definition.js';
import type { ItemKind } from '../../../items/kinds.js';
import { byKind, DEFAULT_KIND, ITEM_KINDS, isFolderKind } from '../../../items/kinds.js';
import { splitPath } from '../../../items/listing.js';
import { parseTypedName } from '../../../items/names.js';
import { descriptionOf } from '../../../items/plugin-manifest.js';
import { findCandidates } from '../../../sources/candidates.js';
import type { Fetcher } from '../../../sources/fetcher.js';
import { plainPath } from '../../../sources/item-files.js';
import { followLinks } from '../../../sources/links.js';
import { describeParts } from '../../../sources/plugin.js';
import { PluginIndex } from '../../../sources/plugin-index.js';
import type { Snapshot } from '../../../sources/source.js';
import { SourceIndex } from '../../../sources/source-index.js';
import type { SourceItem } from '../../../sources/source-item.js';
import { InstalledScope } from '../../installed/installed-scope.js';
import { Layout } from '../../installed/layout.js';

/** One line of what a source has. */
export interface Available {
  readonly kind: ItemKind;
  readonly name: string;
  readonly description: string;
  /** Within the source; absent for what the source only points to. */
  readonly path?: string;
  /** The source's plugins that hold it. */
  readonly plugins?: readonly string[];
  /** For a plugin, what it holds, such as `3 skills` and `hooks`. */
  readonly holds?: readonly string[];
  /** Why it cannot be installed. */
  readonly error?: string;
  /** Its instructions, where the source has them at hand. */
  readonly body?: string;
}

export interface SourceContents {
  /** Its skills and subagents, and the plugins that it lists from elsewhere. */
  readonly available: Available[];
  /** Its own plugins. */
  readonly plugins: Available[];
}

/** `skills`, `subagents` and `plugins` take names, paths or `*`. Among the first two, a plugin's name means those of it. */
export interface Selection extends Readonly<Partial<Record<`${ItemKind}s`, readonly string[]>>> {
  /** Every skill of the source. */
  readonly all?: boolean;
  /** The clients to install for, which settle the choice among a skill's builds. */
  readonly clients?: readonly string[];
  /** Called when the source has a choice and nothing was named. It gives skills' names or paths, and `plugin:<name>` for a whole plugin. */
  readonly choose?: (
    available: readonly Available[],
    plugins: readonly Available[],
  ) => Promise<readonly string[]>;
}

function namesOf(selection: Selection, kind: ItemKind): readonly string[] {
  return [...(selection[`${kind}s`] ?? []), ...(selection.all && kind === DEFAULT_KIND ? ['*'] : [])];
}

/** How many names a selection gives, `*` aside. */
export function countNames(selection: Selection): number {
  return ITEM_KINDS.flatMap((kind) => namesOf(selection, kind)).filter((name) => name !== '*').length;
}

/** Any Markdown file might be an item of one file, so of those, only the ones that load are shown. */
export async function listAvailable(opened: Snapshot, fetcher: Fetcher): Promise<SourceContents> {
  const snapshot = await atRealPath(opened);
  const lists = (snapshot.isSingleFile ? [DEFAULT_KIND] : ITEM_KINDS)
    .filter((kind) => kind !== 'plugin')
    .map(async (kind) => {
      const found = await describe(new SourceIndex(snapshot, kind, fetcher), kind);
      return found.filter(({ error }) => isFolderKind(kind) || !error);
    });
  const [plugins, ...others] = await Promise.all([describePlugins(snapshot, fetcher), ...lists]);
  return { available: others.flat(), plugins };
}

async function describePlugins(snapshot: Snapshot, fetcher: Fetcher): Promise<Available[]> {
  const { own } = await new PluginIndex(snapshot, fetcher).read();
  const candidates =
    own.size > 0 ? (['skill', 'subagent'] as const).flatMap((kind) => findCandidates(snapshot, kind)) : [];
  return [...own.values()].sort(byName).map((plugin) => ({
    kind: 'plugin',
    name: plugin.name,
    description: descriptionOf(plugin).trim(),
    path: plugin.folder || '.',
    holds: describeParts(plugin, candidates),
  }));
}

async function describe(index: SourceIndex, kind: ItemKind): Promise<Available[]> {
  const items = (await index.reader.items()).map(async ({ name, definition, candidate, diagnostics }) => ({
    kind,
    name,
    description: definition?.description.trim() ?? '',
    path: candidate.path || '.',
    plugins: await index.findPlugins(candidate),
    error: diagnostics.find(({ severity }) => severity === 'error')?.message,
    body: definition?.body,
  }));
  await index.reader.reportSubmodules();
  const pointers = kind === DEFAULT_KIND ? await index.pointers() : [];
  return [
    ...(await Promise.all(items)),
    ...pointers.map(({ type, name, description }) => ({ kind: type, name, description })),
  ];
}

/** The items that a selection means. One that was asked for by name and does not load is an error. */
export async function chooseItems(
  opened: Snapshot,
  selection: Selection,
  fetcher: Fetcher,
): Promise<SourceItem[]> {
  const snapshot = await atRealPath(opened);
  const options = {
    readClients: (): ClientId[] => readClients(selection, fetcher),
    subagents: selection.subagents,
    plugins: selection.plugins,
  };
  const names = byKind((kind) => namesOf(selection, kind));
  const items: SourceItem[] = [];
  if (ITEM_KINDS.every((kind) => names[kind].length === 0)) {
    items.push(
      ...(await withoutNames(
        new SourceIndex(snapshot, DEFAULT_KIND, fetcher, options),
        snapshot,
        selection,
        fetcher,
      )),
    );
  }
  const searches = ITEM_KINDS.filter((kind) => kind !== 'plugin' && names[kind].length > 0).map(
    (kind) => [new SourceIndex(snapshot, kind, fetcher, options), names[kind]] as const,
  );
  await Promise.all(searches.map(([index, wanted]) => index.fetchAhead(wanted)));
  for (const [index, wanted] of searches) items.push(...(await byNames(index, wanted, fetcher)));
  items.push(...(await byNames(new PluginIndex(snapshot, fetcher), names.plugin, fetcher)));
  const isExplained = fetcher.diagnostics.some(
    ({ code }) => code !== 'submodule' && code !== 'plugin-parts-left-out',
  );
  if (items.length === 0 && names[DEFAULT_KIND].length > 0 && !isExplained) {
    const plugins = await describePlugins(snapshot, fetcher);
    throw plugins.length > 0 ? onlyPlugins(snapshot, plugins) : noSkills(snapshot);
  }
  return uniqueBy(items, (item) => JSON.stringify([item.kind, item.origin, item.name]));
}

/** An address may lead through a link. What is locked is the place where the files really are. */
async function atRealPath(snapshot: Snapshot): Promise<Snapshot> {
  const asked = plainPath(snapshot.origin.path);
  // A SKILL.md stands for the folder that it is in, even if it is a link.
  const real = isSkillFileName(splitPath(asked)[1]) ? asked : ((await followLinks(snapshot, asked)) ?? asked);
  return real === asked ? snapshot : { ...snapshot, origin: { ...snapshot.origin, path: real || undefined } };
}

function readClients({ clients = [] }: Selection, { places, scope }: Fetcher): ClientId[] {
  const installed = new InstalledScope(new Layout(places, scope));
  return clients.length > 0
    ? clientsNamed([...(installed.chosenClients ?? []), ...clients])
    : installed.clients;
}

async function withoutNames(
  index: SourceIndex,
  snapshot: Snapshot,
  { choose }: Selection,
  fetcher: Fetcher,
): Promise<SourceItem[]> {
  const alone = async (items: SourceItem[]): Promise<SourceItem[]> => {
    if (items.length === 1 && items[0]?.snapshot === snapshot) await index.reportLeftOut(items[0]);
    return items;
  };
  const addressed = await index.addressed();
  if (addressed) return alone([loadable(addressed)]);
  const available = await describe(index, DEFAULT_KIND);
  const names = [...new Set(available.map(({ name }) => name))];
  if (names.length === 1) return alone(await byNames(index, names, fetcher));
  const plugins = await describePlugins(snapshot, fetcher);
  if (names.length + plugins.length === 0) throw noSkills(snapshot);
  if (choose) {
    const chosen = await choose(available, plugins);
    const whole = chosen.map(parseTypedName).flatMap(({ kind, name }) => (kind === 'plugin' ? [name] : []));
    const skills = chosen.filter((typed) => parseTypedName(typed).kind !== 'plugin');
    if (names.length === 0 && whole.length === 0) throw onlyPlugins(snapshot, plugins);
    await index.fetchAhead(skills);
    return [
      ...(await byNames(index, skills, fetcher)),
      ...(await byNames(new PluginIndex(snapshot, fetcher), whole, fetcher)),
    ];
  }
  if (names.length === 0) throw onlyPlugins(snapshot, plugins);
  const orPlugin = plugins.length > 0 ? ' a whole plugin with --plugin,' : '';
  throw new SkillkeepError(
    'choice-needed',
    `${snapshot.origin.source} has ${names.length} skills: ${someOf(names)}`,
    `Name some with --skill, take all with --all,${orPlugin} or see them with --list.`,
  );
}

function someOf(names: readonly string[]): string {
  return `${names.slice(0, 8).join(', ')}${names.length > 8 ? ', …' : '.'}`;
}

function onlyPlugins({ origin }: Snapshot, plugins: readonly Available[]): SkillkeepError {
  const names = plugins.map(({ name }) => name);
  const hint = `Add --plugin ${names.length === 1 ? shellWord(names.join()) : '<name>'}, or --list to see what each holds.`;
  return new SkillkeepError(
    'no-skills',
    `${origin.source} has no skills, but it has plugins: ${someOf(names)}`,
    hint,
  );
}

async function byNames(
  index: Pick<SourceIndex, 'everything' | 'named'>,
  names: readonly string[],
  fetcher: Fetcher,
): Promise<SourceItem[]> {
  const items: SourceItem[] = [];
  for (const name of names) {
    const found = name === '*' ? await index.everything() : await index.named(name);
    for (const item of found) {
      if (item.definition || (found.length === 1 && name !== '*')) items.push(loadable(item));
      else fetcher.diagnostics.push(...item.diagnostics);
    }
  }
  return items;
}

function loadable(item: SourceItem): SourceItem {
  if (item.definition) return item;
  throw doesNotLoad(item.kind, item.name, item.diagnostics);
}

/** Submodules are reported by themselves. */
function noSkills({ origin, omitted = new Map(), submodules }: Snapshot): SkillkeepError {
  const asked = plainPath(origin.path);
  const [path, reason] =
    [...omitted].find(
      ([left]) => !submodules?.has(left) && (isWithin(asked, left) || isWithin(left, asked)),
    ) ?? [];
  const leftOut = path === undefined ? '' : ` "${path}" was not searched, as ${reason}.`;
  const message = `No SKILL.md was found in ${origin.source}${origin.path ? ` at ${origin.path}` : ''}.${leftOut}`;
  return new SkillkeepError('no-skills', message, 'Check the path. For subagents, add --subagent <name>.');
}

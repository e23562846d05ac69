import { basename } from 'node:path';
import type { Diagnostic } from '../../core/diagnostic.js';
import { asErrorCode } from '../../core/error-codes.js';
import { SkillkeepError, withTypedErrors } from '../../core/errors.js';
import { didYouMean } from '../../core/suggest.js';
import { entryAt } from '../../disk/files.js';
import { resolveRealPath } from '../../disk/paths.js';
import { describeFile } from '../../disk/read-tree.js';
import type { Tree, TreeFile } from '../../disk/tree.js';
import { definitionText, fileOf } from '../../disk/tree.js';
import { isSkillFileName, SKILL_FILE } from '../../format/skill.js';
import { pluginOf, readDefinition, requireDefinition } from '../../items/definition.js';
import type { Item, ItemKind } from '../../items/kinds.js';
import { ITEM_KINDS } from '../../items/kinds.js';
import { nameIndex, parseTypedName } from '../../items/names.js';
import { parseCommand } from '../../items/parse-command.js';
import { describeContents, isEntryFile, withEntry } from '../../items/plugin.js';
import { readKnownFiles } from '../../project/install-state.js';
import { type LockEntry, type Origin, originOf } from '../../project/lock-entry.js';
import { commandIn } from '../../project/scope.js';
import type { Footprint } from '../../review/footprint.js';
import { findLockedNeeds, findNeeds } from '../../review/needs/needs.js';
import { treeFootprint } from '../../review/tree-footprint.js';
import type { NetworkOptions } from '../../sources/source.js';
import { fetchSourceItem } from '../../sources/source-item.js';
import { fetching, locateSource } from '../fetching.js';
import { expectedOf, readCopy } from '../installed/copy.js';
import { InstalledScope } from '../installed/installed-scope.js';
import type { ScopeOptions } from '../installed/layout.js';
import { Layout, nearestScope } from '../installed/layout.js';
import { type Need, NeedJudge } from '../installed/needs.js';
import { fetchLockedFiles } from '../plan/locked-files.js';
import { type Available, chooseItems, type Selection } from './add/choose.js';
import type { Listed, Row } from './list.js';
import { listItems } from './list.js';

export interface ShowOptions extends ScopeOptions, NetworkOptions, Pick<Selection, `${ItemKind}s`> {}

export interface Shown extends Omit<Listed, 'scope' | 'state'> {
  readonly kind: ItemKind;
  /** For an item that is read from its source, `source`; its `path` is then within that. */
  readonly scope: Listed['scope'] | 'source';
  readonly state: Listed['state'] | 'not-installed';
  /** The version that was fetched, for an item that is not installed. */
  readonly origin?: Origin;
  readonly frontmatter: Readonly<Record<string, unknown>>;
  /** A skill's instructions, a subagent's prompt, or a list of a plugin's parts. */
  readonly body: string;
  readonly resources: readonly string[];
  readonly footprint: Footprint;
  /** Of a locked item, or of one that is read from its source. */
  readonly needs: readonly Need[];
  readonly diagnostics: readonly Diagnostic[];
}

/**
 * One item in full: by its name, or from any source that `add` takes, which installs nothing.
 * `subagent:x` and `plugin:x` tell those from a skill of that name.
 */
export function show(name: string, options: ShowOptions = {}): Promise<Shown> {
  return withTypedErrors(async () => {
    if (ITEM_KINDS.some((kind) => options[`${kind}s`]?.length)) return showSource(name, options);
    const { rows, diagnostics } = await listItems(options);
    const typed = parseTypedName(name);
    const [match] = (typed.kind ? [typed.kind] : ITEM_KINDS).flatMap((kind) => {
      const row =
        rows[kind].find((each) => each.name === typed.name) ??
        nameIndex(rows[kind], (each) => each).get(typed.name);
      return row ? [{ kind, listed: row.read() }] : [];
    });
    if (!match && /[/\\:.~]/.test(typed.name)) return showSource(name, options);
    if (!match) {
      const locked = await showLocked(name, options);
      if (locked) return locked;
      throw unknownItem(name, Object.values(rows).flat(), diagnostics, options);
    }
    const { kind, listed } = match;
    // The entry of a plugin's part is the plugin's, and describes other files.
    const lock = listed.plugin ? undefined : listed.lock;
    const shipped = listed.dir === undefined ? [] : readShipped(listed.dir, lock, options);
    const others = shipped.filter(({ path }) => !isSkillFileName(path));
    const tree = kind === 'plugin' ? shipped : [readOwnFile(listed), ...others];
    const scope = lock?.needs && Layout.of({ ...options, global: listed.scope === 'user' });
    const described = describeFiles({ kind, name: listed.name }, withEntry(tree, lock));
    const file = listed.dir === undefined ? basename(listed.path) : SKILL_FILE;
    const facts = described.footprint.facts.map((fact) =>
      listed.plugin && fact.file === SKILL_FILE ? { ...fact, file } : fact,
    );
    return {
      ...listed,
      needs: scope ? judgeLocked(new InstalledScope(scope), { kind, name: lock.name }, lock, tree) : [],
      ...described,
      footprint: { ...described.footprint, facts },
      diagnostics: diagnostics.filter(({ path }) => path === listed.path),
    };
  }, options.signal);
}

function showSource(source: string, options: ShowOptions): Promise<Shown> {
  return fetching(nearestScope(options), async (fetcher, layout) => {
    const located = locateSource(source, layout);
    const skills = [...(options.skills ?? []), ...(located.skill ? [located.skill] : [])];
    const choose = (available: readonly Available[]): never => {
      throw tooMany(located, available.length);
    };
    const chosen = await chooseItems(await fetcher.open(located), { ...options, skills, choose }, fetcher);
    const [item] = chosen;
    if (!item || chosen.length > 1) throw tooMany(located, chosen.length);
    const tree = withEntry(await fetchSourceItem(item, fetcher.diagnostics), item);
    const { needs } = findNeeds(item, tree);
    return {
      ...describeFetched(item, item.origin, tree, [...fetcher.diagnostics, ...item.diagnostics]),
      needs: needs.length > 0 ? new NeedJudge(new InstalledScope(layout)).judge(item, needs) : [],
    };
  });
}

function tooMany({ source }: Origin, count: number): SkillkeepError {
  return new SkillkeepError(
    'choice-needed',
    `That means ${count} items of ${source}, and "show" takes one.`,
    'Name one with --skill, --subagent or --plugin. "skillkeep add <source> --list" has their names.',
  );
}

/** An item that is locked, and that `install` has not restored yet. */
function showLocked(name: string, options: ShowOptions): Promise<Shown | undefined> {
  return fetching(nearestScope(options), async (fetcher, layout) => {
    const installed = new InstalledScope(layout);
    const item = installed.find(name);
    const lock = item && installed.entry(item);
    if (!item || !lock || entryAt(installed.pathOf(item))) return undefined;
    const { result } = await fetchLockedFiles(layout, item, lock, fetcher);
    return {
      ...describeFetched(item, originOf(lock), withEntry(result, lock), fetcher.diagnostics),
      lock,
      needs: judgeLocked(installed, item, lock, result),
    };
  });
}

function judgeLocked(installed: InstalledScope, item: Item, lock: LockEntry, tree: Tree): Need[] {
  return new NeedJudge(installed).judge({ ...item, origin: lock }, findLockedNeeds(item, lock, tree));
}

function describeFetched(
  item: Item,
  origin: Origin,
  tree: Tree,
  diagnostics: readonly Diagnostic[],
): Omit<Shown, 'needs'> {
  return {
    name: item.name,
    scope: 'source',
    state: 'not-installed',
    path: origin.path ?? '.',
    source: origin.source,
    origin,
    ...describeFiles(item, tree),
    diagnostics,
  };
}

function describeFiles(
  { kind, name }: Item,
  tree: Tree,
): Pick<Shown, 'kind' | 'contents' | 'description' | 'frontmatter' | 'body' | 'resources' | 'footprint'> {
  const definition = requireDefinition(kind, tree, name);
  const { description, frontmatter, body } = definition;
  const resources = tree
    .filter((file) => !isEntryFile(file))
    .map(({ path }) => path)
    .filter((path) => !isSkillFileName(path));
  const footprint = treeFootprint(kind, definition, tree);
  const plugin = pluginOf(definition);
  return {
    kind,
    contents: plugin && describeContents(plugin),
    description,
    frontmatter,
    body,
    resources: resources.sort(),
    footprint,
  };
}

/** A plugin's command need not have the frontmatter that a skill must. */
function readOwnFile({ name, path, plugin, dir, description }: Listed & { dir?: string }): TreeFile {
  const file = describeFile(resolveRealPath(path), SKILL_FILE);
  if (!plugin || dir || readDefinition('skill', [file], name, path).definition) return file;
  const { frontmatter, body } = parseCommand(definitionText(file), { name, path }, []) ?? {};
  return fileOf(SKILL_FILE, `---\n${JSON.stringify({ ...frontmatter, description })}\n---\n${body}`);
}

function readShipped(dir: string, lock: LockEntry | undefined, options: ScopeOptions): Tree {
  const known = readKnownFiles(dir);
  const expected = { ...(lock && expectedOf(lock)), files: known?.shipped, private: known?.private };
  return readCopy(Layout.of(nearestScope(options)), dir, expected)?.tree ?? [];
}

function unknownItem(
  name: string,
  rows: readonly Row[],
  diagnostics: readonly Diagnostic[],
  { dir }: ScopeOptions,
): SkillkeepError {
  const fault = diagnostics.find(
    ({ severity, path }) => severity === 'error' && path.split(/[\\/]|\.md$/).includes(name),
  );
  if (fault) {
    return new SkillkeepError(
      asErrorCode(fault.code) ?? 'invalid-skill',
      `${fault.path} does not load. ${fault.message}`,
      fault.hint ?? 'Fix it.',
    );
  }
  const list = commandIn({ name: 'project', isHostFolder: dir !== undefined }, 'list');
  const hint = `${didYouMean(
    name,
    rows.map((known) => known.name),
  )}${list} shows them all.`;
  return new SkillkeepError('unknown-skill', `There is no skill, subagent or plugin named "${name}".`, hint);
}

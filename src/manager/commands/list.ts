import { basename, dirname } from 'node:path';
import { loadCatalog } from '../../catalog/catalog.js';
import { findPlugins, readPluginsIn } from '../../catalog/plugins.js';
import { loadSubagents } from '../../catalog/subagents.js';
import type { PluginPlace, SkillScope } from '../../catalog/types.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { diagnosticFromError } from '../../core/diagnostic.js';
import { withTypedErrors } from '../../core/errors.js';
import { pickOptions } from '../../core/options.js';
import { byName } from '../../core/order.js';
import { entryAt } from '../../disk/files.js';
import type { Item, ItemKind } from '../../items/kinds.js';
import { byKind, ITEM_KINDS, isFolderKind, KINDS } from '../../items/kinds.js';
import type { Names } from '../../items/names.js';
import { allNames } from '../../items/names.js';
import { describeContents } from '../../items/plugin.js';
import type { LockEntry } from '../../project/lock-entry.js';
import { baseOf } from '../../project/locked-bases.js';
import { lockedItems } from '../../project/lockfile.js';
import { findBundledSkillsDir } from '../../project/package-files.js';
import type { Places } from '../../project/places.js';
import { findPlaces, PLACE_OPTIONS } from '../../project/places.js';
import type { Scope } from '../../project/scope.js';
import { scopesInReach } from '../../project/scope.js';
import { listingTokens } from '../../session/prompt/listing.js';
import { InstalledScope } from '../installed/installed-scope.js';
import type { ScopeOptions } from '../installed/layout.js';
import { Layout } from '../installed/layout.js';
import { readStatus } from '../installed/status.js';
import { findUnmatchedDisabled } from '../installed/unmatched-disabled.js';

export interface Listed {
  readonly name: string;
  readonly description: string;
  readonly scope: SkillScope;
  /** The SKILL.md, the subagent's file, or the plugin's folder. */
  readonly path: string;
  /** The plugin that it is a part of, whose state and source it has. */
  readonly plugin?: PluginPlace;
  /** What a plugin holds, such as `3 skills`. */
  readonly contents?: readonly string[];
  /** `unlocked` is hand-written, or installed by another tool. */
  readonly state:
    | 'ok'
    | 'patched'
    | 'modified'
    | 'out-of-date'
    | 'linked'
    | 'unlocked'
    | 'bundled'
    | 'disabled'
    | 'error';
  readonly source?: string;
  /** The base that brings it, as `extends` names that. */
  readonly base?: string;
  readonly lock?: LockEntry;
}

export interface ListedSkill extends Listed {
  readonly dir?: string;
  /** An estimate of what its listing adds to every request; 0 if the model is not shown it from the start. */
  readonly tokens: number;
}

export interface ListResult extends Readonly<Record<`${ItemKind}s`, readonly Listed[]>> {
  readonly skills: readonly ListedSkill[];
  /** Without the bundled skills, which no client is given. */
  readonly totalTokens: number;
  /** What the bundled skills add in a session or over MCP. */
  readonly bundledTokens: number;
  readonly diagnostics: readonly Diagnostic[];
}

/** An item as the catalog loads it. */
type Loaded = Pick<Listed, 'name' | 'description' | 'scope' | 'path' | 'plugin' | 'contents'> &
  Partial<Pick<ListedSkill, 'dir' | 'tokens'>>;

/** Loads from the usual places or, given `roots`, from those folders of one scope. */
type Loader = (
  options: ScopeOptions,
  roots?: { scope: Scope; folders: string[] },
) => Promise<{ items: Loaded[]; diagnostics: readonly Diagnostic[] }>;

const LOADERS: Readonly<Record<ItemKind, Loader>> = {
  async skill(options, roots): ReturnType<Loader> {
    const bundled = [findBundledSkillsDir()].flatMap((path) =>
      path ? [{ path, scope: 'bundled' as const }] : [],
    );
    const own = roots?.folders.map((path) => ({ path, scope: roots.scope.name }));
    const { skills, diagnostics } = await loadCatalog({
      ...pickOptions(PLACE_OPTIONS, options),
      bundled: !options.global,
      roots: roots?.scope.isHostFolder ? own : own && [...own, ...bundled],
    });
    const items = skills.map((skill) => {
      const { name, description, scope, path, dir, modelInvocable, paths, plugin } = skill;
      return {
        name,
        description,
        scope,
        path,
        dir,
        ...(plugin && { plugin }),
        tokens: modelInvocable && !paths ? listingTokens(skill) : 0,
      };
    });
    return { items, diagnostics };
  },
  async subagent(options, roots): ReturnType<Loader> {
    const { subagents, diagnostics } = await loadSubagents({
      ...pickOptions(PLACE_OPTIONS, options),
      roots: roots?.folders.slice(0, 1),
    });
    const items = subagents.map(({ name, description, scope, path, plugin }) => ({
      ...(plugin && { plugin }),
      name,
      description,
      scope: roots?.scope.name ?? scope,
      path,
    }));
    return { items, diagnostics: diagnostics.filter(({ code }) => code !== 'unsupported-field') };
  },
  async plugin(options, roots): ReturnType<Loader> {
    const diagnostics: Diagnostic[] = [];
    const plugins = roots
      ? roots.folders.flatMap((folder) => readPluginsIn(roots.scope, folder, diagnostics))
      : findPlugins(findPlaces(options), diagnostics);
    const items = plugins.map((plugin) => {
      const { name, description, scope, dir } = plugin;
      return { name, description, scope: scope.name, path: dir, dir, contents: describeContents(plugin) };
    });
    return { items, diagnostics };
  },
};

/** All that is in reach from here, with how each stands against its lockfile. With `global` or `dir`, only that scope's. */
export function list(options: ScopeOptions = {}): Promise<ListResult> {
  return withTypedErrors(async () => {
    const { rows, diagnostics } = await listItems(options);
    const skills = rows.skill.map(({ read }) => ({ tokens: 0, ...read() }));
    const tokensOf = (isBundled: boolean): number =>
      skills.reduce((sum, { scope, tokens }) => sum + ((scope === 'bundled') === isBundled ? tokens : 0), 0);
    // To replace a bundled skill with one of your own is no fault.
    const bundledDir = findBundledSkillsDir();
    const isReplaced = ({ code, path }: Diagnostic): boolean =>
      code === 'shadowed' && dirname(dirname(path)) === bundledDir;
    return {
      skills,
      subagents: rows.subagent.map(({ read }) => read()),
      plugins: rows.plugin.map(({ read }) => read()),
      totalTokens: tokensOf(false),
      bundledTokens: tokensOf(true),
      diagnostics: diagnostics.filter((found) => !isReplaced(found)),
    };
  });
}

/** One item in reach. Its state comes from its bytes, which are read only if the caller wants the row. */
export interface Row extends Names {
  readonly name: string;
  readonly scope: Loaded['scope'];
  read(): Listed & Loaded;
}

export async function listItems(
  options: ScopeOptions,
): Promise<{ rows: Record<ItemKind, Row[]>; diagnostics: Diagnostic[] }> {
  // From home, only the user's own items are in reach.
  const where = options.global ? { ...options, cwd: findPlaces(options).home } : options;
  const diagnostics: Diagnostic[] = [];
  const host = options.dir === undefined ? undefined : Layout.of(options);
  const places = host?.places ?? findPlaces(where);
  const scopes = openScopes(places, host ? [host.scope] : scopesInReach(places), diagnostics);
  const rows = byKind((): Row[] => []);
  const states = new Map<string, State>();
  /** A plugin is read once for all of its parts. */
  const stateOf = (loaded: Loaded, item: Item): State => {
    const { scope, plugin, dir, path } = loaded;
    const place = plugin?.dir ?? dir ?? path;
    const state =
      states.get(place) ??
      readState(scope, place, plugin ? { kind: 'plugin', name: plugin.name } : item, scopes);
    states.set(place, state);
    return state;
  };
  for (const kind of ITEM_KINDS) {
    const roots = host && { scope: host.scope, folders: [host.itemsFolder(kind, false)].filter(entryAt) };
    const live = await LOADERS[kind](where, roots);
    diagnostics.push(
      ...live.diagnostics.filter(
        (found) => !diagnostics.some(({ message }) => message === found.message && !found.line),
      ),
    );
    rows[kind] = live.items
      .map((loaded) => withOwner(kind, loaded, scopes))
      .map((loaded) => rowOf(kind, loaded, (item) => stateOf(loaded, item)));
    for (const installed of scopes.filter((each) => each.disabled.length || each.locallyDisabled.length)) {
      const disabled = await listDisabled(installed, kind, where);
      // A catalog of given roots reads no settings, so it also has what is disabled and not moved yet.
      if (host)
        rows[kind] = rows[kind].filter((row) => !disabled.some((off) => off.installed === row.installed));
      rows[kind].push(...disabled);
    }
    if (options.global) rows[kind] = rows[kind].filter(({ scope }) => scope !== 'project');
    rows[kind].sort(byName);
  }
  return {
    rows,
    diagnostics: [
      ...diagnostics,
      ...scopes
        .filter(({ layout }) => !options.global || layout.scope.name === 'user')
        .flatMap((installed) => [...missingIn(installed), ...findUnmatchedDisabled(installed)]),
    ],
  };
}

type State = Pick<Listed, 'state' | 'source' | 'base' | 'lock'>;

function rowOf(kind: ItemKind, loaded: Loaded, stateOf: (item: Item) => State): Row {
  const item = { kind, name: basename(loaded.dir ?? loaded.path, KINDS[kind].extension) };
  return {
    name: loaded.name,
    scope: loaded.scope,
    declared: loaded.name,
    installed: loaded.plugin ? `${loaded.plugin.name}:${item.name}` : item.name,
    read: () => ({ ...loaded, ...stateOf(item) }),
  };
}

/** Where home is a project, the user's items are found in the project's folders. The user's lockfile tells them apart. */
function withOwner(kind: ItemKind, loaded: Loaded, scopes: readonly InstalledScope[]): Loaded {
  const path = loaded.dir ?? loaded.path;
  const item = { kind, name: basename(path, KINDS[kind].extension) };
  const user = scopes.find(({ layout }) => layout.scope.name === 'user');
  return user?.entry(item) && isKeptIn(user.layout.scope, path) ? { ...loaded, scope: 'user' } : loaded;
}

function isKeptIn({ skillsDir, itemsDir }: Scope, place: string): boolean {
  return dirname(place) === skillsDir || dirname(dirname(place)) === itemsDir;
}

function openScopes(places: Places, scopes: readonly Scope[], diagnostics: Diagnostic[]): InstalledScope[] {
  return scopes.flatMap((scope) => {
    try {
      const installed = new InstalledScope(new Layout(places, scope));
      for (const kind of ITEM_KINDS) installed.layout.itemsFolder(kind, false);
      diagnostics.push(...installed.lockfile.diagnostics);
      return installed;
    } catch (error) {
      diagnostics.push(diagnosticFromError(error, scope.lockfilePath));
      return [];
    }
  });
}

function readState(scope: SkillScope, place: string, item: Item, scopes: readonly InstalledScope[]): State {
  const installed = scopes.find((each) => isKeptIn(each.layout.scope, place) && each.entry(item));
  const lock = installed?.entry(item);
  if (!installed || !lock) return { state: scope === 'bundled' ? 'bundled' : 'unlocked' };
  const whenLocked = lock.source_type === 'link' ? 'linked' : lock.patch_digest ? 'patched' : 'ok';
  try {
    const { state } = readStatus(installed, item);
    return {
      state: state === 'locked' ? whenLocked : state === 'stale' ? 'out-of-date' : 'modified',
      ...provenanceOf(installed, item),
    };
  } catch {
    // `check` gives the reason.
    return { state: 'error', ...provenanceOf(installed, item) };
  }
}

function provenanceOf(installed: InstalledScope, item: Item): Omit<State, 'state'> {
  const [lock, base] = [installed.entry(item), baseOf(installed.lockfile.bases, item)];
  return { source: lock?.source, ...(base && { base: base.name }), lock };
}

async function listDisabled(installed: InstalledScope, kind: ItemKind, where: ScopeOptions): Promise<Row[]> {
  const { layout } = installed;
  const [disabled, enabled] = [layout.itemsFolder(kind, true), layout.itemsFolder(kind, false)];
  const { items } = await LOADERS[kind](where, { scope: layout.scope, folders: [disabled, enabled] });
  // Until `install` has moved it, clients still load what a pulled setting disables.
  const stateOf = (item: Item): State => ({
    state: entryAt(layout.itemPath(item, false)) ? 'out-of-date' : 'disabled',
    ...provenanceOf(installed, item),
  });
  return items.flatMap((loaded) => {
    const row = rowOf(kind, loaded.tokens ? { ...loaded, tokens: 0 } : loaded, stateOf);
    const isOff =
      dirname(loaded.dir ?? loaded.path) === disabled ||
      (isFolderKind(kind) && allNames(row).some((name) => installed.isDisabled({ kind, name })));
    const item = { kind, name: row.installed ?? row.name };
    const isOwn = installed.entry(item) || !installed.isOtherScopes(item);
    return isOff && isOwn ? [row] : [];
  });
}

function missingIn(installed: InstalledScope): Diagnostic[] {
  const { layout, lockfile } = installed;
  const missing = lockedItems(lockfile).filter((item) => !entryAt(installed.pathOf(item)));
  if (missing.length === 0) return [];
  const message = `Locked, but not installed: ${missing.map((item) => item.name).join(', ')}.`;
  return [
    {
      code: 'not-restored',
      severity: 'warning',
      message,
      path: layout.scope.lockfilePath,
      hint: `Run ${layout.command('install')}.`,
    },
  ];
}

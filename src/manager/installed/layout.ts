import { basename, dirname, join } from 'node:path';
import { userPath } from '../../clients/folders.js';
import type { ClientId } from '../../clients/names.js';
import { SkillkeepError } from '../../core/errors.js';
import { isInside } from '../../core/paths.js';
import { GitView } from '../../disk/git-view.js';
import { portableRelative, resolveRealPath } from '../../disk/paths.js';
import { isGitFolder } from '../../disk/safe-tree.js';
import type { Item, ItemKind } from '../../items/kinds.js';
import { DEFAULT_KIND, KINDS } from '../../items/kinds.js';
import { typedName } from '../../items/names.js';
import type { EffectiveSettings } from '../../project/effective-settings.js';
import { readEffectiveSettings } from '../../project/effective-settings.js';
import { INSTALL_STATE_NAME, WORK_FOLDER } from '../../project/install-state.js';
import type { LockedBases } from '../../project/locked-bases.js';
import type { Lockfile } from '../../project/lockfile.js';
import { readLockfileOf } from '../../project/parse-lockfile.js';
import type { PlaceOptions, Places } from '../../project/places.js';
import { findPlaces } from '../../project/places.js';
import type { Scope } from '../../project/scope.js';
import { chooseScope, commandIn, scopesInReach, withHostDir } from '../../project/scope.js';
import type { Settings } from '../../project/settings.js';
import { readSettings } from '../../project/settings.js';

export interface ScopeOptions extends PlaceOptions {
  /** Work on the user's skills instead of the project's. */
  readonly global?: boolean;
  /** Work on this folder of the host's instead, whose skills are at `<dir>/<name>`. */
  readonly dir?: string;
}

/** Where a scope keeps its skills and its records. They need not exist yet. */
export interface ScopePaths {
  readonly skillsDir: string;
  readonly disabledDir: string;
  readonly patchesDir: string;
  readonly lockfilePath: string;
  readonly settingsPath: string;
}

/** What a command is about to write of a project's bases. It counts in place of what is on disk. */
interface PlannedBases {
  readonly bases: LockedBases;
  findPatch?(item: Item): string | undefined;
}

/** Where one scope keeps things. In a project, every path that it gives out is checked to stay inside. */
export class Layout {
  readonly places: Places;
  readonly scope: Scope;
  readonly git: GitView;
  readonly planned: PlannedBases | undefined;
  readonly #realPaths = new Map<string, string>();
  #settings: EffectiveSettings | undefined;
  #ownSettings: readonly Settings[] | undefined;

  constructor(places: Places, scope: Scope, planned?: PlannedBases) {
    this.planned = planned;
    this.places = places;
    this.scope = scope;
    this.git = new GitView(places.env);
  }

  static of(options: ScopeOptions): Layout {
    const usual = findPlaces(options);
    const places = options.dir === undefined ? usual : withHostDir(usual, options.dir);
    return new Layout(places, chooseScope(places, options.global));
  }

  /** What all the settings in reach of this scope say together. */
  get settings(): EffectiveSettings {
    this.#settings ??= readEffectiveSettings(this.places, {
      global: this.scope.name === 'user',
      bases: this.planned?.bases,
    });
    return this.#settings;
  }

  /** The files of this scope and of the projects around it. Unlike `settings`, they can be read before a base is pinned. */
  get ownSettings(): readonly Settings[] {
    this.#ownSettings ??= scopesInReach(this.places)
      .filter(({ name }) => name === this.scope.name)
      .map(readSettings);
    return this.#ownSettings;
  }

  get workDir(): string {
    const { isHostFolder, itemsDir, skillsDir } = this.scope;
    return this.resolve(join(isHostFolder ? itemsDir : dirname(this.resolve(skillsDir)), WORK_FOLDER));
  }

  get installStatePath(): string {
    return join(this.workDir, INSTALL_STATE_NAME);
  }

  itemsFolder(kind: ItemKind, isDisabled: boolean): string {
    if (kind === DEFAULT_KIND && !isDisabled) return this.resolve(this.scope.skillsDir);
    return this.resolve(join(this.scope.itemsDir, KINDS[kind].folders[isDisabled ? 'disabled' : 'enabled']));
  }

  itemPath({ kind, name }: Item, isDisabled: boolean): string {
    return join(this.itemsFolder(kind, isDisabled), name + KINDS[kind].extension);
  }

  patchesFolder(kind: ItemKind): string {
    return this.resolve(join(this.scope.itemsDir, KINDS[kind].folders.patches));
  }

  patchPath({ kind, name }: Item): string {
    return join(this.patchesFolder(kind), `${name}.patch`);
  }

  /** Subagents and plugins work only through what clients are given, and a host's folder has no clients. */
  requireKind({ kind, name }: Item): void {
    if (!this.scope.isHostFolder || kind === DEFAULT_KIND) return;
    const message = `"${name}" is a ${kind}, and ${this.scope.root} holds only skills.`;
    throw new SkillkeepError(
      'invalid-option',
      message,
      'Leave out "dir" to use a project or the user\'s scope.',
    );
  }

  /** Throws if clients are named for a scope that has none. */
  requireClients(named: readonly string[]): void {
    if (!this.scope.isHostFolder || named.length === 0) return;
    const message = `No client is given the skills in ${this.scope.root}.`;
    throw new SkillkeepError('invalid-option', message, 'Leave out "clients", or "dir".');
  }

  /** Further folders of this scope from which some client loads this kind. */
  searchedFolders(kind: ItemKind): string[] {
    const { name, root, isHostFolder } = this.scope;
    return (isHostFolder ? [] : KINDS[kind].searchedFolders(name)).map((folder) =>
      name === 'user' ? userPath(this.places, folder) : join(root, folder),
    );
  }

  /** Where a client looks for this kind in this scope, if it looks anywhere. Links in it are not checked yet. */
  clientFolder(kind: ItemKind, client: ClientId): string | undefined {
    if (this.scope.isHostFolder) return undefined;
    const [inProject, inHome] = KINDS[kind].clientFolders(client);
    if (this.scope.name === 'project') return inProject && join(this.scope.root, inProject);
    return inHome && userPath(this.places, inHome);
  }

  /** Where a write to this folder or file lands, after links. It throws if that is outside the project. */
  resolve(path: string): string {
    let real = this.#realPaths.get(path);
    if (real === undefined) {
      real = resolveRealPath(path);
      if (!this.contains(real)) throw leavesScope(this.scope, path, real);
      this.#realPaths.set(path, real);
    }
    return real;
  }

  /** Links in the user's own folders are followed anywhere. A project's may have come with a clone. */
  contains(realPath: string): boolean {
    const { name, root } = this.scope;
    return name === 'user' || (isInside(root, realPath) && !isGitFolder(portableRelative(root, realPath)));
  }

  /** A command for a hint, such as `"skillkeep patch -g pdf"`. */
  command(verb: string, item?: Item, ...flags: string[]): string {
    return commandIn(this.scope, [verb, ...(item ? [typedName(item)] : []), ...flags].join(' '));
  }
}

function leavesScope({ isHostFolder }: Scope, path: string, real: string): SkillkeepError {
  const message = `${path} leads to ${real}, which is not among the ${isHostFolder ? 'folder' : 'project'}'s own files, so it is refused.`;
  return new SkillkeepError(
    'unsafe-path',
    message,
    `Replace the link on the way to ${basename(path)} with the real thing.`,
  );
}

/** For a command that only reads, and so can fall back on the user's scope outside any project. */
export function nearestScope<Options extends ScopeOptions>(options: Options): Options {
  if (options.dir !== undefined) return options;
  return { ...options, global: options.global || findPlaces(options).projectRoot === undefined };
}

/** Reads a scope's lockfile. A missing one is empty. */
export function readLockfile(options: ScopeOptions = {}): Lockfile {
  return readLockfileOf(Layout.of(options).scope);
}

/** The paths of the project's scope, the user's or a host's folder, with links resolved in those of folders. */
export function findScopePaths(options: ScopeOptions = {}): ScopePaths {
  const layout = Layout.of(options);
  return {
    skillsDir: layout.itemsFolder(DEFAULT_KIND, false),
    disabledDir: layout.itemsFolder(DEFAULT_KIND, true),
    patchesDir: layout.patchesFolder(DEFAULT_KIND),
    lockfilePath: layout.scope.lockfilePath,
    settingsPath: layout.scope.settingsPath,
  };
}

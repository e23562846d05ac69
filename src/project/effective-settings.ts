import { existsSync, statSync } from 'node:fs';
import { hookFiles } from '../clients/folders.js';
import { uniqueBy } from '../core/lists.js';
import { foldersUpward } from '../disk/paths.js';
import { findInMainCheckout } from '../disk/worktrees.js';
import type { SkillLimits } from '../format/skill.js';
import type { PolicyOptions } from '../policy/types.js';
import type { SettingsFile } from './inherited-settings.js';
import { readSettingsFile, withBases } from './inherited-settings.js';
import type { LockedBases } from './locked-bases.js';
import type { Places } from './places.js';
import type { Rename } from './renames.js';
import { readRenames, renamed, withRenamedRules } from './renames.js';
import { projectScope, projectScopeAt, type Scope, scopesInReach, userScope } from './scope.js';
import { parseLimits, readSettings, type Settings } from './settings.js';

export interface RestrictEntry {
  readonly name: string;
  /** What that skill is locked as since a rename, unless the same list has an entry for that name. */
  readonly newNames: readonly string[];
  readonly limits: SkillLimits;
  readonly scope: Scope;
  /** The base that has it, if the scope's own file does not. */
  readonly base?: string;
}

/** What all the settings files in reach say together. Restrictions add up, and only the user's own file grants. */
export interface EffectiveSettings {
  /** The project's, from the working folder up to the repository's root, then the user's. */
  readonly files: readonly SettingsFile[];
  readonly user: Settings;
  /** For `createPolicy`. Each file's paths start from its own folder. */
  readonly policy: Required<Pick<PolicyOptions, 'allow' | 'ask' | 'deny' | 'cwd' | 'inherited' | 'guard'>>;
  /** The entries of `restrict` in every file. All that name a skill hold together. */
  readonly restrict: readonly RestrictEntry[];
  /** Whether there is an `ask` or `deny` rule, or an entry of `restrict`. */
  readonly hasRestrictingRules: boolean;
  /** The projects' `allow` rules. Anyone can write a project's settings, so these count for nothing. */
  readonly ignoredRules: readonly string[];
}

interface ReadOptions {
  /** The settings of the user's scope, which no project's reach. */
  readonly global?: boolean;
  /** In place of the bases that the nearest project's lockfile has. */
  readonly bases?: LockedBases;
  /** Given a file that cannot be read, which then counts as empty. Without it, such a file is an error. */
  readonly onError?: (error: unknown, path: string) => void;
}

const STICKY = 0o1000;

/** The settings that hold in the working folder. */
export function readEffectiveSettings(
  places: Places,
  { global, bases, onError }: ReadOptions = {},
): EffectiveSettings {
  const scopes = global ? [userScope(places)] : scopesInReach(places);
  const readFile = (scope: Scope): SettingsFile => {
    try {
      if (bases && scope.lockfilePath === projectScope(places)?.lockfilePath)
        return withBases(scope, readSettings(scope), bases);
      return readSettingsFile(scope, onError && ((error) => onError(error, scope.settingsPath)));
    } catch (error) {
      if (!onError) throw error;
      onError(error, scope.settingsPath);
      return withBases(scope, {});
    }
  };
  const files = scopes.map(readFile);
  const outerScopes = global ? [] : findOuterScopes(places);
  const projects = files.filter(({ scope }) => scope.name === 'project');
  const user = files.at(-1)?.settings ?? {};
  const cwd = places.projectRoot ?? places.cwd;
  let renames: Rename[] | undefined;
  const findRenames = (): Rename[] => {
    renames ??= scopes.flatMap(readRenames);
    return renames;
  };
  const rulesOf = ({ policy }: Settings = {}): { ask: string[]; deny: string[] } => ({
    ask: withRenamedRules(policy?.ask ?? [], findRenames),
    deny: withRenamedRules(policy?.deny ?? [], findRenames),
  });
  const own = rulesOf(projects.find(({ scope }) => scope.root === cwd)?.settings);
  const above = projects.filter(
    ({ scope, settings }, at) => scope.root !== cwd && (settings.policy || at === projects.length - 1),
  );
  const isRepeated = ({ scope, settings }: SettingsFile): boolean =>
    projects.some(
      (file) =>
        file.scope.root === scope.root &&
        JSON.stringify(file.settings.policy) === JSON.stringify(settings.policy),
    );
  const outerFiles = outerScopes.map(readFile);
  const outer = outerFiles.filter((file) => file.settings.policy && !isRepeated(file));
  const inherited = [...above, ...outer].map(({ scope, settings }) => ({
    cwd: scope.root,
    ...rulesOf(settings),
  }));
  // A base's rules hold from the root of the project that extends it, out of reach of that project's `!` exceptions.
  const extending = [...projects, ...outerFiles].filter((file) => file.bases.length > 0);
  const ofBases = extending.flatMap((file) =>
    file.bases.map(({ rules }) => ({ cwd: file.scope.root, ...rulesOf(rules) })),
  );
  inherited.push(...uniqueBy(ofBases, (each) => JSON.stringify(each)));
  // The user's rules hold from each project's root, so that a nested project cannot move them. They are lists of
  // their own, so that no project's `!` exception reaches them.
  const roots = user.policy ? new Set([cwd, ...inherited.map((each) => each.cwd)]) : [];
  for (const root of roots) inherited.push({ cwd: root, ...rulesOf(user) });
  const distinct = new Map([...files, ...outerFiles].map((file) => [file.scope.settingsPath, file]));
  const restrict = [...distinct.values()].flatMap(({ scope, settings, bases }) =>
    [{ rules: settings, name: undefined }, ...bases].flatMap(({ rules, name: base }) =>
      Object.entries(rules.restrict ?? {}).map(([name, written]) => ({
        name,
        newNames: findRenames()
          .flatMap((rename) => (rename.from.kind === 'subagent' ? [] : (renamed(name, rename) ?? [])))
          .filter((newName) => !Object.hasOwn(rules.restrict ?? {}, newName)),
        limits: parseLimits(written),
        scope,
        base,
      })),
    ),
  );
  const hasRestrictingRules =
    restrict.length > 0 || [own, ...inherited].some(({ ask, deny }) => ask.length + deny.length > 0);
  const guard = hasRestrictingRules
    ? [
        ...[...scopes, ...outerScopes].map(({ settingsPath }) => settingsPath),
        ...extending.map(({ scope }) => scope.lockfilePath),
        places.stateDir,
        ...hookFiles(places),
      ]
    : [];
  return {
    files,
    user,
    policy: { allow: user.policy?.allow ?? [], ...own, cwd, inherited, guard },
    restrict,
    hasRestrictingRules,
    ignoredRules: projects.flatMap(({ settings }) => settings.policy?.allow ?? []),
  };
}

/**
 * Projects whose policy holds here although nothing else of theirs does: those around the repository and, in a
 * worktree, the main checkout, since the branch may lack the policy. That one's paths hold in both.
 */
function findOuterScopes({ projectFolders, cwd, home, stateDir }: Places): Scope[] {
  const folders = [...foldersUpward(cwd)];
  const belowHome = folders.includes(home) ? folders.slice(0, folders.indexOf(home)) : folders;
  const around = belowHome
    .filter((folder) => folder !== stateDir && !projectFolders.includes(folder))
    .map(projectScopeAt)
    // In a folder such as /tmp, the file may be anybody's.
    .filter(({ root, settingsPath }) => existsSync(settingsPath) && !(statSync(root).mode & STICKY));
  const inMain = (findInMainCheckout(cwd) ? belowHome : []).flatMap((folder) => {
    const main = findInMainCheckout(folder);
    const scope = main && projectScopeAt(main);
    return scope ? [scope, { ...scope, root: folder }] : [];
  });
  return [...around, ...inMain];
}

/** From every file. A project's list reaches only that project's items, which its lockfile can change unasked anyway. */
export function knownHostsOf({ files }: Pick<EffectiveSettings, 'files'>): string[] {
  return files.flatMap(({ settings }) => settings.knownHosts ?? []);
}

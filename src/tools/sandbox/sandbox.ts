import { createHash } from 'node:crypto';
import { dirname, join, relative } from 'node:path';
import type { CatalogSkill, SkillStore } from '../../catalog/types.js';
import { SkillkeepError } from '../../core/errors.js';
import { isInside } from '../../core/paths.js';
import { entryAt, makeFolders } from '../../disk/files.js';
import { findRepository, GitView } from '../../disk/git-view.js';
import { resolveRealPath } from '../../disk/paths.js';
import { withFolders } from '../../items/item-folder.js';
import type { FileRules } from '../../policy/types.js';
import { findInPackage } from '../../project/package-files.js';
import { findPlaces, type Places, requireStateDir } from '../../project/places.js';
import type { SkillsInReach } from '../../session/types.js';
import { readOnlyTest } from '../guarded-files.js';
import type { WorkspaceSettings } from '../options.js';
import { readRealFile } from '../real-files.js';
import { folderName, writeSkill } from '../skill-files.js';
import { findWithheldPaths, withSkillSecrets } from '../skill-secrets.js';
import { type LaunchRequest, launch, noSandbox, type Outcome } from './launch.js';
import { type Survey, surveyFolder } from './survey.js';
import { findSystemGrant, findTrustedPath } from './system.js';

/** The library's launcher imports the optional peer. The CLI's has it bundled. */
const LAUNCHERS = { library: 'dist/lib/tools/sandbox/launcher.js', cli: 'dist/cli/launcher.cjs' };
const INHERITED_VARIABLE = /^(?:PATH|TERM|TZ|LANG|LANGUAGE|LC_[A-Z]+)$/;
const MOST_PATHS_SHOWN = 10;
const MOST_ATTEMPTS = 10;

export interface SandboxOptions {
  readonly launcher: keyof typeof LAUNCHERS;
  /** Gives commands another home folder than the rest in this working folder have. */
  readonly owner?: string;
}

export interface SandboxCall {
  readonly command: string;
  readonly catalog: SkillStore;
  readonly skills: SkillsInReach;
  readonly rules: FileRules;
  /** Where the command starts. Default: the working folder. */
  readonly cwd?: string;
  readonly signal: AbortSignal;
  /** Without it, the command has this process's input and output. */
  readonly onOutput?: (text: string) => void;
  /** Given the protected paths that the command has created. Only those that exist can be made read-only. */
  onAppeared(paths: readonly string[]): void;
}

export function describeAppeared(paths: readonly string[]): string {
  const more = paths.length > MOST_PATHS_SHOWN ? ` and ${paths.length - MOST_PATHS_SHOWN} more` : '';
  const list = paths.slice(0, MOST_PATHS_SHOWN).join(', ') + more;
  return `The command created ${list}, which programs outside the sandbox may load or run.`;
}

/** Runs commands in a working folder, under the grant that the host and a conversation's rules leave them. */
export class Sandbox {
  readonly #settings: WorkspaceSettings;
  readonly #launcher: string;
  readonly #places: Places;
  /** Holds what lasts from call to call: the commands' home folder, and copies of the skills from memory. */
  readonly #ownDir: string;

  constructor(settings: WorkspaceSettings, { launcher, owner = '' }: SandboxOptions) {
    this.#settings = settings;
    this.#launcher = LAUNCHERS[launcher];
    this.#places = findPlaces({ cwd: settings.cwd });
    const key = createHash('sha256').update(`${settings.cwd}\0${owner}`).digest('hex').slice(0, 24);
    this.#ownDir = join(this.#places.stateDir, 'sandbox', key);
  }

  /** A link that leads to a skill may lie in a hidden folder, so the model is given the real path. */
  folderOf({ name, dir }: Pick<CatalogSkill, 'name' | 'dir'>): string {
    return dir === undefined ? join(this.#ownDir, 'skills', folderName(name)) : resolveRealPath(dir);
  }

  /** Gives the exit code. It throws `no-sandbox` if the command cannot be confined. */
  async run(call: SandboxCall): Promise<number> {
    for (let attempt = 1; ; attempt++) {
      const outcome = await this.#attempt(call);
      if ('exitCode' in outcome) return outcome.exitCode;
      if (attempt < MOST_ATTEMPTS) continue;
      const message = `The command was not run, since another program keeps changing ${outcome.moved}.`;
      throw new SkillkeepError('busy', message, 'Try again when that has ended.');
    }
  }

  async #attempt(call: SandboxCall): Promise<Outcome> {
    const { command, skills, cwd, signal, onOutput, onAppeared } = call;
    const program = this.#findLauncher();
    const { cwd: root, allowHosts, allowRead, env } = this.#settings;
    const home = this.#makeHome();
    const path = findTrustedPath(process.env.PATH ?? '', [root, home]);
    const git = new GitView({ ...process.env, PATH: path });
    const withheld = exceptTracked(findWithheldPaths(skills, root), root, git);
    const rules = withSkillSecrets(call.rules, skills, { withheld, granted: allowRead });
    const isReadOnly = readOnlyTest(root, rules);
    const inProject = await surveyFolder(root, { rules, isReadOnly, signal });
    const others = [...(await this.#placeSkills(call)), ...allowRead].filter((path) => !isInside(root, path));
    const folders = others.filter((path) => entryAt(path)?.isDirectory());
    const surveys = await Promise.all(
      folders.map((path) => surveyFolder(path, { rules, isReadOnly, signal }, 'sealed')),
    );
    const all = (list: 'hidden' | 'envFiles'): string[] =>
      [inProject, ...surveys].flatMap((survey) => survey[list]);

    const inherited = Object.entries(process.env).filter(([name]) => INHERITED_VARIABLE.test(name));
    const system = findSystemGrant(this.#places.home, path);
    const masks = sortEnvFiles(all('envFiles'), git);
    const mayRead = (real: string): boolean => rules.allows('read', { path: real, real });
    const request: LaunchRequest = {
      command,
      root,
      cwd: cwd ?? root,
      env: { ...Object.fromEntries(inherited), HOME: home, ...env },
      hosts: allowHosts,
      hidden: [...system.hidden, ...all('hidden'), ...masks.hidden],
      blank: masks.blank,
      readable: [
        ...system.readable,
        root,
        ...others.filter((each) => folders.includes(each) || mayRead(each)),
      ],
      writable: [home, ...inProject.writable],
      readOnly: inProject.readOnly,
      joinsOutput: onOutput !== undefined,
    };
    const reportAppeared = async (): Promise<void> => {
      const now = await surveyFolder(root, { rules: { ...rules, narrows: false }, isReadOnly });
      const appeared = newlyGuarded(inProject, now).map((each) => relative(root, each));
      if (appeared.length > 0) onAppeared(appeared.sort());
    };
    const outcome = await launch(request, { program, path, signal, onOutput }).catch(async (error) => {
      await reportAppeared();
      throw error;
    });
    if ('exitCode' in outcome) await reportAppeared();
    return outcome;
  }

  #findLauncher(): string {
    if (process.platform !== 'linux' && process.platform !== 'darwin') {
      throw noSandbox(
        'It needs Linux or macOS.',
        'On Windows, use WSL 2, or give the workspace an executor.',
      );
    }
    const program = findInPackage(this.#launcher);
    if (program) return program;
    throw noSandbox(
      "skillkeep's launcher is not part of this build.",
      'Deploy node_modules/skillkeep with your program.',
    );
  }

  #makeHome(): string {
    requireStateDir(this.#places);
    const home = join(this.#ownDir, 'home');
    makeFolders(home, 0o700);
    return home;
  }

  /** Gives the folders of the loaded skills and of their plugins, having written those that exist only in memory. */
  async #placeSkills({ catalog, skills }: SandboxCall): Promise<string[]> {
    const folders = new Set(skills.plugins?.map((dir) => resolveRealPath(dir)));
    for (const skill of skills.loaded) {
      const folder = this.folderOf(skill);
      if (skill.dir === undefined) await writeSkill(catalog, skill.name, folder);
      folders.add(folder);
      if (skill.plugin) folders.add(resolveRealPath(skill.plugin.dir));
    }
    return [...folders].filter(
      (folder) => ![...folders].some((other) => other !== folder && isInside(other, folder)),
    );
  }
}

function newlyGuarded(before: Survey, after: Survey): string[] {
  return [...after.guarded].flatMap(([path, target]) =>
    before.guarded.has(path) && before.guarded.get(path) === target ? [] : path,
  );
}

/** Git would take a hidden folder that it tracks for deleted, and shows its files to a command anyway. */
function exceptTracked(paths: readonly string[], root: string, git: GitView): readonly string[] {
  if (!paths.some((path) => isInside(root, path))) return paths;
  const tracked = withFolders(git.trackedBelow(root));
  return paths.filter((path) => !tracked.has(relative(root, path)));
}

/**
 * A `.env` that git holds as it is keeps no secret from a command, and a mask would look like an edit. One with
 * changes cannot be opened, since git would commit an empty one. All others read as empty.
 */
function sortEnvFiles(paths: readonly string[], git: GitView): Record<'hidden' | 'blank', string[]> {
  const masks = { hidden: [] as string[], blank: [] as string[] };
  for (const path of new Set(paths)) {
    const repository = findRepository(dirname(path));
    const staged =
      repository && git.readBytes(repository, ['cat-file', 'blob', `:0:${relative(repository, path)}`]);
    if (!entryAt(path)?.isFile()) continue;
    if (!staged || staged.length === 0) masks.blank.push(path);
    else if (!staged.equals(readRealFile(path))) masks.hidden.push(path);
  }
  return masks;
}

import { join } from 'node:path';
import type { HookLaunch } from '../../clients/hook-command.js';
import type { InstalledHook } from '../../clients/profile.js';
import { type HeadlessClient, headlessSupport, hookSupport, PROFILES } from '../../clients/profiles.js';
import { SkillkeepError } from '../../core/errors.js';
import { makeFolders, removePath, writeAtomically } from '../../disk/files.js';
import type { Tree } from '../../disk/tree.js';
import { writeTree } from '../../disk/write-tree.js';
import { ourHandlers, sharedHookPath, userLaunch, withHook } from '../../enforce/hook-file.js';
import { SKILL_FILE } from '../../format/skill.js';
import { EVALS_FOLDER } from '../../items/roles.js';
import { findPlaces, type Places } from '../../project/places.js';
import { REPOSITORY_VARIABLE, runGit } from '../../sources/git/run.js';
import type { PlannedSkill } from './plan.js';
import type { ListedSkill } from './skills.js';

/** A project in which one client runs one case at a time. It has our hook, and nothing else that runs. */
export class ScratchProject {
  readonly client: HeadlessClient;
  /** As the client sees them: the user's own home, with a state folder of its own. */
  readonly places: Places;
  readonly hook: InstalledHook;
  #tested: PlannedSkill | undefined;

  private constructor(client: HeadlessClient, places: Places) {
    this.client = client;
    this.places = places;
    const launch: HookLaunch = { ...userLaunch(places, client), flags: ['--test'] };
    const path = sharedHookPath(places.cwd, client);
    const text = withHook(undefined, path, launch);
    writeAtomically(path, text);
    for (const [file, settings] of Object.entries(headlessSupport(client).files ?? {}))
      writeAtomically(join(places.cwd, file), settings);
    const handlers = hookSupport(client).setup.kind === 'settings' ? ourHandlers(text, path) : [];
    this.hook = { path, isShared: true, handlers };
  }

  static async create(
    folder: string,
    client: HeadlessClient,
    { home, env }: Places,
  ): Promise<ScratchProject> {
    const cwd = join(folder, 'project');
    makeFolders(cwd);
    // Clients look for skills and settings as far up as a repository's root.
    const { ok, stderr } = await runGit(['init', '--quiet', '--template='], { cwd, env });
    if (!ok)
      throw new SkillkeepError('system-error', `git init failed in ${cwd}: ${stderr}`, 'Check TMPDIR.');
    // From a git hook, such variables would point the client's own git commands at the author's repository.
    const inherited = Object.entries(env).filter(([name]) => !REPOSITORY_VARIABLE.test(name));
    const ownEnv = {
      ...Object.fromEntries(inherited),
      PWD: cwd,
      SKILLKEEP_HOME: join(folder, 'state'),
      SKILLKEEP_TEST_RUN: '1',
    };
    return new ScratchProject(client, findPlaces({ cwd, home, env: ownEnv }));
  }

  /** Leaves in the project the skill, its neighbours and the case's input files. */
  arrange(tested: PlannedSkill, inputs: Tree): void {
    const { cwd } = this.places;
    if (tested !== this.#tested) {
      const root = this.#skillRoot;
      removePath(root);
      makeFolders(root);
      for (const { folderName, tree } of [tested.skill, ...tested.neighbours])
        writeTree(join(root, folderName), tree);
      this.#tested = tested;
    }
    removePath(join(cwd, EVALS_FOLDER));
    if (inputs.length > 0) writeTree(join(cwd, EVALS_FOLDER), inputs);
  }

  /** Where an arranged skill's SKILL.md is. */
  fileOf({ folderName }: ListedSkill): string {
    return join(this.#skillRoot, folderName, SKILL_FILE);
  }

  get #skillRoot(): string {
    return join(this.places.cwd, PROFILES[this.client].skillFolders[0]);
  }
}

import { basename, join, posix, resolve } from 'node:path';
import { setImmediate as nextTask } from 'node:timers/promises';
import { listPluginFiles, listShared, noSuchResource, readResourceFile } from '../catalog/resources.js';
import type { CatalogSkill } from '../catalog/types.js';
import { hasCode, SkillkeepError } from '../core/errors.js';
import { isInside } from '../core/paths.js';
import { entryAt } from '../disk/files.js';
import { portableRelative, resolveRealPath } from '../disk/paths.js';
import { type Location, tidy } from '../policy/file-locator.js';
import type { FileRules } from '../policy/types.js';
import { readNearest } from '../session/near-miss.js';
import type { Workspace, WorkspaceUser } from '../session/types.js';
import { pluginRootFrom } from '../session/workspace.js';
import { isEnvFile, readOnlyTest } from './guarded-files.js';
import { readRealFile, readRealFolder, writeRealFile } from './real-files.js';
import { listSkillFiles } from './skill-files.js';
import { findWithheldPaths, withSkillSecrets } from './skill-secrets.js';

/** A file that a search has found. */
export interface FoundFile {
  /** The path to show: from the working folder, or whole for a skill's file. */
  readonly shown: string;
  /** Its path from where the search began. */
  readonly names: readonly string[];
  read(): Promise<Uint8Array>;
}

interface SkillPath {
  readonly skill: CatalogSkill;
  readonly folder: string;
  readonly route: string;
}

const NOT_SEARCHED = new Set(['.git', 'node_modules', '.venv', '__pycache__']);

/** The files that one call of a file tool can reach: the working folder's, and the loaded skills' own. */
export class Reach {
  readonly #workspace: Workspace;
  readonly #user: WorkspaceUser;
  readonly #loaded: readonly CatalogSkill[];
  readonly #plugins: readonly string[];
  readonly #rules: FileRules;

  constructor(workspace: Workspace, user: WorkspaceUser, rules: FileRules) {
    this.#workspace = workspace;
    this.#user = user;
    const skills = user.skills();
    this.#loaded = skills.loaded;
    this.#plugins = skills.plugins ?? [];
    const withheld = findWithheldPaths(skills, workspace.cwd);
    this.#rules = withSkillSecrets(rules, skills, { withheld, granted: [] });
  }

  async read(given: string): Promise<Uint8Array> {
    const path = this.#absolute(given);
    const own = this.#inSkill(path);
    if (!own) {
      const plugin = this.#inPlugin(path);
      if (!plugin) return readRealFile(this.#locate(path).real);
      const file = this.#findShared(plugin, path).find(({ shown }) => shown === tidy(path));
      if (!file) throw noSuchResource(basename(plugin), path);
      return file.read();
    }
    return readNearest(this.#user.catalog, own.skill.name, own.route, (route) => {
      if (!this.#mayReadOwn({ ...own, route })) throw hidden(path);
    });
  }

  write(given: string, content: string): void {
    writeRealFile(this.#locateWritable(given), content);
  }

  /** Nothing is awaited between the read and the write, so edits that a framework runs side by side all last. */
  edit(given: string, change: (bytes: Buffer) => string): void {
    const real = this.#locateWritable(given);
    this.#locate(this.#absolute(given));
    writeRealFile(real, change(readRealFile(real)));
  }

  /** The readable files at or below a path, in order. Links below it are not followed. */
  async *walk(given: string, signal: AbortSignal): AsyncGenerator<FoundFile> {
    const path = this.#absolute(given);
    const own = this.#inSkill(path);
    if (own) return yield* this.#walkSkill(own);
    const plugin = this.#inPlugin(path);
    if (plugin) return yield* this.#findShared(plugin, path);
    const { real } = this.#locate(path, 'search');
    if (entryAt(real)?.isDirectory()) return yield* this.#walkFolder(resolve(real), [], signal);
    if (!entryAt(real))
      throw new SkillkeepError('no-such-path', `${path} does not exist.`, 'Check the path.');
    yield this.#found(resolve(this.#locate(path).real), [basename(path)]);
  }

  async *#walkSkill({ skill, folder, route: start }: SkillPath): AsyncGenerator<FoundFile> {
    const { catalog } = this.#user;
    const from = posix.join(folder, start);
    const shared =
      skill.dir && skill.plugin && !isInside(folder, from) ? listShared(skill.dir, skill.plugin.dir) : [];
    for (const route of [...(await listSkillFiles(catalog, skill.name)), ...shared]) {
      const shown = posix.join(folder, route);
      if (!isInside(from, shown) || !this.#mayReadOwn({ skill, folder, route })) continue;
      const names = (portableRelative(from, shown) || basename(route)).split('/');
      yield { shown, names, read: () => catalog.readResource(skill.name, route) };
    }
  }

  /** The readable files at or below `from` that a plugin shares with its commands and subagents. */
  #findShared(plugin: string, from: string): FoundFile[] {
    return listPluginFiles(plugin).flatMap((route) => {
      const shown = tidy(join(plugin, route));
      if (!isInside(from, shown) || !this.#mayRead({ path: shown, real: tidy(resolveRealPath(shown)) }))
        return [];
      const names = (portableRelative(from, shown) || basename(route)).split('/');
      return { shown, names, read: async () => readResourceFile(basename(plugin), plugin, route) };
    });
  }

  async *#walkFolder(
    folder: string,
    above: readonly string[],
    signal: AbortSignal,
  ): AsyncGenerator<FoundFile> {
    await nextTask(undefined, { signal });
    for (const entry of readEntries(folder).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const [path, names] = [join(folder, entry.name), [...above, entry.name]];
      if (entry.isDirectory() && !NOT_SEARCHED.has(entry.name)) yield* this.#walkFolder(path, names, signal);
      else if (entry.isFile() && this.#mayRead({ path: tidy(path), real: tidy(path) }))
        yield this.#found(path, names);
    }
  }

  #found(real: string, names: readonly string[]): FoundFile {
    return {
      shown: portableRelative(this.#workspace.cwd, real),
      names,
      read: async () => readRealFile(real),
    };
  }

  #absolute(given: string): string {
    if (given.includes('\0'))
      throw new SkillkeepError('invalid-input', 'The path holds a NUL.', 'Correct it.');
    if (/^~(?:\/|$)/.test(given)) throw this.#outside(given);
    return resolve(this.#workspace.cwd, given);
  }

  /** A skill's files go through its store, which withholds the private ones and serves skills from memory too. */
  #inSkill(path: string): SkillPath | undefined {
    for (const skill of this.#loaded) {
      const folder = this.#workspace.folderOf(skill);
      if (folder && isInside(folder, path)) return { skill, folder, route: portableRelative(folder, path) };
    }
    // A skill may also read what its plugin shares, which the working folder need not hold.
    for (const skill of isInside(this.#workspace.cwd, path) ? [] : this.#loaded) {
      const folder = this.#workspace.folderOf(skill);
      const root = pluginRootFrom(folder, skill);
      if (folder && root && isInside(root, path))
        return { skill, folder, route: portableRelative(folder, path) };
    }
    return undefined;
  }

  #inPlugin(path: string): string | undefined {
    return isInside(this.#workspace.cwd, path) ? undefined : this.#plugins.find((dir) => isInside(dir, path));
  }

  /** Rules may name the file by where the model finds it, or by where it is on this machine. */
  #mayReadOwn({ skill, folder, route }: SkillPath): boolean {
    const path = tidy(join(folder, route));
    return this.#mayRead({ path, real: skill.dir ? tidy(resolveRealPath(join(skill.dir, route))) : path });
  }

  #mayRead(file: Location): boolean {
    return !namesEnvFile(file) && this.#rules.allows('read', file);
  }

  #locate(path: string, use: 'read' | 'write' | 'search' = 'read'): Location {
    const file = { path: tidy(path), real: tidy(resolveRealPath(path)) };
    if (!isInside(this.#workspace.cwd, file.real)) throw this.#outside(path);
    if (use === 'search') return file;
    if (namesEnvFile(file) || !this.#rules.allows(use, file)) throw hidden(path);
    return file;
  }

  #locateWritable(given: string): string {
    const path = this.#absolute(given);
    if (this.#inSkill(path)) throw readOnly(path);
    const file = this.#locate(path, 'write');
    if (readOnlyTest(tidy(this.#workspace.cwd), this.#rules)(file, false)) throw readOnly(path);
    return resolve(file.real);
  }

  #outside(path: string): SkillkeepError {
    const hint = `Keep to ${this.#workspace.cwd} and the folders of the skills that you have loaded.`;
    return new SkillkeepError('denied', `${path} is outside the working folder.`, hint);
  }
}

function namesEnvFile({ path, real }: Location): boolean {
  return isEnvFile(basename(path)) || isEnvFile(basename(real));
}

/** A folder that is closed, or has just gone, holds nothing that could be read. */
function readEntries(folder: string): ReturnType<typeof readRealFolder> {
  try {
    return readRealFolder(folder);
  } catch (error) {
    if (hasCode(error, 'EACCES', 'ENOENT')) return [];
    throw error;
  }
}

function hidden(path: string): SkillkeepError {
  const message = `${path} is kept from you, by a rule or since it may hold secrets.`;
  return new SkillkeepError('denied', message, 'If it is needed, tell the user.');
}

function readOnly(path: string): SkillkeepError {
  const message = `${path} is read-only, as skills, settings and hooks are.`;
  return new SkillkeepError('denied', message, 'Write elsewhere in the working folder, or tell the user.');
}

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { listShared } from '../catalog/resources.js';
import type { SkillStore } from '../catalog/types.js';
import { SkillkeepError } from '../core/errors.js';
import { entryAt, ifExists, removePath, writeAtomically } from '../disk/files.js';
import { SKILL_FILE } from '../format/skill.js';
import type { Executor } from './executor.js';

/** A skill's name as one name in a path. A host's own store can have any names. */
export function folderName(name: string): string {
  return name.replace(/^\.|[^\p{L}\p{N}_.-]/gu, (char) => `%${char.codePointAt(0)?.toString(16)}`);
}

/** The files that a skill offers, as paths from its folder. Its private files are not among them. */
export async function listSkillFiles(catalog: SkillStore, name: string): Promise<string[]> {
  const { resources } = await catalog.load(name);
  const stray = resources.find((path) => path.split(/[\\/]/).some((part) => part === '..' || part === ''));
  if (stray === undefined) return [SKILL_FILE, ...resources];
  const message = `The skill "${name}" has a file outside its folder: ${stray}.`;
  throw new SkillkeepError('unsafe-path', message, 'Give each file a relative path without "..".');
}

async function readSkillFiles(catalog: SkillStore, name: string): Promise<[string, Uint8Array][]> {
  const files: [string, Uint8Array][] = [];
  for (const path of await listSkillFiles(catalog, name)) {
    try {
      files.push([path, await catalog.readResource(name, path)]);
    } catch (error) {
      // A host's own store may hold the instructions apart from the files.
      if (path !== SKILL_FILE) throw error;
    }
  }
  return files;
}

/** A store keeps no modes, so a file is executable if it starts with `#!`. */
function isScript(content: Uint8Array): boolean {
  return content[0] === 0x23 && content[1] === 0x21;
}

/** Makes a folder on this machine hold the skill's files and no others. */
export async function writeSkill(catalog: SkillStore, name: string, folder: string): Promise<void> {
  const files = new Map(
    (await readSkillFiles(catalog, name)).map(([path, content]) => [join(folder, path), content]),
  );
  for (const route of ifExists(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? []) {
    const path = join(folder, route);
    if (!files.has(path) && entryAt(path)?.isFile()) removePath(path);
  }
  for (const [path, content] of files) {
    if (ifExists(() => readFileSync(path))?.equals(content)) continue;
    writeAtomically(path, content, isScript(content) ? 0o700 : 0o600);
  }
}

/** Copies skills into an executor. It writes a file again only when it has changed. */
export class SkillCopier {
  readonly #write: NonNullable<Executor['writeFile']>;
  readonly #digests = new Map<string, string>();

  constructor(write: NonNullable<Executor['writeFile']>) {
    this.#write = write;
  }

  async copy(catalog: SkillStore, name: string, folder: string): Promise<void> {
    const files = await readSkillFiles(catalog, name);
    const { dir, plugin } = catalog.find(name) ?? {};
    for (const path of dir && plugin ? listShared(dir, plugin.dir) : [])
      files.push([path, await catalog.readResource(name, path)]);
    for (const [path, content] of files) {
      const [target, digest] = [posix.join(folder, path), createHash('sha256').update(content).digest('hex')];
      if (this.#digests.get(target) === digest) continue;
      await this.#write(target, content, { executable: isScript(content) });
      this.#digests.set(target, digest);
    }
  }
}

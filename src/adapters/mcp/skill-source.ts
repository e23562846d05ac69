import { isUtf8 } from 'node:buffer';
import querystring from 'node:querystring';
import type { Resource } from '@modelcontextprotocol/server';
import { type SkillReadResult, type SkillSource, skillEntry } from '@modelcontextprotocol/server/ext/skills';
import type { CatalogSkill, LoadedSkill, SkillStore } from '../../catalog/types.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import { hasCode, messageOf } from '../../core/errors.js';
import { checkLimit } from '../../core/limits.js';
import { sha256 } from '../../disk/tree.js';
import { imageType } from '../../format/images.js';
import { slugOf } from '../../format/names.js';
import { SKILL_FILE } from '../../format/skill.js';
import { paginate } from './pages.js';
import { servedSkillFile } from './skill-file.js';

type ExtensionEntry = Awaited<ReturnType<typeof skillEntry>>;

const MOST_RESOURCES_LISTED = 100;

/**
 * A store as the Skills extension sees it. Files are read and hashed for each request, so a digest is never
 * stale. Hidden skills are left out, since clients let a model read any resource.
 */
export class StoreSource implements SkillSource {
  readonly #store: SkillStore;
  readonly #report?: (diagnostic: Diagnostic) => void;

  constructor(store: SkillStore, report?: (diagnostic: Diagnostic) => void) {
    this.#store = store;
    this.#report = report;
  }

  async list({ cursor }: { cursor?: string }): Promise<{ skills: ExtensionEntry[]; nextCursor?: string }> {
    const { page, nextCursor } = paginate(this.#visibleSkills(), cursor);
    const skills: ExtensionEntry[] = [];
    for (const skill of page) {
      try {
        skills.push(await this.#readEntry(skill));
      } catch (error) {
        const message = `The Skills extension cannot list "${skill.name}". ${messageOf(error)}`;
        this.#report?.({ code: 'not-listed', severity: 'warning', message, path: skill.path });
      }
    }
    return { skills, nextCursor };
  }

  async get(uri: string): Promise<ExtensionEntry | undefined> {
    const file = this.#locate(uri);
    return file?.path === SKILL_FILE ? this.#readEntry(file.skill) : undefined;
  }

  async read(uri: string): Promise<SkillReadResult | undefined> {
    const { skill, path } = this.#locate(uri) ?? {};
    if (!skill || !path) return undefined;
    const bytes =
      path === SKILL_FILE
        ? await this.#skillFile(await this.#store.load(skill.name))
        : await this.#readIfShared(skill.name, path);
    if (!bytes) return undefined;
    if (!isUtf8(bytes)) return { bytes, mimeType: imageType(bytes) ?? 'application/octet-stream' };
    // Unlike `decodeText`, this keeps a byte-order mark, which the digest covers.
    return {
      text: Buffer.from(bytes).toString(),
      mimeType: /\.md$/i.test(path) ? 'text/markdown' : 'text/plain',
    };
  }

  /** This list has no pages, and some clients hand all of it to the model, so it is capped. */
  async listResources(): Promise<Resource[]> {
    return this.#visibleSkills()
      .slice(0, MOST_RESOURCES_LISTED)
      .map(({ name, description }) => ({
        uri: skillUri(name),
        name,
        description,
        mimeType: 'text/markdown',
      }));
  }

  #visibleSkills(): CatalogSkill[] {
    return this.#store.skills.filter(({ modelInvocable }) => modelInvocable);
  }

  async #readEntry({ name }: CatalogSkill): Promise<ExtensionEntry> {
    const skill = await this.#store.load(name);
    const files = new Map([[SKILL_FILE, await this.#skillFile(skill)]]);
    let size = 0;
    for (const path of skill.resources) {
      const bytes = await this.#store.readResource(name, path);
      size += bytes.length;
      checkLimit('skillBytes', size, name);
      files.set(path, bytes);
    }
    return skillEntry(servedName(name), Object.fromEntries(files));
  }

  async #skillFile(skill: LoadedSkill): Promise<Uint8Array> {
    const original = await this.#readIfShared(skill.name, SKILL_FILE);
    return servedSkillFile(servedName(skill.name), skill, original);
  }

  async #readIfShared(name: string, path: string): Promise<Uint8Array | undefined> {
    try {
      return await this.#store.readResource(name, path);
    } catch (error) {
      if (hasCode(error, 'no-such-resource')) return undefined;
      throw error;
    }
  }

  #locate(uri: string): { skill: CatalogSkill; path: string } | undefined {
    const [, name, path] = /^skill:\/\/([^/]+)\/([^?#]+)$/.exec(uri) ?? [];
    if (name === undefined || path === undefined) return undefined;
    const skill = this.#store.find(name) ?? this.#store.skills.find((one) => servedName(one.name) === name);
    return skill?.modelInvocable ? { skill, path: querystring.unescape(path) } : undefined;
  }
}

export function skillUri(name: string): string {
  return `skill://${servedName(name)}/${SKILL_FILE}`;
}

/** The extension allows only ASCII slugs. Any other name becomes one, with a digest so that no two clash. */
function servedName(name: string): string {
  const slug = slugOf(name.replace(/\P{ASCII}/gu, ' '));
  return slug === name ? name : slugOf(`${slug.slice(0, 50)} ${sha256(name).slice(0, 8)}`);
}

import { basename, posix } from 'node:path';
import { hasErrors } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { readDefinitionFile } from '../disk/files.js';
import { cutAtFences, trimBody } from '../format/fences.js';
import { SKILL_FILE, type Skill, type SkillMetadata } from '../format/skill.js';
import type { SlashCommand } from '../items/parse-command.js';
import type { ParsedSkill } from '../items/parse-skill.js';
import { parseSkill } from '../items/parse-skill.js';
import { withRootExpanded } from '../items/plugin.js';
import { isEvalsPath } from '../items/roles.js';
import type { SkillFile } from './find-files.js';
import { checkLinksAgain } from './find-files.js';
import { withManualFlag } from './manual-flag.js';
import { listResources, noSuchResource, readResourceFile } from './resources.js';
import type { Root } from './roots.js';
import type { CatalogSkill, LoadedSkill, PluginPlace, SkillPlace, SkillScope } from './types.js';

/** A skill that the host holds itself. */
export interface MemorySkill {
  /** The text of its SKILL.md. */
  readonly text: string;
  /** Its other files, by path. */
  readonly files?: Readonly<Record<string, string | Uint8Array>>;
  /** Default: `project`. */
  readonly scope?: SkillScope;
  readonly untrusted?: boolean;
}

/** A skill's listing together with the way to its contents, which are on disk or in memory. */
export interface CatalogEntry {
  readonly skill: CatalogSkill;
  /** Changes when the SKILL.md does; undefined when that cannot be told. */
  readonly stamp?: string;
  /** The SKILL.md as it is now. */
  readText(): string;
  listResources(): readonly string[];
  load(): Promise<LoadedSkill>;
  readResource(path: string): Uint8Array;
}

/**
 * Lets `renderSkill` take a listed skill as it is. The two are read when asked for, and are no part of a
 * copy or of JSON. A session uses `load`, which reads the restrictions along with the body.
 */
class ReadOnDemand {
  readonly #entry: CatalogEntry;

  constructor(entry: CatalogEntry) {
    this.#entry = entry;
  }

  get body(): string | undefined {
    const fenced = cutAtFences(this.#entry.readText());
    return typeof fenced === 'string' ? undefined : withOwnRoot(trimBody(fenced.body), this.#entry.skill);
  }

  get resources(): readonly string[] {
    return this.#entry.listResources();
  }
}

export class DiskEntry implements CatalogEntry {
  readonly skill: CatalogSkill & { readonly dir: string };
  readonly stamp?: string;
  readonly #root: Root;

  constructor(metadata: SkillMetadata, { path, dir, stamp, plugin }: SkillFile, root: Root) {
    const { scope, untrusted } = root;
    const inPlugin = plugin && { plugin, name: `${plugin.name}:${metadata.name}` };
    this.skill = Object.assign(new ReadOnDemand(this), metadata, { scope, path, dir, untrusted }, inPlugin);
    this.stamp = stamp;
    this.#root = root;
  }

  readText(): string {
    checkLinksAgain(this.#root, this.skill.dir, this.skill.path);
    return readDefinitionFile(this.skill.path);
  }

  listResources(): readonly string[] {
    return listResources(this.skill.dir, this.skill.plugin?.dir);
  }

  async load(): Promise<LoadedSkill> {
    const { name, scope, path, dir, untrusted, plugin } = this.skill;
    const skill = stillLoads(name, parseSkill(this.readText(), { path, expectedName: basename(dir) }));
    return {
      ...withManualFlag(skill, dir, []),
      name,
      scope,
      path,
      dir,
      untrusted,
      ...(plugin && { plugin, body: withOwnRoot(skill.body, this.skill) }),
      resources: this.listResources(),
    };
  }

  readResource(path: string): Uint8Array {
    const { name, dir, path: skillFile, plugin } = this.skill;
    checkLinksAgain(this.#root, dir, skillFile);
    return readResourceFile(name, dir, path, plugin?.dir);
  }
}

function withOwnRoot(body: string, { plugin }: CatalogSkill): string {
  return plugin ? withRootExpanded(body, plugin.dir) : body;
}

/** As in Claude Code, a plugin's command is a skill without files. */
export function commandEntry(
  command: SlashCommand,
  { name, dir }: PluginPlace,
  { scope, untrusted }: Root,
): CatalogEntry {
  const { body, path, frontmatter: written = {}, modelInvocable = false } = command;
  const frontmatter = { ...written, name: command.name, description: command.description };
  const text = `---\n${JSON.stringify(frontmatter)}\n---\n${body}\n`;
  return new MemoryEntry(
    { ...command, frontmatter, modelInvocable },
    { text, scope, untrusted },
    { path, plugin: { name, dir } },
  );
}

function stillLoads(name: string, { skill, diagnostics }: ParsedSkill): Skill {
  if (skill && !hasErrors(diagnostics)) return skill;
  const fault = diagnostics.find(({ severity }) => severity === 'error');
  const message = `The skill "${name}" has changed and no longer loads. ${fault?.message}`;
  throw new SkillkeepError('invalid-skill', message, fault?.hint ?? 'Fix its SKILL.md.');
}

export class MemoryEntry implements CatalogEntry {
  readonly skill: CatalogSkill;
  readonly #body: string;
  readonly #supplied: MemorySkill;

  constructor({ body, ...metadata }: Skill, supplied: MemorySkill, place: Partial<SkillPlace> = {}) {
    const { scope = 'project', untrusted = false } = supplied;
    const path = `memory:${metadata.name}/${SKILL_FILE}`;
    this.skill = Object.assign(new ReadOnDemand(this), metadata, { scope, path, untrusted }, place);
    this.#body = body;
    this.#supplied = supplied;
  }

  readText(): string {
    return this.#supplied.text;
  }

  listResources(): readonly string[] {
    return Object.keys(this.#supplied.files ?? {})
      .filter((path) => path !== SKILL_FILE && !isEvalsPath(path))
      .sort();
  }

  async load(): Promise<LoadedSkill> {
    return { ...this.skill, body: this.#body, resources: this.listResources() };
  }

  readResource(path: string): Uint8Array {
    const { text, files } = this.#supplied;
    const content = new Map(Object.entries({ ...files, [SKILL_FILE]: text })).get(posix.normalize(path));
    if (content === undefined) throw noSuchResource(this.skill.name, path);
    return typeof content === 'string' ? Buffer.from(content) : content;
  }
}

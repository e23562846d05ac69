import { basename, posix } from 'node:path';
import { hasErrors } from '../core/diagnostic.js';
import { SkillkeepError } from '../core/errors.js';
import { readDefinition } from '../disk/files.js';
import type { ParsedSkill } from '../format/parse-skill.js';
import { SKILL_FILE, type Skill } from '../format/skill.js';
import { listResources, noSuchResource, readResourceFile } from './resources.js';
import type { Root } from './roots.js';
import { checkStillInPlace } from './scan.js';
import type { CatalogSkill, LoadedSkill, SkillScope } from './types.js';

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
export interface Holding {
  readonly skill: CatalogSkill;
  /** Changes when the SKILL.md does; undefined when that cannot be told. */
  readonly stamp?: string;
  /** The SKILL.md as it is now. */
  readText(): string;
  load(): Promise<LoadedSkill>;
  readResource(path: string): Uint8Array;
}

export class DiskHolding implements Holding {
  readonly skill: CatalogSkill & { readonly dir: string };
  readonly stamp?: string;
  readonly #root: Root;

  constructor(skill: CatalogSkill & { readonly dir: string }, root: Root, stamp: string | undefined) {
    this.skill = skill;
    this.stamp = stamp;
    this.#root = root;
  }

  readText(): string {
    checkStillInPlace(this.#root, this.skill.dir, this.skill.path);
    return readDefinition(this.skill.path);
  }

  async load(): Promise<LoadedSkill> {
    const { name, scope, path, dir, untrusted } = this.skill;
    const { parseSkill } = await import('../format/parse-skill.js');
    const skill = stillLoads(name, parseSkill(this.readText(), { path, expectedName: basename(dir) }));
    return { ...skill, name, scope, path, dir, untrusted, resources: listResources(dir) };
  }

  readResource(path: string): Uint8Array {
    const { name, dir, path: skillFile } = this.skill;
    checkStillInPlace(this.#root, dir, skillFile);
    return readResourceFile(name, dir, path);
  }
}

function stillLoads(name: string, { skill, diagnostics }: ParsedSkill): Skill {
  if (skill && !hasErrors(diagnostics)) return skill;
  const fault = diagnostics.find(({ severity }) => severity === 'error');
  const message = `The skill "${name}" has changed and no longer loads. ${fault?.message}`;
  throw new SkillkeepError('invalid-skill', message, fault?.hint ?? 'Mend its SKILL.md.');
}

export function holdInMemory({ body, ...metadata }: Skill, supplied: MemorySkill): Holding {
  const files = new Map(Object.entries(supplied.files ?? {}));
  const resources = [...files.keys()].filter((path) => path !== SKILL_FILE).sort();
  const skill: CatalogSkill = {
    ...metadata,
    scope: supplied.scope ?? 'project',
    path: `memory:${metadata.name}/${SKILL_FILE}`,
    untrusted: supplied.untrusted ?? false,
  };
  files.set(SKILL_FILE, supplied.text);
  return {
    skill,
    readText: () => supplied.text,
    load: async () => ({ ...skill, body, resources }),
    readResource(path: string): Uint8Array {
      const content = files.get(posix.normalize(path));
      if (content === undefined) throw noSuchResource(skill.name, path);
      return typeof content === 'string' ? Buffer.from(content) : content;
    },
  };
}

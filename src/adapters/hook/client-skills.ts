import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readAll } from '../../catalog/metadata-cache.js';
import { Scanner, type SkillFile } from '../../catalog/scan.js';
import type { HookClient } from '../../clients/hook-clients.js';
import type { SkillLoad } from '../../clients/hook-events.js';
import { type Diagnostic, diagnosticFromError } from '../../core/diagnostic.js';
import { readDefinition } from '../../disk/files.js';
import { isInside, landingPath } from '../../disk/paths.js';
import { readDocument } from '../../format/frontmatter.js';
import { looksLikePath } from '../../format/names.js';
import { readRestrictions } from '../../format/parse-skill.js';
import { isSkillFileName, SKILL_FILE } from '../../format/skill.js';
import type { Restriction } from '../../policy/types.js';
import type { Places } from '../../project/places.js';
import { restrictionOf } from '../../session/restrictions.js';
import { placesOfSkill, skillRoots } from './skill-roots.js';

/** A skill as a client loads it, which may be one that our catalog would leave out. */
export interface ClientSkill {
  readonly path: string;
  readonly restriction: Restriction;
  /** With `context: fork`, the type of subagent that runs it. */
  readonly fork?: string;
  /** Why its restrictions cannot be read. Then `restriction` denies every tool. */
  readonly fault?: string;
}

const MAY_RESTRICT = /^[ \t"']*((dis)?allowed.?tools|tools|permissions)[ "']*:/im;

/** For each load, the copy that the client takes or, where none wins for certain, every copy. */
export async function skillsLoadedBy(
  loads: readonly SkillLoad[],
  client: HookClient,
  places: Places,
): Promise<ClientSkill[]> {
  // A pasted script can mention thousands of names, so each root is read once.
  const indexes = new Map<string, Map<string, string[]>>();
  const inRoot = async (root: string, name: string): Promise<ClientSkill[]> => {
    const usual = join(root, name, SKILL_FILE);
    const skill = !looksLikePath(name) && existsSync(usual) ? readSkill(usual) : undefined;
    // Only Claude Code also goes by the folder's name.
    if (skill && (client === 'claude-code' || skill.restriction.name === name)) return [skill];
    const index = indexes.get(root) ?? (await pathsByName(root, places));
    indexes.set(root, index);
    return index.get(name.toLowerCase())?.map(readSkill) ?? [];
  };
  const found: ClientSkill[] = [];
  for (const { name, dir } of loads) {
    if (dir !== undefined) found.push(readSkill(join(dir, SKILL_FILE)));
    for (const [root, bareName] of dir === undefined ? placesOfSkill(name, client, places) : []) {
      const copies = await inRoot(root, bareName);
      found.push(...copies);
      if (copies.length > 0 && (client === 'claude-code' || client === 'gemini-cli')) break;
    }
  }
  return [...new Map(found.map((skill) => [landingPath(skill.path), skill])).values()];
}

async function pathsByName(root: string, { cacheDir }: Places): Promise<Map<string, string[]>> {
  const files = scan(root);
  const readings = await readAll(root, files, cacheDir);
  const paths = new Map<string, string[]>();
  for (const [index, { path }] of files.entries()) {
    const name = (readings[index]?.metadata ?? readSkill(path).restriction).name.toLowerCase();
    paths.set(name, [...(paths.get(name) ?? []), path]);
  }
  return paths;
}

/** Of the files that a call reads, the client's skills. A SKILL.md elsewhere is only a file being worked on. */
export function skillsAmong(files: readonly string[], client: HookClient, places: Places): ClientSkill[] {
  const roots = skillRoots(client, places);
  const isInRoot = (path: string): boolean => roots.some((root) => isInside(root, path));
  const isLinkedFromRoot = (real: string): boolean =>
    roots.some((root) => scan(root).some(({ path }) => landingPath(path) === real));
  return files
    .filter((path) => isSkillFileName(basename(path)) && existsSync(path))
    .filter((path) => isInRoot(path) || isLinkedFromRoot(landingPath(path)))
    .map(readSkill);
}

function scan(path: string): SkillFile[] {
  return new Scanner([]).scan({ path, scope: 'project', untrusted: false });
}

function readSkill(path: string): ClientSkill {
  const dir = dirname(path);
  const diagnostics: Diagnostic[] = [];
  let text: string;
  try {
    text = readDefinition(path);
  } catch (error) {
    return refused(basename(dir), diagnosticFromError(error, path));
  }
  const fields = readDocument(text, path, diagnostics)?.fields;
  const name = fields?.text('name')?.trim() ?? /^name:[ "']*([\w-]+)/m.exec(text)?.[1] ?? basename(dir);
  const restrictions = fields && readRestrictions(fields);
  const error = diagnostics.find(
    ({ severity, code }) => severity === 'error' && code !== 'missing-frontmatter',
  );
  if (error && (fields || MAY_RESTRICT.test(text))) return refused(name, error);
  const fork = fields?.text('context') === 'fork' ? (fields.text('agent') ?? 'general-purpose') : undefined;
  return { path, restriction: restrictionOf({ name, dir, ...restrictions }), fork };
}

function refused(name: string, { path, line, message, hint = '' }: Diagnostic): ClientSkill {
  const fault = `The skill "${name}" is refused. ${path}${line ? `:${line}` : ''}: ${message} ${hint}`;
  return { path, restriction: { name, disallowedTools: ['*'] }, fault };
}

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
import { skillRoots } from './skill-roots.js';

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

/** The copy that the client takes for a name or, where none wins for certain, every copy. */
export async function skillsLoadedBy(
  { name, dir }: SkillLoad,
  client: HookClient,
  places: Places,
): Promise<ClientSkill[]> {
  if (dir !== undefined) return [readSkill(join(dir, SKILL_FILE))];
  const isNamed = (found: string | undefined): boolean => found?.toLowerCase() === name.toLowerCase();
  const scanner = new Scanner([]);
  const found: ClientSkill[] = [];
  for (const root of skillRoots(client, places)) {
    const usual = join(root, name, SKILL_FILE);
    const skill = !looksLikePath(name) && existsSync(usual) ? readSkill(usual) : undefined;
    // Only Claude Code also goes by the folder's name.
    if (skill && (client === 'claude-code' || isNamed(skill.restriction.name))) found.push(skill);
    else {
      const files = scan(scanner, root);
      const readings = await readAll(root, files, places.cacheDir);
      const candidates = files.filter(
        (_, index) => !readings[index]?.metadata || isNamed(readings[index].metadata.name),
      );
      found.push(
        ...candidates
          .map(({ path }) => readSkill(path))
          .filter(({ restriction }) => isNamed(restriction.name)),
      );
    }
    if (found.length > 0 && (client === 'claude-code' || client === 'gemini-cli')) break;
  }
  return [...new Map(found.map((skill) => [landingPath(skill.path), skill])).values()];
}

/** Of the files that a call reads, the client's skills. A SKILL.md elsewhere is only a file being worked on. */
export function skillsAmong(files: readonly string[], client: HookClient, places: Places): ClientSkill[] {
  const roots = skillRoots(client, places);
  const isInRoot = (path: string): boolean => roots.some((root) => isInside(root, path));
  const isLinkedFromRoot = (real: string): boolean =>
    roots.some((root) => scan(new Scanner([]), root).some(({ path }) => landingPath(path) === real));
  return files
    .filter((path) => isSkillFileName(basename(path)) && existsSync(path))
    .filter((path) => isInRoot(path) || isLinkedFromRoot(landingPath(path)))
    .map(readSkill);
}

function scan(scanner: Scanner, path: string): SkillFile[] {
  return scanner.scan({ path, scope: 'project', untrusted: false });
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

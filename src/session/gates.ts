import { isAbsolute, relative, sep } from 'node:path';
import { hasCode } from '../core/errors.js';
import type { SkillMetadata } from '../format/skill.js';
import { compileGlobs } from '../policy/globs.js';

/** So that one touched file cannot flood the context. */
export const MOST_PROMOTIONS_SHOWN = 20;

export type GatedSkill = Pick<
  SkillMetadata,
  'name' | 'description' | 'whenToUse' | 'paths' | 'modelInvocable'
>;
type Gate = readonly [skill: GatedSkill, opens: (names: readonly string[]) => boolean];

const compiled = new WeakMap<readonly GatedSkill[], readonly Gate[]>();

/** The skills whose `paths` match a file. Both paths are absolute; a file outside `root` opens nothing. */
export function skillsOpenedBy<Skill extends GatedSkill>(
  skills: readonly Skill[],
  file: string,
  root: string,
): Skill[] {
  const route = relative(root, file);
  const names = route.split(sep);
  if (route === '' || names[0] === '..' || isAbsolute(route)) return [];
  const gates = compiled.get(skills) ?? skills.flatMap(gateOf);
  compiled.set(skills, gates);
  return gates.filter(([, opens]) => opens(names)).map(([skill]) => skill as Skill);
}

function gateOf(skill: GatedSkill): Gate[] {
  if (!skill.paths || !skill.modelInvocable) return [];
  try {
    return [[skill, compileGlobs(skill.paths)]];
  } catch (error) {
    // A gate only saves tokens, so one that is too large to test opens for any file.
    if (hasCode(error, 'limit-exceeded')) return [[skill, () => true]];
    throw error;
  }
}

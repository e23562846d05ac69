// Why a client's runs would say nothing about a skill's description.
import { existsSync } from 'node:fs';
import { hookSupport, PROFILES } from '../../clients/profiles.js';
import { isInside } from '../../core/paths.js';
import { findClientSkills } from '../../enforce/hook/client-skills.js';
import { findPluginParts } from '../../enforce/hook/further-skills.js';
import { slugOf } from '../../format/names.js';
import { checkSubject, findingsOf } from '../validate/check.js';
import { stopsLoading } from '../validate/codes.js';
import { type RunError, rivalError } from './ending.js';
import type { ScratchProject } from './scratch-project.js';
import { hasDescription, type ListedSkill } from './skills.js';

/** `validate` takes these for errors, and the clients list the skill all the same. */
const LISTED_DESPITE = ['invalid-name', 'invalid-field', 'unreadable-restriction'];

/** The skill has to be arranged in the project. */
export async function findObstacle(
  project: ScratchProject,
  skill: ListedSkill,
): Promise<RunError | undefined> {
  return (await findReasonToSkip(project, skill)) ?? (await findRivalCopy(project, skill));
}

async function findReasonToSkip(project: ScratchProject, skill: ListedSkill): Promise<RunError | undefined> {
  const { client } = project;
  const start = `It would not list the skill "${skill.name}".`;
  if (PROFILES[client].skillFormat.needsAsciiName && /[^ -~]/.test(skill.name))
    return {
      message: `${start} The name is not ASCII.`,
      hint: 'Rename the skill, or leave the client out of -a.',
    };
  const examined = await checkSubject({ kind: 'skill', path: project.fileOf(skill) }, client);
  const fault = findingsOf(examined).find(
    ({ severity, code }) => severity === 'error' && stopsLoading(code) && !LISTED_DESPITE.includes(code),
  );
  return (
    fault && { message: `${start} ${fault.message}`, hint: `See "skillkeep validate --target ${client}".` }
  );
}

/** An installed copy that describes the skill otherwise, and that the client may show in its place. */
async function findRivalCopy(
  { client, places }: ScratchProject,
  { name, folderName, description }: ListedSkill,
): Promise<RunError | undefined> {
  const personal = (await findClientSkills([{ name }], client, places))
    .filter(({ path, restriction }) => restriction.name === name && !isInside(places.cwd, path))
    .map(({ path }) => path);
  const parts = hookSupport(client).skills.pluginsShadow ? findPluginParts(undefined, client, places) : [];
  const inPlugins = parts.filter((part) => part.kind === 'skill' && slugOf(part.name) === folderName);
  const rival = [...personal, ...inPlugins.map(({ file }) => file)].find(
    (path) => existsSync(path) && !hasDescription(path, description),
  );
  return rival ? rivalError(rival) : undefined;
}

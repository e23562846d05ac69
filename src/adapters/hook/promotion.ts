import type { HookClient } from '../../clients/hook-clients.js';
import type { Reply } from '../../clients/hook-events.js';
import { derivedCache } from '../../disk/derived-cache.js';
import { entryAt } from '../../disk/files.js';
import type { SkillMetadata } from '../../format/skill.js';
import type { Places } from '../../project/places.js';
import { skillRoots } from './skill-roots.js';
import { filesOf, type Visit } from './visit.js';

type GatedSkill = Pick<SkillMetadata, 'name' | 'description' | 'whenToUse' | 'paths' | 'modelInvocable'>;

/** A folder's time shows a skill that came or went, but not one that was edited; that takes this long. */
const FRESH_MS = 60_000;
/** So that one touched file cannot flood the context. */
const MOST_AT_ONCE = 20;

/** Tells the model, once each, of the skills whose `paths` match a file that the call touches. */
export async function promote(visit: Visit): Promise<Reply | undefined> {
  const { client, journal, places } = visit;
  const { projectRoot } = places;
  // Claude Code does this itself.
  if (client === 'claude-code' || !projectRoot) return undefined;
  const known = new Set([
    ...journal.ofType('promoted').flatMap(({ names }) => names),
    ...journal.restrictions('skill', () => true).map(({ name }) => name),
  ]);
  const waiting = (await gatedSkills(client, places)).filter(({ name }) => !known.has(name));
  if (waiting.length === 0) return undefined;
  const { skillsOpenedBy } = await import('../../session/gates.js');
  const opened = (await filesOf(visit)).flatMap((file) => skillsOpenedBy(waiting, file, projectRoot));
  const skills = [...new Set(opened)].slice(0, MOST_AT_ONCE);
  if (skills.length === 0) return undefined;
  journal.add([{ type: 'promoted', names: skills.map(({ name }) => name) }]);
  const { renderPromotion } = await import('../../session/render.js');
  return { context: renderPromotion(skills) };
}

/** The client's skills that have `paths`, without reading every skill on every call. */
async function gatedSkills(client: HookClient, places: Places): Promise<readonly GatedSkill[]> {
  const roots = skillRoots(client, places);
  const stamp = roots.map((root) => entryAt(`${root}/.`)?.ctimeMs).join();
  const cache = derivedCache<{ stamp: string; at: number; skills: GatedSkill[] }>(
    places.cacheDir,
    'gated',
    roots.join(),
  );
  const known = cache.read();
  if (known?.stamp === stamp && Math.abs(Date.now() - known.at) < FRESH_MS) return known.skills;
  const { loadCatalog } = await import('../../catalog/catalog.js');
  const skills = (await loadCatalog({ ...places, roots })).skills
    .filter(({ paths }) => paths)
    .map(({ name, description, whenToUse, paths, modelInvocable }) => ({
      name,
      description,
      whenToUse,
      paths,
      modelInvocable,
    }));
  cache.write({ stamp, at: Date.now(), skills });
  return skills;
}

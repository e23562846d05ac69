import { skillRoots } from '../../clients/folders.js';
import type { HookReply } from '../../clients/hook-protocol.js';
import { hookSupport } from '../../clients/profiles.js';
import { type DerivedCache, derivedCache } from '../../disk/derived-cache.js';
import { entryAt } from '../../disk/files.js';
import type { GatedSkill } from '../../session/gates.js';
import { findTouchedFiles, type HookContext } from './context.js';
import { readSkillsStamp } from './skill-roots.js';

/** The client's skills that have `paths`, cached because reading 1,000 skills adds a third to each call. */
interface GatedIndex {
  /** Changes when a skill comes or goes. */
  readonly rootStamps: string;
  /** Also changes when a skill is edited. Absent if a file was too new for its times to be relied on. */
  readonly fileStamps?: string;
  readonly skills: readonly GatedSkill[];
}

/** Tells the model of the skills whose `paths` match a file that the call touches. */
export async function promote(context: HookContext): Promise<HookReply | undefined> {
  const { client, event, session, places } = context;
  const { promotion } = hookSupport(client).skills;
  if (promotion?.phase !== event.phase || !places.projectRoot) return undefined;
  const roots = skillRoots(client, places);
  const index = gatedCache(context, roots).read();
  const skills =
    index?.rootStamps === readRootStamps(roots) ? index.skills : await refreshGatedSkills(context);
  const text = await session.promote(skills, () => findTouchedFiles(context), places.projectRoot);
  return text === '' ? undefined : { context: text + promotion.note };
}

/** Looks at every SKILL.md, which is too slow for each call, so it is done once for each message of the user's. */
export async function refreshGatedSkills(context: HookContext): Promise<readonly GatedSkill[]> {
  const { client, places } = context;
  if (!hookSupport(client).skills.promotion || !places.projectRoot) return [];
  const roots = skillRoots(client, places);
  const cache = gatedCache(context, roots);
  const rootStamps = readRootStamps(roots);
  const stamps = roots.map(readSkillsStamp);
  const fileStamps = stamps.includes(undefined) ? undefined : stamps.join();
  const known = cache.read();
  if (fileStamps !== undefined && known?.fileStamps === fileStamps && known.rootStamps === rootStamps) {
    return known.skills;
  }
  const { loadCatalog } = await import('../../catalog/catalog.js');
  const { cwd, home, env } = places;
  const skills = (await loadCatalog({ cwd, home, env, roots })).skills.flatMap(
    ({ name, description, whenToUse, paths, modelInvocable }) =>
      paths ? { name, description, whenToUse, paths, modelInvocable } : [],
  );
  cache.write({ rootStamps, fileStamps, skills });
  return skills;
}

function gatedCache({ places }: HookContext, roots: readonly string[]): DerivedCache<GatedIndex> {
  return derivedCache(places.cacheDir, 'gated', roots.join());
}

function readRootStamps(roots: readonly string[]): string {
  return roots.map((root) => entryAt(`${root}/.`)?.ctimeMs).join();
}

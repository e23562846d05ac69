import { resolve } from 'node:path';
import { noSuchResource } from '../../catalog/resources.js';
import { withSearch } from '../../catalog/store-search.js';
import type { CatalogSkill, LoadedSkill, SkillStore } from '../../catalog/types.js';
import { isInside } from '../../core/paths.js';
import { entryAt } from '../../disk/files.js';
import { GitView } from '../../disk/git-view.js';
import { portableRelative, resolveRealPath } from '../../disk/paths.js';
import { ItemFolder } from '../../items/item-folder.js';
import { readKnownFiles } from '../../project/install-state.js';
import { bodyAt } from '../../session/workspace.js';
import { skillUri } from './skill-source.js';

export type Audience = 'local' | 'remote';

/**
 * A store as clients see it, without files that hold secrets. Serving a `remote` client is publishing, so it
 * gets nothing that git ignores, as with `pack`, and no path on this machine.
 */
export function sharedStore(store: SkillStore, audience: Audience): SkillStore {
  // Git is slow to ask, and a remote client's view lasts for one request.
  const git = new GitView();
  const folders = new Map<string, ItemFolder>();
  const isShared = (dir: string | undefined, path: string): boolean => {
    if (dir === undefined) return true;
    const realDir = resolveRealPath(dir);
    // The real path counts, so that a link cannot disguise a secret. A host's store may have no file at all.
    const real = resolveRealPath(resolve(dir, path));
    if (!isInside(realDir, real) || !entryAt(real)) return true;
    const disregard = audience === 'local' ? (['ignored'] as const) : [];
    const folder =
      folders.get(realDir) ??
      new ItemFolder(realDir, { git, known: readKnownFiles(realDir), disregard, isOutgoing: true });
    if (audience === 'remote') folders.set(realDir, folder);
    return folder.reasonFor(portableRelative(realDir, real)) === undefined;
  };
  return {
    get skills(): readonly CatalogSkill[] {
      return store.skills;
    },
    find: (name) => store.find(name),
    search: (query, options) => withSearch(store).search(query, options),
    async load(name): Promise<LoadedSkill> {
      const skill = await store.load(name);
      const shared = { ...skill, resources: skill.resources.filter((path) => isShared(skill.dir, path)) };
      if (audience === 'local') return shared;
      return { ...shared, dir: undefined, path: skillUri(skill.name), body: bodyAt('.', skill) };
    },
    async readResource(name, path): Promise<Uint8Array> {
      const bytes = await store.readResource(name, path);
      if (isShared(store.find(name)?.dir, path)) return bytes;
      throw noSuchResource(name, path);
    },
  };
}

import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, posix, sep } from 'node:path';
import { SkillkeepError } from '../../core/errors.js';
import { isInside } from '../../core/paths.js';
import { entryAt, ifExists } from '../../disk/files.js';
import { foldersUpward, portableRelative, resolveRealPath } from '../../disk/paths.js';
import { isSkillFileName, SKILL_FILE } from '../../format/skill.js';
import { type FoundItem, findItems } from '../../items/finder.js';
import { DEFAULT_KIND, type ItemKind, isFolderKind } from '../../items/kinds.js';
import { DiskListing } from '../../items/listing.js';
import { findManifest } from '../../items/plugin.js';
import { folderOfManifest } from '../../items/plugin-manifest.js';
import { isMeantAsItem, isNamedSubagent } from '../../items/subagent-files.js';
import { MARKETPLACE } from '../../sources/plugins.js';
import { NearbyFiles } from './nearby-files.js';
import { isSetAside } from './set-aside.js';

/** A file to validate. */
export interface Subject {
  readonly kind: ItemKind;
  readonly path: string;
  /** For a skill that was given or found as a folder, which is then checked whole. */
  readonly folder?: string;
  /** Absent for a file that was named, or that cannot be read. */
  readonly found?: FoundItem;
  /** For what was found and cannot be read, its path from the searched folder. */
  readonly route?: string;
  readonly isLink?: boolean;
  /** A SKILL.md with no `name`, inside another skill: most likely a part of that skill's text. */
  readonly isChapter?: boolean;
  /** Why it cannot be read. */
  readonly error?: unknown;
}

/** The items of these kinds at or below an absolute path. `seen` holds real paths. */
export function findSubjects(root: string, kinds: readonly ItemKind[], seen?: Set<string>): Subject[] {
  const stats = ifExists(() => statSync(root));
  if (!stats) throw new SkillkeepError('no-such-path', `There is nothing at ${root}.`, 'Check the path.');
  const plugin = kinds.includes('plugin') ? folderOfManifest(root.replaceAll(sep, '/')) : undefined;
  if (!stats.isDirectory() && plugin === undefined && kinds.includes('plugin') && root.endsWith('.json')) {
    if (basename(root) === basename(MARKETPLACE) && basename(dirname(root)) === dirname(MARKETPLACE))
      return [];
    // Such as hooks.json, which is checked with its plugin.
    const folder = new NearbyFiles().findPlugin(dirname(root));
    const manifest = folder && findManifest(folder);
    if (folder) return manifest ? [{ kind: 'plugin', path: join(folder, manifest), folder }] : [];
  }
  if (!stats.isDirectory())
    return [
      plugin === undefined
        ? { kind: kindOfFile(root, kinds), path: root }
        : { kind: 'plugin', path: root, folder: plugin },
    ];
  // A link from a cloned repository could put any file's lines into a code frame.
  const listing = new DiskListing(root, { fileBoundary: realpathSync.native(root), seen });
  const { found, failures } = findItems(listing, kinds, {
    skip: ['git', 'generated'],
    insideSkills: true,
    onlyLinksToSkills: true,
    rootPath: `${basename(dirname(root))}/${basename(root)}`,
  });
  const isMeant = ({ certainty, insideSkill, file }: FoundItem): boolean =>
    (certainty === 'certain' || insideSkill === undefined) && isMeantAsItem(certainty, listing.locate(file));
  // Of a plugin's manifests the first counts, and a `plugin.json` may be another program's.
  const counts = (item: FoundItem): boolean =>
    item.kind !== 'plugin' ||
    posix.join(item.path, findManifest(listing.locate(item.path)) ?? '') === item.file;
  const isNamed = (file: string): boolean => isMeantAsItem('likely', listing.locate(file));
  // A page about skills may be called skill.md too.
  const isPage = ({ kind, file, path, insideSkill }: FoundItem): boolean => {
    if (kind !== 'skill' || path === '' || posix.basename(file) === SKILL_FILE) return false;
    const isAmongSkills = /(?:^|\/)skills\/[^/]+$/.test(`${basename(root)}/${path}`);
    return insideSkill !== undefined || !(isAmongSkills || isNamed(file));
  };
  const subjects = found
    .filter((item) => isMeant(item) && counts(item) && !isPage(item))
    .map((item): Subject => {
      const path = listing.locate(item.file);
      const folder = isFolderKind(item.kind) ? listing.locate(item.path) : undefined;
      const isChapter = item.kind === 'skill' && !!item.insideSkill && !isNamed(item.file);
      const isLink = entryAt(path)?.isSymbolicLink();
      return { kind: item.kind, path, folder, found: item, isLink, isChapter };
    });
  const unreadable = failures
    .filter(({ item }) => !item || item.certainty === 'certain')
    .map(({ path, error, item }) => ({
      kind: item?.kind ?? DEFAULT_KIND,
      path: listing.locate(path),
      route: path,
      error,
    }));
  return [...subjects, ...unreadable];
}

/** The marketplaces at `root`, and those below it that hold one of the subjects. Hidden folders hold installed ones. */
export function findMarketplaces(root: string, subjects: readonly Subject[], around: NearbyFiles): string[] {
  if (!statSync(root).isDirectory()) {
    const own = subjects.length === 0 ? around.findPlugin(dirname(root)) : undefined;
    return own && around.has(own, MARKETPLACE) ? [join(own, MARKETPLACE)] : [];
  }
  const folders = new Set([root]);
  for (const subject of subjects.filter((each) => each.found && !isSetAside(each))) {
    for (const folder of foldersUpward(dirname(subject.path))) {
      if (folders.has(folder) || folder.length < root.length) break;
      folders.add(folder);
    }
  }
  return [...folders]
    .filter((folder) => around.has(folder, MARKETPLACE) && !/(?:^|\/)\./.test(portableRelative(root, folder)))
    .map((folder) => join(folder, MARKETPLACE))
    .filter((path) => isInside(resolveRealPath(root), resolveRealPath(path)));
}

function kindOfFile(path: string, kinds: readonly ItemKind[]): ItemKind {
  const isSubagent = kinds.includes('subagent') && !isSkillFileName(basename(path)) && isNamedSubagent(path);
  return isSubagent ? 'subagent' : DEFAULT_KIND;
}

import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, posix, sep } from 'node:path';
import { SkillkeepError } from '../../core/errors.js';
import { entryAt, ifExists } from '../../disk/files.js';
import { isSkillFileName } from '../../format/skill.js';
import { type FoundItem, findItems } from '../../items/finder.js';
import { DEFAULT_KIND, type ItemKind, isFolderKind } from '../../items/kinds.js';
import { DiskListing } from '../../items/listing.js';
import { findManifest } from '../../items/plugin.js';
import { folderOfManifest } from '../../items/plugin-manifest.js';
import { isMeantAsItem, isNamedSubagent } from '../../items/subagent-files.js';

/** A file to validate. */
export interface Subject {
  readonly kind: ItemKind;
  readonly path: string;
  /** For a skill that was given or found as a folder, which is then checked whole. */
  readonly folder?: string;
  /** Absent for a file that was named, or that cannot be read. */
  readonly found?: FoundItem;
  readonly isLink?: boolean;
  /** Why it cannot be read. */
  readonly error?: unknown;
}

/** The items of these kinds at or below an absolute path. `seen` holds real paths. */
export function findSubjects(root: string, kinds: readonly ItemKind[], seen?: Set<string>): Subject[] {
  const stats = ifExists(() => statSync(root));
  if (!stats) throw new SkillkeepError('no-such-path', `There is nothing at ${root}.`, 'Check the path.');
  const plugin = kinds.includes('plugin') ? folderOfManifest(root.replaceAll(sep, '/')) : undefined;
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
  const subjects = found
    .filter((item) => isMeant(item) && counts(item))
    .map((item): Subject => {
      const path = listing.locate(item.file);
      const folder = isFolderKind(item.kind) ? listing.locate(item.path) : undefined;
      return { kind: item.kind, path, folder, found: item, isLink: entryAt(path)?.isSymbolicLink() };
    });
  const unreadable = failures
    .filter(({ item }) => !item || item.certainty === 'certain')
    .map(({ path, error, item }) => ({
      kind: item?.kind ?? DEFAULT_KIND,
      path: listing.locate(path),
      error,
    }));
  return [...subjects, ...unreadable];
}

function kindOfFile(path: string, kinds: readonly ItemKind[]): ItemKind {
  const isSubagent = kinds.includes('subagent') && !isSkillFileName(basename(path)) && isNamedSubagent(path);
  return isSubagent ? 'subagent' : DEFAULT_KIND;
}

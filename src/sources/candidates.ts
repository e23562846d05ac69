import { uniqueBy } from '../core/lists.js';
import { isWithin } from '../core/paths.js';
import { isSkillFileName } from '../format/skill.js';
import { type FoundItem, fileLabel, findItems, reasonToPassOver } from '../items/finder.js';
import type { ItemKind } from '../items/kinds.js';
import { isFolderKind } from '../items/kinds.js';
import { fileListing, splitPath } from '../items/listing.js';
import { listedAt, plainPath } from './item-files.js';
import { followLinks } from './links.js';
import { oncePerSnapshot } from './per-snapshot.js';
import type { ListedFile, Snapshot } from './source.js';

/** A place in a snapshot that, by its path alone, holds an item. */
export interface Candidate extends Pick<FoundItem, 'path' | 'label'> {
  /** The file that defines it. */
  readonly file: ListedFile;
  /** The finder's own account, with paths from the part of the snapshot that was asked for. */
  readonly found: FoundItem;
  /** It is inside another skill, a test or a dependency, so it is installed only when named. */
  readonly isIncidental: boolean;
}

/** The part of the snapshot that was asked for. A SKILL.md stands for its folder. */
export function askedPath({ origin }: Snapshot): string {
  const path = plainPath(origin.path);
  const [folder, name] = splitPath(path);
  return isSkillFileName(name) ? folder : path;
}

export const findCandidates: (snapshot: Snapshot, kind: ItemKind) => readonly Candidate[] =
  oncePerSnapshot(listCandidates);

function listCandidates(snapshot: Snapshot, kind: ItemKind): Candidate[] {
  const asked = askedPath(snapshot);
  const files = listedAt(snapshot, asked);
  const [only] = files;
  // A file that the address names is taken for the kind that was asked for, whatever it is called.
  if (snapshot.isSingleFile && kind === 'plugin') return [];
  if (only && (snapshot.isSingleFile || (only.path === asked && !isFolderKind(kind)))) {
    const [path, label] = snapshot.isSingleFile ? ['', snapshot.rootName] : [asked, fileLabel(asked)];
    const found = { kind, path, label, file: only.path, certainty: 'certain' } as const;
    return [{ path, label, file: only, found, isIncidental: false }];
  }
  const prefix = asked && `${asked}/`;
  // Other files have no bearing on where skills and plugins are, and a repository may have tens of thousands.
  const mayMatter = ({ path }: ListedFile): boolean =>
    !isFolderKind(kind) ||
    (kind === 'plugin' ? path.endsWith('plugin.json') : isSkillFileName(splitPath(path)[1]));
  const byPath = new Map(
    files
      .filter((file) => file.path !== asked && mayMatter(file))
      .map((file) => [file.path.slice(prefix.length), file]),
  );
  const listing = fileListing(Array.from(byPath, ([path, file]) => ({ path, kind: file.kind })));
  const { found } = findItems(listing, [kind], { insideSkills: true, rootPath: asked });
  const inUsualPlaces = found.filter(({ certainty }) => certainty !== 'possible');
  return (inUsualPlaces.length > 0 ? inUsualPlaces : found).map((item) => ({
    path: item.path ? prefix + item.path : asked,
    label: item.label || splitPath(asked)[1] || snapshot.rootName,
    file: byPath.get(item.file) as ListedFile,
    found: item,
    isIncidental: reasonToPassOver(item) !== undefined,
  }));
}

/** The candidates in a folder, with what is incidental judged from there. */
export function findCandidatesIn(snapshot: Snapshot, kind: ItemKind, folder: string): readonly Candidate[] {
  return findCandidates({ ...snapshot, origin: { ...snapshot.origin, path: folder } }, kind);
}

/** The skills outside a folder that links in it lead to. A link inside a skill is one of that skill's files. */
export async function findLinkedSkills(snapshot: Snapshot, folder: string): Promise<Candidate[]> {
  const links = folder === '' ? [] : listedAt(snapshot, folder).filter(({ kind }) => kind === 'link');
  if (links.length === 0) return [];
  const skills = findCandidatesIn(snapshot, 'skill', folder);
  const loose = links.filter((link) => !skills.some(({ path }) => isWithin(path, link.path)));
  const targets = new Set(await Promise.all(loose.map(({ path }) => followLinks(snapshot, path))));
  const found = [...targets].flatMap((target) =>
    target && !isWithin(folder, target) && !isWithin(target, folder)
      ? findCandidatesIn(snapshot, 'skill', target)
      : [],
  );
  return uniqueBy(found, (candidate) => candidate.path);
}

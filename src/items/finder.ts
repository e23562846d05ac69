import { SkillkeepError } from '../core/errors.js';
import { isRecord } from '../core/records.js';
import { readFlag } from '../format/fields.js';
import { isSkillFileName, SKILL_FILE } from '../format/skill.js';
import type { ItemKind } from './kinds.js';
import { type ListingEntry, splitPath, type TreeListing } from './listing.js';
import { folderOfManifest } from './plugin-manifest.js';
import { reasonByName, roleOf } from './roles.js';
import { type Certainty, certaintyOfSubagent, MARKED_ENDINGS } from './subagent-files.js';

export interface FindOptions {
  /** Which folders to leave out. `hidden` ones start with `.`, and `drafts` with `_`. */
  readonly skip?: readonly ('hidden' | 'drafts' | 'generated' | 'git')[];
  /** Paths to skip. */
  readonly except?: (path: string) => boolean;
  /** How many folders deep to look. A bound keeps a stray link from walking a whole disk. */
  readonly depth?: number;
  /** Go on below a skill's folder. */
  readonly insideSkills?: boolean;
  /** Follow a link to a folder only if that is itself a skill. */
  readonly onlyLinksToSkills?: boolean;
  /** The last part of the root's own path, such as `.claude/agents`, which tells what its Markdown files are. */
  readonly rootPath?: string;
  /** In a client's own folder, the ending of the files in that client's format, such as `.toml`. */
  readonly clientExtension?: string;
}

/** A place that, by its path alone, holds an item. Paths are the listing's. */
export interface FoundItem {
  readonly kind: ItemKind;
  /** The item's folder, or its one file. */
  readonly path: string;
  /** The file that defines it. */
  readonly file: string;
  /** What its folder or file is called. Empty for a skill at the root. */
  readonly label: string;
  readonly certainty: Certainty;
  /** The folder of the nearest skill around it. */
  readonly insideSkill?: string;
}

/** A path that could not be searched. */
export interface FindFailure<Result> {
  readonly path: string;
  readonly error: unknown;
  /** What the path was taken for, if it is a file's. */
  readonly item?: Result;
}

export interface Found<Result> {
  readonly found: Result[];
  readonly failures: FindFailure<Result>[];
}

/** A file that may define something, with the folder of the nearest skill around it. */
interface SeenFile {
  readonly path: string;
  readonly insideSkill?: string;
}

type Recogniser = (file: SeenFile, options: FindOptions) => Omit<FoundItem, 'kind' | 'file'> | undefined;

const RECOGNISERS: Readonly<Record<ItemKind, Recogniser>> = {
  skill({ path, insideSkill }): ReturnType<Recogniser> {
    const [folder, name] = splitPath(path);
    if (!isSkillFileName(name)) return undefined;
    return { path: folder, label: splitPath(folder)[1], certainty: 'certain', insideSkill };
  },
  subagent({ path, insideSkill }, { rootPath = '', clientExtension = '.md' }): ReturnType<Recogniser> {
    const isNative = !clientExtension.endsWith('.md') && path.endsWith(clientExtension);
    const certainty = isNative
      ? 'certain'
      : certaintyOfSubagent(`/${rootPath}/${path}`, insideSkill !== undefined);
    return certainty && { path, label: fileLabel(path), certainty, insideSkill };
  },
  plugin({ path, insideSkill }): ReturnType<Recogniser> {
    const folder = folderOfManifest(path);
    if (folder === undefined) return undefined;
    return { path: folder, label: splitPath(folder)[1], certainty: 'certain', insideSkill };
  },
};

/** The items of these kinds in a tree. Each real folder counts once, under its own path if that is in reach. */
export function findItems(
  listing: TreeListing,
  kinds: readonly ItemKind[],
  options: FindOptions = {},
): Found<FoundItem> {
  return findFiles(listing, options, (file) => {
    for (const kind of kinds) {
      const item = RECOGNISERS[kind](file, options);
      if (item) return { kind, file: file.path, ...item };
    }
    return undefined;
  });
}

/** The one walk: gives each file to `recognise`, and keeps what that makes of it. */
export function findFiles<Result>(
  listing: TreeListing,
  options: FindOptions,
  recognise: (file: SeenFile) => Result | undefined,
): Found<Result> {
  const { skip = [], depth = Number.POSITIVE_INFINITY, insideSkills, onlyLinksToSkills } = options;
  const [found, failures]: [Result[], FindFailure<Result>[]] = [[], []];
  const links: (() => void)[] = [];
  const attempt = (path: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      failures.push({ path, error });
    }
  };
  const isSkipped = (name: string): boolean =>
    (name[0] === '.' && skip.includes('hidden')) ||
    (name[0] === '_' && skip.includes('drafts')) ||
    (skip.includes('git') && reasonByName(name, true) === 'git') ||
    (skip.includes('generated') && roleOf(reasonByName(name, true)) === 'generated');
  /** False if the file is not there, or is of no interest. */
  const take = (file: SeenFile): boolean => {
    const item = recognise(file);
    try {
      if (item === undefined || listing.open(file.path) !== 'file') return false;
      found.push(item);
    } catch (error) {
      failures.push({ path: file.path, error, item });
    }
    return true;
  };

  function visit(folder: string, type: ListingEntry['type'], level: number, around?: string): void {
    if (listing.open(folder, type) !== 'folder') return;
    const prefix = folder && `${folder}/`;
    const stopsAtSkill = level > 0 && !insideSkills;
    // One look at the usual name saves listing each of thousands of skills.
    if (stopsAtSkill && take({ path: prefix + SKILL_FILE, insideSkill: around })) return;
    const entries = listing.entries(folder).filter(({ name }) => !isSkipped(name));
    const skillFile = entries.find(({ name, type }) => type !== 'folder' && isSkillFileName(name));
    if (skillFile) take({ path: prefix + skillFile.name, insideSkill: around });
    if (skillFile && stopsAtSkill) return;
    const insideSkill = skillFile ? folder : around;
    for (const { name, type } of entries) {
      const path = prefix + name;
      if ((type !== 'folder' && isSkillFileName(name)) || options.except?.(path)) continue;
      const descend = (): void =>
        attempt(path, () => {
          if (level >= depth) throw tooDeep(depth);
          visit(path, type, level + 1, insideSkill);
        });
      if (type === 'folder') descend();
      else if (type === 'file' || recognise({ path, insideSkill })) take({ path, insideSkill });
      else if (!onlyLinksToSkills || (insideSkill === undefined && mayBeSkill(path))) links.push(descend);
    }
  }

  /** Among skills, a link that leads nowhere is a fault. Elsewhere in a repository it is not our concern. */
  function mayBeSkill(link: string): boolean {
    const isAmongSkills = /\/skills\/+[^/]+$/.test(`/${options.rootPath}/${link}`);
    try {
      const entries = listing.entries(link);
      return entries.length === 0 ? isAmongSkills : entries.some(({ name }) => isSkillFileName(name));
    } catch {
      return isAmongSkills;
    }
  }

  attempt('', () => visit('', 'link', 0));
  for (const follow of links) follow();
  return { found, failures };
}

/** What an item that is one file is called: `scout` for `agents/scout.agent.md`. */
export function fileLabel(path: string): string {
  const [, name] = splitPath(path);
  const ending = MARKED_ENDINGS.find((marked) => name.endsWith(marked));
  return ending ? name.slice(0, -ending.length) : name.replace(/\.\w+$/, '');
}

function tooDeep(depth: number): SkillkeepError {
  return new SkillkeepError(
    'too-deep',
    `Folders more than ${depth} deep are not searched.`,
    'Move the files up.',
  );
}

const TEST_OR_DEPENDENCY = /(?:^|\/)(?:node_modules|tests?|__tests__|fixtures?|testdata)\/./;

/** Why an item is no part of what its repository publishes, so that it is installed or packed only when named. */
export function reasonToPassOver(
  { path, insideSkill }: Pick<FoundItem, 'path' | 'insideSkill'>,
  frontmatter: Readonly<Record<string, unknown>> = {},
): string | undefined {
  if (insideSkill) return 'it is inside another skill';
  if (TEST_OR_DEPENDENCY.test(path)) return 'it is in a test or a dependency';
  // The `skills` CLI's mark for a skill that a repository keeps for its own use.
  const isInternal = isRecord(frontmatter.metadata) && readFlag(frontmatter.metadata.internal) === true;
  return isInternal ? 'it is marked internal' : undefined;
}

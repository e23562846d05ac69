// The finder's options for the folders that a catalog, or a client, loads from.

import { existsSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { userPath } from '../clients/folders.js';
import { type Diagnostic, diagnosticFromError, reporting } from '../core/diagnostic.js';
import { hasCode } from '../core/errors.js';
import { entryAt } from '../disk/files.js';
import { SKILL_FILE } from '../format/skill.js';
import { type FindOptions, type Found, findFiles, findItems } from '../items/finder.js';
import { DiskListing, type LinkRules, splitPath } from '../items/listing.js';
import { CLAUDE_MANIFEST } from '../items/plugin-manifest.js';
import { isMeantAsItem } from '../items/subagent-files.js';
import { findPlaces, type PlaceOptions } from '../project/places.js';
import type { Root } from './roots.js';
import type { PluginPlace } from './types.js';

export interface SkillFile {
  readonly path: string;
  readonly dir: string;
  readonly folderName: string;
  readonly size: number;
  readonly stamp: string | undefined;
  readonly plugin?: PluginPlace;
}

/** Some clients allow `group/name/SKILL.md`, so four levels of groups are searched. */
const SKILLS: FindOptions = { skip: ['hidden', 'drafts', 'generated'], depth: 5 };
const MARKDOWN: FindOptions = { skip: ['hidden', 'generated'], depth: 8, insideSkills: true };

/** `seen` holds real paths, so that a folder counts once across roots. */
export function findSkillFiles(root: Root, diagnostics: Diagnostic[] = [], seen?: Set<string>): SkillFile[] {
  const listing = new DiskListing(root.path, { ...linkRules(root), seen });
  return reportFailures(
    findItems(listing, ['skill'], { ...SKILLS, except: (path) => isPluginsFolder(root, path) }),
    listing,
    diagnostics,
  ).map((item) => {
    const path = listing.locate(item.file);
    const dir = listing.locate(item.path);
    const { size, stamp } = listing.stats(item.file);
    if (!path.endsWith(sep + SKILL_FILE)) {
      const message = `Most clients look for ${SKILL_FILE} in capitals, and will miss this file.`;
      diagnostics.push({ code: 'file-name-case', severity: 'warning', message, path });
    }
    return { path, dir, folderName: item.label || basename(dir), size, stamp };
  });
}

/** For an author's own folder: a note for each folder of skills in it that the search passes over by its name. */
export function notePassedOver(root: string): Diagnostic[] {
  const { found } = findItems(new DiskListing(root), ['skill'], { ...SKILLS, skip: ['git', 'generated'] });
  const folders = new Set(found.flatMap(({ path }) => /^(?:.*?\/)??[._][^/]*/.exec(path)?.[0] ?? []));
  return Array.from(folders, (folder) => ({
    code: 'skill-left-out',
    severity: 'info',
    message: 'Left out: its name starts with "." or "_".',
    path: join(root, folder),
    hint: 'To see what is in it, give that folder to --dir.',
  }));
}

/** For a root that a host has named. A deployed build may have lost it. */
export function warnIfMissing(path: string): Diagnostic[] {
  const message = 'This folder does not exist.';
  return entryAt(path) ? [] : [{ code: 'missing-root', severity: 'warning', message, path }];
}

/** Whether a folder in the root is no link, or one that may be followed. */
export function mayFollow(root: Root, dir: string, diagnostics: Diagnostic[]): boolean {
  const count = diagnostics.length;
  reporting(dir, diagnostics, () => new DiskListing(dir, linkRules(root)).open(''));
  return diagnostics.length === count;
}

/** Throws if, since the search, the skill's folder or file has become a link that may not be followed. */
export function checkLinksAgain(root: Root, dir: string, path: string): void {
  const listing = new DiskListing(dir, linkRules(root));
  listing.open('');
  listing.open(basename(path));
}

/** Claude Code has a whole plugin among its skills. Those are found once, in the plugin itself. */
function isPluginsFolder(root: Root, path: string): boolean {
  return path.endsWith('--plugin') && existsSync(join(root.path, path, CLAUDE_MANIFEST));
}

function linkRules({ boundary, untrusted }: Root): LinkRules {
  return { fileBoundary: boundary, folderBoundary: untrusted ? boundary : undefined };
}

export interface MarkdownOptions extends PlaceOptions {
  /** Only these folders, the first winning. Without it: the project's, then the user's. */
  readonly roots?: readonly string[];
}

export interface MarkdownFile {
  readonly path: string;
  /** From its root, with `/`. */
  readonly relativePath: string;
  readonly scope: 'project' | 'user';
}

/** In `folders` of the project and of the user's home, in order of precedence. */
export function findSubagentFiles(
  folders: readonly string[],
  options: MarkdownOptions,
  diagnostics: Diagnostic[],
): MarkdownFile[] {
  return searchRoots(folders, options, diagnostics, (listing) => {
    const { found, failures } = findItems(listing, ['subagent'], { ...MARKDOWN, rootPath: '.agents/agents' });
    const meant = found.filter(({ certainty, file }) => isMeantAsItem(certainty, listing.locate(file)));
    return {
      found: meant.map(({ file }) => file),
      failures: failures.map(({ path, error }) => ({ path, error })),
    };
  });
}

export const COMMANDS_FOLDER = '.claude/commands';

/** `a/b.md` is `a:b`. */
export function commandName({ relativePath }: Pick<MarkdownFile, 'relativePath'>): string {
  return relativePath.slice(0, -'.md'.length).replaceAll('/', ':').replace(/\s+/g, '-');
}

export function findCommandFiles(
  folders: readonly string[],
  options: MarkdownOptions,
  diagnostics: Diagnostic[],
): MarkdownFile[] {
  return searchRoots(folders, options, diagnostics, (listing) =>
    findFiles(listing, MARKDOWN, ({ path }) =>
      /^(?!readme\.md$).*\.md$/i.test(splitPath(path)[1]) ? path : undefined,
    ),
  );
}

function searchRoots(
  folders: readonly string[],
  options: MarkdownOptions,
  diagnostics: Diagnostic[],
  search: (listing: DiskListing) => Found<string>,
): MarkdownFile[] {
  const places = findPlaces(options);
  const seen = new Set<string>();
  const inRoot = (root: string, scope: MarkdownFile['scope'], boundary?: string): MarkdownFile[] => {
    const listing = new DiskListing(root, { fileBoundary: boundary, folderBoundary: boundary, seen });
    const paths = reportFailures(search(listing), listing, diagnostics);
    return paths.map((relativePath) => ({ path: listing.locate(relativePath), relativePath, scope }));
  };
  if (options.roots) {
    const roots = options.roots.map((root) => resolve(places.cwd, root));
    diagnostics.push(...roots.flatMap(warnIfMissing));
    return roots.flatMap((root) => inRoot(root, 'project'));
  }
  const repository = places.projectFolders.at(-1);
  return [
    ...places.projectFolders.flatMap((base) =>
      folders.flatMap((folder) => inRoot(join(base, folder), 'project', repository)),
    ),
    ...folders.flatMap((folder) => inRoot(userPath(places, folder), 'user')),
  ];
}

function reportFailures<Result>(
  { found, failures }: Found<Result>,
  listing: DiskListing,
  diagnostics: Diagnostic[],
): Result[] {
  for (const { path, error } of failures) {
    diagnostics.push(
      diagnosticFromError(error, listing.locate(path), hasCode(error, 'too-deep') ? 'info' : 'error'),
    );
  }
  return found;
}

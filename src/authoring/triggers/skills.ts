// The skills to test, and those that they compete with.
import { basename, dirname, join, resolve } from 'node:path';
import { sharedFileTest } from '../../catalog/resources.js';
import { type Diagnostic, diagnosticFromError, reporting } from '../../core/diagnostic.js';
import { uniqueBy } from '../../core/lists.js';
import { entryAt } from '../../disk/files.js';
import { foldersUpward, portableRelative, resolveRealPath } from '../../disk/paths.js';
import { describeOrdinaryFile } from '../../disk/read-tree.js';
import type { Tree } from '../../disk/tree.js';
import { CODEX_SETTINGS_FILE, SKILL_FILE, type Skill } from '../../format/skill.js';
import { requireDefinition } from '../../items/definition.js';
import { type FoundItem, findItems, reasonToPassOver } from '../../items/finder.js';
import { DiskListing } from '../../items/listing.js';
import { installName } from '../../items/names.js';
import { findManifest } from '../../items/plugin.js';
import { isEvalsPath } from '../../items/roles.js';
import { isDisabledPath } from '../publishable.js';
import { findSubjects } from '../validate/find.js';

export interface ListedSkill {
  readonly name: string;
  /** What its folder is called once it is installed. */
  readonly folderName: string;
  readonly description: string;
  readonly dir: string;
  readonly definition: Skill;
  /** The files that decide whether a client offers it. Its scripts, and a plugin's hooks, are no part of a test. */
  readonly tree: Tree;
}

/** Deep enough for `plugins/<group>/<plugin>/skills/<group>/<skill>`. */
const NEIGHBOUR_DEPTH = 8;

/** The SKILL.md of each skill at or below the paths. Fixtures and the like count only where they are named. */
export function findSkillFiles(paths: readonly string[], cwd: string, diagnostics: Diagnostic[]): string[] {
  const subjects = paths.flatMap((path) => findSubjects(resolve(cwd, path), ['skill']));
  for (const { error, path } of subjects)
    if (error) diagnostics.push(diagnosticFromError(error, path, 'warning'));
  const files = subjects.filter(({ error, found }) => !error && (!found || isOffered(found)));
  return uniqueBy(files, ({ path }) => resolveRealPath(path)).map(({ path }) => path);
}

/** Throws if the skill does not load. */
export function readListedSkill(file: string): ListedSkill {
  const dir = dirname(file);
  const tree = [describeOrdinaryFile(file, SKILL_FILE)];
  const definition = requireDefinition('skill', tree, basename(dir)) as Skill;
  const { name, description } = definition;
  const settings = join(dir, CODEX_SETTINGS_FILE);
  if (entryAt(settings) && sharedFileTest(dir)(CODEX_SETTINGS_FILE))
    tree.push(describeOrdinaryFile(settings, CODEX_SETTINGS_FILE));
  return { name, folderName: installName(name), description, dir, definition, tree };
}

export function hasDescription(file: string, description: string): boolean {
  try {
    return readListedSkill(file).description === description;
  } catch {
    return false;
  }
}

/** Gives for a skill the others of its plugin or, if it is in none, of its repository. Each name counts once. */
export function neighbourFinder(
  home: string,
  diagnostics: Diagnostic[],
): (skill: ListedSkill) => ListedSkill[] {
  const byRoot = new Map<string, ListedSkill[]>();
  return (skill) => {
    const dir = resolveRealPath(skill.dir);
    const holder = findHolder(dir, home);
    const root = holder ?? dirname(dir);
    const all = byRoot.get(root) ?? readSkillsIn(root, holder ? NEIGHBOUR_DEPTH : 1, diagnostics);
    byRoot.set(root, all);
    return all.filter(({ folderName }) => folderName !== skill.folderName);
  };
}

function findHolder(dir: string, home: string): string | undefined {
  for (const folder of foldersUpward(dir)) {
    if (folder === home) break;
    if (entryAt(join(folder, '.git')) || findManifest(folder)) return folder;
  }
  return undefined;
}

function readSkillsIn(root: string, depth: number, diagnostics: Diagnostic[]): ListedSkill[] {
  const listing = new DiskListing(root, { fileBoundary: root });
  const { found } = findItems(listing, ['skill'], {
    skip: ['git', 'generated'],
    onlyLinksToSkills: true,
    depth,
  });
  // Of two with one name the last counts, and the one in a hidden folder is more likely a client's copy.
  const isHidden = ({ path }: FoundItem): number => Number(/(^|\/)\./.test(path));
  const skills: ListedSkill[] = [];
  const faults: Diagnostic[] = [];
  for (const { file } of found.filter(isOffered).sort((a, b) => isHidden(b) - isHidden(a))) {
    const path = listing.locate(file);
    reporting(path, faults, () => skills.push(readListedSkill(path)));
  }
  for (const { path, message } of faults)
    diagnostics.push({ code: 'skill-left-out', severity: 'info', message: `Left out: ${message}`, path });
  return uniqueBy(skills, ({ folderName }) => folderName);
}

function isOffered(item: FoundItem): boolean {
  return !reasonToPassOver(item) && !isDisabledPath(item.path) && !isEvalsPath(item.path);
}

/** A case's input files, which go below `evals/` in the scratch project, where no client takes one for its settings. */
export function readInputs(
  skill: ListedSkill,
  files: readonly string[],
  onMissing: (file: string) => void,
): Tree {
  const isShared = files.length > 0 ? sharedFileTest(skill.dir) : () => false;
  const inputs = files.flatMap((file) => {
    const paths = [file, join('evals', file)].map((each) =>
      portableRelative(skill.dir, resolve(skill.dir, each)),
    );
    const path = paths.find(isShared);
    if (path === undefined) return onMissing(file) ?? [];
    return describeOrdinaryFile(
      join(skill.dir, path),
      isEvalsPath(path) ? path.slice(path.indexOf('/') + 1) : path,
    );
  });
  return uniqueBy(inputs, ({ path }) => path);
}

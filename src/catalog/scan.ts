import { type Dirent, realpathSync, statSync } from 'node:fs';
import { basename, join, sep } from 'node:path';
import { type Diagnostic, diagnosticFromError } from '../core/diagnostic.js';
import { hasCode, SkillkeepError } from '../core/errors.js';
import { checkLimit } from '../core/limits.js';
import { byName } from '../core/order.js';
import { fileStamp } from '../disk/derived-cache.js';
import { entryAt, folderEntries, ifExists, requireFile } from '../disk/files.js';
import { isLitter } from '../disk/litter.js';
import { isInside } from '../disk/paths.js';
import { isSkillFileName, SKILL_FILE } from '../format/skill.js';
import type { Root } from './roots.js';

export interface SkillFile {
  readonly path: string;
  readonly dir: string;
  readonly folderName: string;
  readonly size: number;
  readonly stamp: string | undefined;
}

/** Some clients allow `group/name/SKILL.md`; the bound keeps a stray link from walking a whole disk. */
const MOST_GROUP_LEVELS = 4;

/** Finds SKILL.md files. Across all the roots that it scans, each real folder counts once. */
export class Scanner {
  readonly #seen = new Set<string>();
  readonly #diagnostics: Diagnostic[];
  #count = 0;

  constructor(diagnostics: Diagnostic[]) {
    this.#diagnostics = diagnostics;
  }

  scan(root: Root): SkillFile[] {
    const found: SkillFile[] = [];
    this.#reporting(root.path, () => {
      if (entryAt(root.path)) this.#visit(root, root.path, followLink(root.path, root), 0, found);
    });
    return found;
  }

  #visit(root: Root, dir: string, realDir: string, level: number, found: SkillFile[]): void {
    if (this.#seen.has(realDir)) return;
    this.#seen.add(realDir);
    const exact = level > 0 ? describe(root, dir, realDir, SKILL_FILE) : undefined;
    const entries = exact ? [] : folderEntries(dir).sort(byName);
    const file = exact ?? this.#otherSpelling(root, dir, realDir, entries);
    if (file) {
      checkLimit('catalogSkills', ++this.#count, root.path);
      found.push(file);
      if (level > 0) return;
    }
    const folders = entries.filter(mayHoldSkills);
    if (level > MOST_GROUP_LEVELS && folders.length > 0) {
      const message = `Folders more than ${MOST_GROUP_LEVELS} groups deep are not searched for skills.`;
      this.#diagnostics.push({ code: 'too-deep', severity: 'info', message, path: dir });
      return;
    }
    for (const entry of folders) {
      const path = dir + sep + entry.name;
      this.#reporting(path, () => {
        const real = entry.isSymbolicLink() ? followLink(path, root) : realDir + sep + entry.name;
        this.#visit(root, path, real, level + 1, found);
      });
    }
  }

  #otherSpelling(root: Root, dir: string, realDir: string, entries: Dirent[]): SkillFile | undefined {
    const name = entries.find((entry) => isSkillFileName(entry.name))?.name;
    if (name === undefined) return undefined;
    if (name !== SKILL_FILE) {
      const message = `Most clients look for ${SKILL_FILE} in capitals, and will miss this file.`;
      this.#diagnostics.push({ code: 'file-name-case', severity: 'warning', message, path: join(dir, name) });
    }
    return describe(root, dir, realDir, name);
  }

  #reporting(path: string, work: () => void): void {
    try {
      work();
    } catch (error) {
      if (hasCode(error, 'limit-exceeded')) throw error;
      this.#diagnostics.push(diagnosticFromError(error, path));
    }
  }
}

function mayHoldSkills(entry: Dirent): boolean {
  if (/^[._]/.test(entry.name) || isLitter(entry.name)) return false;
  return entry.isDirectory() || (entry.isSymbolicLink() && !isSkillFileName(entry.name));
}

function describe(root: Root, dir: string, realDir: string, name: string): SkillFile | undefined {
  const path = dir + sep + name;
  let stats = entryAt(path);
  if (!stats) return undefined;
  if (stats.isSymbolicLink()) {
    const target = realTarget(path);
    if (root.boundary && !isInside(root.boundary, target) && !isInside(realDir, target)) throw leaves(path);
    stats = statSync(target);
  }
  requireFile(path, stats);
  return {
    path,
    dir,
    folderName: dir.slice(dir.lastIndexOf(sep) + 1),
    size: stats.size,
    stamp: fileStamp(stats),
  };
}

/** Checks again, at the time of a load, what `scan` checked of a SKILL.md and the links to it. */
export function checkStillInPlace(root: Root, dir: string, path: string): void {
  ifExists(() => describe(root, dir, followLink(dir, root), basename(path)));
}

function followLink(path: string, root: Root): string {
  const target = realTarget(path);
  if (root.untrusted && root.boundary && !isInside(root.boundary, target)) throw leaves(path);
  return target;
}

export function realTarget(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ELOOP')) throw error;
    const fault = hasCode(error, 'ELOOP') ? 'leads back to itself' : 'points to nothing';
    const hint = 'Run "skillkeep install" to restore a locked skill, or remove the link.';
    throw new SkillkeepError('broken-link', `The link ${path} ${fault}.`, hint, { cause: error });
  }
}

export function leaves(path: string): SkillkeepError {
  const message = `The link ${path} leaves the folder that it was found in, so it is not followed.`;
  return new SkillkeepError('link-leaves-root', message, 'Put the files themselves there.');
}

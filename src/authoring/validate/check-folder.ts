import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { hasCode, messageOf, SkillkeepError } from '../../core/errors.js';
import { limitOf } from '../../core/limits.js';
import { isInside } from '../../core/paths.js';
import { decodeText } from '../../core/text.js';
import { entryAt } from '../../disk/files.js';
import { portableRelative, resolveRealPath } from '../../disk/paths.js';
import { readTree } from '../../disk/read-tree.js';
import { checkTree, isGitFolder } from '../../disk/safe-tree.js';
import type { Tree, TreeFile } from '../../disk/tree.js';
import { bytesOf } from '../../disk/tree.js';
import { SIGNATURE_FILE } from '../../format/signature-file.js';
import { isSkillFileName, SKILL_FILE } from '../../format/skill.js';
import { reasonByName } from '../../items/roles.js';
import { findLockEntry } from '../lock-entry.js';
import { readShippedFiles, verifyOwnSignature } from '../shipped-files.js';
import { checkCases } from './check-cases.js';
import { checkInvisible } from './check-encoding.js';
import { checkConflictMarkers } from './check-leftovers.js';
import { checkLinks } from './check-links.js';
import { checkScript } from './check-script.js';
import { FileReport } from './file-report.js';
import type { NearbyFiles } from './nearby-files.js';
import type { Target } from './targets.js';

/** Checks the files that ship with the skill in `dir`. Gives a report for each that has findings. */
export async function checkFolder(
  dir: string,
  name: string | undefined,
  target: Target,
  around: NearbyFiles,
): Promise<FileReport[]> {
  if (around.list(dir).size === 1 && around.list(dir).get(SKILL_FILE)?.isFile()) return [];
  const byFile = new Map<string, FileReport[]>();
  const check = async (list: () => Tree): Promise<FileReport[]> => {
    const whole = new FileReport(dir, '', target);
    const reports = [whole];
    try {
      const tree = list();
      let pages: string | undefined;
      const readPages = (): string => {
        pages ??= tree
          .flatMap((file) =>
            isSmallFile(file) && /^(?!CHANGELOG).*\.md$/i.test(file.path) ? decodeText(bytesOf(file)) : [],
          )
          .join('\n');
        return pages;
      };
      for (const file of tree) {
        const own = byFile.get(file.path) ?? (await checkFile(file, dir, target, readPages, around));
        byFile.set(file.path, own);
        reports.push(...own);
      }
      if (name && tree.some(({ path }) => path.endsWith('.json')))
        reports.push(...checkCases(dir, name, target));
      checkSafety(dir, tree, around);
      if (name && tree.some(({ path }) => path === SIGNATURE_FILE)) checkSignature(dir, name, tree);
    } catch (error) {
      whole.addError(error);
    }
    return reports.filter(({ findings }) => findings.length > 0);
  };
  // Asking git is slow, and matters only if something is found, or if a signature must cover just the shipped files.
  const suspect = await check(() => readTree(dir, (path) => reasonByName(path, true) !== undefined));
  if (suspect.length === 0 && !entryAt(join(dir, SIGNATURE_FILE))) return [];
  return check(() => readShippedFiles(dir, around.git).tree);
}

/** `add` installs a link to elsewhere in the repository as the bytes that it names. */
function checkSafety(dir: string, tree: Tree, around: NearbyFiles): void {
  const isFollowed = (file: TreeFile): boolean => {
    const repository = file.kind === 'link' && around.findRepository(dir);
    if (!repository || isAbsolute(decodeText(bytesOf(file))) || !around.has(dir, file.path)) return false;
    const target = resolveRealPath(join(dir, file.path));
    return (
      isInside(resolveRealPath(repository), target) &&
      !isInside(target, resolveRealPath(dir)) &&
      !isGitFolder(portableRelative(resolveRealPath(repository), target))
    );
  };
  try {
    checkTree(
      tree.filter((file) => !isFollowed(file)),
      'The skill',
    );
  } catch (error) {
    if (!hasCode(error, 'unsafe-path')) throw error;
    throw new SkillkeepError(
      'unsafe-path',
      messageOf(error),
      'Rename it, or put the file itself in place of a link.',
    );
  }
}

/** An installed skill may be patched or renamed. Its signature was checked on the source's files. */
function checkSignature(dir: string, name: string, tree: Tree): void {
  if (findLockEntry(dir)?.signer) return;
  verifyOwnSignature(name, tree);
}

async function checkFile(
  file: TreeFile,
  dir: string,
  target: Target,
  readPages: () => string,
  around: NearbyFiles,
): Promise<FileReport[]> {
  if (!isSmallFile(file) || isSkillFileName(basename(file.path))) return [];
  const path = join(dir, file.path);
  const bytes = readFileSync(path);
  if (bytes.includes(0)) return [];
  const text = decodeText(bytes);
  const report = new FileReport(path, text, target);
  report.canBeRewritten = isUtf8(bytes);
  if (report.canBeRewritten) checkInvisible(report, false);
  if (/\.md$/i.test(path) && !/template|^assets\/|^CHANGELOG/i.test(file.path))
    await checkLinks(report, dir, 1, around);
  checkConflictMarkers(report);
  checkScript(report, file, text, readPages);
  return report.findings.length > 0 ? [report] : [];
}

function isSmallFile({ kind, size }: TreeFile): boolean {
  return kind !== 'link' && size <= limitOf('definitionBytes');
}

import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { asSkillkeepError, SkillkeepError } from '../../core/errors.js';
import { limitOf } from '../../core/limits.js';
import { decodeText } from '../../core/text.js';
import { entryAt } from '../../disk/files.js';
import { readTree } from '../../disk/read-tree.js';
import { checkTree } from '../../disk/safe-tree.js';
import type { Tree, TreeFile } from '../../disk/tree.js';
import { bytesOf } from '../../disk/tree.js';
import { SIGNATURE_FILE } from '../../format/signature-file.js';
import { isSkillFileName } from '../../format/skill.js';
import { reasonByName } from '../../items/roles.js';
import { verifySignature } from '../../trust/signature.js';
import { findLockEntry } from '../lock-entry.js';
import { readShippedFiles } from '../shipped-files.js';
import { checkInvisible } from './check-encoding.js';
import { checkConflictMarkers } from './check-leftovers.js';
import { checkLinks } from './check-links.js';
import { checkScript } from './check-script.js';
import { FileReport } from './file-report.js';
import type { Target } from './targets.js';

/** Checks the files that ship with the skill in `dir`. Gives a report for each that has findings. */
export async function checkFolder(
  dir: string,
  name: string | undefined,
  target: Target,
): Promise<FileReport[]> {
  const check = async (list: () => Tree): Promise<FileReport[]> => {
    const whole = new FileReport(dir, '', target);
    const reports = [whole];
    try {
      const tree = list();
      let pages: string | undefined;
      const readPages = (): string => {
        pages ??= tree
          .flatMap((file) => (isSmallFile(file) && /\.md$/i.test(file.path) ? decodeText(bytesOf(file)) : []))
          .join('\n');
        return pages;
      };
      for (const file of tree) reports.push(...(await checkFile(file, dir, target, readPages)));
      checkTree(tree, 'The skill');
      if (name && tree.some(({ path }) => path === SIGNATURE_FILE)) checkSignature(dir, name, tree);
    } catch (error) {
      whole.addError(error);
    }
    return reports.filter(({ findings }) => findings.length > 0);
  };
  // Asking git is slow, and matters only if something is found, or if a signature must cover just the shipped files.
  const suspect = await check(() => readTree(dir, (path) => reasonByName(path, true) !== undefined));
  if (suspect.length === 0 && !entryAt(join(dir, SIGNATURE_FILE))) return [];
  return check(() => readShippedFiles(dir).tree);
}

/** An installed skill may be patched or renamed. Its signature was checked on the source's files. */
function checkSignature(dir: string, name: string, tree: Tree): void {
  if (findLockEntry(dir)?.signer) return;
  try {
    verifySignature(name, tree);
  } catch (error) {
    const { code, message } = asSkillkeepError(error);
    throw new SkillkeepError(code, message, 'Run "skillkeep sign" again, or delete the signature.');
  }
}

async function checkFile(
  file: TreeFile,
  dir: string,
  target: Target,
  readPages: () => string,
): Promise<FileReport[]> {
  if (!isSmallFile(file) || isSkillFileName(basename(file.path))) return [];
  const path = join(dir, file.path);
  const bytes = readFileSync(path);
  if (bytes.includes(0)) return [];
  const text = decodeText(bytes);
  const report = new FileReport(path, text, target);
  report.canBeRewritten = isUtf8(bytes);
  if (report.canBeRewritten) checkInvisible(report);
  if (/\.md$/i.test(path) && !/template|^assets\/|^CHANGELOG/i.test(file.path))
    await checkLinks(report, dir, 1);
  checkConflictMarkers(report);
  checkScript(report, file, text, readPages);
  return report.findings.length > 0 ? [report] : [];
}

function isSmallFile({ kind, size }: TreeFile): boolean {
  return kind !== 'link' && size <= limitOf('definitionBytes');
}

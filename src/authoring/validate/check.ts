import { basename, dirname } from 'node:path';
import type { ClientProfile } from '../../clients/profile.js';
import { PROFILED_CLIENTS, PROFILES } from '../../clients/profiles.js';
import { decodeText } from '../../core/text.js';
import type { Skill } from '../../format/skill.js';
import { SKILL_FILE } from '../../format/skill.js';
import { parseSkill } from '../../items/parse-skill.js';
import { openDefinition, readWithinLimit } from './check-encoding.js';
import { checkFolder } from './check-folder.js';
import { checkConflictMarkers, checkTemplate } from './check-leftovers.js';
import { checkPlugin } from './check-plugin.js';
import type { Described } from './check-skill.js';
import { checkSkill } from './check-skill.js';
import { checkSpec } from './check-spec.js';
import { checkSubagent } from './check-subagent.js';
import { FileReport, type Finding, TOP } from './file-report.js';
import type { Subject } from './find.js';
import { clientFolderOf, NearbyFiles } from './nearby-files.js';
import type { Target } from './targets.js';
import { tolerates } from './targets.js';

export interface Examined {
  readonly subject: Subject;
  readonly name?: string;
  readonly described?: Described;
  /** The parsed skill, if it loads. The specification's view reads no body, so there it takes a second parse. */
  readonly skill?: Skill | (() => Skill | undefined);
  readonly frontmatter?: Readonly<Record<string, unknown>>;
  /** The subject's own comes first. */
  readonly reports: readonly [FileReport, ...FileReport[]];
  /** What has been repaired, as it stood before. */
  readonly fixed?: readonly Finding[];
}

export function findingsOf({ reports }: Pick<Examined, 'reports'>): Finding[] {
  return reports.flatMap(({ findings }) =>
    findings.toSorted((a, b) => a.line - b.line || a.column - b.column),
  );
}

/** Runs every check that concerns one item by itself. */
export async function checkSubject(
  subject: Subject,
  target: Target,
  around: NearbyFiles = new NearbyFiles(),
): Promise<Examined> {
  const { kind, path, error } = subject;
  const unreadable = (fault: unknown): Examined => {
    const report = new FileReport(path, '', target);
    report.addError(fault);
    return { subject, reports: [report] };
  };
  if (error) return unreadable(error);
  if (kind === 'plugin')
    return { subject, ...checkPlugin(path, subject.folder ?? dirname(path), target, around) };
  let bytes: Buffer;
  try {
    bytes = readWithinLimit(path);
  } catch (fault) {
    return unreadable(fault);
  }
  const report = openDefinition(path, bytes, target);
  checkTemplate(report);
  checkConflictMarkers(report);
  if (kind === 'skill') return examineSkill(report, subject, around, bytes);
  kind satisfies 'subagent';
  return { subject, ...(await checkSubagent(report, subject.found, around)), reports: [report] };
}

async function examineSkill(
  report: FileReport,
  subject: Subject,
  around: NearbyFiles,
  bytes: Buffer,
): Promise<Examined> {
  const { path, folder } = subject;
  const { target } = report;
  checkSkillFile(report, subject);
  const folderName = folder && basename(folder);
  if (target === 'spec') {
    const skill = (): Skill | undefined =>
      parseSkill(decodeText(bytes), { path, expectedName: folderName }).skill;
    return { subject, name: checkSpec(report, folderName), skill, reports: [report] };
  }
  const { described, skill } = await checkSkill(report, dirname(path), folderName, around);
  excuseNameMismatch(report, subject, around);
  const name = described?.name;
  const others = folder ? await checkFolder(folder, name, target, around) : [];
  return { subject, name, described, skill, frontmatter: skill?.frontmatter, reports: [report, ...others] };
}

/**
 * A repository's folder is called whatever it was cloned as, and a skill inside another is read as one of its pages.
 * An invalid name has its own finding, whose hint gives the folder's.
 */
function excuseNameMismatch(report: FileReport, { folder, found }: Subject, around: NearbyFiles): void {
  if (!folder || !report.has('name-mismatch')) return;
  const isCheckout = around.findRepository(folder) === folder && !clientFolderOf(folder);
  const isPage = !!found?.insideSkill;
  if (isCheckout || isPage || report.has('invalid-name')) report.keep(({ code }) => code !== 'name-mismatch');
}

function checkSkillFile(report: FileReport, { path, folder, isLink }: Subject): void {
  if (folder && basename(path) !== SKILL_FILE) {
    const message = `Clients look for ${SKILL_FILE} in capitals, and miss this file.`;
    report.add('file-name-case', { at: TOP, message, hint: `Rename it to ${SKILL_FILE}.` });
  }
  if (isLink && (report.target !== 'all' || !isOnlyForOthers(path))) {
    const message = `Codex skips a ${SKILL_FILE} that is a link.`;
    report.add('linked-file', {
      at: TOP,
      message,
      hint: "Put the file itself there, or link the skill's folder.",
    });
  }
}

/** Whether the file lies in a client's own folder, which no client that skips links reads. */
function isOnlyForOthers(path: string): boolean {
  const folder = clientFolderOf(path);
  const isReadBy = ({ hooks }: ClientProfile): boolean =>
    !!folder && !!hooks?.skills.roots.some(({ folders }) => folders.includes(folder));
  return (
    !!folder &&
    !PROFILED_CLIENTS.some((client) => !tolerates(client, 'linked-file') && isReadBy(PROFILES[client]))
  );
}
